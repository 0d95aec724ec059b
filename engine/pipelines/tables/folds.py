"""Splitting a table into folds of contiguous blocks, so that a row's neighbours cannot give away its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.evaluation.splits import ALWAYS_TRAINED, block_folds
from engine.messages import Message
from engine.model.task import TaskKind
from engine.pipelines.tables.dataset import TableDataset

# The more labelled rows there are, the fewer fits are spent on validation.
FIVE_FOLDS_UP_TO = {TaskKind.LOG: 300, TaskKind.FORECAST: 100}
THREE_FOLDS_UP_TO = 30_000  # beyond this, the last of five folds is held out once


@dataclass(frozen=True, eq=False)
class TableFolds:
    of_places: np.ndarray  # each place's fold, or `ALWAYS_TRAINED`
    held_out: Sequence[int]  # the folds that are held out in turn
    description: str  # shown beside every score
    notes: tuple[str, ...] = ()


def no_folds(dataset: TableDataset) -> TableFolds:
    """For training without validation."""
    return TableFolds(np.full(len(dataset.targets), ALWAYS_TRAINED), (), Message("not validated"))


def split_table(dataset: TableDataset, rng: np.random.Generator) -> TableFolds:
    """Contiguous blocks of whole groups, for each class by itself. Unlabelled rows are always trained on.

    `rng` is used only to shuffle the rows of a forecast that are sorted by their target.
    """
    places = np.flatnonzero(dataset.is_labelled)
    lone_classes = [code for code, count in enumerate(dataset.group_counts) if count == 1]
    count = 3 if FIVE_FOLDS_UP_TO[dataset.task.kind] < len(places) <= THREE_FOLDS_UP_TO else 5
    folds = np.full(len(dataset.targets), ALWAYS_TRAINED)
    is_shuffled = dataset.task.kind is TaskKind.FORECAST and is_sorted(dataset.targets[places])
    if dataset.task.kind is TaskKind.LOG:
        folds[places] = _log_folds(dataset, places, lone_classes, count)
    else:
        order = rng.permutation(len(places)) if is_shuffled else _time_order(dataset, places)
        folds[places] = forecast_folds(dataset.groups[places], order, count)

    unsplit_classes = [
        code for code in range(len(dataset.classes)) if np.ptp(folds[dataset.targets == code]) == 0
    ]
    folds[np.isin(dataset.targets, unsplit_classes)] = ALWAYS_TRAINED
    held_out = [int(fold) for fold in np.unique(folds) if fold != ALWAYS_TRAINED]
    if len(places) > THREE_FOLDS_UP_TO:
        held_out = held_out[-1:]
    description = _description(len(held_out), dataset.schema.choices.group, is_shuffled=is_shuffled)
    return TableFolds(folds, held_out, description, _notes(dataset.classes, lone_classes, unsplit_classes))


def forecast_folds(groups: np.ndarray, order: np.ndarray, count: int) -> np.ndarray:
    """Each row's fold, of `count` blocks that are contiguous in `order`. Groups stay whole, if there are several."""
    if len(np.unique(groups)) < 2:
        groups = np.arange(len(groups))
    folds = np.empty(len(groups), int)
    folds[order] = block_folds(groups[order], np.zeros(len(groups), int), count)
    return folds


def is_sorted(targets: np.ndarray) -> bool:
    """Whether they only rise or only fall. A contiguous block would then hold a range that no other has."""
    steps = np.diff(targets)
    return bool(steps.any()) and bool((steps >= 0).all() or (steps <= 0).all())


def _log_folds(dataset: TableDataset, places: np.ndarray, lone_classes: list[int], count: int) -> np.ndarray:
    """A class that lies in a single group has to be split within it, so each of its rows becomes a group."""
    groups, codes = dataset.groups[places], dataset.targets[places]
    groups = np.where(np.isin(codes, lone_classes), groups.max() + 1 + np.arange(len(groups)), groups)
    return block_folds(groups, codes, count)


def _time_order(dataset: TableDataset, places: np.ndarray) -> np.ndarray:
    time_s = dataset.rows.timeline.time_s
    return np.arange(len(places)) if time_s is None else np.argsort(time_s[places], kind="stable")


def _description(folds: int, group: str | None, *, is_shuffled: bool) -> Message:
    match folds, is_shuffled, bool(group):
        case 0, _, _:
            return Message("not validated")
        case 1, False, False:
            return Message("the last fifth held out, of contiguous blocks")
        case 1, False, True:
            return Message("the last fifth held out, of contiguous blocks, by '{group}'", group=group)
        case 1, True, False:
            return Message("the last fifth held out, of shuffled rows, as they are sorted by the target")
        case 1, True, True:
            return Message(
                "the last fifth held out, of shuffled rows, as they are sorted by the target, by '{group}'",
                group=group,
            )
        case _, False, False:
            return Message("{folds} folds of contiguous blocks", folds=folds)
        case _, False, True:
            return Message("{folds} folds of contiguous blocks, by '{group}'", folds=folds, group=group)
        case _, True, False:
            return Message("{folds} folds of shuffled rows, as they are sorted by the target", folds=folds)
        case _:
            return Message(
                "{folds} folds of shuffled rows, as they are sorted by the target, by '{group}'",
                folds=folds,
                group=group,
            )


def _notes(classes: Sequence[str], lone_codes: list[int], unsplit_codes: list[int]) -> tuple[str, ...]:
    notes = []
    if lone := [classes[code] for code in lone_codes if code not in unsplit_codes]:
        notes.append(Message("{classes}: one group only, so scored on the same recording.", classes=lone))
    if unsplit := [classes[code] for code in unsplit_codes]:
        notes.append(
            Message("{classes}: too few rows to split, so trained but not validated.", classes=unsplit)
        )
    return tuple(notes)
