"""Scores of verdicts against the truth. The tests hold each to scikit-learn's."""

from dataclasses import dataclass, field

import numpy as np

from engine.core.parts import part
from engine.evaluation.estimates import Estimates
from engine.evaluation.verdicts import Verdicts, unknown_code


@dataclass(frozen=True, eq=False)
class _ClassCounts:
    """For each code that occurs in the truth, how many rows there are of each sort."""

    codes: np.ndarray
    true: np.ndarray  # rows that belong to it
    given: np.ndarray  # rows that were given it
    hits: np.ndarray  # rows that are both

    @classmethod
    def of(cls, truth: np.ndarray, given: np.ndarray) -> "_ClassCounts":
        true_counts = np.bincount(truth)
        given_counts = np.bincount(given, minlength=len(true_counts))
        hits = np.bincount(truth[truth == given], minlength=len(true_counts))
        codes = np.flatnonzero(true_counts)
        return cls(codes, true_counts[codes], given_counts[codes], hits[codes])

    @property
    def precision(self) -> np.ndarray:
        """NaN for a code that was never given."""
        return self.hits / np.where(self.given > 0, self.given, np.nan)

    @property
    def recall(self) -> np.ndarray:
        return self.hits / self.true

    @property
    def f1(self) -> np.ndarray:
        return 2 * self.hits / (self.true + self.given)


def macro_f1(truth: np.ndarray, given: np.ndarray) -> float:
    """The mean F1 of the codes that occur in the `truth`. Both arrays hold a code for each row."""
    return float(np.mean(_ClassCounts.of(truth, given).f1))


@dataclass(frozen=True, eq=False)
class Ranking:
    """The hits and false alarms at every threshold on a score, from the highest down."""

    thresholds: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, positive: np.ndarray) -> "Ranking | None":
        """`positive` is a mask of the rows that should score high. None unless it holds some rows and not all."""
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
        """The area under the ROC curve."""
        return float(np.trapezoid(self.recall, self.false_alarm_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])


@dataclass(frozen=True)
class ClassScore:
    label: str
    count: int  # of the rows that truly have this label
    precision: float
    recall: float
    f1: float
    auroc: float


@part("scores")
class Scores:
    """Verdicts beside the truth, which indexes the verdicts' answers: a class, or `unknown`."""

    unit: str  # what a row is: "recording", "window" or "row". A stored key, and no text for a reader
    truth: np.ndarray
    verdicts: Verdicts
    sources: np.ndarray  # each row's example, or its place in a table
    spans_s: np.ndarray  # (rows, 2): the start and end of each recording or window
    # Each row's novelty with its own class left out of the model, where validation could tell.
    left_out_novelty: np.ndarray = field(default_factory=lambda: np.empty(0))

    @property
    def has_strangers(self) -> bool:
        """Whether any row belongs to no trained class."""
        return bool((self.truth == unknown_code(len(self.verdicts.classes))).any())

    @property
    def confusion(self) -> np.ndarray:
        """Counts by true answer (rows) and given answer (columns)."""
        size = len(self.verdicts.answers)
        return np.bincount(self.truth * size + self.verdicts.codes, minlength=size * size).reshape(size, size)

    @property
    def right(self) -> int:
        """How many verdicts are right."""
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
        return float(np.mean(self.verdicts.is_unknown))

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the answers that occur in the truth."""
        return macro_f1(self.truth, self.verdicts.codes)

    def ranking(self, code: int) -> Ranking | None:
        """One answer against the rest: a class by its probability, and `unknown` by novelty."""
        verdicts = self.verdicts
        is_unknown = code == unknown_code(len(verdicts.classes))
        scores = verdicts.novelty if is_unknown else verdicts.probabilities[:, code]
        has_signal = ~np.isnan(verdicts.novelty)
        return Ranking.of(scores[has_signal], self.truth[has_signal] == code)

    def per_class(self) -> list[ClassScore]:
        """For each answer that occurs in the truth."""
        counts = _ClassCounts.of(self.truth, self.verdicts.codes)
        precision, recall, f1 = counts.precision.tolist(), counts.recall.tolist(), counts.f1.tolist()
        scores = []
        for index, code in enumerate(counts.codes.tolist()):
            ranking = self.ranking(code)
            label, count, auroc = (
                self.verdicts.answers[code],
                int(counts.true[index]),
                ranking.auroc if ranking else np.nan,
            )
            scores.append(ClassScore(label, count, precision[index], recall[index], f1[index], auroc))
        return scores

    def rows_in_cell(self, true_code: int, given_code: int) -> np.ndarray:
        """The indices of the rows that one cell of `confusion` counts."""
        return np.flatnonzero((self.truth == true_code) & (self.verdicts.codes == given_code))


@part("errors")
class Errors:
    """Estimates beside the truth."""

    truth: np.ndarray
    estimates: Estimates
    sources: np.ndarray  # each row's place in its table

    @property
    def deviations(self) -> np.ndarray:
        """Each prediction's error, in percent of the truth; NaN where that is zero."""
        sizes = np.where(self.truth == 0, np.nan, np.abs(self.truth))
        return 100 * (self.estimates.prediction - self.truth) / sizes

    def figures(self) -> dict[str, float]:
        """The summary, by its JSON keys. The deviations leave out the rows whose truth is zero."""
        truth, estimates = self.truth, self.estimates
        errors = estimates.prediction - truth
        mean_square = np.mean(errors**2)
        deviations = np.abs(self.deviations[truth != 0]) if truth.any() else np.array([np.nan])
        return {
            "rmse": float(np.sqrt(mean_square)),
            "mae": float(np.abs(errors).mean()),
            "r2": float(1 - mean_square / truth.var()) if truth.var() else np.nan,
            "coverage": float(np.mean((estimates.lower <= truth) & (truth <= estimates.upper))),
            "interval_width": float(np.mean(estimates.upper - estimates.lower)),
            "mean_deviation_percent": float(deviations.mean()),
            "least_deviation_percent": float(deviations.min()),
            "greatest_deviation_percent": float(deviations.max()),
            "zero_targets": int(np.sum(truth == 0)),
        }


@part("evaluation")
class Evaluation:
    """Scores, with the split that they came from. The first level is the headline."""

    split: str  # a message that says how the scored data was kept from the training data
    levels: tuple[Scores, ...]  # such as by recording, then by window. Empty if nothing could be validated
    notes: tuple[str, ...] = ()  # messages
    files: tuple[str, ...] = ()  # the name of each source
    simulated: bool = False
    errors: Errors | None = None  # in place of the levels, where the answer is a number
    # By stored key; such as the share of incidents caught.
    measures: dict[str, float] = field(default_factory=dict)

    @property
    def is_scored(self) -> bool:
        return bool(self.levels or self.errors)
