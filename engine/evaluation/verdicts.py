"""A classifier's answers, for windows, recordings or rows alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.parts import part

UNKNOWN, NO_SIGNAL = "unknown", "no_signal"


@part("verdicts")
class Verdicts:
    """A row with no signal has NaN for its novelty. A row is unknown when its novelty passes the threshold."""

    classes: tuple[str, ...]
    probabilities: np.ndarray  # (rows, classes)
    novelty: np.ndarray
    threshold: float

    def __len__(self) -> int:
        return len(self.novelty)

    def __getitem__(self, rows: np.ndarray | slice) -> "Verdicts":
        return replace(self, probabilities=self.probabilities[rows], novelty=self.novelty[rows])

    @property
    def answers(self) -> tuple[str, ...]:
        """What `codes` index."""
        return (*self.classes, UNKNOWN, NO_SIGNAL)

    @property
    def best_codes(self) -> np.ndarray:
        """The likeliest class, however novel the input."""
        return np.where(np.isnan(self.novelty), len(self.classes) + 1, self.probabilities.argmax(1))

    @property
    def codes(self) -> np.ndarray:
        return np.where(self.novelty > self.threshold, len(self.classes), self.best_codes)

    @property
    def prediction(self) -> np.ndarray:
        return np.array(self.answers, object)[self.codes]

    @property
    def best_match(self) -> np.ndarray:
        return np.array((*self.classes, None, None), object)[self.best_codes]

    @property
    def confidence(self) -> np.ndarray:
        """The probability of the best match."""
        return np.where(np.isnan(self.novelty), np.nan, self.probabilities.max(1))

    @classmethod
    def joined(cls, parts: Sequence["Verdicts"]) -> "Verdicts":
        """End to end. Parts from different folds are shifted to the first part's threshold."""
        first = parts[0]
        novelty = np.concatenate([part.novelty + (first.threshold - part.threshold) for part in parts])
        return cls(
            first.classes, np.concatenate([part.probabilities for part in parts]), novelty, first.threshold
        )
