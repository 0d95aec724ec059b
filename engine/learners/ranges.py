"""The range of each column over some rows, with a margin, as a measure of how unusual another row is."""

import numpy as np

from engine.core.parts import part

MARGIN_DEVIATIONS = 2.5  # beyond the 1st and 99th percentiles: about 4.8 deviations, for Gaussian columns


@part("ranges")
class Ranges:
    middle: np.ndarray
    reach: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, least_margin: np.ndarray | float) -> "Ranges":
        low, high = np.quantile(rows, [0.01, 0.99], axis=0)
        # A few rows understate the spread.
        margin = MARGIN_DEVIATIONS * (1 + 8 / len(rows)) * rows.std(0, dtype=float)
        return cls((low + high) / 2, (high - low) / 2 + np.maximum(margin, least_margin))

    def departures(self, rows: np.ndarray) -> np.ndarray:
        """Signed, for every cell: beyond ±1 it is out of range."""
        return (rows - self.middle) / self.reach
