"""Training a neural net on targets. Importing this module imports torch.

Each function returns a trained copy of `net`. `weight_decay` is λ of the penalty λ/2 · Σw².
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import cross_entropy, mse_loss

from engine.learners.convolution import ConvolutionalNet
from engine.learners.descent import Trainable, minimise
from engine.learners.neural_net import NeuralNet
from engine.learners.schedule import Schedule
from engine.messages import Message
from engine.progress import Progress

CLASS_CURVE = Message("cross-entropy")
VALUE_CURVE = Message("squared error")


def fit_classes(
    net: NeuralNet,
    rows: np.ndarray,
    labels: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    weight_decay: float = 0.0,
) -> NeuralNet:
    """Minimise the cross-entropy of the outputs, taken as logits, against the class codes in `labels`."""
    arrays = [rows, labels.astype(np.int64)]
    return _fit(net, arrays, cross_entropy, schedule, rng, progress, CLASS_CURVE, weight_decay)


def fit_values(
    net: NeuralNet,
    rows: np.ndarray,
    targets: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    weight_decay: float = 0.0,
) -> NeuralNet:
    """Minimise the mean squared error against `targets` (rows, outputs)."""
    arrays = [rows, targets.astype(np.float32)]
    return _fit(net, arrays, mse_loss, schedule, rng, progress, VALUE_CURVE, weight_decay)


def _fit(
    net: NeuralNet,
    arrays: list[np.ndarray],
    error: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    curve: str,
    weight_decay: float,
) -> NeuralNet:
    """Minimise the `error` of the outputs. `arrays` are the rows, and what the outputs should be."""

    def loss(nets: Sequence[Trainable], batch: Sequence[torch.Tensor], _: torch.Generator) -> torch.Tensor:
        batch_rows, wanted = batch
        return error(nets[0](batch_rows), wanted)

    (trained,) = minimise(
        [net], arrays, loss, schedule, rng, progress, curve=curve, weight_decay=weight_decay
    )
    return trained


def fit_convolution(
    net: ConvolutionalNet,
    frames: np.ndarray,
    labels: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    weight_decay: float = 0.0,
) -> ConvolutionalNet:
    """As `fit_classes`, for `frames` (rows, frames, bands)."""

    def loss(stages: Sequence[Trainable], batch: Sequence[torch.Tensor], _: torch.Generator) -> torch.Tensor:
        batch_frames, batch_labels = batch
        return cross_entropy(net.forward(stages, batch_frames, torch.cat), batch_labels)

    arrays = [frames, labels.astype(np.int64)]
    stages = minimise(
        net.stages, arrays, loss, schedule, rng, progress, curve=CLASS_CURVE, weight_decay=weight_decay
    )
    return replace(net, stages=tuple(stages))
