"""Honest validation of recordings: they are split before they are cut into windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.formatting import counted
from engine.data.examples import Example, Excerpt
from engine.evaluation.splits import ALWAYS_TRAINED, group_folds, lone_classes

MOST_FOLDS = 5


@dataclass(frozen=True)
class Piece:
    """An example, or a block of time from one, and the fold in which it is held out."""

    example: Example
    source: int
    fold: int


@dataclass(frozen=True)
class Folds:
    pieces: tuple[Piece, ...]
    split: str
    notes: tuple[str, ...]

    @property
    def numbers(self) -> list[int]:
        return sorted({piece.fold for piece in self.pieces} - {ALWAYS_TRAINED})


def plan_folds(
    examples: Sequence[Example],
    signals: Sequence[Excerpt],
    labels: np.ndarray,
    groups: np.ndarray,
    window_s: float,
    rng: np.random.Generator,
) -> Folds:
    """By group where a class has several. A class with one group is cut into blocks of time, with gaps."""
    alone = np.isin(labels, lone_classes(labels, groups))
    count = MOST_FOLDS if alone.all() else min(MOST_FOLDS, len(np.unique(groups[~alone])))
    pieces = []
    if not alone.all():
        sources = np.flatnonzero(~alone)
        folds = group_folds(labels[sources], groups[sources], count, rng)
        for label in np.unique(labels[sources]):  # a class may never be held out whole
            if len(own := np.unique(folds[labels[sources] == label])) == 1:
                first = groups[sources][labels[sources] == label][0]
                folds[groups[sources] == first] = (own[0] + 1) % count
        pieces += [
            Piece(examples[source], source, fold)
            for source, fold in zip(sources.tolist(), folds.tolist(), strict=True)
        ]
    blocked: list[str] = []
    unvalidated: list[str] = []
    for label in np.unique(labels[alone]):
        members: list[int] = np.flatnonzero(labels == label).tolist()
        blocks = [
            (source, block)
            for source in members
            for block in _time_blocks(examples[source], signals[source], window_s, -(-count // len(members)))
        ]
        (blocked if len(blocks) > 1 else unvalidated).append(str(examples[members[0]].label))
        for at, (source, block) in enumerate(blocks):
            fold = at * min(count, len(blocks)) // len(blocks) if len(blocks) > 1 else ALWAYS_TRAINED
            pieces.append(Piece(block, source, fold))
    return _described(tuple(pieces), len(np.unique(groups[~alone])), blocked, unvalidated)


def _time_blocks(example: Example, signal: Excerpt, window_s: float, most: int) -> list[Example]:
    """Up to `most` blocks of at least a window each, half a window apart."""
    gap_s, duration_s = window_s / 2, signal.end_s - signal.start_s
    count = min(most, int((duration_s + gap_s) / (window_s + gap_s + 2 / signal.sample_rate_hz)))
    if count < 2:
        return [example]
    stride_s = (duration_s + gap_s) / count
    starts_s = (signal.start_s + index * stride_s for index in range(count))
    return [replace(example, start_s=start_s, end_s=start_s + stride_s - gap_s) for start_s in starts_s]


def _described(pieces: tuple[Piece, ...], groups: int, blocked: list[str], unvalidated: list[str]) -> Folds:
    folds = counted(len({piece.fold for piece in pieces} - {ALWAYS_TRAINED}), "fold")
    notes = []
    if groups:
        split = f"{folds} by group ({groups} groups)" + ", partly same recording" * bool(blocked)
    else:
        split = f"same recording, {folds} of time blocks" if blocked else "not validated"
    if blocked:
        who = ", ".join(blocked) if groups or len(blocked) < 4 else "Each class"
        notes.append(f"{who}: one recording or group only, so this says little of any other.")
    if unvalidated:
        notes.append(f"{', '.join(unvalidated)}: too short to split, so trained but not validated.")
    return Folds(pieces, split, tuple(notes))
