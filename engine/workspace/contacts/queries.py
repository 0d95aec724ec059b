"""Reading the log."""

import json
import re
from collections.abc import Sequence

from engine.data.names import match_key
from engine.errors import InputError
from engine.messages import Message
from engine.model.interfaces import HEALTHY
from engine.model.roles import suggest_role
from engine.tasks.vessel.contacts.likeness import Library, score_of
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.naming import Naming
from engine.tasks.vessel.contacts.signature import Signature
from engine.tasks.vessel.task import TASK
from engine.workspace.assets.database import Database, looking
from engine.workspace.contacts.logged import LoggedContact, from_record
from engine.workspace.contacts.wanted import Wanted
from engine.workspace.store import Store

COMPARED_AT_ONCE = 2000  # signatures


def means_background(name: str) -> bool:
    return suggest_role(TASK, name) == HEALTHY


def with_numbers(database: Database, numbers: Sequence[int]) -> list[LoggedContact]:
    """In this order, without any that are no longer there."""
    found = selected(
        database, "WHERE number IN (SELECT value FROM json_each(?))", [json.dumps(list(numbers))]
    )
    by_number = {each.number: each for each in found}
    return [by_number[number] for number in numbers if number in by_number]


def looked_up(store: Store, given: int | str) -> LoggedContact:
    """By its number, or the longest passage of a stranger such as "U3": of the real one, if there are two."""
    parts = re.fullmatch(r"(u ?)?(\d{1,15})", match_key(str(given)))
    with looking(store) as database:
        if parts and parts[1]:
            clause = "WHERE stranger = ? ORDER BY is_simulated, start_s - end_s LIMIT 1"
            found = selected(database, clause, [int(parts[2])])
        else:
            found = with_numbers(database, [int(parts[2])]) if parts else []
    if not found:
        reason = Message(
            "The log has no contact '{given}'. Give its number, or a stranger's name such as U3.", given=given
        )
        raise InputError(reason, option="navdiag contact list")
    return found[0]


def latest(store: Store, most: int | None) -> list[LoggedContact]:
    """The newest first. Those without a clock follow, the last to be logged first."""
    with looking(store) as database:
        return selected(database, "ORDER BY time_s DESC, number DESC LIMIT ?", [-1 if most is None else most])


def of_stranger(database: Database, logged: LoggedContact) -> list[LoggedContact]:
    """All the contacts with its stranger's number, or else itself alone."""
    where = "WHERE is_simulated = ? AND stranger = ?"
    return selected(database, where, [logged.is_simulated, logged.stranger]) or [logged]


def selected(database: Database, clause: str, values: Sequence[object]) -> list[LoggedContact]:
    sql, wanted = database.sql, Wanted(database)
    query = f"""SELECT number, start_s, end_s, is_simulated, stranger, record, signature, given_name
        FROM contacts LEFT JOIN strangers USING (is_simulated, stranger) {clause}"""
    contacts = []
    for number, start_s, end_s, simulated, stranger, record, signature, given in sql.execute(query, values):
        located, naming = from_record(
            record, (start_s, end_s), signature, database.store, is_simulated=bool(simulated)
        )
        contacts.append(as_logged(number, located, with_given_name(naming, given), stranger, wanted))
    return contacts


def as_logged(
    number: int, located: Located, naming: Naming, stranger: int | None, wanted: Wanted
) -> LoggedContact:
    """A stranger that is on the list stays on it, whatever a model comes to call it."""
    is_by_number = wanted.has_stranger(stranger, is_simulated=located.recording.simulated)
    is_listed = (wanted.has(naming.name) or is_by_number) and not naming.is_background
    is_wanted = is_listed or any(map(wanted.has, naming.also_matched))
    return LoggedContact(number, located, naming, stranger, is_listed, is_wanted)


def with_given_name(naming: Naming, given: str | None) -> Naming:
    """What a user has said outranks a model."""
    if given is None:
        return naming
    others = tuple(each for each in naming.runners_up if match_key(each[0]) != match_key(given))
    return Naming(given, naming.score, means_background(given), None, others)


def most_like(store: Store, signature: Signature, most: int) -> list[tuple[LoggedContact, float]]:
    """With their scores, the best first."""
    scored: list[tuple[float, int]] = []
    with looking(store) as database:
        rows = database.sql.execute("SELECT number, signature FROM contacts")
        while batch := rows.fetchmany(COMPARED_AT_ONCE):
            margins = Library([Signature.from_bytes(stored) for _, stored in batch]).margins(signature)
            scored += zip(margins.tolist(), (number for number, _ in batch), strict=True)
        best = sorted(scored, reverse=True)[:most]
        contacts = with_numbers(database, [number for _, number in best])
    return [(contact, score_of(margin)) for contact, (margin, _) in zip(contacts, best, strict=True)]
