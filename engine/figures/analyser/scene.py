"""Several spectra on one pair of axes, and what is in view of them at any zoom."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.dsp.bands import Band
from engine.errors import InputError
from engine.figures.analyser.curve import Curve, Point
from engine.figures.analyser.measuring import Measured
from engine.figures.analyser.settings import Calibration, SpectrumSettings, Unit
from engine.figures.analyser.units import FrequencyScale, LevelScale, power_gain
from engine.messages import Message

PEAK_GAP_SHARE = 0.012  # of the view, between the peaks that are listed
PEAK_GAP_BINS = 2.5
STANDS_OUT = 10  # a peak that has this many times the median power in view is worth a label
WIDEST_RANGE_DB = 140
LEAST_RANGE_DB = 20
LOWEST_PERCENTILE = 0.5  # of the levels in view; the odd deep notch may leave the plot
BINS_FOR_A_MEDIAN = 2000
# The scales by which two signals in different units can be compared as they are.
_PLAIN_SCALES = ("units_per_g", "units_per_mm_s", "units_per_pascal", "units_per_volt")


@dataclass(frozen=True, eq=False)
class Scene:
    curves: tuple[Curve, ...]  # cursors and the peak list are on the first
    x: FrequencyScale
    y: LevelScale
    centre_hz: float | None = None  # only if it is two-sided
    is_envelope: bool = False
    notes: tuple[str, ...] = ()  # such as why a unit that was asked for is not the one on show
    lacks_scale: bool = False  # whether typing one would give what was asked for
    holds_peaks: bool = False  # then the second curve is of those

    @property
    def main(self) -> Curve:
        return self.curves[0]

    @property
    def overlays(self) -> tuple[Curve, ...]:
        return self.curves[2 if self.holds_peaks else 1 :]

    @property
    def extent(self) -> Band:
        frequency_hz = self.main.frequency_hz
        return Band(float(frequency_hz[int(self.x.axis.is_logarithmic)]), float(frequency_hz[-1]))

    def frequency_text(self, frequency_hz: float) -> str:
        return self.x.text(frequency_hz, self.main.bin_hz)

    def peaks(self, view: Band, count: int) -> list[Point]:
        """The highest in view, far enough apart to be told from each other at this zoom."""
        least_hz = PEAK_GAP_BINS * self.main.bin_hz
        if self.x.axis.is_logarithmic:
            share = (view.high_hz / view.low_hz) ** PEAK_GAP_SHARE - 1
            return self.main.highest_peaks(view, count, least_hz, share)
        return self.main.highest_peaks(view, count, max(least_hz, PEAK_GAP_SHARE * view.width_hz))

    def standing_out(self, peaks: Sequence[Point], view: Band) -> list[Point]:
        """Those that are not just the tallest of the noise."""
        powers = self.main.powers[self.main.bins_in(view)]
        powers = powers[:: 1 + len(powers) // BINS_FOR_A_MEDIAN]
        powers = powers[np.isfinite(powers)]
        least = STANDS_OUT * np.median(powers) if len(powers) else np.inf
        return [peak for peak in peaks if peak.power > least]

    def outline(self, curve: Curve, view: Band, columns: int) -> tuple[np.ndarray, np.ndarray]:
        """Positions and levels to draw: the bins, or the least and the greatest in each of so many columns."""
        bins = curve.bins_in(view)
        positions, levels = self.x.positions(curve.frequency_hz[bins]), curve.levels[bins]
        is_drawn = np.isfinite(positions + levels)
        if self.centre_hz is None:
            is_drawn &= curve.frequency_hz[bins] > 0  # a real signal's mean was taken out
        positions, levels = positions[is_drawn], levels[is_drawn]
        if len(levels) <= 2 * columns:
            return positions, levels
        edges = np.linspace(positions[0], positions[-1], columns, endpoint=False)
        starts = np.unique(np.searchsorted(positions, edges))
        extremes = np.column_stack([np.minimum.reduceat(levels, starts), np.maximum.reduceat(levels, starts)])
        return np.repeat(positions[starts], 2), extremes.ravel()

    def level_range(self, levels: np.ndarray) -> tuple[float, float]:
        """The part of the vertical axis that shows these levels."""
        levels = levels[np.isfinite(levels)]
        if not len(levels):
            return 0.0, 1.0
        top = float(levels.max())
        if not self.y.in_decibels:
            return 0.0, top or 1.0
        bottom = float(np.percentile(levels, LOWEST_PERCENTILE))
        return min(max(bottom, top - WIDEST_RANGE_DB), top - LEAST_RANGE_DB), top


def compose(main: Measured, overlays: Sequence[Measured], settings: SpectrumSettings) -> Scene:
    """A unit that cannot be had gives way to a plain one, and an overlay that cannot match is left out.

    The scene's notes say so, and say what is needed.
    """
    notes, lacks_scale, unit = list(main.spectrum.notes), False, settings.unit
    try:
        power_gain(main, unit)
    except InputError as error:
        notes.append(error.message)
        lacks_scale, unit = not main.is_envelope and main.centre_hz is None, _plain_unit(main)
    try:
        x = FrequencyScale.of(settings, main)
    except InputError as error:
        notes.append(error.message)
        lacks_scale |= main.centre_hz is None
        axis = settings.frequency_axis if main.centre_hz is None else None
        x = FrequencyScale.of(settings.changed(frequency_unit=None, frequency_axis=axis), main)
    y = LevelScale.of(settings, unit, main.unit)
    curves = [Curve.of(main, y, settings.integrate_from_hz)]
    if held := main.held:
        curves.append(Curve.of(held, y, settings.integrate_from_hz))
    for overlay in overlays:
        try:
            curve = Curve.of(_matched(overlay, main, unit), y, settings.integrate_from_hz)
        except InputError as error:
            notes.append(left_out(overlay.name, error))
            continue
        own_rpm, main_rpm = overlay.calibration.rpm, main.calibration.rpm
        is_in_orders = settings.frequency_unit == "orders"
        curves.append(_sped_up(curve, main_rpm / own_rpm) if is_in_orders and own_rpm and main_rpm else curve)
    return Scene(tuple(curves), x, y, main.centre_hz, main.is_envelope, tuple(notes), lacks_scale, bool(held))


def left_out(name: str, error: InputError) -> Message:
    return Message("{name} is left out. {reason}", name=name, reason=error.reason)


def _plain_unit(measured: Measured) -> Unit:
    return "g" if measured.is_envelope and measured.calibration.units_per_g else "recorded"


def _matched(overlay: Measured, main: Measured, unit: Unit) -> Measured:
    """With the scale that gives it the main curve's unit. Raises `InputError` if there is none."""
    if (overlay.centre_hz is None) != (main.centre_hz is None):
        raise InputError(Message("A real signal and an I/Q signal cannot share an axis."))
    own, other = overlay.calibration.given(), main.calibration.given()
    common = next((name for name in _PLAIN_SCALES if name in own and name in other), None)
    if unit == "recorded" and common:
        psd = overlay.spectrum.psd * (other[common] / own[common]) ** 2
        return replace(overlay, spectrum=replace(overlay.spectrum, psd=psd))
    if overlay.unit == main.unit:  # so the scale that was typed for one holds for both
        return replace(overlay, calibration=overlay.calibration.filled_from(main.calibration))
    if unit == "recorded":
        raise InputError(Message("It is in another unit, and no scale relates the two."))
    load = Calibration(load_ohms=main.calibration.load_ohms)
    return replace(overlay, calibration=overlay.calibration.filled_from(load))


def _sped_up(curve: Curve, ratio: float) -> Curve:
    """So that its orders fall on those of a recording at another speed."""
    return replace(
        curve,
        frequency_hz=curve.frequency_hz * ratio,
        peaks=curve.peaks * [ratio, 1, 1],
        bin_hz=curve.bin_hz * ratio,
        density=curve.density / ratio,
    )
