"""Small departures that last some rows. They show however often they come, in counters that scatter evenly.

Counters are compared with what was expected on a logarithmic scale, since their scatter grows with their level.
"""

import numpy as np

from engine.core.parts import part
from engine.learners.quick_math import arcsinh

SPREAD_QUANTILE = 0.7
LEAST_GRAINS = 0.4  # of spread, so that a single count of something rare is no great departure
MOST_SPREADS = 4.0  # that one row can add
STILL_SPREADS = 2.0  # in the row itself, for its past to count in full. So a shift ends when it is over.


@part("departures.shifts")
class Shifts:
    """Each array has an entry for each counter."""

    knees: np.ndarray  # the scale is linear below, and logarithmic above
    centres: np.ndarray
    spreads: np.ndarray

    @classmethod
    def learn(cls, values: np.ndarray, expected: np.ndarray, grain: np.ndarray) -> "Shifts":
        """From healthy rows. `grain` is each counter's smallest step."""
        knees = np.maximum(2 * grain, np.quantile(np.abs(values - expected), SPREAD_QUANTILE, axis=0))
        knees = np.where(knees > 0, knees, 1)
        ratios = arcsinh(values / knees) - arcsinh(expected / knees)
        one_grain = np.where(grain > 0, grain, knees / 2)
        least = LEAST_GRAINS * one_grain / np.hypot(knees, np.median(values, axis=0))
        spreads = np.maximum(ratios.std(0), least)
        return cls(*(each.astype(np.float32) for each in (knees, ratios.mean(0), spreads)))

    def deviations(self, values: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """In spreads."""
        ratios = arcsinh(values / self.knees) - arcsinh(expected / self.knees)
        return np.clip((ratios - self.centres) / self.spreads, -MOST_SPREADS, MOST_SPREADS)


def shift_sizes(now: np.ndarray, mean: np.ndarray, rows: int) -> np.ndarray:
    """(rows, counters), in standard errors. `mean` is that of the last so many `rows` of the deviations `now`."""
    return np.abs(mean) * rows**0.5 * np.clip(np.sign(mean) * now / STILL_SPREADS, 0, 1)


def shift_strength(sizes: np.ndarray) -> np.ndarray:
    """Of each row: that of its two greatest `shift_sizes` together."""
    return np.linalg.norm(np.sort(sizes, axis=1)[:, -2:], axis=1)
