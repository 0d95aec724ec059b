"""Counters that stop counting: they go blank, fall to zero or freeze, for longer than is their habit."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

ROWS_BEFORE = 20  # in which a counter must have been alive
LIVELY_SHARE = 0.8  # of those rows, in which it must have changed, if standing still is to mean anything
FEWEST_HABITS = 3  # what happens so often, and every week, is a habit
OPENING_SHARE, OPENING_DAYS = 0.25, 1  # of a log, whichever is longer
LONG_ROWS, FEWEST_LONG_HABITS = 5, 7  # a longer lapse must come more often: three outages are three outages


class Lapse(IntEnum):
    BLANK = 0
    ZEROED = 1
    FROZEN = 2


FEWEST_LAPSE_ROWS = {Lapse.BLANK: 3, Lapse.ZEROED: 3, Lapse.FROZEN: 10}


@dataclass(frozen=True)
class LapsedRun:
    lapse: Lapse
    counter: int
    first: int
    last: int


def unusual_length(lengths: np.ndarray, days: float) -> float:
    """How long a lapse or a gap must be to count: over twice the length that is reached again and again."""
    longest_first, rank = np.sort(lengths)[::-1], max(FEWEST_HABITS, int(days / 7) - 1)

    def reached(times: int) -> float:
        return float(longest_first[times - 1]) if len(lengths) >= times else 0.0

    habit = max(min(reached(rank), LONG_ROWS), reached(max(rank, FEWEST_LONG_HABITS)))
    return 2 * habit + 2


def runs_in(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The start of each run of True in a mask (rows,), and its length."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2] - edges[::2]


def learn_lapse_rows(values: np.ndarray, days: float) -> np.ndarray:
    """(lapses, counters): how many rows each lapse must last to count."""
    opening_rows = round(len(values) * max(OPENING_SHARE, min(1, OPENING_DAYS / days) if days else 0))
    openings = np.isfinite(values).argmax(0) + opening_rows

    def unusual_rows(mask: np.ndarray, opening: int) -> float:
        """A habit is there from the start. What begins later is a fault that keeps coming back."""
        starts, lengths = runs_in(mask)
        return unusual_length(np.minimum(lengths, 2 * lengths[starts < opening].max(initial=0)), days)

    unusual = [list(map(unusual_rows, masks, openings)) for masks in _by_counter(values)]
    fewest = np.array([FEWEST_LAPSE_ROWS[lapse] for lapse in Lapse])
    return np.maximum(fewest[:, None], np.array(unusual, int))


def find_lapses(values: np.ndarray, lapse_rows: np.ndarray) -> list[LapsedRun]:
    """Those that last so many rows, in a counter that was alive until then. One that is mostly zero may be so again."""
    found = []
    for lapse, masks in zip(Lapse, _by_counter(values), strict=True):
        for counter in np.flatnonzero(masks.sum(1) >= lapse_rows[lapse]).tolist():
            starts, lengths = runs_in(masks[counter])
            is_long = lengths >= lapse_rows[lapse, counter]
            for start, length in zip(starts[is_long].tolist(), lengths[is_long].tolist(), strict=True):
                is_recovery = lapse is Lapse.ZEROED and 2 * masks[counter, :start].sum() > start
                if not is_recovery and _was_alive(
                    values[max(0, start - ROWS_BEFORE) : start, counter], lapse
                ):
                    found.append(LapsedRun(lapse, counter, start, start + length - 1))
    return found


def _by_counter(values: np.ndarray) -> list[np.ndarray]:
    """For each `Lapse`, a mask (counters, rows) of the cells that are so."""
    before = np.roll(values, 1, axis=0)
    before[0] = np.nan
    is_zero = values == 0
    return [
        np.ascontiguousarray(mask.T) for mask in (np.isnan(values), is_zero, (values == before) & ~is_zero)
    ]


def _was_alive(before: np.ndarray, lapse: Lapse) -> bool:
    filled = before[~np.isnan(before)]
    if lapse is Lapse.BLANK:
        return len(filled) > 1  # a lone value is a slip
    if len(filled) < ROWS_BEFORE / 2:
        return False
    return bool(filled.all() if lapse is Lapse.ZEROED else np.mean(np.diff(filled) != 0) >= LIVELY_SHARE)
