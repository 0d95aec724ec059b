"""One row of features per window: its spectrum, its statistics, and the evidence of its recent past."""

from collections import deque
from collections.abc import Mapping

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.dsp import envelope
from engine.dsp.envelope import OVERSAMPLING, TINY
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.signature import FAULTS, HARMONICS, SLIP, SPEED_ERROR, Signature, signature

BANDS = 32
SHAPE = slice(0, BANDS)  # dB about their mean
LEVEL, KURTOSIS, CREST = range(BANDS, BANDS + 3)  # dB; natural logs
LEARNED = slice(0, CREST + 1)  # these depend on neither speed nor geometry
STUCK, PURITY, COLOUR, TILT = range(CREST + 1, CREST + 5)
PERIODICITY, ASYNCHRONOUS, TURNING = range(TILT + 1, TILT + 4)  # z-scores; TURNING is NaN without a speed
EVIDENCE = slice(TURNING + 1, TURNING + 1 + len(FAULTS))  # z-scores in FAULTS' order; NaN where not searched
WIDTH = EVIDENCE.stop

# Five seconds of half-overlapping windows.
PAST_WINDOWS = 9
# A window of another level belongs to another state of the machine, so its verdict must not linger.
SAME_STATE_DB = 3.0
# Three harmonics of the fastest comb that is searched without a speed.
ENVELOPE_HZ = 1200.0
# Below this lie drift and the sensor's own high-pass filter.
LOWEST_HZ = 10.0
# A tapered tone keeps nearly all its power within this many bins.
PURE_BINS = 16


@part("bearing.evidence-features", by_value=True)
class EvidenceFeatures:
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


class EvidenceExtractor:
    """Features of one recording's consecutive, zero-mean windows of about a second."""

    def __init__(
        self, sample_rate_hz: float, band_hz: float, shaft_hz: float | None, multiples: Mapping[str, float]
    ) -> None:
        self.sample_rate_hz, self.band_hz = sample_rate_hz, band_hz
        self.shaft_hz, self.multiples = shaft_hz, multiples
        self.bands_hz = envelope.carrier_bands(sample_rate_hz)
        self.step_hz = 0.0  # between the points of the envelope spectra
        fastest = max(impacts * multiples.get(name, 0) for name, impacts, _ in FAULTS.values())
        reach_hz = len(HARMONICS) * max(fastest, 1) * (shaft_hz or 0) * (1 + SPEED_ERROR + 2 * SLIP)
        self.envelope_hz = min(max(ENVELOPE_HZ, reach_hz), sample_rate_hz / 2)
        self._past: deque[tuple[float, np.ndarray, np.ndarray]] = deque(maxlen=PAST_WINDOWS)

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        features = np.full((len(windows), WIDTH), np.nan, np.float32)
        bin_hz = self.sample_rate_hz / windows.shape[1]
        self.step_hz = bin_hz / OVERSAMPLING
        # Unit peaks keep fourth powers within float32, whatever the sensor's unit.
        peaks = np.abs(windows).max(axis=1)
        windows = windows / peaks[:, None]
        spectra = envelope.tapered_spectra(windows)
        power = np.abs(spectra[:, : int(self.band_hz / bin_hz)]) ** 2 / windows.shape[1]
        _describe_spectrum(features, power, bin_hz)
        _describe_waveform(features, windows)
        features[:, LEVEL] += 20 * np.log10(peaks)
        envelopes = envelope.envelope_spectra(spectra, bin_hz, self.bands_hz, self.envelope_hz)
        lines = envelope.line_spectra(spectra, bin_hz, self.envelope_hz)
        for row, window_envelopes, window_lines in zip(features, envelopes, lines, strict=True):
            self._past.append((float(row[LEVEL]), window_envelopes.copy(), window_lines.copy()))
            _describe_evidence(row, self.latest()[0])
        return features

    def latest(self) -> tuple[Signature, np.ndarray]:
        """The evidence behind the last window, and the averaged envelope spectra that show it."""
        alike = [past for past in self._past if abs(past[0] - self._past[-1][0]) <= SAME_STATE_DB]
        _, envelopes, lines = zip(*alike, strict=True)
        means = np.mean(envelopes, axis=0), np.mean(lines, axis=0)
        return signature(*means, len(alike), self.step_hz, self.shaft_hz, self.multiples), means[0]


def _describe_evidence(row: np.ndarray, found: Signature) -> None:
    row[PERIODICITY] = found.strongest.score
    row[ASYNCHRONOUS] = found.asynchronous.score
    row[TURNING] = found.shaft.score if found.shaft_hz else np.nan
    row[EVIDENCE] = [found.faults[role].score if role in found.faults else np.nan for role in FAULTS]


def _describe_spectrum(features: np.ndarray, power: np.ndarray, bin_hz: float) -> None:
    edges = _band_edges(LOWEST_HZ / bin_hz, power.shape[1])
    sums = np.add.reduceat(power, edges[:-1], axis=1)
    total = sums.sum(axis=1) + TINY
    decibels = 10 * np.log10(sums / np.diff(edges) + TINY)
    features[:, SHAPE] = decibels - decibels.mean(axis=1, keepdims=True)
    features[:, LEVEL] = 10 * np.log10(total)
    features[:, PURITY] = np.sort(power[:, edges[0] :], axis=1)[:, -PURE_BINS:].sum(axis=1) / total
    features[:, COLOUR] = decibels.std(axis=1)
    features[:, TILT] = np.median(decibels[:, BANDS // 2 :], axis=1) - np.median(
        decibels[:, : BANDS // 4], axis=1
    )


def _band_edges(first: float, last: int) -> np.ndarray:
    """Bands widen with frequency, so that a change of speed moves few lines from one band to the next."""
    spare = max(0, last - first - BANDS)  # beyond the one bin that every band must have
    edges = last - spare - BANDS + np.arange(BANDS + 1) + spare * np.linspace(0, 1, BANDS + 1) ** 1.3
    return np.rint(edges).astype(np.intp)


def _describe_waveform(features: np.ndarray, windows: np.ndarray) -> None:
    squares = windows**2
    variance = squares.mean(axis=1)
    features[:, KURTOSIS] = np.log((squares**2).mean(axis=1) / variance**2)
    features[:, CREST] = -0.5 * np.log(variance)
    rails = (windows == windows.max(axis=1, keepdims=True)) | (windows == windows.min(axis=1, keepdims=True))
    repeats = (windows[:, 1:] == windows[:, :-1]).mean(axis=1)
    # A clipped signal rests on its rails; one of a few converter steps repeats itself far more often still.
    features[:, STUCK] = np.maximum(rails.mean(axis=1), repeats / 25)
