"""The paper's method, `sae-dnn`, and its four baselines. All learn from the raw samples."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from engine.core.parts import part
from engine.core.settings import setting
from engine.data.examples import Excerpt
from engine.dsp.spectrum import decibels, periodograms
from engine.learners import settings as common
from engine.learners.geometry import Scaler
from engine.learners.neural_net import NeuralNet, softmax
from engine.learners.ranges import Ranges
from engine.messages import Message
from engine.model.interfaces import TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.transmitter.features.windows import SHORTEST, RawSamples

LEAST_CHANGE_DB = 3.0  # a level's range is at least this much wider than in training
PRETRAINING_SHARE = 0.45  # of the progress bar
# These two keep the levels finite.
LEAST_POWER = 1e-30
LEAST_SHARE = 1e-8
NO_LAYERS = NeuralNet(())  # gives back its input


class SoftmaxSettings(common.NeuralNetSettings):
    window: int = setting(
        512,
        Message("Window"),
        Message("The number of inputs."),
        unit=Message("samples"),
        low=SHORTEST,
        high=8192,
    )
    steps: int = common.steps(900)


class BackpropagationSettings(SoftmaxSettings):
    hidden: int = common.units(256)


class PretrainedSettings(BackpropagationSettings):
    pretraining_steps: int = common.steps(400, Message("Pretraining steps"))
    sparsity_weight: float = common.sparsity_weight(0.5)
    activity: float = common.activity()


SettingsT = TypeVar("SettingsT", bound=SoftmaxSettings)


@part("transmitter.network", 2, renamed={"network": "neural_net"})
class SampleClassifier:
    """The paper has no `unknown`. Here a window is unknown if its levels lie outside those of the training data."""

    scaler: Scaler
    neural_net: NeuralNet
    levels: Ranges
    threshold: float = 1.0

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        novelty = np.abs(self.levels.departures(_levels_db(features))).max(1)
        return softmax(self.neural_net(self.scaler(features))), novelty


def _levels_db(windows: np.ndarray) -> np.ndarray:
    """(windows, 3): the total power, and the spectrum's median and peak against it."""
    density = periodograms(windows, 1.0)
    total = density.mean(1, keepdims=True) + LEAST_POWER
    return decibels(np.hstack([total, np.quantile(density, [0.5, 1], axis=1).T / total + LEAST_SHARE]))


def _fit(
    examples: TrainingSet,
    settings: SoftmaxSettings,
    rng: np.random.Generator,
    progress: Progress,
    *,
    freeze_encoder: bool = False,
    add_hidden_layer: bool = False,
) -> SampleClassifier:
    """A neural net of up to three stages: a pretrained encoder, a new hidden layer, and softmax.

    It has the encoder if the settings are those of pretraining. `freeze_encoder` keeps that as it was
    pretrained, while the rest learns the classes.
    """
    from engine.learners.autoencoder import Objective, pretrain
    from engine.learners.supervised import fit_classes

    scaler = Scaler.fit(examples.features)
    rows, encoder = scaler(examples.features), NO_LAYERS
    if isinstance(settings, PretrainedSettings):
        objective = Objective(settings.weight_decay, settings.sparsity_weight, settings.activity)
        schedule, step = settings.schedule(settings.pretraining_steps), progress.portion(0, PRETRAINING_SHARE)
        encoder = pretrain(rows, [settings.hidden], objective, schedule, rng, step).encoder
        progress = progress.portion(PRETRAINING_SHARE, 1)
    widths = [encoder.outputs if encoder.layers else rows.shape[1]]
    if add_hidden_layer:
        assert isinstance(settings, BackpropagationSettings)
        widths.append(settings.hidden)
    head = NeuralNet.random((*widths, len(examples.roles)), "sigmoid", "linear", rng)
    fixed, tuned = (encoder, head) if freeze_encoder else (NO_LAYERS, encoder.then(head))
    schedule = settings.schedule(settings.steps)
    tuned = fit_classes(tuned, fixed(rows), examples.labels, schedule, rng, progress, settings.weight_decay)
    levels = Ranges.fit(_levels_db(examples.features), LEAST_CHANGE_DB)
    return SampleClassifier(scaler, fixed.then(tuned), levels)


def _front_end(settings: SoftmaxSettings, signals: Sequence[Excerpt]) -> RawSamples:
    return RawSamples.for_signals(signals, settings.window)


def _method(
    name: str,
    summary: Message,
    settings: type[SettingsT],
    fit: Callable[[TrainingSet, SettingsT, np.random.Generator, Progress], SampleClassifier],
) -> RecordingMethod[SettingsT, SampleClassifier]:
    return RecordingMethod(name, summary, settings, _front_end, fit, learns_from_crops=True)


METHODS = (
    _method("sae-dnn", Message("The paper's: a sparse autoencoder, fine-tuned."), PretrainedSettings, _fit),
    _method(
        "bp",
        Message("Baseline: the same neural net from a random start."),
        BackpropagationSettings,
        partial(_fit, add_hidden_layer=True),
    ),
    _method("softmax", Message("Baseline: softmax on the samples."), SoftmaxSettings, _fit),
    _method(
        "sae-softmax",
        Message("Baseline: softmax on the frozen encoder."),
        PretrainedSettings,
        partial(_fit, freeze_encoder=True),
    ),
    _method(
        "sae-cascade",
        Message("Baseline: a neural net on the frozen encoder."),
        PretrainedSettings,
        partial(_fit, freeze_encoder=True, add_hidden_layer=True),
    ),
)
