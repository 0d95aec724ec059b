"""Entering contacts in the log, each under the name of the vessel that it sounds like."""

from collections.abc import Sequence
from dataclasses import replace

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
        kinds = {located.recording.simulated for _, located in found}
        without = [entry.number for entry in earlier]
        strangers = {kind: Strangers(database, without, is_simulated=kind) for kind in kinds}
        entered = []
        for (source, located), matches in zip(found, by_model, strict=True):
            progress.check()
            kept_source, kept, known = source, located, matches
            if entry := entry_of(parts_of(source, located), earlier):
                earlier.remove(entry)
                (before,) = queries.with_numbers(database, [entry.number])
                if not entry.lies_within(covered):
                    kept_source, kept = entry.parts[0].source, before.located
                if enrolled.model is None and not entry.is_named:
                    known = before.naming.as_matches()  # what a model once said still stands
            of_its_kind = strangers[located.recording.simulated]
            naming, stranger = identify(kept, known, of_its_kind, entry)
            if naming.name is None and stranger is None:
                stranger = of_its_kind.new_number()
            if stranger:
                of_its_kind.remember(stranger, kept.contact.signature)
            entered.append((_write(database, kept_source, kept, naming, stranger, entry), located))
        _drop(database, earlier, found, covered)
        logged = queries.with_numbers(database, [number for number, _ in entered])
    return [replace(each, located=located) for each, (_, located) in zip(logged, entered, strict=True)]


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
