"""The list to alarm on. It holds vessels by their names, and strangers by their numbers."""

import re

from engine.data.names import match_key
from engine.errors import InputError
from engine.messages import Message, printable
from engine.workspace.assets.database import Database, changing
from engine.workspace.contacts.logged import LoggedContact, stranger_name
from engine.workspace.store import Store, write_entries

WANTED = "vessels to alarm on"  # the section of their names, each under its `match_key`
STRANGER = re.compile(r"u ?(?P<number>\d{1,15})(?P<simulated> \(simulated\))?")  # as a `match_key`


def wanted_names(store: Store) -> list[str]:
    return list(store.section(WANTED).values())


def listed_as(stranger: int, *, is_simulated: bool) -> str:
    """Simulated strangers are numbered apart, so their numbers alone would not tell them from the real ones."""
    return f"{stranger_name(stranger)} (simulated)" if is_simulated else stranger_name(stranger)


class Wanted:
    """The list, within one transaction."""

    def __init__(self, database: Database) -> None:
        self._sql = database.sql
        self._keys = {
            key for (key,) in self._sql.execute("SELECT key FROM entries WHERE shelf = ?", [WANTED])
        }

    def has(self, name: str | None) -> bool:
        return name is not None and match_key(name) in self._keys

    def has_stranger(self, stranger: int | None, *, is_simulated: bool) -> bool:
        return stranger is not None and self.has(listed_as(stranger, is_simulated=is_simulated))

    def add(self, name: str) -> None:
        write_entries(self._sql, WANTED, {match_key(name): name})
        self._keys.add(match_key(name))

    def remove(self, name: str) -> None:
        write_entries(self._sql, WANTED, {match_key(name): None})
        self._keys.discard(match_key(name))


def set_wanted(store: Store, vessel: LoggedContact | str, *, is_wanted: bool) -> None:
    """Put a vessel on the list, or take it off. A contact may be there both by its name and by its number."""
    with changing(store) as database:
        names = [_as_listed(database, vessel)] if isinstance(vessel, str) else _names_of(vessel)
        wanted = Wanted(database)
        if is_wanted:
            wanted.add(names[0])
        else:
            for name in names:
                wanted.remove(name)


def _names_of(logged: LoggedContact) -> list[str]:
    names = [logged.naming.name] if logged.naming.name else []
    return (
        [*names, listed_as(logged.stranger, is_simulated=logged.is_simulated)] if logged.stranger else names
    )


def _as_listed(database: Database, typed: str) -> str:
    """A stranger's number is that of the real one, unless the log has only a simulated one."""
    if not (name := " ".join(printable(typed).split())):
        raise InputError(Message("Type a name first."))
    if not (parts := STRANGER.fullmatch(match_key(name))):
        return name
    query = "SELECT min(is_simulated) FROM strangers WHERE stranger = ?"
    (is_only_simulated,) = database.sql.execute(query, [parts["number"]]).fetchone()
    return listed_as(int(parts["number"]), is_simulated=bool(parts["simulated"] or is_only_simulated))
