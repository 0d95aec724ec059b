"""The measurements of a radio test set, on plain arrays. `Analysis`, in analysis.py, makes them all."""

from engine.tasks.transmitter.measurements.cycle import averaged_cycle
from engine.tasks.transmitter.measurements.tones import SECOND_ORDER, THIRD_ORDER, measure

__all__ = ["SECOND_ORDER", "THIRD_ORDER", "averaged_cycle", "measure"]
