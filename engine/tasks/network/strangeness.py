"""How unlike some reference rows a row is: in any one column, or in all of them together."""

from dataclasses import replace

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import kmeans, spread_seeds, squared_distances
from engine.learners.screening import WIDE_COLUMNS
from engine.learners.thin_covariance import MOST_EXACT_COLUMNS, ThinCovariance

MOST_ROWS, MODES, BLOCKS, FOLDS = 12_000, 8, 12, 4
SAFETY = 1.5  # on the worst score seen, where there are too few rows for the wanted quantile
LEAST_REACH = 0.05
SAMPLED_ROWS = 1000  # for the modes and the covariance
# Over very many columns, usual rows all lie at nearly the same distance from their mode, and a fixed limit would
# let hundreds of columns move unseen. The limit is instead so many times as far past that distance as the worst
# held-out row, and at least such a multiple of it.
WIDE_SAFETY, WIDE_LEAST_MULTIPLE = 2.0, 1.15
SKETCH_COLUMNS = 64  # random mixtures of very many columns, which keep the distances between their modes


@part("network.strangeness", 2)
class Strangeness:
    middle: np.ndarray
    reach: np.ndarray
    # Of the first columns, which are the values themselves. In version 1 it is always a matrix.
    whitening: np.ndarray | ThinCovariance
    modes: np.ndarray
    limits: np.ndarray  # of the two scores

    @classmethod
    def fit(cls, rows: np.ndarray, values: int, flagged: float, rng: np.random.Generator) -> "Strangeness":
        """Limits are set on blocks of rows that the ranges have not seen, so that `flagged` of such rows pass them."""
        rows = rows[:: 1 + len(rows) // MOST_ROWS]
        blocks = np.arange(len(rows)) * min(BLOCKS, len(rows)) // len(rows) % FOLDS
        if len(rows) < 4:
            return replace(cls._of(rows, values, _ridge(rows, values), rng), limits=np.full(2, 10.0))
        is_wide = values > WIDE_COLUMNS

        def held_out_scores(held: np.ndarray) -> np.ndarray:
            seen = rows[~held]
            # With many columns the ridge sets the scale of the scores, so it must be the final one.
            return cls._of(seen, values, _ridge(rows if is_wide else seen, values), rng)._scores(rows[held])

        scores = np.vstack([held_out_scores(blocks == fold) for fold in range(FOLDS)])
        limits = SAFETY * scores.max(0)
        if len(rows) * flagged >= 2:
            # A handful of freak rows must not blind the watch to everything milder.
            limits = np.minimum(
                np.quantile(scores, 1 - flagged / 2, axis=0),
                SAFETY * np.quantile(scores, 1 - 2 * flagged, axis=0),
            )
        limits = np.maximum(limits, 1.0)
        if is_wide:
            limits[1] = min(limits[1], _wide_limit(scores[:, 1]))
        return replace(cls._of(rows, values, _ridge(rows, values), rng), limits=limits)

    @classmethod
    def _of(cls, rows: np.ndarray, values: int, ridge: float, rng: np.random.Generator) -> "Strangeness":
        by_column = np.sort(rows.T.copy())  # sorting is vectorised, and leaves the quantiles little to do
        low, high = np.sinh(np.quantile(by_column, [0.001, 0.999], axis=1, overwrite_input=True))
        sample = _sample(rows)[:, :values].astype(float)
        centres, members = _modes(sample, rng)
        whitening = _whitening(sample - centres[members], ridge)
        reach = 0.55 * (high - low) + LEAST_REACH
        return cls(
            ((low + high) / 2).astype(np.float32),
            reach.astype(np.float32),
            whitening,
            _whitened(centres, whitening),
            np.ones(2),
        )

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Above 1 for a strange row."""
        return (self._scores(rows) / self.limits).max(1)

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        # In the log's own units, where twice the usual peak is plain to see.
        one = np.sinh(rows[:, : len(self.middle)])
        one -= self.middle
        one /= self.reach
        together = np.sqrt(squared_distances(_whitened(rows, self.whitening), self.modes).min(1))
        return np.column_stack([np.abs(one, out=one).max(1, initial=0), together])


def _sample(rows: np.ndarray) -> np.ndarray:
    return rows[:: 1 + len(rows) // SAMPLED_ROWS]


def _ridge(rows: np.ndarray, values: int) -> float:
    """The variance that is granted to every direction. The fewer the rows, the less their own is believed."""
    return 0.02 + 0.5 * values / len(_sample(rows))


def _wide_limit(distances: np.ndarray) -> float:
    """From those of held-out rows. It is never zero, although all the columns may be constant."""
    usual = np.median(distances)
    return float(
        max(usual + WIDE_SAFETY * (distances.max() - usual), WIDE_LEAST_MULTIPLE * usual, LEAST_REACH)
    )


def _modes(sample: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The centres around which the rows gather, and each row's."""
    rows, columns = sample.shape
    if not columns:
        return sample[:1], np.zeros(rows, int)
    count = min(MODES, 1 + rows // 200)
    if columns <= MOST_EXACT_COLUMNS:
        return kmeans(sample, spread_seeds(sample, count, rng))
    sketch = sample @ rng.normal(size=(columns, SKETCH_COLUMNS))
    modes, members = np.unique(kmeans(sketch, spread_seeds(sketch, count, rng))[1], return_inverse=True)
    return np.array([sample[members == mode].mean(0) for mode in range(len(modes))]), members


def _whitening(spread: np.ndarray, ridge: float) -> np.ndarray | ThinCovariance:
    """From the rows' offsets from their modes."""
    rows, columns = spread.shape
    if columns > MOST_EXACT_COLUMNS:
        return ThinCovariance.fit(spread, ridge)
    sizes, axes = np.linalg.eigh(spread.T @ spread / rows + ridge * np.eye(columns))
    return (axes / np.sqrt(sizes * max(columns, 1))).astype(np.float32)


def _whitened(rows: np.ndarray, whitening: np.ndarray | ThinCovariance) -> np.ndarray:
    """The values, with distances in deviations for each column."""
    if isinstance(whitening, ThinCovariance):
        return whitening.whiten(rows[:, : whitening.columns]) / whitening.columns**0.5
    return rows[:, : len(whitening)] @ whitening
