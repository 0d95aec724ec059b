"""Drawing in the long tails of skewed features, such as counts and rainfall."""

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import Scaler

LEAST_SKEWNESS = 1.0  # of a feature that is warped
LEAST_WIDTH = 0.2  # in deviations, for a feature that mostly sits at its least value
TINY_SPREAD = 1e-12  # so that a constant feature divides by something


@part("sortie.warp")
class Warp:
    """Takes the inverse hyperbolic sine of each skewed feature, and standardises it again."""

    columns: np.ndarray  # the indices of those features
    origins: np.ndarray  # their least values in training
    widths: np.ndarray  # how far above its origin each turns from linear to logarithmic
    scaler: Scaler

    @classmethod
    def fit(cls, features: np.ndarray) -> "Warp":
        standard = (features - features.mean(0)) / (features.std(0) + TINY_SPREAD)
        skewness = np.mean(np.square(standard) * standard, axis=0)
        columns = np.flatnonzero(skewness > LEAST_SKEWNESS)
        origins = features[:, columns].min(0)
        heights = features[:, columns] - origins
        widths = np.maximum(np.median(heights, axis=0), LEAST_WIDTH)
        return cls(columns, origins, widths, Scaler.fit(np.arcsinh(heights / widths)))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """A copy of `features` (rows, features), in which the skewed ones are warped."""
        warped = features.astype(float)
        heights = features[:, self.columns] - self.origins
        warped[:, self.columns] = self.scaler(np.arcsinh(heights / self.widths))
        return warped
