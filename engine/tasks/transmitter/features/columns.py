"""The columns of `auto`'s features, by name."""

from dataclasses import dataclass
from enum import Enum, unique

import numpy as np

ORDERS = np.arange(1, 8)  # of the fundamental and the harmonics that are fitted
BENDING_EXPONENTS = (2, 3, 5)
FLOOR_QUANTILES = (0.1, 0.5, 0.8)
BANDS = 32


@dataclass(frozen=True, eq=False)
class _Columns:
    width: int
    least_change: float  # a smaller one means nothing


@unique
class Group(Enum):
    """Each group of neighbouring columns, in their stored order. Amplitudes are shares of the fundamental's."""

    # Each harmonic's in-phase amplitude, and then each one's quadrature amplitude.
    # For I/Q: the amplitudes of the leakage, the image and ten harmonics.
    HARMONICS = _Columns(2 * (len(ORDERS) - 1), 0.004)
    # The amplitudes of the two strongest other tones.
    SPURS = _Columns(2, 0.006)
    # The amplitude of what lies close around the fundamental, above the noise and besides a spur.
    SKIRT = _Columns(1, 0.006)
    # The strongest spur's frequency: itself, less the fundamental's, plus that, and over that.
    SPUR_PLACE = _Columns(4, 0.004)
    # How far each power of the wanted signal shows outside its band.
    BENDING = _Columns(len(BENDING_EXPONENTS), 0.006)
    # The skewness (for I/Q the impropriety), the kurtosis, and the logarithm of the kurtosis of what the tone leaves.
    SHAPE = _Columns(3, 0.15)
    # Quantiles of the spectrum, in dB below the total.
    FLOOR = _Columns(len(FLOOR_QUANTILES), 3.0)
    # The measures that an engineer would quote.
    THD_DB = _Columns(1, 1.0)
    SPUR_DBC = _Columns(1, 1.0)
    SNR_DB = _Columns(1, 1.0)
    CREST_FACTOR_DB = _Columns(1, 1.0)
    OUT_OF_BAND_DB = _Columns(1, 1.0)
    # The share of the power that is in the two strongest tones.
    TONE_SHARE = _Columns(1, 0.05)
    # The mean, in standard deviations.
    OFFSET = _Columns(1, 0.05)
    # The spectrum in equal bands, in dB below the total.
    SPECTRUM = _Columns(BANDS, 3.0)


_GROUP_OF_COLUMN = [group for group in Group for _ in range(group.value.width)]
LEAST_CHANGE = np.array([group.value.least_change for group in _GROUP_OF_COLUMN])  # of each column


def columns(*groups: Group) -> np.ndarray:
    """The positions of these groups' columns, in ascending order."""
    return np.flatnonzero([group in groups for group in _GROUP_OF_COLUMN])


def column(group: Group) -> int:
    """The position of a group that is one column wide."""
    return _GROUP_OF_COLUMN.index(group)
