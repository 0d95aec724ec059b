"""What a model keeps of one passage of a vessel, which is all that a later enrolment needs of it."""

from typing import Self

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import squared_distances
from engine.tasks.vessel.auto.rules import Rules
from engine.tasks.vessel.features import Features

PROBES = 8  # windows kept whole


def _with_blank_levels(fields: dict[str, object]) -> dict[str, object]:
    """Version 1 has no level, whine or beat, so they go unchecked."""
    probes = np.asarray(fields["probes"])
    return fields | {"probes": np.pad(probes, ((0, 0), (0, 3)), constant_values=np.nan)}


@part("vessel.passage", version=2, migrate=_with_blank_levels)
class Passage:
    label: int
    windows: int  # how many it was made from
    lines: np.ndarray  # this and the next two are means over those windows
    peaks: np.ndarray
    timbre: np.ndarray
    scatter: np.ndarray  # the covariance of the timbre
    probes: np.ndarray  # a few whole rows of features

    @classmethod
    def of(cls, label: int, rows: np.ndarray, rules: Rules) -> Self:
        """From the rows of features of one passage of the class `label`."""
        features = Features.of(rows)
        return cls(
            label=label,
            windows=len(rows),
            lines=features.lines_db.mean(0),
            peaks=rules.peaks(features.lines_db).mean(0),
            timbre=features.timbre_db.mean(0),
            scatter=np.cov(features.timbre_db.T, bias=True).astype(np.float32),
            probes=rows[np.unique(np.linspace(0, len(rows) - 1, PROBES).astype(int))],
        )

    def merged(self, other: "Passage") -> "Passage":
        """One passage that stands for both, each weighted by its windows."""
        windows = self.windows + other.windows
        share = other.windows / windows

        def mean(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return (1 - share) * first + share * second

        return Passage(
            label=self.label,
            windows=windows,
            lines=mean(self.lines, other.lines),
            peaks=mean(self.peaks, other.peaks),
            timbre=mean(self.timbre, other.timbre),
            scatter=mean(self.scatter, other.scatter),
            probes=np.vstack([self.probes[::2], other.probes[::2]]),
        )

    def unlike_background(self, features: Features, rules: Rules) -> np.ndarray:
        """For a passage of background: at most 1 in the windows that have its timbre and level, and nothing new."""
        probes, known_lines_db = Features.of(self.probes), np.maximum(self.lines, 0)
        timbres = np.vstack([self.timbre, probes.timbre_db])
        distance_db = np.sqrt(squared_distances(features.timbre_db, timbres).min(1) / timbres.shape[1])
        usual_score = float(np.median(new_line_score(probes, rules, known_lines_db)))
        allowed_score = rules.background_line_growth * max(usual_score, rules.noise_line_score)

        def as_share_of_allowed(peak_db: np.ndarray, usual_db: np.ndarray) -> np.ndarray:
            return peak_db / np.maximum(np.fmax.reduce(usual_db) + rules.peak_growth_db, rules.noise_peak_db)

        level_change_db = np.fmin.reduce(np.abs(features.level_db[:, None] - probes.level_db), axis=1)
        # These say nothing until they are passed, so they leave the confidence in plain background as it is.
        guards = np.fmax.reduce(
            [
                level_change_db / rules.background_level_db,
                as_share_of_allowed(features.whine_db, probes.whine_db),
                as_share_of_allowed(features.beat_db, probes.beat_db),
            ]
        )
        return np.max(
            [
                distance_db / rules.background_radius_db,
                new_line_score(features, rules, known_lines_db) / allowed_score,
                np.where(guards > 1, guards, 0),
            ],
            axis=0,
        )


def new_line_score(features: Features, rules: Rules, known_lines_db: np.ndarray | float = 0.0) -> np.ndarray:
    """How far each window's strongest lines stand above the known ones.

    Averaging lowers noise and leaves a line standing, so the score grows with the windows averaged.
    """
    strongest_db = np.sort(features.lines_db - known_lines_db, axis=1)[:, -rules.scored_lines :].mean(1)
    return strongest_db * np.sqrt(features.averaged)
