"""From the cells of a log to the counters of one device, which are what is searched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from engine.data.table import Log
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.counters import SURVEYED_ROWS, is_counter, rates_of_one_device
from engine.pipelines.tables.exclusions import Exclusion, find_exclusion
from engine.pipelines.tables.log_clock import clock_columns

LARGEST_VALUE = 1e15  # so that squares stay finite in single precision
MOST_STATES = 16  # a column of text with more values is free text, in which a new one means nothing


def searched_columns(table: Log, choices: TableChoices) -> pl.DataFrame:
    """Those that say how a device is, as numbers or as text.

    `choices` are complete. Labels play no part, so a log gives the same incidents with them and without.
    """
    taken = {choices.target, choices.group, choices.asset, *choices.ignore}
    taken.update(clock_columns(table, choices.time) if choices.time else ())
    columns = {}
    for name in table.names:
        if name not in taken:
            column = table.column(name)
            exclusion = find_exclusion(column, None, kept=name in choices.keep)
            if exclusion in (None, Exclusion.BLANK):
                columns[name] = column
    return pl.DataFrame(columns)


@dataclass(frozen=True)
class Counter:
    """One series of numbers that is watched.

    A "gauge" is a column as it stands, and a "rate" is the increase of a running total. A column of text gives a
    "state" for each of its rarer values, which is 1 while it holds that, and one "other" for any value not yet seen.
    """

    column: str
    reads: Literal["gauge", "rate", "state", "other"]
    texts: tuple[str, ...] = ()  # of a state, its value; of "other", all that were seen. A blank is "".

    @property
    def is_text(self) -> bool:
        return self.reads in ("state", "other")


def counters_in(cells: pl.DataFrame) -> tuple[Counter, ...]:
    """Of one device's `searched_columns`, in the order of time. A column that it never fills gives none."""
    counters: list[Counter] = []
    for name, column in _by_name(cells).items():
        if column.dtype != pl.String:
            if column.count():
                is_total = is_counter(column.drop_nulls().head(SURVEYED_ROWS).to_numpy())
                counters.append(Counter(name, "rate" if is_total else "gauge"))
        elif column.count() and column.n_unique() <= MOST_STATES:
            tally = column.fill_null("").value_counts()
            texts = tuple(tally.sort(["count", "cells"], descending=[True, False])["cells"])
            counters += [Counter(name, "state", (text,)) for text in texts[1:]]
            counters.append(Counter(name, "other", texts))
    return tuple(counters)


def values_of(counters: Sequence[Counter], cells: pl.DataFrame, time_s: np.ndarray | None) -> np.ndarray:
    """(rows, counters), with NaN for blanks."""
    columns = _by_name(cells)
    by_counter = np.empty((len(counters), cells.height), np.float32)
    for values, counter in zip(by_counter, counters, strict=True):
        column = columns[counter.column]
        if counter.is_text:
            is_listed = column.cast(pl.String).fill_null("").is_in(counter.texts).to_numpy()
            values[:] = is_listed if counter.reads == "state" else ~is_listed
        else:
            numbers = column.cast(pl.Float64, strict=False).to_numpy()
            values[:] = np.clip(
                rates_of_one_device(numbers, time_s) if counter.reads == "rate" else numbers,
                -LARGEST_VALUE,
                LARGEST_VALUE,
            )
    return np.ascontiguousarray(by_counter.T)


def _by_name(cells: pl.DataFrame) -> dict[str, pl.Series]:
    """The columns lose their own names, which polars would take for patterns if they look like "^a$"."""
    return {column.name: column.alias("cells") for column in cells}
