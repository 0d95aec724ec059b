"""Where live input comes from: a `SignalSource` gives samples, and a `LogSource` gives whole lines of CSV."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from types import MappingProxyType
from typing import BinaryIO

import numpy as np

from engine.core.settings import Settings
from engine.data.examples import Example, Excerpt
from engine.data.options import ImportOptions
from engine.data.quadrature import PART_NAMES, Pair, as_columns, pair_at, pairs_in_turn, whole_positions
from engine.data.recording import open_recording
from engine.errors import InputError
from engine.messages import Message
from engine.pipelines.recordings.results import identity_columns
from engine.pipelines.recordings.trends import stated_time
from engine.simulation.generator import Generator, TableGenerator

SIGNAL_POLL_S = 0.01  # between looks for new samples
FAST_FRAMES = 1 << 17  # in each read of a recording that is replayed as fast as it can be judged
MOST_FRAMES = 1 << 20  # in one read of a paced source that has fallen behind
PIPE_BYTES = 1 << 18  # the most in one read of a pipe
# The type of each encoding's samples, and the factor that brings them to full scale.
PCM_FORMATS = {"s16le": ("<i2", 2.0**-15), "s32le": ("<i4", 2.0**-31), "f32le": ("<f4", 1.0)}
SIMULATOR_NAME = Message("simulator")


class SourceLost(Exception):
    """The source has gone, and may come back. `reason` says how it went."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True, eq=False)
class SignalBlock:
    samples: np.ndarray  # (frames, channels)
    first_frame: int  # counted from the start of the watch. It jumps where the source was lost.
    ends_at: datetime = field(default_factory=datetime.now)  # on the source's clock

    @property
    def end_frame(self) -> int:
        return self.first_frame + len(self.samples)


@dataclass(frozen=True)
class Bookmark:
    """How far a log has been read. The inode and the last bytes tell its file, whatever that is named by now."""

    inode: int
    offset: int
    last_bytes: bytes


@dataclass(frozen=True)
class LogLines:
    text: bytes  # whole lines
    starts_file: bool  # so that a header may be among them
    is_past: bool = False  # they were there before the watch began, and raise no alarms
    bookmark: Bookmark | None = None  # at their end


class BaseSource:
    """What signals and logs have in common."""

    name: str
    can_wait = False  # for inference, without losing anything
    stall_s = 3.0  # how long it may send nothing before that is an alarm
    generator: Generator | TableGenerator | None = None  # a simulator's, whose `state` can be switched
    simulated = False

    def open(self) -> None:
        """Called at the start, and again after `SourceLost`, which it may raise too."""

    def close(self) -> None:
        """Called after each `open`, even one that failed."""


class SignalSource(BaseSource, ABC):
    sample_rate_hz: float
    channels: tuple[str, ...]  # the names of the real ones, which are the columns of its blocks
    pairs: tuple[Pair, ...] = ()  # its complex channels. Their positions follow those of the real ones.
    units: Mapping[int, str] = MappingProxyType({})  # by the channel's position, where they are known
    identity: Mapping[str, str | None] = MappingProxyType({"asset": None, "recorded_at": None})
    left_out: tuple[str, ...] = ()  # a recording's channels on another clock, which cannot share these blocks
    start_s = 0.0  # the time of its first frame
    stated_context = Settings()  # what the source itself says of the equipment
    overflows = 0  # how often the device dropped samples
    frames: int | None = None  # its length, if it is a file
    shares_time_with = 0  # so many other channels take turns with its own to be judged

    @property
    def is_read_at_once(self) -> bool:
        """Whether it is a file that nobody is listening to as it plays."""
        return self.can_wait and self.frames is not None

    @property
    def names(self) -> tuple[str, ...]:
        """Of all its channels, real and complex, by their positions."""
        return (*self.channels, *(pair.name for pair in self.pairs))

    def pair_at(self, position: int) -> Pair | None:
        """None for a real channel."""
        return pair_at(position, len(self.channels), self.pairs)

    def parts_of(self, position: int) -> tuple[int, ...]:
        """The positions of a complex channel's I and Q; and of a real channel, its own."""
        pair = self.pair_at(position)
        return pair.parts if pair else (position,)

    def context_with(self, given: Settings) -> Settings:
        """What the source says of the equipment, overruled by what is `given`."""
        return self.stated_context.changed(**given.given()) if self.stated_context.given() else given

    def unit_of(self, position: int) -> str:
        return self.units.get(self.parts_of(position)[0], "")

    def centre_of(self, position: int) -> float:
        """In hertz. It is 0.0 for a real channel."""
        pair = self.pair_at(position)
        return pair.centre_hz if pair else 0.0

    def positions(self, named: int | None = None, *, joins_iq: bool) -> list[int]:
        """Of the `named` channel, or else of all. Unless it `joins_iq`, a complex one gives its I and its Q."""
        if named is not None:
            return [named] if joins_iq else list(self.parts_of(named))
        return list(dict.fromkeys(whole_positions(len(self.channels), self.pairs if joins_iq else ())))

    def pair_up(self, options: ImportOptions) -> None:
        """Take the channels for I and Q in turn, if the `options` say so. It is for sources that cannot tell."""
        if options.iq != "yes":
            return
        if len(self.channels) < len(PART_NAMES):
            raise InputError(Message("I/Q needs two channels, and this source has one."), self.name)
        centre_hz = options.centre_hz or 0.0
        self.pairs = tuple(replace(pair, centre_hz=centre_hz) for pair in pairs_in_turn(self.channels))

    def time_s(self, frame: int) -> float:
        return self.start_s + frame / self.sample_rate_hz

    def clock_at(self, frame: int) -> datetime:
        """The time of the frame that has just been read."""
        return datetime.now()

    @abstractmethod
    def read(self) -> np.ndarray | None:
        """The samples (frames, channels) that have arrived, or None after a short wait. `EOFError` at the end."""


class LogSource(BaseSource, ABC):
    can_wait = True
    row_every_s = 0.0  # by the log's own times, once its rows have been read and if they have any

    @abstractmethod
    def read(self) -> LogLines | None:
        """The lines that have arrived, or None after a short wait. Raises `EOFError` at the end."""


Source = SignalSource | LogSource


def numbered_channels(count: int) -> tuple[str, ...]:
    """Names for the channels of a source that gives none."""
    return tuple(str(number) for number in range(1, count + 1))


class _PacedSignal(SignalSource):
    """Hands out samples no faster than they would arrive."""

    def open(self) -> None:
        self._opened_at, self._given_frames = time.monotonic(), 0

    def _due_frames(self) -> int:
        """How many frames to hand out now."""
        if self.can_wait:
            return FAST_FRAMES
        time.sleep(SIGNAL_POLL_S)
        elapsed_frames = int((time.monotonic() - self._opened_at) * self.sample_rate_hz)
        frames = min(elapsed_frames - self._given_frames, MOST_FRAMES)
        self._given_frames += frames
        return frames


class Replay(_PacedSignal):
    """A recording's channels that share the clock of `signal`, which by default is the example's own.

    It plays in real time or, if `fast`, as fast as it can be judged.
    """

    def __init__(self, example: Example, signal: Excerpt | None = None, *, fast: bool = False) -> None:
        signal = signal or example.open()
        self.name, self.simulated = example.file, example.simulated
        self.identity = identity_columns(example, signal.started_at)
        self.stated_context = signal.shared_context
        self._started_at = (stated_time(example, signal.started_at) or datetime.now()).replace(tzinfo=None)
        self.sample_rate_hz, self.start_s, self.can_wait = signal.sample_rate_hz, signal.start_s, fast
        self._position, self._stop = signal.start, signal.stop
        self.frames = signal.stop - signal.start
        recording = open_recording(example.path, example.options)
        all_channels, wholes = recording.channels, recording.complex_channels
        if signal.channel.name not in (channel.name for channel in recording.offered_channels):
            if signal.channel.is_complex:  # a pair of the user's making
                wholes = (signal.channel,)
            else:  # an axis, chosen by name
                all_channels += (signal.channel,)
        clock = signal.channel.frames, signal.sample_rate_hz
        self._channels = [
            channel for channel in all_channels if (channel.frames, channel.sample_rate_hz) == clock
        ]
        self.channels = tuple(channel.name for channel in self._channels)
        self.pairs = tuple(
            Pair(
                each.name,
                self.channels.index(each.parts[0].name),
                self.channels.index(each.parts[1].name),
                each.centre_hz,
            )
            for each in wholes
            if (each.frames, each.sample_rate_hz) == clock
        )
        self.units = {position: channel.unit for position, channel in enumerate(self._channels)}
        self.left_out = tuple(channel.name for channel in all_channels if channel.name not in self.channels)

    def clock_at(self, frame: int) -> datetime:
        return self._started_at + timedelta(seconds=self.time_s(frame))

    def read(self) -> np.ndarray | None:
        start = self._position
        if start >= self._stop:
            raise EOFError
        self._position = min(self._stop, start + self._due_frames())
        if self._position == start:
            return None
        return np.column_stack([channel.read(start, self._position) for channel in self._channels])


class SimulatedSignal(_PacedSignal):
    name, simulated = SIMULATOR_NAME, True
    generator: Generator

    def __init__(self, generator: Generator) -> None:
        self.generator, self.sample_rate_hz = generator, generator.sample_rate_hz
        self.channels = PART_NAMES if generator.is_complex else numbered_channels(1)
        self.pairs = generator.pairs

    def read(self) -> np.ndarray | None:
        frames = self._due_frames()
        return as_columns(self.generator.read(frames)) if frames else None


class Pcm(SignalSource):
    """Raw interleaved samples from a pipe. `encoding` is one of `PCM_FORMATS`."""

    name, can_wait = "-", True

    def __init__(self, stream: BinaryIO, sample_rate_hz: float, channels: int, encoding: str) -> None:
        self.sample_rate_hz, self.channels = sample_rate_hz, numbered_channels(channels)
        self._stream, self._partial_frame = stream, b""
        self._dtype, self._scale = PCM_FORMATS[encoding]

    def read(self) -> np.ndarray | None:
        if not (arrived := os.read(self._stream.fileno(), PIPE_BYTES)):
            raise EOFError
        data = self._partial_frame + arrived
        frame_bytes = np.dtype(self._dtype).itemsize * len(self.channels)
        whole_bytes = len(data) - len(data) % frame_bytes
        self._partial_frame = data[whole_bytes:]
        samples = np.frombuffer(data[:whole_bytes], self._dtype).astype(np.float32) * np.float32(self._scale)
        return samples.reshape(-1, len(self.channels)) if whole_bytes else None


class SimulatedLog(LogSource):
    """One step of a simulated table every `every_s` seconds."""

    name, simulated = SIMULATOR_NAME, True
    generator: TableGenerator

    def __init__(self, generator: TableGenerator, every_s: float = 0.5) -> None:
        self.generator, self._every_s = generator, every_s
        self._due_at, self._has_started = 0.0, False

    def read(self) -> LogLines | None:
        if time.monotonic() < self._due_at:
            time.sleep(SIGNAL_POLL_S)
            return None
        starts_file, self._has_started = not self._has_started, True
        self._due_at = time.monotonic() + self._every_s
        return LogLines(self.generator.read(1).write_csv(include_header=starts_file).encode(), starts_file)
