"""What the vessel methods share: a window takes its most similar class, or is unknown below a threshold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.learners.neural_net import softmax
from engine.model.interfaces import TrainingSet
from engine.tasks.vessel.roster import Roster


@dataclass(frozen=True, eq=False, kw_only=True)
class Matcher(ABC):
    """A classifier whose novelty is one less the best similarity, and whose classes can come and go."""

    threshold: float = 1.0
    roster: Roster | None = None  # None until one is recorded, as in version 1 of each matcher

    @property
    @abstractmethod
    def sharpness(self) -> float:
        """The factor that turns similarities into the logits of probabilities."""

    @abstractmethod
    def similarities(self, features: np.ndarray) -> np.ndarray:
        """(rows, classes), at most 1."""

    @abstractmethod
    def embed(self, features: np.ndarray) -> np.ndarray:
        """The rows in the space where similarity is measured."""

    @abstractmethod
    def landmarks(self) -> tuple[np.ndarray, np.ndarray]:
        """The centres in that space, and their classes."""

    @abstractmethod
    def enrolled(self, examples: TrainingSet) -> Self:
        """With these examples added. Their roles list the present classes, and then the new ones."""

    @abstractmethod
    def without(self, label: int) -> Self:
        """Without the class that has this code. The codes above it move down by one."""

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        similarities = self.similarities(features)
        return softmax(self.sharpness * similarities), 1 - similarities.max(1)


def as_stranger(matcher: Matcher, features: np.ndarray, label: int) -> np.ndarray:
    """The novelty that these rows would have if their own class, `label`, were not enrolled."""
    return 1 - np.delete(matcher.similarities(features), label, axis=1).max(1, initial=-1)
