"""Entering contacts in the log, each under the name of the vessel that it sounds like."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from engine.figures.calendar import position_of
from engine.progress import Progress
from engine.tasks.vessel.contacts.covered import Covered
from engine.tasks.vessel.contacts.enrolled import Enrolled
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.naming import Naming
from engine.workspace.assets.database import Database, changing
from engine.workspace.contacts import queries
from engine.workspace.contacts.earlier import EarlierEntry, entries_in, entry_of, parts_of
from engine.workspace.contacts.identifying import identify
from engine.workspace.contacts.logged import LoggedContact, record_of
from engine.workspace.contacts.strangers import Strangers
from engine.workspace.store import Store


def enter(
    store: Store,
    found: Sequence[tuple[str, Located]],
    covered: Sequence[Covered],
    enrolled: Enrolled,
    progress: Progress,
) -> list[LoggedContact]:
    """The contacts, each with its source, replace what the log held of the `covered` stretches.

    One that was there already keeps its entry and its stranger. If that entry runs on into sound that was not
    listened to this time, it keeps its times too.
    """
    by_model = [enrolled.matches(each.contact.signature, each.sound) for (_, each), _ in progress.each(found)]
    with changing(store) as database:
        earlier = entries_in(database, covered)
        without = [entry.number for entry in earlier]
        strangers_of = cache(lambda is_simulated: Strangers(database, without, is_simulated=is_simulated))
        entries = [_taken_from(earlier, source, located) for source, located in found]
        numbers: dict[int, int] = {}  # in the log, by the place in `found`
        # Those that were there come first, so that new contacts are compared with them, however early they are.
        for place in sorted(range(len(found)), key=lambda place: entries[place] is None):
            progress.check()
            (source, located), matches, entry = found[place], by_model[place], entries[place]
            if entry:
                (before,) = queries.with_numbers(database, [entry.number])
                source, located, entry = _carried_over(source, located, entry, before, covered)
                if enrolled.model is None and not entry.is_named:
                    matches = before.naming.as_matches()  # what a model once said still stands
            strangers = strangers_of(located.recording.simulated)
            naming, stranger = identify(located, matches, strangers, entry)
            if naming.name is None and stranger is None:
                stranger = strangers.new_number()
            if stranger:
                strangers.remember(stranger, located.contact.signature)
            numbers[place] = _write(database, source, located, naming, stranger, entry)
        _drop(database, earlier, found, covered)
        logged = queries.with_numbers(database, [numbers[place] for place in range(len(found))])
    return [replace(each, located=located) for each, (_, located) in zip(logged, found, strict=True)]


def _taken_from(earlier: list[EarlierEntry], source: str, located: Located) -> EarlierEntry | None:
    """The passage's own entry, which no other contact can then have."""
    if entry := entry_of(parts_of(source, located), earlier):
        earlier.remove(entry)
    return entry


def _carried_over(
    source: str, located: Located, entry: EarlierEntry, before: LoggedContact, covered: Sequence[Covered]
) -> tuple[str, Located, EarlierEntry]:
    """With what the log knows and this analysis does not: the whole passage, its asset, and that it is simulated."""
    asset = located.recording.asset or before.located.recording.asset
    simulated = located.recording.simulated or before.is_simulated
    if not entry.lies_within(covered):
        source, located = entry.parts[0].source, before.located
    if simulated != before.is_simulated:  # its number was one of the real strangers'
        entry = replace(entry, stranger=None)
    return (
        source,
        replace(located, recording=replace(located.recording, asset=asset, simulated=simulated)),
        entry,
    )


def withdraw(store: Store, sources: Sequence[str]) -> None:
    """Take out live contacts that proved to be part of another, or none."""
    with changing(store) as database:
        database.sql.executemany("DELETE FROM contacts WHERE source = ?", [(each,) for each in sources])


def _drop(
    database: Database,
    not_found: Sequence[EarlierEntry],
    found: Sequence[tuple[str, Located]],
    covered: Sequence[Covered],
) -> None:
    """What a user has worked on goes only if it is now part of another contact."""
    heard = [part for source, located in found for part in parts_of(source, located)]
    for entry in not_found:
        is_merged = any(entry.shared_s(part) for part in heard)
        if entry.lies_within(covered) and (is_merged or not entry.is_worked_on):
            database.sql.execute("DELETE FROM contacts WHERE number = ?", [entry.number])


def _write(
    database: Database,
    source: str,
    located: Located,
    naming: Naming,
    stranger: int | None,
    entry: EarlierEntry | None,
) -> int:
    contact, clock = located.contact, located.clock
    cursor = database.sql.execute(
        "INSERT OR REPLACE INTO contacts VALUES (?, ?, ?, ?, ?, ?, ?, json_set(?, '$.is_set_apart', ?), ?)",
        [
            entry and entry.number,
            source,
            contact.start_s,
            contact.end_s,
            clock and position_of(clock) + contact.start_s,
            located.recording.simulated,
            stranger,
            record_of(located, naming, database.store),
            bool(entry and entry.is_set_apart),
            contact.signature.to_bytes(),
        ],
    )
    assert cursor.lastrowid
    return cursor.lastrowid
