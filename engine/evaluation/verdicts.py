"""A classifier's answers, for windows, recordings or rows alike."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.core.parts import part

UNKNOWN, NO_SIGNAL = "unknown", "no_signal"


def answers_of(classes: Sequence[str]) -> tuple[str, ...]:
    """Every verdict that a model of these classes can give. A verdict's code is its position here."""
    return (*classes, UNKNOWN, NO_SIGNAL)


def unknown_code(class_count: int) -> int:
    return class_count


def silent_code(class_count: int) -> int:
    return class_count + 1


@part("verdicts")
class Verdicts:
    """A row with no signal has NaN for its novelty. A row is unknown when its novelty passes the threshold."""

    classes: tuple[str, ...]
    probabilities: np.ndarray  # (rows, classes)
    novelty: np.ndarray
    threshold: float
    chosen: np.ndarray | None = (
        None  # each row's best match, where costs make it other than the likeliest class
    )

    def __len__(self) -> int:
        return len(self.novelty)

    def __getitem__(self, rows: np.ndarray | slice) -> "Verdicts":
        return replace(
            self, probabilities=self.probabilities[rows], novelty=self.novelty[rows], chosen=self._best[rows]
        )

    @property
    def answers(self) -> tuple[str, ...]:
        """What `codes` index."""
        return answers_of(self.classes)

    @cached_property
    def _best(self) -> np.ndarray:
        return self.probabilities.argmax(1) if self.chosen is None else self.chosen

    @property
    def best_codes(self) -> np.ndarray:
        """The likeliest class, however novel the input."""
        return np.where(np.isnan(self.novelty), silent_code(len(self.classes)), self._best)

    @cached_property
    def codes(self) -> np.ndarray:
        return np.where(self.novelty > self.threshold, unknown_code(len(self.classes)), self.best_codes)

    @property
    def is_unknown(self) -> np.ndarray:
        return self.codes == unknown_code(len(self.classes))

    @property
    def is_silent(self) -> np.ndarray:
        return self.codes == silent_code(len(self.classes))

    def is_among(self, classes: np.ndarray) -> np.ndarray:
        """Whether each row's verdict is one of the classes in this mask."""
        return np.append(classes, [False, False])[self.codes]

    def concern(self, healthy: np.ndarray) -> np.ndarray:
        """Each row's rank: 3 for a named fault, 2 for `unknown`, 1 for no signal and 0 for health."""
        return np.append(np.where(healthy, 0, 3), [2, 1])[self.codes]

    @property
    def prediction(self) -> np.ndarray:
        return np.array(self.answers, object)[self.codes]

    @property
    def best_match(self) -> np.ndarray:
        return np.array((*self.classes, None, None), object)[self.best_codes]

    @property
    def confidence(self) -> np.ndarray:
        """The probability of the verdict. `unknown` has none: a choice among classes that all fail says nothing."""
        return np.where(self.is_unknown | self.is_silent, np.nan, self.best_match_probability)

    @property
    def best_match_probability(self) -> np.ndarray:
        """Among the trained classes, however novel the input."""
        return self.probabilities[np.arange(len(self)), self._best]

    def blanked(self, rows: np.ndarray) -> "Verdicts":
        """With no signal in the rows of this mask."""
        return replace(self, novelty=np.where(rows, np.nan, self.novelty))

    def columns(self, states: Sequence[str], *, runners_up: bool = False) -> dict[str, Any]:
        """For export. `states` has the state that each of the answers stands for."""
        import polars as pl

        columns = {
            "prediction": pl.Series(self.answers).gather(self.codes),
            "best_match": pl.Series([*self.classes, None, None]).gather(self.best_codes),
            "confidence": self.confidence.astype(float).round(5),
            "novelty": self.novelty.astype(float).round(5),
        }
        ranked = np.argsort(-self.probabilities, axis=1, kind="stable")[:, 1:3].T if runners_up else ()
        for name, codes in zip(("second_match", "third_match"), ranked, strict=False):
            columns[name] = pl.Series([*self.classes, None]).gather(
                np.where(np.isnan(self.novelty), -1, codes)
            )
        return columns | {"state": pl.Series([*map(str, states)]).gather(self.codes)}

    @classmethod
    def joined(cls, parts: Sequence["Verdicts"]) -> "Verdicts":
        """End to end. Parts from different folds are shifted to the first part's threshold."""
        first = parts[0]
        novelty = np.concatenate([part.novelty + (first.threshold - part.threshold) for part in parts])
        probabilities, chosen = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("probabilities", "_best")
        )
        return cls(first.classes, probabilities, novelty, first.threshold, chosen)
