"""Evidence that any recording can give."""

import numpy as np

from engine.data.examples import Excerpt
from engine.figures.signals import ChannelView
from engine.figures.types import Axis, Chart, Evidence, Series
from engine.progress import Progress

NO_SIGNAL_EVIDENCE = Evidence(
    "The signal is flat, silent or blank: check the sensor, the cable and the channel."
)


def spectrum_chart(signal: Excerpt, progress: Progress, resolution_hz: float | None = None) -> Chart:
    view = ChannelView(signal.channel, signal.sample_rate_hz)
    return view.spectrum_figures(signal.start, signal.stop, resolution_hz, "Spectrum", progress.silent())[0]


def waveform_chart(signal: Excerpt, progress: Progress, columns: int = 1200) -> Chart:
    view = ChannelView(signal.channel, signal.sample_rate_hz)
    if signal.stop - signal.start < 1 << 22:
        trace = view.fine_trace(signal.start_s, signal.end_s, columns)
    else:
        trace = view.coarse_trace(view.pyramid(progress), signal.start_s, signal.end_s, columns)[0]
    outline = Series("", np.tile(trace.time_s, 2), np.append(trace.low, trace.high), "outline")
    low, high = trace.limits or (-1, 1)
    return Chart(
        "Waveform",
        Axis("Time", "s"),
        Axis("Amplitude", signal.channel.unit, (low, high + 0.15 * (high - low))),
        (outline,),
    )
