"""A min/max pyramid: the outline of hours of signal at any zoom, with no one-sample spike lost."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.core.threads import in_parallel

FAN_OUT = 4  # buckets of one level that make a bucket of the next
MOST_BUCKETS = 1 << 20  # keeps the pyramid near 11 MB, however long the recording
LEAST_BUCKET = 256  # samples. A closer view is drawn from the samples themselves
TOP_LEVEL_BUCKETS = 256  # at most: fewer than any plot has pixels, so no coarser level is needed


class Extremes(NamedTuple):
    """The least and the greatest value in each bucket."""

    lows: np.ndarray
    highs: np.ndarray


class Outline(NamedTuple):
    middles: np.ndarray  # of the buckets, in samples from the start of the signal
    lows: np.ndarray
    highs: np.ndarray


def bucket_for(frames: int) -> int:
    """The samples in a bucket of the finest level, for a signal of so many `frames`: a power of two."""
    return max(LEAST_BUCKET, 1 << (frames // MOST_BUCKETS).bit_length())


def extremes(lows: np.ndarray, highs: np.ndarray, size: int) -> Extremes:
    """The least of every `size` `lows`, and the greatest of every `size` `highs`. NaN is ignored."""
    starts = np.arange(0, len(lows), size)
    return Extremes(np.fmin.reduceat(lows, starts), np.fmax.reduceat(highs, starts))


@dataclass(frozen=True, eq=False)
class Pyramid:
    bucket: int  # the samples in a bucket of the finest level
    levels: tuple[Extremes, ...]  # the finest first

    @classmethod
    def build(cls, blocks: Iterable[np.ndarray], bucket: int) -> "Pyramid":
        """From consecutive blocks of samples. Every block but the last must be a whole number of buckets long."""
        lows, highs = zip(*in_parallel(lambda block: extremes(block, block, bucket), blocks), strict=True)
        levels = [Extremes(np.concatenate(lows), np.concatenate(highs))]
        while len(levels[-1].lows) > TOP_LEVEL_BUCKETS:
            levels.append(extremes(levels[-1].lows, levels[-1].highs, FAN_OUT))
        return cls(bucket, tuple(levels))

    def outline(self, start: int, stop: int, columns: int) -> Outline:
        """Of the samples from `start` to `stop`, in `columns` buckets or more if the finest level allows."""
        samples_per_column = (stop - start) / columns
        # The coarsest level whose buckets fit in a column. Several of them may then be merged into each.
        depth = sum(
            self.bucket * FAN_OUT**level <= samples_per_column for level in range(1, len(self.levels))
        )
        level, bucket = self.levels[depth], self.bucket * FAN_OUT**depth
        merged = max(1, int(samples_per_column // bucket))
        first = start // (bucket * merged) * merged  # aligned, so that the outline holds still while panning
        shown = slice(first, stop // bucket + merged)
        lows, highs = extremes(level.lows[shown], level.highs[shown], merged)
        return Outline((first + (np.arange(len(lows)) + 0.5) * merged) * bucket, lows, highs)
