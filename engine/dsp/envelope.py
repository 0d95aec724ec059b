"""Squared-envelope spectra of pre-whitened windows, in units of their own noise floor.

Stored bearing models were trained on features from here: a change to a result needs a new version of their front end.
"""

import numpy as np

from engine.dsp.fourier import fast_length, fft, ifft, power, rfft

# Spectra lie on a half-bin grid, so that a line between two bins loses little height.
OVERSAMPLING = 2
# Tapering a twentieth of each end keeps a strong tone's leakage from whitening into a click.
TAPER_SHARE = 0.05
# Wide enough that a comb's lines leave the median alone, narrow enough to follow the floor.
FLOOR_POINTS = 64
# Accelerometers pass little above this, and whitening would raise the empty band to full weight.
HIGHEST_CARRIER_HZ = 25_600.0
# The resonance that impacts ring is not known: the whole band, halves, quarters and the two lowest eighths.
BAND_SHARES = (
    (0, 1),
    *((0, 1 / 2), (1 / 2, 1)),
    *((0, 1 / 4), (1 / 4, 2 / 4), (2 / 4, 3 / 4), (3 / 4, 1)),
    *((0, 1 / 8), (1 / 8, 2 / 8)),
)
# A band cannot carry a modulation as fast as it is wide: only up to this share of its width.
CARRIED_SHARE = 0.8
# The power of noise is exponentially distributed, so its median is this share of its mean.
MEDIAN_OVER_MEAN = np.log(2)
# Stands in for zero, as a divisor or under a logarithm.
TINY = np.float32(1e-30)


def tapered_spectra(windows: np.ndarray) -> np.ndarray:
    """Fourier transforms (n, bins) of `windows` (n, samples) under a Tukey taper."""
    position = np.linspace(0, 1, windows.shape[1], dtype=np.float32)
    ramp = np.minimum(np.minimum(position, 1 - position) / TAPER_SHARE, 1)
    return rfft(windows * np.sin(np.pi / 2 * ramp) ** 2)


def carrier_bands(sample_rate_hz: float) -> list[tuple[float, float]]:
    """The bands, in Hz, whose envelopes are searched."""
    top_hz = min(sample_rate_hz / 2, HIGHEST_CARRIER_HZ)
    return [(low * top_hz, high * top_hz) for low, high in BAND_SHARES]


def envelope_spectra(
    spectra: np.ndarray, bin_hz: float, bands_hz: list[tuple[float, float]], top_hz: float
) -> np.ndarray:
    """Line-to-floor power ratios (n, bands, points), bin_hz / OVERSAMPLING apart, up to at least top_hz.

    `spectra` (n, bins) are from `tapered_spectra`, with bins `bin_hz` apart. `bands_hz` are from `carrier_bands`.
    Setting every magnitude to one removes tones and resonances and keeps the timing of impacts. On noise
    each ratio is exponential with mean one.
    """
    whitened = spectra / (np.abs(spectra) + TINY)
    points = _points(top_hz, bin_hz)
    ratios = np.ones((len(spectra), len(bands_hz), points), np.float32)
    for index, (low_hz, high_hz) in enumerate(bands_hz):
        band = whitened[:, round(low_hz / bin_hz) + 1 : round(high_hz / bin_hz)]
        carried_points = min(
            points, int(CARRIED_SHARE * band.shape[1] * OVERSAMPLING) // FLOOR_POINTS * FLOOR_POINTS
        )
        if carried_points:
            ratios[:, index, :carried_points] = over_floor(_envelope_power(band, carried_points))
    return ratios


def line_spectra(spectra: np.ndarray, bin_hz: float, top_hz: float) -> np.ndarray:
    """Line-to-floor power ratios (n, points) of the vibration itself, on the grid of `envelope_spectra`.

    The bins up to `top_hz` are turned back into a signal, so that they can be tapered and put on the finer grid.
    """
    points = _points(top_hz, bin_hz)
    length = points // OVERSAMPLING
    low_band = ifft(spectra[:, :length], length) * np.hanning(length).astype(np.float32)
    return over_floor(power(fft(low_band, points)))


def _points(top_hz: float, bin_hz: float) -> int:
    """The points that reach `top_hz`, rounded up to whole blocks of the floor."""
    return FLOOR_POINTS * int(np.ceil(top_hz / bin_hz * OVERSAMPLING / FLOOR_POINTS))


def _envelope_power(band: np.ndarray, points: int) -> np.ndarray:
    """The power spectrum (n, points) of the squared envelope of a `band` (n, bins), less its mean."""
    length = fast_length(band.shape[1] + points // OVERSAMPLING)
    envelope = power(ifft(band, length))
    hann = np.hanning(length).astype(np.float32)
    envelope -= (envelope * hann).sum(axis=1, keepdims=True) / hann.sum()
    return power(rfft(envelope * hann, OVERSAMPLING * length)[:, :points])


def over_floor(powers: np.ndarray) -> np.ndarray:
    """Power (n, points) over the mean of its local noise, which is estimated from block medians.

    `points` is a multiple of `FLOOR_POINTS`. Each block's median is smoothed with its neighbours', as 1, 2, 1.
    """
    blocks = np.sort(powers.reshape(len(powers), -1, FLOOR_POINTS), axis=2)
    medians = np.pad(blocks[:, :, FLOOR_POINTS // 2], ((0, 0), (1, 1)), mode="edge")
    floor = (medians[:, :-2] + 2 * medians[:, 1:-1] + medians[:, 2:]) / np.float32(4 * MEDIAN_OVER_MEAN)
    return powers / (np.repeat(floor, FLOOR_POINTS, axis=1) + TINY)


def z_scores(ratios: np.ndarray, averaged: int) -> np.ndarray:
    """Standard normal scores of `ratios`, each the mean of `averaged` line-to-floor ratios.

    On noise such a mean has a gamma distribution, whose cube root is nearly normal (Wilson and Hilferty, 1931).
    """
    return 3 * averaged**0.5 * (np.cbrt(ratios) - 1 + 1 / (9 * averaged))


def band_envelope(samples: np.ndarray, sample_rate_hz: float, low_hz: float, high_hz: float) -> np.ndarray:
    """The amplitude of the signal within a band, along the last axis, at about the band's width in rate."""
    frames = samples.shape[-1]
    low_bin, high_bin = round(low_hz * frames / sample_rate_hz), round(high_hz * frames / sample_rate_hz)
    band = rfft(samples)[..., low_bin + 1 : high_bin]
    return np.abs(ifft(band)) * (2 * np.sqrt(band.shape[-1] / frames))
