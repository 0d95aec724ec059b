"""One device's counters beside what was expected of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from engine.learners.departures.norm import Departures, Norm
from engine.pipelines.tables.incidents.cells import Counter, counters_in, values_of
from engine.pipelines.tables.incidents.parts import parts_of

NO_PART = -1
FILLED_SHARE = (
    0.8  # of the rows, in which a counter must have a value for its blank to count towards a silence
)
FEWEST_SILENT_COUNTERS = 3
STALE_LIMIT = 2  # the strength that it takes to depart from a stale level


@dataclass(frozen=True, eq=False)
class Device:
    """Its rows are counted from 0, in the order of time."""

    counters: tuple[Counter, ...]
    values: np.ndarray  # (rows, counters), with NaN for blanks
    time_s: np.ndarray | None
    norm: Norm
    departures: Departures
    silent_parts: np.ndarray  # (rows,): an index into `parts`, or `NO_PART`

    @classmethod
    def learn(
        cls, cells: pl.DataFrame, time_s: np.ndarray | None, asked_about: np.ndarray
    ) -> "Device | None":
        """None if it has no counters. `asked_about` marks the rows of the incidents that a model has found."""
        if not (counters := counters_in(cells)):
            return None
        values = values_of(counters, cells, time_s)
        silent_parts = _silent_parts(counters, values)
        norm, departures = Norm.learn(values, time_s, asked_about | (silent_parts != NO_PART))
        return cls(counters, values, time_s, norm, departures, silent_parts)

    @classmethod
    def against_norm(
        cls, counters: tuple[Counter, ...], norm: Norm, cells: pl.DataFrame, time_s: np.ndarray | None
    ) -> "Device":
        """Rows that are held against what was learnt from others."""
        values = values_of(counters, cells, time_s)
        silent_parts = _silent_parts(counters, values)
        departures = norm.departures(values, time_s, silent_parts != NO_PART)
        return cls(counters, values, time_s, norm, departures, silent_parts)

    @property
    def is_departing(self) -> np.ndarray:
        """For each row, whether its counters depart or a part is silent."""
        limits = np.where(self._has_a_stale_level(), STALE_LIMIT, 1)
        return (self.departures.strength >= limits) | (self.silent_parts != NO_PART)

    def _has_a_stale_level(self) -> np.ndarray:
        """Just after the first row or a long gap, what is expected rests on rows from another time of the day."""
        window_rows, rows = self.norm.window_rows, np.arange(len(self.values))
        is_start = rows == 0
        if self.time_s is not None and self.norm.step_s:
            is_start[1:] = np.diff(self.time_s) > self.norm.step_s * window_rows / 2
        return rows - np.maximum.accumulate(np.where(is_start, rows, 0)) < window_rows

    @cached_property
    def most_blamed(self) -> np.ndarray:
        """For each row that departs, the index of the counter that has most to do with it."""
        counters = np.zeros(len(self.values), int)
        counters[self.departures.blamed_rows] = self.departures.blame.argmax(1)
        return counters

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return _parts(self.counters)[0]

    @cached_property
    def part_of_counters(self) -> np.ndarray:
        return _parts(self.counters)[1]


def _parts(counters: tuple[Counter, ...]) -> tuple[tuple[str, ...], np.ndarray]:
    """Their names, and the index of each counter's."""
    by_column = parts_of(tuple(dict.fromkeys(counter.column for counter in counters)))
    indices = {name: index for index, name in enumerate(dict.fromkeys(by_column.values()))}
    of_counters = [indices.get(by_column.get(counter.column, ""), NO_PART) for counter in counters]
    return tuple(indices), np.array(of_counters)


def _silent_parts(counters: tuple[Counter, ...], values: np.ndarray) -> np.ndarray:
    """A part is silent where half of its counters are blank, and most other parts' are not.

    That counts however often it happens, since a device that keeps falling silent has no mere habit.
    """
    parts, part_of_counters = _parts(counters)
    if not parts:
        return np.full(len(values), NO_PART)
    is_blank = np.isnan(values)
    is_blank[0] = False  # no rate is known yet
    is_usually_filled = is_blank.mean(0) <= 1 - FILLED_SHARE
    members = ((part_of_counters[:, None] == np.arange(len(parts))) & is_usually_filled[:, None]).astype(
        np.float32
    )
    blanks, sizes = is_blank.astype(np.float32) @ members, members.sum(0)
    is_half_blank = (2 * blanks >= sizes) & (sizes > 0)
    is_silent = is_half_blank & (blanks >= FEWEST_SILENT_COUNTERS)
    is_alone = 2 * is_half_blank.sum(1) <= np.count_nonzero(sizes)
    return np.where(is_silent.any(1) & is_alone, (blanks * is_silent).argmax(1), NO_PART)
