"""Sound cards, through PortAudio."""

import queue
import threading
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.live.sources import SIGNAL_POLL_S, SignalSource, SourceLost, numbered_channels
from engine.messages import Message

PORTAUDIO = threading.RLock()  # opening, closing and restarting are not safe on two threads at once
LATENCY_S = 0.05  # asked of the device; less risks dropped samples
MOST_REAL_CHANNELS = 16  # a device that offers more is a sound server, which offers 32 whatever is plugged in
SOUND_SERVER_CHANNELS = 2  # those that are taken of it


@dataclass(frozen=True)
class InputDevice:
    name: str
    index: int  # PortAudio's, until it next lists the devices
    channels: int
    sample_rate_hz: float  # its default

    @classmethod
    def of(cls, entry: dict[str, Any]) -> "InputDevice":
        """From an entry of sounddevice's list."""
        return cls(entry["name"], entry["index"], entry["max_input_channels"], entry["default_samplerate"])


def portaudio() -> Any:
    """The sounddevice module, which has no types. Importing it loads PortAudio."""
    try:
        import sounddevice
    except OSError as error:
        reason = Message("Sound devices need libportaudio2 and libasound2-plugins ({cause}).", cause=error)
        raise InputError(reason) from None
    return sounddevice


def look_again() -> None:
    """Restart PortAudio, which lists the devices only when it starts. A stream left open would crash the process."""
    with PORTAUDIO:
        audio = portaudio()
        audio.stop()
        audio._terminate()
        audio._initialize()


def input_devices() -> dict[str, InputDevice]:
    """By name. Windows lists each once for every sound system, of which the first is taken."""
    devices: dict[str, InputDevice] = {}
    with PORTAUDIO:
        for device in map(InputDevice.of, portaudio().query_devices()):
            if device.channels:
                devices.setdefault(device.name, device)
    return devices


def _find(name: str) -> InputDevice:
    """By its name or by a piece of it. No name means the system's default."""
    devices = input_devices()
    try:
        return devices.get(name) or InputDevice.of(portaudio().query_devices(name or None, "input"))
    except (ValueError, portaudio().PortAudioError):
        reason = Message(
            "There is no one input device called '{name}'. The devices are: {names}.",
            name=name,
            names=list(devices) or Message("none"),
        )
        raise InputError(reason) from None


class Device(SignalSource):
    """A sound card or a USB hydrophone. It has its own default rate and channels, unless others are asked for."""

    def __init__(self, name: str, sample_rate_hz: float | None = None, channels: int | None = None) -> None:
        device = _find(name)
        self.name, self.sample_rate_hz = device.name, sample_rate_hz or device.sample_rate_hz
        usual_channels = device.channels if device.channels <= MOST_REAL_CHANNELS else SOUND_SERVER_CHANNELS
        self.channels = numbered_channels(channels or usual_channels)
        self._blocks: queue.SimpleQueue[np.ndarray] = queue.SimpleQueue()
        self._stream: Any = None  # sounddevice's
        self._was_opened = False

    def open(self) -> None:
        audio = portaudio()
        try:
            with PORTAUDIO:
                if self._was_opened:
                    look_again()
                self._was_opened = True
                self._stream = audio.InputStream(
                    self.sample_rate_hz,
                    device=input_devices()[self.name].index,
                    channels=len(self.channels),
                    dtype="float32",
                    latency=LATENCY_S,
                    callback=self._take,
                )
                self._stream.start()
        except KeyError:
            raise SourceLost(Message("it is not plugged in")) from None
        except (ValueError, audio.PortAudioError) as error:
            raise SourceLost(str(error)) from None

    def _take(self, block: np.ndarray, frames: int, times: object, status: Any) -> None:
        self.overflows += status.input_overflow
        self._blocks.put(block.copy())

    def read(self) -> np.ndarray | None:
        time.sleep(SIGNAL_POLL_S)
        blocks = [self._blocks.get() for _ in range(self._blocks.qsize())]
        if not blocks and not self._stream.active:
            raise SourceLost(Message("the device stopped"))
        return np.concatenate(blocks) if blocks else None

    def close(self) -> None:
        with PORTAUDIO:
            if self._stream is not None:
                self._stream.close(ignore_errors=True)
                self._stream = None
