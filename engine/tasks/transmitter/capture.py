"""Windows that are counted in samples, as they are for a transmitter at any rate."""

from collections.abc import Sequence

import numpy as np

from engine.data.examples import Excerpt

SHORTEST = 64


def window_for(signals: Sequence[Excerpt], most: int) -> tuple[int, float]:
    """The window's length and its sample rate: the lowest rate in the data, and what the shortest capture allows."""
    rate_hz = min(signal.sample_rate_hz for signal in signals)
    available = min(
        int((signal.stop - signal.start) * (rate_hz / signal.sample_rate_hz)) for signal in signals
    )
    return max(SHORTEST, min(most, available)), rate_hz


class SampledWindows:
    """The front-end properties of `samples` at `rate_hz`, at half overlap."""

    samples: int
    rate_hz: float
    past_s = 0.0

    @property
    def window_s(self) -> float:
        return self.samples / self.rate_hz

    @property
    def hop_s(self) -> float:
        return self.window_s / 2

    @property
    def band_hz(self) -> float:
        return 0.495 * self.rate_hz  # rates read from rounded times differ a little from file to file

    def resampled(self, windows: np.ndarray, sample_rate_hz: float) -> np.ndarray:
        if abs(sample_rate_hz / self.rate_hz - 1) < 1e-4 and windows.shape[1] == self.samples:
            return windows
        import soxr

        # Each end is continued by its point reflection, which keeps the filter from ringing there.
        run_in = windows.shape[1]
        extended = np.pad(windows, ((0, 0), (run_in, run_in)), "reflect", reflect_type="odd")
        rows = [soxr.resample(row, windows.shape[1], self.samples) for row in extended]
        return np.array(rows)[:, self.samples : 2 * self.samples]
