"""Putting a table's rows in the order of their asset and their time."""

import numpy as np
import polars as pl

from engine.data.table import Log
from engine.data.timeline import Timeline

SECONDS_A_DAY = 86_400
# A spreadsheet saves a date as the number of days since 1900.
SPREADSHEET_DAYS = (30_000, 80_000)  # 1982 to 2119
SPREADSHEET_1970 = 25_569


def timeline_of(table: Log, time: str | None, asset: str | None, *, dated: bool = False) -> Timeline:
    """The order given by the columns named `time` and `asset`. Rows that tie keep the table's order.

    Times that are plain numbers are seconds or, where `dated` says to expect dates, perhaps a spreadsheet's days.
    """
    keys = {}
    if asset:
        keys["asset"] = _numbered(table.text(asset).fill_null(""))
    if time:
        keys["time"] = _seconds(table, time, dated=dated)
    order = np.arange(table.height)
    if keys:
        sorting = pl.arg_sort_by(list(keys), maintain_order=True)
        order = pl.DataFrame(keys).select(sorting).to_series().to_numpy().astype(int)
    asset_starts = np.zeros(table.height, int)
    if asset:
        is_new_asset = np.diff(keys["asset"].to_numpy()[order], prepend=0) != 0
        asset_starts = np.maximum.accumulate(np.where(is_new_asset, np.arange(table.height), 0))
    return Timeline(order, asset_starts, keys["time"].to_numpy()[order] if time else None)


def holds_day_numbers(numbers: pl.Series) -> bool:
    """Whether they could all be a spreadsheet's dates."""
    return numbers.is_between(*SPREADSHEET_DAYS).all()


def day_numbers_as_seconds(days: pl.Series) -> pl.Series:
    """Since 1970, to the millisecond."""
    return ((days - SPREADSHEET_1970) * SECONDS_A_DAY).round(3)


def _seconds(table: Log, name: str, *, dated: bool) -> pl.Series:
    """A row without a time takes that of the row above it."""
    times = table.typed(name)
    seconds = times.dt.epoch("us") / 1e6 if times.dtype.is_temporal() else table.numbers(name)
    if dated and holds_day_numbers(seconds):
        seconds = day_numbers_as_seconds(seconds)
    return seconds.forward_fill().backward_fill().fill_null(0)


def _numbered(names: pl.Series) -> pl.Series:
    """From 1, in the order of the names. Ranking would sort every row."""
    return names.cast(pl.Enum(names.unique().sort())).to_physical().cast(pl.Int32) + 1
