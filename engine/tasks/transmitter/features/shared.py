"""The steps that the features of real and of I/Q windows have in common.

The numbers here define what a stored model's features mean. To change one, add a version of the part.
"""

from collections.abc import Mapping

import numpy as np

from engine.dsp.spectrum import decibels, taper
from engine.tasks.transmitter.features.columns import BANDS, FLOOR_QUANTILES, Group

SKIRT_BINS = 24  # on each side of the fundamental
RATIO_SCALE = 0.05  # so that a spur may stray by 8% from a ratio to the fundamental
WANTED_DB = 15  # bins this near the strongest are the wanted signal
SMOOTHING_BINS = 9  # the spectrum is summed over this many before they are picked
TAPER_DAMPING = 0.01  # limits the gain at a window's ends when its taper is undone
RATIO_LIMIT_DB = 80  # beyond this, a ratio measures only rounding

# These keep quotients and logarithms finite. All but the first are for windows of unit variance.
LEAST_DEVIATION = 1e-30
LEAST_AMPLITUDE = 1e-6
LEAST_POWER = 1e-12
LEAST_RESIDUAL_POWER = 1e-5
LEAST_DENSITY = 1e-6
LEAST_BAND_SHARE = 1e-9
LEAST_FREQUENCY = 1e-9


def standardised(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The windows with a mean of 0 and a variance of 1; and the means (windows, 1) that they had, in deviations."""
    offset = windows.mean(1, keepdims=True)
    deviation = (windows - offset).std(1, keepdims=True, dtype=np.result_type(windows.dtype, float)).real
    deviation = np.maximum(deviation, LEAST_DEVIATION).astype(np.float32)
    return (windows - offset) / deviation, offset / deviation


def in_columns(groups: Mapping[Group, np.ndarray], rows: int) -> np.ndarray:
    return np.hstack([groups[group].reshape(rows, group.value.width) for group in Group], dtype=np.float32)


def log_kurtosis(squares: np.ndarray) -> np.ndarray:
    return np.log(np.square(squares).mean(1) / np.square(squares.mean(1) + LEAST_RESIDUAL_POWER) + 1)


def limited_db(ratio: np.ndarray) -> np.ndarray:
    return np.clip(decibels(ratio), -RATIO_LIMIT_DB, RATIO_LIMIT_DB)


def spur_places(spur: np.ndarray, tone: np.ndarray) -> np.ndarray:
    """The columns of `Group.SPUR_PLACE`, from two frequencies (windows, 1)."""
    ratio = np.maximum(np.abs(spur), LEAST_FREQUENCY) / np.maximum(np.abs(tone), LEAST_FREQUENCY)
    return np.hstack([spur, spur - tone, spur + tone, RATIO_SCALE * np.log(ratio)])


def excess_power(density: np.ndarray, in_band: np.ndarray) -> np.ndarray:
    """What the band's bins hold above the noise. The mean of noise's periodogram is its median over ln 2."""
    return np.maximum((density * in_band).sum(1) - in_band.sum(1) * np.median(density, axis=1) / np.log(2), 0)


def spectrum_features(density: np.ndarray, is_wanted: np.ndarray) -> dict[Group, np.ndarray]:
    """The features that suit any signal, whether or not it has a tone."""
    bands = np.add.reduceat(density, np.arange(BANDS) * density.shape[1] // BANDS, axis=1)
    return {
        Group.FLOOR: decibels(np.quantile(density, FLOOR_QUANTILES, axis=1).T + LEAST_DENSITY),
        Group.OUT_OF_BAND_DB: decibels((density * ~is_wanted).sum(1) / density.sum(1)),
        Group.SPECTRUM: decibels(bands / bands.sum(1, keepdims=True) + LEAST_BAND_SHARE),
    }


def wanted_bins(density: np.ndarray) -> np.ndarray:
    """A mask of the band of the wanted signal, be it a tone, two tones or a modulated channel."""
    half = SMOOTHING_BINS // 2
    sums = np.cumsum(np.pad(density, ((0, 0), (half + 1, half))), axis=1, dtype=float)
    smooth = sums[:, SMOOTHING_BINS:] - sums[:, :-SMOOTHING_BINS]
    return smooth > smooth.max(1, keepdims=True) * 10 ** (-WANTED_DB / 10)


def untaper(length: int) -> np.ndarray:
    """The gains that undo the taper."""
    window = taper(length)
    return window / (np.square(window) + TAPER_DAMPING)
