"""Learners that vote on a row's class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.evaluation.calibration import Calibration
from engine.learners.boosting import BoostedTrees
from engine.learners.forest import Forest
from engine.learners.neural_net import NeuralNet, softmax

Learner = Forest | NeuralNet | BoostedTrees
Ensemble = tuple[Learner, ...]  # the mean of its learners is one vote


@dataclass(frozen=True, eq=False)
class Choice:
    """What held-out rows have shown."""

    voters: tuple[int, ...]  # the indices of the candidates that help
    calibration: Calibration
    preference: np.ndarray


@dataclass(frozen=True, eq=False)
class Voting:
    """What a method has learnt from the labels. `LogClassifier` describes the fields."""

    ensembles: tuple[Ensemble, ...]
    calibration: Calibration
    preference: np.ndarray
    inputs: np.ndarray | None = None

    @classmethod
    def unadjusted(cls, ensembles: tuple[Ensemble, ...], classes: int) -> "Voting":
        """The ensembles' probabilities are taken as they are, and the largest decides."""
        return cls(ensembles, Calibration(1.0, np.zeros(classes)), np.ones(classes))

    def best_matches(self, features: np.ndarray) -> np.ndarray:
        """Each row's class code."""
        probabilities = self.calibration(votes(self.ensembles, features, self.inputs).mean(0))
        return (probabilities * self.preference).argmax(1)


def probabilities_of(learner: Learner, features: np.ndarray) -> np.ndarray:
    """(rows, classes), before calibration."""
    return softmax(learner(features)) if isinstance(learner, NeuralNet) else learner(features)


def votes(ensembles: Sequence[Ensemble], features: np.ndarray, inputs: np.ndarray | None) -> np.ndarray:
    """(ensembles, rows, classes), from the features with the indices `inputs`, or with None from all."""
    features = features if inputs is None else features[:, inputs]
    return np.array(
        [
            np.mean([probabilities_of(learner, features) for learner in ensemble], axis=0)
            for ensemble in ensembles
        ]
    )
