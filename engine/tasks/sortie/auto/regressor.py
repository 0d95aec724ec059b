"""What every sortie method becomes: a blend of learners, with an interval calibrated on held-out rows."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from engine.core.parts import part
from engine.evaluation.estimates import COVERAGE, Estimates
from engine.learners.forest import Forest
from engine.learners.gaussian_process import GaussianProcess
from engine.learners.neural_net import NeuralNet
from engine.pipelines.tables.folds import forecast_folds, is_sorted
from engine.pipelines.tables.method import TableTrainingSet
from engine.tasks.sortie.features.structure import Structure
from engine.tasks.sortie.features.warp import Warp

# Among very many columns some are always a little past their range, by chance. Those that were not chosen
# widen the interval only from this many deviations past it.
UNCHOSEN_SLACK = 2.0
NO_FLOOR = -1e300  # JSON has no infinity
TINY_WEIGHT = 1e-300  # so that weights which have all faded can still be divided by their sum


class MemberKind(StrEnum):
    """The values are keys in stored models, and are never shown."""

    GAUSSIAN_PROCESS = "Gaussian process"
    TREES = "trees"
    LINEAR = "linear"
    LINEAR_AND_TREES = "linear and trees"
    NEURAL_NET = "network"
    LINEAR_ON_ALL_COLUMNS = "linear, on all columns"


@part("sortie.member", 3, renamed={"name": "kind", "warped": "takes_warped", "base": "trend"})
class Member:
    """One voice in the blend. It predicts the standardised target."""

    kind: MemberKind
    learners: tuple[Forest | GaussianProcess | NeuralNet, ...]  # their outputs are averaged
    takes_warped: bool = False  # whether they take the features after the `Warp`
    trend: NeuralNet | None = None  # a linear model that is added, whose residuals they learnt
    inputs: np.ndarray | None = None  # the features that it learnt from; None, as in version 1, for all

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", MemberKind(self.kind))  # a model file gives the bare key

    @property
    def extrapolates(self) -> bool:
        """False for trees alone, which stay level past their training range."""
        return self.kind is not MemberKind.TREES

    def __call__(self, features: np.ndarray, warped: np.ndarray) -> np.ndarray:
        """(rows,), from the same rows' features before and after the `Warp`."""
        if self.inputs is not None:
            features, warped = features[:, self.inputs], warped[:, self.inputs]
        given = warped if self.takes_warped else features
        mean = np.mean([learner(given)[:, 0] for learner in self.learners], axis=0)
        return mean if self.trend is None else mean + self.trend(features)[:, 0]


@part(
    "sortie.regressor",
    2,
    renamed={
        "centre": "target_mean",
        "spread": "target_spread",
        "margin": "half_width",
        "limits": "feature_limits",
    },
)
class BlendRegressor:
    members: tuple[Member, ...]
    weights: np.ndarray  # of the members
    warp: Warp
    target_mean: float
    target_spread: float
    half_width: (
        float  # of the interval, in units of the target's spread, for inputs within the training range
    )
    feature_limits: np.ndarray  # (2, features): the least and the greatest in training
    floor: float  # under every estimate: 0 where no target was negative
    structure: Structure | None = None  # the paper's communities, where they were used
    # Version 1 did not store the rest, so their defaults must never change. `estimate` explains them.
    widening: float = 1.0
    fading_power: int = 2

    def estimate(self, features: np.ndarray) -> Estimates:
        """Predictions with their intervals, which widen past the training range.

        At d deviations outside that range, the error's variance is taken to be 1 + `widening` · d² times as
        large. A member that cannot extrapolate has its weight divided by that ratio to the `fading_power`.
        """
        low, high = self.feature_limits
        excess = np.maximum(low - features, features - high).clip(0)
        variance_ratio = 1 + self.widening * np.square(excess).sum(1)
        weights = np.array(
            [
                weight / variance_ratio ** (0 if member.extrapolates else self.fading_power)
                for member, weight in zip(self.members, self.weights, strict=True)
            ]
        )
        warped = self.warp(features)
        outputs = np.array([member(features, warped) for member in self.members])
        blend = self.target_mean + self.target_spread * np.average(
            outputs, axis=0, weights=weights + TINY_WEIGHT
        )
        half_width = self.target_spread * self.half_width * np.sqrt(variance_ratio)
        prediction = np.maximum(blend, self.floor)
        return Estimates(prediction, np.maximum(blend - half_width, self.floor), prediction + half_width)


def calibrated_regressor(
    examples: TableTrainingSet,
    members: Sequence[Member],
    weights: np.ndarray,
    warp: Warp,
    residuals: np.ndarray,
    *,
    structure: Structure | None = None,
    chosen: np.ndarray | None = None,
) -> BlendRegressor:
    """The blend of `members`, with a split conformal interval from its held-out, standardised `residuals`.

    The half-width is the residual that 90% stay within, with one more row allowed for. `chosen` are the
    features that were found to matter, where the table was wide enough to be screened.
    """
    rank = min(len(residuals), int(np.ceil(COVERAGE * (len(residuals) + 1))))
    limits = np.array([examples.features.min(0), examples.features.max(0)])
    if chosen is not None:
        unchosen = np.setdiff1d(np.arange(limits.shape[1]), chosen)
        limits[0, unchosen] -= UNCHOSEN_SLACK
        limits[1, unchosen] += UNCHOSEN_SLACK
    mean, spread = _target_scale(examples)
    return BlendRegressor(
        members=tuple(members),
        weights=weights,
        warp=warp,
        target_mean=mean,
        target_spread=spread,
        half_width=float(np.sort(np.abs(residuals))[rank - 1]),
        feature_limits=limits,
        floor=0.0 if examples.labels.min() >= 0 else NO_FLOOR,
        structure=structure,
    )


def standard_targets(examples: TableTrainingSet) -> np.ndarray:
    """What members learn to predict: the targets in standard deviations from their mean."""
    mean, spread = _target_scale(examples)
    return (examples.labels - mean) / spread


def inner_folds(examples: TableTrainingSet, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Up to `count` masks of rows to hold out, for the residuals.

    They are contiguous blocks of whole groups, unless the rows are merely sorted by the target.
    """
    rows = len(examples.labels)
    order = rng.permutation(rows) if is_sorted(examples.labels) else np.arange(rows)
    folds = forecast_folds(examples.groups, order, count)
    return [folds == fold for fold in np.unique(folds)]


def _target_scale(examples: TableTrainingSet) -> tuple[float, float]:
    return float(examples.labels.mean()), float(examples.labels.std()) or 1.0
