"""The front end of `auto`: each window's spectrum and statistics, and the combs in its recent past.

The numbers here define what a stored model's features mean. To change one, add a version of the part.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.dsp import envelope
from engine.dsp.envelope import OVERSAMPLING, TINY
from engine.tasks.bearing.features.columns import BANDS, Features
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.measurements.combs import FAULTS, HARMONICS, SLIP, SPEED_ERROR, Signature, signature

# Five seconds of half-overlapping windows.
PAST_WINDOWS = 9
# A window of another level belongs to another state of the machine, so its verdict must not linger.
SAME_STATE_DB = 3.0
# Three harmonics of the fastest comb that is searched without a speed.
ENVELOPE_HZ = 1200.0
# Below this lie drift and the sensor's own high-pass filter.
LOWEST_HZ = 10.0
# A tapered tone keeps nearly all its power within this many bins.
TONE_BINS = 16
# Bands widen with frequency, so that a change of speed moves few lines from one band to the next.
BAND_EDGE_EXPONENT = 1.3
# A coarse converter repeats samples even on a live signal, so a repeat counts for less than a clipped sample.
REPEATS_PER_CLIPPED = 25


@part("bearing.evidence-features", by_value=True)
class EvidenceFeatures:
    """A `FrontEnd` whose columns are those of `Features`."""

    window_s: float
    band_hz: float

    @property
    def hop_s(self) -> float:
        return self.window_s / 2

    @property
    def past_s(self) -> float:
        return (PAST_WINDOWS - 1) * self.hop_s

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> "EvidenceExtractor":
        assert isinstance(context, Machine)
        return EvidenceExtractor(sample_rate_hz, self.band_hz, context.shaft_hz, context.multiples)


@dataclass(frozen=True, eq=False)
class _PastWindow:
    level_db: float
    envelopes: np.ndarray
    lines: np.ndarray


@dataclass(frozen=True, eq=False)
class EnvelopeEvidence:
    """The envelope spectra of a window and its past, averaged, and the combs in them."""

    signature: Signature
    spectra: np.ndarray  # (carrier bands, points), as power over the noise floor
    step_hz: float  # between points


class EvidenceExtractor:
    """Features of one recording's consecutive, zero-mean windows of about a second."""

    def __init__(
        self, sample_rate_hz: float, band_hz: float, shaft_hz: float | None, multiples: Mapping[str, float]
    ) -> None:
        self.carrier_bands_hz = envelope.carrier_bands(sample_rate_hz)
        self._sample_rate_hz, self._band_hz = sample_rate_hz, band_hz
        self._shaft_hz, self._multiples = shaft_hz, multiples
        self._step_hz = 0.0  # known once the windows' length is
        fastest_order = max(fault.order(multiples) for fault in FAULTS.values())
        reach_hz = len(HARMONICS) * max(fastest_order, 1) * (shaft_hz or 0) * (1 + SPEED_ERROR + 2 * SLIP)
        self._envelope_hz = min(max(ENVELOPE_HZ, reach_hz), sample_rate_hz / 2)
        self._past: deque[_PastWindow] = deque(maxlen=PAST_WINDOWS)

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        features = Features.blank(len(windows))
        bin_hz = self._sample_rate_hz / windows.shape[1]
        self._step_hz = bin_hz / OVERSAMPLING
        # Unit peaks keep fourth powers within float32, whatever the sensor's unit.
        peaks = np.abs(windows).max(axis=1)
        windows = windows / peaks[:, None]
        spectra = envelope.tapered_spectra(windows)
        power = np.abs(spectra[:, : int(self._band_hz / bin_hz)]) ** 2 / windows.shape[1]
        _describe_spectrum(features, power, bin_hz)
        _describe_waveform(features, windows)
        features.level_db[:] += 20 * np.log10(peaks)
        envelopes = envelope.envelope_spectra(spectra, bin_hz, self.carrier_bands_hz, self._envelope_hz)
        lines = envelope.line_spectra(spectra, bin_hz, self._envelope_hz)
        for row, level_db in enumerate(features.level_db):
            self._past.append(_PastWindow(float(level_db), envelopes[row].copy(), lines[row].copy()))
            _describe_combs(features, row, self.latest().signature)
        return features.rows

    def latest(self) -> EnvelopeEvidence:
        """The evidence behind the last window that was given."""
        level_db = self._past[-1].level_db
        alike = [window for window in self._past if abs(window.level_db - level_db) <= SAME_STATE_DB]
        envelopes = np.mean([window.envelopes for window in alike], axis=0)
        lines = np.mean([window.lines for window in alike], axis=0)
        combs = signature(envelopes, lines, len(alike), self._step_hz, self._shaft_hz, self._multiples)
        return EnvelopeEvidence(combs, envelopes, self._step_hz)


def _describe_combs(features: Features, row: int, combs: Signature) -> None:
    features.strongest_score[row] = combs.strongest.score
    features.asynchronous_score[row] = combs.asynchronous.score
    features.shaft_score[row] = combs.shaft.score if combs.shaft_hz else np.nan
    features.fault_scores[row] = [
        combs.faults[role].score if role in combs.faults else np.nan for role in FAULTS
    ]


def _describe_spectrum(features: Features, power: np.ndarray, bin_hz: float) -> None:
    edges = _band_edges(LOWEST_HZ / bin_hz, power.shape[1])
    band_power = np.add.reduceat(power, edges[:-1], axis=1)
    total = band_power.sum(axis=1) + TINY
    bands_db = 10 * np.log10(band_power / np.diff(edges) + TINY)
    features.shape_db[:] = bands_db - bands_db.mean(axis=1, keepdims=True)
    features.level_db[:] = 10 * np.log10(total)
    features.tone_share[:] = np.sort(power[:, edges[0] :], axis=1)[:, -TONE_BINS:].sum(axis=1) / total
    features.colour_db[:] = bands_db.std(axis=1)
    upper_half, lowest_quarter = bands_db[:, BANDS // 2 :], bands_db[:, : BANDS // 4]
    features.tilt_db[:] = np.median(upper_half, axis=1) - np.median(lowest_quarter, axis=1)


def _band_edges(first_bin: float, last_bin: int) -> np.ndarray:
    spare = max(0, last_bin - first_bin - BANDS)  # beyond the one bin that every band must have
    widening = spare * np.linspace(0, 1, BANDS + 1) ** BAND_EDGE_EXPONENT
    return np.rint(last_bin - spare - BANDS + np.arange(BANDS + 1) + widening).astype(np.intp)


def _describe_waveform(features: Features, windows: np.ndarray) -> None:
    """From windows whose peak is 1."""
    squares = windows**2
    variance = squares.mean(axis=1)
    features.log_kurtosis[:] = np.log((squares**2).mean(axis=1) / variance**2)
    features.log_crest_factor[:] = -0.5 * np.log(variance)
    rails = (windows == windows.max(axis=1, keepdims=True)) | (windows == windows.min(axis=1, keepdims=True))
    repeats = (windows[:, 1:] == windows[:, :-1]).mean(axis=1)
    features.stuck_share[:] = np.maximum(rails.mean(axis=1), repeats / REPEATS_PER_CLIPPED)
