"""A log's times as seconds: from dates, from numbers, or from a column of dates and one of times of day."""

import re

import numpy as np
import polars as pl

from engine.data.cells import DAY_ZERO
from engine.data.names import match_key
from engine.data.table import Log
from engine.data.time_units import SECONDS_A_DAY
from engine.data.timestamps import DAY_NUMBER_DECIMALS, epoch_seconds

SURVEYED_ROWS = 100  # most columns show in these that they hold more than dates
_DATE_NAME = re.compile(r"date|day|datum|fecha|日期")
_CLOCK_NAME = re.compile(
    r"(?<![a-z])(time|clock|hour|(uhr)?zeit|heure|hora)(?![a-z])|timestamp|时间|时刻|^column \d"
)
_SPAN_NAME = re.compile(
    r"elapsed|duration|response|run|up|down|flight|repair|wait"
)  # such a time is not of day


def clock_columns(table: Log, name: str) -> tuple[str, ...]:
    """The column `name`; or, where it holds only the date or only the time of day, the date's and the time's."""
    position = table.names.index(name)
    others = sorted(
        set(table.names) - {name}, key=lambda other: (abs(table.names.index(other) - position), other)
    )
    if _dates(table, name) is not None:
        for other in filter(_names_a_clock, others):
            if _times_of_day(table, other) is not None:
                return name, other
    elif _times_of_day(table, name) is not None:
        for other in others:
            is_likely = _DATE_NAME.search(match_key(other)) or abs(table.names.index(other) - position) == 1
            if is_likely and _dates(table, other) is not None:
                return other, name
    return (name,)


def dated_seconds(table: Log, name: str, *, dated: bool | None) -> np.ndarray | None:
    """Each row's seconds since 1970, with NaN for blanks; or None if the column holds plain numbers.

    `dated` says whether dates are expected. If that is not known, the numbers themselves must show it.
    """
    date_name, *clock_name = clock_columns(table, name)
    if clock_name:
        dates, times_of_day = _dates(table, date_name), _times_of_day(table, clock_name[0])
        assert dates is not None
        assert times_of_day is not None
        # Some logs give the date only in the first row of each day.
        return pl.Series(dates, nan_to_null=True).forward_fill().to_numpy() + times_of_day
    if table.typed(name).dtype.is_temporal():
        return _seconds(table.typed(name))
    numbers = table.numbers(name).to_numpy()
    seconds = None if dated is False else epoch_seconds(numbers)
    if dated is None and seconds is not None and _may_count_seconds(numbers, seconds, name):
        return None
    return seconds


def holds_times_of_day(table: Log, name: str) -> bool:
    """Whether they have no date, in this column or in another."""
    is_alone = len(clock_columns(table, name)) == 1
    return is_alone and table.typed(name).dtype.is_temporal() and _times_of_day(table, name) is not None


def _may_count_seconds(numbers: np.ndarray, as_dates: np.ndarray, name: str) -> bool:
    """Day numbers are of the size of seconds since midnight. Their name, or their small odd steps, tell them."""
    are_day_numbers = np.nanmax(as_dates) > np.nanmax(numbers)
    if not are_day_numbers or _DATE_NAME.search(match_key(name)):
        return False
    distinct = np.unique(numbers[np.isfinite(numbers)])
    are_round = (distinct == distinct.round(DAY_NUMBER_DECIMALS)).all()
    return bool(are_round or len(distinct) == 1 or np.median(np.diff(distinct)) >= 1)


def _names_a_clock(name: str) -> bool:
    return bool(_CLOCK_NAME.search(match_key(name))) and not _SPAN_NAME.search(match_key(name))


def _seconds(times: pl.Series) -> np.ndarray:
    return (times.dt.epoch("us") / 1e6).to_numpy()


def _dates(table: Log, name: str) -> np.ndarray | None:
    """The seconds since 1970 of a column of whole days, written as dates or as day numbers."""
    column = table.column(name)
    if column.dtype.is_temporal() and (_seconds(column.head(SURVEYED_ROWS)) % SECONDS_A_DAY > 0).any():
        return None
    seconds = None
    if column.dtype.is_temporal() and not (column == DAY_ZERO).any():
        seconds = _seconds(column)
    elif column.dtype.is_numeric() and _DATE_NAME.search(match_key(name)):
        seconds = epoch_seconds(column.to_numpy())
    return None if seconds is None or (seconds % SECONDS_A_DAY > 0).any() else seconds


def _times_of_day(table: Log, name: str) -> np.ndarray | None:
    """The seconds since midnight of a column of times, or of a spreadsheet's fractions of a day."""
    column = table.column(name)
    if column.dtype.is_temporal():
        seconds = _seconds(column)
    elif column.dtype.is_numeric() and _CLOCK_NAME.fullmatch(match_key(name)):
        seconds = (column.to_numpy() * SECONDS_A_DAY).round(DAY_NUMBER_DECIMALS)
    else:
        return None
    is_within_a_day = not ((seconds < 0) | (seconds >= SECONDS_A_DAY)).any()
    return seconds if is_within_a_day and column.count() else None
