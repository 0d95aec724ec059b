"""The running pictures of a live signal: its waveform, spectrum, waterfall and levels."""

import math
import sys
from dataclasses import dataclass, replace

import numpy as np

from engine.data.channel import Channel
from engine.dsp.bands import Band, filter_reach
from engine.dsp.pyramid import extremes
from engine.dsp.spectrum import decibels, frames_of, periodograms
from engine.figures.analyser.measuring import Measured, Source, filtered
from engine.figures.analyser.settings import Calibration, SpectrumSettings
from engine.figures.signals import ChannelView
from engine.figures.trace import Trace, outlined
from engine.live.ring import Ring
from engine.live.running_spectrum import RunningSpectrum, live_frame
from engine.messages import Message

SPAN_S = 2.0  # of the waveform
WATERFALL_S = 20.0
WATERFALL_ROWS = 200
EMPTY_DB = -300  # in the rows of the waterfall that nothing has reached yet
SEGMENT = 2048  # samples to a spectrum of the waterfall
HOP = SEGMENT // 2
MOST_SEGMENTS = 64  # the newest samples that are analysed at once, after the pictures were held or hidden
SHOWN_BINS = 512  # of the waterfall
LATEST_S = 4.0  # of the signal, for its envelope and for listening
MOST_LATEST_SAMPLES = 1 << 20
FILTERED_AT_ONCE = 0.25  # of the filter's reach, at least, so that a long filter is not run for every picture
CLIPPING = 0.999  # of full scale


@dataclass(frozen=True, eq=False)
class Levels:
    """One value for each channel."""

    peak_db: np.ndarray  # against full scale
    clipped: np.ndarray


class Scope:
    """Pictures of the `channel` at this position in the `ring`, whose samples are in this `unit`."""

    def __init__(
        self,
        ring: Ring,
        sample_rate_hz: float,
        channel: int,
        unit: str = "",
        calibration: Calibration | None = None,
    ) -> None:
        self._ring, self._rate_hz, self.channel = ring, sample_rate_hz, channel
        pair = ring.pair_at(channel)
        is_complex, centre_hz = pair is not None, pair.centre_hz if pair else 0.0
        endless = Channel("", unit, sys.maxsize, sample_rate_hz, self._read, is_complex, centre_hz)
        self.source = Source(
            Message("live"), ChannelView(endless, sample_rate_hz), 0, 0, calibration or Calibration()
        )
        self.band = Band(centre_hz - (sample_rate_hz / 2 if pair else 0), centre_hz + sample_rate_hz / 2)
        self.waterfall = np.full((WATERFALL_ROWS, SHOWN_BINS), EMPTY_DB, np.float32)  # the newest row is last
        self.waterfall_top_db = -np.inf  # the highest level in its newest row
        self._analysed_frames = self._metered_frames = self._spectrum_end = 0
        # No past is painted.
        self._waterfall_rows = int(ring.end / sample_rate_hz / WATERFALL_S * WATERFALL_ROWS)
        self._greatest_peaks = np.zeros(1)  # of each channel, once there are any
        self._running: RunningSpectrum | None = None
        self._estimate: object = None  # the settings that it was begun with
        self._filter: Band | None = None
        self._filtered = Ring(0, 1)  # it lags the signal by the filter's reach

    def filter_to(self, band: Band | None) -> None:
        """From now on the `trace` is of this band alone, or with None of the whole signal."""
        self._filter = band
        self._filtered = Ring(min(self._ring.size, round(2 * SPAN_S * self._rate_hz)) if band else 0, 1)

    def trace(self, columns: int) -> Trace:
        """The last seconds in so many `columns` of pixels, against the time before now.

        A sample stays in the same column as the picture scrolls, so that it does not shimmer.
        """
        ring, channel = (
            (self._filter_the_news(self._filter), 0) if self._filter else (self._ring, self.channel)
        )
        end = ring.end
        column_frames = math.ceil(SPAN_S * self._rate_hz / columns)
        stop = end - end % column_frames
        samples = outlined(ring.read(stop - column_frames * columns, stop, channel))
        low, high = extremes(samples, samples, column_frames) if len(samples) else (samples, samples)
        time_s = (stop - end - column_frames * np.arange(len(low))[::-1]) / self._rate_hz
        return Trace(time_s, low, high, is_magnitude=self.source.view.channel.is_complex)

    def spectrum(self, settings: SpectrumSettings) -> Measured | None:
        """With the samples that have arrived since the last call; None if they are too few to change it.

        The mean and the held peaks start anew when the settings change how they are made.
        """
        estimate = settings.window, settings.resolution_hz, settings.averaging, settings.averaging_s
        if self._running is None or estimate != self._estimate:
            length = live_frame(self._rate_hz, settings.resolution_hz, self._ring.size // 2)
            self._running, self._estimate = RunningSpectrum(self.source, settings, length), estimate
        self._spectrum_end = self._ring.end
        return self._running.advance(self._spectrum_end)

    def latest(self) -> Source:
        """A copy of the last few seconds that the spectrum took in."""
        count = min(round(LATEST_S * self._rate_hz), MOST_LATEST_SAMPLES)
        samples, live = self._read(self._spectrum_end - count, self._spectrum_end), self.source.view.channel
        copy = Channel.of("", samples, self._rate_hz, live.unit, live.centre_hz)
        return replace(self.source, view=ChannelView(copy, self._rate_hz), stop=len(samples))

    def advance_waterfall(self) -> None:
        """Take in the samples that have arrived since the last call."""
        start = max(self._analysed_frames, self._ring.end - MOST_SEGMENTS * SEGMENT)
        samples = np.nan_to_num(self._read(start, self._ring.end), posinf=0, neginf=0)
        if len(samples) < SEGMENT:
            return
        spectra = periodograms(frames_of(samples, SEGMENT), self._rate_hz)
        spectra = spectra if np.iscomplexobj(samples) else spectra[:, 1:]  # without 0 Hz
        self._analysed_frames = start + len(spectra) * HOP
        rows = int(self._analysed_frames / self._rate_hz / WATERFALL_S * WATERFALL_ROWS)
        if new_rows := min(max(0, rows - self._waterfall_rows), WATERFALL_ROWS):
            row = decibels(spectra.reshape(len(spectra), SHOWN_BINS, -1).mean((0, 2)))
            self.waterfall = np.vstack([self.waterfall[new_rows:], np.tile(row, (new_rows, 1))])
            self._waterfall_rows, self.waterfall_top_db = rows, float(row.max())

    def levels(self) -> Levels:
        """Of every channel, since the last call. One that has ever passed full scale has none, and cannot clip."""
        end = self._ring.end
        samples, self._metered_frames = self._ring.read(min(self._metered_frames, end - 1), end), end
        peaks = np.abs(np.nan_to_num(np.ascontiguousarray(samples.T))).max(1, initial=0)
        self._greatest_peaks = np.maximum(self._greatest_peaks, peaks)
        clipped = (peaks >= CLIPPING) & (self._greatest_peaks <= 1)
        return Levels(2 * decibels(peaks), clipped)  # twice, as these are amplitudes and not powers

    def _read(self, start: int, stop: int) -> np.ndarray:
        return self._ring.read(start, stop, self.channel)

    def _filter_the_news(self, band: Band) -> Ring:
        reach, done = filter_reach(self._rate_hz, band), self._filtered
        stop = self._ring.end - reach
        oldest = self._ring.end - self._ring.size + 2 * reach
        start = max(done.end, oldest, stop - min(done.size, MOST_SEGMENTS * SEGMENT))
        if stop - start >= FILTERED_AT_ONCE * reach:
            done.end = start  # past anything that was missed while the picture was held
            done.write(outlined(filtered(self.source.view, band).channel.read(start, stop))[:, None])
        return done
