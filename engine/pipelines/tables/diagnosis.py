"""A model's answers for the rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from engine.condition.incidents import Incidents, incident_measures
from engine.core.files import Revision, quick_digest
from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.evaluation.estimates import Estimates
from engine.evaluation.metrics import Errors, Evaluation, Scores
from engine.evaluation.verdicts import UNKNOWN, Verdicts
from engine.model.interfaces import Predictor, Regressor, RowClassifier
from engine.model.model import Model, judge
from engine.model.task import Task
from engine.pipelines.tables.dataset import class_codes
from engine.pipelines.tables.encoder import Encoder, encoder_of
from engine.pipelines.tables.export import answer_columns, identifying_columns, with_identity
from engine.pipelines.tables.rows import Rows
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress

Answers = Verdicts | Estimates


def answer(
    encoder: Encoder,
    predictor: Predictor,
    classes: tuple[str, ...],
    rows: Rows,
    places: np.ndarray,
    progress: Progress,
) -> Answers:
    """The one path from rows to answers: validation, files and live logs all take it."""

    def use(features: np.ndarray) -> Answers:
        if isinstance(predictor, Regressor):
            return predictor.estimate(features)
        preference = cast(RowClassifier, predictor).preference
        return judge(predictor, classes, features, np.ones(len(features), bool), preference)

    parts: list[Answers] = []
    done = 0
    for batch in encoder.batches(rows, places, use):
        parts.append(batch)
        progress.update((done := done + len(batch)) / len(places))
    return joined_answers(parts).blanked(~encoder.has_values(rows)[places])


def joined_answers(parts: Sequence[Answers]) -> Answers:
    """End to end. They are all of one type."""
    if isinstance(parts[0], Verdicts):
        return Verdicts.joined(cast(Sequence[Verdicts], parts))
    return Estimates.joined(cast(Sequence[Estimates], parts))


@dataclass(frozen=True, eq=False)
class TableDiagnosis:
    task: Task
    source: TableSource
    table: Log
    model: Model
    rows: Rows
    answers: Answers  # in the table's order
    revision: Revision  # of the input, when it was diagnosed

    @classmethod
    def of(cls, task: Task, model: Model, source: TableSource, progress: Progress) -> "TableDiagnosis":
        table, encoder = source.open(), encoder_of(model)
        revision = Revision.of(source.path)
        given = {role: name for role in ("time", "asset") if (name := getattr(source.choices, role))}
        rows = replace(encoder, choices=encoder.choices | given).read(table)
        answers = answer(
            encoder, model.predictor, model.classes, rows, np.arange(len(rows)), progress.portion(0.3, 1)
        )
        return cls(task, source, table, model, rows, answers[np.argsort(rows.timeline.order)], revision)

    @property
    def encoder(self) -> Encoder:
        return encoder_of(self.model)

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's place in the timeline."""
        return np.argsort(self.rows.timeline.order)

    @cached_property
    def truth(self) -> np.ndarray:
        """Class codes, with −1 for unlabelled rows; or numbers, with NaN."""
        name = self.table.find(self.source.choices.target or self.model.target)
        if self.model.classes:
            return class_codes(
                self.source.row_labels(self.table, name), self.model.classes, len(self.model.classes)
            )
        return self.table.numbers(name).to_numpy() if name else np.full(self.table.height, np.nan)

    @cached_property
    def evaluation(self) -> Evaluation | None:
        seen = quick_digest(self.source.path) in self.model.digests
        split = "same table as in training" if seen else "a separate table"
        evaluation = evaluate_rows(
            self.task, self.answers, self.truth, self.model.healthy, self.rows.timeline, split
        )
        strangers = (f"Labels that the model never learnt count as {UNKNOWN}.",) * any(
            level.has_strangers for level in evaluation.levels
        )
        simulated = self.model.simulated or self.source.simulated
        return replace(evaluation, notes=strangers, simulated=simulated) if evaluation.is_scored else None

    @cached_property
    def incidents(self) -> Incidents:
        """Of a classifier's verdicts: the events that a live watch of this log would alarm on."""
        assert isinstance(self.answers, Verdicts)
        rule = self.task.event_rule
        return Incidents.of(rule, self.answers, self.model.healthy, self.rows.timeline)

    def inputs(self, row: int) -> dict[str, float | str]:
        """A row's values by the model's column names, without its blanks."""
        place = int(self.places[row])
        values = [*self.rows.numbers[place].tolist(), *(text[place] for text in self.rows.categories)]
        named = zip(self.encoder.columns, values, strict=True)
        return {
            name: value
            for name, value in named
            if isinstance(value, str) or (value is not None and np.isfinite(value))
        }

    @cached_property
    def outside(self) -> pl.Series:
        """For each row, the names of the inputs that lie outside their training range."""
        encoder = self.encoder
        beyond = ((self.rows.numbers < encoder.usual[0]) | (self.rows.numbers > encoder.usual[2])).T
        unseen = [
            (own.codes(text) == len(own.values)) & text.is_not_null().to_numpy()
            for own, text in zip(encoder.categories, self.rows.categories, strict=True)
        ]
        flags = [
            pl.when(pl.Series(mask[self.places])).then(pl.lit(name))
            for name, mask in zip(encoder.columns, [*beyond, *unseen], strict=True)
            if mask.any()
        ]
        if not flags:
            return pl.repeat(None, self.table.height, dtype=pl.String, eager=True)
        return (
            pl.select(pl.concat_str(flags, separator="; ", ignore_nulls=True)).to_series().replace("", None)
        )

    def frame(self) -> pl.DataFrame:
        """The export. Columns that scripts may know by position come first."""
        frame = answer_columns(self.task, self.model, np.arange(1, self.table.height + 1), self.answers)
        state = frame.drop_in_place("state")
        if not self.model.classes:
            frame = frame.with_columns(outside_training_range=self.outside)
        if self.source.simulated:
            frame = frame.with_columns(simulated=True)
        identity = identifying_columns(self.model, self.table, self.source.choices)
        return with_identity(frame.with_columns(state), identity)


def evaluate_rows(
    task: Task, answers: Answers, truth: np.ndarray, healthy: np.ndarray, timeline: Timeline, split: str
) -> Evaluation:
    """Over the rows that have both a truth and an answer. Both are in the table's order."""
    if isinstance(answers, Estimates):
        rows = np.flatnonzero(np.isfinite(truth) & np.isfinite(answers.prediction))
        return Evaluation(split, (), errors=Errors(truth[rows], answers[rows], rows) if len(rows) else None)
    rows = np.flatnonzero(truth >= 0)
    levels = (Scores("row", truth[rows], answers[rows], rows, np.empty((0, 2))),) if len(rows) else ()
    return Evaluation(
        split, levels, measures=incident_measures(task.event_rule, truth, answers, healthy, timeline)
    )
