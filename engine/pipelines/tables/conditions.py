"""A table's condition, device by device: from its incidents, and from the user's limits on its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.limit import Level, Limit, at_its_worst, no_such_measurement
from engine.condition.measurement import Quantity
from engine.condition.state import State
from engine.core.files import Revision
from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.evaluation.estimates import Estimates
from engine.evaluation.verdicts import NO_SIGNAL
from engine.messages import Message, printable, sentences
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.model_findings import with_model
from engine.pipelines.pipeline import Assessed
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.incidents.conditions import condition_of
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.ordering import time_at, timeline_of
from engine.pipelines.tables.source import TableSource
from engine.pipelines.tables.suggestions import complete_choices
from engine.progress import Progress

PREDICTION = Quantity("prediction", Message("Predicted rate"), worse_when=None)
DIAGNOSING_SHARE = 0.6  # of the progress bar
LISTED_COLUMNS = 40  # in an error, which must stay readable for a table of thousands


def column_limit(task: Task, name: str, levels: Sequence[Level]) -> Limit:
    """On a column or on a forecast's prediction. Falling levels make a floor, and so does one level on a rate."""
    if task.kind is not TaskKind.FORECAST or name != PREDICTION.key:
        return Limit.from_user(Quantity(name, name, worse_when=None), levels)
    is_lone = sum(level is not None for level in levels) == 1
    return Limit.from_user(replace(PREDICTION, worse_when="low") if is_lone else PREDICTION, levels)


@dataclass(frozen=True, eq=False)
class JudgedTable:
    """A table with a model's answers, of which any stretch of one device's rows can be assessed."""

    task: Task
    table: Log
    revision: Revision
    diagnosis: TableDiagnosis | None
    timeline: Timeline
    devices: pl.Series | None  # each row's
    columns: Mapping[Quantity, np.ndarray]
    limits: Mapping[str, Limit]
    incidents: IncidentLog | None  # a forecast has none

    @classmethod
    def of(
        cls, task: Task, model: Model | None, source: TableSource, limits: Sequence[Limit], progress: Progress
    ) -> "JudgedTable":
        table, revision = source.open_for(task).with_any_rows(), source.revision()
        diagnosis, incidents = None, None
        if model:
            diagnosis = TableDiagnosis.of(task, model, source, progress.portion(0, DIAGNOSING_SHARE))
            table, revision = diagnosis.table, diagnosis.revision  # a live log may have grown meanwhile
            asset, timeline = diagnosis.choices.asset, diagnosis.rows.timeline
            if task.kind is TaskKind.LOG:
                incidents = IncidentLog.of_diagnosis(diagnosis, progress.portion(DIAGNOSING_SHARE, 1))
        else:
            choices = complete_choices(task.kind, source.choices, table)
            asset, timeline = choices.asset, timeline_of(table, choices.time, choices.asset)
            if task.kind is TaskKind.LOG:
                incidents = IncidentLog.of(task, source, table, choices, timeline, progress)
        answers = diagnosis and diagnosis.answers
        columns = measured_columns(
            table, answers.prediction if isinstance(answers, Estimates) else None, limits
        )
        devices, in_force = table.text(asset) if asset else None, {limit.key: limit for limit in limits}
        return cls(task, table, revision, diagnosis, timeline, devices, columns, in_force, incidents)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return self.diagnosis.notes if self.diagnosis else (*self.table.notes, *self.timeline.notes)

    def stretch(self, start: int, stop: int) -> Assessment:
        """Of the rows at these places in the timeline."""
        rows = self.timeline.order[start:stop]
        row = Assessment(
            printable(str(self.revision.path)),
            None,
            None if self.devices is None else self.devices[int(rows[0])],
            time_at(self.timeline, start),
            Condition.of([]),
            limits=self.limits,
            notes=self.notes,
        )
        row = held_against_limits(row, {quantity: values[rows] for quantity, values in self.columns.items()})
        if self.incidents:
            found = condition_of(self.incidents, start, stop)
        else:
            found = of_a_forecast(self.limits, has_model=self.diagnosis is not None)
            row = self._with_the_worst_day_named(row, start, stop)
        return replace(
            row, condition=joined_with_limits(row.condition, found, has_model=self.diagnosis is not None)
        )

    def _with_the_worst_day_named(self, row: Assessment, start: int, stop: int) -> Assessment:
        """In the finding on the predicted rate, where the places are of several days."""
        worst = next((each for each in row.measurements if each.quantity.key == PREDICTION.key), None)
        if worst is None or PREDICTION not in self.columns or stop - start < 2:
            return row
        rates = self.columns[PREDICTION][self.timeline.order[start:stop]]
        if (day := time_at(self.timeline, start + int(np.nanargmin(np.abs(rates - worst.value))))) is None:
            return row
        when = Message("That is for {date}.", date=f"{day:%Y-%m-%d}")
        findings = tuple(
            replace(each, evidence=sentences(each.evidence, when)) if each.key == PREDICTION.key else each
            for each in row.condition.findings
        )
        return replace(row, condition=replace(row.condition, findings=findings))


@dataclass(frozen=True, eq=False)
class AssessedTable(Assessed[TableSource, TableDiagnosis]):
    incidents: IncidentLog | None = None  # of a log, as long as figures are kept

    def without_figures(self) -> "AssessedTable":
        return replace(self, incidents=None, has_figures=False)


def assess_table(
    task: Task, model: Model | None, source: TableSource, limits: Sequence[Limit], progress: Progress
) -> AssessedTable:
    """A row for each device, or one for the whole if the table names none."""
    judged = JudgedTable.of(task, model, source, limits, progress)
    rows = []
    for start, stop in pairwise([*np.unique(judged.timeline.first).tolist(), judged.table.height]):
        progress.check()
        rows.append(judged.stretch(start, stop))
    return AssessedTable(
        source, tuple(rows), {}, judged.diagnosis, judged.revision, incidents=judged.incidents
    )


def measured_columns(
    table: Log, predicted: np.ndarray | None, limits: Sequence[Limit], rows: np.ndarray | slice = slice(None)
) -> dict[Quantity, np.ndarray]:
    """The prediction of a forecast, and each column that has a limit, for the table's `rows`."""
    columns = {} if predicted is None else {PREDICTION: predicted}
    own_keys = [quantity.key for quantity in columns]
    for limit in limits:
        if limit.key in own_keys:
            continue
        if (name := table.find(limit.key)) is None:
            keys = [*own_keys, *(name for name in table.names if table.type_of(name) == "number")]
            raise no_such_measurement(limit.key, keys[:LISTED_COLUMNS]).about(table.path)
        columns[limit.quantity] = table.numbers(name).to_numpy()[rows]
    return columns


def held_against_limits(row: Assessment, columns: Mapping[Quantity, np.ndarray]) -> Assessment:
    """The row with the worst value of each of its device's columns, judged by their limits."""
    measurements, findings, compared_with, unchecked = [], [], [], []
    for quantity, values in columns.items():
        limit, filled = row.limits.get(quantity.key), values[~np.isnan(values)]
        if not len(filled):
            blank = Message("{column} is blank throughout.", column=quantity.title)
            action = Message("Check the source of the data, and its connection.")
            findings.append(Finding(NO_SIGNAL, State.NO_SIGNAL, Message("No values"), blank, action))
            unchecked.append(blank)
            continue
        measurements.append(at_its_worst(quantity, filled, limit))
        if limit:
            findings += filter(None, [limit.finding_in(measurements[-1])])
            compared_with.append(limit.title)
    condition = Condition.of(findings, compared_with, unchecked)
    return replace(row, measurements=tuple(measurements), condition=condition)


def joined_with_limits(by_limits: Condition, found: Condition, *, has_model: bool) -> Condition:
    """Only a model lifts the blind spots of what was `found`."""
    return with_model(by_limits, found) if has_model else Condition.joined([by_limits, found])


def of_a_forecast(limits: Mapping[str, Limit], *, has_model: bool) -> Condition:
    """What goes unchecked in it."""
    if has_model:
        needs_limit = Message("The predicted rate has no limit. Set one on {key}.", key=PREDICTION.key)
        return Condition.of([], unchecked=[] if PREDICTION.key in limits else [needs_limit])
    advice = Message("No rate was predicted. Train a model, and set a limit on its prediction.")
    return Condition.of([], unchecked=[advice, Message("Only columns that are given a limit are checked.")])
