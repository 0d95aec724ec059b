"""The DEMON display, and a recording's lines beside those of an enrolled vessel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.figures.types import Axis, Chart, Marker, Series
from engine.messages import Message
from engine.tasks.vessel.auto.fusion import MatchedLines
from engine.tasks.vessel.features import line_frequencies_hz
from engine.tasks.vessel.figures.lofar import LOFAR_TOP_HZ
from engine.tasks.vessel.measurements import DEMON_TOP_HZ
from engine.tasks.vessel.propeller import Demon

# The chart of lines reaches at least this far, and by these factors past the last marker and the peak.
LOWEST_DB = -8
LEAST_WIDTH_HZ = LOFAR_TOP_HZ / 2
WIDTH_MARGIN = 1.1
HEIGHT_MARGIN = 1.3
LEAST_SPEED_CHANGE = 1e-4  # a smaller one is none


def demon_chart(rhythm: Demon | None) -> Chart:
    """With its beats marked. The axes are empty for a sound that was too short to measure."""
    chart = Chart(
        Message("DEMON"),
        Axis(Message("Modulation"), "Hz", (0, DEMON_TOP_HZ)),
        Axis(Message("Above the floor"), "dB"),
        (),
    )
    if rhythm is None:
        return chart
    markers = tuple(Marker(hertz, f"{hertz:.1f} Hz") for hertz in rhythm.beats_hz)
    if propeller := rhythm.propeller:
        blade_hz, shaft_hz = propeller.blade_hz, propeller.shaft_hz
        markers = (
            Marker(
                blade_hz, Message("{blades} blades, {hertz:.1f} Hz", blades=propeller.blades, hertz=blade_hz)
            ),
            Marker(shaft_hz, Message("shaft, {hertz:.2f} Hz", hertz=shaft_hz)),
            *(Marker(order * shaft_hz, minor=True) for order in range(2, propeller.blades)),
        )
    return replace(chart, series=(Series("", rhythm.frequency_hz, rhythm.level_db),), markers=markers)


def lines_chart(name: str, heard_db: np.ndarray, enrolled: MatchedLines, common_hz: Sequence[float]) -> Chart:
    """A window's lines and those of the class `name`, with a marker on each that they have in common."""
    frequency_hz = line_frequencies_hz(len(heard_db))
    top_hz = min(frequency_hz[-1], max(LEAST_WIDTH_HZ, WIDTH_MARGIN * max(common_hz, default=0)))
    top_db = HEIGHT_MARGIN * max(float(heard_db.max()), float(enrolled.lines_db.max()))
    if abs(enrolled.speed_change) > LEAST_SPEED_CHANGE:
        legend = Message("enrolled, at {percent:+.1f}% speed", percent=100 * enrolled.speed_change)
    else:
        legend = Message("enrolled")
    return Chart(
        name,
        Axis(Message("Frequency"), "Hz", (0, top_hz)),
        Axis(Message("Above the floor"), "dB", (LOWEST_DB, top_db)),
        (
            Series(Message("this recording"), frequency_hz, heard_db, "faint"),
            Series(legend, frequency_hz, enrolled.lines_db, label=name),
        ),
        tuple(Marker(hertz, f"{hertz:.0f}") for hertz in common_hz),
        "bottom right",
    )
