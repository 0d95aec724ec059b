"""Ridge regression of `targets` (rows,) on `rows` (rows, columns), kept as a neural net of one linear layer."""

import numpy as np

from engine.learners.neural_net import Layer, NeuralNet

PENALTIES = np.geomspace(1e-8, 1e4, 13)  # one to a decade: the error changes slowly with the penalty
# RidgeCV passes over its rows for every penalty, so it is given a sample of a longer table.
TUNING_ROWS = 2000
WIDE_PENALTIES_PER_COLUMN = (0.01, 0.1, 1, 10)
WIDE_ITERATIONS = 40  # at most; a penalised problem has all but converged by then
WIDE_TOLERANCE = 1e-4  # about what single precision allows


def fit_ridge(rows: np.ndarray, targets: np.ndarray) -> NeuralNet:
    """With the penalty that has the least leave-one-out error. The cost grows as the cube of the columns."""
    from sklearn.linear_model import Ridge, RidgeCV

    if len(rows) == 1:  # there is no other row to predict it from
        return linear_net(np.zeros(rows.shape[1]), float(targets[0]))
    if len(rows) <= TUNING_ROWS:
        ridge = RidgeCV(PENALTIES).fit(rows, targets)
    else:
        sample = np.random.default_rng(0).choice(len(rows), TUNING_ROWS, replace=False)
        penalty = RidgeCV(PENALTIES).fit(rows[sample], targets[sample]).alpha_
        ridge = Ridge(penalty).fit(rows, targets)
    return linear_net(ridge.coef_, ridge.intercept_)


def fit_wide_ridge(rows: np.ndarray, targets: np.ndarray, penalty: float) -> NeuralNet:
    """For very many columns. It iterates (LSQR), so its cost grows only with the number of cells."""
    from scipy.sparse.linalg import lsqr

    row_mean, target_mean = rows.mean(0), targets.mean()
    weights, *_ = lsqr(
        np.subtract(rows, row_mean, dtype=np.float32),
        (targets - target_mean).astype(np.float32),
        damp=penalty**0.5,
        atol=WIDE_TOLERANCE,
        btol=WIDE_TOLERANCE,
        iter_lim=WIDE_ITERATIONS,
    )
    return linear_net(weights, target_mean - row_mean @ weights)


def wide_penalty(rows: np.ndarray, targets: np.ndarray, held_out: np.ndarray) -> float:
    """The penalty with which `fit_wide_ridge` best predicts the rows of the mask `held_out` from the others."""
    training_rows, test_rows = rows[~held_out], rows[held_out]

    def test_error(penalty: float) -> float:
        ridge = fit_wide_ridge(training_rows, targets[~held_out], penalty)
        return float(np.linalg.norm(ridge(test_rows)[:, 0] - targets[held_out]))

    return min((penalty * rows.shape[1] for penalty in WIDE_PENALTIES_PER_COLUMN), key=test_error)


def linear_net(weights: np.ndarray, intercept: float) -> NeuralNet:
    return NeuralNet((Layer(weights[:, None], np.array([intercept]), "linear"),))
