"""Reading the alarm log. Filters run in the database, so only the alarms that are listed are unpacked."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.condition.state import State
from engine.messages import printable
from engine.workspace.alarms import actions
from engine.workspace.alarms.log import IS_OPEN, ended_owners
from engine.workspace.alarms.logged import Action, LoggedAlarm, Standing, in_force, most_urgent_first
from engine.workspace.alarms.records import alarm_from
from engine.workspace.store import DATABASE, Store

PRIORITIES = tuple(state for state in State if state.needs_attention)
_AMONG = "IN (SELECT value FROM json_each(?))"  # takes a list of any length, as JSON
_HAS_WORD = (
    """(instr(words, ?) OR key IN (SELECT alarm FROM alarm_actions AS done WHERE instr(done.words, ?)))"""
)
# Active, unacknowledged or, by the list of keys that it is given, shelved.
_IS_CURRENT = f"""number IN (
    SELECT number FROM alarm_log WHERE {IS_OPEN} UNION ALL SELECT number FROM alarm_log WHERE key {_AMONG}
)"""
_NEWS = "SELECT (SELECT max(revision) FROM alarm_log), (SELECT max(number) FROM alarm_actions)"


@dataclass(frozen=True)
class AlarmFilter:
    """An alarm must meet every part that is given."""

    asset: str | None = None  # its name now, or when the alarm was raised
    priorities: Collection[State] = ()
    standings: Collection[Standing] = ()
    since: datetime | None = None  # the earliest time of raising; without a zone, on this computer's clock
    until: datetime | None = None  # the latest
    text: str = ""  # each word is in its text, asset, points, source, notes or names, in any letter case
    numbers: Collection[int] = ()


@dataclass(frozen=True)
class Listing:
    alarms: Sequence[LoggedAlarm] = ()  # the most urgent first
    total: int = 0  # how many meet the filter, listed or not
    shelvings: Sequence[Action] = ()  # all that are in force


def find(store: Store, wanted: AlarmFilter, limit: int | None = None) -> Listing:
    """The alarms that meet the filter. Only those that are cleared and acknowledged count towards `limit`."""
    if not (store.folder / DATABASE).exists():
        return Listing()
    standings = wanted.standings or tuple(Standing)
    condition, values = _condition(wanted)
    with store.transaction() as database:
        database.execute("BEGIN")  # so that all the queries see the same log
        shelvings = _shelvings(database)
        values.append(json.dumps([shelving.key for shelving in shelvings]))
        rows = _rows(database, f"{condition} AND {_IS_CURRENT}", values)
        unlisted = 0
        if Standing.CLEARED_ACKNOWLEDGED in standings:
            past = f"{condition} AND NOT {_IS_CURRENT}"
            newest = "ORDER BY time_s DESC LIMIT ?"
            past_rows = _rows(database, f"{past} {newest}", [*values, -1 if limit is None else limit])
            (count,) = database.execute(f"SELECT count(*) FROM alarm_log WHERE {past}", values).fetchone()
            rows, unlisted = rows + past_rows, count - len(past_rows)
        done = _actions_on(database, [row["key"] for row in rows])
        ended = ended_owners(store, database)
    alarms = (logged.under(shelvings) for logged in _unpacked(store, rows, done, ended))
    listed = most_urgent_first(logged for logged in alarms if logged.standing in standings)
    return Listing(listed, len(listed) + unlisted, shelvings)


def revision(store: Store) -> object:
    """Something cheap to read that differs whenever the log does."""
    if not (store.folder / DATABASE).exists():
        return None
    with store.transaction() as database:
        return store.folder, database.execute(_NEWS).fetchone(), ended_owners(store, database)


def actions_on(store: Store, keys: Collection[str]) -> list[Action]:
    """What was done about the alarms with these keys, whether or not they are in the log yet."""
    if not keys or not (store.folder / DATABASE).exists():
        return []
    with store.transaction() as database:
        return _actions_on(database, keys)


def asset_names(store: Store) -> list[str]:
    """All that have an alarm in the log."""
    if not (store.folder / DATABASE).exists():
        return []
    with store.transaction() as database:
        rows = database.execute("SELECT DISTINCT asset FROM alarm_log WHERE asset != ''")
        return sorted((name for (name,) in rows), key=str.casefold)


def _condition(wanted: AlarmFilter) -> tuple[str, list[object]]:
    """The filter in SQL, with its values. It leaves out the standings, which depend on more than a row."""
    parts: list[tuple[str, Sequence[object]]] = [("TRUE", ())]
    if wanted.asset:
        is_named = "asset = ? COLLATE NOCASE"
        is_renamed = "asset_key IN (SELECT assets.key FROM assets WHERE name = ? COLLATE NOCASE)"
        parts.append((f"({is_named} OR {is_renamed})", [printable(wanted.asset)] * 2))
    if wanted.priorities:
        parts.append((f"state {_AMONG}", [json.dumps(list(wanted.priorities))]))
    if wanted.numbers:
        parts.append((f"number {_AMONG}", [json.dumps(list(wanted.numbers))]))
    if wanted.since:
        parts.append(("time_s >= ?", [wanted.since.timestamp()]))
    if wanted.until:
        parts.append(("time_s <= ?", [wanted.until.timestamp()]))
    parts += [(_HAS_WORD, [word, word]) for word in set(printable(wanted.text).casefold().split())]
    return " AND ".join(sql for sql, _ in parts), [value for _, values in parts for value in values]


def _actions_on(database: sqlite3.Connection, keys: Collection[str]) -> list[Action]:
    return actions.read_actions(database, f"alarm {_AMONG}", [json.dumps(list(keys))])


def _shelvings(database: sqlite3.Connection) -> list[Action]:
    now = actions.now()
    of_shelved_alarms = "alarm IN (SELECT alarm FROM alarm_actions WHERE until_s > ?)"
    return in_force(actions.read_actions(database, of_shelved_alarms, [now.timestamp()]), now)


def _rows(database: sqlite3.Connection, condition: str, values: Sequence[object]) -> list[sqlite3.Row]:
    query = f"SELECT number, key, record, clip, is_active, owner FROM alarm_log WHERE {condition}"
    cursor = database.execute(query, values)
    cursor.row_factory = sqlite3.Row
    return cursor.fetchall()


def _unpacked(
    store: Store, rows: Sequence[sqlite3.Row], done: Sequence[Action], ended: Collection[str]
) -> list[LoggedAlarm]:
    by_alarm = defaultdict(list)
    for action in done:
        by_alarm[action.key].append(action)
    return [
        LoggedAlarm(
            alarm_from(key, record, store.folder / clip if clip else None),
            number,
            bool(is_active) and owner not in ended,
            tuple(by_alarm[key]),
        )
        for number, key, record, clip, is_active, owner in rows
    ]
