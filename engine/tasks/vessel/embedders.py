"""The two networks that turn a segment of sound into an embedding: the paper's, and a convolutional one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Literal

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt
from engine.dsp.spectrum import band_means, decibels, frames_of, mel_edges_hz, periodograms, welch
from engine.errors import InputError
from engine.evaluation.splits import held_out
from engine.learners import settings as common
from engine.learners.convolution import ConvolutionalNetwork
from engine.learners.geometry import Scaler
from engine.learners.neural_net import NeuralNet, softmax
from engine.model.interfaces import Extractor, TrainingSet
from engine.progress import Progress
from engine.tasks.vessel.features import LOWEST_HZ, WINDOW_S

STARTS_HZ, WIDTHS_HZ = (1, 21, 41, 81, 101), (300, 600, 900, 1200, 1500)
MEL_BANDS, MEL_FRAME_S = 64, 0.25


class CentreSettings(common.NetworkSettings):
    similarity: Literal["cosine", "dice", "euclidean", "manhattan"] = setting(
        "cosine", "Similarity", "How a segment is compared with a centre."
    )
    steps: int = common.steps(300)
    learning_rate: float = common.learning_rate(0.001)


class PaperSettings(CentreSettings):
    start_hz: int = setting(21, "Band start", "The lowest bin.", unit="Hz", low=1, high=20_000)
    width_hz: int = setting(1200, "Band width", "The number of 1 Hz bins.", unit="Hz", low=10, high=8000)
    search_band: bool = setting(
        False, "Search the band", "Try the paper's 25 bands, and take the best. Slow."
    )
    scale: Literal["decibels", "linear"] = setting(
        "decibels", "Scale", "Of the spectrum, before it is normalised."
    )
    hidden: int = common.units(256, "First hidden layer")
    confidence: float = setting(
        0.95, "Confidence", "Segments named rightly above this keep their labels.", low=0, high=1
    )


@part("vessel.welch", by_value=True)
class WelchSpectrum:
    """Five 1 s Hamming frames at half overlap, in 1 Hz bins."""

    band_hz: float
    window_s: float = WINDOW_S
    hop_s: float = WINDOW_S
    past_s: float = 0.0

    @classmethod
    def of(cls, settings: PaperSettings, signals: Sequence[Excerpt]) -> "WelchSpectrum":
        searched = STARTS_HZ[-1] + WIDTHS_HZ[-1]
        return cls((searched if settings.search_band else settings.start_hz + settings.width_hz) - 1)

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        return lambda windows: welch(
            windows, sample_rate_hz, round(sample_rate_hz), "hamming", int(self.band_hz) + 1
        )


@part("vessel.spectrum-network")
class SpectrumNetwork:
    """The paper's network. Its logits are the embedding."""

    start_hz: int
    width_hz: int
    linear: bool
    network: NeuralNet
    losses: np.ndarray  # of the band search, by start and width; empty if there was none

    def inputs(self, features: np.ndarray) -> np.ndarray:
        band = features[:, self.start_hz : self.start_hz + self.width_hz]
        band = band if self.linear else decibels(band)
        band = band - band.mean(1, keepdims=True)
        return band / np.maximum(np.abs(band).max(1, keepdims=True), 1e-37)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.network(self.inputs(features))


def fit_spectrum_network(
    examples: TrainingSet, settings: PaperSettings, rng: np.random.Generator, progress: Progress
) -> SpectrumNetwork:
    from engine.learners.supervised import fit_classes

    bare = SpectrumNetwork(
        settings.start_hz, settings.width_hz, settings.scale == "linear", NeuralNet(()), np.empty(0)
    )
    if len(examples.roles) == 1:  # there is nothing to tell apart, so the spectrum itself is the embedding
        return bare
    widths = (
        settings.width_hz,
        *(max(2, settings.hidden // share) for share in (1, 2, 4)),
        len(examples.roles),
    )
    start, schedule = NeuralNet.random(widths, "relu", "linear", rng), settings.schedule(settings.steps)
    rows = bare.inputs(examples.features)
    return replace(
        bare,
        network=fit_classes(start, rows, examples.labels, schedule, rng, progress, settings.weight_decay),
    )


def search_band(
    examples: TrainingSet, settings: PaperSettings, rng: np.random.Generator, progress: Progress
) -> tuple[PaperSettings, np.ndarray]:
    """The settings with the band of least validation loss, and every band's loss."""
    held = held_out(examples.labels, examples.groups, 0.25, rng)
    if not held.any():
        raise InputError("The band search needs at least two segments of some vessel.")
    bands = [
        settings.changed(start_hz=start, width_hz=width) for start, width in product(STARTS_HZ, WIDTHS_HZ)
    ]
    losses = []
    for band, step in progress.each(bands):
        network = fit_spectrum_network(examples[~held], band, rng, replace(step, on_loss=None))
        right = softmax(network(examples.features[held]))[np.arange(held.sum()), examples.labels[held]]
        losses.append(-np.log(right + 1e-9).mean())
    return bands[int(np.argmin(losses))], np.reshape(losses, (len(STARTS_HZ), len(WIDTHS_HZ)))


@part("vessel.log-mel-frames", by_value=True)
class LogMelFrames:
    band_hz: float
    window_s: float = WINDOW_S
    hop_s: float = WINDOW_S / 2
    past_s: float = 0.0

    @classmethod
    def of(cls, settings: Settings, signals: Sequence[Excerpt]) -> "LogMelFrames":
        return cls(max(200, min(4000, *(signal.sample_rate_hz / 2 for signal in signals))))

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        length, count = 2 * int(MEL_FRAME_S * sample_rate_hz / 2), round(2 * self.window_s / MEL_FRAME_S) - 1
        edges_hz = mel_edges_hz(LOWEST_HZ, self.band_hz, MEL_BANDS)

        def extract(windows: np.ndarray) -> np.ndarray:
            spectra = periodograms(
                frames_of(windows, length)[:, :count],
                sample_rate_hz,
                bins=int(self.band_hz * MEL_FRAME_S) + 2,
            )
            level = decibels(band_means(spectra, sample_rate_hz / length, edges_hz)).reshape(len(windows), -1)
            return level - level.mean(1, keepdims=True)

        return extract


@part("vessel.frame-network")
class FrameNetwork:
    scaler: Scaler
    network: ConvolutionalNetwork | None

    def __call__(self, features: np.ndarray) -> np.ndarray:
        frames = features.reshape(len(features), -1, MEL_BANDS)
        return self.network(self.scaler(frames)) if self.network else frames.mean(1)


def fit_frame_network(
    examples: TrainingSet, settings: CentreSettings, rng: np.random.Generator, progress: Progress
) -> FrameNetwork:
    from engine.learners.supervised import fit_convolution

    frames = examples.features.reshape(len(examples.features), -1, MEL_BANDS)
    scaler = Scaler.fit(frames.reshape(-1, MEL_BANDS))
    if len(examples.roles) == 1:
        return FrameNetwork(scaler, None)
    start = ConvolutionalNetwork.random(MEL_BANDS, 48, len(examples.roles), rng)
    schedule = settings.schedule(settings.steps)
    return FrameNetwork(
        scaler,
        fit_convolution(
            start, scaler(frames), examples.labels, schedule, rng, progress, settings.weight_decay
        ),
    )
