"""The covariance of very many columns, kept as its main axes. The whole matrix would cost their cube to invert."""

import numpy as np

from engine.core.parts import part

MOST_EXACT_COLUMNS = 400  # up to here the whole matrix is cheap
AXES = 64


@part("thin-covariance")
class ThinCovariance:
    """Stands for `axes @ diag(variances) @ axes.T + ridge * I`."""

    axes: np.ndarray  # (columns, axes), orthonormal
    variances: np.ndarray
    ridge: float

    @classmethod
    def fit(cls, centred: np.ndarray, ridge: float) -> "ThinCovariance":
        """`ridge` is the variance that is granted to every direction, seen in the rows or not."""
        from sklearn.utils.extmath import randomized_svd

        _, lengths, axes = randomized_svd(
            centred.astype(np.float32), min(AXES, *centred.shape), n_iter=2, random_state=0
        )
        return cls(np.ascontiguousarray(axes.T), lengths**2 / len(centred), ridge)

    @property
    def columns(self) -> int:
        return len(self.axes)

    def whiten(self, rows: np.ndarray) -> np.ndarray:
        """Rows whose distances are Mahalanobis's."""
        shrinkage = 1 - np.sqrt(self.ridge / (self.variances + self.ridge))
        return (rows - (rows @ self.axes * shrinkage) @ self.axes.T) / self.ridge**0.5

    def guess(self, rows: np.ndarray) -> np.ndarray:
        """Each cell's expected value, given the other cells of its row."""
        explained = self.variances / (self.variances + self.ridge)
        own_weights = np.square(self.axes) @ explained
        return ((rows @ self.axes * explained) @ self.axes.T - rows * own_weights) / (1 - own_weights)
