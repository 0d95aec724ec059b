"""The window and the frequency band that every bearing method learns from."""

from collections.abc import Sequence

from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt


class BandSettings(Settings):
    window_s: float = setting(
        1.0, "Window", "The length of signal behind each verdict.", unit="s", low=0.25, high=20
    )
    band_hz: float = setting(
        5000,
        "Band",
        "The highest frequency learnt, or half the lowest sample rate.",
        unit="Hz",
        low=200,
        high=100_000,
    )

    def band_for(self, signals: Sequence[Excerpt]) -> float:
        return max(200, min(self.band_hz, *(signal.sample_rate_hz / 2 for signal in signals)))
