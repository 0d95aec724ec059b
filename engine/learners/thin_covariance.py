"""The covariance of very many columns, kept as its main axes. The whole matrix would cost their cube to invert."""

import numpy as np

from engine.core.parts import part

MOST_EXACT_COLUMNS = 400  # up to here the whole matrix is cheap
AXES = 64  # the main axes that are kept
POWER_ITERATIONS = 2  # of the randomised SVD. The axes need not be exact


@part("thin-covariance")
class ThinCovariance:
    """Stands for `axes @ diag(variances) @ axes.T + ridge * I`."""

    axes: np.ndarray  # (columns, axes), orthonormal
    variances: np.ndarray  # along each axis
    ridge: float

    @classmethod
    def fit(cls, centred: np.ndarray, ridge: float) -> "ThinCovariance":
        """From rows (rows, columns) whose mean is zero. `ridge` is the variance that is added in every direction."""
        from sklearn.utils.extmath import randomized_svd

        _, singular_values, axes = randomized_svd(
            centred.astype(np.float32), min(AXES, *centred.shape), n_iter=POWER_ITERATIONS, random_state=0
        )
        return cls(np.ascontiguousarray(axes.T), singular_values**2 / len(centred), ridge)

    @property
    def columns(self) -> int:
        return len(self.axes)

    def whiten(self, rows: np.ndarray) -> np.ndarray:
        """The rows, transformed so that their Euclidean distances are the Mahalanobis distances."""
        shrinkage = 1 - np.sqrt(self.ridge / (self.variances + self.ridge))
        return (rows - (rows @ self.axes * shrinkage) @ self.axes.T) / self.ridge**0.5

    def guess(self, rows: np.ndarray) -> np.ndarray:
        """Each cell's expected value, given the other cells of its row, if the rows are Gaussian.

        The row is projected on the axes, and then what each cell added to its own projection is taken out.
        """
        explained = self.variances / (self.variances + self.ridge)
        self_weights = np.square(self.axes) @ explained
        return ((rows @ self.axes * explained) @ self.axes.T - rows * self_weights) / (1 - self_weights)
