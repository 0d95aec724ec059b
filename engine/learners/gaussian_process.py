"""A Gaussian process with a Matérn 5/2 kernel of one length for each input, plus a linear one."""

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import squared_distances
from engine.progress import Progress

TUNING_ROWS, FITTED_ROWS = 700, 2600
LENGTH_PRIOR = 0.1  # pulls log lengths together, which matters only when rows are few
LEAST_NOISE = 1e-9


@part("kernel")
class Kernel:
    lengths: np.ndarray
    smooth: float  # the variances of the Matérn part, of each linear weight, and of the noise
    linear: float
    noise: float

    def __call__(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        reach = np.sqrt(5 * squared_distances(rows / self.lengths, others / self.lengths))
        return self.smooth * (1 + reach * (1 + reach / 3)) * np.exp(-reach) + self.linear * (
            rows @ others.T + 1
        )

    @classmethod
    def tuned(
        cls, rows: np.ndarray, targets: np.ndarray, rounds: int, rng: np.random.Generator, progress: Progress
    ) -> "Kernel":
        """By the marginal likelihood of a sample of standardised rows and targets."""
        from scipy.optimize import minimize

        sample, width = rng.permutation(len(rows))[:TUNING_ROWS], rows.shape[1]
        first: list[float] = []

        def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
            progress.check()
            value, slope = _evidence(cls._of(logs), rows[sample], targets[sample])
            apart = logs[:width] - logs[:width].mean()
            value = value + LENGTH_PRIOR * apart @ apart
            slope[:width] = slope[:width] + 2 * LENGTH_PRIOR * apart
            return value / len(sample), slope / len(sample)

        def report(intermediate_result: object) -> None:
            first.append(intermediate_result.fun)  # type: ignore[attr-defined]
            progress.loss("Gaussian process", float(np.exp(first[-1] - first[0])))
            progress.update(len(first) / rounds)

        start = np.log([*[2 * width**0.5] * width, 0.5, 0.3 / width, 0.05])
        bounds = [(-2, 9)] * width + [(-12, 12), (-16, 9), (np.log(LEAST_NOISE), 1)]
        return cls._of(
            minimize(
                objective,
                start,
                jac=True,
                method="L-BFGS-B",
                bounds=bounds,
                callback=report,
                options={"maxiter": rounds},
            ).x
        )

    @classmethod
    def _of(cls, logs: np.ndarray) -> "Kernel":
        smooth, linear, noise = np.exp(logs[-3:]).tolist()
        return cls(np.exp(logs[:-3]), smooth, linear, noise)

    def factor(self, rows: np.ndarray) -> np.ndarray:
        """The Cholesky factor of the rows' covariance. Jitter in proportion to its size keeps it definite."""
        from scipy.linalg import cholesky

        covariance = self(rows, rows)
        covariance.flat[:: len(rows) + 1] += self.noise + 1e-15 * len(rows) * covariance.diagonal().max()
        return cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)


def _evidence(kernel: Kernel, rows: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """The negative log marginal likelihood, and its slope in the logarithms of the kernel's parameters."""
    from scipy.linalg import cho_solve, lapack

    factor, scaled = kernel.factor(rows), rows / kernel.lengths
    weights, inverse = cho_solve((factor, True), targets), lapack.dpotri(factor, lower=True)[0]
    pull = 0.5 * (inverse + np.tril(inverse, -1).T - np.outer(weights, weights))
    reach = np.sqrt(5 * squared_distances(scaled, scaled))
    decay = kernel.smooth * np.exp(-reach) * pull
    bend = 5 / 3 * (1 + reach) * decay
    by_length = 2 * (bend.sum(1) @ scaled**2 - np.sum(scaled * (bend @ scaled), axis=0))
    by_linear = kernel.linear * (np.sum(rows * (pull @ rows)) + pull.sum())
    slope = np.append(
        by_length, [np.sum((1 + reach * (1 + reach / 3)) * decay), by_linear, kernel.noise * np.trace(pull)]
    )
    return float(0.5 * targets @ weights + np.log(factor.diagonal()).sum()), slope


@part("gaussian-process")
class GaussianProcess:
    kernel: Kernel
    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(
        cls,
        kernel: Kernel,
        rows: np.ndarray,
        targets: np.ndarray,
        rng: np.random.Generator,
        most: int = FITTED_ROWS,
    ) -> "GaussianProcess":
        from scipy.linalg import cho_solve

        sample = rng.permutation(len(rows))[:most]
        return cls(kernel, rows[sample], cho_solve((kernel.factor(rows[sample]), True), targets[sample]))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The posterior mean, as one column."""
        batches = np.array_split(rows, 1 + len(rows) // 64)
        return np.concatenate([self.kernel(batch, self.rows) @ self.weights for batch in batches])[:, None]
