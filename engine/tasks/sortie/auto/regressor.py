"""What every sortie method becomes: a blend of learners, with an interval for each day."""

from collections.abc import Iterator
from enum import StrEnum
from typing import cast

import numpy as np

from engine.core.parts import part
from engine.evaluation.bounds import NEVER_NEGATIVE, Bound
from engine.evaluation.estimates import LEVELS, Estimates
from engine.learners.forest import Forest
from engine.learners.gaussian_process import GaussianProcess
from engine.learners.neural_net import NeuralNet
from engine.tasks.sortie.auto.interval import Interval, symmetric_interval
from engine.tasks.sortie.auto.unknowns import Unknowns
from engine.tasks.sortie.features.day_rules import DayRules
from engine.tasks.sortie.features.structure import Structure
from engine.tasks.sortie.features.warp import Warp

TINY_WEIGHT = 1e-300  # so that weights which have all faded can still be divided by their sum
MIXED_LEVELS = (np.arange(50) + 0.5) / 50  # at which each possible day's errors are taken, to be pooled
MIXED_ROWS = 64  # at once, which bounds the memory
# Version 2 stored no limits to a trend or a prediction. It gets generous ones, in ranges and in deviations.
EARLIER_EXTRAPOLATION, EARLIER_TARGET_DEVIATIONS = 1.0, 6.0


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


def _with_interval_and_bounds(stored: dict[str, object]) -> dict[str, object]:
    """Before version 3, every day had one symmetric interval, and the only bound was a floor."""
    fields = dict(stored)
    half_width, floor = cast(float, fields.pop("half_width")), fields.pop("floor")
    return fields | {
        "interval": symmetric_interval(half_width),
        "bounds": (NEVER_NEGATIVE,) if floor == 0 else (),
        "target_limits": (-EARLIER_TARGET_DEVIATIONS, EARLIER_TARGET_DEVIATIONS),
        "extrapolation": EARLIER_EXTRAPOLATION,
    }


@part(
    "sortie.regressor",
    3,
    renamed={
        "centre": "target_mean",
        "spread": "target_spread",
        "margin": "half_width",
        "limits": "feature_limits",
    },
    migrate=_with_interval_and_bounds,
)
class BlendRegressor:
    members: tuple[Member, ...]
    weights: np.ndarray  # of the members
    warp: Warp
    target_mean: float
    target_spread: float
    interval: Interval
    feature_limits: np.ndarray  # (2, features): the least and the greatest in training
    extrapolation: float  # how far past those a trend is followed, as a share of the range between them
    target_limits: tuple[float, float]  # that no prediction passes, in deviations from the mean
    bounds: tuple[Bound, ...]
    structure: Structure | None = None  # the paper's communities, where they were used
    # Version 1 did not store these two, so their defaults must never change. `estimate` explains them.
    widening: float = 1.0
    fading_power: int = 2
    # Nor did version 2 store these.
    chosen: np.ndarray | None = None  # the features that matter, where a wide table was screened
    unknowns: Unknowns | None = None  # with none, a blank is taken for the encoder's guess
    day_rules: DayRules | None = None
    base_ranges: dict[str, np.ndarray] | None = None  # (2, numbers): the least and the most at each base

    def estimate(self, features: np.ndarray, is_unknown: np.ndarray) -> Estimates:
        """Predictions with their quantiles, which spread wider where features are unknown or out of range.

        At d deviations outside the training range, the error's variance is taken to be 1 + `widening` · d² times
        as large. A member that cannot extrapolate has its weight divided by that ratio to the `fading_power`.
        """
        centres, scales = self._centres_and_scales(features)
        quantiles = centres[:, None] + scales[:, None] * self.interval.shape
        for rows, days in self._possible_days(features, is_unknown):
            of_days = self._centres_and_scales(days.reshape(-1, features.shape[1]))
            day_centres, day_scales = (each.reshape(len(rows), -1, 1) for each in of_days)
            outcomes = day_centres + day_scales * np.interp(MIXED_LEVELS, LEVELS, self.interval.shape)
            centres[rows] = day_centres.mean((1, 2))
            quantiles[rows] = np.quantile(outcomes.reshape(len(rows), -1), LEVELS, axis=1).T
        low, high = self.target_limits
        quantiles = np.clip(quantiles, low - (high - low), high + (high - low))  # any wider says no more
        return Estimates(*(self.target_mean + self.target_spread * each for each in (centres, quantiles)))

    def votes(self, features: np.ndarray) -> np.ndarray:
        """(members, rows): what each predicts, in deviations from the mean."""
        features = self._held_near_range(features)
        warped = self.warp(features)
        return np.clip([member(features, warped) for member in self.members], *self.target_limits)

    def scale_inputs(self, features: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """What the interval's scale goes by: the features that matter, and the prediction itself."""
        features = self._held_near_range(features)
        return np.column_stack([features if self.chosen is None else features[:, self.chosen], centres])

    def _centres_and_scales(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low, high = self.feature_limits
        excess = np.maximum(low - features, features - high).clip(0)
        variance_ratio = 1 + self.widening * np.square(excess).sum(1)
        weights = [
            weight / variance_ratio ** (0 if member.extrapolates else self.fading_power) + TINY_WEIGHT
            for member, weight in zip(self.members, self.weights, strict=True)
        ]
        centres = np.average(self.votes(features), axis=0, weights=weights)
        return centres, self.interval.scale(self.scale_inputs(features, centres)) * np.sqrt(variance_ratio)

    def _held_near_range(self, features: np.ndarray) -> np.ndarray:
        low, high = self.feature_limits
        return np.clip(
            features, low - self.extrapolation * (high - low), high + self.extrapolation * (high - low)
        )

    def _possible_days(
        self, features: np.ndarray, is_unknown: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Some rows that lack the same features, and (rows, days, features) the days that they may be."""
        if self.unknowns is None or not is_unknown.any():
            return
        patterns, pattern_of_rows = np.unique(
            is_unknown[:, self.unknowns.modelled], axis=0, return_inverse=True
        )
        for index in np.flatnonzero(patterns.any(1)).tolist():
            alike, unknown = np.flatnonzero(pattern_of_rows == index), self.unknowns.modelled[patterns[index]]
            for rows in np.array_split(alike, 1 + (len(alike) - 1) // MIXED_ROWS):
                days = self.unknowns.possible_days(self._held_near_range(features[rows]), patterns[index])
                days[..., unknown] = np.clip(days[..., unknown], *self.feature_limits[:, unknown])
                is_known = ~is_unknown[rows[0]]
                days[..., is_known] = features[rows][:, None, is_known]  # as far out as they are
                yield rows, days
