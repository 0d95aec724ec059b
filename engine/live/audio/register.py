"""What all of a user's NavDiag processes know of the input devices: the name of each, and which are in use.

The first device of a model is named after it, and an identical one gets "(2)". The names are kept in the home
folder, so that one never passes to the other device when a cable is out, even after a restart.
"""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from engine.core.files import home_folder, locked, replacing
from engine.errors import InputError
from engine.live.audio.routes import PluggedDevice

CLAIM_WAIT_S = 0.2  # another process may be testing the claim just then
RETIRED_PORT = "unknown"


@dataclass(frozen=True)
class InputDevice:
    name: str  # no other device has it, and it survives replugging
    channels: int  # all the inputs of an interface; two of a sound server
    sample_rate_hz: float  # its default or, while it is in use, the rate at which it runs
    rates_hz: tuple[float, ...]  # the usual rates that it accepts, rising
    aliases: tuple[str, ...] = ()  # PortAudio's present names for it, each with its host API
    is_default: bool = False  # the system's default input


@dataclass(frozen=True)
class _Known:
    name: str
    model: str
    port: str
    serial: str


# Names that a full disk has kept out of their file. They still hold for as long as this process runs.
_unsaved: dict[Path, list[_Known]] = {}


def _folder() -> Path:
    return home_folder() / "audio-devices"


def is_known(name: str) -> bool:
    """Whether a device has ever been given this name."""
    return any(known.name == name for known in _read_known(_folder() / "names.json"))


def named(devices: Sequence[PluggedDevice]) -> dict[str, PluggedDevice]:
    """The devices by their names. New ones are given a name, which is remembered."""
    path = _folder() / "names.json"
    with ExitStack() as stack:
        with suppress(InputError, OSError):  # a device must open even if the home folder cannot be written
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(path))
        before = _read_known(path)
        register = list(before)
        by_name = {_recognise(device, devices, register): device for device in devices}
        if register != before or path in _unsaved:
            _write_known(path, register)
    return by_name


def _recognise(device: PluggedDevice, plugged: Sequence[PluggedDevice], register: list[_Known]) -> str:
    """The device's name. The `register` is brought up to date."""
    kind = device.model, device.serial
    alike = [known for known in register if (known.model, known.serial) == kind]
    for known in alike:
        if known.port == device.port:
            return known.name
    has_twin = device.has_twin or sum((other.model, other.serial) == kind for other in plugged) > 1
    if len(alike) == 1 and not has_twin and not _is_in_use(alike[0].name):  # it has moved to another port
        register[register.index(alike[0])] = replace(alike[0], port=device.port)
        return alike[0].name
    for known in alike:
        if not known.port:  # it was the only one, and nothing says which of the twins it is
            register[register.index(known)] = replace(known, port=RETIRED_PORT)
    register.append(_Known(_free_name(device.model, register), device.model, device.port, device.serial))
    return register[-1].name


def _free_name(model: str, register: Sequence[_Known]) -> str:
    taken = {known.name for known in register}
    name, number = model, 1
    while name in taken:
        number += 1
        name = f"{model} ({number})"
    return name


def _read_known(path: Path) -> list[_Known]:
    if path in _unsaved:
        return _unsaved[path]
    try:
        return [_Known(**record) for record in json.loads(path.read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def _write_known(path: Path, register: list[_Known]) -> None:
    try:
        with replacing(path) as temporary:
            temporary.write_text(json.dumps([asdict(known) for known in register], indent=1), "utf-8")
    except InputError:
        _unsaved[path] = register
    else:
        _unsaved.pop(path, None)


class Claim:
    """Says that a device is in use, until `release` or the end of this process. PortAudio may then omit it."""

    def __init__(self, device: InputDevice) -> None:
        path = _claim_path(device.name)
        self._lock, self._releasing = _lock_of(path), threading.Lock()
        # A sound server may be claimed by another process already. Neither that nor a full disk stops a watch.
        with suppress(OSError, InputError):
            self._lock.acquire(timeout=CLAIM_WAIT_S)
            with replacing(path) as temporary:
                temporary.write_text(json.dumps(asdict(device)), "utf-8")

    def release(self) -> None:
        """Any thread may call this, any number of times."""
        with self._releasing:
            self._lock.release()


def claimed_devices() -> dict[str, InputDevice]:
    """Those that this process, or another of the user's, is recording from."""
    devices = {}
    for path in sorted(_folder().glob("*.claim")):
        with suppress(OSError, ValueError, TypeError, KeyError):
            record = json.loads(path.read_bytes())
            if _is_in_use(record["name"]):
                tuples = {key: tuple(record[key]) for key in ("rates_hz", "aliases")}
                devices[record["name"]] = InputDevice(**record | tuples)
    return devices


def _claim_path(name: str) -> Path:
    return _folder() / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.claim"


def _lock_of(claim: Path) -> FileLock:
    return FileLock(claim.with_suffix(".lock"), thread_local=False)


def _is_in_use(name: str) -> bool:
    try:
        with _lock_of(_claim_path(name)).acquire(blocking=False):
            return False
    except Timeout:
        return True
    except OSError:
        return False
