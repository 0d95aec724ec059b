"""Choosing rows to learn from, so that no class is lost."""

import numpy as np


def with_every_class(chosen: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mask `chosen`, with all the rows of any class that it leaves out whole."""
    return chosen | (np.bincount(labels[chosen], minlength=labels.max() + 1) == 0)[labels]


def balanced(labels: np.ndarray, rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Of `rows`, at most so many of each label."""
    return np.concatenate(
        [rng.permutation(rows[labels[rows] == label])[:most] for label in np.unique(labels)]
    )
