"""What the log already holds of the sound that is being entered."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from engine.tasks.vessel.contacts.covered import Covered
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.slices import SLICE_S
from engine.workspace.assets.database import Database


@dataclass(frozen=True)
class EarlierEntry:
    number: int
    parts: tuple[Covered, ...]  # one for each file that the passage runs through
    stranger: int | None
    is_set_apart: bool  # by a user, from the vessel that it was taken for
    is_named: bool  # by a user

    @property
    def is_worked_on(self) -> bool:
        return self.is_named or self.is_set_apart

    def shared_s(self, stretch: Covered) -> float:
        return sum(part.shared_s(stretch) for part in self.parts)

    def lies_within(self, covered: Sequence[Covered]) -> bool:
        """Whether the passage begins and ends in these stretches, and they leave out none of its files."""
        last = self.parts[-1]

        def holds(source: str, time_s: float) -> bool:
            stretches = (each for each in covered if each.source == source)
            return any(each.start_s - SLICE_S <= time_s <= each.end_s + SLICE_S for each in stretches)

        return holds(last.source, last.end_s) and all(holds(part.source, part.start_s) for part in self.parts)


def entries_in(database: Database, covered: Sequence[Covered]) -> list[EarlierEntry]:
    """Those that have any part in these stretches."""
    by_source: dict[str, list[Covered]] = {}
    for stretch in covered:
        by_source.setdefault(stretch.source, []).append(stretch)
    query = """SELECT number, source, start_s, end_s, json_extract(record, '$.later_parts'), stranger,
            json_extract(record, '$.is_set_apart'), given_name
        FROM contacts LEFT JOIN strangers USING (is_simulated, stranger)
        WHERE source IN (SELECT value FROM json_each(?)) OR json_array_length(record, '$.later_parts')"""
    entries = []
    for number, source, start_s, end_s, later, stranger, is_set_apart, given in database.sql.execute(
        query, [json.dumps(list(by_source))]
    ):
        parts = (Covered(source, start_s, end_s), *(Covered(*part) for part in json.loads(later or "[]")))
        if any(part.shared_s(stretch) for part in parts for stretch in by_source.get(part.source, ())):
            entries.append(EarlierEntry(number, parts, stranger, bool(is_set_apart), given is not None))
    return entries


def parts_of(source: str, located: Located) -> tuple[Covered, ...]:
    """One for each file that the passage runs through. The `source` is that of the first."""
    return Covered(source, located.contact.start_s, located.contact.end_s), *located.later_parts


def entry_of(parts: Sequence[Covered], earlier: Sequence[EarlierEntry]) -> EarlierEntry | None:
    """That of the same passage. If it had one in each of its files, one that a user has worked on comes first."""
    candidates = []
    for part in parts:
        if touching := {entry: shared_s for entry in earlier if (shared_s := entry.shared_s(part))}:
            candidates.append(max(touching, key=touching.__getitem__))
    return max(candidates, key=lambda entry: (entry.is_named, entry.is_set_apart), default=None)
