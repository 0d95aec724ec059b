"""The pictures of a capture, and what the paper's neural nets have learnt."""

from collections.abc import Sequence

import numpy as np

from engine.condition.state import State
from engine.data.examples import Example
from engine.dsp.spectrum import decibels
from engine.figures.types import SPECTRUM, Axis, Chart, Figure, HeatMap, Marker, Series, Span, class_scatter
from engine.learners.geometry import principal_components
from engine.learners.neural_net import NeuralNet
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.recordings.stream import sampled_features
from engine.progress import Progress
from engine.tasks.transmitter.measurements.analysis import Analysis
from engine.tasks.transmitter.measurements.cycle import Cycle, averaged_cycle
from engine.tasks.transmitter.measurements.kind import Kind
from engine.tasks.transmitter.measurements.mask import MaskTest
from engine.tasks.transmitter.measurements.symbols import symbols_in
from engine.tasks.transmitter.measurements.tones import ToneFit
from engine.tasks.transmitter.measurements.transfer import Transfer
from engine.tasks.transmitter.paper import SampleClassifier

STANDS_OUT = 25  # a line is marked above this many times the noise in one bin
# The spectrum shows at least this many harmonics, and reaches by this factor past the last of them or of the markers.
SHOWN_HARMONICS = 6
WIDTH_MARGIN = 1.15
SHOWN_RANGE_DB = 140
MOST_POINTS = 2000  # of a constellation

SHOWN_UNITS = 40
SHOWN_WINDOWS = 900


def capture_figures(analysis: Analysis) -> tuple[Figure, ...]:
    """The spectrum, and then each picture that suits the signal."""
    figures = [spectrum_chart(analysis)]
    if analysis.mask_test:
        figures.append(mask_chart(analysis, analysis.mask_test))
    if analysis.is_complex:
        figures.append(constellation(analysis))
    elif analysis.kind is Kind.TONES and analysis.lines.tones == 1:
        cycle = averaged_cycle(analysis.fitted_samples, analysis.span.sample_rate_hz, analysis.lines)
        figures.append(cycle_chart(cycle))
    if analysis.transfer:
        figures += transfer_charts(analysis.transfer)
    return tuple(figures)


def spectrum_chart(analysis: Analysis) -> Chart:
    """With the tones, products and spur named, or else with the channel and its neighbours."""
    spectrum, centre_hz = analysis.survey.spectrum, analysis.span.centre_hz
    level_db = decibels(spectrum.psd) + 20 * np.log10(analysis.scale)
    level_db = np.maximum(level_db, level_db.max() - SHOWN_RANGE_DB)
    markers: tuple[Marker, ...] = ()
    limits_hz, spans = None, []
    if analysis.kind is Kind.TONES:
        markers = _markers(analysis.lines, len(analysis.fitted_samples), centre_hz)
        if not analysis.is_complex:
            last_hz = max(SHOWN_HARMONICS * analysis.lines.lines_hz[0], *(marker.x for marker in markers))
            limits_hz = (0.0, min(spectrum.frequency_hz[-1], WIDTH_MARGIN * last_hz))
    if analysis.kind is Kind.MODULATED or analysis.radio.channel_bandwidth_hz:
        for side, text in ((-1, Message("lower channel")), (1, Message("upper channel"))):
            if analysis.survey.covers(band := analysis.channel.moved(side)):
                middle_hz = centre_hz + band.middle_hz
                spans.append(Span(middle_hz - band.width_hz / 2, middle_hz + band.width_hz / 2, text))
    return Chart(
        SPECTRUM,
        Axis(Message("Frequency"), "Hz", limits_hz),
        Axis(Message("Density"), "dB/Hz"),
        (Series("", centre_hz + spectrum.frequency_hz, level_db),),
        markers,
        spans=tuple(spans),
    )


def _markers(measured: ToneFit, samples: int, centre_hz: float) -> tuple[Marker, ...]:
    """The first tone, and every other line that stands out of the noise."""
    least_power = STANDS_OUT * 2 * measured.noise_power / samples
    markers = [
        Marker(centre_hz + float(hertz), line.symbol)
        for line, hertz, power in zip(measured.lines, measured.lines_hz, measured.powers, strict=True)
        if line == measured.lines[0] or power > least_power
    ]
    if measured.spur_power > least_power:
        markers.append(Marker(centre_hz + measured.spur_hz, Message("spur")))
    if measured.leak_power > least_power:
        markers.append(Marker(centre_hz, Message("leakage")))
    return tuple(markers)


def mask_chart(analysis: Analysis, test: MaskTest) -> Chart:
    """The spectrum under its mask, with the place of the least margin marked."""
    centre_hz = analysis.span.centre_hz
    frequency_hz, applies = centre_hz + test.frequency_hz, np.isfinite(test.allowed_db)
    margin = Message("margin {margin_db:.1f} dB", margin_db=test.margin_db)
    return Chart(
        Message("Mask"),
        Axis(Message("Frequency"), "Hz"),
        Axis(Message("Against the top"), "dB"),
        (
            Series(Message("spectrum"), frequency_hz, np.maximum(test.level_db, -SHOWN_RANGE_DB)),
            Series(Message("mask"), frequency_hz, np.where(applies, test.allowed_db, 0), "guide"),
        ),
        (Marker(centre_hz + test.worst_hz, margin, state=State.ALERT if test.margin_db <= 0 else None),),
    )


def constellation(analysis: Analysis) -> Chart:
    """The symbols where a symbol clock shows, and else the samples as they are."""
    symbols = symbols_in(analysis.fitted_samples) if analysis.kind is Kind.MODULATED else None
    points = (analysis.fitted_samples if symbols is None else symbols)[:MOST_POINTS]
    reach = WIDTH_MARGIN * float(np.abs([points.real, points.imag]).max())
    name = Message("samples") if symbols is None else Message("symbols")
    return Chart(
        Message("Constellation"),
        Axis("I", limits=(-reach, reach)),
        Axis("Q", limits=(-reach, reach)),
        (Series(name, points.real.copy(), points.imag.copy(), "points"),),
        is_to_scale=True,
    )


def transfer_charts(curves: Transfer) -> list[Chart]:
    """AM/AM and AM/PM."""
    drive, linear = Axis(Message("Drive amplitude")), abs(curves.small_signal_gain) * curves.drive
    amplitudes = (
        Series(Message("with no compression"), curves.drive, linear, "guide"),
        Series(Message("measured"), curves.drive, np.abs(curves.gains) * curves.drive),
    )
    phases = (Series("", curves.drive, curves.phases_deg),)
    return [
        Chart(Message("AM/AM"), drive, Axis(Message("Output amplitude")), amplitudes, legend="top left"),
        Chart(Message("AM/PM"), drive, Axis(Message("Phase shift"), "°"), phases),
    ]


def cycle_chart(cycle: Cycle) -> Chart:
    return Chart(
        Message("Averaged cycle"),
        Axis(Message("Phase"), "°", (0, 360)),
        Axis(Message("Amplitude")),
        (
            Series(Message("fitted sine"), cycle.degrees, cycle.sine, "guide"),
            Series(Message("mean of all cycles"), cycle.degrees, cycle.mean),
        ),
    )


def research(model: Model, examples: Sequence[Example], progress: Progress) -> tuple[Figure, ...]:
    """For a paper's method: its first layer, and some windows of `examples` as its last hidden layer sees them."""
    classifier = model.classifier
    if not isinstance(classifier, SampleClassifier):
        return ()
    layers = classifier.neural_net.layers
    strongest_units = layers[0].weight.T[np.argsort(layers[0].weight.std(0))[-SHOWN_UNITS:]]
    weights = HeatMap(
        Message("First-layer weights"),
        Axis(Message("Sample")),
        Axis(Message("Unit")),
        Axis(Message("Weight")),
        strongest_units,
    )
    features, labels = sampled_features(model.front_end, examples, progress, SHOWN_WINDOWS)
    if not len(features):
        return (weights,)
    points = principal_components(NeuralNet(layers[:-1])(classifier.scaler(features)), 2)
    return weights, class_scatter(Message("The last hidden layer's features"), points, labels)
