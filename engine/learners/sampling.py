"""Choosing rows to learn from, so that no class is lost."""

import numpy as np

SEED_LIMIT = 2**31  # scikit-learn and torch are given seeds below this


def with_every_class(chosen: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mask `chosen`, with all the rows of any class that it would leave out altogether."""
    is_left_out = np.bincount(labels[chosen], minlength=labels.max() + 1) == 0
    return chosen | is_left_out[labels]


def balanced(labels: np.ndarray, rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """A random choice among `rows`, which are indices into `labels`, with at `most` so many of each label."""
    return np.concatenate(
        [rng.permutation(rows[labels[rows] == label])[:most] for label in np.unique(labels)]
    )
