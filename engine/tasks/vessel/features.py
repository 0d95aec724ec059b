"""What `auto` hears in a window: its tonal lines and its timbre."""

from collections import deque

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.dsp.spectrum import band_means, decibels, mel_edges_hz, running_median, welch
from engine.model.interfaces import Extractor

WINDOW_S = 3.0
LOWEST_HZ, HIGHEST_LINE_HZ = 10, 2000
MEDIAN_HZ = 51
MEL_BANDS = 64
PAST_WINDOWS = 5
# A window whose bands differ from the current one's by more belongs to another scene, and is not averaged in.
SAME_SCENE_DB = 5.0
# Columns: the lines in dB above the local median, one for each hertz; the timbre; the windows averaged.
LINES, TIMBRE, AVERAGED = slice(0, -MEL_BANDS - 1), slice(-MEL_BANDS - 1, -1), -1


@part("vessel.lines-and-timbre", by_value=True)
class LinesAndTimbre:
    band_hz: float
    window_s: float = WINDOW_S
    hop_s: float = WINDOW_S / 2
    past_s: float = (PAST_WINDOWS - 1) * WINDOW_S / 2

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        length, edges_hz = round(sample_rate_hz), mel_edges_hz(LOWEST_HZ, self.band_hz, MEL_BANDS)
        top = int(min(HIGHEST_LINE_HZ, self.band_hz))
        past: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=PAST_WINDOWS)

        def extract(windows: np.ndarray) -> np.ndarray:
            spectra = welch(windows, sample_rate_hz, length, bins=int(self.band_hz) + 1)
            means, counts = np.empty_like(spectra), np.empty((len(spectra), 1), np.float32)
            for row, bands in enumerate(decibels(band_means(spectra, 1, edges_hz))):
                past.append((bands, spectra[row].copy()))
                alike = [own for other, own in past if not np.square(other - bands).mean() > SAME_SCENE_DB**2]
                means[row], counts[row] = np.mean(alike, axis=0), len(alike)
            level, timbre = decibels(means[:, :top]), decibels(band_means(means, 1, edges_hz))
            lines = (level - running_median(level, MEDIAN_HZ))[:, LOWEST_HZ:]
            return np.hstack([lines, timbre - timbre.mean(1, keepdims=True), counts])

        return extract


def line_frequencies_hz(count: int) -> np.ndarray:
    return LOWEST_HZ + np.arange(count, dtype=float)
