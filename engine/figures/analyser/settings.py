"""What a user can choose of a spectrum, and what must be known of a signal to give it in physical units."""

from collections.abc import Mapping
from typing import Literal

from engine.core.settings import Settings, setting
from engine.dsp.spectrum import Taper
from engine.messages import Message

Unit = Literal["recorded", "g", "m/s²", "mm/s", "µm", "dBm", "µPa"]
Scaling = Literal["density", "rms", "peak"]
FrequencyUnit = Literal["Hz", "CPM", "orders"]


class SpectrumSettings(Settings):
    unit: Unit = setting(
        "recorded", Message("Unit"), Message("Velocity and displacement are integrated from acceleration.")
    )
    scaling: Scaling = setting(
        "density", Message("Scaling"), Message("Read noise as a density, and tones as RMS or peak.")
    )
    level: Literal["decibels", "linear"] = setting(
        "decibels", Message("Level"), Message("Decibels show faint lines beside strong ones.")
    )
    frequency_unit: FrequencyUnit = setting(
        "Hz",
        Message("Frequency in"),
        Message("CPM are cycles a minute. Orders are multiples of the shaft speed."),
    )
    frequency_axis: Literal["linear", "logarithmic"] = setting(
        "linear", Message("Frequency axis"), Message("A logarithmic axis gives each octave the same width.")
    )
    window: Taper = setting(
        "hann",
        Message("Window"),
        Message("Hann suits most work. Flat top reads a tone's level best, and Blackman-Harris leaks least."),
    )
    resolution_hz: float | None = setting(
        None,
        Message("Resolution"),
        Message("The width of a bin. Finer bins part close lines, and leave fewer frames to average."),
        unit="Hz",
    )
    averaging: Literal["mean", "peak-hold", "none"] = setting(
        "mean",
        Message("Averaging"),
        Message("Peak hold adds the highest level of any frame. With none, the spectrum is of one frame."),
    )
    averaging_s: float = setting(
        0.5,
        Message("Averaging time"),
        Message("How long a live mean remembers."),
        unit="s",
        low=0.01,
        high=3600,
    )
    integrate_from_hz: float = setting(
        2.0,
        Message("Integrate from"),
        Message("Integration magnifies a sensor's drift, so lower frequencies are left out."),
        unit="Hz",
        low=0,
    )


class Calibration(Settings):
    """What a signal's values stand for. Nothing here is ever assumed, but for the load."""

    rpm: float | None = setting(
        None, Message("Shaft speed"), Message("For orders."), unit="rpm", low=1e-3, high=1e7
    )
    units_per_g: float | None = setting(
        None,
        Message("Value of 1 g"),
        Message("For an accelerometer: 1 if the signal is in g, or 0.1 if it is in volts at 100 mV/g."),
        low=1e-12,
        high=1e12,
    )
    units_per_mm_s: float | None = setting(
        None, Message("Value of 1 mm/s"), Message("For a velocity sensor."), low=1e-12, high=1e12
    )
    units_per_volt: float | None = setting(
        None, Message("Value of 1 V"), Message("1 if the signal is in volts."), low=1e-12, high=1e12
    )
    load_ohms: float = setting(
        50.0, Message("Load"), Message("For dBm: what the voltage lies across."), unit="Ω", low=1e-3, high=1e9
    )
    units_per_pascal: float | None = setting(
        None, Message("Value of 1 Pa"), Message("1 if the signal is in pascals."), low=1e-12, high=1e12
    )
    hydrophone_db: float | None = setting(
        None,
        Message("Hydrophone"),
        Message("Its sensitivity with any gain, such as −170. It needs the value of 1 V too."),
        unit="dB re 1 V/µPa",
        low=-400,
        high=0,
    )

    def filled_from(self, fallback: Settings) -> "Calibration":
        """A scale that is given here also displaces the fallback's other way of giving it."""
        rivals = ({"units_per_g", "units_per_mm_s"}, {"units_per_pascal", "hydrophone_db"})
        given = self.given()
        displaced = {name for names in rivals if names & given.keys() for name in names}
        kept = {name: value for name, value in fallback.given().items() if name not in displaced}
        return self.parse(kept | given)


class _AllChoices(Calibration, SpectrumSettings):
    """So that a misspelt name is answered with all the names."""


def parse_choices(values: Mapping[str, object]) -> tuple[SpectrumSettings, Calibration]:
    """From one set of names and values, as `--set` gives them."""
    given = _AllChoices.parse(values).given()
    of_signal = {name: given.pop(name) for name in Calibration.model_fields if name in given}
    return SpectrumSettings.parse(given), Calibration.parse(of_signal)
