"""How long and how fast a neural net is trained."""

from dataclasses import dataclass

import numpy as np

FALLING_SHARE = 1 / 3  # over this last share of the steps, the learning rate falls to zero


@dataclass(frozen=True, eq=False)
class Schedule:
    steps: int
    batch: int  # rows in each step
    learning_rate: float
    rows: np.ndarray | None = None  # those to draw from, each as often as it is listed; by default all, once
    plain: bool = False  # plain gradient descent, in place of Adam
    masked: bool = False  # weights that start at zero stay there

    def learning_rate_at(self, step: int) -> float:
        """Steps count from 0."""
        remaining_share = 1 - step / self.steps
        return self.learning_rate * min(1.0, remaining_share / FALLING_SHARE)
