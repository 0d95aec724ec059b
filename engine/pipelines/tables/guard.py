"""What a model of a log would let pass as healthy, and must not: the search for incidents, row by row.

A classifier knows only the faults that it was taught, and takes a blank for the median.
"""

from dataclasses import replace

import numpy as np

from engine.core.parts import part
from engine.learners.departures.lapses import FEWEST_ROWS, LIVELY_SHARE, Lapse
from engine.learners.departures.levels import grain_of, level_lags
from engine.learners.departures.shifts import Shifts, shift_sizes, shift_strength
from engine.learners.quick_math import median_of
from engine.pipelines.tables.rows import LARGEST_VALUE, Rows

FEWEST_HEALTHY_ROWS = 200  # to learn a guard from
MOST_HEALTHY_ROWS = 10_000
LEAST_LIMIT = 4.0  # standard errors
MOST_STORED_ROWS = 1000  # of a look back; a forged file could otherwise use up memory or time


@part("table.guard")
class Guard:
    """It watches for counters that leave their level of late, or that freeze. Arrays have an entry for each."""

    shifts: Shifts
    is_lively: np.ndarray  # whether it changes in nearly every healthy row
    limit: float  # of `shift_strength`
    window_rows: int = 45  # whose median is the level
    mean_rows: int = 3  # over which deviations from that are averaged
    frozen_rows: int = FEWEST_ROWS[Lapse.FROZEN]

    def __post_init__(self) -> None:
        if max(self.window_rows, self.mean_rows, self.frozen_rows) > MOST_STORED_ROWS:
            raise ValueError("its guard asks for more work than any model needs")

    @classmethod
    def learn(cls, rows: Rows, healthy: np.ndarray, flagged_share: float) -> "Guard | None":
        """From the `healthy` places, of which about `flagged_share` will pass its limit. None if they are too few."""
        if len(healthy) < FEWEST_HEALTHY_ROWS or not rows.numbers.shape[1]:
            return None
        healthy = healthy[:: 1 + len(healthy) // MOST_HEALTHY_ROWS]
        values, level = _values_and_level(rows, healthy, cls.window_rows)
        now, before = rows.numbers[rows.past(healthy, 1).T]
        is_lively = np.mean(np.abs(now - before) > 0, axis=0) >= LIVELY_SHARE
        unlimited = cls(Shifts.learn(values, level, grain_of(values)), is_lively, 1.0)
        limit = np.quantile(unlimited.departure(rows, healthy), 1 - flagged_share)
        return replace(unlimited, limit=max(LEAST_LIMIT, float(limit)))

    @property
    def past_rows(self) -> int:
        """How far back it looks."""
        return max(self.window_rows + self.mean_rows, self.frozen_rows)

    def departure(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        """Of each place. It passes 1 where counters have left their level."""
        needed, recent = rows.distinct_past(places, self.mean_rows - 1)
        deviations = self.shifts.deviations(*_values_and_level(rows, needed, self.window_rows))
        by_lag = deviations.take(recent, axis=0)
        return shift_strength(shift_sizes(by_lag[0], by_lag.mean(0), self.mean_rows)) / self.limit

    def has_frozen(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        """Whether, at each place, a lively counter has stood still for `frozen_rows`, or most have for two rows."""
        numbers, lively = rows.numbers, np.count_nonzero(self.is_lively)
        now, is_frozen = numbers.take(places, axis=0), np.zeros(len(places), bool)
        is_still = np.broadcast_to(self.is_lively, now.shape)
        followed = np.arange(len(places))  # the places in which some counter is still
        for lag in range(1, self.frozen_rows + 1):
            has_past = places[followed] - lag >= rows.timeline.first[places[followed]]
            is_still = is_still & (now[followed] == numbers.take(places[followed] - lag * has_past, axis=0))
            still = is_still.sum(1) * has_past
            if lag == 2 and lively >= 3:
                is_frozen[followed] = 2 * still > lively
            followed, is_still = followed[still > 0], is_still[still > 0]
        is_frozen[followed] = True
        return is_frozen


def _values_and_level(rows: Rows, places: np.ndarray, window_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Both are finite. A blank is at its level, and counts for the level as the present value does."""
    values, first = rows.numbers.take(places, axis=0), rows.timeline.first[places]
    earlier = [rows.numbers.take(np.maximum(places - lag, first), axis=0) for lag in level_lags(window_rows)]
    for each in earlier:
        np.copyto(each, values, where=np.isnan(each))
    level = np.nan_to_num(median_of(earlier)).clip(-LARGEST_VALUE, LARGEST_VALUE)
    return np.where(np.isnan(values), level, values.clip(-LARGEST_VALUE, LARGEST_VALUE)), level
