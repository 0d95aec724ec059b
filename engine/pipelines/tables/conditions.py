"""A table's condition, device by device: from a model's incidents, and from the user's limits on its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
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
from engine.data.timestamps import EPOCH_SECONDS
from engine.errors import InputError
from engine.evaluation.estimates import Estimates
from engine.evaluation.verdicts import NO_SIGNAL
from engine.messages import Message, printable
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.model_findings import condition_by_model, finding_of_verdict, with_model
from engine.pipelines.pipeline import Assessed
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.ordering import timeline_of
from engine.pipelines.tables.source import TableSource
from engine.pipelines.tables.suggestions import complete_choices
from engine.progress import Progress

PREDICTION = Quantity("prediction", Message("Predicted rate"), worse_when=None)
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

    @classmethod
    def of(
        cls, task: Task, model: Model | None, source: TableSource, limits: Sequence[Limit], progress: Progress
    ) -> "JudgedTable":
        table, revision = source.open(), Revision.of(source.path)
        if not table.height:
            raise InputError(Message("The table has no rows."), source.path)
        diagnosis = TableDiagnosis.of(task, model, source, progress) if model else None
        if diagnosis:
            table, revision = diagnosis.table, diagnosis.revision  # a live log may have grown meanwhile
            asset = table.find(source.choices.asset or diagnosis.encoder.choices["asset"])
            timeline = diagnosis.rows.timeline
        else:
            choices = complete_choices(task.kind, source.choices, table)
            asset, timeline = choices.asset, timeline_of(table, choices.time, choices.asset)
        answers = diagnosis and diagnosis.answers
        columns = measured_columns(
            table, answers.prediction if isinstance(answers, Estimates) else None, limits
        )
        devices, in_force = table.text(asset) if asset else None, {limit.key: limit for limit in limits}
        return cls(task, table, revision, diagnosis, timeline, devices, columns, in_force)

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
            notes=(*self.table.notes, *self.timeline.notes),
        )
        row = held_against_limits(row, {quantity: values[rows] for quantity, values in self.columns.items()})
        diagnosis = self.diagnosis
        if diagnosis and self.task.kind is TaskKind.LOG:
            by_model = _by_incidents(diagnosis, start, stop)
        else:
            by_model = without_incidents(self.task, self.limits, has_model=diagnosis is not None)
        return replace(row, condition=with_model(row.condition, by_model))


def assess_table(
    task: Task, model: Model | None, source: TableSource, limits: Sequence[Limit], progress: Progress
) -> Assessed[TableSource, TableDiagnosis]:
    """A row for each device, or one for the whole if the table names none."""
    judged = JudgedTable.of(task, model, source, limits, progress)
    rows = []
    for start, stop in pairwise([*np.unique(judged.timeline.first).tolist(), judged.table.height]):
        progress.check()
        rows.append(judged.stretch(start, stop))
    return Assessed(source, tuple(rows), {}, judged.diagnosis, judged.revision)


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


def _by_incidents(diagnosis: TableDiagnosis, start: int, stop: int) -> Condition:
    """Of one device's rows at the places `start` to `stop`, from the incidents that reach into them."""
    incidents, order = diagnosis.incidents, diagnosis.rows.timeline.order
    of_device = np.arange(np.searchsorted(incidents.ends, start), np.searchsorted(incidents.starts, stop))
    findings = []
    for code in np.unique(incidents.codes[of_device]).tolist():
        named = of_device[incidents.codes[of_device] == code]
        extent = Message.counted(
            "The incident lasts from row {first:,} to row {last:,}.",
            "Of {count:,} such incidents, the latest lasts from row {first:,} to row {last:,}.",
            len(named),
            first=order[incidents.starts[named[-1]]] + 1,
            last=order[incidents.ends[named[-1]]] + 1,
        )
        lengths = np.minimum(incidents.ends[named] + 1, stop) - np.maximum(incidents.starts[named], start)
        share = float(np.sum(lengths)) / (stop - start)
        findings.append(
            replace(finding_of_verdict(diagnosis.task, diagnosis.model, code, extent), weight=share)
        )
    return condition_by_model(diagnosis.model, findings)


def without_incidents(task: Task, limits: Mapping[str, Limit], *, has_model: bool) -> Condition:
    """What goes unchecked in a table that has no model, or only a forecast."""
    if has_model:
        needs_limit = Message("The predicted rate has no limit. Set one on {key}.", key=PREDICTION.key)
        return Condition.of([], unchecked=[] if PREDICTION.key in limits else [needs_limit])
    if task.kind is TaskKind.FORECAST:
        advice = Message("No rate was predicted. Train a model, and set a limit on its prediction.")
    else:
        advice = Message(
            "No incidents were looked for. Train a model, for which rows known to be normal are enough."
        )
    return Condition.of([], unchecked=[advice, Message("Only columns that are given a limit are checked.")])


def time_at(timeline: Timeline, place: int) -> datetime | None:
    """None unless the log's times are dates."""
    if timeline.time_s is None or not EPOCH_SECONDS[0] <= timeline.time_s[place] <= EPOCH_SECONDS[1]:
        return None
    return datetime.fromtimestamp(timeline.time_s[place], UTC).replace(tzinfo=None)
