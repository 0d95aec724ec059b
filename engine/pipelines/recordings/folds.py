"""Honest validation of recordings: they are split before they are cut into windows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.examples import Example, Excerpt
from engine.evaluation.splits import ALWAYS_TRAINED, group_folds, lone_classes
from engine.messages import Message

MOST_FOLDS = 5
MOST_LISTED_CLASSES = 3  # in a note that holds for every class
SPARE_SAMPLES = 2  # in a block of time, since each of its ends is rounded to a sample


@dataclass(frozen=True)
class Piece:
    """An example, or a block of time from one, and the fold in which it is held out."""

    example: Example
    source: int  # the example's position in the data set
    fold: int


@dataclass(frozen=True)
class Folds:
    """How a data set is split for cross-validation."""

    pieces: tuple[Piece, ...]
    split: str  # in a few words, which are shown with every score
    notes: tuple[str, ...]

    @property
    def numbers(self) -> list[int]:
        """Of the folds that are held out in turn."""
        return sorted({piece.fold for piece in self.pieces} - {ALWAYS_TRAINED})


def plan_folds(
    examples: Sequence[Example],
    signals: Sequence[Excerpt],
    labels: np.ndarray,
    groups: np.ndarray,
    window_s: float,
    rng: np.random.Generator,
) -> Folds:
    """By group where a class has several. A class with one group is cut into blocks of time, with gaps.

    `signals`, `labels` (class codes) and `groups` (numbers) have an entry for each example. `window_s` is the
    longest window that will be cut from the pieces.
    """
    is_lone = np.isin(labels, lone_classes(labels, groups))  # whether the example's class has only one group
    grouped = np.flatnonzero(~is_lone)
    group_count = len(np.unique(groups[grouped]))
    fold_count = min(MOST_FOLDS, group_count) if group_count else MOST_FOLDS
    pieces = []
    if group_count:
        folds = _folds_by_group(labels[grouped], groups[grouped], fold_count, rng)
        pieces += [
            Piece(examples[source], source, fold)
            for source, fold in zip(grouped.tolist(), folds.tolist(), strict=True)
        ]
    cut_in_time: list[str] = []
    too_short: list[str] = []
    for label in np.unique(labels[is_lone]):
        sources: list[int] = np.flatnonzero(labels == label).tolist()
        blocks = _pieces_in_time(examples, signals, sources, window_s, fold_count)
        (cut_in_time if len(blocks) > 1 else too_short).append(str(examples[sources[0]].label))
        pieces += blocks
    used_folds = len({piece.fold for piece in pieces} - {ALWAYS_TRAINED})
    split = _split_text(used_folds, group_count, is_cut_in_time=bool(cut_in_time))
    return Folds(tuple(pieces), split, _notes(group_count, cut_in_time, too_short))


def _folds_by_group(
    labels: np.ndarray, groups: np.ndarray, fold_count: int, rng: np.random.Generator
) -> np.ndarray:
    """Each example's fold. No class is held out whole: if it would be, its first group moves to the next fold."""
    folds = group_folds(labels, groups, fold_count, rng)
    for label in np.unique(labels):
        folds_of_class = np.unique(folds[labels == label])
        if len(folds_of_class) == 1:
            first_group = groups[labels == label][0]
            folds[groups == first_group] = (folds_of_class[0] + 1) % fold_count
    return folds


def _pieces_in_time(
    examples: Sequence[Example],
    signals: Sequence[Excerpt],
    sources: Sequence[int],
    window_s: float,
    fold_count: int,
) -> list[Piece]:
    """The examples at `sources` as blocks of time, neighbours in one fold. A single block is never held out."""
    blocks_wanted = math.ceil(fold_count / len(sources))
    blocks = [
        (source, block)
        for source in sources
        for block in _time_blocks(examples[source], signals[source], window_s, blocks_wanted)
    ]
    used_folds = min(fold_count, len(blocks))
    return [
        Piece(block, source, index * used_folds // len(blocks) if len(blocks) > 1 else ALWAYS_TRAINED)
        for index, (source, block) in enumerate(blocks)
    ]


def _time_blocks(example: Example, signal: Excerpt, window_s: float, most: int) -> list[Example]:
    """Up to `most` blocks of at least a window each, half a window apart."""
    gap_s, duration_s = window_s / 2, signal.end_s - signal.start_s
    count = min(most, int((duration_s + gap_s) / (window_s + gap_s + SPARE_SAMPLES / signal.sample_rate_hz)))
    if count < 2:
        return [example]
    stride_s = (duration_s + gap_s) / count
    starts_s = (signal.start_s + index * stride_s for index in range(count))
    return [replace(example, start_s=start_s, end_s=start_s + stride_s - gap_s) for start_s in starts_s]


def _split_text(folds: int, groups: int, *, is_cut_in_time: bool) -> Message:
    if groups and is_cut_in_time:
        return Message.counted(
            "{count:,} fold by group ({groups} groups), partly same recording",
            "{count:,} folds by group ({groups} groups), partly same recording",
            folds,
            groups=groups,
        )
    if groups:
        return Message.counted(
            "{count:,} fold by group ({groups} groups)",
            "{count:,} folds by group ({groups} groups)",
            folds,
            groups=groups,
        )
    if is_cut_in_time:
        return Message.counted(
            "same recording, {count:,} fold of time blocks",
            "same recording, {count:,} folds of time blocks",
            folds,
        )
    return Message("not validated")


def _notes(groups: int, cut_in_time: list[str], too_short: list[str]) -> tuple[str, ...]:
    """On the classes, by label, whose scores say little or nothing."""
    notes = []
    if not groups and len(cut_in_time) > MOST_LISTED_CLASSES:
        notes.append(Message("Each class: one recording or group only, so this says little of any other."))
    elif cut_in_time:
        notes.append(
            Message(
                "{labels}: one recording or group only, so this says little of any other.", labels=cut_in_time
            )
        )
    if too_short:
        notes.append(Message("{labels}: too short to split, so trained but not validated.", labels=too_short))
    return tuple(notes)
