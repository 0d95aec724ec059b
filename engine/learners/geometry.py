"""Scaling, distances, centres and projections of rows. Rows and centres are arrays (count, columns)."""

from typing import NamedTuple

import numpy as np

from engine.core.parts import part
from engine.learners.sampling import SEED_LIMIT

TINY = 1e-20  # stands in for a length of zero, as a divisor
MOST_KMEANS_ITERATIONS = 100
_NORM_ORDERS = {"euclidean": 2, "manhattan": 1}


@part("scaler")
class Scaler:
    """Standardises each column."""

    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray) -> "Scaler":
        """To zero mean and unit variance. A constant column is only shifted."""
        mean, deviation = rows.mean(0, dtype=float), rows.std(0, dtype=float)
        return cls(mean.astype(rows.dtype), np.where(deviation > 0, deviation, 1).astype(rows.dtype))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return ((rows - self.centre) / self.spread).astype(np.float32, copy=False)


def squared_distances(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(rows, centres), in double precision so that near rows do not cancel to noise."""
    rows, centres = rows.astype(float), centres.astype(float)
    return np.maximum(np.square(rows).sum(1)[:, None] - 2 * rows @ centres.T + np.square(centres).sum(1), 0)


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to a length of one. A row of zeros stays as it is."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), TINY)


def similarity(kind: str, rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(rows, centres), 1 where they are equal. `kind` is `cosine`, `dice`, `euclidean` or `manhattan`.

    The last two turn a distance d into 1 / (1 + d), with d in units of the centres' mean length.
    """
    if kind == "cosine":
        return unit_rows(rows) @ unit_rows(centres).T
    if kind == "dice":
        return 2 * rows @ centres.T / (np.square(rows).sum(1)[:, None] + np.square(centres).sum(1) + TINY)
    order = _NORM_ORDERS[kind]
    distances = np.column_stack([np.linalg.norm(rows - centre, order, axis=1) for centre in centres])
    return 1 / (1 + distances / max(np.linalg.norm(centres, order, axis=1).mean(), TINY))


def kmeans_seeds(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows to start `kmeans` from, by k-means++ (Arthur and Vassilvitskii, 2007). It imports scikit-learn.

    There are fewer than `count` if there are fewer distinct rows.
    """
    from sklearn.cluster import kmeans_plusplus

    _, indices = kmeans_plusplus(
        np.asarray(rows, float),
        min(int(count), len(rows)),
        random_state=int(rng.integers(SEED_LIMIT)),
        n_local_trials=1,  # as published, which is what the vessel paper compares itself with
    )
    return np.unique(rows[indices], axis=0)


class Clusters(NamedTuple):
    centres: np.ndarray
    members: np.ndarray  # (rows,): the index of each row's centre


def kmeans(rows: np.ndarray, centres: np.ndarray, fixed: np.ndarray | None = None) -> Clusters:
    """Lloyd's iterations, starting from `centres`. A centre that loses all its rows stays where it is.

    `fixed` (rows,) ties a row to the centre of that index, or with −1 leaves it free. scikit-learn's cannot.
    """
    members = np.full(len(rows), -1)
    for _ in range(MOST_KMEANS_ITERATIONS):
        nearest = squared_distances(rows, centres).argmin(1)
        if fixed is not None:
            nearest = np.where(fixed >= 0, fixed, nearest)
        if (nearest == members).all():
            break
        members = nearest
        centres = np.array(
            [rows[members == index].mean(0) if index in members else old for index, old in enumerate(centres)]
        )
    return Clusters(centres, members)


def principal_components(rows: np.ndarray, count: int) -> np.ndarray:
    """(rows, count): the rows on their first principal axes, padded with zeros if they have fewer."""
    centred = rows - rows.mean(0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:count].T
    return np.pad(centred @ axes, ((0, 0), (0, count - axes.shape[1])))
