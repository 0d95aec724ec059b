"""What a row of features says on any machine, before anything has been learnt."""

import numpy as np

from engine.tasks.bearing.features import (
    ASYNCHRONOUS,
    COLOUR,
    EVIDENCE,
    KURTOSIS,
    PERIODICITY,
    PURITY,
    STUCK,
    TURNING,
)
from engine.tasks.bearing.signature import CLEAR, SIGNIFICANT

# Below this score there is no comb to speak of.
SILENT = 6.0
# A comb far weaker than the strongest one may be just some of that one's harmonics.
EXPLAINED_SHARE = 0.5
# Limits of a usable signal: samples on the rails, power in one tone, and the spread of white noise's bands.
MAX_STUCK, MAX_PURITY, MIN_COLOUR_DB = 0.01, 0.98, 1.2


def indicators(features: np.ndarray) -> np.ndarray:
    """Kurtosis, the strongest comb and the strongest fault's comb: none depends on the rig or the unit."""
    evidence = np.nan_to_num(features[:, EVIDENCE]).max(axis=1)
    return np.column_stack([np.exp(features[:, KURTOSIS]), features[:, PERIODICITY], evidence])


def needed_evidence(features: np.ndarray) -> np.ndarray:
    """The score that names a fault on any machine; half as much again where no shaft is seen to turn."""
    strongest = np.maximum(features[:, ASYNCHRONOUS], indicators(features)[:, 2])
    return np.maximum(
        np.where(features[:, TURNING] > SIGNIFICANT, CLEAR, 1.5 * CLEAR), EXPLAINED_SHARE * strongest
    )


def examined(features: np.ndarray) -> np.ndarray:
    """Whether both races' combs could be searched for."""
    return np.isfinite(features[:, EVIDENCE][:, :2]).all(axis=1)


def loudness(features: np.ndarray) -> np.ndarray:
    """Over 1 where a fault's comb shows or, lacking the geometry, any clear comb."""
    return np.where(
        examined(features), indicators(features)[:, 2] / SILENT, features[:, ASYNCHRONOUS] / CLEAR
    )


def unusable(features: np.ndarray) -> np.ndarray:
    """Over 1 for a clipped or idle sensor, a bare tone, or white noise."""
    white = MIN_COLOUR_DB / np.maximum(features[:, COLOUR], 0.1) * (features[:, PERIODICITY] < 2 * CLEAR)
    pure = (1 - MAX_PURITY) / np.maximum(1 - features[:, PURITY], 1e-3)
    return np.max([features[:, STUCK] / MAX_STUCK, pure, white], axis=0)
