"""Departures that are rare by the counters' own record: several of them at once, or one far out.

Real counters have long tails, so the measure is not their spread but the peak that they reach in a typical block.
"""

from dataclasses import dataclass

import numpy as np

from engine.learners.departures.levels import trailing_mean
from engine.learners.quick_math import median_of

BLOCK_ROWS, SHORTEST_BLOCK_ROWS = 360, 6
FEWEST_BLOCKS = 24  # a short log has shorter ones. Faults in under half of them leave the peak as it is.
JOINT_ROWS = 3  # over which departures are averaged: one odd row is seldom an incident
MOST_PEAKS = 5.0  # that one counter can add to the joint departure
RIDGE = 0.25  # of the mean variance, which is granted to every direction
GROUP_COUNTERS = 64  # that are taken together. In more, a few that move would be lost.
SAMPLED_ROWS = 10_000
LEAST_LIMIT = 4.3  # times the median joint departure
# With few counters, chance alone passes that. The limit is then a Gaussian's, with a margin for longer tails.
CHANCE, TAIL_MARGIN = 1e-7, 1.7
# One counter is far out if it is so many peaks away, and was in most of so many rows. So one that flaps counts too.
FAR_PEAKS, FAR_ROWS = 6.5, 5
LEAST_PEAK = 1e-12  # of a counter that never moved, so that any move is far out
MOST_STRENGTH = 5.0  # of a counter that is far out. Further says no more about how much it matters.


@dataclass(frozen=True, eq=False)
class Group:
    counters: np.ndarray  # their indices
    # Makes their departures uncorrelated, and scales them so that a length of 1 is the limit.
    whitening: np.ndarray


@dataclass(frozen=True, eq=False)
class Bursts:
    peaks: np.ndarray  # (counters,): how far each gets from what is expected, in a typical block
    joint_peaks: np.ndarray  # the same for their means over `JOINT_ROWS`
    groups: tuple[Group, ...]

    @classmethod
    def learn(cls, residuals: np.ndarray, grain: np.ndarray) -> "Bursts":
        """`residuals` are the values less what was expected, and `grain` is each counter's smallest step."""
        means = trailing_mean(residuals, JOINT_ROWS)
        joint_peaks = np.maximum(_typical_peaks(means), grain)
        sample = _in_peaks(means[:: 1 + len(means) // SAMPLED_ROWS], joint_peaks)
        moving = np.flatnonzero(sample.any(0))
        parts = np.array_split(moving, 1 + len(moving) // (GROUP_COUNTERS + 1)) if len(moving) else []
        groups = tuple(Group(counters, _whitening(sample[:, counters])) for counters in parts)
        return cls(_typical_peaks(residuals), joint_peaks, groups)

    def strength(self, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's, which passes 1 in a burst; and (rows, counters) what each counter has to do with it."""
        means = _in_peaks(trailing_mean(residuals, JOINT_ROWS), self.joint_peaks)
        strength, blame = np.zeros(len(residuals), np.float32), np.zeros_like(residuals)
        for group in self.groups:
            squares = np.square(means[:, group.counters] @ group.whitening)
            blame[:, group.counters] = squares
            strength = np.maximum(strength, np.sqrt(squares.sum(1)))
        far = _borne_out(np.abs(residuals), FAR_ROWS) / (FAR_PEAKS * self.peaks)
        blame += far >= 1
        return np.maximum(strength, np.minimum(far.max(1, initial=0), MOST_STRENGTH)), blame


def _typical_peaks(residuals: np.ndarray) -> np.ndarray:
    """The median of the blocks' peaks; or, for a counter that stands still in most, their mean."""
    length = max(SHORTEST_BLOCK_ROWS, min(BLOCK_ROWS, len(residuals) // FEWEST_BLOCKS))
    whole = residuals[len(residuals) % length :]
    peaks = np.abs(whole).reshape(-1, length, residuals.shape[1]).max(1)
    median = np.median(peaks, axis=0)
    return np.where(median > 0, median, np.maximum(peaks.mean(0), LEAST_PEAK))


def _in_peaks(residuals: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    return np.clip(residuals / peaks, -MOST_PEAKS, MOST_PEAKS)


def _borne_out(sizes: np.ndarray, rows: int) -> np.ndarray:
    """Each size, as far as most of the last so many `rows` reach it."""
    padded = np.vstack([np.zeros((rows - 1, sizes.shape[1]), sizes.dtype), sizes])
    return np.minimum(sizes, median_of([padded[start : start + len(sizes)] for start in range(rows)]))


def _whitening(sample: np.ndarray) -> np.ndarray:
    """The symmetric kind, so that each of its outputs still stands for one counter."""
    from scipy.special import chdtri

    variances, axes = np.linalg.eigh(sample.T.astype(float) @ sample / len(sample))
    widened = variances + RIDGE * variances.mean()
    whitening = (axes / np.sqrt(widened)) @ axes.T
    shares = variances / widened
    freedom = shares.sum() ** 2 / np.square(shares).sum()
    limit = max(LEAST_LIMIT, TAIL_MARGIN * np.sqrt(chdtri(freedom, CHANCE) / chdtri(freedom, 0.5)))
    # Where most counters stand still in most rows, the median is no measure, and half the RMS stands in.
    usual = max(np.median(np.linalg.norm(sample @ whitening, axis=1)), np.sqrt(shares.sum()) / 2)
    return (whitening / (limit * usual)).astype(np.float32)
