"""One real channel of a recording, read in pages: what plots, features and playback work on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.data.signal import floats
from engine.progress import Progress

BLOCK_FRAMES = 1 << 20  # a few megabytes: enough to hide the cost of opening the file for each


@dataclass(frozen=True, eq=False)
class Channel:
    """`read(start, stop)` gives floats. It is safe on any thread, and falls short only at the file's end."""

    name: str
    unit: str
    frames: int
    sample_rate_hz: float | None
    read: Callable[[int, int], np.ndarray]

    @classmethod
    def of(
        cls, name: str, samples: np.ndarray, sample_rate_hz: float | None = None, unit: str = ""
    ) -> "Channel":
        """A channel over `samples`, of shape (frames,), that are already in memory."""
        return cls(name, unit, len(samples), sample_rate_hz, lambda start, stop: floats(samples[start:stop]))

    def blocks(
        self, start: int, stop: int, progress: Progress, size: int = BLOCK_FRAMES
    ) -> Iterator[np.ndarray]:
        """Frames `start` to `stop`, at most `size` at a time."""
        for position in range(start, stop, size):
            progress.update((position - start) / (stop - start))
            yield self.read(position, min(position + size, stop))
