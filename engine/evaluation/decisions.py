"""Where to draw the lines between the classes, given a learner's held-out probabilities."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.evaluation.metrics import macro_f1

MOST_ROWS = 60_000  # more would add time, and no accuracy
RARITY_POWERS = (0, 0.25, 0.5, 1)  # the search starts from the best of these powers of each class's rarity
FACTORS = (0.4, 0.6, 0.8, 1.25, 1.7, 2.5, 6)  # by which one class's weight is changed
# A class with fewer rows is a handful of incidents. Raising its weight further for their sake brings false alarms.
FEW_ROWS, MOST_RARE_CHANGE = 100, 2.5
PASSES = 2  # over the classes, in each of which every factor is tried on every class's weight
SCORE_DECIMALS = 3  # a gain in macro-F1 beyond these is taken for chance
JUST_BELOW = 0.99  # puts a line on the healthy side of the weakest fault that it must catch
TINY_SCORE = 1e-12  # stands in for zero, as a divisor


class Preference(NamedTuple):
    # (classes,): a row's best match is the class with the highest probability times weight.
    weights: np.ndarray
    macro_f1: float


def best_preference(
    probabilities: np.ndarray,
    labels: np.ndarray,
    healthy: np.ndarray,
    false_alarms: float,
    *,
    spend: bool = False,
) -> Preference:
    """Search, one class at a time, for the weights on `probabilities` (rows, classes) with the best macro-F1.

    `healthy` is a mask of the classes. At most the share `false_alarms` of their rows may be called faults. With
    `spend`, the line between health and faults then moves, within that budget, for as long as that catches more
    faults. The macro-F1 that is returned is from before that move.
    """
    search = _Search(probabilities[:MOST_ROWS], labels[:MOST_ROWS], healthy, false_alarms)
    counts = np.bincount(labels[:MOST_ROWS], minlength=len(healthy))
    rarity = 1 / np.maximum(counts, 1)
    starts = (search.start(rarity**power) for power in RARITY_POWERS)
    best = max(starts, key=lambda candidate: round(candidate.macro_f1, SCORE_DECIMALS))
    changes = np.ones(len(healthy))  # to each class's weight, since the start
    for _ in range(PASSES):
        before = best
        for label, factor in product(range(len(healthy)), FACTORS):
            if counts[label] < FEW_ROWS and changes[label] * factor > MOST_RARE_CHANGE:
                continue
            candidate = search.changed(best, label, factor)
            if candidate.macro_f1 > best.macro_f1 + 10**-SCORE_DECIMALS:
                best = candidate
                changes[label] *= factor
        if best is before:
            break
    return Preference(search.spending_budget(best) if spend else best.weights, best.macro_f1)


@dataclass(frozen=True, eq=False)
class _BestClasses:
    """Each row's best class among the healthy classes, or among the faults, and its weighted probability."""

    codes: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, weights: np.ndarray) -> "_BestClasses":
        """The classes that do not compete have a weight of zero."""
        weighted = probabilities * weights
        return cls(weighted.argmax(1), weighted.max(1))

    def updated(self, probabilities: np.ndarray, weights: np.ndarray, label: int) -> "_BestClasses":
        """After a change to the weight of `label`. Only the rows where it was best, or now is, are looked at again."""
        is_affected = (self.codes == label) | (probabilities[:, label] * weights[label] >= self.scores)
        rows = np.flatnonzero(is_affected)
        affected = self.of(probabilities[rows], weights)
        codes, scores = self.codes.copy(), self.scores.copy()
        codes[rows], scores[rows] = affected.codes, affected.scores
        return _BestClasses(codes, scores)


@dataclass(frozen=True, eq=False)
class _Candidate:
    """Weights on the classes, the best classes of each row under them, and the score of those."""

    weights: np.ndarray
    best_healthy: _BestClasses
    best_fault: _BestClasses
    macro_f1: float


def _fault_odds(best_healthy: _BestClasses, best_fault: _BestClasses) -> np.ndarray:
    """Above 1, a row is called a fault."""
    return best_fault.scores / (best_healthy.scores + TINY_SCORE)


class _Search:
    """Makes and scores candidates, all of which keep within the budget of false alarms."""

    def __init__(
        self, probabilities: np.ndarray, labels: np.ndarray, healthy: np.ndarray, false_alarms: float
    ) -> None:
        self._probabilities = probabilities
        self._labels = labels
        self._healthy_classes = healthy
        self._healthy_rows = healthy[labels]
        self._false_alarms = false_alarms
        self._has_health_and_faults = self._healthy_rows.any() and not self._healthy_rows.all()

    def start(self, weights: np.ndarray) -> _Candidate:
        best_healthy = _BestClasses.of(self._probabilities, weights * self._healthy_classes)
        best_fault = _BestClasses.of(self._probabilities, weights * ~self._healthy_classes)
        return self._within_budget(weights, best_healthy, best_fault)

    def changed(self, candidate: _Candidate, label: int, factor: float) -> _Candidate:
        """With the weight of the class `label` multiplied by `factor`."""
        weights, best_healthy, best_fault = (
            candidate.weights.copy(),
            candidate.best_healthy,
            candidate.best_fault,
        )
        weights[label] *= factor
        if self._healthy_classes[label]:
            best_healthy = best_healthy.updated(self._probabilities, weights * self._healthy_classes, label)
        else:
            best_fault = best_fault.updated(self._probabilities, weights * ~self._healthy_classes, label)
        return self._within_budget(weights, best_healthy, best_fault)

    def spending_budget(self, candidate: _Candidate) -> np.ndarray:
        """The weights, with the healthy classes' lowered just enough to catch every fault that the budget allows."""
        if not self._has_health_and_faults:
            return candidate.weights
        odds = _fault_odds(candidate.best_healthy, candidate.best_fault)
        lowest_line, odds_of_faults = self._lowest_line(odds), odds[~self._healthy_rows]
        weakest_catchable = odds_of_faults[odds_of_faults > lowest_line].min(initial=1)
        line = max(lowest_line, JUST_BELOW * weakest_catchable)
        return candidate.weights * np.where(self._healthy_classes, line, 1)

    def _within_budget(
        self, weights: np.ndarray, best_healthy: _BestClasses, best_fault: _BestClasses
    ) -> _Candidate:
        """Raise the healthy classes' weights if too many healthy rows are called faults, and score the result."""
        if self._has_health_and_faults:
            boost = max(1, self._lowest_line(_fault_odds(best_healthy, best_fault)))
            weights = weights * np.where(self._healthy_classes, boost, 1)
            best_healthy = _BestClasses(best_healthy.codes, best_healthy.scores * boost)
        chosen = np.where(best_fault.scores > best_healthy.scores, best_fault.codes, best_healthy.codes)
        return _Candidate(weights, best_healthy, best_fault, macro_f1(self._labels, chosen))

    def _lowest_line(self, odds: np.ndarray) -> float:
        """The odds of a fault that only the budget's share of the healthy rows exceed."""
        return np.quantile(odds[self._healthy_rows], 1 - self._false_alarms)
