"""From a learner's held-out scores to honest probabilities, and to the line between the classes."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from engine.core.parts import part
from engine.learners.neural_net import softmax

FLOOR = 2e-3  # added to a learner's probabilities, whose zeros are not to be believed
MOST_ROWS = 60_000
STEPS = (0.4, 0.6, 0.8, 1.25, 1.7, 2.5, 6)
PASSES = 2  # over the classes, in each of which every step is tried on every class's weight


@part("calibration")
class Calibration:
    """Temperature scaling with a bias for each class."""

    sharpness: float
    biases: np.ndarray

    @classmethod
    def fit(cls, probabilities: np.ndarray, labels: np.ndarray, *, biased: bool = True) -> "Calibration":
        """Newton's method on the log loss. A weak pull towards no change keeps separable data finite."""
        logs = np.log(probabilities[:MOST_ROWS] + FLOOR)
        truth = np.eye(probabilities.shape[1])[labels[:MOST_ROWS]]
        neutral = np.append(1.0, np.zeros(logs.shape[1]))
        values, pull = neutral.copy(), np.append(1.0, np.full(logs.shape[1], 0.3 if biased else 1e9))
        for _ in range(25):
            found = softmax(values[0] * logs + values[1:])
            centred = logs - (found * logs).sum(1, keepdims=True)
            cross = (found * centred).sum(0)[None]
            curvature = np.block(
                [[np.sum(found * centred**2), cross], [cross.T, np.diag(found.sum(0)) - found.T @ found]]
            )
            slope = np.append(np.sum((found - truth) * logs), (found - truth).sum(0)) + pull * (
                values - neutral
            )
            step = np.linalg.solve(curvature + np.diag(pull), slope)
            values -= step / max(1.0, 2 * np.abs(step).max())
            if np.abs(step).max() < 1e-3:
                break
        return cls(float(max(values[0], 0.1)), values[1:])

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness * np.log(probabilities + FLOOR) + self.biases)


def macro_f1(labels: np.ndarray, chosen: np.ndarray) -> float:
    size = max(labels.max(), chosen.max()) + 1
    true, given = np.bincount(labels, minlength=size), np.bincount(chosen, minlength=size)
    hits = np.bincount(labels[labels == chosen], minlength=size)
    return float(np.mean(2 * hits[true > 0] / (true + given)[true > 0]))


@dataclass(frozen=True, eq=False)
class _Leaders:
    """Each row's best class among the healthy classes, or among the faults, and its weighted probability."""

    codes: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, weights: np.ndarray) -> "_Leaders":
        """The classes that do not compete have a weight of zero."""
        weighed = probabilities * weights
        return cls(weighed.argmax(1), weighed.max(1))

    def reweighed(self, probabilities: np.ndarray, weights: np.ndarray, label: int) -> "_Leaders":
        """After a change to one class's weight. Only the rows that it led, or now leads, are looked at again."""
        rows = np.flatnonzero(
            (self.codes == label) | (probabilities[:, label] * weights[label] >= self.scores)
        )
        codes, scores, changed = self.codes.copy(), self.scores.copy(), self.of(probabilities[rows], weights)
        codes[rows], scores[rows] = changed.codes, changed.scores
        return _Leaders(codes, scores)


@dataclass(frozen=True, eq=False)
class _Weighing:
    """Weights on the classes, whom they make lead in each row, and the macro-F1 of that."""

    weights: np.ndarray
    healthy: _Leaders
    faults: _Leaders
    score: float


def _fault_odds(healthy: _Leaders, faults: _Leaders) -> np.ndarray:
    return faults.scores / (healthy.scores + 1e-12)


def best_preference(
    probabilities: np.ndarray,
    labels: np.ndarray,
    healthy: np.ndarray,
    false_alarms: float,
    *,
    spend: bool = False,
) -> tuple[np.ndarray, float]:
    """Weights on the classes for the best macro-F1 that flags at most `false_alarms` of the healthy rows; and that F1.

    With `spend`, the line between healthy and not then moves out for as long as that catches more faults.
    """
    probabilities, labels = probabilities[:MOST_ROWS], labels[:MOST_ROWS]
    sound = healthy[labels]

    has_both = sound.any() and not sound.all()

    def within_budget(weights: np.ndarray, best_healthy: _Leaders, best_faults: _Leaders) -> _Weighing:
        if has_both:
            boost = max(1, np.quantile(_fault_odds(best_healthy, best_faults)[sound], 1 - false_alarms))
            weights = weights * np.where(healthy, boost, 1)
            best_healthy = _Leaders(best_healthy.codes, best_healthy.scores * boost)
        chosen = np.where(best_faults.scores > best_healthy.scores, best_faults.codes, best_healthy.codes)
        return _Weighing(weights, best_healthy, best_faults, macro_f1(labels, chosen))

    def afresh(weights: np.ndarray) -> _Weighing:
        return within_budget(
            weights,
            _Leaders.of(probabilities, weights * healthy),
            _Leaders.of(probabilities, weights * ~healthy),
        )

    def stepped(start: _Weighing, label: int, step: float) -> _Weighing:
        weights = start.weights.copy()
        weights[label] *= step
        if healthy[label]:
            leaders = start.healthy.reweighed(probabilities, weights * healthy, label)
            return within_budget(weights, leaders, start.faults)
        leaders = start.faults.reweighed(probabilities, weights * ~healthy, label)
        return within_budget(weights, start.healthy, leaders)

    rarity = 1 / np.maximum(np.bincount(labels, minlength=len(healthy)), 1)
    best = max(
        (afresh(rarity**power) for power in (0, 0.25, 0.5, 1)), key=lambda trial: round(trial.score, 3)
    )
    for _ in range(PASSES):
        before = best
        for label, step in product(range(len(healthy)), STEPS):
            trial = stepped(best, label, step)
            if trial.score > best.score + 1e-3:
                best = trial
        if best is before:
            break
    if not (spend and has_both):
        return best.weights, best.score
    odds = _fault_odds(best.healthy, best.faults)
    allowed, faults = np.quantile(odds[sound], 1 - false_alarms), odds[~sound]
    line = max(allowed, 0.99 * faults[faults > allowed].min(initial=1))
    return best.weights * np.where(healthy, line, 1), best.score
