"""How well a novelty threshold separates known input from strangers. Input at or below it is accepted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.evaluation.metrics import Scores


class Rates(NamedTuple):
    """At one threshold, each from 0 to 1."""

    false_accepts: float
    false_rejects: float
    accuracy: float  # the mean of "known, accepted and named rightly" and "stranger, rejected"


@dataclass(frozen=True, eq=False)
class OpenSet:
    """Rates at every threshold. Each known class weighs the same, and so does each stranger's recording."""

    thresholds: np.ndarray  # in rising order
    false_accepts: np.ndarray  # FAR: strangers accepted
    false_rejects: np.ndarray  # FRR: known input rejected
    named: np.ndarray  # known input accepted and named rightly

    @classmethod
    def of(cls, scores: Scores) -> "OpenSet | None":
        """None without both known rows and strangers.

        If there are no strangers, known rows stand in for them, with the novelty that they had when their class
        was left out of the model.
        """
        verdicts = scores.verdicts
        has_signal = ~np.isnan(verdicts.novelty)
        is_known = has_signal & (scores.truth < len(verdicts.classes))
        is_stranger = has_signal & ~is_known
        stranger_novelty, stranger_identities = verdicts.novelty[is_stranger], scores.sources[is_stranger]
        if not is_stranger.any() and len(scores.left_out_novelty):
            usable = ~np.isnan(scores.left_out_novelty)
            stranger_novelty, stranger_identities = scores.left_out_novelty[usable], scores.truth[usable]
        if not (is_known.any() and len(stranger_novelty)):
            return None
        known_novelty, known_weights = verdicts.novelty[is_known], _equal_weights(scores.truth[is_known])
        is_named_rightly = (verdicts.best_codes == scores.truth)[is_known]
        thresholds = np.unique(np.concatenate([known_novelty, stranger_novelty]))
        return cls(
            thresholds,
            false_accepts=_accepted(stranger_novelty, _equal_weights(stranger_identities), thresholds),
            false_rejects=1 - _accepted(known_novelty, known_weights, thresholds),
            named=_accepted(known_novelty, known_weights * is_named_rightly, thresholds),
        )

    @property
    def equal_error_threshold(self) -> float:
        """Where FAR and FRR are closest."""
        return float(self.thresholds[np.abs(self.false_accepts - self.false_rejects).argmin()])

    @property
    def accuracy_at_equal_error(self) -> float:
        return self.at(self.equal_error_threshold).accuracy

    @property
    def auroc(self) -> float:
        """The chance that a stranger is more novel than known input."""
        return float(np.trapezoid(np.append(0, 1 - self.false_rejects), np.append(0, self.false_accepts)))

    def at(self, threshold: float) -> Rates:
        index = np.searchsorted(self.thresholds, threshold, "right") - 1
        if index < 0:  # everything is rejected, which is right for the strangers only
            return Rates(false_accepts=0.0, false_rejects=1.0, accuracy=0.5)
        false_accepts = float(self.false_accepts[index])
        accuracy = (float(self.named[index]) + 1 - false_accepts) / 2
        return Rates(false_accepts, float(self.false_rejects[index]), accuracy)


def equal_error_threshold(known: np.ndarray, strangers: np.ndarray) -> float:
    """For these novelties, the middle of the span of thresholds over which FAR and FRR are closest."""
    thresholds = np.unique(np.concatenate([known, strangers]))
    true_accepts = _accepted(known, np.full(len(known), 1 / len(known)), thresholds)
    false_accepts = _accepted(strangers, np.full(len(strangers), 1 / len(strangers)), thresholds)
    best = int(np.abs(true_accepts + false_accepts - 1).argmin())
    return float(thresholds[best : best + 2].mean())


def _equal_weights(identities: np.ndarray) -> np.ndarray:
    """Weights on the rows that sum to one, and to the same for each identity."""
    _, members, counts = np.unique(identities, return_inverse=True, return_counts=True)
    return 1 / (counts[members] * len(counts))


def _accepted(novelty: np.ndarray, weights: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """For each threshold, the summed weights of the rows whose novelty is at or below it."""
    order = np.argsort(novelty)
    return np.append(0, np.cumsum(weights[order]))[np.searchsorted(novelty[order], thresholds, "right")]
