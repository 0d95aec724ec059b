"""A regressor's answers: for each row a prediction, and how the truth may fall around it."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from engine.core.parts import part

COVERAGE = 0.9  # the share of the true values that the intervals are fitted to hold
# The shares of the true values that lie below each quantile. Stored models and scores depend on these.
LEVELS = np.array([0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99])
LOWER, UPPER = 2, len(LEVELS) - 3  # the interval's places among them
# The quantiles of a normal distribution whose interval runs from −1 to 1.
BELL = np.array([NormalDist().inv_cdf(level) for level in LEVELS]) / NormalDist().inv_cdf(LEVELS[UPPER])


def _with_quantiles(stored: dict[str, object]) -> dict[str, object]:
    """Version 1 kept only the ends of the interval."""
    prediction, lower, upper = (
        np.asarray(stored[name])[:, None] for name in ("prediction", "lower", "upper")
    )
    half_widths = np.where(BELL < 0, prediction - lower, upper - prediction)
    return {"prediction": prediction[:, 0], "quantiles": prediction + BELL * half_widths}


@part("estimates", 2, migrate=_with_quantiles)
class Estimates:
    """A row without values has NaN throughout."""

    prediction: np.ndarray  # (rows,)
    quantiles: np.ndarray  # (rows, `LEVELS`)

    def __len__(self) -> int:
        return len(self.prediction)

    def __getitem__(self, rows: np.ndarray | slice) -> "Estimates":
        return Estimates(self.prediction[rows], self.quantiles[rows])

    @property
    def lower(self) -> np.ndarray:
        """The end of the 90% interval. It always holds the prediction, however lopsided the errors are."""
        return np.minimum(self.quantiles[:, LOWER], self.prediction)

    @property
    def upper(self) -> np.ndarray:
        return np.maximum(self.quantiles[:, UPPER], self.prediction)

    def chance_of_reaching(self, value: float) -> np.ndarray:
        """For each row, the probability that the truth is `value` or more. It is never nearer 0 or 1 than 1%."""
        rows, below = np.arange(len(self)), (self.quantiles < value).sum(1)
        before, after = np.maximum(below - 1, 0), np.minimum(below, len(LEVELS) - 1)
        low, high = self.quantiles[rows, before], self.quantiles[rows, after]
        between = np.divide(value - low, high - low, out=np.zeros(len(self)), where=high > low)
        level = LEVELS[before] + between * (LEVELS[after] - LEVELS[before])
        return np.where(np.isnan(self.prediction), np.nan, 1 - level)

    def columns(self) -> dict[str, np.ndarray]:
        """For export, by the columns' names."""
        return {"prediction": self.prediction, "lower": self.lower, "upper": self.upper}

    def blanked(self, rows: np.ndarray) -> "Estimates":
        """With no values in the rows of this mask."""
        return Estimates(
            np.where(rows, np.nan, self.prediction), np.where(rows[:, None], np.nan, self.quantiles)
        )

    @classmethod
    def joined(cls, batches: Sequence["Estimates"]) -> "Estimates":
        """End to end."""
        return cls(
            np.concatenate([batch.prediction for batch in batches]),
            np.concatenate([batch.quantiles for batch in batches]),
        )
