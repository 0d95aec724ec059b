"""What every reader of recordings hands on: frames by channels, with their clock, units and scales.

A reader says where the stored numbers are and what the file states about them. `Signal` does the rest, alike
for all formats: it keeps a read inside the recording, applies the scales and gives floats.
"""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeAlias

import numpy as np

# Gives frames `start` to `stop` as the file stores them. It is asked only for frames that the signal has, from
# any thread, and holds no file open between calls.
ReadStored: TypeAlias = Callable[[int, int], np.ndarray]


@dataclass(frozen=True)
class Clock:
    """When the frames were taken. What the file does not state is None, and is never assumed."""

    sample_rate_hz: float | None = None
    started_at: datetime | None = None  # of the first frame: in UTC if the file gives a zone, else as written
    disputed_rates_hz: tuple[float, ...] = ()  # where there is no rate because the file gives two


@dataclass(frozen=True)
class Scale:
    """value = stored number × factor + offset. The offset applies to I and Q alike."""

    factor: float
    offset: float = 0.0
    single_precision: bool = False  # whole numbers otherwise become doubles

    def applied_to(self, stored: np.ndarray, *, may_overwrite: bool = False) -> np.ndarray:
        """The values, in the shape of `stored`. With `may_overwrite`, floats are scaled where they are."""
        if np.iscomplexobj(stored):  # as pairs of real numbers, which are quicker to multiply
            pairs = np.ascontiguousarray(stored).view(stored.real.dtype)
            scaled = self.applied_to(pairs, may_overwrite=may_overwrite)
            return scaled.view(np.result_type(scaled.dtype, np.complex64))
        out = stored if may_overwrite and stored.dtype.kind == "f" else None
        values = np.multiply(stored, self.factor, out, dtype=np.float32 if self.single_precision else None)
        if self.offset:
            values += self.offset
        return values


@dataclass(frozen=True, eq=False)
class StoredChannel:
    """One channel, real or complex, as its file holds it."""

    name: str  # empty if the file gives none
    read_stored: ReadStored  # of shape (frames,)
    unit: str = ""  # of the scaled values
    scale: Scale | None = None  # None if the stored numbers are the values
    position: int = 0  # orders the channels of a file that has several signals
    reads_are_copies: bool = False  # nothing else holds what is read, so scaling it needs no second array
    centre_hz: float = 0.0  # of a complex one, where the file states it

    @classmethod
    def in_memory(cls, name: str, samples: np.ndarray, unit: str = "") -> "StoredChannel":
        """For formats that are read whole. `samples` has the shape (frames,)."""
        return cls(name, lambda start, stop: samples[start:stop], unit)

    def values_of(self, stored: np.ndarray) -> np.ndarray:
        """Stored numbers as floats, or complex numbers, in the channel's unit."""
        if self.scale is None:
            return floats(stored)
        return floats(self.scale.applied_to(stored, may_overwrite=self.reads_are_copies))


@dataclass(frozen=True, eq=False)
class Signal:
    """Channels that share a clock. Reading is safe on any thread, and falls short only at the file's end."""

    channels: tuple[StoredChannel, ...]
    frames: int
    clock: Clock
    is_complex: bool = False
    # All channels in one pass, of shape (frames, channels), where the file keeps them side by side.
    read_all_stored: ReadStored | None = None
    # Entered for each read. A recording uses it to name its file in errors, and to notice that it has changed.
    guard: Callable[[], AbstractContextManager[None]] = nullcontext

    def read(self, start: int, stop: int) -> np.ndarray:
        """Frames `start` to `stop` in the channels' units: floats or complex, of shape (frames, channels)."""
        start, stop = max(start, 0), min(stop, self.frames)
        if start >= stop:
            return np.empty((0, len(self.channels)), self._empty_type)
        with self.guard():
            if self.read_all_stored is None:
                columns = [channel.read_stored(start, stop) for channel in self.channels]
            else:
                stored = self.read_all_stored(start, stop)
                if len({channel.scale for channel in self.channels}) == 1:
                    return self.channels[0].values_of(stored)
                columns = list(stored.T)
            return np.column_stack(
                [channel.values_of(column) for channel, column in zip(self.channels, columns, strict=True)]
            )

    def read_channel(self, index: int, start: int, stop: int) -> np.ndarray:
        """Column `index` of `read(start, stop)`, without the cost of the others."""
        start, stop = max(start, 0), min(stop, self.frames)
        if start >= stop:
            return np.empty(0, self._empty_type)
        channel = self.channels[index]
        with self.guard():
            return channel.values_of(channel.read_stored(start, stop))

    def at_rate(self, sample_rate_hz: float | None) -> "Signal":
        """The same frames on a clock of another rate."""
        return replace(self, clock=replace(self.clock, sample_rate_hz=sample_rate_hz))

    @property
    def _empty_type(self) -> type[np.number]:
        return np.complex64 if self.is_complex else np.float32


def joined_by_clock(signals: Iterable[Signal]) -> tuple[Signal, ...]:
    """One signal for each set that agree in clock, in length and in being real or complex.

    `signals` come in the file's order, which each channel's `position` then records.
    """
    groups: dict[tuple[Clock, int, bool], list[tuple[int, Signal]]] = {}
    count = 0
    for signal in signals:
        groups.setdefault((signal.clock, signal.frames, signal.is_complex), []).append((count, signal))
        count += len(signal.channels)
    return tuple(map(_joined, groups.values()))


def _joined(placed: list[tuple[int, Signal]]) -> Signal:
    """Each signal comes with the position of its first channel."""
    channels = tuple(
        replace(channel, position=position)
        for first_position, signal in placed
        for position, channel in enumerate(signal.channels, first_position)
    )
    _, first = placed[0]
    return replace(
        first, channels=channels, read_all_stored=first.read_all_stored if len(placed) == 1 else None
    )


def floats(samples: np.ndarray) -> np.ndarray:
    """Single precision only where that loses nothing, so that a large offset cannot swamp a small signal."""
    samples = np.asarray(samples)
    return samples.astype(np.result_type(samples.dtype, np.float32).newbyteorder("="), copy=False)
