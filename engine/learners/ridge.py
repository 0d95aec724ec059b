"""Ridge regression, as a network of one linear layer."""

import numpy as np

from engine.learners.neural_net import Layer, NeuralNet

WIDE_PENALTIES = (0.01, 0.1, 1, 10)  # for each column
WIDE_ITERATIONS, WIDE_TOLERANCE = 40, 1e-4


def fit_ridge(rows: np.ndarray, targets: np.ndarray) -> NeuralNet:
    """The penalty is chosen by generalised cross-validation."""
    centre, mean = rows.mean(0), targets.mean()
    sizes, axes = np.linalg.eigh((rows - centre).T @ (rows - centre))
    sizes, along = sizes.clip(0), axes.T @ ((rows - centre).T @ (targets - mean))
    penalties = np.geomspace(1e-8, 1e4, 37)[:, None]
    missed = np.sum((targets - mean) ** 2) - (
        along**2 * (sizes + 2 * penalties) / (sizes + penalties) ** 2
    ).sum(1)
    spare = np.maximum(len(rows) - 1 - 1.2 * (sizes / (sizes + penalties)).sum(1), 1e-3)
    weight = axes @ (along / (sizes + penalties[np.argmin((missed.clip(0) + 1e-9) / spare**2)]))
    return _line(weight, centre, mean)


def fit_wide_ridge(rows: np.ndarray, targets: np.ndarray, penalty: float) -> NeuralNet:
    """By iteration, whose cost follows the number of cells. `fit_ridge` costs the cube of the columns."""
    from scipy.sparse.linalg import lsqr

    centre, mean = rows.mean(0), targets.mean()
    weight = lsqr(
        np.subtract(rows, centre, dtype=np.float32),
        (targets - mean).astype(np.float32),
        damp=penalty**0.5,
        atol=WIDE_TOLERANCE,
        btol=WIDE_TOLERANCE,
        iter_lim=WIDE_ITERATIONS,
    )[0]
    return _line(weight, centre, mean)


def wide_penalty(rows: np.ndarray, targets: np.ndarray, held: np.ndarray) -> float:
    """The penalty with which `fit_wide_ridge` best predicts the rows of the mask `held` from the others."""
    taught_rows, held_rows = rows[~held], rows[held]

    def miss(penalty: float) -> float:
        line = fit_wide_ridge(taught_rows, targets[~held], penalty)
        return float(np.linalg.norm(line(held_rows)[:, 0] - targets[held]))

    return min((share * rows.shape[1] for share in WIDE_PENALTIES), key=miss)


def _line(weight: np.ndarray, centre: np.ndarray, mean: float) -> NeuralNet:
    return NeuralNet((Layer(weight[:, None], np.array([mean - centre @ weight]), "linear"),))
