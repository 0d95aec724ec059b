"""Training a network on targets. Importing this module imports torch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from engine.learners.convolution import ConvolutionalNetwork, forward
from engine.learners.descent import Schedule, Trainable, minimise
from engine.learners.neural_net import NeuralNet
from engine.progress import Progress


def fit_classes(
    network: NeuralNet,
    rows: np.ndarray,
    labels: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    weight_decay: float = 0.0,
) -> NeuralNet:
    """Minimise the cross-entropy of the network's outputs, taken as logits."""

    def loss(
        networks: Sequence[Trainable], batch: Sequence[torch.Tensor], _: torch.Generator
    ) -> torch.Tensor:
        return cross_entropy(networks[0](batch[0]), batch[1])

    arrays = [rows, labels.astype(np.int64)]
    return minimise(
        [network], arrays, loss, schedule, rng, progress, curve="cross-entropy", weight_decay=weight_decay
    )[0]


def fit_values(
    network: NeuralNet,
    rows: np.ndarray,
    targets: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    weight_decay: float = 0.0,
) -> NeuralNet:
    """Minimise the mean squared error against `targets` (rows, outputs)."""

    def loss(
        networks: Sequence[Trainable], batch: Sequence[torch.Tensor], _: torch.Generator
    ) -> torch.Tensor:
        return torch.nn.functional.mse_loss(networks[0](batch[0]), batch[1])

    arrays = [rows, targets.astype(np.float32)]
    return minimise(
        [network], arrays, loss, schedule, rng, progress, curve="squared error", weight_decay=weight_decay
    )[0]


def fit_convolution(
    network: ConvolutionalNetwork,
    frames: np.ndarray,
    labels: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    weight_decay: float = 0.0,
) -> ConvolutionalNetwork:
    def loss(stages: Sequence[Trainable], batch: Sequence[torch.Tensor], _: torch.Generator) -> torch.Tensor:
        return cross_entropy(forward(stages, batch[0], torch.cat), batch[1])

    arrays = [frames, labels.astype(np.int64)]
    stages = minimise(
        network.stages,
        arrays,
        loss,
        schedule,
        rng,
        progress,
        curve="cross-entropy",
        weight_decay=weight_decay,
    )
    return ConvolutionalNetwork(tuple(stages))
