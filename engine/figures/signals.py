"""Pictures of one channel over any span: its waveform, spectrum and spectrogram."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.formatting import quantity
from engine.data.channel import BLOCK_FRAMES, Channel
from engine.dsp.pyramid import Pyramid, bucket_for, extremes
from engine.dsp.spectrum import Spectrum, decibels, frames_of, periodograms, strongest_peaks, welch_of_blocks
from engine.errors import InputError
from engine.figures.types import Axis, Chart, Grid, HeatMap, Marker, Series
from engine.progress import Progress

SHORTEST_FRAME, LONGEST_FRAME = 4, 1 << 24
SPECTROGRAM_COLUMNS = 500
FRAMES_PER_COLUMN = 4
SPECTROGRAM_RANGE_DB = 70
SKETCH_SAMPLES = 512
PEAKS = 6


@dataclass(frozen=True, eq=False)
class Trace:
    """A waveform to draw. Where `high` is `low`, these are single samples."""

    time_s: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @cached_property
    def limits(self) -> tuple[float, float] | None:
        """The range of the finite values, widened if they are all equal."""
        values = np.concatenate([self.low, self.high])
        values = values[np.abs(values) < 1e30]
        if not len(values):
            return None
        low, high = float(values.min()), float(values.max())
        return (low, high) if low < high else (low - 1, high + 1)

    def series(self) -> tuple[Series, ...]:
        if self.low is self.high:
            return (Series("sample", self.time_s, self.low),)
        return Series("least", self.time_s, self.low), Series("greatest", self.time_s, self.high)

    def segments(self) -> np.ndarray:
        """Lines (x0, y0, x1, y1): from sample to sample, or upright through each column to meet the last."""
        if self.low is self.high:
            lines = np.column_stack([self.time_s[:-1], self.low[:-1], self.time_s[1:], self.low[1:]])
        else:
            low = np.minimum(self.low, np.nan_to_num(np.append(self.high[0], self.high[:-1]), nan=np.inf))
            high = np.maximum(self.high, np.nan_to_num(np.append(self.low[0], self.low[:-1]), nan=-np.inf))
            ends_s = np.where(low == high, np.append(self.time_s[1:], self.time_s[-1]), self.time_s)
            lines = np.column_stack([self.time_s, low, ends_s, high])
        return lines[(np.abs(lines) < 1e30).all(1)]


@dataclass(frozen=True, eq=False)
class ChannelView:
    channel: Channel
    sample_rate_hz: float

    @property
    def duration_s(self) -> float:
        return self.channel.frames / self.sample_rate_hz

    @property
    def level_axis(self) -> Axis:
        unit = self.channel.unit or "unit"
        return Axis("PSD", f"dB re 1 {unit if unit.isalpha() else f'({unit})'}²/Hz")

    def span(self, start_s: float, end_s: float) -> tuple[int, int]:
        start = int(np.clip(np.floor(start_s * self.sample_rate_hz), 0, self.channel.frames - 1))
        return start, int(np.clip(np.ceil(end_s * self.sample_rate_hz) + 1, start + 1, self.channel.frames))

    def pyramid(self, progress: Progress) -> Pyramid:
        bucket = bucket_for(self.channel.frames)
        blocks = self.channel.blocks(0, self.channel.frames, progress, max(bucket, BLOCK_FRAMES))
        return Pyramid.build(filter(len, blocks), bucket)

    def sketch(self, columns: int, progress: Progress) -> Trace:
        """A first picture of a long recording, from a few samples at each column."""
        starts = np.linspace(0, max(0, self.channel.frames - SKETCH_SAMPLES), columns).astype(int)
        pieces = [
            self.channel.read(start, start + SKETCH_SAMPLES) for start, _ in progress.each(starts.tolist())
        ]
        low, high = np.array([(np.fmin.reduce(p), np.fmax.reduce(p)) for p in pieces if len(p)]).T
        return Trace(starts[: len(low)] / self.sample_rate_hz, low, high)

    def coarse_trace(
        self, pyramid: Pyramid, start_s: float, end_s: float, columns: int
    ) -> tuple[Trace, bool]:
        """The outline without touching the file, and whether it is as fine as the columns can show."""
        start, stop = self.span(start_s, end_s)
        middles, low, high = pyramid.outline(start, stop, columns)
        return Trace(middles / self.sample_rate_hz, low, high), stop - start >= columns * pyramid.bucket

    def fine_trace(self, start_s: float, end_s: float, columns: int) -> Trace:
        start, stop = self.span(start_s, end_s)
        size = (stop - start) // columns
        if size < 4:
            samples = self.channel.read(start, stop)
            return Trace((start + np.arange(len(samples))) / self.sample_rate_hz, samples, samples)
        start -= start % size
        samples = self.channel.read(start, stop)
        low, high = extremes(samples, samples, size)
        return Trace((start + (np.arange(len(low)) + 0.5) * size) / self.sample_rate_hz, low, high)

    def spectrum(self, start: int, stop: int, resolution_hz: float | None, progress: Progress) -> Spectrum:
        """Welch's estimate with a Hann window at half overlap.

        By default bins are 1 Hz wide at audio rates, and wider where that leaves under seven frames.
        """
        if resolution_hz is None:
            preferred = round(self.sample_rate_hz) if 1000 <= self.sample_rate_hz <= 200_000 else 1 << 15
            length = min(preferred, max((stop - start) // 4, min(stop - start, 256)))
        elif not 0 < resolution_hz < np.inf:
            raise InputError("The resolution must be a positive number of hertz.")
        else:
            length = round(self.sample_rate_hz / resolution_hz)
        if stop - start < max(length, SHORTEST_FRAME):
            raise InputError(
                f"{stop - start:,} samples are too short for a spectrum at this resolution, which needs "
                f"{max(length, SHORTEST_FRAME):,}."
            )
        if not SHORTEST_FRAME <= length <= LONGEST_FRAME:
            finest, coarsest = (self.sample_rate_hz / frame for frame in (LONGEST_FRAME, SHORTEST_FRAME))
            raise InputError(
                f"The resolution must be between {finest:.3g} and {coarsest:.3g} Hz at this rate."
            )
        spectrum = welch_of_blocks(self.channel.blocks(start, stop, progress), self.sample_rate_hz, length)
        if np.isnan(spectrum.psd[0]):
            raise InputError(
                "Every stretch of this signal holds blank or infinite samples, so it has no spectrum."
            )
        return spectrum

    def spectrum_figures(
        self, start: int, stop: int, resolution_hz: float | None, title: str, progress: Progress
    ) -> tuple[Chart, Grid]:
        """The spectrum with its highest peak marked, and a table of its peaks."""
        spectrum = self.spectrum(start, stop, resolution_hz, progress)
        peaks = strongest_peaks(spectrum, PEAKS)
        series = Series("", spectrum.frequency_hz[1:], spectrum.level_db[1:])
        markers = tuple(Marker(hertz, quantity(hertz, "Hz")) for hertz, _ in peaks[:1])
        rows = tuple((quantity(hertz, "Hz"), round(level, 1)) for hertz, level in peaks)
        return (
            Chart(title, Axis("Frequency", "Hz"), self.level_axis, (series,), markers),
            Grid("Peaks", ("Frequency", "PSD (dB)"), rows),
        )

    def spectrogram(
        self, start: int, stop: int, progress: Progress, length: int | None = None, top_hz: float = np.inf
    ) -> HeatMap:
        """Each column averages a few frames about its time; over a long span, that samples the signal."""
        length = length or int(np.clip(1 << ((stop - start) // 32).bit_length(), 32, 1024))
        length = max(SHORTEST_FRAME, min(length, self.channel.frames))
        columns = int(np.clip(4 * (stop - start) // length, 1, SPECTROGRAM_COLUMNS))
        reach = min(
            int(np.clip((stop - start) // columns, length, length * FRAMES_PER_COLUMN)), self.channel.frames
        )
        middles = start + (np.arange(columns) + 0.5) * (stop - start) / columns
        firsts = np.clip(middles.astype(int) - reach // 2, 0, self.channel.frames - reach)
        nearby = (
            self.channel.read(firsts[0], firsts[-1] + reach) if stop - start <= 4 * BLOCK_FRAMES else None
        )
        bins = int(min(length / 2, top_hz * length / self.sample_rate_hz)) + 1
        means = []
        for batch in np.array_split(firsts, min(columns, 1 + columns * reach // BLOCK_FRAMES)):
            pieces = np.zeros((len(batch), max(reach, length)))
            for piece, first in zip(pieces, batch, strict=True):
                progress.check()
                samples = (
                    self.channel.read(first, first + reach)
                    if nearby is None
                    else nearby[first - firsts[0] :][:reach]
                )
                piece[: len(samples)] = samples
            means.append(periodograms(frames_of(pieces, length), self.sample_rate_hz, bins=bins).mean(1))
        level = decibels(np.nan_to_num(np.concatenate(means))).T
        low, top = np.percentile(level[:, :: 1 + columns // 100], [5, 99.9])
        return HeatMap(
            "Spectrogram",
            Axis("Time", "s", (start / self.sample_rate_hz, stop / self.sample_rate_hz)),
            Axis("Frequency", "Hz", (0, (bins - 1) * self.sample_rate_hz / length)),
            Axis("PSD", "dB", (float(np.clip(low, top - SPECTROGRAM_RANGE_DB, top - 1)), float(top))),
            level,
        )
