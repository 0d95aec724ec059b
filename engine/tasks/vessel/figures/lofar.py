"""The LOFAR display: a spectrogram in which each column is less its running median, so that only lines stand out."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.threads import in_parallel
from engine.data.examples import Excerpt
from engine.dsp.spectrum import decibels, frames_of, periodograms
from engine.figures.signals import TIME
from engine.figures.types import Axis, HeatMap
from engine.messages import Message
from engine.progress import Progress
from engine.tasks.vessel.measurements import FLOOR_BINS, above_floor_db

LOFAR = Message("LOFAR")
LOFAR_TOP_HZ = 1220
ABOVE_FLOOR = Axis(Message("Above floor"), "dB", (0, 15))
LONGEST_FRAME = 1 << 20  # samples; bounds the memory at very high rates
MOST_COLUMNS = 600
MOST_SAMPLES_READ = 1 << 26  # for one picture. Beyond that each column is of a part of its time.
SHOWN_BINS = (300, 1600)  # a narrower band gets longer frames, and a wider one shorter
FRAME_S = (0.125, 8.0)
COLUMNS_AT_ONCE = 20


@dataclass(frozen=True)
class LofarChoices:
    low_hz: float = 0.0
    high_hz: float = LOFAR_TOP_HZ
    integration_s: float | None = None  # the time that each column averages. None suits it to the span.

    @property
    def frame_s(self) -> float:
        """A second, for bins of 1 Hz, unless the band would then have too few bins or too many."""
        width_hz = self.high_hz - self.low_hz
        return float(np.clip(np.clip(width_hz, *SHOWN_BINS) / width_hz, *FRAME_S))


USUAL_CHOICES = LofarChoices()


def lofar(signal: Excerpt, progress: Progress, choices: LofarChoices = USUAL_CHOICES) -> HeatMap:
    rate_hz, channel, frames = signal.sample_rate_hz, signal.channel, signal.stop - signal.start
    length = max(2 * FLOOR_BINS, min(round(choices.frame_s * rate_hz), LONGEST_FRAME, channel.frames))
    integrated = round(choices.integration_s * rate_hz) if choices.integration_s else 2 * length
    columns = int(np.clip(max(4 * frames // integrated, frames // length), 1, MOST_COLUMNS))
    # No sample is passed over, unless there are too many to read. A brief line would otherwise fall between columns.
    per_column = max(length, min(max(integrated, frames // columns), MOST_SAMPLES_READ // columns))
    middles = signal.start + (np.arange(columns) + 0.5) * frames / columns
    firsts = np.clip(middles.astype(int) - per_column // 2, 0, max(0, channel.frames - per_column))
    bin_hz = rate_hz / length
    top = min(int(choices.high_hz / bin_hz), length // 2)
    low = min(int(choices.low_hz / bin_hz), top - 1)

    def densities(batch: np.ndarray) -> np.ndarray:
        progress.check()
        pieces = (np.nan_to_num(channel.read(first, first + per_column)) for first in batch.tolist())
        whole = (np.pad(piece, (0, max(0, length - len(piece)))) for piece in pieces)
        return np.array(
            [periodograms(frames_of(each, length), rate_hz, bins=top + FLOOR_BINS).mean(0) for each in whole]
        )

    batches = np.array_split(firsts, 1 + (columns - 1) // COLUMNS_AT_ONCE)
    level_db = above_floor_db(decibels(np.nan_to_num(np.vstack([*in_parallel(densities, batches)]))))
    return HeatMap(
        LOFAR,
        Axis(TIME.name, TIME.unit, (signal.start_s, signal.end_s)),
        Axis(Message("Frequency"), "Hz", ((low - 0.5) * bin_hz, (top + 0.5) * bin_hz)),
        ABOVE_FLOOR,
        level_db[:, low : top + 1].T,
    )


def fitted_to(picture: HeatMap, pixels: int) -> HeatMap:
    """With no more rows than `pixels`, each the highest of its bins. Their mean would dim a narrow line."""
    bins = len(picture.values)
    firsts = np.arange(min(bins, pixels)) * bins // min(bins, pixels)
    return replace(picture, values=np.maximum.reduceat(picture.values, firsts, axis=0))


def lofar_row(samples: np.ndarray, sample_rate_hz: float) -> HeatMap:
    """One row of a running LOFAR display, from a second or more."""
    frame = round(min(sample_rate_hz, LONGEST_FRAME))
    bins = int(min(frame / 2, LOFAR_TOP_HZ * frame / sample_rate_hz)) + 1
    density = periodograms(frames_of(samples, frame), sample_rate_hz, bins=bins).mean(axis=0, keepdims=True)
    frequency = Axis(Message("Frequency"), "Hz", (0, (bins - 1) * sample_rate_hz / frame))
    return HeatMap(LOFAR, frequency, Axis(""), ABOVE_FLOOR, above_floor_db(decibels(density)))
