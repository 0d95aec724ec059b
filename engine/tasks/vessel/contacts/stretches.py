"""Stretches of slices: their pattern, their level, and how alike two of them are."""

from dataclasses import dataclass

import numpy as np

from engine.dsp.spectrum import decibels
from engine.tasks.vessel.contacts.covered import overlap
from engine.tasks.vessel.contacts.persistence import patterns_of, persistence, strength, zone_levels_db
from engine.tasks.vessel.contacts.site import Site
from engine.tasks.vessel.contacts.slices import Slices

SMOOTHED_SHARE = 0.1  # of a passage, over which its level is averaged


@dataclass(frozen=True)
class Stretch:
    """The slices from `first` up to `stop`."""

    first: int
    stop: int

    @property
    def rows(self) -> slice:
        return slice(self.first, self.stop)

    def __len__(self) -> int:
        return self.stop - self.first

    def shared_with(self, other: "Stretch") -> int:
        """How many slices both have."""
        return int(overlap((self.first, self.stop), (other.first, other.stop)))


class Heard:
    """Some minutes of slices, each with its pattern of lines and beats, and its strength as evidence of a vessel."""

    def __init__(self, slices: Slices, site: Site) -> None:
        self.slices, self.site = slices, site
        self.patterns = patterns_of(slices, site)
        # Where the signal is lost the level is held, so that its return is no rise and its loss no lull.
        with_signal = np.flatnonzero(slices.with_signal)
        latest = np.searchsorted(with_signal, np.arange(len(slices)), side="right") - 1
        self._bands_db = decibels(
            slices.bands[with_signal[latest.clip(0)]] if len(with_signal) else slices.bands
        )
        self._by_zone = persistence(self.patterns, self._bands_db)
        self.strength = strength(self._by_zone) * slices.with_signal  # of each slice

    def pattern(self, stretch: Stretch) -> tuple[np.ndarray, float]:
        """The mean, and its power without the noise, which is the product of the even and the odd slices' means."""
        patterns = self.patterns[stretch.rows]
        even = patterns[::2].mean(axis=0)
        odd = patterns[1::2].mean(axis=0) if len(patterns) > 1 else even
        return (even + odd) / 2, max(1.0, float(even @ odd))

    def correlation(self, one: Stretch, other: Stretch) -> float:
        """Of their mean patterns, as it would be without noise."""
        (mean, power), (other_mean, other_power) = self.pattern(one), self.pattern(other)
        return float(mean @ other_mean / np.sqrt(power * other_power))

    def level_weights(self, stretch: Stretch) -> np.ndarray:
        """Each zone's share in the level of this stretch's vessel. A shower elsewhere in the spectrum has none."""
        weights = np.square(self._by_zone[stretch.rows]).mean(axis=0) + 1e-9
        return weights / weights.sum()

    def level_db(self, stretch: Stretch) -> np.ndarray:
        """Of each of its slices, smoothed."""
        level_db = zone_levels_db(self._bands_db[stretch.rows]) @ self.level_weights(stretch)
        half = max(1, round(SMOOTHED_SHARE * len(stretch) / 2))
        kernel = np.hanning(2 * half + 3)[1:-1]
        return np.convolve(np.pad(level_db, half, mode="edge"), kernel / kernel.sum(), "valid")
