"""Writing alarms into the workspace, and taking up the active ones again after a restart.

An alarm has one row of `alarm_log`. Its `record` holds all of it but the clip, and the other columns are there to
search by. Each change gives the row a `revision` above all the others, so a reader can tell cheaply that there is news.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from engine.condition.alarm import Alarm
from engine.condition.state import State
from engine.messages import printable
from engine.workspace.alarms import owners
from engine.workspace.alarms.logged import is_no_worse
from engine.workspace.alarms.records import alarm_from, alarm_record, searchable
from engine.workspace.store import DATABASE, Json, Store, bytes_of, write_entries

IS_OPEN = "(is_active OR NOT is_acknowledged)"  # word for word as in its index
_SAVE = """
INSERT INTO alarm_log (key, revision, time_s, state, asset, asset_key, clip, owner, is_active, words, record)
VALUES (
    :key, (SELECT coalesce(max(revision), 0) + 1 FROM alarm_log), :time_s, :state, :asset, :asset_key,
    CAST(:clip AS TEXT), :owner, :is_active, :words, :record
)
ON CONFLICT (key) DO UPDATE SET
    revision = excluded.revision, time_s = excluded.time_s, state = excluded.state, asset = excluded.asset,
    asset_key = excluded.asset_key, clip = excluded.clip, owner = excluded.owner,
    is_active = excluded.is_active, words = excluded.words, record = excluded.record
WHERE record != excluded.record OR clip IS NOT excluded.clip
"""
_NO_ENTRIES: Mapping[str, Mapping[str, Json]] = MappingProxyType({})


def save(
    store: Store, alarms: Sequence[Alarm], entries: Mapping[str, Mapping[str, Json]] = _NO_ENTRIES
) -> None:
    """Add or update each alarm by its key, and `put` the entries: all in one transaction, or nothing.

    Saving twice changes nothing, and what people did about an alarm is kept.

    Args:
        store: The workspace.
        alarms: One whose `asset_key` is None is active only for as long as this process runs.
        entries: By section, and then by key. None removes a key.
    """
    with store.transaction() as database:
        database.execute("BEGIN IMMEDIATE")
        for alarm in alarms:
            database.execute(_SAVE, _row(store, alarm))
            renew_acknowledged(database, alarm.key)
        for section, values in entries.items():
            write_entries(database, section, values)


def active(store: Store) -> list[Alarm]:
    """The alarms that have not cleared, as they were saved; the oldest first."""
    if not (store.folder / DATABASE).exists():
        return []
    with store.transaction() as database:
        query = (
            f"SELECT key, record, clip, owner FROM alarm_log WHERE {IS_OPEN} AND is_active ORDER BY +number"
        )
        rows = database.execute(query).fetchall()
        ended = ended_owners(store, database)
    return [
        alarm_from(key, record, store.folder / clip if clip else None)
        for key, record, clip, owner in rows
        if owner not in ended
    ]


def clip_references(store: Store, *, only_open: bool = False) -> set[str]:
    """The clips of all alarms, as `Store.reference` spells them; or only of the active and the unacknowledged."""
    if not (store.folder / DATABASE).exists():
        return set()
    query = f"SELECT clip FROM alarm_log WHERE {IS_OPEN if only_open else 'TRUE'}"
    with store.transaction() as database:
        return {clip for (clip,) in database.execute(query) if clip}


def ended_owners(store: Store, database: sqlite3.Connection) -> frozenset[str]:
    """The processes that left an alarm active when they ended. Nobody knows when those alarms cleared."""
    query = f"SELECT DISTINCT owner FROM alarm_log WHERE {IS_OPEN} AND is_active AND owner IS NOT NULL"
    return frozenset(owner for (owner,) in database.execute(query) if not owners.is_running(store, owner))


def renew_acknowledged(database: sqlite3.Connection, key: str) -> None:
    """Work out the row's `is_acknowledged`, after a change to the alarm or to its acknowledgements."""
    for (state,) in database.execute("SELECT state FROM alarm_log WHERE key = ?", [key]).fetchall():
        seen = database.execute(
            "SELECT state FROM alarm_actions WHERE alarm = ? AND kind = 'acknowledged'", [key]
        )
        is_acknowledged = any(is_no_worse(State(state), State(as_seen)) for (as_seen,) in seen.fetchall())
        database.execute(
            "UPDATE alarm_log SET is_acknowledged = :now WHERE key = :key AND is_acknowledged != :now",
            {"now": is_acknowledged, "key": key},
        )


def _row(store: Store, alarm: Alarm) -> dict[str, object]:
    is_active = alarm.is_active
    return {
        "key": alarm.key,
        "time_s": alarm.time.timestamp(),
        "state": alarm.state,
        "asset": alarm.asset and printable(alarm.asset),
        "asset_key": alarm.asset_key,
        "clip": alarm.clip and bytes_of(store.reference(alarm.clip)),
        "owner": owners.claim(store) if is_active and alarm.asset_key is None else None,
        "is_active": is_active,
        "words": searchable(alarm.text, alarm.asset, *alarm.points, alarm.source),
        "record": alarm_record(alarm),
    }
