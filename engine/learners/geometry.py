"""Scaling, distances, centres and projections of rows."""

import numpy as np

from engine.core.parts import part


@part("scaler")
class Scaler:
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray) -> "Scaler":
        """To zero mean and unit variance. A constant column is only shifted."""
        spread = rows.std(0, dtype=float)
        return cls(
            rows.mean(0, dtype=float).astype(rows.dtype), np.where(spread > 0, spread, 1).astype(rows.dtype)
        )

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return ((rows - self.centre) / self.spread).astype(np.float32, copy=False)


def squared_distances(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(rows, centres), in double precision so that near rows do not cancel to noise."""
    rows, centres = rows.astype(float), centres.astype(float)
    return np.maximum(np.square(rows).sum(1)[:, None] - 2 * rows @ centres.T + np.square(centres).sum(1), 0)


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-20)


def similarity(kind: str, rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(rows, centres), 1 where equal. A distance d becomes 1 / (1 + d), in units of the centres' mean length."""
    if kind == "cosine":
        return unit_rows(rows) @ unit_rows(centres).T
    if kind == "dice":
        return 2 * rows @ centres.T / (np.square(rows).sum(1)[:, None] + np.square(centres).sum(1) + 1e-20)
    order = {"euclidean": 2, "manhattan": 1}[kind]
    distances = np.column_stack([np.linalg.norm(rows - centre, order, axis=1) for centre in centres])
    return 1 / (1 + distances / max(np.linalg.norm(centres, order, axis=1).mean(), 1e-20))


def spread_seeds(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The K-means++ start: each seed is drawn in proportion to its squared distance from the others."""
    seeds = [rows[rng.integers(len(rows))]]
    nearest = np.full(len(rows), np.inf)
    while len(seeds) < count:
        nearest = np.minimum(nearest, np.square(rows - seeds[-1]).sum(1, dtype=float))
        if nearest.sum() == 0:
            break
        seeds.append(rows[rng.choice(len(rows), p=nearest / nearest.sum())])
    return np.array(seeds)


def kmeans(
    rows: np.ndarray, centres: np.ndarray, fixed: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Lloyd's iterations from `centres`; returns them and each row's. Rows with `fixed` >= 0 keep that centre."""
    members = np.full(len(rows), -1)
    for _ in range(100):
        nearest = squared_distances(rows, centres).argmin(1)
        nearest = nearest if fixed is None else np.where(fixed >= 0, fixed, nearest)
        if (nearest == members).all():
            break
        members = nearest
        centres = np.array(
            [rows[members == index].mean(0) if index in members else old for index, old in enumerate(centres)]
        )
    return centres, members


def principal_components(rows: np.ndarray, count: int) -> np.ndarray:
    """The rows on their first `count` principal axes, padded with zeros if they have fewer."""
    centred = rows - rows.mean(0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:count].T
    return np.pad(centred @ axes, ((0, 0), (0, count - axes.shape[1])))
