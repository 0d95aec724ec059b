"""Windows that are counted in samples, as they are for a transmitter at any rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.data.examples import Excerpt
from engine.model.interfaces import Extractor

SHORTEST = 64  # samples in a window
# Just under half the rate, because rates read from rounded times differ a little from file to file.
BAND_SHARE = 0.495
SAME_RATE_SHARE = 1e-4  # rates that differ by less need no resampling


@dataclass(frozen=True)
class SampledWindows:
    """What the front ends share: half-overlapping windows of so many `samples` at `rate_hz`."""

    samples: int
    rate_hz: float

    @classmethod
    def for_signals(cls, signals: Sequence[Excerpt], most_samples: int) -> Self:
        """At the lowest rate among the signals, and as long as the shortest of them allows."""
        rate_hz = min(signal.sample_rate_hz for signal in signals)
        available = min(
            int((signal.stop - signal.start) * (rate_hz / signal.sample_rate_hz)) for signal in signals
        )
        return cls(max(SHORTEST, min(most_samples, available)), rate_hz)

    @property
    def window_s(self) -> float:
        return self.samples / self.rate_hz

    @property
    def hop_s(self) -> float:
        return self.window_s / 2

    @property
    def past_s(self) -> float:
        return 0.0

    @property
    def band_hz(self) -> float:
        return BAND_SHARE * self.rate_hz

    def resampled(self, windows: np.ndarray, sample_rate_hz: float) -> np.ndarray:
        """Windows of the right duration at `sample_rate_hz`, as (windows, samples) at this front end's rate."""
        if abs(sample_rate_hz / self.rate_hz - 1) < SAME_RATE_SHARE and windows.shape[1] == self.samples:
            return windows
        if np.iscomplexobj(windows):
            return self.resampled(windows.real, sample_rate_hz) + 1j * self.resampled(
                windows.imag, sample_rate_hz
            )
        import soxr

        # Each end is continued by its point reflection, which keeps the filter from ringing there.
        length = windows.shape[1]
        extended = np.pad(windows, ((0, 0), (length, length)), "reflect", reflect_type="odd")
        rows = [soxr.resample(row, length, self.samples) for row in extended]
        return np.array(rows)[:, self.samples : 2 * self.samples]


@part("transmitter.samples", by_value=True)
class RawSamples(SampledWindows):
    """The paper's `FrontEnd`, whose features are the samples themselves: of I/Q, those of I and then those of Q."""

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        def extract(windows: np.ndarray) -> np.ndarray:
            rows = self.resampled(windows, sample_rate_hz)
            return np.hstack([rows.real, rows.imag]) if np.iscomplexobj(rows) else rows

        return extract
