"""A table as the user gave it: the file, how to read it, and what its columns are for."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from engine.core.settings import Settings, setting
from engine.data.options import ImportOptions
from engine.data.provenance import is_simulated
from engine.data.table import Log, open_log
from engine.errors import InputError
from engine.messages import Message
from engine.pipelines.tables.row_keys import digest_of_rows, row_keys


class TableChoices(Settings):
    """What the columns are for. What is not given is suggested from their names. An empty name means "none"."""

    target: str | None = setting(
        None, Message("Target"), Message("The column to predict. A blank cell marks an unlabelled row.")
    )
    group: str | None = setting(
        None, Message("Group"), Message("Rows with one value here stay together in validation.")
    )
    time: str | None = setting(None, Message("Time"), Message("When each row was logged."))
    asset: str | None = setting(None, Message("Device"), Message("In a log that interleaves several."))
    ignore: tuple[str, ...] = setting((), Message("Ignored"), Message("Columns that are no features."))
    keep: tuple[str, ...] = setting(
        (),
        Message("Kept"),
        Message("Features, although they seem to identify a row or give away the target."),
    )


@dataclass(frozen=True)
class TableSource:
    path: Path
    options: ImportOptions = field(default_factory=ImportOptions)
    choices: TableChoices = field(default_factory=TableChoices)
    label: str | None = None  # for every row that has none
    labels: tuple[tuple[int, str | None], ...] = ()  # rows' positions, and labels in place of the file's
    # The count and the digest of the rows that the labels were given to.
    labelled_rows: tuple[int, str] | None = None

    @property
    def simulated(self) -> bool:
        return is_simulated(self.path)

    def open(self) -> Log:
        if self.path.is_dir():
            raise InputError(Message("This is a folder, and this task needs one table."), self.path)
        return open_log(self.path, self.options)

    def tied_to(self, keys: np.ndarray) -> "TableSource":
        """This source, whose labels hold only while the file begins with the rows that have these `row_keys`."""
        count = len(keys) - 1  # the last row may have been half written
        return replace(self, labelled_rows=(count, digest_of_rows(keys, count)))

    def without_labels(self) -> "TableSource":
        return TableSource(self.path, self.options, self.choices)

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
