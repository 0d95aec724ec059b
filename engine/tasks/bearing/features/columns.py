"""The columns of `auto`'s features, by name."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.tasks.bearing.measurements.combs import FAULTS

BANDS = 32
_SINGLE_COLUMNS = 10  # between the bands and the faults
_GENERAL_COLUMNS = BANDS + 3  # up to the crest factor
_RACES = [list(FAULTS).index(role) for role in ("outer", "inner")]


@dataclass(frozen=True, eq=False)
class Features:
    """Views of the columns of `rows` (windows, columns), in their stored order. Scores are combs' z-scores."""

    rows: np.ndarray
    shape_db: np.ndarray  # (windows, BANDS): the spectrum, about its mean
    level_db: np.ndarray
    log_kurtosis: np.ndarray
    log_crest_factor: np.ndarray
    stuck_share: np.ndarray  # of the samples, those that are clipped or do not move
    tone_share: np.ndarray  # of the power, that in the strongest few bins
    colour_db: np.ndarray  # the deviation of the bands' levels, which is near 0 for white noise
    tilt_db: np.ndarray  # the high bands' level over the low bands'
    strongest_score: np.ndarray  # of the strongest comb at any frequency
    asynchronous_score: np.ndarray  # the same, without the shaft's harmonics
    shaft_score: np.ndarray  # NaN without a speed
    fault_scores: np.ndarray  # (windows, faults) in the order of FAULTS; NaN where not searched for

    @classmethod
    def of(cls, rows: np.ndarray) -> Self:
        shape_db, singles, fault_scores = np.split(rows, [BANDS, BANDS + _SINGLE_COLUMNS], axis=1)
        views = [shape_db, *singles.T, fault_scores]
        return cls(rows, *views)

    @classmethod
    def blank(cls, windows: int) -> Self:
        """All NaN, to be filled in."""
        return cls.of(np.full((windows, BANDS + _SINGLE_COLUMNS + len(FAULTS)), np.nan, np.float32))

    def __getitem__(self, windows: np.ndarray) -> Self:
        return self.of(self.rows[windows])

    @property
    def general(self) -> np.ndarray:
        """The shape, level, kurtosis and crest factor, which depend on neither speed nor geometry."""
        return self.rows[:, :_GENERAL_COLUMNS]

    @property
    def kurtosis(self) -> np.ndarray:
        return np.exp(self.log_kurtosis)

    @property
    def best_fault_score(self) -> np.ndarray:
        """That of the strongest fault's comb; 0 where none was searched for."""
        return np.nan_to_num(self.fault_scores).max(axis=1)

    @property
    def has_geometry(self) -> np.ndarray:
        """Whether the speed and the multiples were known, so that both races' combs were searched for."""
        return np.isfinite(self.fault_scores[:, _RACES]).all(axis=1)
