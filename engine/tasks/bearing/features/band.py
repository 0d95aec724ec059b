"""The window and the frequency band that every bearing method learns from."""

from collections.abc import Sequence

from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt
from engine.messages import Message

USUAL_WINDOW_S = 1.0
SHORTEST_WINDOW_S = 0.25
USUAL_BAND_HZ = 5000
NARROWEST_BAND_HZ = 200


class BandSettings(Settings):
    window_s: float = setting(
        USUAL_WINDOW_S,
        Message("Window"),
        Message("The length of signal behind each verdict."),
        unit="s",
        low=SHORTEST_WINDOW_S,
        high=20,
    )
    band_hz: float = setting(
        USUAL_BAND_HZ,
        Message("Band"),
        Message("The highest frequency learnt, or half the lowest sample rate."),
        unit="Hz",
        low=NARROWEST_BAND_HZ,
        high=100_000,
    )

    def band_for(self, signals: Sequence[Excerpt]) -> float:
        """The highest frequency to learn: the setting, as far as all these signals reach it."""
        return max(NARROWEST_BAND_HZ, min(self.band_hz, *(signal.sample_rate_hz / 2 for signal in signals)))
