"""A classifier's answers, for windows, recordings or rows alike."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from engine.core.parts import part

if TYPE_CHECKING:
    import polars as pl

UNKNOWN = "unknown"  # the verdict on input unlike the training data
NO_SIGNAL = "no_signal"  # the verdict on flat, silent or blank input
EXPORTED_DECIMALS = 5
RUNNER_UP_COLUMNS = ("second_match", "third_match")


def answers_of(classes: Sequence[str]) -> tuple[str, ...]:
    """Every verdict that a model of these classes can give. A verdict's code is its position here."""
    return (*classes, UNKNOWN, NO_SIGNAL)


def unknown_code(class_count: int) -> int:
    """The code of `unknown`."""
    return class_count


def silent_code(class_count: int) -> int:
    """The code of `no_signal`."""
    return class_count + 1


@part("verdicts")
class Verdicts:
    """A row with no signal has NaN for its novelty. A row is unknown when its novelty passes the threshold."""

    classes: tuple[str, ...]
    probabilities: np.ndarray  # (rows, classes)
    novelty: np.ndarray  # (rows,): how unlike the training data each row is
    threshold: float
    # The code of each row's best match, where costs make it other than the likeliest class.
    chosen: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.novelty)

    def __getitem__(self, rows: np.ndarray | slice) -> "Verdicts":
        return replace(
            self,
            probabilities=self.probabilities[rows],
            novelty=self.novelty[rows],
            chosen=self._best_classes[rows],
        )

    @property
    def answers(self) -> tuple[str, ...]:
        """What `codes` index."""
        return answers_of(self.classes)

    @cached_property
    def _best_classes(self) -> np.ndarray:
        return self.probabilities.argmax(1) if self.chosen is None else self.chosen

    @property
    def best_codes(self) -> np.ndarray:
        """The code of each row's best match, however novel the input; or that of `no_signal`."""
        return np.where(np.isnan(self.novelty), silent_code(len(self.classes)), self._best_classes)

    @cached_property
    def codes(self) -> np.ndarray:
        """The code of each row's verdict."""
        return np.where(self.novelty > self.threshold, unknown_code(len(self.classes)), self.best_codes)

    @property
    def is_unknown(self) -> np.ndarray:
        return self.codes == unknown_code(len(self.classes))

    @property
    def is_silent(self) -> np.ndarray:
        return self.codes == silent_code(len(self.classes))

    def is_among(self, classes: np.ndarray) -> np.ndarray:
        """Whether each row's verdict is one of the classes in this mask."""
        is_chosen_answer = np.append(classes, [False, False])  # `unknown` and `no_signal` are no classes
        return is_chosen_answer[self.codes]

    @property
    def prediction(self) -> np.ndarray:
        """Each row's verdict, by name."""
        return np.array(self.answers, object)[self.codes]

    @property
    def best_match(self) -> np.ndarray:
        """The name of each row's best match, or None where there is no signal."""
        return np.array((*self.classes, None, None), object)[self.best_codes]

    @property
    def confidence(self) -> np.ndarray:
        """The probability of each row's verdict; NaN for `unknown` and `no_signal`, which are not among the classes."""
        return np.where(self.is_unknown | self.is_silent, np.nan, self.best_match_probability)

    @property
    def best_match_probability(self) -> np.ndarray:
        """Among the trained classes, however novel the input."""
        return self.probabilities[np.arange(len(self)), self._best_classes]

    def blanked(self, rows: np.ndarray) -> "Verdicts":
        """With no signal in the rows of this mask."""
        return replace(self, novelty=np.where(rows, np.nan, self.novelty))

    def columns(
        self, states: Sequence[str], *, runners_up: bool = False
    ) -> "dict[str, pl.Series | np.ndarray]":
        """For export, by the columns' names.

        `states` has the state that each of the `answers` stands for. `runners_up` adds the second and third
        likeliest classes, as far as there are any.
        """
        import polars as pl

        class_names = pl.Series([*self.classes, None, None])
        columns: dict[str, pl.Series | np.ndarray] = {
            "prediction": pl.Series(self.answers).gather(self.codes),
            "best_match": class_names.gather(self.best_codes),
            "confidence": self.confidence.astype(float).round(EXPORTED_DECIMALS),
            "novelty": self.novelty.astype(float).round(EXPORTED_DECIMALS),
        }
        if runners_up:
            by_rank = np.argsort(-self.probabilities, axis=1, kind="stable").T
            for name, codes in zip(RUNNER_UP_COLUMNS, by_rank[1:], strict=False):
                columns[name] = class_names.gather(np.where(self.is_silent, self.codes, codes))
        columns["state"] = pl.Series([str(state) for state in states]).gather(self.codes)
        return columns

    @classmethod
    def joined(cls, batches: Sequence["Verdicts"]) -> "Verdicts":
        """End to end. Folds have different thresholds, so each batch's novelty is shifted to suit the first's."""
        first = batches[0]
        return cls(
            first.classes,
            np.concatenate([batch.probabilities for batch in batches]),
            np.concatenate([batch.novelty + (first.threshold - batch.threshold) for batch in batches]),
            first.threshold,
            np.concatenate([batch._best_classes for batch in batches]),
        )
