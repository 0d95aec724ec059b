"""One spectrum in the chosen unit: its levels, its peaks, and the power in a band."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.dsp.bands import Band
from engine.dsp.spectrum import TINY_POWER, Taper, taper
from engine.figures.analyser.measuring import Measured
from engine.figures.analyser.units import LevelScale, power_gain

MODEL_FRAME = 1024  # a window's shape, in bins, hardly depends on its length
FURTHEST_OFFSET_BINS = 0.7  # noise can make the second nearest bin to a tone the highest
MOST_CANDIDATES = 400  # the highest maxima, among which separate peaks are sought


class Point(NamedTuple):
    frequency_hz: float
    level: float  # as the axis shows it
    power: float


@dataclass(frozen=True, eq=False)
class Curve:
    """All arrays of bins are in rising frequency. A level is NaN where the unit has none."""

    name: str
    frequency_hz: np.ndarray
    density: np.ndarray  # in the unit's square per hertz, whatever the scaling
    powers: np.ndarray  # in the chosen scaling
    levels: np.ndarray
    peaks: np.ndarray  # (maxima, 3): the fields of a `Point`, placed between the bins
    bin_hz: float

    @classmethod
    def of(cls, measured: Measured, scale: LevelScale, integrate_from_hz: float = 0.0) -> "Curve":
        """Raises `InputError` if the signal cannot be had in the scale's unit."""
        frequency_hz, psd = measured.spectrum.frequency_hz, measured.spectrum.psd
        gain = np.broadcast_to(power_gain(measured, scale.unit, integrate_from_hz), psd.shape)
        shape, per_density = _window_shape(measured.window), 1.0
        if scale.scaling != "density":
            is_crest = scale.scaling == "peak" and measured.centre_hz is None  # a complex tone has no crest
            per_density = shape.noise_bins * measured.bin_hz * (2 if is_crest else 1)
        density = psd * gain
        powers = density * per_density

        # Peaks are placed before integration, whose slope would pull them down in frequency.
        tops = np.flatnonzero((psd[1:-1] > psd[:-2]) & (psd[1:-1] >= psd[2:]) & np.isfinite(gain[1:-1])) + 1
        leans = _lean(measured.window, *(np.sqrt(psd[tops + side]) for side in (-1, 0, 1)))
        offsets = np.interp(leans, shape.leans, shape.offsets)
        peak_hz, peak_powers = frequency_hz[tops] + offsets * measured.bin_hz, powers[tops]
        if scale.scaling != "density" and len(tops):
            losses = np.interp(offsets, shape.offsets, shape.responses) ** 2
            peak_powers = psd[tops] * per_density / losses * _gain_between_bins(gain, tops, offsets)
        peaks = np.column_stack([peak_hz, scale.levels(peak_powers), peak_powers])
        return cls(measured.name, frequency_hz, density, powers, scale.levels(powers), peaks, measured.bin_hz)

    def bins_in(self, band: Band) -> slice:
        """With one more on each side, so that a line through them reaches the band's edges."""
        first, last = np.searchsorted(self.frequency_hz, band)
        return slice(max(0, first - 1), last + 1)

    def at(self, frequency_hz: float) -> Point:
        """The nearest bin. Beyond the spectrum's ends there is no level."""
        index = round((frequency_hz - self.frequency_hz[0]) / self.bin_hz)
        if not 0 <= index < len(self.levels):
            return Point(frequency_hz, np.nan, np.nan)
        return Point(float(self.frequency_hz[index]), float(self.levels[index]), float(self.powers[index]))

    def snapped(self, frequency_hz: float, reach: Band) -> Point:
        """The highest peak within `reach`, or else the nearest bin."""
        peaks = self._peaks_in(reach)
        return Point(*peaks[peaks[:, 2].argmax()].tolist()) if len(peaks) else self.at(frequency_hz)

    def near(self, frequency_hz: float, reach_bins: float) -> Point:
        reach_hz = reach_bins * self.bin_hz
        return self.snapped(frequency_hz, Band(frequency_hz - reach_hz, frequency_hz + reach_hz))

    def highest_peaks(
        self, band: Band, count: int, gap_hz: float = 0.0, gap_share: float = 0.0
    ) -> list[Point]:
        """The highest first. They lie at least `gap_hz`, and `gap_share` of their frequency, apart."""
        peaks = self._peaks_in(band)
        if len(peaks) > MOST_CANDIDATES:
            peaks = peaks[np.argpartition(-peaks[:, 2], MOST_CANDIDATES)[:MOST_CANDIDATES]]
        peaks, chosen = peaks[np.argsort(-peaks[:, 2])], list[Point]()
        while len(peaks) and len(chosen) < count:
            top = Point(*peaks[0].tolist())
            chosen.append(top)
            peaks = peaks[np.abs(peaks[:, 0] - top.frequency_hz) > max(gap_hz, gap_share * top.frequency_hz)]
        return chosen

    def power_in(self, band: Band) -> float:
        """The mean square of all that lies in the band. A bin that an edge cuts is shared."""
        bins = self.bins_in(band)
        middles_hz, half_hz = self.frequency_hz[bins], self.bin_hz / 2
        inside_hz = np.minimum(middles_hz + half_hz, band.high_hz) - np.maximum(
            middles_hz - half_hz, band.low_hz
        )
        return float(np.nansum(self.density[bins] * np.maximum(inside_hz, 0)))

    def _peaks_in(self, band: Band) -> np.ndarray:
        first, last = np.searchsorted(self.peaks[:, 0], band)
        return self.peaks[first:last]


class _WindowShape(NamedTuple):
    """How a tone that lies `offsets` bins above the highest bin shows under a window."""

    noise_bins: float  # the equivalent noise bandwidth
    offsets: np.ndarray
    responses: np.ndarray  # the share of its amplitude that the highest bin has
    leans: np.ndarray


@lru_cache
def _window_shape(window: Taper) -> _WindowShape:
    weights = taper(MODEL_FRAME, window).astype(float)
    upwards = np.linspace(1e-6, FURTHEST_OFFSET_BINS, 36)  # the lean jumps at zero
    offsets = np.concatenate([-upwards[::-1], upwards])

    def response(distances: np.ndarray) -> np.ndarray:
        turns = np.outer(distances, np.arange(MODEL_FRAME) / MODEL_FRAME)
        return np.abs((np.exp(2j * np.pi * turns) * weights).sum(1)) / weights.sum()

    below, top, above = (response(offsets - side) for side in (-1, 0, 1))
    return _WindowShape(float(weights.mean() ** -2), offsets, top, _lean(window, below, top, above))


def _lean(window: Taper, below: np.ndarray, top: np.ndarray, above: np.ndarray) -> np.ndarray:
    """How far the amplitudes of three bins lean to the upper one. It rises with a tone's offset.

    The lower neighbour is the first to be spoilt by noise or another line, so it only gives the side.
    Under a flat top the two highest bins are alike at any offset, and there all three are needed.
    """
    if window == "flat-top":
        return (above - below) / (below + top + above)
    return np.where(above > below, above, -below) / top


def _gain_between_bins(gain: np.ndarray, bins: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    beside = gain[bins + np.where(offsets < 0, -1, 1)]
    ratio = np.nan_to_num(beside / np.maximum(gain[bins], TINY_POWER), nan=1)
    return gain[bins] * ratio ** np.abs(offsets)
