"""The vessel methods' front ends: lines and timbre for `auto`, and spectra for the neural nets.

The numbers here define what a stored model's features mean. To change one, add a version of its part.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.data.examples import Excerpt
from engine.dsp.spectrum import band_means, decibels, frames_of, mel_edges_hz, periodograms, welch
from engine.model.interfaces import Extractor
from engine.tasks.vessel.measurements import DEMON_TOP_HZ, FLOOR_BINS, SLOWEST_SURE_BEAT_HZ, above_floor_db

WINDOW_S = 3.0
USUAL_BAND_HZ = 4000
NARROWEST_BAND_HZ = 200
LOWEST_HZ = 10
HIGHEST_LINE_HZ = 2000
MEL_BANDS = 64
MEL_FRAME_S = 0.25
# A window's spectrum is averaged with those before it, up to this many in all.
PAST_WINDOWS = 5
# A window whose bands differ from the current one's by more belongs to another scene, and is not averaged in.
SAME_SCENE_DB = 5.0
USABLE_SHARE = 0.9  # of the band that a sample rate gives; above it lies the recorder's filter
ENVELOPE_RATE_HZ = 500
BEAT_FLOOR_BINS = 21
SINGLE_COLUMNS = 4  # the fields of `Features` that have one value for each window


def reachable_band_hz(wanted_hz: float, signals: Sequence[Excerpt]) -> float:
    """The highest frequency to learn: `wanted_hz`, as far as all these signals reach it."""
    return max(NARROWEST_BAND_HZ, min(wanted_hz, *(signal.sample_rate_hz / 2 for signal in signals)))


def line_frequencies_hz(count: int) -> np.ndarray:
    """Those of the first `count` columns of `Features.lines_db`."""
    return LOWEST_HZ + np.arange(count, dtype=float)


@dataclass(frozen=True, eq=False)
class Features:
    """Views of the columns that `LinesAndTimbre` gives, in their stored order."""

    lines_db: np.ndarray  # (windows, hertz): the spectrum above its local median
    timbre_db: np.ndarray  # (windows, MEL_BANDS): the mel spectrum about its mean
    averaged: np.ndarray  # (windows,): how many windows went into each row
    # These three are (windows,). No vessel is named by them, but background must keep them. They are NaN in the
    # rows that a model of the first release stores.
    level_db: np.ndarray
    whine_db: np.ndarray  # the strongest line above those of `lines_db`
    beat_db: np.ndarray  # the strongest modulation of the noise

    @classmethod
    def of(cls, rows: np.ndarray) -> Self:
        lines_db, timbre_db, single = np.split(rows, [-MEL_BANDS - SINGLE_COLUMNS, -SINGLE_COLUMNS], axis=1)
        return cls(lines_db, timbre_db, *single.T)

    def as_rows(self) -> np.ndarray:
        return np.column_stack(
            [self.lines_db, self.timbre_db, self.averaged, self.level_db, self.whine_db, self.beat_db]
        )


@part("vessel.lines-and-timbre", by_value=True)
class LinesAndTimbre:
    """A `FrontEnd` whose columns are those of `Features`."""

    band_hz: float
    window_s: float = WINDOW_S
    hop_s: float = WINDOW_S / 2
    past_s: float = (PAST_WINDOWS - 1) * WINDOW_S / 2

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        length = round(sample_rate_hz)  # for bins of 1 Hz
        edges_hz = mel_edges_hz(LOWEST_HZ, self.band_hz, MEL_BANDS)
        highest_line_hz = int(min(HIGHEST_LINE_HZ, self.band_hz))
        past: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=PAST_WINDOWS)  # mel bands and spectra

        def extract(windows: np.ndarray) -> np.ndarray:
            spectra = welch(windows, sample_rate_hz, length, bins=int(self.band_hz) + 1)
            means, averaged = np.empty_like(spectra), np.empty(len(spectra), np.float32)
            for row, bands_db in enumerate(decibels(band_means(spectra, 1, edges_hz))):
                past.append((bands_db, spectra[row].copy()))
                alike = [spectrum for past_db, spectrum in past if not _is_other_scene(past_db, bands_db)]
                means[row], averaged[row] = np.mean(alike, axis=0), len(alike)
            lines_db = above_floor_db(decibels(means[:, :highest_line_hz]))[:, LOWEST_HZ:]
            mel_db = decibels(band_means(means, 1, edges_hz))
            level_db = mel_db.mean(1)
            whine_db = _whine_db(means[:, highest_line_hz : int(USABLE_SHARE * self.band_hz)])
            beat_db = _beat_db(windows, sample_rate_hz)
            timbre_db = mel_db - level_db[:, None]
            return Features(lines_db, timbre_db, averaged, level_db, whine_db, beat_db).as_rows()

        return extract


def _whine_db(spectra: np.ndarray) -> np.ndarray:
    if spectra.shape[1] < FLOOR_BINS:
        return np.zeros(len(spectra), np.float32)
    return above_floor_db(decibels(spectra)).max(1)


def _beat_db(windows: np.ndarray, sample_rate_hz: float) -> np.ndarray:
    """A quick DEMON: differences leave the high frequencies, and their power in short steps is the envelope."""
    step = max(1, int(sample_rate_hz / ENVELOPE_RATE_HZ))
    steps = np.diff(windows)[:, : (windows.shape[1] - 1) // step * step].reshape(len(windows), -1, step)
    envelope = np.sqrt(np.einsum("wsn,wsn->ws", steps, steps))
    spectra = welch(envelope, sample_rate_hz / step, round(sample_rate_hz / step), bins=DEMON_TOP_HZ)
    return above_floor_db(decibels(spectra[:, SLOWEST_SURE_BEAT_HZ:]), BEAT_FLOOR_BINS).max(1)


def _is_other_scene(first_db: np.ndarray, second_db: np.ndarray) -> bool:
    return np.square(first_db - second_db).mean() > SAME_SCENE_DB**2


@part("vessel.welch", by_value=True)
class WelchSpectrum:
    """The paper's `FrontEnd`: the mean power of five 1 s Hamming frames at half overlap, in 1 Hz bins."""

    band_hz: float
    window_s: float = WINDOW_S
    hop_s: float = WINDOW_S
    past_s: float = 0.0

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        return lambda windows: welch(
            windows, sample_rate_hz, round(sample_rate_hz), "hamming", int(self.band_hz) + 1
        )


@part("vessel.log-mel-frames", by_value=True)
class LogMelFrames:
    """A `FrontEnd` whose rows are a window's half-overlapping frames, each of `MEL_BANDS` levels in dB."""

    band_hz: float
    window_s: float = WINDOW_S
    hop_s: float = WINDOW_S / 2
    past_s: float = 0.0

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        length = 2 * int(MEL_FRAME_S * sample_rate_hz / 2)  # even, so that frames overlap by exactly half
        frames = round(2 * self.window_s / MEL_FRAME_S) - 1
        bins = int(self.band_hz * MEL_FRAME_S) + 2
        edges_hz = mel_edges_hz(LOWEST_HZ, self.band_hz, MEL_BANDS)

        def extract(windows: np.ndarray) -> np.ndarray:
            spectra = periodograms(frames_of(windows, length)[:, :frames], sample_rate_hz, bins=bins)
            mel_db = decibels(band_means(spectra, sample_rate_hz / length, edges_hz))
            rows = mel_db.reshape(len(windows), -1)
            return rows - rows.mean(1, keepdims=True)

        return extract
