"""Whether the workspace is whole. Each check returns what is wrong, in sentences."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

import polars as pl

from benchmarks.day.ship import RATE_HZ
from benchmarks.day.story import LOGGER, PUMP
from engine import api
from engine.condition.alarm import Alarm
from engine.errors import InputError
from engine.figures.calendar import position_of
from engine.watches.plans import WatchSettings
from engine.workspace.alarms.clips import open_clip
from engine.workspace.store import Store

READING_EVERY_S = 60 * WatchSettings().reading_every_min
READING_LATE_S = 30  # a span must be heard first
_NEVER_CHANGING = (
    "SELECT 'alarm', number, key, time_s FROM alarm_log",
    "SELECT 'action', number, alarm, kind, time, who, note FROM alarm_actions",
    "SELECT 'reading', number, point, time_s, identity, measurements FROM readings",
)
Stored = set[tuple[object, ...]]


def stored(store: Store) -> Stored:
    """What must be there for ever."""
    with store.transaction() as database:
        return {row for query in _NEVER_CHANGING for row in database.execute(query)}


def damage(store: Store, earlier: Stored) -> list[str]:
    with store.transaction() as database:
        (integrity,) = database.execute("PRAGMA integrity_check").fetchone()
        query = "SELECT count(*) FROM alarm_actions GROUP BY alarm, kind, state HAVING count(*) > 1"
        doubled = database.execute(query).fetchall()
    return [
        *([f"The database is damaged: {integrity}"] if integrity != "ok" else []),
        *(f"The {row[0]} numbered {row[1]} is lost or changed." for row in earlier - stored(store)),
        *("An acknowledgement is doubled." for _ in doubled),
    ]


def bad_clips(store: Store) -> list[str]:
    alarms = [logged.alarm for logged in api.alarms(workspace=store.folder) if logged.alarm.asset_key]
    return [
        f"The clip of the alarm on {alarm.asset} at {alarm.source_time:%H:%M} {flaw}."
        for alarm in alarms
        if (flaw := _flaw_of_clip(alarm))
    ]


def _flaw_of_clip(alarm: Alarm) -> str | None:
    try:
        clip = open_clip(alarm)
    except InputError:
        return "does not open"
    mark, recording = clip.mark, clip.opened.recording
    if recording:
        channel = recording.channel(mark.channel)
        is_inside = mark.time_s is not None and 0 <= mark.time_s * RATE_HZ <= channel.frames
        return None if is_inside and not clip.note else "does not hold its mark"
    if not mark.row or not alarm.clip:
        return "has no mark"
    row = pl.read_csv(alarm.clip, try_parse_dates=True).row(mark.row - 1, named=True)
    return (
        None if (row["time"], row["device"]) == (alarm.source_time, alarm.points[0]) else "marks another row"
    )


def miscounted_files(store: Store, dropped: Sequence[datetime]) -> list[str]:
    counts = Counter(time_s for _, time_s in _readings(store, LOGGER).get("1", []))
    return [
        f"The file of {at:%H:%M} is in the history {count} times."
        for at in dropped
        if (count := counts[position_of(at)]) != 1
    ]


def miscounted_rows(store: Store, asset: str, rows: pl.DataFrame, until: datetime) -> list[str]:
    """Each row up to `until` must be in exactly one period, and no later one in two."""
    periods, wrong = _readings(store, asset), []
    for at, device in rows.select("time", "device").iter_rows():
        time_s = position_of(at)
        count = sum(from_s <= time_s <= to_s for from_s, to_s in periods.get(device, []))
        if count > 1 or (count == 0 and at <= until):
            wrong.append(f"{device} at {at:%H:%M} is in {count}")
    return [f"{len(wrong)} rows of {asset} are not in one period each: {wrong[0]}."] if wrong else []


def gaps(store: Store, began: datetime, now_s: int, downtimes: Sequence[tuple[int, int]]) -> list[str]:
    """Of the streamed readings. `downtimes` are the stretches in which none could be taken."""
    times_s = [time_s - position_of(began) for _, time_s in _readings(store, PUMP).get("1", [])]
    flaws = [f"The reading at {time_s:.0f} s is doubled." for time_s, n in Counter(times_s).items() if n > 1]
    for before_s, after_s in pairwise([0, *times_s, now_s]):
        met = [(start_s, end_s) for start_s, end_s in downtimes if start_s < after_s and end_s > before_s]
        down_s = sum(min(end_s, after_s) - max(start_s, before_s) for start_s, end_s in met)
        if after_s - before_s - down_s > READING_EVERY_S + READING_LATE_S * (1 + len(met)):
            at = began + timedelta(seconds=before_s)
            flaws.append(f"{PUMP} has no reading for {after_s - before_s:.0f} s after {at:%H:%M}.")
    return flaws


def _readings(store: Store, asset: str) -> dict[str, list[tuple[float, float]]]:
    """The start and the end of each that is in the history, by the point's name."""
    query = "SELECT coalesce(from_s, time_s), time_s FROM readings WHERE point = ? AND standing = 0 ORDER BY time_s"
    points = api.get_asset(asset, workspace=store.folder).points
    with store.transaction() as database:
        return {point.name: database.execute(query, [point.key]).fetchall() for point in points}
