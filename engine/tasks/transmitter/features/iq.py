"""`auto`'s features of I/Q windows, in the same columns as those of real ones.

The numbers here define what a stored model's features mean. To change one, add a version of the part.
"""

import numpy as np

from engine.dsp.complex_tones import fit_tones, refined, strongest_tone, wrapped
from engine.dsp.fourier import fft, ifft, power
from engine.dsp.spectrum import decibels, taper
from engine.tasks.transmitter.features import shared
from engine.tasks.transmitter.features.columns import Group

# The tone, its image, and the products that a bent I or Q puts on either side of the centre. Their phases turn with
# the receiver's, so only their amplitudes are features.
ORDERS = np.array([1, -1, -3, 3, 5, -5, 2, -2, -7, 7, 4, -4])


def describe_iq(windows: np.ndarray) -> np.ndarray:
    """The features (windows, columns) of complex windows (windows, samples)."""
    rows, offset = shared.standardised(windows)
    groups, residual = _tone_features(rows, offset)
    spectrum = np.fft.fftshift(fft(rows * taper(rows.shape[1])), axes=1)
    is_wanted = shared.wanted_bins(power(spectrum))
    powers = power(rows)
    # A signal with an image has a mean square that is not zero, whatever its modulation.
    shape = [np.abs(np.square(rows).mean(1)), np.square(powers).mean(1), shared.log_kurtosis(power(residual))]
    groups |= shared.spectrum_features(power(spectrum), is_wanted) | {
        Group.BENDING: _bending(spectrum, is_wanted),
        Group.SHAPE: np.column_stack(shape),
        Group.CREST_FACTOR_DB: decibels(powers.max(1)),
        Group.OFFSET: np.abs(offset),
    }
    return shared.in_columns(groups, len(rows))


def _tone_features(rows: np.ndarray, offset: np.ndarray) -> tuple[dict[Group, np.ndarray], np.ndarray]:
    """The features from a fit of the strongest tone and its products; and what that fit leaves."""
    length = rows.shape[1]
    frequency = refined(rows, strongest_tone(rows).frequencies[:, None], np.ones((1, 1)))
    amplitudes, residual = fit_tones(rows, frequency * ORDERS)
    carrier = np.maximum(np.abs(amplitudes[:, :1]), shared.LEAST_AMPLITUDE)
    tone_power = carrier[:, 0] ** 2
    # The rows' mean was taken out, and with it the part that a tone has over so many samples.
    leak = offset - amplitudes[:, :1] * np.sinc(frequency * length) / np.sinc(frequency)
    products = np.abs(np.hstack([leak, amplitudes[:, 1:]])) / carrier

    spur_frequency, spur_amplitude = strongest_tone(residual)
    _, without_spur = fit_tones(residual, spur_frequency[:, None])
    spurs = np.column_stack([spur_amplitude, strongest_tone(without_spur).amplitudes]) / carrier
    density = power(fft(without_spur * taper(length)))
    in_skirt = np.abs(wrapped(np.arange(length) / length - frequency)) * length <= shared.SKIRT_BINS
    return {
        Group.HARMONICS: products,
        Group.SPURS: spurs,
        Group.SKIRT: np.sqrt(shared.excess_power(density, in_skirt) / length / tone_power),
        Group.SPUR_PLACE: shared.spur_places(spur_frequency[:, None], frequency),
        Group.THD_DB: shared.limited_db(np.square(products[:, 2:]).sum(1)),
        Group.SPUR_DBC: shared.limited_db(np.maximum(spurs[:, 0], products[:, :2].max(1)) ** 2),
        Group.SNR_DB: shared.limited_db(tone_power / (residual.var(1) + shared.LEAST_POWER)),
        Group.TONE_SHARE: tone_power + spur_amplitude**2,
    }, residual


def _bending(spectrum: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
    """How much of what lies outside the wanted band is in step with what a curved amplifier or rail would put there."""
    length = spectrum.shape[1]
    window = taper(length)
    wanted = ifft(np.fft.ifftshift(spectrum * is_wanted, axes=1)) * shared.untaper(length)
    envelope = power(wanted)
    projections = []
    for bent in (wanted.conj() ** 3, wanted * envelope, wanted * envelope**2):
        product = np.fft.fftshift(fft(window * bent), axes=1) * ~is_wanted
        norm = np.sqrt(power(product).sum(1) * length + shared.LEAST_POWER)
        projections.append(np.abs((spectrum * product.conj()).sum(1)) / norm)
    return np.column_stack(projections)
