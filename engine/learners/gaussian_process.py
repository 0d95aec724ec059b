"""Gaussian process regression (Rasmussen and Williams, 2006, chapters 2 and 5).

The kernel is a Matérn 5/2 with one length for each input, plus a linear one. Rows and targets are standardised.
"""

from typing import TYPE_CHECKING

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import squared_distances
from engine.messages import Message
from engine.progress import Progress

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult

FITTED_ROWS = 2600  # a sample, since the cost grows as the cube of the rows
PREDICTION_BATCH_ROWS = 64  # keeps their covariance with the fitted rows in the processor's cache
LENGTH_PRIOR = 0.1  # pulls the log lengths together, which matters only when rows are few
LEAST_GAIN = 1e-4  # in a round of tuning, of the log likelihood of a row; any less changes no prediction
JITTER = 1e-15  # for each row, as a share of the largest variance: about the rounding error

# Tuning starts from a gentle curve, with most of the targets' variance explained.
START_LENGTH = 2  # times the root of the number of inputs, which is about the distance between two rows
START_MATERN_VARIANCE = 0.5
START_LINEAR_VARIANCE = 0.3  # of all the inputs together
START_NOISE_VARIANCE = 0.05
# Bounds on the parameters' natural logarithms, wide enough to switch any input or term off.
LENGTH_BOUNDS = (-2, 9)
MATERN_BOUNDS = (-12, 12)
LINEAR_BOUNDS = (-16, 9)
NOISE_BOUNDS = (np.log(1e-9), 1)


@part("kernel", renamed={"smooth": "matern"})
class Kernel:
    lengths: np.ndarray  # (inputs,): how far each must move to change the target
    matern: float  # the variance of the Matérn term
    linear: float  # the variance of each linear weight, and of the intercept
    noise: float  # the variance of the noise

    def __call__(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The covariance (rows, others), without the noise."""
        distances = _matern_distances(rows / self.lengths, others / self.lengths)
        matern = self.matern * _matern_polynomial(distances) * np.exp(-distances)
        return matern + self.linear * (rows @ others.T + 1)

    @classmethod
    def tuned(cls, rows: np.ndarray, targets: np.ndarray, rounds: int, progress: Progress) -> "Kernel":
        """Maximise the marginal likelihood of the rows, in at most so many `rounds` of L-BFGS-B."""
        from scipy.optimize import minimize

        inputs = rows.shape[1]
        losses: list[float] = []

        def loss_and_gradient(logarithms: np.ndarray) -> tuple[float, np.ndarray]:
            progress.check()
            kernel = cls._from_logarithms(logarithms)
            loss, gradient = negative_log_likelihood(kernel, rows, targets)
            length_offsets = logarithms[:inputs] - logarithms[:inputs].mean()
            loss += LENGTH_PRIOR * length_offsets @ length_offsets
            gradient[:inputs] += 2 * LENGTH_PRIOR * length_offsets
            return loss / len(rows), gradient / len(rows)

        def report(intermediate_result: "OptimizeResult") -> None:  # SciPy goes by the parameter's name
            losses.append(intermediate_result.fun)
            progress.loss(Message("Gaussian process"), float(np.exp(losses[-1] - losses[0])))
            progress.update(len(losses) / rounds)

        lengths = [START_LENGTH * inputs**0.5] * inputs
        variances = [START_MATERN_VARIANCE, START_LINEAR_VARIANCE / inputs, START_NOISE_VARIANCE]
        optimum = minimize(
            loss_and_gradient,
            np.log(lengths + variances),
            jac=True,
            method="L-BFGS-B",
            bounds=[LENGTH_BOUNDS] * inputs + [MATERN_BOUNDS, LINEAR_BOUNDS, NOISE_BOUNDS],
            callback=report,
            options={"maxiter": rounds, "ftol": LEAST_GAIN},
        )
        return cls._from_logarithms(optimum.x)

    @classmethod
    def _from_logarithms(cls, logarithms: np.ndarray) -> "Kernel":
        """Those of the lengths, and then of the three variances."""
        *lengths, matern, linear, noise = np.exp(logarithms).tolist()
        return cls(np.array(lengths), matern, linear, noise)

    def factor(self, rows: np.ndarray) -> np.ndarray:
        """The lower Cholesky factor of the rows' covariance, with the noise. Jitter keeps it positive definite."""
        from scipy.linalg import cholesky

        covariance = self(rows, rows)
        jitter = JITTER * len(rows) * covariance.diagonal().max()
        covariance[np.diag_indices(len(rows))] += self.noise + jitter
        return cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)


def _matern_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The r of the Matérn 5/2 correlation (1 + r + r²/3)·exp(−r), for rows that are in units of the lengths."""
    return np.sqrt(5 * squared_distances(rows, others))


def _matern_polynomial(distances: np.ndarray) -> np.ndarray:
    return 1 + distances * (1 + distances / 3)


def negative_log_likelihood(
    kernel: Kernel, rows: np.ndarray, targets: np.ndarray
) -> tuple[float, np.ndarray]:
    """The marginal one, less its constant; and its gradient in the logarithms of the lengths and the variances.

    For a parameter θ the gradient is Σ S·∂K/∂θ, over the cells of the covariance K, where the sensitivity is
    S = (K⁻¹ − ww')/2 and w = K⁻¹·targets (Rasmussen and Williams, equation 5.9).
    """
    from scipy.linalg import cho_solve, lapack

    factor = kernel.factor(rows)
    weights = cho_solve((factor, True), targets)
    lower_inverse, _ = lapack.dpotri(factor, lower=True)
    sensitivity = 0.5 * (lower_inverse + np.tril(lower_inverse, -1).T - np.outer(weights, weights))

    scaled = rows / kernel.lengths
    distances = _matern_distances(scaled, scaled)
    weighted_decay = kernel.matern * np.exp(-distances) * sensitivity
    # An input's length acts through Σ pair_weights[i, j]·(x[i] − x[j])², which is expanded into products.
    pair_weights = 5 / 3 * (1 + distances) * weighted_decay
    by_lengths = 2 * (pair_weights.sum(1) @ scaled**2 - np.sum(scaled * (pair_weights @ scaled), axis=0))
    by_matern = np.sum(_matern_polynomial(distances) * weighted_decay)
    by_linear = kernel.linear * (np.sum(rows * (sensitivity @ rows)) + sensitivity.sum())
    by_noise = kernel.noise * np.trace(sensitivity)

    loss = 0.5 * targets @ weights + np.log(factor.diagonal()).sum()
    return float(loss), np.append(by_lengths, [by_matern, by_linear, by_noise])


@part("gaussian-process")
class GaussianProcess:
    kernel: Kernel
    rows: np.ndarray  # those that it was fitted to
    weights: np.ndarray  # of each of those rows, in a prediction

    @classmethod
    def fit(
        cls,
        kernel: Kernel,
        rows: np.ndarray,
        targets: np.ndarray,
        rng: np.random.Generator,
        most: int = FITTED_ROWS,
    ) -> "GaussianProcess":
        """To a random sample of at `most` so many rows. The kernel is used as it is."""
        from scipy.linalg import cho_solve

        sample = rng.permutation(len(rows))[:most]
        return cls(kernel, rows[sample], cho_solve((kernel.factor(rows[sample]), True), targets[sample]))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The posterior mean (rows, 1)."""
        batches = np.array_split(rows, 1 + len(rows) // PREDICTION_BATCH_ROWS)
        return np.concatenate([self.kernel(batch, self.rows) @ self.weights for batch in batches])[:, None]
