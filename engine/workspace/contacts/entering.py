"""Entering contacts in the log, each under the name of the vessel that it sounds like."""

from collections.abc import Sequence
from dataclasses import replace

from engine.figures.calendar import position_of
from engine.progress import Progress
from engine.tasks.vessel.contacts.covered import Covered
from engine.tasks.vessel.contacts.enrolled import Enrolled
from engine.tasks.vessel.contacts.likeness import score_of
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.naming import Match, Naming
from engine.workspace.assets.database import Database, changing
from engine.workspace.contacts import queries
from engine.workspace.contacts.earlier import EarlierLine, line_of, lines_in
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

    One that was there already keeps its line and its stranger. If that line runs on into files that were not
    listened to this time, it keeps its times too.
    """
    by_model = [enrolled.matches(each.contact.signature, each.sound) for (_, each), _ in progress.each(found)]
    sources = {stretch.source for stretch in covered}

    def is_replaced(line: EarlierLine) -> bool:
        return all(part.source in sources for part in line.parts)

    with changing(store) as database:
        earlier = lines_in(database, covered)
        kinds = {located.recording.simulated for _, located in found}
        without = [line.number for line in earlier]
        strangers = {kind: Strangers(database, without, is_simulated=kind) for kind in kinds}
        entered = []
        for (source, located), matches in zip(found, by_model, strict=True):
            progress.check()
            kept_source, kept, known = source, located, matches
            if line := line_of(source, located, earlier):
                earlier.remove(line)
                (before,) = queries.with_numbers(database, [line.number])
                if not is_replaced(line):
                    kept_source, kept = line.parts[0].source, before.located
                if enrolled.model is None and not line.is_named:
                    known = before.naming.as_matches()  # what a model once said still stands
            naming, stranger = _identify(kept, known, strangers[located.recording.simulated], line)
            entered.append((_write(database, kept_source, kept, naming, stranger, line), located))
        gone = [(line.number,) for line in earlier if is_replaced(line)]
        database.sql.executemany("DELETE FROM contacts WHERE number = ?", gone)
        logged = queries.with_numbers(database, [number for number, _ in entered])
    return [replace(each, located=located) for each, (_, located) in zip(logged, entered, strict=True)]


def _identify(
    located: Located, by_model: Sequence[Match], strangers: Strangers, line: EarlierLine | None
) -> tuple[Naming, int | None]:
    """What a model calls it, and its stranger's number if it has one."""
    signature, given = located.contact.signature, strangers.given_names
    margins = strangers.margins(signature)
    by_users = [
        Match(given[number], margin, queries.means_background(given[number]))
        for number, margin in margins.items()
        if number in given
    ]
    naming = Naming() if line and line.is_set_apart else Naming.of([*by_model, *by_users])
    is_by_model = any(match.name == naming.name and match.margin > 0 for match in by_model)
    # A live contact is logged while it lasts, and may prove to be an earlier vessel once more of it is heard.
    stranger = line.stranger if line else None
    is_settled = line and stranger and (line.is_set_apart or stranger in given or not located.is_live)
    if not is_settled:
        alike = [
            number for number, margin in margins.items() if margin > 0 and given.get(number) == naming.name
        ]
        own = None if stranger in margins else stranger
        stranger = None if is_by_model else (alike[-1] if alike else own or strangers.new_number())
    if stranger is None:
        return naming, None
    strangers.remember(stranger, signature)
    if is_by_model:
        return naming, stranger
    # A name that a user gave stays with the stranger, so that it can be changed or forgotten.
    score = score_of(margins[stranger]) if stranger in margins else min(naming.score, score_of(0))
    return replace(naming, name=None, is_background=False, score=score), stranger


def _write(
    database: Database,
    source: str,
    located: Located,
    naming: Naming,
    stranger: int | None,
    line: EarlierLine | None,
) -> int:
    contact, clock = located.contact, located.clock
    cursor = database.sql.execute(
        "INSERT OR REPLACE INTO contacts VALUES (?, ?, ?, ?, ?, ?, ?, json_set(?, '$.is_set_apart', ?), ?)",
        [
            line and line.number,
            source,
            contact.start_s,
            contact.end_s,
            clock and position_of(clock) + contact.start_s,
            located.recording.simulated,
            stranger,
            record_of(located, naming, database.store),
            bool(line and line.is_set_apart),
            contact.signature.to_bytes(),
        ],
    )
    assert cursor.lastrowid
    return cursor.lastrowid
