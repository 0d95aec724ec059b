"""A model's answers for the rows of one table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from engine.condition.events import EventRule
from engine.condition.incidents import Incidents
from engine.core.files import Revision
from engine.data.table import Log
from engine.evaluation.metrics import Evaluation
from engine.evaluation.verdicts import UNKNOWN, Verdicts
from engine.messages import Message
from engine.model.interfaces import Regressor
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.answers import Answers, answer, evaluate_rows, event_rule_of
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.codes import class_codes
from engine.pipelines.tables.encoder import Encoder, encoder_of
from engine.pipelines.tables.export import answer_columns, identifying_columns, with_blanks, with_identity
from engine.pipelines.tables.missing import blank_names
from engine.pipelines.tables.required_columns import quoted
from engine.pipelines.tables.rows import Rows
from engine.pipelines.tables.source import TableSource
from engine.pipelines.tables.suggestions import choices_for
from engine.pipelines.tables.units import in_trained_units
from engine.progress import Progress

READING_SHARE = 0.3  # of the progress bar
MOST_NAMED = 3  # columns, in a note
TAKEN_AS_TYPICAL = Message(
    "This model is from an earlier release, and its interval does not allow for blanks. Train it again."
)


@dataclass(frozen=True, eq=False)
class TableDiagnosis:
    """A row is counted in the table's order, and a place in the timeline's: by device, and then by time."""

    task: Task
    source: TableSource
    table: Log
    model: Model
    rows: Rows  # in the timeline's order
    answers: Answers  # in the table's order
    revision: Revision  # of the input, when it was diagnosed

    @classmethod
    def of(cls, task: Task, model: Model, source: TableSource, progress: Progress) -> "TableDiagnosis":
        """Read the source, and answer for every row."""
        table, encoder = source.open_for(task), encoder_of(model)
        revision = source.revision()
        rows = encoder.read(table, source.choices.time, source.choices.asset)
        answering = progress.portion(READING_SHARE, 1)
        answers = answer(encoder, model.predictor, model.classes, rows, np.arange(len(rows)), answering)
        return cls(task, source, table, model, rows, answers[np.argsort(rows.timeline.order)], revision)

    @property
    def encoder(self) -> Encoder:
        return encoder_of(self.model)

    @cached_property
    def choices(self) -> TableChoices:
        return choices_for(self.encoder, self.task.kind, self.source.choices, self.table)

    @property
    def notes(self) -> tuple[str, ...]:
        """On how the table was read."""
        return (*self.table.notes, *self.rows.timeline.notes, *self.blank_remarks, *self._lost_bounds())

    def _lost_bounds(self) -> list[str]:
        bounds = self.model.predictor.bounds if isinstance(self.model.predictor, Regressor) else ()
        lost = [bound.column for bound in bounds if bound.column and not self.table.find(bound.column)]
        return (
            [Message("Without {names}, the predictions are not bounded by it.", names=quoted(lost))]
            if lost
            else []
        )

    @cached_property
    def blanks(self) -> pl.Series:
        """For each row, the columns that are blank in it and never were in training, or null."""
        return blank_names(self.encoder, self.rows, self.places)

    @property
    def blank_remarks(self) -> tuple[str, ...]:
        """A sentence on the verdicts that rest on partly blank rows, if there are any."""
        if not self.blanks.count():
            return ()
        if self.task.kind is TaskKind.FORECAST:
            return (self._unknowns_remark(),)
        remark = Message.counted(
            "{count:,} row is partly blank, so its verdict rests on less: it lacks {column}.",
            "{count:,} rows are partly blank, so their verdicts rest on less. The first lacks {column}.",
            self.blanks.count(),
            column=self.blanks.drop_nulls()[0].partition(";")[0],
        )
        return (remark,)

    def _unknowns_remark(self) -> Message:
        if not self.encoder.takes_unknowns:
            return TAKEN_AS_TYPICAL
        if lacking := self.encoder.lacking_in(self.table):
            return Message.counted(
                "The table has no column {names}, so it is taken as unknown, and the intervals allow for that.",
                "The table lacks {count:,} of the model's columns, such as {names}. "
                "They are taken as unknown, and the intervals allow for that.",
                len(lacking),
                names=quoted(lacking[:MOST_NAMED]),
            )
        return Message.counted(
            "{count:,} row has a blank, such as in {column}.",
            "{count:,} rows have blanks, such as in {column}.",
            self.blanks.count(),
            column=self.blanks.drop_nulls()[0].partition(";")[0],
        )

    @property
    def verdicts(self) -> Verdicts:
        """The answers for a log."""
        assert isinstance(self.answers, Verdicts)
        return self.answers

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's place in the timeline."""
        return np.argsort(self.rows.timeline.order)

    @cached_property
    def truth(self) -> np.ndarray:
        """Each row's number, with NaN for a blank; or its class code.

        An unlabelled row has −1, and a label that the model never learnt comes after its classes.
        """
        target = self.table.find(self.source.choices.target or self.model.target)
        if self.task.kind is TaskKind.LOG:
            classes = self.model.classes
            return class_codes(self.source.row_labels(self.table, target), classes, len(classes))
        if not target:
            return np.full(self.table.height, np.nan)
        encoder = encoder_of(self.model)
        stored = [encoder.target_unit] if encoder.units or encoder.target_unit else []
        return in_trained_units(self.table, [target], stored).numbers(target).to_numpy()

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """None if no row has both a truth and an answer."""
        was_trained_on = self.source.digest() in self.model.digests
        split = Message("same table as in training") if was_trained_on else Message("a separate table")
        evaluation = evaluate_rows(
            self.event_rule, self.answers, self.truth, self.model.healthy, self.rows.timeline, split
        )
        if not evaluation.is_scored:
            return None
        notes = []
        if any(level.has_strangers for level in evaluation.levels):
            notes.append(Message("Labels that the model never learnt count as {unknown}.", unknown=UNKNOWN))
        return replace(
            evaluation, notes=tuple(notes), simulated=self.model.simulated or self.source.simulated
        )

    @property
    def event_rule(self) -> EventRule:
        return event_rule_of(self.task, self.encoder)

    @cached_property
    def incidents(self) -> Incidents:
        """Of a log: the events that a live watch of it would alarm on."""
        return Incidents.of(self.event_rule, self.verdicts, self.model.healthy, self.rows.timeline)

    def inputs(self, row: int) -> dict[str, float | str]:
        """A row's values by the model's column names, without its blanks."""
        place = int(self.places[row])
        values = [*self.rows.numbers[place].tolist(), *(text[place] for text in self.rows.categories)]
        return {
            name: value
            for name, value in zip(self.encoder.columns, values, strict=True)
            if isinstance(value, str) or (value is not None and np.isfinite(value))
        }

    @cached_property
    def outside(self) -> pl.Series:
        """For each row, the names of the inputs that lie outside their training range, or null."""
        encoder, reference = self.encoder, self.encoder.reference_range
        is_beyond = (self.rows.numbers < reference.low) | (self.rows.numbers > reference.high)
        is_unseen = [
            category.is_unseen(text)
            for category, text in zip(encoder.categories, self.rows.categories, strict=True)
        ]
        names = [
            pl.when(pl.Series(mask[self.places])).then(pl.lit(name))
            for name, mask in zip(encoder.columns, [*is_beyond.T, *is_unseen], strict=True)
            if mask.any()
        ]
        if not names:
            return pl.repeat(None, self.table.height, dtype=pl.String, eager=True)
        return (
            pl.select(pl.concat_str(names, separator="; ", ignore_nulls=True)).to_series().replace("", None)
        )

    def frame(self) -> pl.DataFrame:
        """The export. Columns that scripts may know by position come first."""
        frame = answer_columns(self.task, self.model, np.arange(1, self.table.height + 1), self.answers)
        state = frame.drop_in_place("state")
        if self.task.kind is TaskKind.FORECAST:
            frame = frame.with_columns(outside_training_range=self.outside)
        if self.source.simulated:
            frame = frame.with_columns(simulated=True)
        identity = identifying_columns(self.model, self.table, self.source.choices)
        frame = with_identity(frame.with_columns(state), identity)
        return with_blanks(frame, self.blanks)
