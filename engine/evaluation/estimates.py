"""A regressor's answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.core.parts import part

COVERAGE = 0.9


@part("estimates")
class Estimates:
    """Predictions with their 90% intervals. A row without values has NaN for all three."""

    prediction: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def __len__(self) -> int:
        return len(self.prediction)

    def __getitem__(self, rows: np.ndarray | slice) -> "Estimates":
        return Estimates(self.prediction[rows], self.lower[rows], self.upper[rows])

    def columns(self) -> dict[str, Any]:
        return {"prediction": self.prediction, "lower": self.lower, "upper": self.upper}

    def blanked(self, rows: np.ndarray) -> "Estimates":
        return Estimates(*(np.where(rows, np.nan, values) for values in self.columns().values()))

    @classmethod
    def joined(cls, parts: Sequence["Estimates"]) -> "Estimates":
        return cls(
            *(
                np.concatenate([part.columns()[name] for part in parts])
                for name in ("prediction", "lower", "upper")
            )
        )
