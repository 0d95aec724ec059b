"""Least-squares fits of steady tones to I/Q. As in tones.py, but a frequency has a sign, and a tone no mirror."""

import numpy as np

from engine.dsp.fourier import fft, power
from engine.dsp.spectrum import taper
from engine.dsp.tones import (
    LONGEST_STEP_BINS,
    PADDING,
    REFINEMENTS,
    RESOLUTION_BINS,
    RIDGE,
    TINY_CURVATURE,
    TINY_POWER,
    TINY_SLOPE,
    StrongestTones,
    ToneFit,
    centred_times,
)


def wrapped(frequencies: np.ndarray) -> np.ndarray:
    """Where sampling puts them, within half the sample rate of the centre."""
    return frequencies - np.round(frequencies)


def strongest_tone(rows: np.ndarray) -> StrongestTones:
    """Each row's highest spectral peak besides its mean, placed by a parabola through its logarithm."""
    length, points = rows.shape[1], PADDING * rows.shape[1]
    centred = (rows - rows.mean(1, keepdims=True)).astype(np.complex64)
    powers = power(fft(centred * taper(length), points))
    peak = powers.argmax(1)
    left, top, right = (
        np.log(powers[np.arange(len(rows)), (peak + step) % points] + TINY_POWER) for step in (-1, 0, 1)
    )
    shift = np.clip(0.5 * (left - right) / np.minimum(left - 2 * top + right, -TINY_CURVATURE), -0.5, 0.5)
    amplitudes = np.sqrt(np.exp(top) * PADDING / length) / taper(length).mean()
    return StrongestTones(wrapped((peak + shift) / points), amplitudes)


def fit_tones(rows: np.ndarray, frequencies: np.ndarray) -> ToneFit:
    """Fit tones of known `frequencies` (rows, tones), and an offset.

    A tone that falls on an earlier one, or on the centre, gets an amplitude of 0.
    """
    _, amplitudes, residuals = _least_squares(rows, frequencies)
    return ToneFit(amplitudes, residuals)


def refined(rows: np.ndarray, bases: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """Better estimates of the frequencies `bases` (rows, bases), where the tones are at `bases @ orders`."""
    length = rows.shape[1]
    longest_step = LONGEST_STEP_BINS / length
    for _ in range(REFINEMENTS):
        phasors, amplitudes, residuals = _least_squares(rows, bases @ orders)
        # Of the fitted signal, by each base.
        slopes = 2j * np.pi * centred_times(length) * ((orders * amplitudes[:, None]) @ phasors)
        steps = (slopes.conj() * residuals[:, None]).real.sum(2) / (power(slopes).sum(2) + TINY_SLOPE)
        bases = bases + np.clip(steps, -longest_step, longest_step)
    return bases


def _least_squares(rows: np.ndarray, frequencies: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tones (rows, tones, samples), their amplitudes (rows, tones), and the residuals (rows, samples)."""
    length = rows.shape[1]
    frequencies = np.pad(frequencies, ((0, 0), (1, 0)))  # the offset is a tone at the centre
    angles = (2 * np.pi * wrapped(frequencies[:, :, None] * centred_times(length))).astype(np.float32)
    basis = np.empty(angles.shape, np.complex64)
    basis.real, basis.imag = np.cos(angles), np.sin(angles)
    gaps = wrapped(frequencies[:, None] - frequencies[:, :, None])
    is_distinct = ~np.tril(np.abs(gaps) < RESOLUTION_BINS / length, -1).any(2)
    basis[~is_distinct] = 0
    # The product of two tones, summed over the samples, has a closed form: Dirichlet's kernel.
    unwrapped = frequencies[:, None] - frequencies[:, :, None]
    signs = (-1.0) ** (np.round(unwrapped) * (length - 1))
    gram = (
        length
        * signs
        * np.sinc(gaps * length)
        / np.sinc(gaps)
        * is_distinct[:, None]
        * is_distinct[:, :, None]
    )
    gram += RIDGE * length * np.eye(basis.shape[1])
    projections = (basis * rows.conj().astype(np.complex64)[:, None]).sum(2).conj()
    amplitudes = np.linalg.solve(gram, projections[:, :, None])[:, :, 0].astype(np.complex64)
    return basis[:, 1:], amplitudes[:, 1:], rows - (amplitudes[:, None] @ basis)[:, 0]
