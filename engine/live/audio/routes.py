"""From PortAudio's list, in which one device may appear several times, to the devices that are plugged in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SOUND_CARDS = Path("/sys/class/sound")  # where Linux describes them
# ALSA's pseudo devices. They claim 32 or 128 inputs, whatever is plugged in.
SOUND_SERVERS = frozenset(
    {"default", "sysdefault", "pulse", "pipewire", "jack", "lavrate", "samplerate", "speexrate", "speex"}
    | {"upmix", "vdownmix"}
)
SOUND_SERVER_CHANNELS = 2  # those that are taken of one, unless more are asked for
# Windows' older host APIs claim 44.1 kHz and two channels or more for any device, and convert to that.
CONVERTING_HOST_APIS = ("MME", "Windows DirectSound")
CONVERTED_CHANNELS = 2
MME_NAME_LENGTH = 31  # it cuts longer names
_ALSA_CARD = re.compile(r"(?P<label>.*) \((?:plug)?hw:(?P<card>\d+),(?P<pcm>\d+)\)")
_WINDOWS_TWIN_NUMBER = re.compile(r"(?<=\()\d+- ")  # as in "Microphone (2- USB Audio)"


@dataclass(frozen=True)
class Route:
    """One entry of PortAudio's list: one way to reach a device."""

    index: int  # valid only in the process that listed it
    name: str
    host_api: str
    channels: int
    sample_rate_hz: float  # its default
    is_default: bool = False  # the system's default input

    @property
    def usual_channels(self) -> int:
        is_sound_server = self.host_api == "ALSA" and self.name in SOUND_SERVERS
        return min(self.channels, SOUND_SERVER_CHANNELS) if is_sound_server else self.channels


@dataclass(frozen=True)
class PluggedDevice:
    model: str  # its name, without what changes on replugging. Identical devices share it.
    routes: tuple[Route, ...]  # the best first
    port: str = ""  # where it is plugged in, if that can be told
    serial: str = ""
    has_twin: bool = False  # whether another is plugged in that has the same model and serial number


def plugged_devices(routes: Sequence[Route]) -> list[PluggedDevice]:
    cards = [_alsa_card(route, match) for route in routes if (match := _ALSA_CARD.fullmatch(route.name))]
    others = [route for route in routes if not _ALSA_CARD.fullmatch(route.name)]
    by_model = defaultdict(list)
    for route in others:
        if model := _model_of(route, others):
            by_model[model].append(route)
    return cards + [device for model, ways in by_model.items() for device in _devices_of(model, ways)]


def _model_of(route: Route, routes: Sequence[Route]) -> str | None:
    """The device's whole name, or None if the route might lead to either of two that other routes tell apart."""
    if route.host_api == "MME" and len(route.name) >= MME_NAME_LENGTH:
        whole_names = {other.name for other in routes if other.name.startswith(route.name)} - {route.name}
        return None if len(whole_names) > 1 else next(iter(whole_names), route.name)
    if route.host_api == "Windows WDM-KS":  # which leaves out the number that Windows gives to a twin
        numbered = (other.name for other in routes if other.name != route.name)
        if route.name in (_WINDOWS_TWIN_NUMBER.sub("", name) for name in numbered):
            return None
    return route.name


def _merit(route: Route) -> tuple[int, bool, float, bool]:
    """All the inputs count most, then the true rate. WASAPI wins a tie, as it leaves the device free for others."""
    return (
        max(route.channels, CONVERTED_CHANNELS),
        route.host_api not in CONVERTING_HOST_APIS,
        route.sample_rate_hz,
        route.host_api == "Windows WASAPI",
    )


def _devices_of(model: str, routes: Sequence[Route]) -> list[PluggedDevice]:
    """One device, unless a host API lists the name twice. Then their order is all that tells them apart."""
    best_first = sorted(routes, key=_merit, reverse=True)
    by_host_api = ([route for route in routes if route.host_api == best.host_api] for best in best_first)
    twins = max(by_host_api, key=len)
    if len(twins) == 1:
        return [PluggedDevice(model, tuple(best_first))]
    return [
        PluggedDevice(model, (route,), port=f"{number} of {len(twins)}", has_twin=True)
        for number, route in enumerate(twins, start=1)
    ]


def _alsa_card(route: Route, name: re.Match[str]) -> PluggedDevice:
    """A card's number follows the order of plugging in, so Linux is asked for its port and serial number."""
    model = name["label"] if name["pcm"] == "0" else f"{name['label']} [{name['pcm']}]"
    link = SOUND_CARDS / f"card{name['card']}" / "device"
    if not link.exists():
        return PluggedDevice(model, (route,), port=f"card {name['card']}")
    port = link.resolve()
    # This also finds a twin that PortAudio omits because it is busy.
    other_ports = {other.resolve() for other in SOUND_CARDS.glob("card*/device")} - {port}
    has_twin = any(_hardware_at(other) == _hardware_at(port) for other in other_ports)
    return PluggedDevice(model, (route,), str(port), _serial_at(port), has_twin)


def _hardware_at(port: Path) -> tuple[str, str]:
    """The maker's and the product's codes, and the serial number."""
    return _text_of(port / "modalias"), _serial_at(port)


def _serial_at(port: Path) -> str:
    return _text_of(port.parent / "serial")  # a USB device is the parent of its audio interface


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8", errors="replace").strip()
    except OSError:
        return ""
