"""The LOFAR and DEMON displays, and a recording's lines beside those of an enrolled vessel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.examples import Excerpt
from engine.dsp.spectrum import decibels, frames_of, periodograms
from engine.figures.signals import ChannelView
from engine.figures.types import Axis, Chart, HeatMap, Marker, Series
from engine.messages import Message
from engine.progress import Progress
from engine.tasks.vessel.auto.fusion import MatchedLines
from engine.tasks.vessel.features import line_frequencies_hz
from engine.tasks.vessel.measurements import DEMON_TOP_HZ, Demon, above_floor_db

LOFAR_TOP_HZ = 1220
LOFAR_LEVELS_DB = (0, 15)
_LOFAR, _ABOVE_FLOOR = Message("LOFAR"), Axis(Message("Above floor"), "dB", LOFAR_LEVELS_DB)
LONGEST_FRAME = 1 << 20  # samples; bounds the memory at very high rates

# The chart of lines reaches at least this far, and by these factors past the last marker and the peak.
LOWEST_DB = -8
LEAST_WIDTH_HZ = LOFAR_TOP_HZ / 2
WIDTH_MARGIN = 1.1
HEIGHT_MARGIN = 1.3
LEAST_SPEED_CHANGE = 1e-4  # a smaller one is none


def lofar(signal: Excerpt, progress: Progress) -> HeatMap:
    """A spectrogram in 1 Hz bins, each column less its running median, so that only lines stand out."""
    view = ChannelView(signal.channel, signal.sample_rate_hz)
    frame = round(min(signal.sample_rate_hz, LONGEST_FRAME))
    image = view.spectrogram(signal.start, signal.stop, progress, frame, LOFAR_TOP_HZ)
    return replace(
        image,
        title=_LOFAR,
        z=_ABOVE_FLOOR,
        values=above_floor_db(image.values.T).T,
    )


def lofar_row(samples: np.ndarray, sample_rate_hz: float) -> HeatMap:
    """One row of a running LOFAR display, from a second or more."""
    frame = round(min(sample_rate_hz, LONGEST_FRAME))
    bins = int(min(frame / 2, LOFAR_TOP_HZ * frame / sample_rate_hz)) + 1
    density = periodograms(frames_of(samples, frame), sample_rate_hz, bins=bins).mean(axis=0, keepdims=True)
    frequency = Axis(Message("Frequency"), "Hz", (0, (bins - 1) * sample_rate_hz / frame))
    return HeatMap(_LOFAR, frequency, Axis(""), _ABOVE_FLOOR, above_floor_db(decibels(density)))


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
