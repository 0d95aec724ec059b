"""Scores of verdicts against the truth. The tests hold each to scikit-learn's."""

from dataclasses import dataclass, field

import numpy as np

from engine.core.parts import part
from engine.evaluation.estimates import Estimates
from engine.evaluation.verdicts import Verdicts


@dataclass(frozen=True, eq=False)
class Ranking:
    """The hits and false alarms at every threshold on a score, from the highest down."""

    thresholds: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, positive: np.ndarray) -> "Ranking | None":
        """None unless both positives and negatives occur."""
        if positive.all() or not positive.any():
            return None
        order = np.argsort(-scores, kind="stable")
        ranked = scores[order]
        last_of_tie = np.append(np.flatnonzero(ranked[1:] != ranked[:-1]), len(order) - 1)
        hits = np.cumsum(positive[order])[last_of_tie]
        return cls(
            np.append(np.inf, ranked[last_of_tie]), np.append(0, hits), np.append(0, last_of_tie + 1 - hits)
        )

    @property
    def recall(self) -> np.ndarray:
        return self.hits / self.hits[-1]

    @property
    def false_alarm_rate(self) -> np.ndarray:
        return self.false_alarms / self.false_alarms[-1]

    @property
    def precision(self) -> np.ndarray:
        return np.append(1, self.hits[1:] / (self.hits + self.false_alarms)[1:])

    @property
    def auroc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarm_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])


@dataclass(frozen=True)
class ClassScore:
    label: str
    count: int
    precision: float
    recall: float
    f1: float
    auroc: float


@part("scores")
class Scores:
    """Verdicts beside the truth, which indexes the verdicts' answers: a class, or `unknown`."""

    unit: str  # what a row is: "recording", "window" or "row"
    truth: np.ndarray
    verdicts: Verdicts
    sources: np.ndarray  # each row's example, or its place in a table
    spans_s: np.ndarray  # (rows, 2) for recordings and windows
    # Each row's novelty with its own class left out of the model, where validation could tell.
    left_out_novelty: np.ndarray = field(default_factory=lambda: np.empty(0))

    @property
    def has_strangers(self) -> bool:
        return bool((self.truth == len(self.verdicts.classes)).any())

    @property
    def confusion(self) -> np.ndarray:
        """Counts by true answer (rows) and given answer (columns)."""
        size = len(self.verdicts.answers)
        return np.bincount(self.truth * size + self.verdicts.codes, minlength=size * size).reshape(size, size)

    @property
    def right(self) -> int:
        return int(np.sum(self.truth == self.verdicts.codes))

    @property
    def accuracy(self) -> float:
        return self.right / len(self.truth)

    @property
    def best_match_accuracy(self) -> float:
        """Over the rows of trained classes, with `unknown` never answered."""
        known = self.truth < len(self.verdicts.classes)
        return float(np.mean((self.truth == self.verdicts.best_codes)[known])) if known.any() else np.nan

    @property
    def unknown_share(self) -> float:
        return float(np.mean(self.verdicts.codes == len(self.verdicts.classes)))

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the answers that occur in the truth."""
        return float(np.mean([f1 for *_, f1 in self._counts()]))

    def ranking(self, code: int) -> Ranking | None:
        """One answer against the rest: a class by its probability, and `unknown` by novelty."""
        verdicts = self.verdicts
        scores = verdicts.novelty if code == len(verdicts.classes) else verdicts.probabilities[:, code]
        live = ~np.isnan(verdicts.novelty)
        return Ranking.of(scores[live], self.truth[live] == code)

    def per_class(self) -> list[ClassScore]:
        rows = []
        for code, count, precision, recall, f1 in self._counts():
            auroc = ranking.auroc if (ranking := self.ranking(code)) else np.nan
            rows.append(ClassScore(self.verdicts.answers[code], count, precision, recall, f1, auroc))
        return rows

    def rows_in_cell(self, true_code: int, given_code: int) -> np.ndarray:
        return np.flatnonzero((self.truth == true_code) & (self.verdicts.codes == given_code))

    def _counts(self) -> list[tuple[int, int, float, float, float]]:
        confusion = self.confusion
        return [
            (
                code,
                int(true),
                float(hit / given) if given else np.nan,
                float(hit / true),
                float(2 * hit / (true + given)),
            )
            for code, (hit, true, given) in enumerate(
                zip(confusion.diagonal(), confusion.sum(1), confusion.sum(0), strict=True)
            )
            if true
        ]


@part("errors")
class Errors:
    """Estimates beside the truth."""

    truth: np.ndarray
    estimates: Estimates
    sources: np.ndarray  # each row's place in its table

    @property
    def deviations(self) -> np.ndarray:
        """In percent of the truth; NaN where that is zero."""
        return (
            100
            * (self.estimates.prediction - self.truth)
            / np.where(self.truth == 0, np.nan, np.abs(self.truth))
        )

    def figures(self) -> dict[str, float]:
        misses, sizes = self.estimates.prediction - self.truth, np.abs(self.deviations[self.truth != 0])
        sizes = sizes if len(sizes) else np.array([np.nan])
        return {
            "rmse": float(np.sqrt(np.mean(misses**2))),
            "mae": float(np.abs(misses).mean()),
            "r2": float(1 - np.mean(misses**2) / self.truth.var()) if self.truth.var() else np.nan,
            "coverage": float(
                np.mean((self.estimates.lower <= self.truth) & (self.truth <= self.estimates.upper))
            ),
            "interval_width": float(np.mean(self.estimates.upper - self.estimates.lower)),
            "mean_deviation_percent": float(sizes.mean()),
            "least_deviation_percent": float(sizes.min()),
            "greatest_deviation_percent": float(sizes.max()),
            "zero_targets": int(np.sum(self.truth == 0)),
        }


@part("evaluation")
class Evaluation:
    """Scores, with the split that they came from. The first level is the headline."""

    split: str
    levels: tuple[Scores, ...]  # empty if nothing could be validated
    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # the name of each source
    simulated: bool = False
    errors: Errors | None = None  # in place of the levels, where the answer is a number
    measures: dict[str, float] = field(default_factory=dict)  # such as the share of incidents caught

    @property
    def is_scored(self) -> bool:
        return bool(self.levels or self.errors)
