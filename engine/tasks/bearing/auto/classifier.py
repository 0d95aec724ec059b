"""How `auto` judges a window.

It first chooses the best class, from the forest and the combs. It gives that class as its verdict if any
one of three grounds holds, and otherwise answers `unknown`:

1. The comb of that class's fault is clear, which holds on any machine.
2. The spectrum is like that of a training window, on the same side of healthy and faulty.
3. The class is healthy, and the window is as calm as the healthy machines were.

Each condition is a ratio of a measurement to its limit, which is at most 1 where it is met. The greatest
of several ratios so means "all of these", and the least means "any of these". The novelty is the least of
the three grounds' ratios. `Rules` holds the limits.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from engine.core.parts import part
from engine.dsp.envelope import TINY
from engine.learners.forest import Forest
from engine.learners.geometry import squared_distances
from engine.learners.neural_net import softmax
from engine.tasks.bearing.auto.rules import Rules
from engine.tasks.bearing.features.columns import BANDS, Features
from engine.tasks.bearing.features.indicators import LEAST_DIVISOR
from engine.tasks.bearing.measurements.combs import FAULTS

FARTHEST_DB = 100.0  # stands for the distance to a fault of which there is no prototype


class Basis(IntEnum):
    """What a window's verdict rests on."""

    EVIDENCE = 0
    FAMILIAR_MACHINE = 1
    HEALTHY_INDICATORS = 2
    UNFAMILIAR = 3
    UNUSABLE_SIGNAL = 4


@dataclass(frozen=True, eq=False)
class Judgement:
    probabilities: np.ndarray  # (windows, classes)
    novelty: np.ndarray  # (windows,), over 1 where the answer is unknown
    bases: np.ndarray  # (windows,) of `Basis`


@part("bearing.auto", 3)
class Auto:
    """A fitted model. Its prototypes are a few windows of each group in the training data."""

    forest: Forest
    healthy: np.ndarray  # (classes,)
    fault_roles: np.ndarray  # (faults, classes): one where the class has that fault's role
    silent_share: np.ndarray  # (classes,): of the class's groups, those that show no comb
    prototypes: np.ndarray  # (prototypes, bands + 1), as `positions` gives them
    prototype_labels: np.ndarray
    prototype_silent: np.ndarray  # whether its group shows no comb
    prototype_limits: np.ndarray  # (prototypes, 3) on the `indicators`
    healthy_kurtosis: float  # the most that a healthy machine showed
    knows_health: bool  # whether it saw enough healthy machines to call another one normal
    threshold: float = 1.0
    knows_geometry: bool = False  # whether it was trained, and so validated, with it; version 1 does not say
    rules: Rules = Rules()  # stored since version 3

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        judgement = self.judge(Features.of(features))
        return judgement.probabilities, judgement.novelty

    def judge(self, features: Features) -> Judgement:
        """Follow the steps at the top of this file, for each window."""
        limits = self.rules.evidence
        distances = distances_db(positions(features, self.rules), self.prototypes)
        comb_ratio = limits.comb_ratio(features)
        fault_scores = np.nan_to_num(features.fault_scores)

        to_healthy = _among(distances, ~self._prototype_faulty)
        healthy_limits = self.prototype_limits[to_healthy.argmin(axis=1)]
        like_healthy = self._like_healthy(features, to_healthy, healthy_limits)
        like_fault = self._like_fault(features, distances, comb_ratio)
        clearance = self._clearance_from_silent_faults(distances)
        calm = np.max([comb_ratio, features.kurtosis / self.healthy_kurtosis, 1 / clearance], axis=0)

        logits = self._forest_logits(features, like_healthy <= 1, like_fault <= 1, calm <= 1)
        # With no comb, a fault is only as likely as it was to be silent in training.
        logits = logits + ((comb_ratio <= 1)[:, None] & ~self.healthy) * np.log(self.silent_share)
        _, _, healthy_fault_score = healthy_limits.T
        noise_score = np.where(like_healthy <= 1, healthy_fault_score, limits.significant_score)
        logits += self._comb_logits(fault_scores / noise_score[:, None])
        best = logits.argmax(axis=1)

        best_score = (fault_scores * self.fault_roles.T[best]).max(axis=1)
        by_evidence = limits.naming_score(features) / np.maximum(best_score, LEAST_DIVISOR)
        like_fault = np.maximum(like_fault, self._contradiction(fault_scores, best, best_score))
        like_fault = np.maximum(like_fault, self._doubt_of_place(features, distances, best))
        by_likeness = np.where(self.healthy[best], like_healthy, like_fault)
        calm_is_health = self._calm_means_health(features, distances, clearance)
        by_calm = np.where(self.healthy[best], np.maximum(calm, calm_is_health), np.inf)

        unusable = limits.unusable_ratio(features)
        bases = np.select(
            [unusable > 1, by_evidence <= 1, by_likeness <= 1, by_calm <= 1],
            [Basis.UNUSABLE_SIGNAL, Basis.EVIDENCE, Basis.FAMILIAR_MACHINE, Basis.HEALTHY_INDICATORS],
            Basis.UNFAMILIAR,
        )
        novelty = np.min([by_evidence, by_likeness, by_calm], axis=0)
        novelty = np.where(unusable > 1, np.maximum(novelty, unusable), novelty)
        return Judgement(softmax(logits), np.minimum(novelty, self.rules.most_novelty), bases)

    @property
    def _prototype_faulty(self) -> np.ndarray:
        return ~self.healthy[self.prototype_labels]

    def _like_nearest(self, features: Features, distances: np.ndarray, radius_db: float) -> np.ndarray:
        """Met where the nearest prototype is within the radius, and its spectrum has the same humps."""
        shape, nearest = features.shape_db, self.prototypes[distances.argmin(axis=1), :BANDS]
        norms = np.linalg.norm(shape, axis=1) * np.linalg.norm(nearest, axis=1) + TINY
        correlation = (shape * nearest).sum(axis=1) / norms
        unlike_humps = (1 - correlation) / (1 - self.rules.least_correlation)
        return np.maximum(distances.min(axis=1) / radius_db, unlike_humps)

    def _like_healthy(self, features: Features, to_healthy: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """Met on a healthy machine of the training data whose indicators are still within their `limits`."""
        like_nearest = self._like_nearest(features, to_healthy, self.rules.healthy_radius_db)
        return np.maximum(like_nearest, (indicators(features) / limits).max(axis=1))

    def _like_fault(self, features: Features, distances: np.ndarray, comb_ratio: np.ndarray) -> np.ndarray:
        """Met near a fault of the training data.

        A window with no comb is not compared with faults that had one: it may be their rig, repaired.
        """
        comparable = self._prototype_faulty & (self.prototype_silent | (comb_ratio > 1)[:, None])
        return self._like_nearest(features, _among(distances, comparable), self.rules.fault_radius_db)

    def _clearance_from_silent_faults(self, distances: np.ndarray) -> np.ndarray:
        """The distance to the nearest fault that shows no comb, in units of such a fault's radius."""
        nearest_db = _among(distances, self._prototype_faulty & self.prototype_silent).min(axis=1)
        return np.maximum(nearest_db / self.rules.silent_fault_radius_db, LEAST_DIVISOR)

    def _calm_means_health(
        self, features: Features, distances: np.ndarray, clearance: np.ndarray
    ) -> np.ndarray:
        """Met where a calm window may be called healthy, although its machine was never seen healthy.

        That takes a model that knows several healthy machines, a search for the faults' combs, and no strong
        comb of another kind. The machine must also be one of two kinds: a rig whose known faults all showed
        a comb, and so is now repaired; or a running machine that is far from any with silent faults.
        """
        rules = self.rules
        to_plain_faults = _among(distances, self._prototype_faulty & ~self.prototype_silent)
        repaired_rig = self._like_nearest(features, to_plain_faults, rules.healthy_radius_db)
        turning = rules.evidence.clear_score / np.fmax(features.shaft_score, 1)
        far_from_silent_faults = rules.other_machine_db / rules.silent_fault_radius_db / clearance
        has_treble = features.tilt_db / rules.steepest_tilt_db
        running_machine = np.max([turning, far_from_silent_faults, has_treble], axis=0)
        no_other_comb = features.asynchronous_score / np.float32(rules.healthy_comb_score)
        ratio = np.maximum(np.minimum(repaired_rig, running_machine), no_other_comb)
        return np.where(features.has_geometry & self.knows_health, ratio, np.inf)

    def _forest_logits(
        self, features: Features, is_like_healthy: np.ndarray, is_like_fault: np.ndarray, is_calm: np.ndarray
    ) -> np.ndarray:
        """The forest's view (windows, classes).

        On a familiar machine it is trusted for the side, healthy or faulty, that the window is like. On any
        other it counts for little, and calm decides for or against health.
        """
        rules = self.rules
        forest = np.log(self.forest(features.general) + rules.forest_floor)
        is_trusted = np.where(self.healthy, is_like_healthy[:, None], is_like_fault[:, None])
        ruled_out = 2 * np.log(rules.forest_floor)  # twice the most that the forest can hold against a class
        if_familiar = np.where(is_trusted, forest, ruled_out)
        for_health = np.where(is_calm, rules.calm_logit, -rules.calm_logit)[:, None]
        if_unfamiliar = rules.unfamiliar_forest_weight * forest + self.healthy * for_health
        return np.where((is_like_healthy | is_like_fault)[:, None], if_familiar, if_unfamiliar)

    def _comb_logits(self, over_noise: np.ndarray) -> np.ndarray:
        """The combs' support (windows, classes), from each fault's score over that of noise (windows, faults)."""
        roles = list(FAULTS)
        hints = np.eye(len(roles))  # from a comb to the faults that it speaks for
        hints[roles.index("cage"), roles.index("ball")] = self.rules.cage_hint_of_ball
        return self.rules.evidence_gain * np.log(np.maximum(over_noise, 1)) @ hints @ self.fault_roles

    def _contradiction(
        self, fault_scores: np.ndarray, best: np.ndarray, best_score: np.ndarray
    ) -> np.ndarray:
        """Met unless another fault's comb is strong, and much stronger than that of the best class's fault."""
        limits = self.rules.evidence
        names_a_place = self.fault_roles.T[best].any(axis=1)
        allowed = np.maximum(best_score / limits.explained_share, limits.strong_score)
        return names_a_place * fault_scores.max(axis=1) / allowed

    def _doubt_of_place(self, features: Features, distances: np.ndarray, best: np.ndarray) -> np.ndarray:
        """Met unless the geometry is missing and the spectrum alone does not single out the best class's fault.

        To single it out, the spectrum must be close to that fault, and clearly closer than to any other.
        """
        lacks_geometry = self.knows_geometry & ~features.has_geometry
        if not lacks_geometry.any():
            return np.zeros(len(best), distances.dtype)
        roles = self.fault_roles.T
        same_role = (roles[best, None] == roles[self.prototype_labels]).all(axis=2)
        to_same_db = _among(distances, self._prototype_faulty & same_role).min(axis=1)
        to_other_db = _among(distances, self._prototype_faulty & ~same_role).min(axis=1)
        close = to_same_db / self.rules.healthy_radius_db
        closer = (to_same_db + self.rules.lead_db) / np.clip(to_other_db, TINY, FARTHEST_DB)
        return np.where(lacks_geometry, np.maximum(close, closer), 0)


def indicators(features: Features) -> np.ndarray:
    """(windows, 3): the kurtosis, and the scores of the strongest comb and of the strongest fault's comb.

    None of them depends on the rig or on the sensor's unit.
    """
    return np.column_stack([features.kurtosis, features.strongest_score, features.best_fault_score])


def positions(features: Features, rules: Rules) -> np.ndarray:
    """(windows, bands + 1): the spectrum's shape, and its level weighted as if it were added to every band."""
    return np.column_stack([features.shape_db, features.level_db * rules.level_weight * BANDS**0.5])


def distances_db(windows: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """(windows, prototypes): the RMS difference over the bands, between two sets of `positions`."""
    return np.sqrt(squared_distances(windows, prototypes) / BANDS)


def _among(distances: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The distances, with every prototype outside the mask `wanted` infinitely far."""
    return np.where(wanted, distances, np.inf)
