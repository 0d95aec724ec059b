"""The front end of `auto`: features of a window that depend on neither its frequency, its phase nor its gain.

The numbers here define what a stored model's features mean. To change one, add a version of the part.
Frequencies are in cycles a sample.
"""

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.dsp.fourier import irfft, power, rfft
from engine.dsp.spectrum import taper
from engine.dsp.tones import fit_tones, refined, strongest_tone
from engine.model.interfaces import Extractor
from engine.tasks.transmitter.features import shared
from engine.tasks.transmitter.features.columns import BENDING_EXPONENTS, ORDERS, Group
from engine.tasks.transmitter.features.iq import describe_iq
from engine.tasks.transmitter.features.windows import SampledWindows

OFFSET_BINS = 3  # the taper spreads a constant over these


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
    if np.iscomplexobj(windows):
        return describe_iq(windows)
    rows, offset = shared.standardised(windows)
    groups, residual = _tone_features(rows)
    spectrum = rfft(rows * taper(rows.shape[1]))
    density, squares = power(spectrum), np.square(rows)
    is_wanted = shared.wanted_bins(density)
    skewness, kurtosis = (squares * rows).mean(1), np.square(squares).mean(1)
    groups |= shared.spectrum_features(density, is_wanted) | {
        Group.BENDING: _bending(spectrum, is_wanted, rows.shape[1]),
        Group.SHAPE: np.column_stack([skewness, kurtosis, shared.log_kurtosis(np.square(residual))]),
        Group.CREST_FACTOR_DB: 20 * np.log10(np.abs(rows).max(1)),
        Group.OFFSET: offset,
    }
    return shared.in_columns(groups, len(rows))


def _tone_features(rows: np.ndarray) -> tuple[dict[Group, np.ndarray], np.ndarray]:
    """The features from a fit of the strongest tone and its harmonics; and what that fit leaves."""
    length = rows.shape[1]
    frequency = refined(rows, strongest_tone(rows)[0][:, None], np.ones((1, 1)))
    amplitudes, residual = fit_tones(rows, frequency * ORDERS)
    fundamental = amplitudes[:, :1]
    carrier = np.maximum(np.abs(fundamental), shared.LEAST_AMPLITUDE)
    tone_power = carrier[:, 0] ** 2 / 2
    # Turned back by its order times the fundamental's phase, a harmonic no longer depends on when the window began.
    harmonics = (amplitudes * (fundamental.conj() / carrier) ** ORDERS / carrier)[:, 1:]

    spur_frequency, spur_amplitude = strongest_tone(residual)
    spur_frequency = spur_frequency[:, None]
    _, without_spur = fit_tones(residual, spur_frequency)
    _, second_spur_amplitude = strongest_tone(without_spur)
    spurs = np.column_stack([spur_amplitude, second_spur_amplitude]) / carrier

    density = power(rfft(without_spur * taper(length)))
    in_skirt = np.abs(np.arange(density.shape[1]) - frequency * length) <= shared.SKIRT_BINS
    return {
        Group.HARMONICS: np.hstack([harmonics.real, harmonics.imag]),
        Group.SPURS: spurs,
        Group.SKIRT: np.sqrt(2 * shared.excess_power(density, in_skirt) / length / tone_power),
        Group.SPUR_PLACE: shared.spur_places(spur_frequency, frequency),
        Group.THD_DB: shared.limited_db(power(harmonics).sum(1)),
        Group.SPUR_DBC: shared.limited_db(spurs[:, 0] ** 2),
        Group.SNR_DB: shared.limited_db(tone_power / (residual.var(1) + shared.LEAST_POWER)),
        Group.TONE_SHARE: tone_power + spur_amplitude**2 / 2,
    }, residual


def _bending(spectrum: np.ndarray, is_wanted: np.ndarray, length: int) -> np.ndarray:
    """How much of what lies outside the wanted band is in step with each power of the wanted signal.

    A curved transfer function puts those powers there; noise and interference do not follow them.
    """
    window = taper(length)
    wanted = irfft(spectrum * is_wanted, length) * shared.untaper(length)
    projections = []
    for exponent in BENDING_EXPONENTS:
        product = rfft(window * np.prod([wanted] * exponent, axis=0)) * ~is_wanted
        product[:, :OFFSET_BINS] = 0
        norm = np.sqrt(power(product).sum(1) * length / 2 + shared.LEAST_POWER)
        projections.append((spectrum * product.conj()).real.sum(1) / norm)
    return np.column_stack(projections)
