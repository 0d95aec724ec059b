"""A few windows of each training group, by which `auto` tells whether it knows a machine.

The results are ratios of a measurement to its limit, which are at most 1 where a condition is met.
"""

import numpy as np

from engine.core.parts import part
from engine.dsp.lines import TINY
from engine.learners.geometry import squared_distances
from engine.tasks.bearing.auto.rules import Rules
from engine.tasks.bearing.features.columns import BANDS, Features

FARTHEST_DB = 1000.0  # stands for the distance to a prototype where there is none
MEDIAN_OVER_RMS = 0.6745  # of the sizes of normally distributed differences


@part("bearing.prototypes")
class Prototypes:
    """Every array has a row for each."""

    points: np.ndarray  # as `positions` gives them
    labels: np.ndarray
    is_healthy: np.ndarray
    is_silent: np.ndarray  # whether its group shows no comb
    kurtosis_limits: np.ndarray  # the most at which its machine counts as unchanged
    clarity_limits: np.ndarray  # likewise
    rules: Rules

    def on_the_likelier_scale(self, windows: Features) -> Features:
        """Training data with no scale was either in g or in this file's own units: whichever fits it better."""
        if np.array_equal(windows.level_db, windows.level_if_in_g_db):
            return windows
        in_g = windows.with_level(windows.level_if_in_g_db)
        is_better = self._distances_db(in_g).min(axis=1) < self._distances_db(windows).min(axis=1)
        return windows.with_level(np.where(is_better, in_g.level_db, windows.level_db))

    def likeness(self, windows: Features, classes: int) -> np.ndarray:
        """(windows, classes): met where the class's nearest prototype is near and has the same humps.

        A healthy one must also be unchanged.
        """
        distances_db, rules = self._comparable_db(windows), self.rules
        ratios = np.full((len(distances_db), classes), np.inf, np.float32)
        for code in np.unique(self.labels):
            to_class_db = np.where(self.labels == code, distances_db, np.inf)
            nearest, nearest_db = to_class_db.argmin(axis=1), to_class_db.min(axis=1)
            correlation = _correlation(windows.shape_db, self.points[nearest, :BANDS])
            ratios[:, code] = (1 - correlation) / (1 - rules.least_correlation)
            if self.is_healthy[nearest[0]]:
                others = np.maximum(nearest_db / rules.healthy_radius_db, self._change(windows, to_class_db))
            else:
                others = nearest_db / rules.fault_radius_db
            ratios[:, code] = np.maximum(ratios[:, code], others)
        return ratios

    def nearest_fault_db(self, windows: Features, among: np.ndarray) -> np.ndarray:
        """The distance to the nearest faulty prototype in the mask `among` (windows, prototypes)."""
        return np.where(among & ~self.is_healthy, self._distances_db(windows), FARTHEST_DB).min(axis=1)

    def acquaintance(self, windows: Features) -> np.ndarray:
        """Met where the spectrum's shape, at any level, is that of no healthy machine and of none with silent faults.

        The first must keep to its own limits, and on the second the lack of a comb says nothing. Shapes are
        compared by their median difference, so that a new tone in one band makes no machine a stranger.

        A nearly flat spectrum is near many machines, without being any of them. So this is also met where a flat
        line fits the shape better than any prototype does.
        """
        by_shape_db = _median_size_db(windows.shape_db[:, None] - self.points[:, :BANDS])
        to_flat_db = _median_size_db(windows.shape_db - np.median(windows.shape_db, axis=1, keepdims=True))
        radii_db = np.where(
            self.is_healthy, self.rules.healthy_radius_db, self.rules.other_machine_db * self.is_silent
        )
        return np.minimum((radii_db / by_shape_db).max(axis=1), to_flat_db / by_shape_db.min(axis=1))

    def _distances_db(self, windows: Features) -> np.ndarray:
        return distances_db(positions(windows, self.rules), self.points)

    def _comparable_db(self, windows: Features) -> np.ndarray:
        """A window that was searched and has no comb is not like a fault that had one: it may be that rig, repaired."""
        has_no_comb = (windows.searched > 0) & (windows.clarity == 0)
        is_comparable = self.is_healthy | self.is_silent | ~has_no_comb[:, None]
        return np.where(is_comparable, self._distances_db(windows), FARTHEST_DB)

    def _change(self, windows: Features, to_healthy_db: np.ndarray) -> np.ndarray:
        """Met while the window is no louder, sharper or more combed than the healthy machine that it is like."""
        nearest, rules = to_healthy_db.argmin(axis=1), self.rules
        levels_db = self.points[:, BANDS] / (rules.level_weight * BANDS**0.5)
        is_alike = to_healthy_db <= np.maximum(
            to_healthy_db.min(axis=1, keepdims=True), rules.healthy_radius_db
        )
        louder = (windows.level_db - np.where(is_alike, levels_db, -np.inf).max(axis=1)) / rules.most_rise_db
        sharper = windows.kurtosis / self.kurtosis_limits[nearest]
        return np.max([louder, sharper, windows.clarity / self.clarity_limits[nearest]], axis=0)


def positions(features: Features, rules: Rules) -> np.ndarray:
    """(windows, bands + 1): the spectrum's shape, and its level weighted as if it were added to every band."""
    return np.column_stack([features.shape_db, features.level_db * rules.level_weight * BANDS**0.5])


def distances_db(windows: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """(windows, prototypes): the RMS difference over the bands, between two sets of `positions`."""
    return np.sqrt(squared_distances(windows, prototypes) / BANDS)


def _median_size_db(differences_db: np.ndarray) -> np.ndarray:
    """Over the bands, which are the last axis. It is scaled to compare with an RMS, and is never 0."""
    return np.median(np.abs(differences_db), axis=-1) / MEDIAN_OVER_RMS + TINY


def _correlation(shapes_db: np.ndarray, others_db: np.ndarray) -> np.ndarray:
    """Of each row with the same row of the others."""
    norms = np.linalg.norm(shapes_db, axis=1) * np.linalg.norm(others_db, axis=1) + TINY
    return (shapes_db * others_db).sum(axis=1) / norms
