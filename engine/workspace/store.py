"""The workspace on disk: a folder with an SQLite database, the model files, recordings and alarm clips.

Every change is its own transaction, so a crash loses nothing and two instances cannot damage it. Paths inside
the folder are stored relative to it, so that it can be moved.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from engine.core.files import home_folder
from engine.errors import InputError

FORMAT_VERSION = 1
DATABASE = "workspace.sqlite"
LISTED_ALARMS = 500
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (shelf TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (shelf, key));
CREATE TABLE IF NOT EXISTS alarms (
    number INTEGER PRIMARY KEY, time TEXT, text TEXT, source TEXT, model TEXT, clip TEXT, acknowledged TEXT
);
"""


@dataclass(frozen=True)
class LoggedAlarm:
    number: int
    time: str
    text: str
    source: str
    model: str
    clip: Path | None
    acknowledged: str | None


class Store:
    """Safe on any thread: each call has a connection of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.folder / DATABASE, timeout=30)) as database, database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise InputError(
                        f"{self.folder}: this workspace is from a newer release of NavDiag. Upgrade to open it."
                    )
                if version == 0:
                    database.executescript(
                        f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
                    )
                yield database
        except (sqlite3.Error, OSError) as error:
            raise InputError(
                f"{self.folder}: the workspace could not be used ({error}). What was saved is intact."
            ) from error

    def get(self, shelf: str, key: str, default: Any = None) -> Any:
        return self.section(shelf, key).get(key, default)

    def section(self, shelf: str, key: str | None = None) -> dict[str, Any]:
        """Everything of one kind, in the order in which it was first put."""
        if not (self.folder / DATABASE).exists():
            return {}
        with self._transaction() as database:
            return _read(database, shelf, key)

    def put(self, shelf: str, values: Mapping[str, Any]) -> None:
        """None removes a key. All of the changes are made, or none."""
        with self._transaction() as database:
            _write(database, shelf, values)

    def revise(self, shelf: str, change: Callable[[dict[str, Any]], Mapping[str, Any]]) -> None:
        """Replace a shelf by what `change` makes of it. No other console can write between the two."""
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            before = _read(database, shelf)
            after = change(dict(before))
            changed = {key: value for key, value in after.items() if value != before.get(key)}
            _write(database, shelf, dict.fromkeys(before.keys() - after.keys()) | changed)

    def reference(self, path: Path) -> str:
        path = Path(os.path.abspath(path))  # noqa: PTH100 - links are the user's to follow
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else str(path)

    def log_alarm(self, alarm: Any) -> None:
        row = (
            alarm.time.isoformat(timespec="seconds"),
            alarm.text,
            alarm.source,
            alarm.model,
            alarm.clip and self.reference(alarm.clip),
        )
        with self._transaction() as database:
            database.execute("INSERT INTO alarms VALUES (NULL, ?, ?, ?, ?, ?, NULL)", row)

    def alarms(self) -> list[LoggedAlarm]:
        """Those that are still up, and then the others; the newest first."""
        if not (self.folder / DATABASE).exists():
            return []
        with self._transaction() as database:
            rows = database.execute(
                "SELECT * FROM alarms ORDER BY acknowledged IS NOT NULL, number DESC LIMIT ?", [LISTED_ALARMS]
            )
            return [
                LoggedAlarm(number, time, text, source, model, clip and self.folder / clip, seen)
                for number, time, text, source, model, clip, seen in rows
            ]

    def acknowledge(self, numbers: Sequence[int]) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        with self._transaction() as database:
            database.executemany(
                "UPDATE alarms SET acknowledged = ? WHERE number = ?", [(now, number) for number in numbers]
            )


def _read(database: sqlite3.Connection, shelf: str, key: str | None = None) -> dict[str, Any]:
    if key is None:
        rows = database.execute("SELECT key, value FROM entries WHERE shelf = ? ORDER BY rowid", [shelf])
    else:
        rows = database.execute("SELECT key, value FROM entries WHERE shelf = ? AND key = ?", [shelf, key])
    return {name: json.loads(value) for name, value in rows}


def _write(database: sqlite3.Connection, shelf: str, values: Mapping[str, Any]) -> None:
    kept = [(shelf, key, json.dumps(value)) for key, value in values.items() if value is not None]
    database.executemany(
        "INSERT INTO entries VALUES (?, ?, ?) ON CONFLICT (shelf, key) DO UPDATE SET value = excluded.value",
        kept,
    )
    gone = [(shelf, key) for key, value in values.items() if value is None]
    database.executemany("DELETE FROM entries WHERE shelf = ? AND key = ?", gone)


def default_store() -> Store:
    """The workspace in `NAVDIAG_WORKSPACE`, or else the user's own."""
    return Store(Path(os.environ.get("NAVDIAG_WORKSPACE") or home_folder() / "workspace"))
