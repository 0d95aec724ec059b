"""Entering contacts in the log, each under the name of the vessel that it sounds like."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.figures.calendar import position_of
from engine.progress import Progress
from engine.tasks.vessel.contacts.enrolled import Enrolled
from engine.tasks.vessel.contacts.likeness import score_of
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.naming import Match, Naming
from engine.workspace.assets.database import Database, changing
from engine.workspace.contacts import queries
from engine.workspace.contacts.logged import LoggedContact, record_of
from engine.workspace.contacts.strangers import Strangers
from engine.workspace.store import Store


@dataclass(frozen=True)
class Covered:
    """A stretch that was listened to. What the log held of it is replaced."""

    source: str  # one channel of one file's content, or one live contact
    start_s: float
    end_s: float


@dataclass(frozen=True)
class _Earlier:
    """A line that is being replaced."""

    number: int
    covered: Covered
    stranger: int | None
    is_set_apart: bool  # by a user, from the vessel that it was taken for


def enter(
    store: Store,
    found: Sequence[tuple[str, Located]],
    covered: Sequence[Covered],
    enrolled: Enrolled,
    progress: Progress,
) -> list[LoggedContact]:
    """Each of the contacts comes with its source. One that was there already keeps its line and its stranger."""
    by_model = [enrolled.matches(each.contact.signature, each.sound) for (_, each), _ in progress.each(found)]
    with changing(store) as database:
        earlier = {line.number: line for stretch in covered for line in _lines_in(database, stretch)}
        kinds = {located.recording.simulated for _, located in found}
        strangers = {kind: Strangers(database, list(earlier), is_simulated=kind) for kind in kinds}
        numbers = []
        for (source, located), matches in zip(found, by_model, strict=True):
            progress.check()
            line = _line_of(source, located, list(earlier.values()))
            if line:
                del earlier[line.number]
            naming, stranger = _identify(located, matches, strangers[located.recording.simulated], line)
            numbers.append(_write(database, source, located, naming, stranger, line))
        database.sql.executemany("DELETE FROM contacts WHERE number = ?", [(number,) for number in earlier])
        return queries.with_numbers(database, numbers)


def _lines_in(database: Database, stretch: Covered) -> list[_Earlier]:
    rows = database.sql.execute(
        """SELECT number, start_s, end_s, stranger, json_extract(record, '$.is_set_apart') FROM contacts
        WHERE source = ? AND start_s < ? AND end_s > ?""",
        [stretch.source, stretch.end_s, stretch.start_s],
    )
    return [
        _Earlier(number, Covered(stretch.source, start_s, end_s), stranger, bool(is_set_apart))
        for number, start_s, end_s, stranger, is_set_apart in rows
    ]


def _line_of(source: str, located: Located, earlier: Sequence[_Earlier]) -> _Earlier | None:
    def shared_s(line: _Earlier) -> float:
        return min(line.covered.end_s, located.contact.end_s) - max(
            line.covered.start_s, located.contact.start_s
        )

    return max(
        (line for line in earlier if line.covered.source == source and shared_s(line) > 0),
        key=shared_s,
        default=None,
    )


def _identify(
    located: Located, by_model: Sequence[Match], strangers: Strangers, line: _Earlier | None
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
    line: _Earlier | None,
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
