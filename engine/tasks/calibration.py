"""What a signal's unit, its file and its machine already say of its scale and speed, for the spectrum view."""

from engine.core.settings import Settings
from engine.data.channel import Channel
from engine.data.names import match_key
from engine.data.recording import Recording
from engine.figures.analyser.settings import Calibration
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.scale import standard_unit

_UNITS_PER_VOLT = {"V": 1.0, "mV": 1e3}
_UNITS_PER_MM_S = {"mm/s": 1.0, "m/s": 1e-3, "in/s": 1 / 25.4, "ips": 1 / 25.4}
_UNITS_PER_PASCAL = {"pa": 1.0, "kpa": 1e-3, "upa": 1e6, match_key("µPa"): 1e6}


def stated_calibration(unit: str, context: Settings | None = None) -> Calibration:
    """For a channel in this `unit`. `context` is any task's description of the equipment."""
    machine = (context if isinstance(context, Machine) else Machine()).for_unit(unit)
    key = match_key(unit).replace(" ", "")
    return Calibration.parse(
        {
            "rpm": machine.rpm,
            "units_per_g": machine.scale,
            "units_per_mm_s": _UNITS_PER_MM_S.get(key),
            "units_per_volt": _UNITS_PER_VOLT.get(machine.unit or standard_unit(unit) or ""),
            "units_per_pascal": _UNITS_PER_PASCAL.get(key),
        }
    )


def file_calibration(recording: Recording, channel: Channel, context: Settings | None = None) -> Calibration:
    """As `stated_calibration`, with the speed that the file states unless the context has one."""
    machine = context if isinstance(context, Machine) else Machine()
    stated = machine.missing_from(recording.stated_numbers, channel.name)
    return stated_calibration(channel.unit, machine.changed(rpm=stated.get("rpm", machine.rpm)))
