"""What a counter is expected to read: its level of late, and what it does at this time of the day and the week."""

from dataclasses import dataclass

import numpy as np

from engine.learners.quick_math import median_of

DAY_S = 86_400
LEVEL_S = 2 * 3600  # the past whose median is the level. A change that lasts for half of it is the new level.
FEWEST_LEVEL_ROWS, MOST_LEVEL_ROWS = 24, 120
LEVEL_SAMPLES = 9  # spread over that past
MOST_DAYS, WEEKS = 7, 3  # whose median is the rhythm
# A briefer swing is no part of the rhythm: whether a poll catches it, and which poll does, is chance.
BRIEFEST_RHYTHM_S = 120
PLAIN_MULTIPLE = 3  # of a counter's mean swing


def level_rows(step_s: float | None, rows: int) -> int:
    """How many rows back the level looks. A short log gives it a third of its length."""
    wanted = np.clip(LEVEL_S / step_s, FEWEST_LEVEL_ROWS, MOST_LEVEL_ROWS) if step_s else MOST_LEVEL_ROWS
    return int(max(LEVEL_SAMPLES, min(wanted, rows // 3)))


def level_lags(window_rows: int) -> np.ndarray:
    """How many rows back each sample of the level lies."""
    return np.rint(np.arange(1, LEVEL_SAMPLES + 1) * window_rows / LEVEL_SAMPLES).astype(int)


def level_at(values: np.ndarray, rows: np.ndarray, window_rows: int) -> np.ndarray:
    """The median of the window before each of the `rows`. The first window stands in for the time before it."""
    earlier = (rows - lag for lag in level_lags(window_rows))
    return median_of([values.take(np.where(at < 0, at + window_rows, at), axis=0) for at in earlier])


@dataclass(frozen=True, eq=False)
class Rhythm:
    """How far the counters stood from their level at each time, from which other days' can be looked up."""

    time_s: np.ndarray
    swings: np.ndarray  # with one more row, of zeros, for any time at which nothing was logged
    step_s: float
    plain_swings: np.ndarray  # (counters,): a swing of this size is no chance

    @classmethod
    def of(cls, time_s: np.ndarray | None, swings: np.ndarray, step_s: float | None) -> "Rhythm | None":
        """None unless most times of day have come three times. `swings` are the values less their level."""
        if time_s is None or not step_s or step_s > DAY_S or np.ptp(time_s) < 2.5 * DAY_S:
            return None
        if step_s < BRIEFEST_RHYTHM_S:
            swings = median_of([np.roll(swings, lag, axis=0) for lag in (-1, 0, 1)])
        plain_swings = PLAIN_MULTIPLE * np.abs(swings).mean(0)
        return cls(time_s, np.vstack([swings, np.zeros_like(swings[:1])]), step_s, plain_swings)

    def nearest_to(self, swings: np.ndarray, time_s: np.ndarray) -> np.ndarray:
        """For each of the `swings`, the daily rhythm; or the weekly one, where that is plainly nearer.

        In a log of under three weeks the weekly one is zero, so a quiet Sunday is no departure there either.
        """
        whole_days = int(np.ptp(self.time_s) / DAY_S + 0.5)
        days = min(MOST_DAYS, max(3, whole_days - whole_days % 2 - 1))
        daily, weekly = self._usual(time_s, DAY_S, days), self._usual(time_s, 7 * DAY_S, WEEKS)
        is_weekly = np.abs(swings - weekly) + self.plain_swings < np.abs(swings - daily)
        return np.where(is_weekly, weekly, daily)

    def _usual(self, time_s: np.ndarray, period_s: float, periods: int) -> np.ndarray:
        """The median over the periods before. At the start of a log, those after stand in for them."""
        others = []
        for back in range(1, periods + 1):
            then_s = time_s - back * period_s
            then_s[then_s < self.time_s[0] - self.step_s / 2] += (periods + 1) * period_s
            others.append(self.swings.take(self._rows_at(then_s), axis=0))
        return median_of(others)

    def _rows_at(self, time_s: np.ndarray) -> np.ndarray:
        rows = np.searchsorted(self.time_s, time_s - self.step_s / 2)
        was_logged = np.abs(self.time_s.take(rows, mode="clip") - time_s) <= self.step_s / 2
        return np.where(was_logged, rows, len(self.time_s))


def trailing_mean(values: np.ndarray, rows: int) -> np.ndarray:
    """Of each row and those before it, where rows before the first count as zero."""
    total = values.copy()
    for lag in range(1, rows):
        total[lag:] += values[:-lag]
    return total / rows


def grain_of(values: np.ndarray) -> np.ndarray:
    """(counters,): the smallest step that each was seen to take, or 0 if it never moved."""
    steps = np.abs(np.diff(values, axis=0))
    smallest = np.where(steps > 0, steps, np.inf).min(0, initial=np.inf)
    return np.where(np.isfinite(smallest), smallest, 0).astype(values.dtype)
