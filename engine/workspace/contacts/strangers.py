"""The vessels that the workspace knows by ear alone: U1, U2, …, and the names that users give them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import islice

from engine.data.examples import Example
from engine.data.names import match_key
from engine.errors import InputError
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.messages import Message, printable
from engine.tasks.vessel.contacts.covered import overlap
from engine.tasks.vessel.contacts.findings import CONTACT
from engine.tasks.vessel.contacts.likeness import Library
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.naming import Naming
from engine.tasks.vessel.contacts.signature import Signature
from engine.tasks.vessel.roster import Origin, Roster
from engine.workspace.assets.database import Database, changing, looking
from engine.workspace.contacts import queries
from engine.workspace.contacts.logged import LoggedContact, naming_from, stranger_name
from engine.workspace.contacts.wanted import STRANGER, Wanted, listed_as
from engine.workspace.store import Store

KEPT_PASSAGES = 4  # the longest of each stranger are those that new contacts are compared with
LONGEST_NAME = 100


class Strangers:
    """Of one kind: simulated sound is never matched with real sound, and has its own numbers."""

    def __init__(self, database: Database, without: Sequence[int], *, is_simulated: bool) -> None:
        """The contacts with the numbers `without` are being logged anew, and must not match themselves."""
        self._database, self._is_simulated = database, is_simulated
        query = "SELECT stranger, given_name FROM strangers WHERE is_simulated = ? AND given_name IS NOT NULL"
        self.given_names: dict[int, str] = dict(database.sql.execute(query, [is_simulated]))
        rows = database.sql.execute(
            """SELECT stranger, signature FROM contacts WHERE number IN (
                SELECT number FROM (
                    SELECT number, row_number() OVER (PARTITION BY stranger ORDER BY start_s - end_s) AS place
                    FROM contacts WHERE is_simulated = ? AND stranger IS NOT NULL
                        AND number NOT IN (SELECT value FROM json_each(?))
                ) WHERE place <= ?
            )""",
            [is_simulated, str(list(without)), KEPT_PASSAGES],
        ).fetchall()
        self._wanted = Wanted(database)
        self._owners = [stranger for stranger, _ in rows]
        self._library = Library([Signature.from_bytes(stored) for _, stored in rows])

    def margins(self, signature: Signature) -> dict[int, float]:
        """Of each stranger's best passage, by its number. The best stranger comes last."""
        margins = self._library.margins(signature, crowd=len(set(self._owners))).tolist()
        return dict(sorted(zip(self._owners, margins, strict=True), key=lambda pair: pair[1]))

    def is_listed(self, stranger: int) -> bool:
        """Whether its number is on the list to alarm on."""
        return self._wanted.has_stranger(stranger, is_simulated=self._is_simulated)

    def remember(self, stranger: int, signature: Signature) -> None:
        if self._owners.count(stranger) < 2 * KEPT_PASSAGES:
            self._owners.append(stranger)
            self._library.add(signature)

    def new_number(self) -> int:
        return new_stranger(self._database, is_simulated=self._is_simulated)


def new_stranger(database: Database, *, is_simulated: bool) -> int:
    """No number is ever given out twice."""
    query = "SELECT coalesce(max(stranger), 0) + 1 FROM strangers WHERE is_simulated = ?"
    (stranger,) = database.sql.execute(query, [is_simulated]).fetchone()
    database.sql.execute("INSERT INTO strangers VALUES (?, ?, NULL)", [is_simulated, stranger])
    return stranger


def checked_name(name: str) -> str:
    """Tidied. Raises `InputError` for one that would pass for something else."""
    name = " ".join(printable(name).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(Message("A vessel's name must have 1 to {most} characters.", most=LONGEST_NAME))
    if STRANGER.fullmatch(match_key(name)) or match_key(name) in map(
        match_key, (UNKNOWN, NO_SIGNAL, CONTACT)
    ):
        raise InputError(
            Message("'{name}' is what NavDiag calls vessels that have no name. Choose another.", name=name)
        )
    return name


def give_name(store: Store, logged: LoggedContact, name: str) -> int:
    """To every contact of its stranger, and returns how many. A place on the list to alarm on goes with it."""
    with changing(store) as database:
        stranger = logged.stranger or _set_apart(database, logged)
        _take_name_back(database, stranger, is_simulated=logged.is_simulated)
        name = _as_spelt_before(database, name)
        update = "UPDATE strangers SET given_name = ? WHERE is_simulated = ? AND stranger = ?"
        database.sql.execute(update, [name, logged.is_simulated, stranger])
        wanted, number = Wanted(database), listed_as(stranger, is_simulated=logged.is_simulated)
        was_listed = wanted.has(number) or (logged.stranger and logged.is_listed)
        if was_listed and queries.means_background(name):
            wanted.add(number)  # it raises nothing, and is there if this name proves a mistake
        elif was_listed:
            wanted.remove(number)  # an earlier name stays on the list, since it may be another vessel's
            wanted.add(name)
        return len(queries.of_stranger(database, logged))


def _as_spelt_before(database: Database, name: str) -> str:
    """So that "kestrel" and "Kestrel" are one vessel in the log, as they are in a model."""
    given = database.sql.execute("SELECT given_name FROM strangers").fetchall()
    namings = database.sql.execute("SELECT json_extract(record, '$.naming') FROM contacts").fetchall()
    names = [*(each for (each,) in given), *(naming_from(json.loads(each)).name for (each,) in namings)]
    return next((each for each in names if each and match_key(each) == match_key(name)), name)


def _take_name_back(database: Database, stranger: int, *, is_simulated: bool) -> None:
    """From all that bear it for this stranger's sake: a model that enrolled it has named its later passages."""
    where, values = "WHERE is_simulated = ? AND stranger = ?", [is_simulated, stranger]
    (given,) = database.sql.execute(f"SELECT given_name FROM strangers {where}", values).fetchone()
    if given is None:
        return
    passages = queries.selected(database, f"{where} ORDER BY start_s - end_s", values)
    library = Library([each.contact.signature for each in passages[:KEPT_PASSAGES]])
    passages += [
        each
        for each in queries.selected(database, "WHERE is_simulated = ? AND stranger IS NULL", [is_simulated])
        if match_key(each.name) == match_key(given) and (library.margins(each.contact.signature) > 0).any()
    ]
    for each in passages:
        _reassign(database, each, stranger, replace(each.naming, name=None, is_background=False))
    database.sql.execute(f"UPDATE strangers SET given_name = NULL {where}", values)


def is_all_that_is_known(store: Store, logged: LoggedContact, roster: Roster) -> bool:
    """Whether the model with this `roster` knows the contact's name by its stranger's passages alone."""
    with looking(store) as database:
        passages = [each.located for each in queries.of_stranger(database, logged)]
    origins = roster.origins_from_log(logged.name)
    return bool(origins) and all(any(_is_of(each, origin) for each in passages) for origin in origins)


def _is_of(passage: Located, origin: Origin | None) -> bool:
    """A passage's loudest part moves a little when it is analysed with another model."""
    if not (origin and passage.sound and origin.digest == passage.sound_digest):
        return False
    one, other = origin.example().stated_span_s, passage.sound.stated_span_s
    return bool(one and other and overlap(one, other))


def sounds_at_hand(store: Store, logged: LoggedContact) -> list[Example]:
    """The loudest parts of its stranger's longest passages, where the files are still the same."""
    with looking(store) as database:
        passages = queries.of_stranger(database, logged)
    passages.sort(key=lambda each: (each.contact.overlaps, each.contact.start_s - each.contact.end_s))
    at_hand = (replace(sound, group=str(each.number)) for each in passages if (sound := each.sound_at_hand()))
    return list(islice(at_hand, KEPT_PASSAGES))


def forget_name(store: Store, name: str) -> int:
    """The strangers that were given it have their numbers again, on the list to alarm on too. Returns how many."""
    with changing(store) as database:
        query = "SELECT is_simulated, stranger, given_name FROM strangers WHERE given_name IS NOT NULL"
        rows = [row for row in database.sql.execute(query) if match_key(row[-1]) == match_key(name)]
        wanted = Wanted(database)
        for is_simulated, stranger, _ in rows:
            if wanted.has(name):
                wanted.add(listed_as(stranger, is_simulated=bool(is_simulated)))
            _take_name_back(database, stranger, is_simulated=bool(is_simulated))
    return len(rows)


def set_apart(store: Store, logged: LoggedContact) -> str:
    """Make one contact a new stranger, because it is not the vessel that it was taken for. Returns its name."""
    with changing(store) as database:
        return stranger_name(_set_apart(database, logged))


def _set_apart(database: Database, logged: LoggedContact) -> int:
    stranger = new_stranger(database, is_simulated=logged.is_simulated)
    _reassign(database, logged, stranger, Naming())
    mark = "UPDATE contacts SET record = json_set(record, '$.is_set_apart', json('true')) WHERE number = ?"
    database.sql.execute(mark, [logged.number])
    return stranger


def _reassign(database: Database, logged: LoggedContact, stranger: int, naming: Naming) -> None:
    update = (
        "UPDATE contacts SET stranger = ?, record = json_set(record, '$.naming', json(?)) WHERE number = ?"
    )
    database.sql.execute(update, [stranger, json.dumps(asdict(naming)), logged.number])
