"""Training a neural net on targets. Importing this module imports torch.

Each function returns a trained copy of `net`. `weight_decay` is λ of the penalty λ/2 · Σw².
"""

from collections.abc import Sequence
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

    def loss(nets: Sequence[Trainable], batch: Sequence[torch.Tensor], _: torch.Generator) -> torch.Tensor:
        batch_rows, batch_labels = batch
        return cross_entropy(nets[0](batch_rows), batch_labels)

    arrays = [rows, labels.astype(np.int64)]
    (trained,) = minimise(
        [net], arrays, loss, schedule, rng, progress, curve=CLASS_CURVE, weight_decay=weight_decay
    )
    return trained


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

    def loss(nets: Sequence[Trainable], batch: Sequence[torch.Tensor], _: torch.Generator) -> torch.Tensor:
        batch_rows, batch_targets = batch
        return mse_loss(nets[0](batch_rows), batch_targets)

    arrays = [rows, targets.astype(np.float32)]
    (trained,) = minimise(
        [net], arrays, loss, schedule, rng, progress, curve=VALUE_CURVE, weight_decay=weight_decay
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
