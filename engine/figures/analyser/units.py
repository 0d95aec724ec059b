"""The units of a spectrum's two axes, and what each needs to be known."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.formatting import number_text, quantity
from engine.dsp.spectrum import decibels
from engine.errors import InputError
from engine.figures.analyser.measuring import Measured
from engine.figures.analyser.settings import Calibration, Scaling, SpectrumSettings, Unit
from engine.figures.logarithmic import off_scale, on_scale
from engine.figures.types import Axis
from engine.messages import Message

GRAVITY = 9.80665  # m/s²
# For each unit of motion: how often acceleration is integrated to give it, and how many of it make the SI unit.
MOTIONS = {"g": (0, 1 / GRAVITY), "m/s²": (0, 1.0), "mm/s": (1, 1e3), "µm": (2, 1e6)}
OFFSET_BINS = 1.5  # the bins up to here hold what leaks from a signal's drift
FREQUENCY = Message("Frequency")
_SCALING_NAMES = {"density": Message("PSD"), "rms": Message("RMS"), "peak": Message("Peak")}


def power_gain(measured: Measured, unit: Unit, integrate_from_hz: float = 0.0) -> np.ndarray | float:
    """What turns the squares of the samples into the squares of `unit`, or into milliwatts for dBm.

    It is NaN in bins that are too low to integrate. Raises `InputError`, which says what the unit needs.
    """
    scales = measured.calibration
    if unit == "recorded":
        return 1.0
    if unit == "dBm":
        if not scales.units_per_volt:
            raise InputError(Message("dBm needs the value of 1 V."))
        return 1e3 / scales.units_per_volt**2 / scales.load_ohms
    if unit == "µPa":
        return _units_per_micropascal(scales) ** -2
    return _motion_gain(measured, unit, integrate_from_hz)


def _units_per_micropascal(scales: Calibration) -> float:
    if scales.units_per_pascal:
        return scales.units_per_pascal * 1e-6
    if scales.hydrophone_db is None or not scales.units_per_volt:
        raise InputError(
            Message("µPa needs the value of 1 Pa, or that of 1 V and the hydrophone's sensitivity.")
        )
    return float(scales.units_per_volt * 10 ** (scales.hydrophone_db / 20))


def _motion_gain(measured: Measured, unit: Unit, integrate_from_hz: float) -> np.ndarray | float:
    scales, (integrations, per_si_unit) = measured.calibration, MOTIONS[unit]
    if scales.units_per_g:
        gain = (per_si_unit * GRAVITY / scales.units_per_g) ** 2
    elif scales.units_per_mm_s:
        gain, integrations = (per_si_unit * 1e-3 / scales.units_per_mm_s) ** 2, integrations - 1
    else:
        raise InputError(Message("{unit} needs the value of 1 g, or of 1 mm/s.", unit=unit))
    if not integrations:
        return gain
    if measured.is_envelope or measured.centre_hz is not None:
        raise InputError(Message("An envelope, or an I/Q signal, cannot be given in {unit}.", unit=unit))
    frequency_hz = measured.spectrum.frequency_hz
    lowest_hz = max(integrate_from_hz, OFFSET_BINS * measured.bin_hz) if integrations > 0 else 0
    radians_per_s = 2 * np.pi * np.where(frequency_hz >= lowest_hz, frequency_hz, np.nan)
    return gain * radians_per_s ** (-2 * integrations)


@dataclass(frozen=True)
class LevelScale:
    """The vertical axis. A power is a square of the unit (for a density, per hertz), or a number of milliwatts."""

    unit: Unit
    scaling: Scaling
    in_decibels: bool
    recorded_unit: str

    @classmethod
    def of(cls, settings: SpectrumSettings, unit: Unit, recorded_unit: str) -> "LevelScale":
        is_mean_power = unit == "dBm" and settings.scaling == "peak"
        scaling = "rms" if is_mean_power else settings.scaling
        return cls(unit, scaling, settings.level == "decibels", recorded_unit)

    def levels(self, powers: np.ndarray) -> np.ndarray:
        if self.in_decibels:
            return decibels(powers)
        return powers if self.scaling == "density" or self.unit == "dBm" else np.sqrt(powers)

    @property
    def axis(self) -> Axis:
        name = (
            Message("Power") if (self.unit, self.scaling) == ("dBm", "rms") else _SCALING_NAMES[self.scaling]
        )
        return Axis(name, self._unit_text)

    def text(self, level: float) -> str:
        """Briefly: the axis says what decibels refer to."""
        if math.isnan(level):
            return "–"
        if not self.in_decibels:
            return f"{number_text(level)} {self._unit_text}".strip()
        return f"{level:.1f} {self._unit_text if self.unit == 'dBm' else 'dB'}"

    def total_text(self, power: float) -> str:
        """The power in a band: in dBm, in dB re 1 µPa, or else as an RMS value."""
        if self.unit == "dBm":
            return f"{decibels(np.array(power)):.2f} dBm" if self.in_decibels else f"{number_text(power)} mW"
        if self.unit == "µPa" and self.in_decibels:
            return f"{decibels(np.array(power)):.2f} dB re 1 µPa"
        return Message("{value} RMS", value=f"{number_text(math.sqrt(power))} {self._symbol}".strip())

    @property
    def _symbol(self) -> str:
        return self.recorded_unit if self.unit == "recorded" else self.unit

    @property
    def _unit_text(self) -> str:
        is_density, symbol = self.scaling == "density", self._symbol
        if self.unit == "dBm":
            power = "dBm" if self.in_decibels else "mW"
            return f"{power}/Hz" if is_density else power
        if not symbol and self.in_decibels:
            return Message("dB re 1 unit²/Hz") if is_density else Message("dB re 1 unit")
        if not symbol:
            return Message("unit²/Hz") if is_density else ""
        if is_density:
            symbol = f"{symbol}²/Hz" if symbol.isalpha() else f"({symbol})²/Hz"
        return f"dB re 1 {symbol}" if self.in_decibels else symbol


@dataclass(frozen=True)
class FrequencyScale:
    """The horizontal axis. A value is a frequency in its unit, and a position is where that lies on the plot."""

    axis: Axis
    per_hz: float = 1.0

    @classmethod
    def of(cls, settings: SpectrumSettings, measured: Measured) -> "FrequencyScale":
        """Raises `InputError` if the signal cannot have this axis."""
        is_logarithmic, rpm = settings.frequency_axis == "logarithmic", measured.calibration.rpm
        if measured.centre_hz is not None and (is_logarithmic or settings.frequency_unit != "Hz"):
            raise InputError(Message("A two-sided spectrum has a linear axis in hertz."))
        if settings.frequency_unit != "orders":
            per_hz = 60.0 if settings.frequency_unit == "CPM" else 1.0
            return cls(Axis(FREQUENCY, settings.frequency_unit, is_logarithmic=is_logarithmic), per_hz)
        if not rpm:
            raise InputError(Message("Orders need the shaft speed."))
        return cls(Axis(Message("Order"), "×", is_logarithmic=is_logarithmic), 60 / rpm)

    def positions(self, frequency_hz: np.ndarray) -> np.ndarray:
        return on_scale(self.axis, frequency_hz * self.per_hz)

    def position(self, frequency_hz: float) -> float:
        return float(self.positions(np.array([frequency_hz], float))[0])

    def hertz(self, position: float) -> float:
        return float(off_scale(self.axis, np.array(position))) / self.per_hz

    def text(self, frequency_hz: float, bin_hz: float) -> str:
        """To a tenth of a bin, which is about as well as a peak can be placed."""
        digits = max(3, math.ceil(math.log10(max(abs(frequency_hz), bin_hz) / bin_hz)) + 1)
        if self.axis.unit == "Hz":
            return quantity(frequency_hz, "Hz", max(digits, len(f"{min(abs(frequency_hz), 99_999):.0f}")))
        value = frequency_hz * self.per_hz
        number = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{digits}g}"
        return f"{number}×" if self.axis.unit == "×" else f"{number} {self.axis.unit}"
