"""How `auto` judges a window: an analyst's rules first, and a learner for what they cannot see.

The best match is the class of a clear comb's fault. With no such comb, it is the forest's choice, among the classes
that the window resembles if there are any. It is given as the verdict on one of four grounds, and else the answer
is `unknown`:

1. Its fault's comb is clear, which holds on any machine.
2. It is a fault, and the window is like that fault's training windows and unlike the other faults'.
3. It is healthy, and the window is like a healthy training window, and is no louder, sharper or more combed.
4. It is healthy, and the window is calm: see `_calm`.

Each ground is a ratio of a measurement to its limit, which is at most 1 where it is met. The novelty is the least
of the grounds' ratios.
"""

from typing import cast

import numpy as np

from engine.core.parts import part
from engine.dsp.lines import TINY
from engine.learners.forest import Forest
from engine.tasks.bearing.auto.prototypes import Prototypes
from engine.tasks.bearing.auto.rules import Rules
from engine.tasks.bearing.features.columns import Features

MOST_NOVELTY = 100.0  # keeps it finite where there is nothing to compare with
# Added to the forest's probabilities, so that it rules no class out.
FOREST_FLOOR = 0.02
# How much likelier a class is made by a clear comb, or by being familiar. The forest cannot outweigh it.
DECISIVE_ODDS = 1e3
# A faint comb's clarity is below 1, so this power shrinks it. `benchmarks.auto_odds` chooses it.
FAINT_COMB_POWER = 2
# In versions 1 to 3, the limits on a healthy machine's strongest comb, and on that of a fault, began at these scores.
_FORMER_LEAST_LIMITS = (15.0, 12.0)


def _all_of(*ratios: np.ndarray) -> np.ndarray:
    """At most 1 where all these ratios are."""
    return np.max(ratios, axis=0)


def _any_of(*ratios: np.ndarray) -> np.ndarray:
    """At most 1 where any of these ratios is."""
    return np.min(ratios, axis=0)


def _with_prototypes_together(fields: dict[str, object]) -> dict[str, object]:
    """From versions 1 to 3. A limit on a comb's score becomes the same multiple of what is always allowed."""
    points, labels, is_silent, limits = (
        cast(np.ndarray, fields.pop(name))
        for name in ("prototypes", "prototype_labels", "prototype_silent", "prototype_limits")
    )
    kurtosis, *scores = limits.T
    of_any_comb, of_fault_comb = np.divide(scores, np.array(_FORMER_LEAST_LIMITS, np.float32)[:, None])
    clarity = of_fault_comb if fields.get("knows_geometry", True) else of_any_comb  # whichever was measured
    is_healthy, rules = cast(np.ndarray, fields["healthy"])[labels], cast(Rules, fields.pop("rules", Rules()))
    return fields | {
        "prototypes": Prototypes(points, labels, is_healthy, is_silent, kurtosis, clarity, rules)
    }


@part("bearing.auto", 4, migrate=_with_prototypes_together)
class Auto:
    forest: Forest
    healthy: np.ndarray  # (classes,)
    fault_roles: np.ndarray  # (faults, classes): one where the class has that fault's role
    silent_share: np.ndarray  # (classes,): of the class's groups, those that show no comb
    prototypes: Prototypes
    healthy_kurtosis: float  # the most that a healthy machine showed
    knows_health: bool  # whether it saw enough healthy machines to call another one normal
    threshold: float = 1.0
    knows_geometry: bool = False  # whether it was trained, and so validated, with it; version 1 does not say

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Follow the steps at the top of this file, for each window."""
        windows = self.prototypes.on_the_likelier_scale(Features.of(features))
        clarities = windows.fault_clarities @ self.fault_roles  # (windows, classes)
        likeness = self.prototypes.likeness(windows, len(self.healthy))
        probabilities = self._probabilities(windows, clarities, likeness)
        rows, best = np.arange(len(features)), probabilities.argmax(axis=1)

        by_comb = 1 / np.maximum(clarities[rows, best], TINY)
        as_fault = _all_of(self._likeness_as_fault(likeness, best), self._doubt_of_place(windows, best))
        as_healthy = _any_of(likeness[rows, best], self._calm(windows))
        by_learning = np.where(self.healthy[best], as_healthy, as_fault)
        unusable = self._unusable(windows)
        by_learning = np.where(unusable > 1, _all_of(by_learning, unusable), by_learning)
        return probabilities, np.minimum(_any_of(by_comb, by_learning), MOST_NOVELTY)

    def _probabilities(self, windows: Features, clarities: np.ndarray, likeness: np.ndarray) -> np.ndarray:
        """(windows, classes): the forest's, weighed by the combs and by what the window is like."""
        odds = self.forest(windows.learnt) + FOREST_FLOOR

        # The clearest comb decides if it is clear, and else likeness does. A faint comb is a hint.
        clearest = clarities.max(axis=1, keepdims=True)
        is_decided_for = np.where(clearest >= 1, clarities == clearest, likeness <= 1)
        odds *= np.where(is_decided_for, DECISIVE_ODDS, 1)
        odds *= DECISIVE_ODDS ** (np.minimum(clarities, 1) ** FAINT_COMB_POWER)

        # Vibration that is sharper than health ever was is not healthy, unless this machine is known to be so.
        is_smooth = windows.kurtosis <= self.healthy_kurtosis
        odds /= np.where(self.healthy & ~is_smooth[:, None] & (likeness > 1), DECISIVE_ODDS, 1)

        # With no comb, a fault is only as likely as it was silent in training. Without the geometry a comb may
        # have been missed, unless the vibration is smooth.
        is_silent = (windows.clarity < 1) & ((windows.searched > 0) | is_smooth)
        odds *= np.where(is_silent[:, None] & ~self.healthy, self.silent_share, 1)
        return odds / odds.sum(axis=1, keepdims=True)

    def _likeness_as_fault(self, likeness: np.ndarray, best: np.ndarray) -> np.ndarray:
        """Met where the window is like its class `best`.

        Its size is then the likeness to whichever fault is nearest, since novelty says how new the window is to the
        model, and not how well the name fits.
        """
        to_best = likeness[np.arange(len(best)), best]
        return np.where(to_best > 1, to_best, np.where(self.healthy, np.inf, likeness).min(axis=1))

    def _doubt_of_place(self, windows: Features, best: np.ndarray) -> np.ndarray:
        """Met unless the class `best` names a place that likeness alone does not single out.

        No comb may be clear in another place. A model that learnt with combs to help it must also find the window
        clearly nearer to this place's faults than to the others'; and close to them, if combs cannot help now.
        """
        places, prototypes, rules = self.fault_roles.T, self.prototypes, self.prototypes.rules
        comb_elsewhere = (windows.fault_clarities * (1 - places[best])).max(axis=1)
        is_unhelped = (windows.searched == 0) | (windows.unplaced_clarity > 0)
        same_place = (places[best, None] == places[prototypes.labels]).all(axis=2)
        to_same_db = prototypes.nearest_fault_db(windows, same_place)
        to_other_db = prototypes.nearest_fault_db(windows, ~same_place)
        nearer = (to_same_db + rules.lead_db) / np.maximum(to_other_db, TINY)
        close = is_unhelped * to_same_db / rules.healthy_radius_db
        singled_out = _all_of(nearer, close) if self.knows_geometry else np.zeros(len(best))
        return np.where(places[best].any(axis=1), _all_of(comb_elsewhere, singled_out), 0)

    def _calm(self, windows: Features) -> np.ndarray:
        """Met where a machine that was never seen healthy may be called so.

        That takes a model that knows several healthy machines, a shaft that is seen to turn, a search that found no
        comb however faint, no more kurtosis than health showed, and a machine that is a stranger.
        """
        is_possible = (
            self.knows_health & (windows.searched > 0) & (windows.turning > 0) & (windows.clarity == 0)
        )
        ratio = _all_of(windows.kurtosis / self.healthy_kurtosis, self.prototypes.acquaintance(windows))
        return np.where(is_possible, ratio, np.inf)

    def _unusable(self, windows: Features) -> np.ndarray:
        """Over 1 for a clipped or idle sensor, a bare tone, or white noise."""
        rules = self.prototypes.rules
        stuck = windows.stuck_share / rules.most_stuck_share
        pure = (1 - rules.most_tone_share) / np.maximum(1 - windows.tone_share, TINY)
        white = rules.least_colour_db / np.maximum(windows.colour_db, TINY) * (windows.clarity < 1)
        return _all_of(stuck, pure, white)
