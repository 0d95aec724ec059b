"""The running pictures of a live signal: its waveform, spectrum, waterfall and levels."""

import numpy as np

from engine.dsp.pyramid import extremes
from engine.dsp.spectrum import decibels, frames_of, periodograms
from engine.figures.signals import Trace
from engine.live.recorder import Ring

SPAN_S, WATERFALL_S, WATERFALL_ROWS = 2.0, 20.0, 200
FRAME, SHOWN_BINS = 2048, 512
CLIPPING = 0.999


class Scope:
    def __init__(self, ring: Ring, sample_rate_hz: float, channel: int) -> None:
        self._ring, self._rate_hz, self.channel = ring, sample_rate_hz, channel
        self._analysed = self._metered = 0
        self.averaging_s = 0.5
        self.frequency_hz = (np.arange(SHOWN_BINS) + 0.75) * sample_rate_hz / 2 / SHOWN_BINS
        self.mean = self.peak = np.zeros(SHOWN_BINS)
        self.waterfall = np.full((WATERFALL_ROWS, SHOWN_BINS), -300, np.float32)  # the newest row is last
        self._rows = 0

    def trace(self, columns: int) -> Trace:
        """The last seconds, against the time before now. Columns are aligned, so that it scrolls without shimmer."""
        end = self._ring.end
        size = -int(-SPAN_S * self._rate_hz // columns)
        stop = end - end % size
        samples = self._ring.read(stop - size * columns, stop, self.channel)
        low, high = extremes(samples, samples, size) if len(samples) else (samples, samples)
        return Trace((stop - end - size * np.arange(len(low))[::-1]) / self._rate_hz, low, high)

    def analyse(self) -> None:
        """Take in the frames that have arrived since the last call."""
        start = max(self._analysed, self._ring.end - 64 * FRAME)
        samples = np.nan_to_num(self._ring.read(start, self._ring.end, self.channel), posinf=0, neginf=0)
        if len(samples) < FRAME:
            return
        spectra = (
            periodograms(frames_of(samples, FRAME), self._rate_hz)[:, 1:]
            .reshape(-1, SHOWN_BINS, FRAME // 2 // SHOWN_BINS)
            .mean(2)
        )
        self._analysed = start + len(spectra) * FRAME // 2
        kept = (
            np.exp(-len(spectra) * FRAME / 2 / self._rate_hz / self.averaging_s)
            if self.averaging_s and self.mean.any()
            else 0
        )
        self.mean = kept * self.mean + (1 - kept) * spectra.mean(0)
        self.peak = np.maximum(self.peak, self.mean)
        rows = int(self._analysed / self._rate_hz / WATERFALL_S * WATERFALL_ROWS)
        if new := min(rows - self._rows, WATERFALL_ROWS):
            self.waterfall = np.vstack([self.waterfall[new:], np.tile(decibels(spectra.mean(0)), (new, 1))])
            self._rows = rows

    def levels(self) -> tuple[np.ndarray, np.ndarray]:
        """Each channel's peak in dB of full scale since the last call, and whether it clipped."""
        end = self._ring.end
        samples, self._metered = self._ring.read(min(self._metered, end - 1), end), end
        peaks = np.abs(np.nan_to_num(np.ascontiguousarray(samples.T))).max(1, initial=0)
        return 2 * decibels(peaks), peaks >= CLIPPING
