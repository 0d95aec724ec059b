"""Where the hum of the mains lies. Every site and every ship has it, so it names nobody."""

import numpy as np

MAINS_HZ = (50, 60)
HIGHEST_HUM_HZ = 1000
# A harmonic is this wide: a tone's own width in bins of 1 Hz, and the share by which the mains may be off.
LINE_HALF_WIDTH_HZ = 1.5
MAINS_TOLERANCE = 0.002


def is_mains(frequency_hz: np.ndarray) -> np.ndarray:
    """A mask of the frequencies that a harmonic of either mains may cover."""
    reach_hz = LINE_HALF_WIDTH_HZ + MAINS_TOLERANCE * frequency_hz
    is_near = [
        np.abs(frequency_hz - mains_hz * np.rint(frequency_hz / mains_hz).clip(1, HIGHEST_HUM_HZ // mains_hz))
        <= reach_hz
        for mains_hz in MAINS_HZ
    ]
    return np.any(is_near, axis=0)


def widened(mask: np.ndarray) -> np.ndarray:
    """A mask of lines, with the bin on either side of each, into which a line leaks."""
    padded = np.pad(mask, 1)
    return padded[:-2] | mask | padded[2:]
