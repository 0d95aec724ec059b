"""What a model of a log would let pass as healthy, and must not: the search for incidents, row by row.

A classifier knows only the faults that it was taught, and takes a blank for the median.
"""

from dataclasses import replace

import numpy as np

from engine.core.parts import part
from engine.learners.departures.lapses import FEWEST_LAPSE_ROWS, LIVELY_SHARE, Lapse
from engine.learners.departures.levels import LEVEL_SAMPLES, grain_of, level_lags
from engine.learners.departures.shifts import Shifts, shift_sizes, shift_strength
from engine.learners.quick_math import median_of
from engine.pipelines.tables.rows import LARGEST_VALUE, Rows
from engine.pipelines.tables.thinning import thinned

FEWEST_HEALTHY_ROWS = 200  # to learn a guard from
MOST_HEALTHY_ROWS = 10_000
UNUSUAL_SHARE = 0.005  # of healthy values, at either end
BORNE_OUT_SPREADS = 1.0
JOINT_FROZEN_ROWS, FEWEST_JOINT_COUNTERS = 2, 3  # most of so many standing still together is no chance
LEAST_LIMIT = 4.0  # standard errors
MOST_STORED_ROWS = 1000  # of a look back; a forged file could otherwise use up memory or time


@part("table.guard")
class Guard:
    """It watches for counters that leave their level of late, or that freeze. Arrays have an entry for each."""

    shifts: Shifts
    is_lively: np.ndarray  # whether it changes in nearly every healthy row
    usual_range: np.ndarray  # (2, counters): where nearly all healthy values lie
    limits: np.ndarray  # of `shift_strength`, for each of the `mean_rows`
    window_rows: int = 45  # whose median is the level
    # Deviations from that are averaged over so many rows: one catches a leap at once, and several a milder shift.
    mean_rows: tuple[int, ...] = (1, 4)
    frozen_rows: int = FEWEST_LAPSE_ROWS[Lapse.FROZEN]

    def __post_init__(self) -> None:
        if max(self.window_rows, sum(self.mean_rows), self.frozen_rows) > MOST_STORED_ROWS:
            raise ValueError("its guard asks for more work than any model needs")

    @classmethod
    def learn(cls, rows: Rows, healthy: np.ndarray, flagged_share: float) -> "Guard | None":
        """From the `healthy` places, of which about `flagged_share` will pass its limits. None if they are too few."""
        if len(healthy) < FEWEST_HEALTHY_ROWS or not rows.numbers.shape[1]:
            return None
        healthy = thinned(_settled(rows, healthy, max(cls.mean_rows)), MOST_HEALTHY_ROWS)
        now, before = rows.numbers[rows.past(healthy, 1).T]
        is_lively = np.mean(np.abs(now - before) > 0, axis=0) >= LIVELY_SHARE
        usual_range = np.quantile(np.nan_to_num(now), (UNUSUAL_SHARE, 1 - UNUSUAL_SHARE), axis=0)
        values, level = _values_and_level(rows, healthy, cls.window_rows, usual_range)
        shifts = Shifts.learn(values, level, grain_of(values))
        unlimited = cls(shifts, is_lively, usual_range, np.ones(len(cls.mean_rows)))
        limits = np.quantile(
            unlimited._strengths(rows, healthy), 1 - flagged_share / len(cls.mean_rows), axis=0
        )
        return replace(unlimited, limits=np.maximum(limits, LEAST_LIMIT))

    @property
    def past_rows(self) -> int:
        """How far back it looks."""
        return max(self.window_rows + max(self.mean_rows), self.frozen_rows)

    def departure(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        """Of each place. It passes 1 where counters have left their level."""
        return (self._strengths(rows, places) / self.limits).max(1)

    def _strengths(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        """(places, means)"""
        needed, recent = rows.distinct_past(places, max(self.mean_rows) - 1)
        deviations = self.shifts.deviations(
            *_values_and_level(rows, needed, self.window_rows, self.usual_range)
        )
        by_lag = deviations.take(recent, axis=0)
        # An earlier row counts only as far as the present one bears it out, or a fault would echo after its end.
        reach = np.abs(by_lag[0]) + BORNE_OUT_SPREADS
        by_lag = np.clip(by_lag, -reach, reach, out=by_lag)
        sizes = (shift_sizes(by_lag[0], by_lag[:count].mean(0), count) for count in self.mean_rows)
        return np.column_stack([shift_strength(each) for each in sizes])

    def has_frozen(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        """Whether, at each place, a lively counter has stood still for `frozen_rows`, or most have for two rows."""
        numbers, lively = rows.numbers, np.count_nonzero(self.is_lively)
        now, is_frozen = numbers.take(places, axis=0), np.zeros(len(places), bool)
        is_still = np.broadcast_to(self.is_lively, now.shape)
        followed = np.arange(len(places))  # the places in which some counter is still
        for lag in range(1, self.frozen_rows + 1):
            has_past = places[followed] - lag >= rows.timeline.first[places[followed]]
            is_still = is_still & (now[followed] == numbers.take(places[followed] - lag, axis=0, mode="clip"))
            still = np.where(has_past, is_still.sum(1), 0)
            if lag == JOINT_FROZEN_ROWS and lively >= FEWEST_JOINT_COUNTERS:
                is_frozen[followed] = 2 * still > lively
            followed, is_still = followed[still > 0], is_still[still > 0]
        is_frozen[followed] = True
        return is_frozen


def _settled(rows: Rows, healthy: np.ndarray, mean_rows: int) -> np.ndarray:
    """Those whose last rows were healthy too, if they are enough. Just after a fault, a mean still holds it."""
    is_healthy = np.bincount(healthy, minlength=len(rows)) > 0
    settled = healthy[is_healthy[rows.past(healthy, mean_rows - 1)].all(1)]
    return settled if len(settled) >= FEWEST_HEALTHY_ROWS else healthy


def _values_and_level(
    rows: Rows, places: np.ndarray, window_rows: int, usual_range: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Both are finite. A counter is at its level where it is blank, has no past yet, or has come back to health."""
    values, past_rows = rows.numbers.take(places, axis=0), places - rows.timeline.first[places]
    # Near the start of a log, the window is as long as the past is.
    reach = np.where(past_rows < LEVEL_SAMPLES, 0, np.minimum(past_rows / window_rows, 1))
    earlier = [
        rows.numbers.take(places - np.rint(lag * reach).astype(int), axis=0)
        for lag in level_lags(window_rows)
    ]
    for each in earlier:
        np.copyto(each, values, where=np.isnan(each))
    level = np.nan_to_num(median_of(earlier)).clip(-LARGEST_VALUE, LARGEST_VALUE)
    values = np.where(np.isnan(values), level, values.clip(-LARGEST_VALUE, LARGEST_VALUE))
    low, high = usual_range
    has_recovered = ((level < low) | (level > high)) & (low <= values) & (values <= high)
    return values, np.where(has_recovered, values, level)
