"""One signal of a recording, read in pages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.data.options import ImportOptions
from engine.progress import Progress

BLOCK_FRAMES = 1 << 20


@dataclass(frozen=True, eq=False)
class Channel:
    """`read(start, stop)` gives floats. It is safe on any thread, and falls short only at the file's end."""

    name: str
    unit: str
    frames: int
    sample_rate_hz: float | None
    read: Callable[[int, int], np.ndarray]

    @classmethod
    def of(cls, name: str, samples: Any, sample_rate_hz: float | None = None, unit: str = "") -> "Channel":
        """A channel over anything that slices like a one-dimensional array."""
        return cls(name, unit, len(samples), sample_rate_hz, lambda start, stop: floats(samples[start:stop]))

    def blocks(
        self, start: int, stop: int, progress: Progress, size: int = BLOCK_FRAMES
    ) -> Iterator[np.ndarray]:
        for position in range(start, stop, size):
            progress.update((position - start) / (stop - start))
            yield self.read(position, min(position + size, stop))


@dataclass(frozen=True)
class Contents:
    """What a format's reader returns."""

    channels: list[Channel]
    notes: tuple[str, ...] = ()
    understood: ImportOptions | None = None


def floats(samples: Any) -> np.ndarray:
    """Single precision where that loses nothing, so that a large offset cannot swamp a small signal."""
    samples = np.asarray(samples)
    return samples.astype(np.result_type(samples.dtype, np.float32).newbyteorder("="), copy=False)


def real_channels(
    name: str,
    frames: int,
    read: Callable[[int, int], Any],
    is_complex: bool,
    rate_hz: float | None,
    unit: str = "",
) -> list[Channel]:
    """The signal as one channel or, if it is complex, as its I and Q."""
    if not is_complex:
        return [Channel(name, unit, frames, rate_hz, lambda start, stop: floats(read(start, stop)))]
    return [
        Channel(
            f"{name} I".strip(), unit, frames, rate_hz, lambda start, stop: floats(read(start, stop).real)
        ),
        Channel(
            f"{name} Q".strip(), unit, frames, rate_hz, lambda start, stop: floats(read(start, stop).imag)
        ),
    ]
