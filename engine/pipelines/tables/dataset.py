"""A table made ready for training: its schema, its feature columns and its targets."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from engine.data.names import match_key
from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message, sentences
from engine.model.interfaces import healthy_mask
from engine.model.roles import ordered_classes
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.codes import UNLABELLED, class_codes
from engine.pipelines.tables.counters import CounterRule, find_counters
from engine.pipelines.tables.giveaways import giveaway_notes
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.incidents.naming import suspect_rows
from engine.pipelines.tables.log_clock import clock_columns
from engine.pipelines.tables.ordering import timeline_of
from engine.pipelines.tables.rows import Rows, read_rows
from engine.pipelines.tables.schema import Schema, plan_schema
from engine.pipelines.tables.source import TableSource
from engine.pipelines.tables.units import units_of_columns
from engine.progress import Progress

LABELLED_UNKNOWN = -2  # the target of a row whose label is `unknown`, which nothing is learnt from
FEWEST_ROWS = 12  # for a prediction with an interval
LARGEST_TARGET = 1e100  # so that its square stays finite
MOST_LABELS_READ = 10_000  # distinct ones; far more than a model may have classes
SUGGESTED_TARGETS = 6  # the last so many columns are named when no target was chosen


@dataclass(frozen=True, eq=False)
class TableDataset:
    """Its arrays have an entry for each place in the timeline."""

    task: Task
    schema: Schema
    units: tuple[str, ...]  # of each column of numbers; empty where its cells name none
    target_unit: str  # likewise, of a forecast's target
    counters: tuple[str, ...]  # the columns of numbers that were turned into rates
    counter_rule: CounterRule
    rows: Rows
    classes: tuple[str, ...]  # none for a forecast
    roles: tuple[str | None, ...]  # of each class
    targets: np.ndarray  # class codes, `UNLABELLED` or `LABELLED_UNKNOWN`; or numbers, with NaN for blanks
    # Rows with one number here stay on one side of a split: by the group column or, without one, duplicates.
    groups: np.ndarray
    digest: str  # of the file
    simulated: bool
    notes: tuple[str, ...]  # on how the table was read

    @cached_property
    def is_labelled(self) -> np.ndarray:
        return self.targets >= 0 if self.task.kind is TaskKind.LOG else np.abs(self.targets) < LARGEST_TARGET

    @cached_property
    def is_usable(self) -> np.ndarray:
        """Which rows may be learnt from. A log's unlabelled rows may, and a forecast's may not."""
        return self.targets >= UNLABELLED if self.task.kind is TaskKind.LOG else self.is_labelled

    @cached_property
    def is_healthy(self) -> np.ndarray:
        return np.isin(self.targets, np.flatnonzero(healthy_mask(self.roles)))

    @property
    def fingerprint(self) -> str:
        """Identifies the file, the use of its columns, and its labels."""
        description = repr(([self.digest], self.schema.choices))
        return hashlib.sha256(description.encode() + self.targets.tobytes()).hexdigest()

    @property
    def group_counts(self) -> tuple[int, ...]:
        """How many groups each class occurs in."""
        return tuple(
            pl.Series(self.groups[self.targets == code]).n_unique() for code in range(len(self.classes))
        )


def open_dataset(
    task: Task, sources: Sequence[TableSource], roles: Mapping[str, str], progress: Progress
) -> TableDataset:
    """Read the `sources` as one table for training. `roles` maps labels to the roles that the user gave them."""
    source = TableSource.joined(sources)
    table = source.open_for(task)
    progress.update(0.5)
    schema = plan_schema(task, source, table)
    _require_target_and_features(source, table, schema)
    is_log = task.kind is TaskKind.LOG
    timeline = timeline_of(table, schema.choices.time, schema.choices.asset)
    counters, counter_rule = find_counters(table, schema.numbers, timeline) if is_log else (), CounterRule()
    rows = read_rows(
        table,
        timeline,
        numbers=schema.numbers,
        categories=schema.categories,
        counters=counters,
        counter_rule=counter_rule,
        single_precision=is_log,
    )
    progress.update(0.9)
    notes = (*table.notes, *timeline.notes)
    if is_log:
        labels = source.row_labels(table, schema.choices.target)
        classes, class_roles = ordered_classes(task, _class_names(labels, table), roles, labels.null_count())
        targets = class_codes(labels, classes, LABELLED_UNKNOWN)
        if source.label and len(classes) == 1 and healthy_mask(class_roles).all():
            suspect = _suspect_rows(task, source, table, schema, timeline, progress.silent())
            targets = np.where(suspect, LABELLED_UNKNOWN, targets)
            notes += (_suspects_note(int(suspect.sum())),) if suspect.any() else ()
    else:
        classes, class_roles = (), ()
        targets = _number_targets(table, str(schema.choices.target))
        in_order = targets[timeline.order]
        is_known = np.abs(in_order) < LARGEST_TARGET
        notes += giveaway_notes(schema.numbers, rows.numbers[is_known], in_order[is_known])
    return TableDataset(
        task=task,
        schema=schema,
        units=units_of_columns(table, schema.numbers),
        target_unit="" if is_log else units_of_columns(table, [str(schema.choices.target)])[0],
        counters=counters,
        counter_rule=counter_rule,
        rows=rows,
        classes=classes,
        roles=class_roles,
        targets=targets[timeline.order],
        groups=_groups(table, schema)[timeline.order],
        digest=source.digest(),
        simulated=source.simulated,
        notes=notes,
    )


def _suspect_rows(
    task: Task, source: TableSource, table: Log, schema: Schema, timeline: Timeline, progress: Progress
) -> np.ndarray:
    """A mask of the rows in incidents, since a whole log that is called healthy is seldom so throughout.

    A row with a label of its own is taken at its word, and so is a log of which most would be suspect.
    """
    is_unlabelled = replace(source, label=None).row_labels(table, schema.choices.target).is_null().to_numpy()
    is_suspect = np.zeros(table.height, bool)
    if is_unlabelled.any():
        is_suspect[suspect_rows(IncidentLog.of(task, source, table, schema.choices, timeline, progress))] = (
            True
        )
    return is_suspect & is_unlabelled if is_suspect.mean() < 0.5 else np.zeros(table.height, bool)


def _suspects_note(count: int) -> Message:
    return Message.counted(
        "{count:,} row lies in an incident, and was not learnt as healthy.",
        "{count:,} rows lie in incidents, and were not learnt as healthy.",
        count,
    )


def _require_target_and_features(source: TableSource, table: Log, schema: Schema) -> None:
    if not (schema.choices.target or source.label or source.labels):
        reason = Message(
            "Choose the column to predict. The last ones are: {names}.",
            names=list(table.names[-SUGGESTED_TARGETS:]),
        )
        raise InputError(reason, table.path, option="--target NAME")
    if not (schema.numbers or schema.categories):
        explanation = sentences(
            Message("No column is left to learn from."), *schema.notes, Message("Keep one.")
        )
        raise InputError(explanation, table.path, option="--keep NAME")


def _class_names(labels: pl.Series, table: Log) -> list[str]:
    """The labels other than `unknown`. Of several spellings of one label, the first in the table is kept."""
    distinct = labels.drop_nulls().unique(maintain_order=True).head(MOST_LABELS_READ)
    spellings = {match_key(label): label for label in distinct.reverse()}
    spellings.pop(UNKNOWN, None)
    if not spellings:
        reason = Message("No row has a label. Fill in some, or learn all rows as normal.")
        raise InputError(reason, table.path, option="--label normal")
    return list(spellings.values())


def _number_targets(table: Log, name: str) -> np.ndarray:
    targets = table.numbers(name).to_numpy()
    count = int(np.sum(np.abs(targets) < LARGEST_TARGET))
    if count < FEWEST_ROWS:
        reason = Message.counted(
            "{count:,} row with a target is too few; {needed} are needed.",
            "{count:,} rows with a target are too few; {needed} are needed.",
            count,
            needed=FEWEST_ROWS,
        )
        raise InputError(reason, table.path)
    return targets


def _groups(table: Log, schema: Schema) -> np.ndarray:
    """`TableDataset.groups`, in the table's order. A row whose group is blank is a group by itself."""
    choices = schema.choices
    if choices.group:
        ranks = table.text(choices.group).rank("dense").cast(pl.Int64)
        return np.where(ranks.is_null(), table.height + 1 + np.arange(table.height), ranks.fill_null(0))
    clock = clock_columns(table, choices.time) if choices.time else ()
    names = [*schema.numbers, *schema.categories, *clock, *filter(None, [choices.asset])]
    hashes = table.raw[list(dict.fromkeys(names))].hash_rows().to_numpy().view(np.int64)
    return hashes >> 2  # leaves room to number further groups above the largest
