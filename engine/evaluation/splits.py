"""Folds that keep what belongs together on one side.

`labels` are class codes from 0. Rows with the same value in `groups` belong together.
"""

import numpy as np

ALWAYS_TRAINED = -1  # in place of a fold, for a row that is never held out


def group_folds(labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold, of `count`. A group stays whole, and each class's groups are spread over the folds.

    The groups that are hardest to place go first: those with a rare class, then those with many classes. Each
    goes to the fold that so far has least of its classes, or among equals to the emptiest.
    """
    _, group_of_row = np.unique(groups, return_inverse=True)
    group_count, class_count = group_of_row.max() + 1, labels.max() + 1
    has_class = np.zeros((group_count, class_count), bool)
    has_class[group_of_row, labels] = True
    groups_of_class = has_class.sum(0)
    groups_of_rarest_class = np.where(has_class, groups_of_class, np.inf).min(1)
    # `lexsort` sorts by its last key first.
    order = np.lexsort((rng.permutation(group_count), -has_class.sum(1), groups_of_rarest_class))
    placed = np.zeros((count, class_count))  # each fold's groups of each class
    fold_of_group = np.empty(group_count, int)
    for group in order:
        classes = has_class[group]
        shares_placed = (placed[:, classes] / groups_of_class[classes]).sum(1)
        fold = np.lexsort((placed.sum(1), shares_placed))[0]
        fold_of_group[group] = fold
        placed[fold] += classes
    return fold_of_group[group_of_row]


def lone_classes(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The codes of the classes that come from a single group."""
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
        class_groups = np.unique(groups[rows])
        if len(class_groups) > 1:
            chosen = rng.choice(class_groups, max(1, int(share * len(class_groups))), replace=False)
            mask[rows] = np.isin(groups[rows], chosen)
        elif len(rows) > 1:
            row_count = max(1, int(share * len(rows)))
            mask[rows[-row_count:]] = True
    return mask


def block_folds(groups: np.ndarray, strata: np.ndarray, count: int) -> np.ndarray:
    """Each row's fold, of `count`: contiguous runs of whole groups, in their order of appearance.

    `strata` are codes from 0, such as the labels. Each stratum is cut into runs by itself, so that every fold has
    some of it. A group with rows in several strata counts for the rarest of them.
    """
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    # 0 in the rarest stratum.
    rank_of_row = np.argsort(np.argsort(np.bincount(strata), kind="stable"))[strata]
    rank_of_group = np.full(len(first_rows), rank_of_row.max())
    np.minimum.at(rank_of_group, group_of_row, rank_of_row)
    fold_of_group = np.empty(len(first_rows), int)
    for rank in np.unique(rank_of_group):
        members = np.flatnonzero(rank_of_group == rank)
        in_order, places = members[np.argsort(first_rows[members])], np.arange(len(members))
        if len(members) >= count:
            fold_of_group[in_order] = ((places + 1) * count - 1) // len(members)
        else:  # too few for every fold, so each such stratum starts at another
            fold_of_group[in_order] = (places + rank) % count
    return fold_of_group[group_of_row]
