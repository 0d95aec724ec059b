"""The controller of a task whose input is a table: one to train on, and one to diagnose."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine import api
from engine.controllers.controller import TaskController
from engine.controllers.event import Event
from engine.controllers.job import Job, JobKind, OpaqueJob
from engine.controllers.outcomes import Outcome
from engine.controllers.requests import ReportSubject
from engine.controllers.table_conditions import TableCondition
from engine.controllers.wording import relabelling_text
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message, sentences
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.tasks.registry import get_pipeline
from engine.workspace.loaded_table import LoadedTable
from engine.workspace.saved_lists import PURPOSES, Purpose
from engine.workspace.saved_tables import SavedTables
from engine.workspace.store import Store


class TableController(TaskController[TableSource, TableDiagnosis]):
    """Labels belong to the table to train on. They are kept in the workspace, and the file is never changed."""

    def __init__(self, task: Task, store: Store | None = None) -> None:
        super().__init__(task, store)
        self.tables: dict[Purpose, LoadedTable] = {}
        self.condition: TableCondition | None = None  # of the batch
        self.measured: Event[[]] = Event()  # it has come, with no model
        self._saved_tables = SavedTables(self._saved)
        self.opened: Event[[Purpose, bool]] = Event()  # a table; and whether its file was not open before
        self.labels_changed: Event[[]] = Event()  # and nothing else has, so `changed` is not emitted

    def sources(self, purpose: Purpose) -> list[TableSource]:
        return [self.tables[purpose].source] if purpose in self.tables else []

    @property
    def labels(self) -> list[str]:
        return self.tables["train"].labels if self.has("train") else []

    @property
    def main_table(self) -> LoadedTable | None:
        """The table to train on, or else the one to diagnose."""
        return self.tables.get("train") or self.tables.get("diagnose")

    @property
    def batch(self) -> Purpose:
        """With no model, the table to train on is measured if it is the only one, or the one last opened."""
        is_latest = self.last_added_to == "train" or not self.has("diagnose")
        return "train" if self.model is None and self.has("train") and is_latest else "diagnose"

    @property
    def can_report(self) -> bool:
        return super().can_report or self.condition is not None

    @property
    def diagnosis(self) -> TableDiagnosis | None:
        return self.results.diagnoses[0] if self.results else None

    def row_caption(self, row: int) -> str:
        """Names a row of the table to diagnose. `row` counts from 0."""
        return Message("Row {number:,} of {table}", number=row + 1, table=self.tables["diagnose"].caption)

    @property
    def _roles_scope(self) -> str:
        """Roles hold for one log: the label 1 may mean "up" in this one, and "failed" in the next."""
        log_key = self.tables["train"].log_key if self.has("train") else ""
        return f"{self.task.name}/{log_key}" if log_key else self.task.name

    # The tables

    def add_data(self, paths: Sequence[Path], purpose: Purpose) -> Job[LoadedTable]:
        """Several files, or a folder, are one table."""
        opening = self._opening(paths[0], purpose, partial(self._saved_tables.open, paths, purpose))

        def note_purpose(_: LoadedTable) -> None:
            self.last_added_to = purpose

        return opening.then(note_purpose)

    def choose_column(self, choice: str, column: str) -> Job[LoadedTable]:
        """Say which column of the table to train on is the target, say. `choice` is a field of `TableChoices`."""
        source = self.tables["train"].source
        return self._reopen(replace(source, choices=source.choices.changed(**{choice: column})))

    def use_columns(self, changes: Mapping[str, bool]) -> Job[LoadedTable]:
        """Say of each of these columns whether it is a feature."""
        return self._reopen(self.tables["train"].with_columns_used(changes))

    def clear_data(self) -> None:
        self.history.forget()
        for purpose in PURPOSES:
            self._put(purpose, None)
            self._save(purpose)
        self.changed.emit()

    def _reopen(self, source: TableSource) -> Job[LoadedTable]:
        return self._opening(source.path, "train", partial(self._saved_tables.open_to_train, source))

    def _opening(
        self, path: Path, purpose: Purpose, read: Callable[[Progress], LoadedTable]
    ) -> Job[LoadedTable]:
        def land(loaded: LoadedTable) -> None:
            is_new = path not in self.input_paths
            if purpose == "train":
                self.history.forget()  # its steps hold the table as it was
            self._put(purpose, loaded)
            self._save(purpose)
            self.changed.emit()
            self.opened.emit(purpose, is_new)
            if notice := sentences(*loaded.table.notes, loaded.notice):
                self.noticed.emit(notice)

        return Job(read, land, Message("Opening {name}", name=path.name))

    def _put(self, purpose: Purpose, loaded: LoadedTable | None) -> None:
        if purpose == "train" and loaded:
            self._saved_tables.note_changes(self.tables.get("train"), loaded)
        earlier_scope = self._roles_scope
        measured = self.condition.assessed.source.path if self.condition else None
        is_same_file = purpose == "train" and loaded is not None and loaded.source.path == measured
        if purpose == "diagnose" or not (self.model or is_same_file):
            self.condition = None
        if loaded:
            self.tables[purpose] = loaded
        else:
            self.tables.pop(purpose, None)
        if self._roles_scope != earlier_scope:
            self.roles = self._saved.roles(self._roles_scope)
        if purpose == "diagnose":
            self.results = None

    def _data_saver(self, purpose: Purpose) -> Callable[[], None]:
        return partial(self._saved_tables.save, purpose, self.sources(purpose))

    def _restore_data(self, purpose: Purpose) -> Job[LoadedTable | None]:
        def land(stored: LoadedTable | None) -> None:
            if stored and not self.has(purpose):
                self._put(purpose, stored)
                self.changed.emit()
                if stored.notice:
                    self.noticed.emit(stored.notice)

        return Job(partial(self._saved_tables.restore, purpose), land)

    # Labels

    def label(self, shown: Purpose, rows: Sequence[int], label: str | None) -> bool:
        """Label rows of the table on show, and return whether that was done."""
        before, on_show = self.tables.get("train"), self.tables.get(shown)
        if not (before and on_show and on_show.source.path == before.source.path):
            self.noticed.emit(
                Message("Rows are labelled in the table to train on. Choose this table there first.")
            )
            return False
        if not rows or before.row_labels is None:
            return False
        self._relabel(before.labelled(rows, label))
        if len(rows) == 1:
            subject = Message("row {number:,}", number=rows[0] + 1)
        else:
            subject = Message.counted("{count:,} row", "{count:,} rows", len(rows))
        replaced = before.row_labels.gather(list(rows)).unique(maintain_order=True)
        self.relabelled.emit(relabelling_text(subject, replaced, label))
        return True

    def label_blanks(self, label: str | None) -> None:
        """The label for every row to train on that has none. With None they stay unlabelled."""
        if loaded := self.tables.get("train"):
            self._relabel(loaded.with_blanks_labelled(label))

    def label_blanks_healthy(self) -> None:
        self.label_blanks(self.task.healthy_label)

    def _relabel(self, relabelled: LoadedTable) -> None:
        def put(loaded: LoadedTable) -> None:
            self._put("train", loaded)
            self._save("train")
            self.labels_changed.emit()

        self.history.do(partial(put, relabelled), partial(put, self.tables["train"]))

    # Training and diagnosing

    def as_normal(self, shown: Purpose, rows: Sequence[int]) -> list[TableSource]:
        """For `learn_normal`: the selected rows of the table on show or, unless several are selected, all."""
        loaded = self.tables.get(shown) or next(iter(self.tables.values()))
        source, target = loaded.source, loaded.schema.choices.target if loaded.schema else None
        ignored = (*source.choices.ignore, target) if target else source.choices.ignore
        source = replace(source, choices=source.choices.changed(target="", ignore=ignored))
        if len(rows) > 1:
            return [replace(source, label=UNKNOWN, labels=tuple((row, HEALTHY) for row in rows))]
        if self._marks_faults(loaded):
            raise InputError(
                Message(
                    "This table has rows labelled as faults. Select the healthy rows first, or press Train."
                )
            )
        return [replace(source, label=HEALTHY)]

    def _marks_faults(self, loaded: LoadedTable) -> bool:
        """Whether there are several labels, or a fault's, or one that is not healthy and stands among blanks."""
        labels = loaded.labels
        if len(labels) != 1 or loaded.row_labels is None:
            return len(labels) > 1
        return self.means_fault(labels[0]) or (
            loaded.row_labels.has_nulls() and not self.means_healthy(labels[0])
        )

    def diagnose(self, on_result: Callable[[object], None] | None = None) -> OpaqueJob:
        """With no model, the table is compared with the user's limits alone."""
        if self.model:
            return super().diagnose(on_result)
        assess = partial(TableCondition.of, self.task, None, self.tables[self.batch], self.limits)
        return Job(assess, self._show_condition, Message("Measuring"), JobKind.MEASURING)

    def _show_condition(self, condition: TableCondition) -> None:
        self.condition = condition
        self.measured.emit()

    def _forget_conditions(self) -> None:
        self.condition = None

    def _diagnoser(
        self, model: Model, on_result: Callable[[object], None] | None = None
    ) -> Callable[[Progress], Outcome[TableSource, TableDiagnosis]]:
        task, shown, limits = self.task, self.tables["diagnose"], self.limits

        def land(condition: TableCondition, reloaded: LoadedTable | None) -> None:
            if reloaded:
                self._put("diagnose", reloaded)
            self.condition = condition

        def diagnose(progress: Progress) -> Outcome[TableSource, TableDiagnosis]:
            condition = TableCondition.of(task, model, shown, limits, progress)
            results = get_pipeline(task.name).collect(model, [condition.assessed.diagnosis])
            _ = results.evaluation  # cached from now on
            has_same_length = len(results.diagnoses[0].rows) == shown.table.frame.height
            if has_same_length and shown.revision.is_current():
                return Outcome(results, partial(land, condition, None))
            # New verdicts must not be shown beside the rows that the file used to hold.
            reloaded = LoadedTable.of(task, shown.source, "diagnose", progress.silent())
            return Outcome(results, partial(land, replace(condition, caption=reloaded.caption), reloaded))

        return diagnose

    def report(self, path: Path, subject: ReportSubject) -> OpaqueJob:
        """With no model it is on the table's condition, as the file is now."""
        if self.model or not self.condition:
            return super().report(path, subject)
        name, source, limits = self.task.name, self.condition.assessed.source, self.condition.limits
        return self.write(
            path, lambda out: api.report_assessments(api.assess(name, [source], limits=limits), out)
        )
