"""What is usual for one device, learnt from its own rows with whatever faults they hold; and what departs from it."""

from dataclasses import dataclass

import numpy as np

from engine.core.threads import in_parallel
from engine.learners.departures.bursts import Bursts
from engine.learners.departures.lapses import learn_lapse_rows
from engine.learners.departures.levels import DAY_S, Rhythm, grain_of, level_at, level_rows, trailing_mean
from engine.learners.departures.shifts import Shifts, shift_sizes, shift_strength

FEWEST_LEARNING_ROWS = 30  # to learn from
BATCH_CELLS = 1 << 16  # so that the work stays in the processor's cache
SURVEYED_ROWS = 10_000
SHIFT_ROWS = 5
SHIFT_LIMIT = 7.0  # standard errors, which chance reaches once in some ten million rows of fifty counters
FEWEST_SHIFT_ROWS = 200  # with fewer, the spreads are too uncertain for that to hold
CALM_SHARE = 0.75  # of the rows, which are taken to be healthy at first
# Means of rows that are independent scatter just as theory says. Counters that wander do so twice as much.
MOST_EXCESS_SCATTER = 1.3
PAST_ROWS = SHIFT_ROWS - 1  # of residuals, that a row's strength depends on


@dataclass(frozen=True, eq=False)
class Departures:
    """Of some consecutive rows."""

    expected: np.ndarray  # (rows, counters)
    strength: np.ndarray  # (rows,): from 1 on, the row departs
    blamed_rows: np.ndarray  # those that depart, and any that were asked about
    blame: np.ndarray  # (blamed rows, counters): how much each counter has to do with the strength


@dataclass(frozen=True, eq=False)
class Norm:
    """Its functions take `values` with NaN for blanks, and `time_s`, which is None for a log with no times."""

    step_s: float | None
    window_rows: int
    rhythm: Rhythm | None
    bursts: Bursts
    shifts: Shifts | None  # None unless the counters scatter evenly
    lapse_rows: np.ndarray  # see `learn_lapse_rows`

    @classmethod
    def learn(
        cls, values: np.ndarray, time_s: np.ndarray | None, asked_about: np.ndarray
    ) -> tuple["Norm", Departures]:
        """With the `departures` of the rows that it was learnt from, of which there must be `FEWEST_LEARNING_ROWS`."""
        step_s = usual_step_s(time_s)
        window_rows, filled = level_rows(step_s, len(values)), _filled(values)
        level = _level(filled, window_rows)
        rhythm = Rhythm.of(time_s, filled - level, step_s)
        expected = _with_rhythm(level, filled, time_s, rhythm)
        seen = np.where(np.isnan(values), expected, values)
        grain = grain_of(filled[:: 1 + len(filled) // SURVEYED_ROWS])
        scattered = _with_usual_scatter(values, expected)
        shifts = _shifts_if_even(scattered[-SURVEYED_ROWS:], expected[-SURVEYED_ROWS:], grain)
        days = 0.0 if step_s is None else len(values) * step_s / DAY_S
        bursts = Bursts.learn(scattered - expected, grain)
        norm = cls(step_s, window_rows, rhythm, bursts, shifts, learn_lapse_rows(values, days))
        return norm, norm._departures(seen, expected, asked_about)

    def departures(
        self, values: np.ndarray, time_s: np.ndarray | None, asked_about: np.ndarray
    ) -> Departures:
        """The first `window_rows` only serve as the past of the others.

        `asked_about` is a mask of the rows whose blame is wanted even if they do not depart.
        """
        filled = _filled(values)
        expected = _with_rhythm(_level(filled, self.window_rows), filled, time_s, self.rhythm)
        return self._departures(np.where(np.isnan(values), expected, values), expected, asked_about)

    def _departures(self, seen: np.ndarray, expected: np.ndarray, asked_about: np.ndarray) -> Departures:
        def of_batch(rows: slice) -> tuple[np.ndarray, ...]:
            past = min(PAST_ROWS, rows.start)
            wider = slice(rows.start - past, rows.stop)
            strength, blame = (each[past:] for each in self._strength(seen[wider], expected[wider]))
            blamed = np.flatnonzero((strength >= 1) | asked_about[rows])
            return strength, rows.start + blamed, blame[blamed]

        by_batch = in_parallel(of_batch, _batches(seen))
        return Departures(expected, *map(np.concatenate, zip(*by_batch, strict=True)))

    def _strength(self, seen: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        strength, blame = self.bursts.strength(seen - expected)
        if self.shifts:
            sizes = _shift_sizes(self.shifts.deviations(seen, expected)) / SHIFT_LIMIT
            strength, blame = np.maximum(strength, shift_strength(sizes)), blame + np.square(sizes)
        return strength, blame


def usual_step_s(time_s: np.ndarray | None) -> float | None:
    """The median time from one row to the next. None if no time passes."""
    steps_s = np.empty(0) if time_s is None else np.diff(time_s)
    return float(np.median(steps_s[steps_s > 0])) if (steps_s > 0).any() else None


def _batches(values: np.ndarray) -> list[slice]:
    size = max(2 * SHIFT_ROWS, BATCH_CELLS // max(1, values.shape[1]))
    return [slice(start, min(start + size, len(values))) for start in range(0, len(values), size)]


def _filled(values: np.ndarray) -> np.ndarray:
    """A blank takes the last value before it, or else the first after it, or else zero."""
    is_blank, filled = np.isnan(values), values.copy()
    for counter in np.flatnonzero(is_blank.any(0)):
        has_value = ~is_blank[:, counter]
        latest = np.maximum.accumulate(np.where(has_value, np.arange(len(values)), has_value.argmax()))
        filled[:, counter] = values[latest, counter] if has_value.any() else 0
    return filled


def _with_usual_scatter(values: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Blanks repeat the scatter of their counter's other rows, or one that comes and goes would seem too steady."""
    is_blank, scattered = np.isnan(values), values.copy()
    for counter in np.flatnonzero(is_blank.any(0)):
        blanks = is_blank[:, counter]
        residuals = (values[:, counter] - expected[:, counter])[~blanks]
        scattered[blanks, counter] = expected[blanks, counter] + np.resize(residuals, blanks.sum())
    return scattered


def _level(filled: np.ndarray, window_rows: int) -> np.ndarray:
    def of_batch(rows: slice) -> np.ndarray:
        return level_at(filled, np.arange(rows.start, rows.stop), window_rows)

    return np.concatenate(list(in_parallel(of_batch, _batches(filled))))


def _with_rhythm(
    level: np.ndarray, filled: np.ndarray, time_s: np.ndarray | None, rhythm: Rhythm | None
) -> np.ndarray:
    if rhythm is None or time_s is None:
        return level

    def of_batch(rows: slice) -> np.ndarray:
        expected = level[rows] + rhythm.nearest_to(filled[rows] - level[rows], time_s[rows])
        # A counter at zero has no rhythm, and none takes a count below zero.
        return np.where(level[rows] > 0, np.maximum(expected, 0), np.where(level[rows] < 0, expected, 0))

    return np.concatenate(list(in_parallel(of_batch, _batches(level))))


def _shift_sizes(deviations: np.ndarray) -> np.ndarray:
    return shift_sizes(deviations, trailing_mean(deviations, SHIFT_ROWS), SHIFT_ROWS)


def _shifts_if_even(seen: np.ndarray, expected: np.ndarray, grain: np.ndarray) -> Shifts | None:
    """Learnt from the calmest rows, and then from all that those show to be healthy."""
    if len(seen) < FEWEST_SHIFT_ROWS:
        return None
    shifts = Shifts.learn(seen, expected, grain)
    for is_first_round in (True, False):
        means = trailing_mean(shifts.deviations(seen, expected), SHIFT_ROWS)
        # The means trail, so they are centred on their rows.
        size = np.roll(shift_strength(np.abs(means)) * SHIFT_ROWS**0.5, -(SHIFT_ROWS // 2))
        calm_size = np.quantile(size, CALM_SHARE)
        is_calm = size <= (calm_size if is_first_round else max(calm_size, SHIFT_LIMIT))
        shifts = Shifts.learn(seen[is_calm], expected[is_calm], grain)
    deviations = shifts.deviations(seen, expected)
    scatter = np.median(np.abs(deviations), axis=0)
    of_means = np.median(np.abs(trailing_mean(deviations, SHIFT_ROWS)), axis=0) * SHIFT_ROWS**0.5
    is_lively = np.mean(seen != expected, axis=0) > 0.5
    if not is_lively.any() or np.median(of_means[is_lively] / scatter[is_lively]) > MOST_EXCESS_SCATTER:
        return None
    excess = np.maximum(1, np.where(is_lively, of_means / np.maximum(scatter, 1e-6), 1))
    return Shifts(shifts.knees, shifts.centres, (shifts.spreads * excess).astype(np.float32))
