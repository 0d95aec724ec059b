"""A table that is open in the window, with its labels and the use of its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from engine.core.files import Revision
from engine.data.table import Log
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.row_keys import row_keys
from engine.pipelines.tables.schema import Schema, plan_schema
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.workspace.saved_lists import Purpose

MOST_LISTED_LABELS = 200  # no model learns more classes


@dataclass(frozen=True)
class ColumnUse:
    """A column that could be a feature."""

    name: str
    is_used: bool
    reason: str = ""  # why it was left out without being asked


@dataclass(frozen=True, eq=False)
class LoadedTable:
    source: TableSource
    table: Log
    revision: Revision  # of the file, when it was read
    schema: Schema | None  # only a table to train on has one
    opened_as: TableSource  # the source before any label was changed here
    # Only a table of classes to train on has these.
    given_labels: pl.Series | None = None  # by the file or by the user; blank where neither gave one
    keys: np.ndarray | None = None  # of the rows
    log_key: str = ""  # what the workspace knows the whole log by
    notice: str = ""  # for the user, on labels that were given earlier and match no row now

    @classmethod
    def of(cls, task: Task, source: TableSource, purpose: Purpose, progress: Progress) -> "LoadedTable":
        """Read the whole file."""
        log = source.open_for(task)
        revision = source.revision()
        schema = plan_schema(task, source, log) if purpose == "train" else None
        table = log.typed_in_full(progress)
        if schema is None or task.kind is TaskKind.FORECAST:
            return cls(source, table, revision, schema, source)
        labels = replace(source, label=None).row_labels(log, schema.choices.target)
        keys = row_keys(log)
        source = source.tied_to(keys)
        return cls(source, table, revision, schema, source, labels, keys)

    @cached_property
    def row_labels(self) -> pl.Series | None:
        """As training takes them: blank rows have the source's label, if it has one."""
        if self.given_labels is None or not self.source.label:
            return self.given_labels
        return self.given_labels.fill_null(self.source.label)

    @property
    def caption(self) -> str:
        name, rows = self.source.name, self.table.frame.height
        if self.source.simulated:
            return Message.counted(
                "{name}, {count:,} row (simulated)", "{name}, {count:,} rows (simulated)", rows, name=name
            )
        return Message.counted("{name}, {count:,} row", "{name}, {count:,} rows", rows, name=name)

    @property
    def labels(self) -> list[str]:
        """The different labels, in the order in which they first occur."""
        if self.row_labels is None:
            return []
        labels = self.row_labels.drop_nulls().unique(maintain_order=True).head(MOST_LISTED_LABELS)
        return [label for label in labels if label != UNKNOWN]

    def labelled(self, rows: Sequence[int], label: str | None) -> "LoadedTable":
        assert self.given_labels is not None
        labels = dict(self.source.labels) | dict.fromkeys(rows, label)
        return replace(
            self,
            source=replace(self.source, labels=tuple(labels.items())),
            given_labels=self.given_labels.clone().scatter(list(rows), label),
        )

    def with_blanks_labelled(self, label: str | None) -> "LoadedTable":
        return replace(self, source=replace(self.source, label=label))

    def column_uses(self) -> list[ColumnUse]:
        """Those that were left out without being asked come first."""
        assert self.schema
        schema, used = self.schema, {*self.schema.numbers, *self.schema.categories}
        left_out = [ColumnUse(name, False, reason) for name, reason in schema.left_out.items()]
        names = [name for name in self.table.frame.columns if name in used or name in schema.choices.ignore]
        return left_out + [ColumnUse(name, name in used) for name in names]

    def with_columns_used(self, changes: Mapping[str, bool]) -> TableSource:
        """The source to open so that each of these columns is, or is not, a feature."""
        choices = self.source.choices
        ignore = [name for name in choices.ignore if name not in changes]
        keep = [name for name in choices.keep if name not in changes]
        for name, is_used in changes.items():
            (keep if is_used else ignore).append(name)
        return replace(self.source, choices=choices.changed(ignore=tuple(ignore), keep=tuple(keep)))
