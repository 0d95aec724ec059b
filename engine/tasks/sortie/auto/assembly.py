"""From trained members to a `BlendRegressor`: what it learns of its table, and its interval."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.evaluation.bounds import Bound, learn_bounds
from engine.pipelines.tables.method import TableTrainingSet
from engine.tasks.sortie.auto.interval import Interval, symmetric_interval
from engine.tasks.sortie.auto.regressor import BlendRegressor, Member
from engine.tasks.sortie.auto.unknowns import Unknowns
from engine.tasks.sortie.features.day_rules import DayRules
from engine.tasks.sortie.features.warp import Warp

EXTRAPOLATION = (
    0.25  # of a training range: a trend is followed so far past it, in the inputs and in the target
)
# Among very many columns some are always a little past their range, by chance. Those that were not chosen
# widen the interval only from this many deviations past it.
UNCHOSEN_SLACK = 2.0
MOST_BASES, FEWEST_BASE_DAYS = 100, 30  # that get ranges of their own


def assembled(
    examples: TableTrainingSet,
    members: Sequence[Member],
    warp: Warp,
    rng: np.random.Generator,
    chosen: np.ndarray | None = None,
) -> BlendRegressor:
    """The even blend of `members`, whose interval is still to be `calibrated`.

    `chosen` are the features that were found to matter, where the table was wide enough to be screened.
    """
    limits = np.array([examples.features.min(0), examples.features.max(0)])
    if chosen is not None:
        unchosen = np.setdiff1d(np.arange(limits.shape[1]), chosen)
        limits[0, unchosen] -= UNCHOSEN_SLACK
        limits[1, unchosen] += UNCHOSEN_SLACK
    mean, spread = target_scale(examples)
    targets, names = standard_targets(examples), examples.encoder.numbers
    margin, numbers = EXTRAPOLATION * np.ptp(targets), examples.rows.numbers[examples.sources]
    return BlendRegressor(
        members=tuple(members),
        weights=np.full(len(members), 1 / len(members)),
        warp=warp,
        target_mean=mean,
        target_spread=spread,
        interval=symmetric_interval(1.0),
        feature_limits=limits,
        extrapolation=EXTRAPOLATION,
        target_limits=(float(targets.min() - margin), float(targets.max() + margin)),
        bounds=tuple(
            _with_least_modelled(each, names, numbers)
            for each in learn_bounds(names, numbers, examples.labels)
        ),
        chosen=chosen,
        unknowns=Unknowns.learn(examples.features, chosen, rng),
        day_rules=DayRules.learn(names, numbers),
        base_ranges=_base_ranges(examples, numbers),
    )


def _with_least_modelled(bound: Bound, names: Sequence[str], numbers: np.ndarray) -> Bound:
    """Where the trend stops, a small schedule would otherwise seem to be flown in full whatever the weather."""
    if not (bound.is_ceiling and bound.column):
        return bound
    low, high = np.nanquantile(numbers[:, names.index(bound.column)], (0, 1))
    return replace(bound, least_modelled=float(low - EXTRAPOLATION * (high - low)))


def _base_ranges(examples: TableTrainingSet, numbers: np.ndarray) -> dict[str, np.ndarray] | None:
    encoder = examples.encoder
    if encoder.choices["asset"] not in encoder.names:
        return None
    index = encoder.names.index(encoder.choices["asset"])
    bases, category = examples.rows.categories[index].gather(examples.sources), encoder.categories[index]
    codes = category.codes(bases)
    return {
        base: np.array([np.fmin.reduce(numbers[codes == code]), np.fmax.reduce(numbers[codes == code])])
        for code, base in enumerate(category.values[:MOST_BASES])
        if np.count_nonzero(codes == code) >= FEWEST_BASE_DAYS
    }


def calibrated(
    regressor: BlendRegressor, features: np.ndarray, predictions: np.ndarray, truth: np.ndarray
) -> BlendRegressor:
    """With the interval that these rows call for. Their `predictions` are held-out ones, in the target's units."""
    centres = (predictions - regressor.target_mean) / regressor.target_spread
    errors = (truth - predictions) / regressor.target_spread
    inputs = regressor.scale_inputs(features, centres)
    return replace(regressor, interval=Interval.learn(inputs, errors, np.random.default_rng(0)))


def standard_targets(examples: TableTrainingSet) -> np.ndarray:
    """What members learn to predict: the targets in standard deviations from their mean."""
    mean, spread = target_scale(examples)
    return (examples.labels - mean) / spread


def target_scale(examples: TableTrainingSet) -> tuple[float, float]:
    return float(examples.labels.mean()), float(examples.labels.std()) or 1.0
