"""The running pictures of a live signal: its waveform, spectrum, waterfall and levels."""

import math
from dataclasses import dataclass

import numpy as np

from engine.dsp.pyramid import extremes
from engine.dsp.spectrum import decibels, frames_of, periodograms
from engine.figures.signals import Trace
from engine.live.ring import Ring

SPAN_S = 2.0  # of the waveform
WATERFALL_S = 20.0
WATERFALL_ROWS = 200
EMPTY_DB = -300  # in the rows of the waterfall that nothing has reached yet
SEGMENT = 2048  # samples to a spectrum
HOP = SEGMENT // 2
MOST_SEGMENTS = 64  # the newest samples that are analysed at once, after the pictures were held or hidden
SHOWN_BINS = 512
MERGED_BINS = SEGMENT // 2 // SHOWN_BINS  # of the spectrum, in each that is shown
CLIPPING = 0.999  # of full scale


@dataclass(frozen=True, eq=False)
class Levels:
    """One value for each channel."""

    peak_db: np.ndarray  # against full scale
    clipped: np.ndarray


class Scope:
    """Pictures of the `channel` at this position in the `ring`. Spectra are power spectral densities."""

    def __init__(self, ring: Ring, sample_rate_hz: float, channel: int) -> None:
        self._ring, self._rate_hz, self.channel = ring, sample_rate_hz, channel
        self.averaging_s = 0.5  # the time constant of `mean`; 0 for none
        bins_hz = np.arange(1, SEGMENT // 2 + 1) * sample_rate_hz / SEGMENT
        self.frequency_hz = bins_hz.reshape(SHOWN_BINS, MERGED_BINS).mean(1)
        self.mean = self.peak = np.zeros(SHOWN_BINS)
        self.waterfall = np.full((WATERFALL_ROWS, SHOWN_BINS), EMPTY_DB, np.float32)  # the newest row is last
        self._analysed_frames = self._metered_frames = 0
        self._waterfall_rows = int(
            ring.end / sample_rate_hz / WATERFALL_S * WATERFALL_ROWS
        )  # no past is painted
        self._greatest_peaks = np.zeros(1)  # of each channel, once there are any

    def trace(self, columns: int) -> Trace:
        """The last seconds in so many `columns` of pixels, against the time before now.

        A sample stays in the same column as the picture scrolls, so that it does not shimmer.
        """
        end = self._ring.end
        column_frames = math.ceil(SPAN_S * self._rate_hz / columns)
        stop = end - end % column_frames
        samples = self._ring.read(stop - column_frames * columns, stop, self.channel)
        low, high = extremes(samples, samples, column_frames) if len(samples) else (samples, samples)
        return Trace((stop - end - column_frames * np.arange(len(low))[::-1]) / self._rate_hz, low, high)

    def analyse(self) -> None:
        """Take the samples that have arrived since the last call into the spectra and the waterfall."""
        start = max(self._analysed_frames, self._ring.end - MOST_SEGMENTS * SEGMENT)
        samples = np.nan_to_num(self._ring.read(start, self._ring.end, self.channel), posinf=0, neginf=0)
        if len(samples) < SEGMENT:
            return
        spectra = periodograms(frames_of(samples, SEGMENT), self._rate_hz)[:, 1:]  # without 0 Hz
        spectrum = spectra.reshape(-1, SHOWN_BINS, MERGED_BINS).mean((0, 2))
        self._analysed_frames = start + len(spectra) * HOP
        elapsed_s = len(spectra) * HOP / self._rate_hz
        old_share = math.exp(-elapsed_s / self.averaging_s) if self.averaging_s and self.mean.any() else 0
        self.mean = old_share * self.mean + (1 - old_share) * spectrum
        self.peak = np.maximum(self.peak, self.mean)
        rows = int(self._analysed_frames / self._rate_hz / WATERFALL_S * WATERFALL_ROWS)
        if new_rows := min(max(0, rows - self._waterfall_rows), WATERFALL_ROWS):
            self.waterfall = np.vstack(
                [self.waterfall[new_rows:], np.tile(decibels(spectrum), (new_rows, 1))]
            )
            self._waterfall_rows = rows

    def levels(self) -> Levels:
        """Of every channel, since the last call. One that has ever passed full scale has none, and cannot clip."""
        end = self._ring.end
        samples, self._metered_frames = self._ring.read(min(self._metered_frames, end - 1), end), end
        peaks = np.abs(np.nan_to_num(np.ascontiguousarray(samples.T))).max(1, initial=0)
        self._greatest_peaks = np.maximum(self._greatest_peaks, peaks)
        clipped = (peaks >= CLIPPING) & (self._greatest_peaks <= 1)
        return Levels(2 * decibels(peaks), clipped)  # twice, as these are amplitudes and not powers
