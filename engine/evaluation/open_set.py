"""How well a novelty threshold parts known input from strangers."""

from dataclasses import dataclass

import numpy as np

from engine.evaluation.metrics import Scores


@dataclass(frozen=True, eq=False)
class OpenSet:
    """Rates at every threshold. Each known class weighs the same, and so does each stranger's recording."""

    thresholds: np.ndarray
    false_accepts: np.ndarray  # FAR: strangers accepted
    false_rejects: np.ndarray  # FRR: known input rejected
    named: np.ndarray  # known input accepted and named rightly

    @classmethod
    def of(cls, scores: Scores) -> "OpenSet | None":
        """None without both known rows and strangers. Known rows stand in for absent strangers if they can."""
        verdicts, live = scores.verdicts, ~np.isnan(scores.verdicts.novelty)
        known = live & (scores.truth < len(verdicts.classes))
        strangers, identities = verdicts.novelty[live & ~known], scores.sources[live & ~known]
        if not len(strangers) and len(scores.left_out_novelty):
            usable = ~np.isnan(scores.left_out_novelty)
            strangers, identities = scores.left_out_novelty[usable], scores.truth[usable]
        if not (known.any() and len(strangers)):
            return None
        own, weights = verdicts.novelty[known], _equal_weights(scores.truth[known])
        thresholds = np.unique(np.concatenate([own, strangers]))
        return cls(
            thresholds,
            _accepted(strangers, _equal_weights(identities), thresholds),
            1 - _accepted(own, weights, thresholds),
            _accepted(own, weights * (verdicts.best_codes == scores.truth)[known], thresholds),
        )

    @property
    def equal_error_threshold(self) -> float:
        return float(self.thresholds[np.abs(self.false_accepts - self.false_rejects).argmin()])

    @property
    def accuracy_at_equal_error(self) -> float:
        return self.at(self.equal_error_threshold)[2]

    @property
    def auroc(self) -> float:
        return float(np.trapezoid(np.append(0, 1 - self.false_rejects), np.append(0, self.false_accepts)))

    def at(self, threshold: float) -> tuple[float, float, float]:
        """FAR, FRR, and accuracy: the mean of "known, accepted and named" and "stranger, rejected"."""
        index = np.searchsorted(self.thresholds, threshold, "right") - 1
        rates = (
            (self.false_accepts[index], self.false_rejects[index], self.named[index])
            if index >= 0
            else (0, 1, 0)
        )
        return float(rates[0]), float(rates[1]), float(rates[2] + 1 - rates[0]) / 2


def equal_error_threshold(own: np.ndarray, strangers: np.ndarray) -> float:
    """Midway across the thresholds at which the two error rates are closest."""
    values = np.unique(np.concatenate([own, strangers]))
    accepted = [_accepted(side, np.full(len(side), 1 / len(side)), values) for side in (own, strangers)]
    best = int(np.abs(accepted[0] + accepted[1] - 1).argmin())
    return float(values[best : best + 2].mean())


def _equal_weights(identities: np.ndarray) -> np.ndarray:
    _, members, counts = np.unique(identities, return_inverse=True, return_counts=True)
    return 1 / (counts[members] * len(counts))


def _accepted(novelty: np.ndarray, weights: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    order = np.argsort(novelty)
    return np.append(0, np.cumsum(weights[order]))[np.searchsorted(novelty[order], thresholds, "right")]
