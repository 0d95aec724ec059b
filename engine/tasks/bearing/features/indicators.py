"""What a window's features say on any machine, before anything has been learnt.

A ratio here is a measurement over its limit, so 1 is where the answer changes.
"""

import numpy as np

from engine.core.parts import part
from engine.tasks.bearing.features.columns import Features

# These two keep ratios finite.
LEAST_DIVISOR = 0.1
LEAST_IMPURITY = 1e-3


@part("bearing.evidence-limits", by_value=True)
class EvidenceLimits:
    """Limits on combs' z-scores and on a usable signal. The defaults are those of models that store none."""

    # A comb below this may be noise.
    significant_score: float = 4.5
    # Below this there is no comb to speak of.
    faint_score: float = 6.0
    # This names a fault: noise, and most healthy bearings, never reach it.
    clear_score: float = 9.0
    # Where no shaft is seen to turn the stated speed may be wrong, so naming a fault takes more.
    clear_score_without_shaft: float = 13.5
    # A comb this strong is beyond doubt.
    strong_score: float = 18.0
    # A comb weaker than this share of the strongest one may be just some of that one's harmonics.
    explained_share: float = 0.5
    # With more of its samples stuck, a sensor is clipped or idle.
    most_stuck_share: float = 0.01
    # With more of its power in one tone, a signal is no vibration.
    most_tone_share: float = 0.98
    # The bands of white noise differ by less.
    least_colour_db: float = 1.2

    def naming_score(self, features: Features) -> np.ndarray:
        """The score that a fault's comb needs in each window, to name that fault on any machine."""
        is_turning = features.shaft_score > self.significant_score
        clear = np.where(is_turning, self.clear_score, self.clear_score_without_shaft)
        strongest = np.maximum(features.asynchronous_score, features.best_fault_score)
        return np.maximum(clear, self.explained_share * strongest)

    def comb_ratio(self, features: Features) -> np.ndarray:
        """Over 1 where a fault's comb shows even faintly or, without the geometry, where any comb is clear."""
        return np.where(
            features.has_geometry,
            features.best_fault_score / self.faint_score,
            features.asynchronous_score / self.clear_score,
        )

    def unusable_ratio(self, features: Features) -> np.ndarray:
        """Over 1 for a clipped or idle sensor, a bare tone, or white noise with no strong comb in it."""
        stuck = features.stuck_share / self.most_stuck_share
        pure = (1 - self.most_tone_share) / np.maximum(1 - features.tone_share, LEAST_IMPURITY)
        white = self.least_colour_db / np.maximum(features.colour_db, LEAST_DIVISOR)
        return np.max([stuck, pure, white * (features.strongest_score < self.strong_score)], axis=0)
