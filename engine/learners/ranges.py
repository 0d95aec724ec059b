"""The range of each column over some rows, with a margin, as a measure of how unusual another row is."""

import numpy as np

from engine.core.parts import part

QUANTILES = (0.01, 0.99)  # the ends of a range, so that a stray row does not set it
MARGIN_DEVIATIONS = 2.5  # beyond those: about 4.8 deviations from the mean, for Gaussian columns
FEW_ROWS = 8  # few rows understate the spread, so the margin widens. With this many it is doubled


@part("ranges")
class Ranges:
    middle: np.ndarray  # (columns,)
    reach: np.ndarray  # (columns,): from the middle to either end, margin included

    @classmethod
    def fit(cls, rows: np.ndarray, least_margin: np.ndarray | float) -> "Ranges":
        """`least_margin`, for each column or for all, is the smallest change that matters, in the column's unit."""
        low, high = np.quantile(rows, QUANTILES, axis=0)
        margin = MARGIN_DEVIATIONS * (1 + FEW_ROWS / len(rows)) * rows.std(0, dtype=float)
        return cls((low + high) / 2, (high - low) / 2 + np.maximum(margin, least_margin))

    def departures(self, rows: np.ndarray) -> np.ndarray:
        """Each cell's signed distance from the middle. Beyond ±1 it is out of range."""
        return (rows - self.middle) / self.reach
