"""Which input devices there are, and which of them a user means."""

import re
from contextlib import closing

from engine.errors import InputError
from engine.live.audio.connection import Connection, taking_turns
from engine.live.audio.register import InputDevice, claimed_devices, is_known, named
from engine.live.audio.routes import PluggedDevice, plugged_devices
from engine.live.sources import SourceLost
from engine.messages import Message

USUAL_RATES_HZ = (
    8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 88_200, 96_000, 176_400, 192_000,
    250_000, 256_000, 384_000,
)  # fmt: skip


def devices_of(connection: Connection) -> dict[str, PluggedDevice]:
    """By name, those that a new connection's PortAudio has found."""
    return named(plugged_devices(connection.routes()))


def describe(name: str, device: PluggedDevice, connection: Connection) -> InputDevice:
    best = device.routes[0]
    accepted_hz = connection.accepted_rates(best.index, best.usual_channels, USUAL_RATES_HZ)
    return InputDevice(
        name,
        best.usual_channels,
        best.sample_rate_hz,
        tuple(sorted({best.sample_rate_hz, *map(float, accepted_hz)})),
        tuple(f"{route.name}, {route.host_api}" for route in device.routes),
        any(route.is_default for route in device.routes),
    )


def input_devices() -> dict[str, InputDevice]:
    """By name, all that are plugged in now. No running stream is disturbed.

    This starts a process, so it is not for the window's thread. Raises `InputError` if the sound system is missing.
    """
    try:
        with taking_turns(), closing(Connection()) as connection:
            plugged, in_use = devices_of(connection), claimed_devices()
            free = {name: describe(name, plugged[name], connection) for name in plugged if name not in in_use}
    except SourceLost as loss:
        reason = Message("The sound devices could not be listed: {reason}", reason=loss.reason)
        raise InputError(reason) from None
    return dict(sorted((free | in_use).items()))


def find_device(name: str) -> InputDevice:
    """By its name, or by words from it or from PortAudio's name for it. No name means the system's default."""
    devices = input_devices()
    if name in devices:
        return devices[name]
    if not name:
        matches = [device for device in devices.values() if device.is_default]
    elif is_known(name):  # it is unplugged, and its name is a piece of its twin's
        matches = []
    else:
        matches = [device for device in devices.values() if device.name.lower() == name.lower()]
        matches = matches or [device for device in devices.values() if _has_words(device, name)]
    if len(matches) != 1:
        reason = Message(
            "There is no one input device called '{name}'. The devices are: {names}.",
            name=name,
            names=list(devices) or Message("none"),
        )
        raise InputError(reason)
    return matches[0]


def _has_words(device: InputDevice, words: str) -> bool:
    in_order = re.compile(".*".join(map(re.escape, words.split())), re.IGNORECASE)
    return any(in_order.search(name) for name in (device.name, *device.aliases))
