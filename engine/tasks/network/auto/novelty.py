"""How unlike some reference rows a row is: in any one column, or in all of them together.

There are two scores. The *range score* is the furthest that one feature lies from the middle of its reference
range, in half-widths of that range. The *joint score* is the Mahalanobis distance to the nearest mode, per column.
"""

from dataclasses import replace

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import kmeans, kmeans_seeds, squared_distances
from engine.learners.screening import WIDE_COLUMNS
from engine.learners.thin_covariance import MOST_EXACT_COLUMNS, ThinCovariance
from engine.pipelines.tables.thinning import thinned

MOST_ROWS = 12_000  # for the ranges and the limits
RANGE_QUANTILES = (0.001, 0.999)
HALF_WIDTH_SHARE = 0.55  # of the range between those quantiles: a tenth more than its half
LEAST_HALF_WIDTH = 0.05  # in spreads, for a column that never moved

SAMPLED_ROWS = 1000  # for the modes and the covariance
MOST_MODES = 8
ROWS_A_MODE = 200
SKETCH_COLUMNS = 64  # random mixtures of very many columns, which keep the distances between their modes
# The variance that is granted to every direction. The fewer the rows, the less their own is believed.
LEAST_RIDGE = 0.02
RIDGE_GROWTH = 0.5  # times the ratio of columns to rows

BLOCKS = 12  # contiguous ones, dealt in turn to the folds, so that the limits allow for drift
FOLDS = 4
UNTESTED_LIMIT = 10.0  # where there are fewer rows than folds
LIMIT_MARGIN = 1.5  # on the worst score seen, where there are too few rows for the wanted quantile
FEWEST_FLAGGED_ROWS = 2  # that the wanted quantile must leave above it
# Over very many columns, usual rows all lie at nearly the same distance from their mode, and a fixed limit would
# let hundreds of columns move unseen. The limit is instead set from the median held-out distance.
WIDE_MARGIN = 2.0  # so many times as far past that median as the worst held-out row
WIDE_LEAST_MULTIPLE = 1.15  # of the median
WIDE_LEAST_LIMIT = 0.05  # never zero, although all the columns may be constant

JOINT_SCORE = 1  # its position among a row's scores, and among the limits
Whitening = np.ndarray | ThinCovariance


@part("network.strangeness", 3, renamed={"middle": "range_middles", "reach": "range_half_widths"})
class NoveltyDetector:
    range_middles: np.ndarray  # of each feature, in spreads
    range_half_widths: np.ndarray
    # Of the first features, which are the values themselves. In version 1 it is always a matrix.
    whitening: Whitening
    modes: np.ndarray  # (modes, whitened values)
    limits: np.ndarray  # of the two scores

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Each row's novelty, which is above 1 if either score passes its limit."""
        return (self.scores(features) / self.limits).max(1)

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(rows, 2): the range score and the joint score."""
        # The encoder's compression is undone: in the log's own scale, twice the usual peak is plain to see.
        offsets = np.sinh(features[:, : len(self.range_middles)])
        offsets -= self.range_middles
        offsets /= self.range_half_widths
        range_scores = np.abs(offsets, out=offsets).max(1, initial=0)
        joint_scores = np.sqrt(squared_distances(_whitened(features, self.whitening), self.modes).min(1))
        return np.column_stack([range_scores, joint_scores])


def fit_novelty(
    reference: np.ndarray, value_count: int, flagged_share: float, rng: np.random.Generator
) -> NoveltyDetector:
    """A detector of rows unlike the `reference` (rows, features), whose first `value_count` features are values.

    Its limits are set on blocks of rows that the ranges have not seen, so that about `flagged_share` of such rows
    pass them.
    """
    reference = thinned(reference, MOST_ROWS)
    limits = np.full(2, UNTESTED_LIMIT)
    if len(reference) >= FOLDS:
        scores = _held_out_scores(reference, value_count, rng)
        limits = _limits(scores, flagged_share, is_wide=value_count > WIDE_COLUMNS)
    return replace(
        _without_limits(reference, value_count, _ridge(reference, value_count), rng), limits=limits
    )


def _held_out_scores(reference: np.ndarray, value_count: int, rng: np.random.Generator) -> np.ndarray:
    count = len(reference)
    folds = np.arange(count) * min(BLOCKS, count) // count % FOLDS
    scores = []
    for fold in range(FOLDS):
        seen = reference[folds != fold]
        # With many columns the ridge sets the scale of the scores, so it must be the final one.
        ridge = _ridge(reference if value_count > WIDE_COLUMNS else seen, value_count)
        scores.append(_without_limits(seen, value_count, ridge, rng).scores(reference[folds == fold]))
    return np.vstack(scores)


def _limits(scores: np.ndarray, flagged_share: float, *, is_wide: bool) -> np.ndarray:
    """From held-out `scores` (rows, 2). Each of the two may flag half of the share."""
    limits = LIMIT_MARGIN * scores.max(0)
    if len(scores) * flagged_share >= FEWEST_FLAGGED_ROWS:
        wanted = np.quantile(scores, 1 - flagged_share / 2, axis=0)
        # A handful of freak rows must not blind the detector to everything milder.
        without_freaks = LIMIT_MARGIN * np.quantile(scores, 1 - 2 * flagged_share, axis=0)
        limits = np.minimum(wanted, without_freaks)
    limits = np.maximum(limits, 1.0)
    if is_wide:
        limits[JOINT_SCORE] = min(limits[JOINT_SCORE], _wide_limit(scores[:, JOINT_SCORE]))
    return limits


def _wide_limit(distances: np.ndarray) -> float:
    median = np.median(distances)
    past_the_worst = median + WIDE_MARGIN * (distances.max() - median)
    return float(max(past_the_worst, WIDE_LEAST_MULTIPLE * median, WIDE_LEAST_LIMIT))


def _without_limits(
    reference: np.ndarray, value_count: int, ridge: float, rng: np.random.Generator
) -> NoveltyDetector:
    by_column = np.sort(reference.T.copy())  # sorting is vectorised, and leaves the quantiles little to do
    low, high = np.sinh(np.quantile(by_column, RANGE_QUANTILES, axis=1, overwrite_input=True))
    sample = thinned(reference, SAMPLED_ROWS)[:, :value_count].astype(float)
    centres, mode_of_rows = _modes(sample, rng)
    whitening = _fit_whitening(sample - centres[mode_of_rows], ridge)
    return NoveltyDetector(
        range_middles=((low + high) / 2).astype(np.float32),
        range_half_widths=(HALF_WIDTH_SHARE * (high - low) + LEAST_HALF_WIDTH).astype(np.float32),
        whitening=whitening,
        modes=_whitened(centres, whitening),
        limits=np.ones(2),
    )


def _ridge(reference: np.ndarray, value_count: int) -> float:
    return LEAST_RIDGE + RIDGE_GROWTH * value_count / len(thinned(reference, SAMPLED_ROWS))


def _modes(sample: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The centres around which the rows gather, by k-means, and the index of each row's."""
    rows, columns = sample.shape
    if not columns:
        return sample[:1], np.zeros(rows, int)
    count = min(MOST_MODES, 1 + rows // ROWS_A_MODE)
    if columns <= MOST_EXACT_COLUMNS:
        return kmeans(sample, kmeans_seeds(sample, count, rng))
    sketch = sample @ rng.normal(size=(columns, SKETCH_COLUMNS))
    clusters = kmeans(sketch, kmeans_seeds(sketch, count, rng))[1]
    modes, mode_of_rows = np.unique(clusters, return_inverse=True)  # without any that came out empty
    return np.array([sample[mode_of_rows == mode].mean(0) for mode in range(len(modes))]), mode_of_rows


def _fit_whitening(offsets: np.ndarray, ridge: float) -> Whitening:
    """From the rows' offsets from their modes."""
    rows, columns = offsets.shape
    if columns > MOST_EXACT_COLUMNS:
        return ThinCovariance.fit(offsets, ridge)
    variances, axes = np.linalg.eigh(offsets.T @ offsets / rows + ridge * np.eye(columns))
    return (axes / np.sqrt(variances * max(columns, 1))).astype(np.float32)


def _whitened(features: np.ndarray, whitening: Whitening) -> np.ndarray:
    """The values, in coordinates whose distances are joint scores."""
    if isinstance(whitening, ThinCovariance):
        return whitening.whiten(features[:, : whitening.columns]) / whitening.columns**0.5
    return features[:, : len(whitening)] @ whitening
