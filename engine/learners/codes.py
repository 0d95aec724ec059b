"""Matching an autoencoder's features against stored fault samples, bit by bit (the bearing paper, steps 2 to 4)."""

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import kmeans, spread_seeds

SECOND_PASS_WIDENING = 2.0
LEAST_TOLERANCE = 0.02  # of a sigmoid's range, for units that never vary within a class


@part("codebook")
class Codebook:
    prototypes: np.ndarray  # (prototypes, units)
    tolerances: np.ndarray  # (prototypes, units)
    labels: np.ndarray  # each prototype's class

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        labels: np.ndarray,
        per_class: int,
        deviations: float,
        rng: np.random.Generator,
    ) -> "Codebook":
        """A class's tolerance is `deviations` times the spread of its features about their prototypes."""
        prototypes, tolerances, owners = [], [], []
        for label in np.unique(labels):
            own = features[labels == label]
            centres, members = kmeans(own, spread_seeds(own, min(per_class, max(1, len(own) // 4)), rng))
            spread = np.sqrt(np.square(own - centres[members]).mean(0))
            prototypes.append(centres)
            tolerances.append(
                np.broadcast_to(np.maximum(deviations * spread, LEAST_TOLERANCE), centres.shape)
            )
            owners += [label] * len(centres)
        return cls(np.concatenate(prototypes), np.concatenate(tolerances), np.array(owners))

    def bits(self, features: np.ndarray) -> np.ndarray:
        """(rows, prototypes, units): 1 where a unit agrees. A code of all zeros is quantised again, wider."""
        misses = np.abs(features[:, None] - self.prototypes) / self.tolerances
        bits = misses <= 1
        return np.where(bits.any(2, keepdims=True), bits, misses <= SECOND_PASS_WIDENING)

    def agreement(self, features: np.ndarray) -> np.ndarray:
        """(rows, prototypes): the share of bits whose XNOR with the prototype's own code, all ones, is 1."""
        return np.concatenate(
            [self.bits(rows).mean(2) for rows in np.array_split(features, 1 + len(features) // 512)]
        )

    def class_agreement(self, features: np.ndarray) -> np.ndarray:
        shares = self.agreement(features)
        return np.stack([shares[:, self.labels == label].max(1) for label in np.unique(self.labels)], axis=1)

    def quantised(self, features: np.ndarray) -> np.ndarray:
        """The features, with every unit that agrees set to the best prototype's value."""
        best = self.agreement(features).argmax(1)
        agrees = np.abs(features - self.prototypes[best]) <= self.tolerances[best]
        return np.where(agrees, self.prototypes[best], features).astype(np.float32)
