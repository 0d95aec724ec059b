"""A live signal's spectrum, averaged as its samples arrive."""

import math

import numpy as np

from engine.dsp.spectrum import Spectrum, frames_of, frequencies_hz, periodograms
from engine.figures.analyser.measuring import Measured, Source
from engine.figures.analyser.settings import SpectrumSettings
from engine.figures.signals import SHORTEST_FRAME

USUAL_FRAME_S = 0.125  # the usual frame is the power of two above this, within `USUAL_FRAMES`
USUAL_FRAMES = (256, 8192)
LONGEST_FRAME = 1 << 17  # a longer transform would not fit between two pictures
MOST_SAMPLES = 1 << 17  # the newest that are taken in at once, after the pictures were held or hidden
HOPS_PER_FRAME = 8  # a long frame is renewed this often as it fills, so that the picture keeps moving


def live_frame(sample_rate_hz: float, resolution_hz: float | None, most_samples: int) -> int:
    """The samples to a frame, as near to the resolution as a live signal allows."""
    if resolution_hz:
        length = round(min(sample_rate_hz / resolution_hz, LONGEST_FRAME))
    else:
        length = int(np.clip(1 << int(sample_rate_hz * USUAL_FRAME_S).bit_length(), *USUAL_FRAMES))
    return max(SHORTEST_FRAME, min(length, most_samples))


class RunningSpectrum:
    """Of a `source` whose channel counts samples from the first that ever arrived."""

    def __init__(self, source: Source, settings: SpectrumSettings, length: int) -> None:
        self._source, self._settings, self._length = source, settings, length
        channel, self._rate_hz = source.view.channel, source.view.sample_rate_hz
        offsets_hz = frequencies_hz(length, self._rate_hz, is_complex=channel.is_complex)
        self._frequency_hz = offsets_hz + channel.centre_hz
        self._mean, self._greatest = np.zeros(len(offsets_hz)), np.zeros(len(offsets_hz))
        self._weight = 0.0  # of all that is in the mean, which starts from nothing
        self._taken = 0  # the end of the last frame

    def advance(self, end: int) -> Measured | None:
        """Take in the samples up to `end`. None if too few have come to change the spectrum."""
        length, settings, channel = self._length, self._settings, self._source.view.channel
        fresh = min(end - self._taken, MOST_SAMPLES)
        if fresh < length / HOPS_PER_FRAME:
            return None
        hop = length - length // 2
        samples = channel.read(end - length - (fresh - 1) // hop * hop, end)
        if len(samples) < length:
            return None
        self._taken = end
        frames = frames_of(np.nan_to_num(samples, posinf=0, neginf=0), length)
        densities = periodograms(frames, self._rate_hz, settings.window)
        if settings.averaging == "none":
            self._mean, self._weight = densities[-1].astype(float), 1.0
        else:
            old_share = math.exp(-fresh / self._rate_hz / settings.averaging_s)
            self._mean = old_share * self._mean + (1 - old_share) * densities.mean(0)
            self._weight = old_share * self._weight + (1 - old_share)
        self._greatest = np.maximum(self._greatest, densities.max(0))
        greatest = self._greatest if settings.averaging == "peak-hold" else None
        return Measured(
            self._source.name,
            Spectrum(self._frequency_hz, self._mean / self._weight, (), greatest),
            settings.window,
            channel.unit,
            self._source.calibration,
            channel.centre_hz if channel.is_complex else None,
        )
