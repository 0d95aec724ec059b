"""Folds that keep what belongs together on one side."""

import numpy as np

ALWAYS_TRAINED = -1


def group_folds(labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each item's fold. A group stays whole, and each class's groups are spread over the folds."""
    _, members = np.unique(groups, return_inverse=True)
    holds = np.zeros((members.max() + 1, labels.max() + 1), bool)
    holds[members, labels] = True
    rarest = np.where(holds, holds.sum(0), np.inf).min(1)
    load = np.zeros((count, holds.shape[1]))
    folds = np.empty(len(holds), int)
    for group in np.lexsort((rng.permutation(len(holds)), -holds.sum(1), rarest)):
        crowding = (load[:, holds[group]] / holds.sum(0)[holds[group]]).sum(1)
        folds[group] = np.lexsort((load.sum(1), crowding))[0]
        load[folds[group]] += holds[group]
    return folds[members]


def lone_classes(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The classes that come from a single group."""
    return np.array(
        [label for label in np.unique(labels) if len(np.unique(groups[labels == label])) == 1], int
    )


def held_out(labels: np.ndarray, groups: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of about `share` of the rows, for calibration inside a fold. Every class keeps training rows.

    Whole groups are held out where a class has several, and else the end of the class's only group.
    """
    mask = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        own = np.unique(groups[rows])
        if len(own) > 1:
            mask[rows] = np.isin(groups[rows], rng.choice(own, max(1, int(share * len(own))), replace=False))
        elif len(rows) > 1:
            mask[rows[-max(1, int(share * len(rows))) :]] = True
    return mask


def block_folds(units: np.ndarray, strata: np.ndarray, count: int) -> np.ndarray:
    """Each row's fold: contiguous runs of whole units, in their order of appearance, cut within each stratum.

    A unit with rows in several strata counts for the rarest of them.
    """
    _, firsts, members = np.unique(units, return_index=True, return_inverse=True)
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))[strata]
    homes = np.full(len(firsts), rarity.max())
    np.minimum.at(homes, members, rarity)
    folds = np.empty(len(firsts), int)
    for home in np.unique(homes):
        own = np.flatnonzero(homes == home)
        folds[own[np.argsort(firsts[own])]] = (
            (np.arange(len(own)) * count + count - 1) // len(own)
            if len(own) >= count
            else (np.arange(len(own)) + home) % count
        )
    return np.minimum(folds, count - 1)[members]
