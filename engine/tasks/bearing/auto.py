"""The default bearing method: a forest where the machine is familiar, envelope evidence everywhere."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from engine.core.parts import part
from engine.core.settings import setting
from engine.data.examples import Excerpt
from engine.dsp.envelope import TINY
from engine.evaluation.verdicts import Verdicts
from engine.learners.forest import Forest, grow_classifier
from engine.learners.geometry import squared_distances
from engine.learners.neural_net import softmax
from engine.model.interfaces import TrainingSet, healthy_mask
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.bearing.band import BandSettings
from engine.tasks.bearing.features import (
    ASYNCHRONOUS,
    EVIDENCE,
    KURTOSIS,
    LEARNED,
    LEVEL,
    SHAPE,
    STUCK,
    TILT,
    TURNING,
    EvidenceFeatures,
)
from engine.tasks.bearing.indicators import (
    EXPLAINED_SHARE,
    MAX_STUCK,
    examined,
    indicators,
    loudness,
    needed_evidence,
    unusable,
)
from engine.tasks.bearing.signature import CLEAR, FAULTS, SIGNIFICANT

PROTOTYPES_PER_GROUP = 16
# Distances are RMS dB between spectra. Level moves with speed and load, so it counts less than shape.
LEVEL_WEIGHT = 1 / 3
# A change of speed moves a healthy machine by about 4 dB, a change of fault size by about 5.
HEALTHY_RADIUS_DB = 4.5
FAULT_RADIUS_DB = 6.5
# The spectrum alone places a fault only if it is so much nearer to that fault than to any other.
LEAD_DB = 1.0
# This near a fault that shows no comb, the lack of a comb says nothing about health.
SILENT_FAULT_RADIUS_DB = 8.0
# Another sensor on that fault's machine lies this far off, so calling it normal takes more room.
OTHER_MACHINE_DB = 10.0
# A nearly flat spectrum is near any noise, so a familiar one must also have the same humps.
MIN_CORRELATION = 0.6
# How far kurtosis, periodicity and fault evidence may grow on a familiar healthy machine,
FAMILIAR_GROWTH = np.array([1.5, 2.5, 1.5], np.float32)
# and what they may always reach there, since sound bearings show faint combs too.
FAMILIAR_ALLOWANCE = np.array([0.0, 15.0, 12.0], np.float32)
# So many healthy groups show what health looks like on machines in general.
SEVERAL_MACHINES = 3
# Gaussian vibration has 3, and sound machines somewhat more.
USUAL_KURTOSIS = 3.5
# Three times that is a knock, on any machine.
SHOCK_KURTOSIS = 3 * USUAL_KURTOSIS
# Without a speed the shaft's own combs are not removed, so a fault's must be twice what health may show.
LOUD_COMB = 2 * FAMILIAR_ALLOWANCE[1]
CLOSE_MATCH = 0.5  # of the novelty threshold
# Accelerometers on machines keep their treble; airborne and underwater sound falls more steeply.
STEEPEST_TILT_DB = -15.0
# In nats. The forest can oppose a class by at most 4, which evidence outweighs at twice its floor.
FOREST_FLOOR, EVIDENCE_GAIN = 0.02, 6.0
# On an unfamiliar machine the forest only breaks ties, and calm indicators outweigh it.
UNFAMILIAR_WEIGHT, CALM_LOGIT = 0.25, 2.5
# A damaged ball circles with the cage, so the cage's comb hints at a ball fault too.
HINTS = np.array([[{(a, a): 1, ("cage", "ball"): 0.5}.get((a, b), 0) for b in FAULTS] for a in FAULTS])
# Novelty stays finite where a model has nothing to compare with.
MAX_NOVELTY = 100.0


class Basis(IntEnum):
    """What a window's verdict rests on."""

    EVIDENCE = 0
    FAMILIAR_MACHINE = 1
    HEALTHY_INDICATORS = 2
    UNFAMILIAR = 3
    UNUSABLE_SIGNAL = 4


class AutoSettings(BandSettings):
    trees: int = setting(100, "Trees", "The size of the forest.", low=1, high=2000)


@part("bearing.auto", 2)
class Auto:
    """A fitted model of k classes, with p prototype windows."""

    forest: Forest
    healthy: np.ndarray  # (k,)
    fault_roles: np.ndarray  # (faults, k): one where the class has that fault's role
    silent_share: np.ndarray  # (k,) of the class's groups, those that show no comb
    prototypes: np.ndarray  # (p, bands + 1)
    prototype_labels: np.ndarray  # (p,)
    prototype_silent: np.ndarray  # (p,)
    prototype_limits: np.ndarray  # (p, 3) on the indicators
    healthy_kurtosis: float  # the most that a healthy machine showed
    knows_health: bool  # whether it saw enough healthy machines to call another one normal
    threshold: float = 1.0
    knows_geometry: bool = False  # whether it was trained, and so validated, with it; version 1 does not say

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities (n, k) and novelty (n,), which is over 1 where the answer is unknown."""
        return self.judge(features)[:2]

    def judge(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `score`, with each window's `Basis`."""
        distances = _distances(_position(features), self.prototypes)
        healthy_gap, limits = self._healthy_gap(features, distances)
        fault_gap, silent_gap = self._fault_gaps(features, distances)
        calm_gap = self._calm_gap(features, silent_gap)
        stranger_gap = self._stranger_gap(features, distances, silent_gap)
        logits = self._learned_logits(features, healthy_gap <= 1, fault_gap <= 1, calm_gap <= 1)
        evidence = np.nan_to_num(features[:, EVIDENCE])
        floor = np.where(healthy_gap <= 1, limits[:, 2], SIGNIFICANT)[:, None]
        logits += EVIDENCE_GAIN * np.log(np.maximum(evidence / floor, 1)) @ HINTS @ self.fault_roles
        best = logits.argmax(axis=1)
        support = (evidence * self.fault_roles.T[best]).max(axis=1)
        fault_gap = np.maximum(fault_gap, self._contradiction(evidence, best))
        fault_gap = np.maximum(fault_gap, self._doubt(features, distances, best))
        routes = np.column_stack(
            [
                needed_evidence(features) / np.maximum(support, 0.1),
                np.where(self.healthy[best], healthy_gap, fault_gap),
                np.where(self.healthy[best], np.maximum(calm_gap, stranger_gap), np.inf),
            ]
        )
        flaw = unusable(features)
        basis = np.select([flaw > 1, *(routes <= 1).T], [Basis.UNUSABLE_SIGNAL, *range(3)], Basis.UNFAMILIAR)
        novelty = np.where(flaw > 1, np.maximum(routes.min(axis=1), flaw), routes.min(axis=1))
        novelty = np.minimum(novelty, MAX_NOVELTY)
        return softmax(logits), novelty, basis

    def _healthy_gap(self, features: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At most 1 on a healthy machine of the training set that is as quiet as it was; and its limits."""
        distances = np.where(self.healthy[self.prototype_labels], distances, np.inf)
        nearest = distances.argmin(axis=1)
        limits = self.prototype_limits[nearest]
        gap = self._gap(features, distances, HEALTHY_RADIUS_DB)
        return np.maximum(gap, (indicators(features) / limits).max(axis=1)), limits

    def _gap(self, features: np.ndarray, distances: np.ndarray, radius_db: float) -> np.ndarray:
        shape, known = features[:, SHAPE], self.prototypes[distances.argmin(axis=1), SHAPE]
        norms = np.linalg.norm(shape, axis=1) * np.linalg.norm(known, axis=1) + TINY
        correlation = (shape * known).sum(axis=1) / norms
        return np.maximum(distances.min(axis=1) / radius_db, (1 - correlation) / (1 - MIN_CORRELATION))

    def _fault_gaps(self, features: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Scaled distances to the nearest comparable fault, and to the nearest that shows no comb.

        A window with no comb is not compared with faults that had one: it may be their rig, repaired.
        """
        faulty = ~self.healthy[self.prototype_labels]
        comparable = faulty & (self.prototype_silent | (loudness(features) > 1)[:, None])
        silent = np.where(faulty & self.prototype_silent, distances, np.inf).min(axis=1)
        gap = self._gap(features, np.where(comparable, distances, np.inf), FAULT_RADIUS_DB)
        return gap, silent / SILENT_FAULT_RADIUS_DB

    def _calm_gap(self, features: np.ndarray, silent_gap: np.ndarray) -> np.ndarray:
        """At most 1 where health is the best guess about an unfamiliar machine."""
        impulsive = np.exp(features[:, KURTOSIS]) / self.healthy_kurtosis
        return np.max([loudness(features), impulsive, 1 / np.maximum(silent_gap, 0.1)], axis=0)

    def _stranger_gap(
        self, features: np.ndarray, distances: np.ndarray, silent_gap: np.ndarray
    ) -> np.ndarray:
        """At most 1 where calm may be called health, although this machine was never seen healthy.

        It must be a rig known by its loud faults, or a running machine far from any with silent faults.
        """
        loud = ~self.healthy[self.prototype_labels] & ~self.prototype_silent
        repaired = self._gap(features, np.where(loud, distances, np.inf), HEALTHY_RADIUS_DB)
        turning = CLEAR / np.fmax(features[:, TURNING], 1)
        crowded = OTHER_MACHINE_DB / SILENT_FAULT_RADIUS_DB / np.maximum(silent_gap, 0.1)
        running = np.max([turning, crowded, features[:, TILT] / STEEPEST_TILT_DB], axis=0)
        gap = np.maximum(np.minimum(repaired, running), features[:, ASYNCHRONOUS] / FAMILIAR_ALLOWANCE[1])
        return np.where(examined(features) & self.knows_health, gap, np.inf)

    def _learned_logits(
        self, features: np.ndarray, healthy: np.ndarray, faulty: np.ndarray, calm: np.ndarray
    ) -> np.ndarray:
        """The forest's view, trusted only for the side, healthy or faulty, that the window resembles."""
        forest = np.log(self.forest(features[:, LEARNED]) + FOREST_FLOOR)
        trusted = np.where(self.healthy, healthy[:, None], faulty[:, None])
        silent = (loudness(features) <= 1)[:, None] & ~self.healthy
        guess = UNFAMILIAR_WEIGHT * forest + self.healthy * np.where(calm, CALM_LOGIT, -CALM_LOGIT)[:, None]
        logits = np.where(
            (healthy | faulty)[:, None], np.where(trusted, forest, 2 * np.log(FOREST_FLOOR)), guess
        )
        return logits + silent * np.log(self.silent_share)

    def _contradiction(self, evidence: np.ndarray, best: np.ndarray) -> np.ndarray:
        """Over 1 where the class names one fault while the evidence clearly shows another."""
        roles = self.fault_roles.T[best]
        own = (evidence * roles).max(axis=1)
        return roles.any(axis=1) * evidence.max(axis=1) / np.maximum(own / EXPLAINED_SHARE, 2 * CLEAR)

    def _doubt(self, features: np.ndarray, distances: np.ndarray, best: np.ndarray) -> np.ndarray:
        """Over 1 where the geometry is missing, and the spectrum is not plainly that of the best match's fault."""
        lacking = self.knows_geometry & ~examined(features)
        if not lacking.any():
            return np.zeros(len(features), distances.dtype)
        roles = self.fault_roles.T
        alike = (roles[best, None] == roles[self.prototype_labels]).all(axis=2)
        faulty = ~self.healthy[self.prototype_labels]
        own, other = (np.where(faulty & side, distances, np.inf).min(axis=1) for side in (alike, ~alike))
        doubt = np.maximum(own / HEALTHY_RADIUS_DB, (own + LEAD_DB) / np.clip(other, TINY, MAX_NOVELTY))
        return np.where(lacking, doubt, 0)


def fit(examples: TrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress) -> Auto:
    features, labels, groups, roles = examples.features, examples.labels, examples.groups, examples.roles
    healthy = healthy_mask(roles)
    pairs, sets = np.unique(np.column_stack([labels, groups]), axis=0, return_inverse=True)
    set_labels, sets = pairs[:, 0], sets.ravel()
    members = [np.flatnonzero(sets == index) for index in range(len(pairs))]
    # Each class weighs the same, and within it each bearing, however long its recordings.
    weights = 1 / (np.bincount(sets)[sets] * np.bincount(set_labels)[labels])
    forest = grow_classifier(features[:, LEARNED], labels, weights, settings.trees, rng, progress)
    usual = np.array([np.quantile(indicators(features[rows]), 0.9, axis=0) for rows in members], np.float32)
    silent = np.array([np.median(loudness(features[rows])) <= 1 for rows in members])
    chosen = np.concatenate([rows[_spread(_position(features[rows]))] for rows in members])
    sound = _position(features[chosen[healthy[labels[chosen]]]])
    variety_db = _distances(sound, sound).max(initial=0)
    several = healthy[set_labels].sum() >= SEVERAL_MACHINES and variety_db > OTHER_MACHINE_DB
    return Auto(
        forest=forest,
        healthy=healthy,
        fault_roles=np.array([[role == fault for role in roles] for fault in FAULTS], np.float32),
        silent_share=((np.bincount(set_labels, silent) + 0.5) / (np.bincount(set_labels) + 1)).astype(
            np.float32
        ),
        prototypes=_position(features[chosen]),
        prototype_labels=labels[chosen],
        prototype_silent=silent[sets[chosen]],
        prototype_limits=np.maximum(usual * FAMILIAR_GROWTH, FAMILIAR_ALLOWANCE)[sets[chosen]],
        healthy_kurtosis=float(usual[healthy[set_labels], 0].max(initial=USUAL_KURTOSIS)),
        knows_health=bool(several and not healthy.all()),
        knows_geometry=bool(examined(features).mean() > 0.5),
    )


def _position(features: np.ndarray) -> np.ndarray:
    """Coordinates in which Euclidean distance is RMS dB, up to the factor that `_distances` applies."""
    shape = features[:, SHAPE]
    return np.column_stack([shape, features[:, LEVEL] * LEVEL_WEIGHT * shape.shape[1] ** 0.5])


def _distances(positions: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    return np.sqrt(squared_distances(positions, prototypes) / (positions.shape[1] - 1))


def _spread(positions: np.ndarray) -> list[int]:
    """Farthest-point sampling, so that every speed and load of a group keeps a prototype."""
    chosen, gaps = [0], np.full(len(positions), np.inf)
    while len(chosen) < min(PROTOTYPES_PER_GROUP, len(positions)):
        gaps = np.minimum(gaps, _distances(positions, positions[chosen[-1:]])[:, 0])
        chosen.append(int(gaps.argmax()))
    return chosen


def _front_end(settings: AutoSettings, signals: Sequence[Excerpt]) -> EvidenceFeatures:
    return EvidenceFeatures(settings.window_s, settings.band_for(signals))


def _holds_on_any_sensor(features: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    """A clear comb, a shock, or a close match to a trained fault.

    A loose match is not enough: the spectrum's shape, on which it rests, changes with the sensor's place.
    """
    has_fault_comb = indicators(features)[:, 2] >= needed_evidence(features)
    has_other_comb = features[:, ASYNCHRONOUS] > LOUD_COMB
    has_shock = np.exp(features[:, KURTOSIS]) > SHOCK_KURTOSIS
    is_vibration = features[:, STUCK] <= MAX_STUCK  # and not pulses, or an idle input's last bit
    is_close_match = verdicts.novelty <= CLOSE_MATCH * verdicts.threshold
    return has_fault_comb | is_close_match | (is_vibration & (has_other_comb | has_shock))


METHOD = RecordingMethod(
    "auto",
    "Envelope evidence joined to a forest. Needs no tuning.",
    AutoSettings,
    _front_end,
    fit,
    holds_on_any_sensor=_holds_on_any_sensor,
)
