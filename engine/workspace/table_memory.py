"""What the workspace remembers of the tables that were trained on: their rows' labels, and their columns' uses.

A label is stored under its row's key (see `row_keys`), not under a file's name. So it follows a log that grows or
moves, never passes to a different log, and is still there when the old file comes back. Each label is an entry of
its own, so two consoles that label one log keep each other's labels. Column choices are stored by the file's path.
"""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.data.table import Log
from engine.errors import InputError
from engine.model.task import Task
from engine.pipelines.tables.row_keys import log_key, row_keys
from engine.pipelines.tables.source import TableChoices, TableSource
from engine.workspace.merging import Record, merged, merged_names
from engine.workspace.records import source_record
from engine.workspace.store import Store

_NAME_LISTS = ("ignore", "keep")  # the choices that hold several columns


class TableMemory:
    """The `note_…` methods only queue a change, so the window's thread may call them. `save` writes the queue."""

    def __init__(self, store: Store, task: Task) -> None:
        self._store = store
        self._tables, self._labels = f"tables/{task.name}", f"row labels/{task.name}"
        self._blanks = f"blank rows/{task.name}"  # their label, under the log's key
        self._unsaved: deque[Callable[[], None]] = deque()
        self._saving = threading.Lock()

    def note_labels(self, keys: np.ndarray, before: TableSource, after: TableSource) -> None:
        """Both sources label the rows that have these keys."""
        if before.labels != after.labels:
            self._unsaved.append(partial(self._save_labels, keys, before, after))
        if before.label != after.label:
            self._unsaved.append(partial(self._store.put, self._blanks, {log_key(keys): after.label}))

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
        unknown = {own["path"]: own for own in records if own["labels"] and own["path"] not in known}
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
        keys = row_keys(source.open())
        numbered = self._adopt_numbered_labels(source, keys)
        stored = self._store.section(self._labels)
        rows = np.flatnonzero(np.isin(keys, np.fromiter(map(int, stored), np.uint64)))
        labels = numbered | {row: stored[str(keys[row])]["label"] for row in rows.tolist()}
        label = self._store.get(self._blanks, log_key(keys))
        return replace(source, labels=tuple(labels.items()), label=label).tied_to(keys)

    def _record_of(self, path: Path) -> Record | None:
        records = self._store.section(self._tables)
        if record := records.get(self._store.reference(path)):
            return record
        for reference, record in reversed(records.items()):
            old_path = self._store.folder / reference
            if old_path.name == path.name and not old_path.exists():
                return record
        return None

    def _adopt_numbered_labels(self, source: TableSource, keys: np.ndarray) -> dict[int, str | None]:
        """Earlier releases stored labels by row number. They pass, once, to the rows that the file holds now."""
        record = self._record_of(source.path)
        numbered = dict(record["labels"]) if record else {}
        if record is None or not numbered or max(numbered) >= len(keys):  # a shorter log is a different one
            return {}
        with suppress(InputError):  # a workspace that cannot be written still opens
            self._store.revise(self._labels, lambda stored: _entries(keys, numbered) | stored)
            self._store.put(self._tables, {record["path"]: record | {"labels": []}})
        return numbered

    def _save_labels(self, keys: np.ndarray, before: TableSource, after: TableSource) -> None:
        withdrawn = dict(before.labels).keys() - dict(after.labels).keys()
        given = dict(set(after.labels) - set(before.labels))
        self._store.put(self._labels, {str(keys[row]): None for row in withdrawn} | _entries(keys, given))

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


def _entries(keys: np.ndarray, labels: Mapping[int, str | None]) -> dict[str, Record]:
    """A label of None is stored too: it takes away the label that the file gives the row."""
    return {str(keys[row]): {"label": label} for row, label in labels.items()}


def _for_present_columns(choices: TableChoices, table: Log) -> TableChoices:
    present: Record = {}
    for name, value in choices.given().items():
        if name in _NAME_LISTS:
            present[name] = tuple(filter(table.find, value))
        elif value == "" or table.find(value):
            present[name] = value
    return TableChoices.parse(present)
