"""A table made ready for training: its schema, its targets and its folds. Rows are in the timeline's order."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.core.files import quick_digest
from engine.core.formatting import counted
from engine.data.options import match_key
from engine.data.table import Log
from engine.errors import InputError
from engine.evaluation.splits import ALWAYS_TRAINED, block_folds
from engine.evaluation.verdicts import UNKNOWN
from engine.model.interfaces import healthy_mask
from engine.model.roles import ordered_classes
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.rows import find_counters, read_rows, timeline_of
from engine.pipelines.tables.schema import plan_schema
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress

UNLABELLED = -1
FEWEST_ROWS = 12  # for a prediction with an interval
FIVE_FOLDS_UP_TO, THREE_FOLDS_UP_TO = 2000, 30_000  # labelled rows; beyond, the last fifth is held out once


@dataclass(frozen=True, eq=False)
class TableFolds:
    of_rows: np.ndarray
    numbers: list[int]  # the folds that are held out
    split: str
    notes: tuple[str, ...] = ()


class TableDataset:
    def __init__(
        self, task: Task, sources: Sequence[TableSource], roles: Mapping[str, str], progress: Progress
    ) -> None:
        if len(sources) != 1:
            raise InputError(
                f"Training takes one table, and {len(sources)} were given. Join them into one file."
            )
        self.task, self.source, table = task, sources[0], sources[0].open()
        progress.update(0.5)
        self.schema = schema = plan_schema(task, self.source, table)
        if not (schema.choices.target or self.source.label or self.source.labels):
            raise InputError(
                f"{table.path}: choose the column to predict (--target NAME). The last ones are: "
                f"{', '.join(table.names[-6:])}."
            )
        if not (schema.numbers or schema.categories):
            raise InputError(
                f"{table.path}: no column is left to learn from. {' '.join(schema.notes)} Keep one (--keep NAME)."
            )
        timeline = timeline_of(table, schema.choices.time, schema.choices.asset)
        is_class = task.kind is TaskKind.LOG
        self.counters = find_counters(table, schema.numbers, timeline) if is_class else ()
        self.rows = read_rows(
            table,
            schema.numbers,
            schema.categories,
            self.counters,
            timeline,
            np.float32 if is_class else np.float64,
        )
        progress.update(0.9)
        self.classes: tuple[str, ...] = ()
        self.roles: tuple[str | None, ...] = ()
        targets = (
            self._classes(table, roles) if is_class else table.numbers(str(schema.choices.target)).to_numpy()
        )
        self.targets = targets[timeline.order]
        self.labelled = self.targets >= 0 if is_class else np.abs(self.targets) < 1e100
        self.usable = self.targets >= UNLABELLED if is_class else self.labelled
        if not is_class and self.labelled.sum() < FEWEST_ROWS:
            raise InputError(
                f"{table.path}: {counted(self.labelled.sum(), 'row')} with a target are too few; "
                f"{FEWEST_ROWS} are needed."
            )
        self.is_healthy = np.isin(self.targets, np.flatnonzero(healthy_mask(self.roles)))
        self.units = self._units(table)[timeline.order]
        self.digests = [quick_digest(table.path)]
        self.simulated = self.source.simulated

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(
            repr((self.digests, self.schema.choices)).encode() + self.targets.tobytes()
        ).hexdigest()

    @property
    def group_counts(self) -> tuple[int, ...]:
        return tuple(
            pl.Series(self.units[self.targets == code]).n_unique() for code in range(len(self.classes))
        )

    def folds(self, rng: np.random.Generator) -> TableFolds:
        """Contiguous blocks of whole groups, for each class by itself. Unlabelled rows are always trained on."""
        places = np.flatnonzero(self.labelled)
        units, targets = self.units[places], self.targets[places]
        count = 3 if FIVE_FOLDS_UP_TO < len(places) <= THREE_FOLDS_UP_TO else 5
        lone = [code for code, groups in enumerate(self.group_counts) if groups == 1]
        if not self.classes and len(np.unique(units)) < 2:
            units = np.arange(len(units))
        units = np.where(np.isin(targets, lone), units.max() + 1 + np.arange(len(units)), units)
        shuffled = not self.classes and is_sorted(targets)
        order = rng.permutation(len(places)) if shuffled else np.arange(len(places))
        if not self.classes and self.rows.timeline.time_s is not None and not shuffled:
            order = np.argsort(self.rows.timeline.time_s[places], kind="stable")
        folds = np.full(len(self.targets), ALWAYS_TRAINED)
        folds[places[order]] = block_folds(
            units[order], (targets if self.classes else np.zeros(len(places), int))[order], count
        )
        single = [code for code in range(len(self.classes)) if np.ptp(folds[self.targets == code]) == 0]
        folds[np.isin(self.targets, single)] = ALWAYS_TRAINED
        numbers = [int(number) for number in np.unique(folds) if number != ALWAYS_TRAINED][
            -1 if len(places) > THREE_FOLDS_UP_TO else 0 :
        ]
        how = "shuffled rows, as they are sorted by the target" if shuffled else "contiguous blocks"
        group = self.schema.choices.group
        split = (
            f"{counted(len(numbers), 'fold') if len(numbers) > 1 else 'the last fifth held out,'} of {how}"
            + f", by '{group}'" * bool(group)
        )
        notes = [
            f"{', '.join(self.classes[code] for code in codes)}: {remark}."
            for codes, remark in (
                (
                    [code for code in lone if code not in single],
                    "one group only, so scored on the same recording",
                ),
                (single, "too few rows to split, so trained but not validated"),
            )
            if codes
        ]
        return TableFolds(folds, numbers, split if numbers else "not validated", tuple(notes))

    def _classes(self, table: Log, roles: Mapping[str, str]) -> np.ndarray:
        """Each row's class: −1 if it is unlabelled, and −2 if it is labelled `unknown`."""
        labels = self.source.row_labels(table, self.schema.choices.target)
        names = list(
            {
                match_key(name): name
                for name in labels.drop_nulls().unique(maintain_order=True).head(10_000).reverse()
                if match_key(name) != UNKNOWN
            }.values()
        )
        if not names:
            raise InputError(
                f"{table.path}: no row has a label. Fill in some, or learn all rows as normal (--label normal)."
            )
        self.classes, self.roles = ordered_classes(self.task, names, roles, labels.null_count())
        return class_codes(labels, self.classes, -2)

    def _units(self, table: Log) -> np.ndarray:
        """Rows that must stay together: those of one group or, without groups, duplicates."""
        choices = self.schema.choices
        if choices.group:
            ranks = table.text(choices.group).rank("dense").cast(pl.Int64)
            return np.where(ranks.is_null(), table.height + 1 + np.arange(table.height), ranks.fill_null(0))
        names = [*self.schema.numbers, *self.schema.categories, *filter(None, (choices.time, choices.asset))]
        return table.named.body.frame[names].hash_rows().to_numpy().view(np.int64) >> 2


def class_codes(labels: pl.Series, classes: Sequence[str], stranger: int) -> np.ndarray:
    known = {match_key(name): code for code, name in enumerate(classes)}
    present = labels.drop_nulls().unique()
    if present.is_empty():
        return np.full(len(labels), UNLABELLED)
    codes = labels.replace_strict(
        present,
        [known.get(match_key(name), stranger) for name in present],
        default=UNLABELLED,
        return_dtype=pl.Int64,
    )
    return codes.fill_null(UNLABELLED).to_numpy()


def is_sorted(targets: np.ndarray) -> bool:
    steps = np.diff(targets)
    return bool(steps.any()) and bool((steps >= 0).all() or (steps <= 0).all())
