"""The symbols of single-carrier I/Q, such as QPSK or QAM, found with no knowledge of the modulation.

They are for the eye: no matched filter or equaliser is applied, so they are no measure of EVM.
"""

import numpy as np

from engine.dsp import complex_tones, tones
from engine.dsp.fourier import fft, ifft, power

FEWEST_SAMPLES = 1024
MOST_SAMPLES = 1 << 14  # over more, clock and carrier would wander
FINENESS = 8  # the samples are interpolated so much more finely, and then along straight lines
CLEAR_LINE = 30.0  # over the mean power of the bins about it
NEIGHBOURS = 64  # those bins, on each side
SYMMETRY = 4  # a square constellation looks the same after a quarter of a turn


def symbols_in(samples: np.ndarray) -> np.ndarray | None:
    """None where no symbol clock shows, as in OFDM, FM or noise."""
    samples = samples[:MOST_SAMPLES] / np.abs(samples[:MOST_SAMPLES]).max()
    if len(samples) < FEWEST_SAMPLES or (times := _symbol_times(power(samples))) is None:
        return None
    length = len(samples)
    padded = np.insert(fft(samples), (length + 1) // 2, np.zeros((FINENESS - 1) * length))
    fine = ifft(padded) * FINENESS**0.5
    return _held_still(np.interp(times * FINENESS, np.arange(len(fine)), fine))


def _symbol_times(envelope: np.ndarray) -> np.ndarray | None:
    """The power of the signal beats at the symbol rate, and peaks in the middle of each symbol (Oerder and Meyr)."""
    length, row = len(envelope), (envelope - envelope.mean())[None].astype(float)
    density = power(np.fft.rfft(row[0] * np.hanning(length)))
    around = np.convolve(density, np.ones(2 * NEIGHBOURS + 1) / (2 * NEIGHBOURS + 1), "same")
    prominence = (density / (around + tones.TINY_POWER))[NEIGHBOURS:]
    (lines,) = np.nonzero(prominence > CLEAR_LINE / 2)
    if not len(lines):
        return None
    strongest = NEIGHBOURS + lines[density[NEIGHBOURS + lines].argmax()]
    rate = np.array([[strongest / length]])
    for _ in range(2):  # each moves it by at most half a bin
        rate = tones.refined(row, rate, np.ones((1, 1)))
    phase, period = np.angle(tones.fit_tones(row, rate).amplitudes[0, 0]), 1 / rate[0, 0]
    first = ((length - 1) / 2 - phase / (2 * np.pi) * period) % period
    return np.arange(first, length - 1, period)


def _held_still(symbols: np.ndarray) -> np.ndarray:
    """Without the turning that an error of frequency gives. Their fourth power turns four times as fast."""
    fourth = symbols**SYMMETRY
    density = power(fft(fourth))
    if density.max() < CLEAR_LINE * density.mean() or density.argmax() == 0:
        return symbols
    rate = complex_tones.strongest_tone(fourth[None]).frequencies[0]
    symbols = symbols * np.exp(-2j * np.pi * rate / SYMMETRY * np.arange(len(symbols)))
    return symbols * np.exp(-1j * np.angle(-np.mean(symbols**SYMMETRY)) / SYMMETRY)
