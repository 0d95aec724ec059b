"""The front end of the paper's methods."""

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.dsp.spectrum import band_means, decibels, welch
from engine.model.interfaces import Extractor

FRAMES_PER_WINDOW = 4  # laid end to end; Welch's method also takes those between them
SHORTEST_FRAME = 4  # samples


@part("bearing.log-spectrum", by_value=True)
class LogSpectrum:
    """A `FrontEnd` that gives each window's spectrum in dB, in `bands` equal bands up to `band_hz`."""

    window_s: float
    band_hz: float
    bands: int
    past_s: float = 0.0

    @property
    def hop_s(self) -> float:
        return self.window_s / 2

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        length = max(SHORTEST_FRAME, round(self.window_s * sample_rate_hz) // FRAMES_PER_WINDOW)
        edges_hz = np.linspace(0, self.band_hz, self.bands + 1)
        return lambda windows: decibels(
            band_means(welch(windows, sample_rate_hz, length), sample_rate_hz / length, edges_hz)
        )
