"""What a sonar operator measures with no model: tonal lines, and the envelope that the propeller beats in."""

import numpy as np

from engine.dsp.envelope import band_envelope
from engine.dsp.spectrum import Spectrum, running_median, strongest_peaks

# The floor under a line is the median of this many bins of 1 Hz. Stored models' features depend on it.
FLOOR_BINS = 51

# Cavitation noise lies in this band, and the propeller modulates it.
CAVITATION_HZ = (1000, 8000)
DEMON_TOP_HZ = 100
# A slower change is a swell or a change of range, not a propeller.
SLOWEST_BEAT_HZ = 1
SLOWEST_SURE_BEAT_HZ = 3  # in a few seconds, gusts, waves and drops can pass for a slower one
DEMON_SPAN_S = 30
DEMON_FLOOR_BINS = 41


def above_floor_db(level_db: np.ndarray, bins: int = FLOOR_BINS) -> np.ndarray:
    """Spectra (rows, bins) less their running median over `bins`, so that only lines stand out."""
    return level_db - running_median(level_db, bins)


def peaks_hz(frequency_hz: np.ndarray, level_db: np.ndarray, most: int, least_db: float) -> tuple[float, ...]:
    """Where a spectrum's `most` strongest peaks lie, without those below `least_db`. The strongest is first."""
    peaks = strongest_peaks(Spectrum(frequency_hz, 10 ** (level_db / 10)), most)
    return tuple(hertz for hertz, height_db in peaks if height_db >= least_db)


def cavitation_envelope(samples: np.ndarray, sample_rate_hz: float) -> np.ndarray:
    """Along the last axis, at about the band's width in rate."""
    low_hz, high_hz = CAVITATION_HZ
    nyquist_hz = sample_rate_hz / 2  # at a low rate, the top two octaves stand in for the band
    return band_envelope(samples, sample_rate_hz, min(low_hz, nyquist_hz / 4), min(high_hz, nyquist_hz))
