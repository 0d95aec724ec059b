"""Least-squares fits of steady tones.

`rows` (rows, samples) are separate signals, and frequencies are in cycles per sample. A bin is one cycle per row.
Stored transmitter models were trained on features from here: a change to a result needs a new version of their
front end.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.dsp.fourier import power, rfft
from engine.dsp.spectrum import taper

NYQUIST = 0.5
PADDING = 4  # points of the spectrum in each bin, so that a parabola fits the top of a peak
REFINEMENTS = 2  # Gauss-Newton steps. They converge fast from an interpolated peak
LONGEST_STEP_BINS = 0.3  # a longer step could leave the peak
# Tones closer than this to each other, or to the Nyquist frequency, cannot be told apart.
RESOLUTION_BINS = 0.5
LOWEST_BINS = 0.25  # a slower tone cannot be told from the offset
RIDGE = 1e-9  # for each sample; keeps the equations solvable when a tone is left out
# These stand in for zero, under a logarithm or as a divisor.
TINY_POWER = 1e-37
TINY_CURVATURE = 1e-9
TINY_SLOPE = 1e-300


class StrongestTones(NamedTuple):
    frequencies: np.ndarray  # (rows,)
    amplitudes: np.ndarray  # (rows,)


class ToneFit(NamedTuple):
    amplitudes: np.ndarray  # (rows, tones), complex, with the phases at the middle of the row
    residuals: np.ndarray  # (rows, samples): what the tones and an offset leave over


def strongest_tone(rows: np.ndarray) -> StrongestTones:
    """Each row's highest spectral peak above the first bin, placed by a parabola through its logarithm."""
    length = rows.shape[1]
    centred = (rows - rows.mean(1, keepdims=True)).astype(np.float32)
    log_power = np.log(power(rfft(centred * taper(length), PADDING * length)) + TINY_POWER)
    peak = PADDING + log_power[:, PADDING:-1].argmax(1)
    left, top, right = (log_power[np.arange(len(rows)), peak + step] for step in (-1, 0, 1))
    curvature = np.minimum(left - 2 * top + right, -TINY_CURVATURE)
    shift = np.clip(0.5 * (left - right) / curvature, -0.5, 0.5)
    amplitudes = 2 * np.sqrt(np.exp(top) * PADDING / length) / taper(length).mean()
    return StrongestTones((peak + shift) / (PADDING * length), amplitudes)


def aliased(frequencies: np.ndarray) -> np.ndarray:
    """Their aliases: where sampling puts them, between 0 and the Nyquist frequency."""
    return np.abs(frequencies - np.round(frequencies))


def fit_tones(rows: np.ndarray, frequencies: np.ndarray) -> ToneFit:
    """Fit tones of known `frequencies` (rows, tones), and an offset.

    A tone whose alias falls on an earlier one's, on 0 or on the Nyquist frequency gets an amplitude of 0.
    """
    fit = _least_squares(rows, frequencies)
    return ToneFit(fit.cosine_weights - 1j * fit.sine_weights, fit.residuals)


def refined(rows: np.ndarray, bases: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """Better estimates of the fundamental frequencies `bases` (rows, bases), by Gauss-Newton steps.

    The tones in the rows are at `bases @ orders`. `orders` (bases, tones) holds whole numbers, such as those of
    harmonics and intermodulation products.
    """
    length = rows.shape[1]
    longest_step = LONGEST_STEP_BINS / length
    for _ in range(REFINEMENTS):
        fit = _least_squares(rows, bases @ orders)
        by_phase = fit.sine_weights[:, :, None] * fit.cosines - fit.cosine_weights[:, :, None] * fit.sines
        # Of the fitted signal, by each base.
        slopes = 2 * np.pi * centred_times(length) * (orders @ by_phase)
        steps = (slopes @ fit.residuals[:, :, None])[:, :, 0] / (np.square(slopes).sum(2) + TINY_SLOPE)
        bases = bases + np.clip(steps, -longest_step, longest_step)
    return bases


@dataclass(frozen=True, eq=False)
class _Sinusoids:
    cosines: np.ndarray  # (rows, tones, samples)
    sines: np.ndarray
    cosine_weights: np.ndarray  # (rows, tones)
    sine_weights: np.ndarray
    residuals: np.ndarray  # (rows, samples)


def _least_squares(rows: np.ndarray, frequencies: np.ndarray) -> _Sinusoids:
    length, tones = rows.shape[1], frequencies.shape[1]
    cycles = frequencies[:, :, None] * centred_times(length)
    angles = (2 * np.pi * (cycles - np.rint(cycles))).astype(rows.dtype)  # small, so single precision serves
    basis = np.concatenate([np.cos(angles), np.sin(angles), np.ones_like(angles[:, :1])], axis=1)
    basis[:, :-1] *= np.tile(_is_distinct(frequencies, length), 2)[:, :, None]
    gram = (basis @ basis.transpose(0, 2, 1)).astype(float) + RIDGE * length * np.eye(basis.shape[1])
    weights = np.linalg.solve(gram, basis @ rows[:, :, None])[:, :, 0].astype(rows.dtype)
    return _Sinusoids(
        cosines=basis[:, :tones],
        sines=basis[:, tones:-1],
        cosine_weights=weights[:, :tones],
        sine_weights=weights[:, tones:-1],
        residuals=rows - (weights[:, None] @ basis)[:, 0],
    )


def _is_distinct(frequencies: np.ndarray, length: int) -> np.ndarray:
    """(rows, tones): whether so many samples can tell each tone from the earlier ones and from the band's ends."""
    aliases, resolution = aliased(frequencies), RESOLUTION_BINS / length
    is_on_earlier = np.tril(np.abs(aliases[:, :, None] - aliases[:, None]) < resolution, -1).any(2)
    return ~is_on_earlier & (aliases > LOWEST_BINS / length) & (aliases < NYQUIST - resolution)


def centred_times(length: int) -> np.ndarray:
    return np.arange(length) - (length - 1) / 2
