"""Evidence that any recording can give."""

from engine.data.examples import Signal
from engine.evidence import Chart, Evidence
from engine.progress import Progress
from engine.views import ChannelView

NO_SIGNAL_EVIDENCE = Evidence(
    "The signal is flat, silent or blank: check the sensor, the cable and the channel."
)


def spectrum_chart(signal: Signal, progress: Progress, resolution_hz: float | None = None) -> Chart:
    view = ChannelView(signal.channel, signal.sample_rate_hz)
    return view.spectrum_figures(signal.start, signal.stop, resolution_hz, "Spectrum", progress.silent())[0]
