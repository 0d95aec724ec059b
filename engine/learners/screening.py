"""Which features of a wide table say something of the target, at a cost in proportion to its cells.

This is sure independence screening (Fan and Lv, J. R. Stat. Soc. B 70, 2008). Features are expected to be
centred. A feature that matters only together with another, and not at all alone, is not found.
"""

import numpy as np

WIDE_COLUMNS = 150  # a table with more columns than this is screened
MOST_FOR_CLASSES = 256  # features in all, which bounds the time that the learners take
# Kept even if they are no stronger than chance, because a rare class gives weak evidence.
FEWEST_FOR_CLASSES = 16
FEWEST_PER_CLASS = 2  # likewise, however many classes there are
ROUNDS = 8  # at most, for a number
MOST_PER_ROUND = 6  # few, so that the copies of one strong feature cannot fill every place
BATCH_CELLS = 1 << 20  # bounds the memory of the working copies
LEAST_UNEXPLAINED_SHARE = 1e-6  # keeps the t of a perfect correlation finite


def screen_for_classes(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The indices of the `features` (rows, features) that set some class of `labels` apart from the others.

    The classes take turns to choose, so that a common fault cannot crowd out the features of a rare one.
    """
    classes = labels.max() + 1
    strengths = _strengths(features, labels[:, None] == np.arange(classes))
    # (features, classes): the turn on which each class would choose each feature, its strongest on turn 0.
    turns = np.argsort(np.argsort(-strengths, axis=0, kind="stable"), axis=0)
    free_turns = max(FEWEST_PER_CLASS, FEWEST_FOR_CLASSES // classes)
    wanted = (strengths > _chance_level(strengths.size)) | (turns < free_turns)
    first_turns = np.where(wanted, turns, np.inf).min(1)
    chosen = np.argsort(first_turns, kind="stable")[: max(MOST_FOR_CLASSES, FEWEST_PER_CLASS * classes)]
    return np.sort(chosen[np.isfinite(first_turns[chosen])])


def screen_for_numbers(features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The indices of the `features` (rows, features) that the `targets` (rows,) follow; at least one.

    Each round looks at what the features chosen so far leave unexplained, so that a weak feature is not hidden
    by a strong one, nor crowded out by its copies.
    """
    chosen, unexplained = np.empty(0, int), targets
    for _ in range(ROUNDS):
        strengths = _strengths(features, unexplained[:, None])[:, 0]
        strengths[chosen] = 0
        best = np.argsort(-strengths, kind="stable")[:MOST_PER_ROUND]
        beyond_chance = best[strengths[best] > _chance_level(len(strengths))]
        if not len(beyond_chance):
            return np.sort(chosen) if len(chosen) else best[:1]
        chosen = np.append(chosen, beyond_chance)
        terms = np.column_stack([np.ones(len(targets)), features[:, chosen], np.abs(features[:, chosen])])
        unexplained = targets - terms @ np.linalg.lstsq(terms, targets)[0]
    return np.sort(chosen)


def _strengths(features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(features, targets): the t of each target's correlation with a feature or its magnitude, whichever is higher.

    The magnitude shows a feature that matters in both directions, such as a temperature too high or too low.
    """
    unit_targets = _unit_columns(targets.astype(features.dtype))
    strengths = []
    for batch in np.array_split(features, 1 + features.size // BATCH_CELLS, axis=1):
        of_values = _t_values(_unit_columns(batch), unit_targets)
        of_magnitudes = _t_values(_unit_columns(np.abs(batch)), unit_targets)
        strengths.append(np.maximum(of_values, of_magnitudes))
    return np.vstack(strengths)


def _t_values(unit_features: np.ndarray, unit_targets: np.ndarray) -> np.ndarray:
    """Student's t of each correlation, over the number of rows that are in effect independent (Bartlett's).

    Rows are in time order. A column that drifts slowly would otherwise seem to tell of any fault that lasts.
    """
    correlations = np.abs(unit_features.T @ unit_targets)
    persistence = np.outer(_persistence(unit_features), _persistence(unit_targets))
    independent_rows = len(unit_features) * (1 - persistence) / (1 + persistence)
    return correlations * np.sqrt(independent_rows / np.maximum(1 - correlations**2, LEAST_UNEXPLAINED_SHARE))


def _persistence(unit_columns: np.ndarray) -> np.ndarray:
    """Each column's autocorrelation at a lag of one row, or zero if that is negative."""
    return np.einsum("ij,ij->j", unit_columns[1:], unit_columns[:-1]).clip(0, 1)


def _unit_columns(values: np.ndarray) -> np.ndarray:
    """Centred, and of length one. A constant column becomes zeros."""
    centred = values - values[0]  # exactly zero where a column is constant, which its mean would not leave
    centred -= centred.mean(0)
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= np.where(lengths > 0, lengths, 1)
    return centred


def _chance_level(pairs: int) -> float:
    """The strength that the luckiest of so many unrelated pairs seldom passes. Each is tried in two ways."""
    return float(np.sqrt(2 * np.log(2 * pairs)))
