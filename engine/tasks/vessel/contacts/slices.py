"""Two seconds of sound, as the three things that tell a vessel from the weather: lines, beats and level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.dsp.spectrum import band_means, decibels, mel_edges_hz, periodograms, welch
from engine.pipelines.recordings.stream import has_signal
from engine.tasks.vessel.features import (
    LOWEST_HZ,
    MEL_BANDS,
    USABLE_SHARE,
    USUAL_BAND_HZ,
    line_frequencies_hz,
)
from engine.tasks.vessel.measurements import (
    DEMON_FLOOR_BINS,
    DEMON_TOP_HZ,
    above_floor_db,
    cavitation_envelope,
)

SLICE_S = 2
LINE_HZ = line_frequencies_hz(USUAL_BAND_HZ - LOWEST_HZ)
BEAT_HZ = np.arange(DEMON_TOP_HZ * SLICE_S) / SLICE_S
BAND_EDGES_HZ = mel_edges_hz(LOWEST_HZ, USUAL_BAND_HZ, MEL_BANDS)
BAND_HZ = (BAND_EDGES_HZ[:-1] + BAND_EDGES_HZ[1:]) / 2
HUMP_BANDS = 9  # a hump in the timbre is narrower than so many bands


@dataclass(frozen=True, eq=False)
class Slices:
    """Consecutive slices of one channel. What a slice cannot show, for want of signal or of band, is 0."""

    lines_db: np.ndarray  # (slices, LINE_HZ): the spectrum above its local median
    beats_db: np.ndarray  # (slices, BEAT_HZ): the same for the envelope of the cavitation noise
    bands: np.ndarray  # (slices, MEL_BANDS): the density of power

    @classmethod
    def blank(cls, count: int) -> "Slices":
        return cls(
            *(np.zeros((count, width), np.float32) for width in (len(LINE_HZ), len(BEAT_HZ), MEL_BANDS))
        )

    @classmethod
    def of(cls, samples: np.ndarray, sample_rate_hz: float) -> "Slices":
        """As many as the samples fill."""
        length = slice_frames(sample_rate_hz)
        cut = samples[: len(samples) // length * length].reshape(-1, length)
        slices, with_signal = cls.blank(len(cut)), has_signal(cut)
        if not with_signal.any():
            return slices
        cut = (cut if with_signal.all() else cut[with_signal]).astype(np.float32, copy=False)

        top_hz = int(min(USUAL_BAND_HZ, USABLE_SHARE * sample_rate_hz / 2))
        spectra = welch(cut, sample_rate_hz, length // SLICE_S, bins=top_hz)
        slices.lines_db[with_signal, : top_hz - LOWEST_HZ] = _standing_out_db(spectra)[:, LOWEST_HZ:]
        edges_hz = BAND_EDGES_HZ[top_hz >= BAND_EDGES_HZ.round()]
        slices.bands[with_signal, : len(edges_hz) - 1] = band_means(spectra, 1, edges_hz)

        envelope = cavitation_envelope(cut, sample_rate_hz)
        beats = periodograms(envelope, envelope.shape[1] / SLICE_S, bins=len(BEAT_HZ))
        slices.beats_db[with_signal, : beats.shape[1]] = _standing_out_db(beats, DEMON_FLOOR_BINS)
        return slices

    @classmethod
    def joined(cls, parts: Sequence["Slices"]) -> "Slices":
        return cls(
            np.concatenate([part.lines_db for part in parts]),
            np.concatenate([part.beats_db for part in parts]),
            np.concatenate([part.bands for part in parts]),
        )

    @property
    def with_signal(self) -> np.ndarray:
        return self.bands.max(axis=1) > 0

    def __len__(self) -> int:
        return len(self.bands)

    def __getitem__(self, rows: slice | np.ndarray) -> "Slices":
        return Slices(self.lines_db[rows], self.beats_db[rows], self.bands[rows])


def slice_frames(sample_rate_hz: float) -> int:
    return SLICE_S * round(sample_rate_hz)


def _standing_out_db(densities: np.ndarray, *floor_bins: int) -> np.ndarray:
    """Each row has a mean of 0, so that noise adds up to nothing."""
    above_db = above_floor_db(decibels(densities), *floor_bins)
    return above_db - above_db.mean(axis=1, keepdims=True)
