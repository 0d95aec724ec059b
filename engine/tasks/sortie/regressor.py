"""What every sortie method becomes: a blend of learners, with an interval calibrated on held-out rows."""

from typing import Any

import numpy as np

from engine.core.parts import part
from engine.evaluation.estimates import COVERAGE, Estimates
from engine.evaluation.splits import block_folds
from engine.learners.geometry import Scaler
from engine.pipelines.tables.dataset import is_sorted
from engine.pipelines.tables.method import TableTrainingSet

SKEWED = 1.0
# Among very many columns some are always a little past their range, by chance. Those that were not chosen
# widen the interval only from this many deviations past it.
UNCHOSEN_SLACK = 2.0


@part("sortie.member", 2)
class Member:
    """Learners whose mean output is added to `base`'s, if there is one, in units of the target's deviation."""

    name: str
    learners: tuple[Any, ...]
    warped: bool = False
    base: Any = None
    inputs: np.ndarray | None = None  # the features that it learnt from; None, as in version 1, for all

    def __call__(self, rows: np.ndarray, warped: np.ndarray) -> np.ndarray:
        if self.inputs is not None:
            rows, warped = rows[:, self.inputs], warped[:, self.inputs]
        own = np.mean([learner(warped if self.warped else rows)[:, 0] for learner in self.learners], axis=0)
        return own + self.base(rows)[:, 0] if self.base else own


@part("sortie.warp")
class Warp:
    """Draws in the long tails of skewed inputs, such as counts and rainfall."""

    columns: np.ndarray
    origins: np.ndarray
    widths: np.ndarray
    scaler: Scaler

    @classmethod
    def fit(cls, rows: np.ndarray) -> "Warp":
        standard = (rows - rows.mean(0)) / (rows.std(0) + 1e-12)
        columns = np.flatnonzero(np.mean(np.square(standard) * standard, axis=0) > SKEWED)
        origins = rows[:, columns].min(0)
        widths = np.maximum(np.median(rows[:, columns] - origins, axis=0), 0.2)
        return cls(columns, origins, widths, Scaler.fit(np.arcsinh((rows[:, columns] - origins) / widths)))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        warped = rows.astype(float)
        warped[:, self.columns] = self.scaler(
            np.arcsinh((rows[:, self.columns] - self.origins) / self.widths)
        )
        return warped


@part("sortie.regressor")
class Regressor:
    members: tuple[Member, ...]
    weights: np.ndarray
    warp: Warp
    centre: float
    spread: float
    margin: float  # the interval's half-width, in units of the spread, for inputs within the training range
    limits: np.ndarray  # the least and greatest of each feature in training
    floor: float  # 0 where no target was negative
    structure: Any = None  # the paper's communities, where they were used

    @classmethod
    def calibrated(
        cls,
        examples: TableTrainingSet,
        members: list[Member],
        weights: np.ndarray,
        warp: Warp,
        misses: np.ndarray,
        structure: Any = None,
        chosen: np.ndarray | None = None,
    ) -> "Regressor":
        """Conformal: the margin is the held-out miss that 90% stay within, with one more row allowed for.

        `chosen` are the features that were found to matter, where the table was wide enough to be screened.
        """
        margin = np.sort(np.abs(misses))[min(len(misses), int(np.ceil(COVERAGE * (len(misses) + 1)))) - 1]
        limits = np.array([examples.features.min(0), examples.features.max(0)])
        if chosen is not None:
            unchosen = np.setdiff1d(np.arange(limits.shape[1]), chosen)
            limits[0, unchosen] -= UNCHOSEN_SLACK
            limits[1, unchosen] += UNCHOSEN_SLACK
        floor = 0.0 if examples.labels.min() >= 0 else -1e300
        return cls(
            tuple(members), weights, warp, *target_scale(examples), float(margin), limits, floor, structure
        )

    def estimate(self, features: np.ndarray) -> Estimates:
        """Past the training range the interval widens, by its own width for each deviation that an input strays."""
        warped = self.warp(features)
        beyond = np.maximum(self.limits[0] - features, features - self.limits[1]).clip(0)
        strayed = 1 + np.square(beyond).sum(1)
        # Trees stay level past their data, so out there the others speak for them.
        weights = np.array(
            [
                weight / strayed ** (2 * (member.name == "trees"))
                for member, weight in zip(self.members, self.weights, strict=True)
            ]
        )
        outputs = np.array([member(features, warped) for member in self.members])
        middle = self.centre + self.spread * np.average(outputs, axis=0, weights=weights + 1e-300)
        half = self.spread * self.margin * np.sqrt(strayed)
        return Estimates(
            *(
                np.maximum(value, self.floor)
                for value in (middle, middle - half, np.maximum(middle, self.floor) + half)
            )
        )


def target_scale(examples: TableTrainingSet) -> tuple[float, float]:
    return float(examples.labels.mean()), float(examples.labels.std()) or 1.0


def standard_targets(examples: TableTrainingSet) -> np.ndarray:
    centre, spread = target_scale(examples)
    return (examples.labels - centre) / spread


def inner_folds(examples: TableTrainingSet, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Masks of held-out rows: contiguous blocks of whole groups, unless the rows are merely sorted by the target."""
    rows = len(examples.labels)
    order = rng.permutation(rows) if is_sorted(examples.labels) else np.arange(rows)
    units = examples.groups if len(np.unique(examples.groups)) > 1 else np.arange(rows)
    folds = np.empty(rows, int)
    folds[order] = block_folds(units[order], np.zeros(rows, int), count)
    return [folds == fold for fold in np.unique(folds)]
