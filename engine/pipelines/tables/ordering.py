"""Putting a table's rows in the order of their asset and their time."""

from datetime import UTC, datetime

import numpy as np
import polars as pl

from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.data.timestamps import EPOCH_SECONDS, past_midnight
from engine.messages import Message
from engine.pipelines.tables.log_clock import dated_seconds, holds_times_of_day
from engine.pipelines.tables.skipped_hours import HOUR_S, may_be_local, skipped_hours

# Where daylight saving ends, an hour of the night comes twice, in one of these months: north, and south.
REPEATED_HOURS = (23, 0, 1, 2, 3)
AUTUMN_MONTHS = (10, 11, 3, 4)
WEEKEND = (5, 6)
MOST_STEPS_BACK_SHARE = 0.1  # of a log's rows; with more, they are in no order
ROWS_AROUND_STEP = 5  # show a log's usual step


def timeline_of(
    table: Log, time: str | None, asset: str | None, *, dated: bool | None = None, keep_ticks: bool = False
) -> Timeline:
    """The order given by the columns named `time` and `asset`. Rows that tie keep the table's order.

    Times that are plain numbers are seconds, unless they are dates: see `dated_seconds`. With `keep_ticks`,
    milliseconds and the like since 1970 stay as they are.
    """
    keys = {}
    notes: tuple[str, ...] = ()
    if asset:
        keys["asset"] = _numbered(table.text(asset).fill_null(""))
    if time:
        written = written_seconds(table, time, dated=dated, keep_ticks=keep_ticks)
        seconds, notes = _running_on(table, time, written, keys.get("asset"))
        for hour in skipped_hours(table, time, written):
            seconds = seconds - HOUR_S * (written > hour)
            notes += (_note_on_skipped_hour(table, written, hour),)
        keys["time"] = pl.Series(seconds)
    order = np.arange(table.height)
    if keys:
        sorting = pl.arg_sort_by(list(keys), maintain_order=True)
        order = pl.DataFrame(keys).select(sorting).to_series().to_numpy().astype(int)
    asset_starts = np.zeros(table.height, int)
    if asset:
        is_new_asset = np.diff(keys["asset"].to_numpy()[order], prepend=0) != 0
        asset_starts = np.maximum.accumulate(np.where(is_new_asset, np.arange(table.height), 0))
    return Timeline(order, asset_starts, keys["time"].to_numpy()[order] if time else None, notes)


def time_at(timeline: Timeline, place: int) -> datetime | None:
    """None unless the log's times are dates."""
    if timeline.time_s is None or not EPOCH_SECONDS[0] <= timeline.time_s[place] <= EPOCH_SECONDS[1]:
        return None
    return datetime.fromtimestamp(timeline.time_s[place], UTC).replace(tzinfo=None)


def written_seconds(
    table: Log, name: str, *, dated: bool | None = None, keep_ticks: bool = False
) -> np.ndarray:
    """A row without a time takes that of the row above it."""
    seconds = dated_seconds(table, name, dated=dated)
    if seconds is None:
        seconds = table.numbers(name).to_numpy()
    elif keep_ticks and table.type_of(name) == "number":
        seconds = np.maximum(seconds, table.numbers(name).to_numpy())
    return pl.Series(seconds, nan_to_null=True).forward_fill().backward_fill().fill_null(0).to_numpy()


def _running_on(
    table: Log, name: str, seconds: np.ndarray, assets: pl.Series | None
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The times, running on where an asset's clock passes midnight or is put back; and a note of the latter."""
    if (np.diff(seconds) >= 0).all():
        return seconds, ()
    is_undated = holds_times_of_day(table, name)
    codes = np.zeros(len(seconds), int) if assets is None else assets.to_numpy()
    by_asset = np.argsort(codes, kind="stable")
    seconds, put_back = seconds.copy(), []
    for rows in np.split(by_asset, np.flatnonzero(np.diff(codes[by_asset])) + 1):
        newest_first = 2 * (np.diff(seconds[rows]) < 0).sum() > max(len(rows), ROWS_AROUND_STEP)
        in_time = rows[::-1] if newest_first else rows
        if is_undated:
            seconds[in_time] = _past_midnight_if_in_order(seconds[in_time])
            continue
        starts = _repeated_hours(seconds[in_time])
        if not starts or not may_be_local(table, name):
            continue
        for start in starts:
            seconds[in_time[start:]] += HOUR_S
            put_back.append(table.origins[int(in_time[start])])
    if not put_back:
        return seconds, ()
    note = Message(
        "The clock is put back an hour at row {row}, as when daylight saving ends. "
        "Times from there on are counted an hour later than they are written.",
        row=min(put_back),
    )
    return seconds, (note,)


def _note_on_skipped_hour(table: Log, written: np.ndarray, hour: float) -> Message:
    return Message(
        "The clock is put forward an hour at row {row}, as when daylight saving begins. "
        "Times from there on are counted an hour earlier than they are written.",
        row=table.origins[int(np.argmin(np.where(written > hour, written, np.inf)))],
    )


def _past_midnight_if_in_order(seconds_of_day: np.ndarray) -> np.ndarray:
    """In rows that were shuffled, a step back is no midnight."""
    seconds = past_midnight(seconds_of_day)
    return seconds if (np.diff(seconds) < 0).sum() <= MOST_STEPS_BACK_SHARE * len(seconds) else seconds_of_day


def _repeated_hours(seconds: np.ndarray) -> list[int]:
    """The positions at which times that otherwise rise go back to the start of their hour, on an autumn night."""
    steps = np.diff(seconds)
    backward = np.flatnonzero(steps < 0)
    if len(backward) > max(1, MOST_STEPS_BACK_SHARE * len(seconds)):
        return []
    starts = []
    for at in backward.tolist():
        around = steps[max(0, at - ROWS_AROUND_STEP) : at + ROWS_AROUND_STEP + 1]
        hour_before, hour = seconds[at] // HOUR_S, seconds[at + 1] // HOUR_S
        is_usual_step = steps[at] + HOUR_S <= 2 * around.max() or len(around) == 1
        if hour == hour_before and is_usual_step and _is_autumn_night(seconds[at]):
            starts.append(at + 1)
    return starts


def _is_autumn_night(seconds: float) -> bool:
    if not EPOCH_SECONDS[0] <= seconds <= EPOCH_SECONDS[1]:
        return False
    time = datetime.fromtimestamp(seconds, UTC)
    return time.hour in REPEATED_HOURS and time.month in AUTUMN_MONTHS and time.weekday() in WEEKEND


def _numbered(names: pl.Series) -> pl.Series:
    """From 1, in the order of the names. Ranking would sort every row."""
    return names.cast(pl.Enum(names.unique().sort())).to_physical().cast(pl.Int32) + 1
