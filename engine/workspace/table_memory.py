"""What the workspace remembers of the tables that were trained on: their rows' labels, and their columns' uses.

A label is stored under its row's key (see `row_keys`), not under a file's name. So it follows a log that grows or
moves, never passes to a different log, and is still there when the old file comes back. Beside the label are the
file's path and the row's marks (see `row_marks`), by which a row of that file is found after its key has changed.

Each label is an entry of its own, so two consoles that label one log keep each other's labels. Column choices are
stored by the file's path.
"""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.data.table import Log
from engine.errors import InputError
from engine.messages import Message
from engine.model.task import Task
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.row_keys import digest_of_rows, log_key, row_keys
from engine.pipelines.tables.schema import plan_schema
from engine.pipelines.tables.source import TableSource
from engine.workspace.merging import Record, merged, merged_names
from engine.workspace.records import source_record
from engine.workspace.row_marks import RowMarks, find_rows, marks_of
from engine.workspace.store import Store

OPENING_ROWS = 20  # enough to tell one log from another
EDITED_SHARE = 0.25  # of a log's opening rows, which may be changed or dropped without making it another log
_NAME_LISTS = ("ignore", "keep")  # the choices that hold several columns


@dataclass(frozen=True)
class _MatchedLabels:
    by_row: dict[int, str | None]
    unmatched: int  # how many that were given in this file fit none of its rows


class TableMemory:
    """The `note_…` methods only queue a change, so the window's thread may call them. `save` writes the queue."""

    def __init__(self, store: Store, task: Task) -> None:
        self._store, self._task = store, task
        self._tables = f"tables/{task.name}"  # each file's column choices, under its path
        self._labels = f"row labels/{task.name}"  # under the rows' keys
        self._logs = f"logs/{task.name}"  # the keys of each log's opening rows, under the log's key
        self._blanks = f"blank rows/{task.name}"  # their label, under the log's key
        self._unsaved: deque[Callable[[], None]] = deque()
        self._saving = threading.Lock()

    def note_labels(self, keys: np.ndarray, before: TableSource, after: TableSource) -> None:
        """Both sources label the rows that have these keys."""
        self._unsaved.append(partial(self._save_opening, keys))
        if before.labels != after.labels:
            self._unsaved.append(partial(self._save_labels, keys, before, after))
        if before.label != after.label:
            self._unsaved.append(partial(self._save_blank_label, keys, after.label))

    def note_choices(self, before: TableChoices, source: TableSource) -> None:
        self._unsaved.append(partial(self._save_choices, before, source))

    def save(self) -> None:
        """Write the noted changes in order. One that fails stays in the queue for the next time."""
        with self._saving:
            while self._unsaved:
                self._unsaved[0]()
                self._unsaved.popleft()

    def keep_listed(self, records: Sequence[Record]) -> None:
        """Remember any labelled table that an earlier release kept only in the list of open ones."""
        known = self._store.section(self._tables)
        unknown = {
            record["path"]: record for record in records if record["labels"] and record["path"] not in known
        }
        if unknown:
            self._store.put(self._tables, unknown)

    def with_choices(self, source: TableSource) -> TableSource:
        """With the choices that were made for this file, here or before it moved, for columns that it still has."""
        self.save()
        record = self._record_of(source.path)
        choices = TableChoices.parse(record["choices"]) if record else source.choices
        return replace(source, choices=_for_present_columns(choices, source.open()))

    def with_labels(self, source: TableSource) -> TableSource:
        """With the labels that were given to the rows which the file holds now."""
        self.save()
        table = source.open()
        keys = row_keys(table)
        labels = self._adopt_numbered_labels(source, keys) | self._match_labels(table).by_row
        label = self._store.get(self._blanks, self.log_key_of(keys))
        return replace(source, labels=tuple(labels.items()), label=label).tied_to(keys)

    def log_key_of(self, keys: np.ndarray) -> str:
        """The key for what holds for a whole log, such as its labels' roles. It reads the workspace.

        `keys` are those of the log's rows. A log stays the same while it holds most of the rows that it opened with.
        """
        openings = self._store.section(self._logs)
        opening_keys = np.array([key for opening in openings.values() for key in opening], np.uint64)
        present = set(keys[np.isin(keys, opening_keys)].tolist())
        for name, opening in openings.items():
            missing = len(set(opening) - present)
            if missing < len(opening) and missing <= max(1, EDITED_SHARE * len(opening)):
                return name
        name = log_key(keys)
        is_taken = name in openings  # by another log with the same first row
        return digest_of_rows(keys, OPENING_ROWS) if is_taken else name

    def unmatched_labels(self, source: TableSource) -> int:
        """How many labels were given in this file to rows that it no longer holds. It reads the file."""
        self.save()
        return self._match_labels(source.open()).unmatched

    def unmatched_notice(self, source: TableSource) -> str:
        """What to tell the user of the `unmatched_labels`. It is empty if there are none."""
        count = self.unmatched_labels(source)
        if not count:
            return ""
        return Message.counted(
            "{count:,} label given earlier in {name} matches none of its present rows. "
            "It is kept, and comes back if its row does.",
            "{count:,} labels given earlier in {name} match none of its present rows. "
            "They are kept, and come back if their rows do.",
            count,
            name=source.path.name,
        )

    def _match_labels(self, table: Log) -> _MatchedLabels:
        """Labels go to the rows that have their keys. Those of this file that are left over go by their marks."""
        keys, stored = row_keys(table), self._store.section(self._labels)
        rows = np.flatnonzero(np.isin(keys, np.fromiter(map(int, stored), np.uint64)))
        by_key = {row: stored.pop(str(keys[row])) for row in rows.tolist()}
        references = {entry.get("path", "") for entry in stored.values()}
        of_this_file = {reference for reference in references if self._refers_to(reference, table.path)}
        left_over = [entry for entry in stored.values() if entry.get("path") in of_this_file]
        marked = [entry for entry in left_over if entry["marks"]]
        lost = [entry for entry in left_over if not entry["marks"]]
        by_marks = {}
        marked_rows = find_rows(table, [RowMarks(**entry["marks"]) for entry in marked])
        for entry, row in zip(marked, marked_rows, strict=True):
            if row is None:
                lost.append(entry)
            else:
                by_marks[row] = entry
        return _MatchedLabels(
            {row: entry["label"] for row, entry in (by_marks | by_key).items()},
            sum(entry["label"] is not None for entry in lost),
        )

    def _refers_to(self, reference: str, path: Path) -> bool:
        """Whether a stored path is this file's, or was before the file moved."""
        old_path = self._store.folder / reference
        has_moved = old_path.name == path.name and not old_path.exists()
        return has_moved or reference == self._store.reference(path)

    def _record_of(self, path: Path) -> Record | None:
        records = self._store.section(self._tables)
        if record := records.get(self._store.reference(path)):
            return record
        moved = (
            record for reference, record in reversed(records.items()) if self._refers_to(reference, path)
        )
        return next(moved, None)

    def _adopt_numbered_labels(self, source: TableSource, keys: np.ndarray) -> dict[int, str | None]:
        """Earlier releases stored labels by row number. They pass, once, to the rows that the file holds now."""
        record = self._record_of(source.path)
        numbered = dict(record["labels"]) if record else {}
        if record is None or not numbered or max(numbered) >= len(keys):  # a shorter log is a different one
            return {}
        entries = self._entries(source, keys, numbered)
        with suppress(InputError):  # a workspace that cannot be written still opens
            self._store.revise(self._labels, lambda stored: entries | stored)
            self._store.put(self._tables, {record["path"]: record | {"labels": []}})
        return numbered

    def _save_opening(self, keys: np.ndarray) -> None:
        """Once for each log, and again while a short one grows."""
        name, opening = self.log_key_of(keys), keys[:OPENING_ROWS].tolist()
        if len(opening) > len(self._store.get(self._logs, name, [])):
            self._store.put(self._logs, {name: opening})

    def _save_blank_label(self, keys: np.ndarray, label: str | None) -> None:
        self._store.put(self._blanks, {self.log_key_of(keys): label})

    def _save_labels(self, keys: np.ndarray, before: TableSource, after: TableSource) -> None:
        withdrawn = dict(before.labels).keys() - dict(after.labels).keys()
        given = dict(set(after.labels) - set(before.labels))
        removals = {str(keys[row]): None for row in withdrawn}
        self._store.put(self._labels, removals | self._entries(after, keys, given))

    def _entries(
        self, source: TableSource, keys: np.ndarray, labels: Mapping[int, str | None]
    ) -> dict[str, Record]:
        """A label of None is stored too: it takes away the label that the file gives the row."""
        path = self._store.reference(source.path)
        marks = self._marks(source, keys, np.fromiter(labels, int))
        return {
            str(keys[row]): {"label": label, "path": path, "marks": vars(marks[place]) if marks else None}
            for place, (row, label) in enumerate(labels.items())
        }

    def _marks(self, source: TableSource, keys: np.ndarray, rows: np.ndarray) -> list[RowMarks] | None:
        """None if the rows have no times, or if the file no longer holds them where they had these keys."""
        with suppress(InputError):
            table = source.open()
            if len(rows) and rows.max() < table.height and (row_keys(table)[rows] == keys[rows]).all():
                return marks_of(table, rows, plan_schema(self._task, source, table).choices.asset)
        return None

    def _save_choices(self, before: TableChoices, source: TableSource) -> None:
        fresh = source_record(source.without_labels(), self._store)

        def change(records: dict[str, Record]) -> dict[str, Record]:
            record = records.get(fresh["path"], fresh)
            stored, old, new = record["choices"], before.given(), source.choices.given()
            choices = merged(stored, old, new)
            for name in _NAME_LISTS:
                choices[name] = merged_names(stored.get(name, ()), old.get(name, ()), new.get(name, ()))
            return records | {fresh["path"]: record | {"choices": choices}}

        self._store.revise(self._tables, change)


def _for_present_columns(choices: TableChoices, table: Log) -> TableChoices:
    present: Record = {}
    for name, value in choices.given().items():
        if name in _NAME_LISTS:
            present[name] = tuple(filter(table.find, value))
        elif value == "" or table.find(value):
            present[name] = value
    return TableChoices.parse(present)
