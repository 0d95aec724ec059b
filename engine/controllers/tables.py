"""The controller of a task whose input is a table: training, diagnosing and reporting."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine import api
from engine.controllers.job import Job, JobKind, OpaqueJob
from engine.controllers.open_tables import OpenTables
from engine.controllers.outcomes import Outcome
from engine.controllers.requests import ReportSubject, Results
from engine.controllers.table_conditions import TableCondition
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.tasks.registry import get_pipeline
from engine.workspace.loaded_table import LoadedTable
from engine.workspace.saved_lists import Purpose


class TableController(OpenTables):
    @property
    def can_go_live(self) -> bool:
        """A log is searched with no model."""
        return super().can_go_live or self.task.kind is TaskKind.LOG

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
        """With no model, a log is searched for incidents, and any table is compared with the user's limits."""
        if self.model:
            return super().diagnose(on_result)
        assess = partial(TableCondition.of, self.task, None, self.tables[self.batch], self.limits)
        return Job(assess, self._show_condition, Message("Measuring"), JobKind.MEASURING)

    def _show_condition(self, condition: TableCondition) -> None:
        self.condition, self._searched = condition, condition.incidents
        self.measured.emit()

    def _forget_conditions(self) -> None:
        self.condition = None
        if not self._is_searched(self.tables.get("train")):
            self._searched = None

    def _diagnoser(
        self, model: Model, on_result: Callable[[object], None] | None = None
    ) -> Callable[[Progress], Outcome[TableSource, TableDiagnosis]]:
        task, shown, limits = self.task, self.tables["diagnose"], self.limits

        def land(condition: TableCondition, reloaded: LoadedTable | None) -> None:
            if reloaded:
                self._put("diagnose", reloaded)
            self.condition, self._searched = condition, condition.incidents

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
        """With no model's results, it is on a log's incidents or, where there are limits, on the table's condition."""
        log, condition = self.incidents, self.condition
        if log and not log.model and isinstance(subject, Results) and not (condition and condition.limits):
            return self.write(path, partial(api.report_incidents, log))
        if self.model or not condition:
            return super().report(path, subject)
        name, source = self.task.name, log.source if log else condition.assessed.source
        return self.write(
            path, lambda out: api.report_assessments(api.assess(name, [source], limits=condition.limits), out)
        )
