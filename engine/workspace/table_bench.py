"""One table task's two tables, its model and its results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from engine.core.formatting import Cell, counted, percent
from engine.data.table import Table
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN, Verdicts
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.pipeline import TablePredictions
from engine.pipelines.tables.row_keys import log_key, row_keys
from engine.pipelines.tables.schema import Schema, plan_schema
from engine.pipelines.tables.source import TableChoices, TableSource
from engine.progress import Progress
from engine.workspace.bench import Bench, Purpose
from engine.workspace.memory import import_choices
from engine.workspace.merging import Record
from engine.workspace.records import source_from, source_record
from engine.workspace.table_memory import TableMemory

LISTED_LABELS = 200


@dataclass(frozen=True, eq=False)
class LoadedTable:
    source: TableSource
    table: Table
    schema: Schema | None  # only a table to train on has one
    opened_as: TableSource  # the source before any label was changed here
    # Only a table of classes to train on has these.
    given_labels: pl.Series | None = None  # by the file or by the user; blank where neither gave one
    keys: np.ndarray | None = None  # of the rows

    @classmethod
    def of(cls, task: Task, source: TableSource, purpose: Purpose, progress: Progress) -> "LoadedTable":
        columns = source.open()
        schema = plan_schema(task, source, columns) if purpose == "train" else None

        def shown(name: str) -> pl.Series:
            try:
                return columns.typed(name)
            except InputError:  # it matters only if the column is used, and is reported then
                return columns.text(name)

        frame = pl.DataFrame([shown(name) for name, _ in progress.each(columns.names)])
        table = Table(source.path, frame, columns.named.understood)
        if schema is None or task.kind is TaskKind.FORECAST:
            return cls(source, table, schema, source)
        labels = replace(source, label=None).row_labels(columns, schema.choices.target)
        keys = row_keys(columns)
        source = source.tied_to(keys)
        return cls(source, table, schema, source, labels, keys)

    @cached_property
    def row_labels(self) -> pl.Series | None:
        """As training takes them: blank rows have the source's label, if it has one."""
        if self.given_labels is None or not self.source.label:
            return self.given_labels
        return self.given_labels.fill_null(self.source.label)

    @property
    def caption(self) -> str:
        return (
            f"{self.source.path.name}, {counted(self.table.frame.height, 'row')}"
            + " (simulated)" * self.source.simulated
        )

    @property
    def labels(self) -> list[str]:
        found = (
            ()
            if self.row_labels is None
            else self.row_labels.drop_nulls().unique(maintain_order=True).head(LISTED_LABELS)
        )
        return [label for label in found if label != UNKNOWN]

    def labelled(self, rows: Sequence[int], label: str | None) -> "LoadedTable":
        assert self.given_labels is not None
        source = replace(
            self.source, labels=tuple((dict(self.source.labels) | dict.fromkeys(rows, label)).items())
        )
        return replace(self, source=source, given_labels=self.given_labels.clone().scatter(list(rows), label))

    def with_blanks_labelled(self, label: str | None) -> "LoadedTable":
        return replace(self, source=replace(self.source, label=label))

    def listing(self) -> list[tuple[str, bool, str]]:
        """Each column that could be a feature, whether it is one, and why not. Those left out come first."""
        assert self.schema
        schema, used = self.schema, {*self.schema.numbers, *self.schema.categories}
        names = [name for name in self.table.frame.columns if name in used or name in schema.choices.ignore]
        return [(name, False, reason) for name, reason in schema.left_out.items()] + [
            (name, name in used, "") for name in names
        ]

    def with_columns_used(self, changes: Mapping[str, bool]) -> TableSource:
        choices = self.source.choices
        ignore, keep = (
            [name for name in names if name not in changes] for names in (choices.ignore, choices.keep)
        )
        for name, used in changes.items():
            (keep if used else ignore).append(name)
        return replace(self.source, choices=choices.changed(ignore=tuple(ignore), keep=tuple(keep)))


@dataclass
class TableBench(Bench):
    tables: dict[Purpose, LoadedTable] = field(default_factory=dict)
    results: TablePredictions | None = None

    def sources(self, purpose: Purpose) -> list[TableSource]:
        return [self.tables[purpose].source] if purpose in self.tables else []

    @property
    def labels(self) -> list[str]:
        return self.tables["train"].labels if self.has("train") else []

    @cached_property
    def _memory(self) -> TableMemory:
        return TableMemory(self.store, self.task)

    @property
    def _roles_key(self) -> str:
        """Roles hold for one log: the label 1 may mean "up" in this one, and "failed" in the next."""
        keys = self.tables["train"].keys if self.has("train") else None
        return self.task.name if keys is None else f"{self.task.name}/{log_key(keys)}"

    def put(self, purpose: Purpose, loaded: LoadedTable | None) -> None:
        if purpose == "train" and loaded:
            self._note_changes(self.tables.get("train"), loaded)
        roles_key = self._roles_key
        self.tables = {own: table for own, table in (self.tables | {purpose: loaded}).items() if table}
        if self._roles_key != roles_key:
            self.roles = dict(self._seen_roles.get(self._roles_key, {}))
        if purpose == "diagnose":
            self.results = None

    @property
    def main_table(self) -> LoadedTable | None:
        """The table to train on, or else the one to diagnose."""
        return self.tables.get("train") or self.tables.get("diagnose")

    def records(self, purpose: Purpose) -> Callable[[], list[Record]]:
        sources = self.sources(purpose)
        return lambda: [{"source": source_record(source.without_labels(), self.store)} for source in sources]

    def source_for(self, path: Path, purpose: Purpose) -> TableSource:
        """With the labels and columns that it had. It reads the file, so it is no job for the window's thread."""
        source = TableSource(path, import_choices(path))
        return self._recalled(source) if purpose == "train" else source

    def with_labels(self, source: TableSource) -> TableSource:
        """With the labels that any console has given to the rows which the file holds now."""
        return self._memory.with_labels(source) if self.task.kind is not TaskKind.FORECAST else source

    def stored_data(self, purpose: Purpose, progress: Progress) -> LoadedTable | None:
        records = self.take_up(purpose)
        if not records:
            return None
        source = source_from(records[-1]["source"], self.task, self.store)
        if not source.path.exists():
            raise InputError(
                f"{source.path}: this table has moved. Choose it again, and its labels and columns come back."
            )
        return LoadedTable.of(
            self.task, self._recalled(source) if purpose == "train" else source, purpose, progress
        )

    def _recalled(self, source: TableSource) -> TableSource:
        self._memory.keep_listed([record["source"] for record in self.stored("train")])
        return self.with_labels(self._memory.with_choices(source))

    def _note_changes(self, before: LoadedTable | None, after: LoadedTable) -> None:
        if before and before.opened_as is after.opened_as:
            labelled_as = before.source
        else:
            labelled_as = after.opened_as
            same_file = before and before.source.path == after.source.path
            self._memory.note_choices(
                before.source.choices if before and same_file else TableChoices(), after.source
            )
        if after.keys is not None:
            self._memory.note_labels(after.keys, labelled_as, after.source)

    def _save_list(self, purpose: Purpose, before: dict[str, Record], after: dict[str, Record]) -> None:
        self._memory.save()
        super()._save_list(purpose, before, after)

    def _label_of(self, row: int) -> Cell:
        labels = self.tables["train"].row_labels
        return None if labels is None else labels.item(row)

    def leading_columns(self, purpose: Purpose) -> dict[str, Callable[[int], Cell]]:
        """What to show before a table's own columns: its labels, or the model's answers."""
        labels = self.tables[purpose].row_labels
        if purpose == "train" or not self.results:
            return {} if labels is None else {"Label": self._label_of}
        answers = self.results.diagnoses[0].answers
        if not isinstance(answers, Verdicts):
            numbers = {name.title(): values.item for name, values in answers.columns().items()}
            return numbers | {"Outside the training range": self.results.diagnoses[0].outside.item}
        confidence = answers.confidence
        return {
            "Verdict": lambda row: answers.answers[answers.codes[row]],
            "Confidence %": lambda row: percent(confidence[row]),
        }
