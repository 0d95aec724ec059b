"""The recent past of a signal, in memory."""

import threading
from collections.abc import Sequence

import numpy as np

from engine.data.quadrature import Pair, pair_at, samples_at

MOST_SAMPLES = 1 << 25  # 128 MB, which many channels at a high rate would otherwise exceed


class Ring:
    """The last `frames` of a signal. One thread writes, and any may read."""

    def __init__(self, frames: int, channels: int, pairs: Sequence[Pair] = ()) -> None:
        """It holds so many real `channels`. The positions of the complex ones, the `pairs`, follow theirs."""
        self._samples = np.zeros((max(1, min(frames, MOST_SAMPLES // channels)), channels), np.float32)
        self._pairs = pairs
        self._lock = threading.Lock()
        self.size = len(self._samples)  # in frames
        self.end = 0  # how many frames have ever been written

    @property
    def last_position(self) -> int:
        """That of its last complex channel, or else of its last real one."""
        return self._samples.shape[1] + len(self._pairs) - 1

    def pair_at(self, position: int) -> Pair | None:
        """None for a real channel."""
        return pair_at(position, self._samples.shape[1], self._pairs)

    def write(self, block: np.ndarray) -> None:
        """Append samples (frames, channels)."""
        size = self.size
        kept = block[-size:]
        with self._lock:
            start = (self.end + len(block) - len(kept)) % size
            wrapped = max(0, start + len(kept) - size)
            self._samples[start : start + len(kept)] = kept[: size - start]
            self._samples[:wrapped] = kept[size - start :]
            self.end += len(block)

    def read(self, start: int, stop: int, channels: int | slice = slice(None)) -> np.ndarray:
        """A copy of as much of the frames `start` to `stop` as is still there. They count from the first ever."""
        if isinstance(channels, int) and self.pair_at(channels):
            return samples_at(self.read(start, stop), channels, self._pairs)
        size = self.size
        with self._lock:
            start, stop = max(start, self.end - size, 0), min(stop, self.end)
            first, count = start % size, max(0, stop - start)
            wrapped = max(0, first + count - size)
            return np.concatenate(
                [self._samples[first : first + count, channels], self._samples[:wrapped, channels]]
            )
