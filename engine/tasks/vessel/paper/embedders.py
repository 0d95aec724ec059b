"""The two neural nets that turn a segment of sound into an embedding: the paper's, and a convolutional one."""

from dataclasses import replace
from itertools import product

import numpy as np

from engine.core.parts import part
from engine.dsp.spectrum import decibels
from engine.errors import InputError
from engine.evaluation.splits import held_out
from engine.learners.convolution import ConvolutionalNet
from engine.learners.geometry import Scaler
from engine.learners.neural_net import NeuralNet, softmax
from engine.messages import Message
from engine.model.interfaces import TrainingSet
from engine.progress import Progress
from engine.tasks.vessel.features import MEL_BANDS
from engine.tasks.vessel.paper.settings import CentreSettings, PaperSettings

# The bands that the paper tries: each start with each width.
STARTS_HZ = (1, 21, 41, 81, 101)
WIDTHS_HZ = (300, 600, 900, 1200, 1500)
VALIDATION_SHARE = 0.25  # of the rows, held out to compare the bands
LEAST_PROBABILITY = 1e-9  # keeps a loss finite
LEAST_PEAK = 1e-37  # near the smallest float32; keeps a flat spectrum finite
HIDDEN_DIVISORS = (1, 2, 4)  # each hidden layer is half as wide as the one before
CONVOLUTION_CHANNELS = 48


@part("vessel.spectrum-network", 2, renamed={"network": "neural_net"})
class SpectrumEmbedder:
    """The paper's neural net, on one band of a `WelchSpectrum`. Its logits are the embedding."""

    start_hz: int
    width_hz: int
    linear: bool  # whether it takes powers, and not decibels
    neural_net: NeuralNet
    losses: np.ndarray  # of the band search, by start and width; empty if there was none

    def inputs(self, features: np.ndarray) -> np.ndarray:
        """Each row's band, less its mean and scaled to a peak of 1."""
        band = features[:, self.start_hz : self.start_hz + self.width_hz]
        band = band if self.linear else decibels(band)
        band = band - band.mean(1, keepdims=True)
        return band / np.maximum(np.abs(band).max(1, keepdims=True), LEAST_PEAK)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.neural_net(self.inputs(features))


@part("vessel.frame-network", 2, renamed={"network": "neural_net"})
class FrameEmbedder:
    """A convolutional neural net on `LogMelFrames`. A model of one class has none, and uses the mean frame."""

    scaler: Scaler
    neural_net: ConvolutionalNet | None

    def __call__(self, features: np.ndarray) -> np.ndarray:
        frames = features.reshape(len(features), -1, MEL_BANDS)
        return self.neural_net(self.scaler(frames)) if self.neural_net else frames.mean(1)


Embedder = SpectrumEmbedder | FrameEmbedder


def fit_spectrum_embedder(
    examples: TrainingSet, settings: PaperSettings, rng: np.random.Generator, progress: Progress
) -> SpectrumEmbedder:
    """Train it to tell the examples' classes apart."""
    from engine.learners.supervised import fit_classes

    untrained = SpectrumEmbedder(
        settings.start_hz, settings.width_hz, settings.scale == "linear", NeuralNet(()), np.empty(0)
    )
    if len(examples.roles) == 1:  # there is nothing to tell apart, so the spectrum itself is the embedding
        return untrained
    hidden = [max(2, settings.hidden // divisor) for divisor in HIDDEN_DIVISORS]
    start = NeuralNet.random((settings.width_hz, *hidden, len(examples.roles)), "relu", "linear", rng)
    rows, schedule = untrained.inputs(examples.features), settings.schedule(settings.steps)
    trained = fit_classes(start, rows, examples.labels, schedule, rng, progress, settings.weight_decay)
    return replace(untrained, neural_net=trained)


def search_band(
    examples: TrainingSet, settings: PaperSettings, rng: np.random.Generator, progress: Progress
) -> tuple[PaperSettings, np.ndarray]:
    """The settings with the band of least validation loss, and every band's loss (starts, widths)."""
    is_held_out = held_out(examples.labels, examples.groups, VALIDATION_SHARE, rng)
    if not is_held_out.any():
        raise InputError(Message("The band search needs at least two segments of some vessel."))
    taught, checked = examples[~is_held_out], examples[is_held_out]
    bands = [
        settings.changed(start_hz=start, width_hz=width) for start, width in product(STARTS_HZ, WIDTHS_HZ)
    ]
    losses = []
    for band, step in progress.each(bands):
        embedder = fit_spectrum_embedder(taught, band, rng, replace(step, on_loss=None))
        of_true_class = softmax(embedder(checked.features))[np.arange(len(checked.labels)), checked.labels]
        losses.append(-np.log(of_true_class + LEAST_PROBABILITY).mean())
    return bands[int(np.argmin(losses))], np.reshape(losses, (len(STARTS_HZ), len(WIDTHS_HZ)))


def fit_frame_embedder(
    examples: TrainingSet, settings: CentreSettings, rng: np.random.Generator, progress: Progress
) -> FrameEmbedder:
    """Train it to tell the examples' classes apart."""
    from engine.learners.supervised import fit_convolution

    frames = examples.features.reshape(len(examples.features), -1, MEL_BANDS)
    scaler = Scaler.fit(frames.reshape(-1, MEL_BANDS))
    if len(examples.roles) == 1:
        return FrameEmbedder(scaler, None)
    start = ConvolutionalNet.random(MEL_BANDS, CONVOLUTION_CHANNELS, len(examples.roles), rng)
    schedule = settings.schedule(settings.steps)
    trained = fit_convolution(
        start, scaler(frames), examples.labels, schedule, rng, progress, settings.weight_decay
    )
    return FrameEmbedder(scaler, trained)
