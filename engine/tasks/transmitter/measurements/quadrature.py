"""The faults of an I/Q modulator that show in any signal: its image, and one rail that clips."""

import numpy as np

from engine.dsp.spectrum import Spectrum

# A signal on one axis, such as BPSK or AM, is its own mirror image. Above this, it is taken for such a one.
MOST_IMPROPRIETY = 0.7
PEAK_QUANTILE = 0.99
LEAST_PEAK_SHARE = 1e-4  # of the other rail's: a dead rail reads −80 dB


def image_of_modulation(centred: np.ndarray) -> float | None:
    """The image's power over the wanted signal's, with no knowledge of the symbols.

    A balanced signal s has a mean s² of zero. With an image, x = s + k·s*, and so |mean x²| / mean |x|² is
    2|k| / (1 + |k|²).
    """
    impropriety = abs(complex(np.square(centred).mean())) / float(centred.var())
    if not 0 < impropriety < MOST_IMPROPRIETY:
        return None
    return float((impropriety / (1 + np.sqrt(1 - impropriety**2))) ** 2)


def image_by_chance(spectrum: Spectrum, samples: int) -> float:
    """What `image_of_modulation` gives, on average, for so many samples of a balanced signal with this spectrum."""
    shape = spectrum.psd / spectrum.psd.mean()
    return float(np.mean(shape[1:] * shape[:0:-1])) / (2 * samples)


def rail_balance_db(centred: np.ndarray) -> float:
    """The peaks of Q against those of I. Negative if Q clips or is weak, and positive if I does."""
    peaks = np.quantile(np.abs([centred.real, centred.imag]), PEAK_QUANTILE, axis=1)
    of_i, of_q = np.maximum(peaks, LEAST_PEAK_SHARE * np.abs(centred).max())
    return float(20 * np.log10(of_q / of_i))
