"""The classifier of the paper's methods: the nearest centre in a neural net's embedding."""

from dataclasses import replace
from typing import Self

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import similarity
from engine.model.interfaces import TrainingSet
from engine.tasks.vessel.matcher import Matcher
from engine.tasks.vessel.paper.embedders import Embedder


@part("vessel.centre-rules", by_value=True)
class CentreRules:
    """The numbers by which `Centres` judges. The defaults are those of models that store none."""

    sharpness: float = 25  # turns similarities into the logits of probabilities


@part("vessel.centres", version=3)
class Centres(Matcher):
    embedder: Embedder
    centres: np.ndarray  # (centres, the embedding's width)
    labels: np.ndarray  # of each centre
    classes: int
    similarity: str  # the name of the measure
    rules: CentreRules = CentreRules()  # stored since version 3

    @property
    def sharpness(self) -> float:
        return self.rules.sharpness

    def similarities(self, features: np.ndarray) -> np.ndarray:
        to_centres = similarity(self.similarity, self.embedder(features), self.centres)
        return np.column_stack(
            [to_centres[:, self.labels == label].max(1, initial=-1) for label in range(self.classes)]
        )

    def embed(self, features: np.ndarray) -> np.ndarray:
        return self.embedder(features)

    def landmarks(self) -> tuple[np.ndarray, np.ndarray]:
        return self.centres, self.labels

    def enrolled(self, examples: TrainingSet) -> Self:
        """New centres in the embedding as it is; the neural net is not trained again."""
        centres, labels = class_means(self.embedder(examples.features), examples.labels)
        return replace(
            self,
            centres=np.vstack([self.centres, centres]),
            labels=np.append(self.labels, labels),
            classes=len(examples.roles),
        )

    def without(self, label: int) -> Self:
        kept = self.labels != label
        labels = self.labels[kept] - (self.labels[kept] > label)
        return replace(self, centres=self.centres[kept], labels=labels, classes=self.classes - 1)


def class_means(embedded: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean row of each class among `labels`, and those classes."""
    classes = np.unique(labels)
    return np.array([embedded[labels == label].mean(0) for label in classes]), classes
