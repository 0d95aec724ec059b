"""Pictures of one channel over any span: its waveform, spectrum and spectrogram.

`start` and `stop` count samples, with `stop` just past the end; `start_s` and `end_s` are in seconds.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.core.formatting import quantity
from engine.data.channel import BLOCK_FRAMES, Channel
from engine.dsp.pyramid import Pyramid, bucket_for, extremes
from engine.dsp.spectrum import (
    Spectrum,
    Taper,
    decibels,
    frames_of,
    frequencies_hz,
    periodograms,
    strongest_peaks,
    welch_of_blocks,
)
from engine.errors import InputError
from engine.figures.trace import Trace, outlined
from engine.figures.types import SPECTRUM, Axis, Chart, HeatMap, Marker, Series
from engine.messages import Message
from engine.progress import Progress

SKETCH_SAMPLES = 512  # read at each column of a first picture
FEWEST_OUTLINED = 4  # with fewer samples than this to a column, the samples themselves are drawn

SHORTEST_FRAME = 4  # samples in one Fourier transform
LONGEST_FRAME = 1 << 24  # a longer transform would take gigabytes
AUDIO_RATES_HZ = (1000, 200_000)  # at these rates, a spectrum's bins are 1 Hz wide by default
OTHER_RATES_FRAME = 1 << 15  # the default frame at the rest
FRAMES_END_TO_END = 4  # a default frame fits so often into its span: seven averages, at half overlap
SHORT_SPAN_FRAME = 256  # but it is not cut below this just to have averages

SPECTROGRAM_FRAMES = (32, 1024)  # the shortest and the longest default frame
SPECTROGRAM_SPAN_IN_FRAMES = 32  # between those, a frame is the power of two above this fraction of the span
SPECTROGRAM_COLUMNS = 500  # at most
COLUMNS_PER_FRAME = 4  # in a short span, the columns' frames overlap by three quarters
FRAMES_PER_COLUMN = 4  # in a long span, each column reads only this many frames' worth of samples
READ_AT_ONCE = 4 * BLOCK_FRAMES  # a span up to this is read whole, and a longer one column by column
SPECTROGRAM_RANGE_DB = 70  # the most that the colours cover
COLOUR_PERCENTILES = (5, 99.9)  # of the levels, at the ends of the colour scale
COLOUR_COLUMNS = 100  # about so many columns are enough to find those

TIME = Axis(Message("Time"), "s")
_FREQUENCY = Message("Frequency")
_PSD = Message("PSD")


class CoarseTrace(NamedTuple):
    trace: Trace
    is_enough: bool  # whether it is as fine as the columns can show


@dataclass(frozen=True, eq=False)
class ChannelView:
    """A channel whose sample rate is known. Every picture reads only the samples that it needs."""

    channel: Channel
    sample_rate_hz: float

    @property
    def duration_s(self) -> float:
        return self.channel.frames / self.sample_rate_hz

    @property
    def level_axis(self) -> Axis:
        """For a power spectral density in decibels."""
        unit = self.channel.unit
        if not unit:
            return Axis(_PSD, Message("dB re 1 unit²/Hz"))
        squared = f"{unit}²" if unit.isalpha() else f"({unit})²"
        return Axis(_PSD, f"dB re 1 {squared}/Hz")

    def span(self, start_s: float, end_s: float) -> tuple[int, int]:
        """The `start` and `stop` that cover these times: within the recording, and at least one sample."""
        start = int(np.clip(np.floor(start_s * self.sample_rate_hz), 0, self.channel.frames - 1))
        return start, int(np.clip(np.ceil(end_s * self.sample_rate_hz) + 1, start + 1, self.channel.frames))

    def pyramid(self, progress: Progress) -> Pyramid:
        """The extremes of the whole channel at every zoom. It reads every sample once."""
        bucket = bucket_for(self.channel.frames)
        blocks = self.channel.blocks(0, self.channel.frames, progress, max(bucket, BLOCK_FRAMES))
        return Pyramid.build(map(outlined, filter(len, blocks)), bucket)

    def sketch(self, columns: int, progress: Progress) -> Trace:
        """A first picture of a long recording, from a few samples at each of `columns` places."""
        starts = np.linspace(0, max(0, self.channel.frames - SKETCH_SAMPLES), columns).astype(int)
        pieces = [
            self.channel.read(start, start + SKETCH_SAMPLES) for start, _ in progress.each(starts.tolist())
        ]
        ranges = [
            (np.fmin.reduce(piece), np.fmax.reduce(piece)) for piece in map(outlined, pieces) if len(piece)
        ]
        low, high = np.array(ranges).T
        return Trace(starts[: len(low)] / self.sample_rate_hz, low, high, self.channel.is_complex)

    def coarse_trace(self, pyramid: Pyramid, start_s: float, end_s: float, columns: int) -> CoarseTrace:
        """The outline for a plot that is `columns` pixels wide, without touching the file."""
        start, stop = self.span(start_s, end_s)
        middles, low, high = pyramid.outline(start, stop, columns)
        trace = Trace(middles / self.sample_rate_hz, low, high, self.channel.is_complex)
        return CoarseTrace(trace, is_enough=stop - start >= columns * pyramid.bucket)

    def fine_trace(self, start_s: float, end_s: float, columns: int) -> Trace:
        """The outline for a plot that is `columns` pixels wide, or the samples if they are few, from the file."""
        start, stop = self.span(start_s, end_s)
        per_column = (stop - start) // columns
        if per_column < FEWEST_OUTLINED:
            samples = self.channel.read(start, stop)
            return Trace.of_samples((start + np.arange(len(samples))) / self.sample_rate_hz, samples)
        start -= start % per_column  # so that the outline does not shimmer as the view pans
        samples = outlined(self.channel.read(start, stop))
        low, high = extremes(samples, samples, per_column)
        middles = start + (np.arange(len(low)) + 0.5) * per_column
        return Trace(middles / self.sample_rate_hz, low, high, self.channel.is_complex)

    def spectrum(
        self,
        start: int,
        stop: int,
        resolution_hz: float | None,
        progress: Progress,
        window: Taper = "hann",
        *,
        holds_peaks: bool = False,
    ) -> Spectrum:
        """Welch's estimate at half overlap, in bins that are `resolution_hz` wide.

        With None, bins are 1 Hz wide at audio rates, and wider where that leaves under seven frames.
        That of a complex channel is two-sided, about its centre frequency.
        """
        spectrum = welch_of_blocks(
            self.channel.blocks(start, stop, progress),
            self.sample_rate_hz,
            self.frame_length(stop - start, resolution_hz),
            is_complex=self.channel.is_complex,
            kind=window,
            holds_peaks=holds_peaks,
        )
        if np.isnan(spectrum.psd[0]):
            raise InputError(
                Message(
                    "Every stretch of this signal holds blank or infinite samples, so it has no spectrum."
                )
            )
        return replace(spectrum, frequency_hz=spectrum.frequency_hz + self.channel.centre_hz)

    def spectrum_chart(self, start: int, stop: int, resolution_hz: float | None, progress: Progress) -> Chart:
        """The `spectrum` with its highest peak marked, for a report."""
        spectrum = self.spectrum(start, stop, resolution_hz, progress)
        series = Series("", spectrum.frequency_hz[1:], spectrum.level_db[1:])
        markers = tuple(Marker(hertz, quantity(hertz, "Hz")) for hertz, _ in strongest_peaks(spectrum, 1))
        return Chart(SPECTRUM, Axis(_FREQUENCY, "Hz"), self.level_axis, (series,), markers)

    def spectrogram(
        self, start: int, stop: int, progress: Progress, length: int | None = None, top_hz: float = np.inf
    ) -> HeatMap:
        """Levels by time and frequency, up to `top_hz`, from frames of `length` samples (default: by the span).

        Each column averages a few frames about its time. A long span is therefore sampled, not read in full.
        """
        samples = stop - start
        if not length:
            power_of_two = 1 << (samples // SPECTROGRAM_SPAN_IN_FRAMES).bit_length()
            length = int(np.clip(power_of_two, *SPECTROGRAM_FRAMES))
        length = max(SHORTEST_FRAME, min(length, self.channel.frames))
        shown_hz = frequencies_hz(length, self.sample_rate_hz, is_complex=self.channel.is_complex)
        shown_hz = shown_hz[shown_hz <= top_hz] + self.channel.centre_hz
        bins = len(shown_hz)
        level_db = decibels(np.nan_to_num(self._column_densities(start, stop, length, bins, progress))).T
        return HeatMap(
            Message("Spectrogram"),
            Axis(TIME.name, TIME.unit, (start / self.sample_rate_hz, stop / self.sample_rate_hz)),
            Axis(_FREQUENCY, "Hz", (float(shown_hz[0]), float(shown_hz[-1]))),
            Axis(_PSD, "dB", _colour_limits(level_db)),
            level_db,
        )

    def frame_length(self, samples: int, resolution_hz: float | None) -> int:
        """For a spectrum of so many samples. Raises `InputError` if they cannot give this resolution."""
        if resolution_hz is None:
            slowest_hz, fastest_hz = AUDIO_RATES_HZ
            is_audio = slowest_hz <= self.sample_rate_hz <= fastest_hz
            preferred = round(self.sample_rate_hz) if is_audio else OTHER_RATES_FRAME
            length = min(preferred, max(samples // FRAMES_END_TO_END, min(samples, SHORT_SPAN_FRAME)))
        elif not 0 < resolution_hz < np.inf:
            raise InputError(Message("The resolution must be a positive number of hertz."))
        else:
            length = round(self.sample_rate_hz / resolution_hz)
        if samples < (needed := max(length, SHORTEST_FRAME)):
            raise InputError(
                Message.counted(
                    "{count:,} sample is too short for a spectrum at this resolution, which needs {needed:,}.",
                    "{count:,} samples are too short for a spectrum at this resolution, which needs {needed:,}.",
                    samples,
                    needed=needed,
                )
            )
        if not SHORTEST_FRAME <= length <= LONGEST_FRAME:
            raise InputError(
                Message(
                    "The resolution must be between {finest:.3g} and {coarsest:.3g} Hz at this rate.",
                    finest=self.sample_rate_hz / LONGEST_FRAME,
                    coarsest=self.sample_rate_hz / SHORTEST_FRAME,
                )
            )
        return length

    def _column_densities(
        self, start: int, stop: int, length: int, bins: int, progress: Progress
    ) -> np.ndarray:
        """A spectrogram's power spectral densities, (columns, bins), from frames of `length` samples."""
        samples, available = stop - start, self.channel.frames
        columns = int(np.clip(COLUMNS_PER_FRAME * samples // length, 1, SPECTROGRAM_COLUMNS))
        per_column = min(int(np.clip(samples // columns, length, length * FRAMES_PER_COLUMN)), available)
        middles = start + (np.arange(columns) + 0.5) * samples / columns
        firsts = np.clip(middles.astype(int) - per_column // 2, 0, available - per_column)
        whole = self.channel.read(firsts[0], firsts[-1] + per_column) if samples <= READ_AT_ONCE else None

        def read_column(first: int) -> np.ndarray:
            progress.check()
            if whole is None:
                return self.channel.read(first, first + per_column)
            return whole[first - firsts[0] :][:per_column]

        densities = []
        batches = min(columns, 1 + columns * per_column // BLOCK_FRAMES)  # about a block in memory at a time
        for batch in np.array_split(firsts, batches):
            pieces = np.zeros(
                (len(batch), max(per_column, length)), np.complex64 if self.channel.is_complex else float
            )
            for piece, first in zip(pieces, batch, strict=True):
                column = read_column(first)
                piece[: len(column)] = column
            densities.append(periodograms(frames_of(pieces, length), self.sample_rate_hz, bins=bins).mean(1))
        return np.concatenate(densities)


def _colour_limits(level_db: np.ndarray) -> tuple[float, float]:
    """For a spectrogram (bins, columns): at least 1 dB apart, and at most `SPECTROGRAM_RANGE_DB`."""
    step = 1 + level_db.shape[1] // COLOUR_COLUMNS
    low, top = np.percentile(level_db[:, ::step], COLOUR_PERCENTILES)
    return float(np.clip(low, top - SPECTROGRAM_RANGE_DB, top - 1)), float(top)
