"""The marked spectrum and the averaged cycle of a capture, and what the paper's neural nets have learnt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.examples import Example, Excerpt
from engine.figures.types import Axis, Chart, Figure, HeatMap, Marker, Series, class_scatter
from engine.learners.geometry import principal_components
from engine.learners.neural_net import NeuralNet
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.recordings.pictures import spectrum_chart
from engine.pipelines.recordings.stream import sampled_features
from engine.progress import Progress
from engine.tasks.transmitter.measurements import Cycle, Measurements
from engine.tasks.transmitter.paper import SampleClassifier

STANDS_OUT = 25  # a line is marked above this many times the noise in one bin
BINS_BETWEEN_LINES = 16
LEAST_SPACING_HZ = 1e-9  # keeps the frame's length finite
SHORTEST_FRAME_SHARE = 0.25  # of the capture
# The spectrum shows at least this many harmonics, and reaches by this factor past the last of them or of the markers.
SHOWN_HARMONICS = 6
WIDTH_MARGIN = 1.15

SHOWN_UNITS = 40
SHOWN_WINDOWS = 900


def marked_spectrum(signal: Excerpt, measured: Measurements, progress: Progress) -> Chart:
    """The spectrum of the `signal` that was measured, with its tones, products and spur named."""
    samples, rate_hz, first_tone_hz = signal.stop - signal.start, signal.sample_rate_hz, measured.lines_hz[0]
    # Lines must stand apart, even if that takes the whole capture as one frame.
    spacing_hz = max(min(first_tone_hz, measured.spacing_hz), LEAST_SPACING_HZ)
    frame = int(np.clip(BINS_BETWEEN_LINES * rate_hz / spacing_hz, SHORTEST_FRAME_SHARE * samples, samples))
    spectrum = spectrum_chart(signal, progress, rate_hz / frame)
    markers = _markers(measured, samples)
    last_hz = max(SHOWN_HARMONICS * first_tone_hz, *(marker.x for marker in markers))
    axis = replace(spectrum.x, limits=(0, min(rate_hz / 2, WIDTH_MARGIN * last_hz)))
    return replace(spectrum, x=axis, markers=markers)


def _markers(measured: Measurements, samples: int) -> tuple[Marker, ...]:
    """The first tone, and every other line that stands out of the noise."""
    least_power = STANDS_OUT * 2 * measured.noise_power / samples
    markers = [
        Marker(float(hertz), line.symbol)
        for line, hertz, power in zip(measured.lines, measured.lines_hz, measured.powers, strict=True)
        if line == measured.lines[0] or power > least_power
    ]
    if measured.spur_power > least_power:
        markers.append(Marker(measured.spur_hz, Message("spur")))
    return tuple(markers)


def cycle_chart(cycle: Cycle, unit: str) -> Chart:
    """`unit` is that of the samples."""
    return Chart(
        Message("Averaged cycle"),
        Axis(Message("Phase"), "°", (0, 360)),
        Axis(Message("Amplitude"), unit),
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
