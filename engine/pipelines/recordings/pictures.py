"""Evidence that any recording can give."""

import numpy as np

from engine.data.examples import Excerpt
from engine.figures.signals import ChannelView
from engine.figures.types import Axis, Chart, Evidence, Series
from engine.messages import Message
from engine.progress import Progress

NO_SIGNAL_EVIDENCE = Evidence(
    Message("The signal is flat, silent or blank: check the sensor, the cable and the channel.")
)
MOST_SAMPLES_READ_WHOLE = 1 << 22  # a longer waveform is drawn from its min/max pyramid
HEADROOM = 0.15  # of a waveform's range, left free above it for the verdicts


def spectrum_chart(signal: Excerpt, progress: Progress, resolution_hz: float | None = None) -> Chart:
    """The Welch spectrum, with bins `resolution_hz` wide or of the usual width."""
    view = ChannelView(signal.channel, signal.sample_rate_hz)
    return view.spectrum_chart(signal.start, signal.stop, resolution_hz, progress.silent())


def waveform_chart(signal: Excerpt, progress: Progress, columns: int = 1200) -> Chart:
    """The outline of the signal: its lowest and highest sample in each of so many columns of pixels."""
    view = ChannelView(signal.channel, signal.sample_rate_hz)
    if signal.stop - signal.start < MOST_SAMPLES_READ_WHOLE:
        trace = view.fine_trace(signal.start_s, signal.end_s, columns)
    else:
        trace = view.coarse_trace(view.pyramid(progress), signal.start_s, signal.end_s, columns)[0]
    outline = Series("", np.tile(trace.time_s, 2), np.append(trace.low, trace.high), "outline")
    low, high = trace.limits or (-1, 1)
    return Chart(
        Message("Waveform"),
        Axis(Message("Time"), "s"),
        Axis(trace.quantity_name, signal.channel.unit, (low, high + HEADROOM * (high - low))),
        trace.series() if trace.quadrature else (outline,),
    )
