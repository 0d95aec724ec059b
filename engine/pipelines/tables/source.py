"""A table as the user gave it: the file, how to read it, and what its columns are for."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from engine.core.files import FileState, Revision, quick_digest
from engine.data.options import ImportOptions
from engine.data.provenance import is_simulated
from engine.data.table import Log
from engine.data.table_files import tables_in
from engine.errors import InputError
from engine.messages import Message
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.exports.interfaces import with_interfaces_as_devices
from engine.pipelines.tables.exports.opening import open_exports
from engine.pipelines.tables.failed_polls import with_failed_polls_blank
from engine.pipelines.tables.row_keys import digest_of_rows, row_keys


@dataclass(frozen=True)
class TableSource:
    path: Path  # a file, or a folder whose tables are one log
    options: ImportOptions = field(default_factory=ImportOptions)
    choices: TableChoices = field(default_factory=TableChoices)
    label: str | None = None  # for every row that has none
    labels: tuple[tuple[int, str | None], ...] = ()  # rows' positions, and labels in place of the file's
    # The count and the digest of the rows that the labels were given to.
    labelled_rows: tuple[int, str] | None = None
    companions: tuple[Path, ...] = ()  # further files or folders of the same log

    @classmethod
    def joined(cls, sources: Sequence["TableSource"]) -> "TableSource":
        """All as one log, which is read as the first is."""
        first, *others = sources
        if others and any(source.labels for source in sources):
            raise InputError(Message("Tables whose rows were labelled one by one cannot be joined."))
        more = (path for source in others for path in (source.path, *source.companions))
        return replace(first, companions=(*first.companions, *more))

    @property
    def files(self) -> list[Path]:
        """It looks into folders."""
        paths = (self.path, *self.companions)
        return [
            *dict.fromkeys(file for path in paths for file in (tables_in(path) if path.is_dir() else [path]))
        ]

    @property
    def name(self) -> str:
        if not self.companions:
            return self.path.name
        return Message("{name} and {count:,} more", name=self.path.name, count=len(self.companions))

    @property
    def simulated(self) -> bool:
        return any(map(is_simulated, self.files))

    def revision(self) -> Revision:
        files = self.files
        if not files:
            raise InputError(Message("There is no table in this folder."), self.path)
        return (
            Revision.of(self.path)
            if files == [self.path]
            else Revision(self.path, tuple(map(FileState.of, files)))
        )

    def digest(self) -> str:
        """Identifies the files' content."""
        first, *others = digests = [quick_digest(file) for file in self.files]
        return (
            hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()[: len(first)] if others else first
        )

    def open(self) -> Log:
        return open_exports(self.revision(), self.options, self.choices)

    def open_for(self, task: Task) -> Log:
        """As the task takes it. In a forecast's table, a word among numbers remains an error."""
        table = self.open()
        if task.kind is not TaskKind.LOG:
            return table
        return with_failed_polls_blank(with_interfaces_as_devices(table, self.choices), self.choices)

    def tied_to(self, keys: np.ndarray) -> "TableSource":
        """This source, whose labels hold only while the file begins with the rows that have these `row_keys`."""
        count = len(keys) - 1  # the last row may have been half written
        return replace(self, labelled_rows=(count, digest_of_rows(keys, count)))

    def without_labels(self) -> "TableSource":
        return TableSource(self.path, self.options, self.choices, companions=self.companions)

    def row_labels(self, table: Log, target: str | None) -> pl.Series:
        """Each row's label, or null: the user's, else the one in the column `target`, else this source's `label`."""
        self._refuse_changed_rows(table)
        labels = table.text(target) if target else pl.repeat(None, table.height, dtype=pl.String, eager=True)
        if edits := [(row, label) for row, label in self.labels if row < table.height]:
            labels = labels.clone().scatter(
                [row for row, _ in edits], pl.Series([label for _, label in edits], dtype=pl.String)
            )
        return labels.fill_null(self.label) if self.label else labels

    def _refuse_changed_rows(self, table: Log) -> None:
        if not self.labelled_rows or not (self.labels or self.label):
            return
        count, digest = self.labelled_rows
        if digest_of_rows(row_keys(table), count) != digest:
            reason = Message(
                "The file has changed since its rows were labelled. Choose it again as the "
                "table to train on, and the rows that are still in it keep their labels."
            )
            raise InputError(reason, self.path)
