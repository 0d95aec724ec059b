"""Where live input comes from. Signals arrive as blocks (frames, channels), and logs as whole lines of CSV."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, BinaryIO

import numpy as np

from engine.data import limits
from engine.data.examples import Example, Excerpt
from engine.data.recording import open_recording
from engine.errors import InputError
from engine.pipelines.recordings.results import identity_columns

POLL_S = 0.02
FAST_FRAMES, LOG_BYTES = 1 << 17, 1 << 20
PCM_FORMATS = {"s16le": ("<i2", 2.0**-15), "s32le": ("<i4", 2.0**-31), "f32le": ("<f4", 1.0)}


class SourceLost(Exception):
    """The source has gone, and may come back."""


class Source(ABC):
    name: str
    sample_rate_hz = 0.0  # 0 for a log
    channels: tuple[str, ...] = ()
    units: Mapping[int, str] = MappingProxyType({})  # by the channel's position, where they are known
    identity: Mapping[str, str | None] = MappingProxyType({"asset": None, "recorded_at": None})
    left_out: tuple[str, ...] = ()  # a recording's channels on another clock, which cannot share these blocks
    start_s = 0.0
    patient = False  # whether it can wait for inference without losing anything
    stall_s = 3.0
    simulated = False
    generator: Any = None  # a simulator's, whose `state` can be switched
    overflows = 0  # how often the device dropped samples

    def open(self) -> None:  # noqa: B027 - most sources need no opening
        """Called at the start, and again after `SourceLost`, which it may raise too."""

    @abstractmethod
    def read(self) -> Any:
        """What has arrived, or None after a short wait. Raises `EOFError` at the end."""

    def close(self) -> None:  # noqa: B027
        pass


class _Paced(Source):
    """Hands out samples no faster than they would arrive."""

    def open(self) -> None:
        self._began, self._given = time.monotonic(), 0

    def due(self) -> int:
        if self.patient:
            return FAST_FRAMES
        time.sleep(POLL_S / 2)
        frames = min(
            int((time.monotonic() - self._began) * self.sample_rate_hz) - self._given, 8 * FAST_FRAMES
        )
        self._given += frames
        return frames


class Replay(_Paced):
    """A recording's channels that share the clock of `signal`, which by default is the example's own."""

    def __init__(self, example: Example, signal: Excerpt | None = None, *, fast: bool = False) -> None:
        self._signal = signal = signal or example.open()
        self.name, self.sample_rate_hz, self.start_s = example.file, signal.sample_rate_hz, signal.start_s
        self.patient, self.simulated, self._position = fast, example.simulated, signal.start
        others = open_recording(example.path, example.options).channels
        alike = (
            own
            for own in others
            if (own.frames, own.sample_rate_hz) == (signal.channel.frames, signal.sample_rate_hz)
        )
        self._channels = list(alike)
        self.channels = tuple(channel.name for channel in self._channels)
        self.units = {at: channel.unit for at, channel in enumerate(self._channels)}
        self.identity = identity_columns(example)
        self.left_out = tuple(channel.name for channel in others if channel.name not in self.channels)

    def read(self) -> np.ndarray | None:
        start, self._position = self._position, min(self._signal.stop, self._position + self.due())
        if start >= self._signal.stop:
            raise EOFError
        return (
            np.column_stack([own.read(start, self._position) for own in self._channels])
            if start < self._position
            else None
        )


class SimulatedSignal(_Paced):
    simulated, channels = True, ("1",)

    def __init__(self, generator: Any) -> None:
        self.generator, self.name, self.sample_rate_hz = generator, "simulator", generator.sample_rate_hz

    def read(self) -> np.ndarray | None:
        return self.generator.read(frames)[:, None] if (frames := self.due()) else None


class Pcm(Source):
    """Raw interleaved samples from a pipe."""

    patient = True

    def __init__(self, stream: BinaryIO, sample_rate_hz: float, channels: int, encoding: str) -> None:
        self.name = "-"
        self.sample_rate_hz = sample_rate_hz
        self.channels = tuple(map(str, range(1, channels + 1)))
        self._stream, self._rest = stream, b""
        self._dtype, self._scale = PCM_FORMATS[encoding]

    def read(self) -> np.ndarray | None:
        if not (arrived := os.read(self._stream.fileno(), 1 << 18)):
            raise EOFError
        data = self._rest + arrived
        whole = len(data) - len(data) % (np.dtype(self._dtype).itemsize * len(self.channels))
        self._rest = data[whole:]
        samples = np.frombuffer(data[:whole], self._dtype).astype(np.float32) * np.float32(self._scale)
        return samples.reshape(-1, len(self.channels)) if whole else None


class GrowingLog(Source):
    """A CSV file that is still being written. Only whole lines are passed on, and a rotated file is followed.

    `read` gives (lines, whether they start a file). The file is held open only while it is read, so that
    its writer can rename it on any system.
    """

    patient, stall_s = True, 300.0

    def __init__(self, path: Path, *, follow: bool = True) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such file. Check the name and the folder.")
        self.name, self._path, self._follow = str(path), path, follow
        self._identity, self._offset, self._last = 0, 0, b""

    def read(self) -> tuple[bytes, bool] | None:
        try:
            data = self._unread(self._path)
            if data is None and not (data := self._rest_of_rotated()):
                self._offset, self._last = 0, b""
                data = self._unread(self._path) or b""
        except OSError as error:
            raise SourceLost(error.strerror) from None
        limits.LINE_BYTES.enforce(len(data) * (b"\n" not in data) + 1, self._path)
        lines = data[: data.rfind(b"\n") + 1] or data * (not self._follow)
        if not lines:
            if not self._follow:
                raise EOFError
            time.sleep(5 * POLL_S)
            return None
        is_start, self._offset, self._last = self._offset == 0, self._offset + len(lines), lines[-64:]
        return lines, is_start

    def _unread(self, path: Path) -> bytes | None:
        """None if this is no longer the file that was being read."""
        with path.open("rb") as file:
            identity = os.fstat(file.fileno()).st_ino
            file.seek(self._offset - len(self._last))
            if self._offset and (identity != self._identity or file.read(len(self._last)) != self._last):
                return None
            self._identity = identity
            return file.read(LOG_BYTES)

    def _rest_of_rotated(self) -> bytes:
        """The lines that were written just before the file was renamed."""
        for entry in os.scandir(self._path.parent):
            if entry.inode() == self._identity and (data := self._unread(Path(entry.path))):
                return data[: data.rfind(b"\n") + 1]
        return b""


class SimulatedLog(Source):
    simulated, patient = True, True

    def __init__(self, generator: Any, every_s: float = 0.5) -> None:
        self.generator, self.name, self._every_s = generator, "simulator", every_s
        self._next, self._started = 0.0, False

    def read(self) -> tuple[bytes, bool] | None:
        if time.monotonic() < self._next:
            time.sleep(POLL_S)
            return None
        is_start, self._started, self._next = not self._started, True, time.monotonic() + self._every_s
        return self.generator.read(1).write_csv(include_header=is_start).encode(), is_start
