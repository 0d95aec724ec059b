"""A min/max pyramid: the outline of hours of signal at any zoom, with no one-sample spike lost."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.core.threads import in_parallel

FAN_OUT = 4
MOST_BUCKETS = 1 << 20  # keeps the pyramid near 11 MB, however long the recording
LEAST_BUCKET = 256


def bucket_for(frames: int) -> int:
    """The samples in a bucket of the finest level: a power of two."""
    return max(LEAST_BUCKET, 1 << (frames // MOST_BUCKETS).bit_length())


def extremes(lows: np.ndarray, highs: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest of every `size` values. NaN is ignored."""
    starts = np.arange(0, len(lows), size)
    return np.fmin.reduceat(lows, starts), np.fmax.reduceat(highs, starts)


@dataclass(frozen=True, eq=False)
class Pyramid:
    bucket: int
    levels: tuple[tuple[np.ndarray, np.ndarray], ...]

    @classmethod
    def build(cls, blocks: Iterable[np.ndarray], bucket: int) -> "Pyramid":
        """Every block but the last must be a whole number of buckets long."""
        lows, highs = zip(*in_parallel(lambda block: extremes(block, block, bucket), blocks), strict=True)
        levels = [(np.concatenate(lows), np.concatenate(highs))]
        while len(levels[-1][0]) > 256:
            levels.append(extremes(*levels[-1], FAN_OUT))
        return cls(bucket, tuple(levels))

    def outline(self, start: int, stop: int, columns: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each bucket's middle sample, low and high: `columns` buckets or more, if the finest level allows."""
        wanted = (stop - start) / columns
        depth = sum(self.bucket * FAN_OUT**level <= wanted for level in range(1, len(self.levels)))
        size = self.bucket * FAN_OUT**depth
        merged = max(1, int(wanted // size))
        first = start // (size * merged) * merged  # aligned, so that the outline holds still while panning
        lows, highs = (values[first : stop // size + merged] for values in self.levels[depth])
        lows, highs = extremes(lows, highs, merged)
        return (first + (np.arange(len(lows)) + 0.5) * merged) * size, lows, highs
