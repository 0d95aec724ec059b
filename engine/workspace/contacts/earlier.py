"""What the log already holds of the sound that is being entered."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from engine.tasks.vessel.contacts.covered import Covered
from engine.tasks.vessel.contacts.listening import Located
from engine.workspace.assets.database import Database


@dataclass(frozen=True)
class EarlierLine:
    number: int
    parts: tuple[Covered, ...]  # one for each file that the passage runs through
    stranger: int | None
    is_set_apart: bool  # by a user, from the vessel that it was taken for
    is_named: bool  # by a user

    def shared_s(self, stretch: Covered) -> float:
        return sum(part.shared_s(stretch) for part in self.parts)


def lines_in(database: Database, covered: Sequence[Covered]) -> list[EarlierLine]:
    """Those that have any part in these stretches."""
    by_source: dict[str, list[Covered]] = {}
    for stretch in covered:
        by_source.setdefault(stretch.source, []).append(stretch)
    query = """SELECT number, source, start_s, end_s, json_extract(record, '$.later_parts'), stranger,
            json_extract(record, '$.is_set_apart'), given_name
        FROM contacts LEFT JOIN strangers USING (is_simulated, stranger)
        WHERE source IN (SELECT value FROM json_each(?)) OR json_array_length(record, '$.later_parts')"""
    lines = []
    for number, source, start_s, end_s, later, stranger, is_set_apart, given in database.sql.execute(
        query, [json.dumps(list(by_source))]
    ):
        parts = (Covered(source, start_s, end_s), *(Covered(*part) for part in json.loads(later or "[]")))
        if any(part.shared_s(stretch) for part in parts for stretch in by_source.get(part.source, ())):
            lines.append(EarlierLine(number, parts, stranger, bool(is_set_apart), given is not None))
    return lines


def line_of(source: str, located: Located, earlier: Sequence[EarlierLine]) -> EarlierLine | None:
    """That of the same passage. If it had a line in each of its files, one that a user has worked on comes first."""
    contact, candidates = located.contact, []
    for part in (Covered(source, contact.start_s, contact.end_s), *located.later_parts):
        if touching := {line: shared_s for line in earlier if (shared_s := line.shared_s(part))}:
            candidates.append(max(touching, key=touching.__getitem__))
    return max(candidates, key=lambda line: (line.is_named, line.is_set_apart), default=None)
