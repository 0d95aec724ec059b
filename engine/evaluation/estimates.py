"""A regressor's answers."""

from collections.abc import Sequence

import numpy as np

from engine.core.parts import part

COVERAGE = 0.9  # the share of the true values that the intervals are fitted to hold


@part("estimates")
class Estimates:
    """Predictions (rows,) with their 90% intervals. A row without values has NaN for all three."""

    prediction: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def __len__(self) -> int:
        return len(self.prediction)

    def __getitem__(self, rows: np.ndarray | slice) -> "Estimates":
        return Estimates(self.prediction[rows], self.lower[rows], self.upper[rows])

    def columns(self) -> dict[str, np.ndarray]:
        """For export, by the columns' names."""
        return {"prediction": self.prediction, "lower": self.lower, "upper": self.upper}

    def blanked(self, rows: np.ndarray) -> "Estimates":
        """With no values in the rows of this mask."""
        return Estimates(
            *(np.where(rows, np.nan, values) for values in (self.prediction, self.lower, self.upper))
        )

    @classmethod
    def joined(cls, batches: Sequence["Estimates"]) -> "Estimates":
        """End to end."""
        return cls(
            np.concatenate([batch.prediction for batch in batches]),
            np.concatenate([batch.lower for batch in batches]),
            np.concatenate([batch.upper for batch in batches]),
        )
