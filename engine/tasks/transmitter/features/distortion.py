"""The front end of `auto`: features of a window that depend on neither its frequency, its phase nor its gain.

The numbers here define what a stored model's features mean. To change one, add a version of the part.
Frequencies are in cycles a sample.
"""

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.dsp.fourier import irfft, power, rfft
from engine.dsp.spectrum import decibels, taper
from engine.dsp.tones import fit_tones, refined, strongest_tone
from engine.model.interfaces import Extractor
from engine.tasks.transmitter.features.columns import BANDS, BENDING_EXPONENTS, FLOOR_QUANTILES, ORDERS, Group
from engine.tasks.transmitter.features.windows import SampledWindows

SKIRT_BINS = 24  # on each side of the fundamental
RATIO_SCALE = 0.05  # so that a spur may stray by 8% from a ratio to the fundamental
WANTED_DB = 15  # bins this near the strongest are the wanted signal
SMOOTHING_BINS = 9  # the spectrum is summed over this many before they are picked
OFFSET_BINS = 3  # the taper spreads a constant over these
TAPER_DAMPING = 0.01  # limits the gain at a window's ends when its taper is undone
RATIO_LIMIT_DB = 80  # beyond this, a ratio measures only rounding

# These keep quotients and logarithms finite. All but the first are for windows of unit variance.
LEAST_DEVIATION = 1e-30
LEAST_AMPLITUDE = 1e-6
LEAST_POWER = 1e-12
LEAST_RESIDUAL_POWER = 1e-5
LEAST_DENSITY = 1e-6
LEAST_BAND_SHARE = 1e-9


@part("transmitter.distortion", by_value=True)
class DistortionFeatures(SampledWindows):
    """A `FrontEnd` whose columns are those of `Group`."""

    @property
    def keeps_offset(self) -> bool:
        return True  # at baseband, oscillator leakage is an offset

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        return lambda windows: describe(self.resampled(windows, sample_rate_hz))


def describe(windows: np.ndarray) -> np.ndarray:
    """The features (windows, columns) of windows (windows, samples)."""
    offset = windows.mean(1, keepdims=True)
    deviation = (windows - offset).std(1, keepdims=True, dtype=float)
    deviation = np.maximum(deviation, LEAST_DEVIATION).astype(np.float32)
    rows = (windows - offset) / deviation
    groups, residual = _tone_features(rows)
    groups |= _spectrum_features(rows)
    squares, residual_squares = np.square(rows), np.square(residual)
    residual_kurtosis = np.square(residual_squares).mean(1) / np.square(
        residual_squares.mean(1) + LEAST_RESIDUAL_POWER
    )
    skewness, kurtosis = (squares * rows).mean(1), np.square(squares).mean(1)
    groups |= {
        Group.SHAPE: np.column_stack([skewness, kurtosis, np.log(residual_kurtosis + 1)]),
        Group.CREST_FACTOR_DB: 20 * np.log10(np.abs(rows).max(1)),
        Group.OFFSET: offset / deviation,
    }
    return np.hstack(
        [groups[group].reshape(len(rows), group.value.width) for group in Group], dtype=np.float32
    )


def _tone_features(rows: np.ndarray) -> tuple[dict[Group, np.ndarray], np.ndarray]:
    """The features from a fit of the strongest tone and its harmonics; and what that fit leaves."""
    length = rows.shape[1]
    frequency = refined(rows, strongest_tone(rows)[0][:, None], np.ones((1, 1)))
    amplitudes, residual = fit_tones(rows, frequency * ORDERS)
    fundamental = amplitudes[:, :1]
    carrier = np.maximum(np.abs(fundamental), LEAST_AMPLITUDE)
    tone_power = carrier[:, 0] ** 2 / 2
    # Turned back by its order times the fundamental's phase, a harmonic no longer depends on when the window began.
    harmonics = (amplitudes * (fundamental.conj() / carrier) ** ORDERS / carrier)[:, 1:]

    spur_frequency, spur_amplitude = strongest_tone(residual)
    spur_frequency = spur_frequency[:, None]
    _, without_spur = fit_tones(residual, spur_frequency)
    _, second_spur_amplitude = strongest_tone(without_spur)
    spurs = np.column_stack([spur_amplitude, second_spur_amplitude]) / carrier
    spur_places = [
        spur_frequency,
        spur_frequency - frequency,
        spur_frequency + frequency,
        RATIO_SCALE * np.log(spur_frequency / frequency),
    ]

    density = power(rfft(without_spur * taper(length)))
    in_skirt = np.abs(np.arange(density.shape[1]) - frequency * length) <= SKIRT_BINS
    # The mean of noise's periodogram is its median over ln 2.
    skirt_excess = (density * in_skirt).sum(1) - in_skirt.sum(1) * np.median(density, axis=1) / np.log(2)
    return {
        Group.HARMONICS: np.hstack([harmonics.real, harmonics.imag]),
        Group.SPURS: spurs,
        Group.SKIRT: np.sqrt(np.maximum(2 * skirt_excess / length, 0) / tone_power),
        Group.SPUR_PLACE: np.hstack(spur_places),
        Group.THD_DB: _limited_db(power(harmonics).sum(1)),
        Group.SPUR_DBC: _limited_db(spurs[:, 0] ** 2),
        Group.SNR_DB: _limited_db(tone_power / (residual.var(1) + LEAST_POWER)),
        Group.TONE_SHARE: tone_power + spur_amplitude**2 / 2,
    }, residual


def _limited_db(ratio: np.ndarray) -> np.ndarray:
    return np.clip(decibels(ratio), -RATIO_LIMIT_DB, RATIO_LIMIT_DB)


def _spectrum_features(rows: np.ndarray) -> dict[Group, np.ndarray]:
    """The features that suit any signal, whether or not it has a tone."""
    spectrum = rfft(rows * taper(rows.shape[1]))
    density = power(spectrum)
    is_wanted = _wanted_bins(density)
    bands = np.add.reduceat(density, np.arange(BANDS) * density.shape[1] // BANDS, axis=1)
    return {
        Group.BENDING: _bending(spectrum, is_wanted, rows.shape[1]),
        Group.FLOOR: decibels(np.quantile(density, FLOOR_QUANTILES, axis=1).T + LEAST_DENSITY),
        Group.OUT_OF_BAND_DB: decibels((density * ~is_wanted).sum(1) / density.sum(1)),
        Group.SPECTRUM: decibels(bands / bands.sum(1, keepdims=True) + LEAST_BAND_SHARE),
    }


def _wanted_bins(density: np.ndarray) -> np.ndarray:
    """A mask of the band of the wanted signal, be it a tone, two tones or a modulated channel."""
    half = SMOOTHING_BINS // 2
    sums = np.cumsum(np.pad(density, ((0, 0), (half + 1, half))), axis=1, dtype=float)
    smooth = sums[:, SMOOTHING_BINS:] - sums[:, :-SMOOTHING_BINS]
    return smooth > smooth.max(1, keepdims=True) * 10 ** (-WANTED_DB / 10)


def _bending(spectrum: np.ndarray, is_wanted: np.ndarray, length: int) -> np.ndarray:
    """How much of what lies outside the wanted band is in step with each power of the wanted signal.

    A curved transfer function puts those powers there; noise and interference do not follow them.
    """
    window = taper(length)
    wanted = irfft(spectrum * is_wanted, length) * (window / (np.square(window) + TAPER_DAMPING))
    projections = []
    for exponent in BENDING_EXPONENTS:
        product = rfft(window * np.prod([wanted] * exponent, axis=0)) * ~is_wanted
        product[:, :OFFSET_BINS] = 0
        norm = np.sqrt(power(product).sum(1) * length / 2 + LEAST_POWER)
        projections.append((spectrum * product.conj()).real.sum(1) / norm)
    return np.column_stack(projections)
