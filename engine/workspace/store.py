"""The workspace on disk: a folder with an SQLite database, the model files, recordings and alarm clips.

Every change is its own transaction, so a crash loses nothing and two instances cannot damage it. Paths inside
the folder are stored relative to it, so that it can be moved.

The database holds the alarm log, the assets with their histories, the log of contacts, and entries: JSON values
under keys, in named sections.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from engine.core.files import home_folder
from engine.errors import InputError
from engine.messages import Message, as_record, from_record
from engine.workspace.schema import bring_up_to_date

Json: TypeAlias = Any  # what the `json` library reads and writes

DATABASE = "workspace.sqlite"
# Sections, each by an asset's key: its watch, and where the process that runs it can be asked.
WATCHES, WATCH_ADDRESSES = "watches", "watch addresses"
Stamp = frozenset[tuple[str, int, int]]  # the name, size and time of change of each file of the database
_ANY_NAME = "surrogatepass"  # the handler with which every file's name comes back as it was
LOCK_WAIT_S = 30  # for another console to finish its transaction


class Store:
    """Safe on any thread: each call has a connection of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()

    def get(self, section: str, key: str, default: Json = None) -> Json:
        return self.section(section, key).get(key, default)

    def section(self, section: str, key: str | None = None) -> dict[str, Json]:
        """The section's entries in the order in which they were first put; with `key`, only that one."""
        if not (self.folder / DATABASE).exists():
            return {}
        with self.transaction() as database:
            return _read(database, section, key)

    def put(self, section: str, values: Mapping[str, Json]) -> None:
        """None removes a key. All of the changes are made, or none."""
        with self.transaction() as database:
            write_entries(database, section, values)

    def revise(self, section: str, change: Callable[[dict[str, Json]], Mapping[str, Json]]) -> None:
        """Replace a section by what `change` makes of it. No other console can write between the two."""
        with self.transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            before = _read(database, section)
            after = change(dict(before))
            changed = {key: value for key, value in after.items() if value != before.get(key)}
            write_entries(database, section, dict.fromkeys(before.keys() - after.keys()) | changed)

    def stamp(self) -> Stamp:
        """Changes whenever any program writes to the database. It opens nothing, so it never waits."""
        stamps = []
        for path in self.folder.glob("*.sqlite*"):
            with suppress(OSError):  # a journal comes and goes
                status = path.stat()
                stamps.append((path.name, status.st_size, status.st_mtime_ns))
        return frozenset(stamps)

    def reference(self, path: Path) -> str:
        """How a path is stored. `folder / reference` is the path again."""
        path = Path(os.path.abspath(path))  # noqa: PTH100 - links are the user's to follow
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else str(path)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection whose changes are kept if the block ends without error. An older format is migrated first."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.folder / DATABASE, timeout=LOCK_WAIT_S)) as database, database:
                database.text_factory = partial(bytes.decode, errors=_ANY_NAME)
                bring_up_to_date(database, self.folder)
                yield database
        except (sqlite3.Error, OSError) as error:
            reason = Message(
                "The workspace could not be used ({cause}). What was saved is intact.", cause=error
            )
            raise InputError(reason, self.folder) from error


def default_store() -> Store:
    """The workspace in `NAVDIAG_WORKSPACE`, or else the user's own."""
    return Store(Path(os.environ.get("NAVDIAG_WORKSPACE") or home_folder() / "workspace"))


def message_records(texts: Mapping[str, str]) -> dict[str, Json]:
    """Those of the `texts` that are messages, as keys and values, to store beside the English."""
    return {name: as_record(text) for name, text in texts.items() if isinstance(text, Message)}


def messages_from(records: Mapping[str, Json]) -> dict[str, str]:
    """The inverse of `message_records`."""
    restored = {name: from_record(record) for name, record in records.items()}
    return {name: message for name, message in restored.items() if isinstance(message, Message)}


def bytes_of(text: str) -> bytes:
    """SQLite takes bytes for text as they are, and refuses a string that holds a file's name that is not UTF-8."""
    return text.encode(errors=_ANY_NAME)


def _read(database: sqlite3.Connection, section: str, key: str | None = None) -> dict[str, Json]:
    if key is None:
        rows = database.execute("SELECT key, value FROM entries WHERE shelf = ? ORDER BY rowid", [section])
    else:
        query = "SELECT key, value FROM entries WHERE shelf = ? AND key = CAST(? AS TEXT)"
        rows = database.execute(query, [section, bytes_of(key)])
    return {name: json.loads(value) for name, value in rows}


def write_entries(database: sqlite3.Connection, section: str, values: Mapping[str, Json]) -> None:
    """`Store.put`, as part of a larger transaction."""
    kept = [(section, bytes_of(key), json.dumps(value)) for key, value in values.items() if value is not None]
    database.executemany(
        "INSERT INTO entries VALUES (?, CAST(? AS TEXT), ?) "
        "ON CONFLICT (shelf, key) DO UPDATE SET value = excluded.value",
        kept,
    )
    removed = [(section, bytes_of(key)) for key, value in values.items() if value is None]
    database.executemany("DELETE FROM entries WHERE shelf = ? AND key = CAST(? AS TEXT)", removed)
