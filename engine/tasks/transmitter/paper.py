"""The paper's method, `sae-dnn`, and its four baselines. All learn from the raw samples."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt
from engine.dsp.spectrum import decibels, periodograms
from engine.learners import settings as common
from engine.learners.geometry import Scaler
from engine.learners.neural_net import NeuralNet, softmax
from engine.learners.ranges import Ranges
from engine.model.interfaces import Extractor, TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.transmitter.capture import SHORTEST, SampledWindows, window_for

LEAST_CHANGE_DB = 3.0


class SoftmaxSettings(common.NetworkSettings):
    window: int = setting(512, "Window", "The number of inputs.", unit="samples", low=SHORTEST, high=8192)
    steps: int = common.steps(900)


class BackpropagationSettings(SoftmaxSettings):
    hidden: int = common.units(256)


class PretrainedSettings(BackpropagationSettings):
    pretraining_steps: int = common.steps(400, "Pretraining steps")
    sparsity_weight: float = common.sparsity_weight(0.5)
    activity: float = common.activity()


@part("transmitter.samples", by_value=True)
class RawSamples(SampledWindows):
    samples: int
    rate_hz: float

    @classmethod
    def of(cls, settings: SoftmaxSettings, signals: Sequence[Excerpt]) -> "RawSamples":
        return cls(*window_for(signals, settings.window))

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        return lambda windows: self.resampled(windows, sample_rate_hz)


@part("transmitter.network")
class SampleNetwork:
    """The paper has no `unknown`. Here a window is unknown if its levels lie outside those of the training data."""

    scaler: Scaler
    network: NeuralNet
    levels: Ranges
    threshold: float = 1.0

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        novelty = np.abs(self.levels.departures(_levels(features))).max(1)
        return softmax(self.network(self.scaler(features))), novelty


def _levels(windows: np.ndarray) -> np.ndarray:
    """The total power, and the spectrum's median and peak against it."""
    density = periodograms(windows, 1.0)
    total = density.mean(1, keepdims=True) + 1e-30
    return decibels(np.hstack([total, np.quantile(density, [0.5, 1], axis=1).T / total + 1e-8]))


def _fit(
    examples: TrainingSet,
    settings: SoftmaxSettings,
    rng: np.random.Generator,
    progress: Progress,
    *,
    frozen: bool = False,
    hidden_layers: int = 0,
) -> SampleNetwork:
    """An encoder if the settings ask for pretraining, `frozen` or not; then `hidden_layers` new ones; then softmax."""
    from engine.learners.autoencoder import Objective, pretrain
    from engine.learners.supervised import fit_classes

    scaler = Scaler.fit(examples.features)
    rows, encoder, hidden = scaler(examples.features), NeuralNet(()), getattr(settings, "hidden", 0)
    if isinstance(settings, PretrainedSettings):
        objective = Objective(settings.weight_decay, settings.sparsity_weight, settings.activity)
        schedule = settings.schedule(settings.pretraining_steps)
        encoder = pretrain(rows, [hidden], objective, schedule, rng, progress.portion(0, 0.45)).encoder
        progress = progress.portion(0.45, 1)
    inputs = encoder.outputs if encoder.layers else rows.shape[1]
    head = NeuralNet.random(
        (inputs, *[hidden] * hidden_layers, len(examples.roles)), "sigmoid", "linear", rng
    )
    fixed, tuned = (encoder, head) if frozen else (NeuralNet(()), encoder.then(head))
    schedule = settings.schedule(settings.steps)
    tuned = fit_classes(tuned, fixed(rows), examples.labels, schedule, rng, progress, settings.weight_decay)
    return SampleNetwork(scaler, fixed.then(tuned), Ranges.fit(_levels(examples.features), LEAST_CHANGE_DB))


METHODS = tuple(
    RecordingMethod(name, summary, settings, RawSamples.of, fit)
    for name, summary, settings, fit in (
        ("sae-dnn", "The paper's: a sparse autoencoder, fine-tuned.", PretrainedSettings, partial(_fit)),
        (
            "bp",
            "Baseline: the same network from a random start.",
            BackpropagationSettings,
            partial(_fit, hidden_layers=1),
        ),
        ("softmax", "Baseline: softmax on the samples.", SoftmaxSettings, partial(_fit)),
        (
            "sae-softmax",
            "Baseline: softmax on the frozen encoder.",
            PretrainedSettings,
            partial(_fit, frozen=True),
        ),
        (
            "sae-cascade",
            "Baseline: a network on the frozen encoder.",
            PretrainedSettings,
            partial(_fit, frozen=True, hidden_layers=1),
        ),
    )
)
