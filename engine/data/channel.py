"""One channel of a recording, read in pages: what plots, features and playback work on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.data.signal import floats
from engine.progress import Progress

BLOCK_FRAMES = 1 << 20  # a few megabytes: enough to hide the cost of opening the file for each


@dataclass(frozen=True, eq=False)
class Channel:
    """`read(start, stop)` gives floats, or complex64 if the channel `is_complex`.

    It is safe on any thread, and falls short only at the file's end.
    """

    name: str
    unit: str
    frames: int
    sample_rate_hz: float | None
    read: Callable[[int, int], np.ndarray]
    is_complex: bool = False
    centre_hz: float = 0.0  # what 0 Hz of a complex channel stands for; 0.0 where none is stated
    parts: tuple["Channel", ...] = ()  # the I and the Q of a recording's complex channel

    @classmethod
    def of(
        cls,
        name: str,
        samples: np.ndarray,
        sample_rate_hz: float | None = None,
        unit: str = "",
        centre_hz: float = 0.0,
    ) -> "Channel":
        """A channel over `samples`, of shape (frames,), that are already in memory."""
        is_complex = np.iscomplexobj(samples)

        def read(start: int, stop: int) -> np.ndarray:
            part = samples[start:stop]
            return part.astype(np.complex64, copy=False) if is_complex else floats(part)

        return cls(name, unit, len(samples), sample_rate_hz, read, is_complex, centre_hz)

    def blocks(
        self, start: int, stop: int, progress: Progress, size: int = BLOCK_FRAMES
    ) -> Iterator[np.ndarray]:
        """Frames `start` to `stop`, at most `size` at a time."""
        for position in range(start, stop, size):
            progress.update((position - start) / (stop - start))
            yield self.read(position, min(position + size, stop))
