"""The tables of the workspace's database, and the steps from each format to the next."""

import sqlite3
from pathlib import Path

from engine.errors import InputError
from engine.messages import Message

# `shelf` holds an entry's section.
_FORMAT_1 = (
    "CREATE TABLE entries (shelf TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (shelf, key))",
    """CREATE TABLE alarms (
        number INTEGER PRIMARY KEY, time TEXT, text TEXT, source TEXT, model TEXT, clip TEXT, acknowledged TEXT
    )""",
)
# `asset` and `point` hold keys, and never names. engine/workspace/assets/readings.py explains the other columns.
_FORMAT_2 = (
    "CREATE TABLE assets (key TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, record TEXT NOT NULL)",
    """CREATE TABLE notes (
        number INTEGER PRIMARY KEY, asset TEXT NOT NULL, point TEXT, time_s REAL NOT NULL, text TEXT NOT NULL,
        starts_new_life INTEGER NOT NULL, is_withdrawn INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE TABLE shared (number INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, record TEXT NOT NULL)",
    """CREATE TABLE readings (
        number INTEGER PRIMARY KEY AUTOINCREMENT, point TEXT NOT NULL, time_s REAL NOT NULL,
        standing INTEGER NOT NULL, identity TEXT NOT NULL, period TEXT, setup TEXT NOT NULL,
        file TEXT NOT NULL, digest TEXT NOT NULL, stated INTEGER NOT NULL, quantities INTEGER NOT NULL,
        measurements BLOB NOT NULL, speed_hz REAL, top_hz REAL, spectrum BLOB, basis INTEGER NOT NULL, findings TEXT,
        is_dated INTEGER NOT NULL, from_s REAL, layout TEXT
    )""",
    "CREATE INDEX readings_in_order ON readings (point, standing, time_s)",
    "CREATE INDEX readings_by_identity ON readings (point, identity)",
    "CREATE INDEX readings_by_period ON readings (point, period) WHERE period IS NOT NULL",
    "CREATE INDEX readings_undated ON readings (point, is_dated) WHERE is_dated = 0",
    """CREATE TABLE withdrawals (
        point TEXT, identity TEXT, time_s REAL, turns INTEGER NOT NULL, PRIMARY KEY (point, identity, time_s)
    )""",
    """CREATE TABLE files (
        point TEXT, place TEXT, path TEXT NOT NULL, stamp TEXT NOT NULL, digest TEXT NOT NULL, cells TEXT NOT NULL,
        PRIMARY KEY (point, place)
    )""",
    # These two are worked out from the others.
    """CREATE TABLE judgements (
        reading INTEGER PRIMARY KEY, state TEXT NOT NULL, onset_s REAL,
        basis INTEGER NOT NULL, findings TEXT
    )""",
    "CREATE TABLE summaries (point TEXT PRIMARY KEY, revision TEXT NOT NULL, record TEXT NOT NULL)",
)
# engine/workspace/alarms explains these. The table `alarms` is copied into them, and is no longer used.
_FORMAT_3 = (
    """CREATE TABLE alarm_log (
        number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL, time_s REAL NOT NULL,
        state TEXT NOT NULL, asset TEXT, asset_key TEXT, clip TEXT, owner TEXT, is_active INTEGER NOT NULL,
        is_acknowledged INTEGER NOT NULL DEFAULT 0, words TEXT NOT NULL, record TEXT NOT NULL
    )""",
    "CREATE INDEX alarms_in_order ON alarm_log (time_s)",
    "CREATE INDEX alarms_by_revision ON alarm_log (revision)",
    "CREATE INDEX alarms_open ON alarm_log (is_active) WHERE is_active OR NOT is_acknowledged",
    "CREATE INDEX alarms_by_asset ON alarm_log (asset, asset_key)",
    "CREATE INDEX alarms_by_clip ON alarm_log (clip)",
    """CREATE TABLE alarm_actions (
        number INTEGER PRIMARY KEY, alarm TEXT NOT NULL, kind TEXT NOT NULL, time TEXT NOT NULL,
        state TEXT NOT NULL, who TEXT NOT NULL, note TEXT NOT NULL, words TEXT NOT NULL,
        until_s REAL, cause TEXT, UNIQUE (alarm, kind, time, state)
    )""",
    "CREATE INDEX shelvings ON alarm_actions (until_s) WHERE until_s IS NOT NULL",
    """INSERT INTO alarm_log (key, revision, time_s, state, clip, is_active, is_acknowledged, words, record)
        SELECT 'earlier-' || number, number, strftime('%s', time), 'alert', clip, 0, acknowledged IS NOT NULL,
            lower(text || ' ' || source),
            json_patch(
                json_object('time', time, 'text', text, 'source', source, 'model', model),
                coalesce(entries.value, '{}')
            )
        FROM alarms LEFT JOIN entries ON shelf = 'alarm messages' AND entries.key = CAST(number AS TEXT)
        ORDER BY number""",
    """INSERT INTO alarm_actions (alarm, kind, time, state, who, note, words)
        SELECT 'earlier-' || number, 'acknowledged', acknowledged, 'alert', '', '', ''
        FROM alarms WHERE acknowledged IS NOT NULL ORDER BY number""",
)
# engine/workspace/contacts explains these.
_FORMAT_4 = (
    """CREATE TABLE contacts (
        number INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, start_s REAL NOT NULL, end_s REAL NOT NULL,
        time_s REAL, is_simulated INTEGER NOT NULL, stranger INTEGER, record TEXT NOT NULL, signature BLOB NOT NULL
    )""",
    "CREATE INDEX contacts_by_source ON contacts (source)",
    """CREATE TABLE strangers (
        is_simulated INTEGER, stranger INTEGER, given_name TEXT, PRIMARY KEY (is_simulated, stranger)
    )""",
)
STEPS = (_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4)  # the first starts from an empty database
FORMAT_VERSION = len(STEPS)


def bring_up_to_date(database: sqlite3.Connection, folder: Path) -> None:
    """Take every step that is due, in one transaction: a kill leaves the old format, whole."""
    if (version := _version(database, folder)) == FORMAT_VERSION:
        return
    try:
        with database:
            database.execute("BEGIN IMMEDIATE")
            # Another console may have done it while this one waited for the lock.
            for statement in _due(_version(database, folder)):
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    except sqlite3.OperationalError as error:
        if not (version and error.sqlite_errorname.startswith("SQLITE_READONLY")):
            raise
        # An archived workspace can still be read. Temporary tables stand in for those that it lacks.
        for statement in _due(version):
            database.execute(statement.replace("CREATE TABLE", "CREATE TEMP TABLE"))
        database.commit()
        database.execute("PRAGMA query_only = ON")


def _due(version: int) -> list[str]:
    return [statement for step in STEPS[version:] for statement in step]


def _version(database: sqlite3.Connection, folder: Path) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(
            Message("This workspace is from a newer release of NavDiag. Upgrade to open it."), folder
        )
    return version
