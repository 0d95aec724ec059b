"""What a sonar operator measures with no model: tonal lines, and the rhythm of the propeller."""

from dataclasses import dataclass

import numpy as np

from engine.data.examples import Excerpt
from engine.dsp.envelope import band_envelope
from engine.dsp.spectrum import Spectrum, decibels, running_median, strongest_peaks, welch

# The floor under a line is the median of this many bins of 1 Hz. Stored models' features depend on it.
FLOOR_BINS = 51

# Cavitation noise lies in this band, and the propeller modulates it.
CAVITATION_HZ = (1000, 8000)
DEMON_TOP_HZ = 100
# A slower change is a swell or a change of range, not a propeller.
SLOWEST_BEAT_HZ = 1
DEMON_SPAN_S = 30
DEMON_FRAME_S = 4
DEMON_FLOOR_BINS = 41
FEWEST_SAMPLES = 64
MOST_SAMPLES = 1 << 23  # bounds the memory at very high rates
MOST_BEATS = 4
BEAT_DB = 8  # a peak must stand this far above the floor


@dataclass(frozen=True, eq=False)
class Demon:
    """The spectrum of the cavitation noise's envelope, where the shaft and blade rates show."""

    frequency_hz: np.ndarray
    level_db: np.ndarray  # above the floor
    beats_hz: tuple[float, ...]  # its peaks, the strongest first


def above_floor_db(level_db: np.ndarray, bins: int = FLOOR_BINS) -> np.ndarray:
    """Spectra (rows, bins) less their running median over `bins`, so that only lines stand out."""
    return level_db - running_median(level_db, bins)


def peaks_hz(frequency_hz: np.ndarray, level_db: np.ndarray, most: int, least_db: float) -> tuple[float, ...]:
    """Where a spectrum's `most` strongest peaks lie, without those below `least_db`. The strongest is first."""
    peaks = strongest_peaks(Spectrum(frequency_hz, 10 ** (level_db / 10)), most)
    return tuple(hertz for hertz, height_db in peaks if height_db >= least_db)


def demon(signal: Excerpt, end_s: float) -> Demon | None:
    """From `DEMON_SPAN_S` of sound that ends at `end_s`, or else starts with the signal. None under a second."""
    rate_hz = signal.sample_rate_hz
    start = max(signal.start, round((end_s - DEMON_SPAN_S) * rate_hz))
    stop = min(signal.stop, start + min(round(DEMON_SPAN_S * rate_hz), MOST_SAMPLES))
    samples = np.nan_to_num(signal.channel.read(start, stop), posinf=0, neginf=0)
    if len(samples) < max(rate_hz, FEWEST_SAMPLES):
        return None
    low_hz, high_hz = CAVITATION_HZ
    nyquist_hz = rate_hz / 2  # at a low rate, the top two octaves stand in for the band
    envelope = band_envelope(samples, rate_hz, min(low_hz, nyquist_hz / 4), min(high_hz, nyquist_hz))
    envelope_rate_hz = len(envelope) * rate_hz / len(samples)
    length = min(len(envelope), round(DEMON_FRAME_S * envelope_rate_hz))
    bins = int(DEMON_TOP_HZ * length / envelope_rate_hz) + 1
    spectrum_db = decibels(welch(envelope[None], envelope_rate_hz, length, bins=bins))
    level_db = above_floor_db(spectrum_db, DEMON_FLOOR_BINS)[0]
    frequency_hz = np.arange(len(level_db)) * envelope_rate_hz / length
    level_db[frequency_hz < SLOWEST_BEAT_HZ] = 0
    return Demon(frequency_hz, level_db, peaks_hz(frequency_hz, level_db, MOST_BEATS, BEAT_DB))
