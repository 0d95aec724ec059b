"""The sparse autoencoder that three of the papers share. Importing this module imports torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from engine.learners.descent import Schedule, Trainable, minimise
from engine.learners.neural_net import Autoencoder, NeuralNet
from engine.progress import Progress


@dataclass(frozen=True)
class Objective:
    """loss = (1 − relation) · (reconstruction + weight decay) + relation · likeness + β · Σ KL(ρ ‖ activity)."""

    weight_decay: float = 1e-4
    sparsity_weight: float = 0.0  # β
    activity: float = 0.05  # ρ
    masking: float = 0.0  # the share of inputs that is set to zero
    relation: float = 0.0

    def loss(
        self, networks: Sequence[Trainable], batch: Sequence[torch.Tensor], noise: torch.Generator
    ) -> torch.Tensor:
        (encoder, decoder), (clean,) = networks, batch
        seen = clean
        if self.masking:
            seen = clean * (torch.rand(clean.shape, generator=noise, device=clean.device) >= self.masking)
        code = encoder(seen)
        rebuilt = decoder(code)
        scale = (1 - self.relation) * 0.5 / len(clean)
        total = torch.nn.functional.mse_loss(rebuilt, clean, reduction="sum") * scale
        if self.relation:
            total = total + self.relation * likeness_error(clean, rebuilt)
        if self.sparsity_weight:
            total = total + self.sparsity_weight * sparsity_error(code, self.activity)
        return total


def sparsity_error(code: torch.Tensor, activity: float) -> torch.Tensor:
    """Σ over units of KL(activity ‖ the unit's mean over the batch)."""
    mean = code.mean(0).clamp(1e-6, 1 - 1e-6)
    entropy = -activity * np.log(activity) - (1 - activity) * np.log(1 - activity)
    wanted = torch.full_like(mean, activity)
    return torch.nn.functional.binary_cross_entropy(mean, wanted, reduction="sum") - len(mean) * entropy


def likeness_error(rows: torch.Tensor, rebuilt: torch.Tensor) -> torch.Tensor:
    """|XX' − YY'|² per pair of rows and per input, through the products that are cheaper for wide batches."""
    squared = (rows.T @ rows).square().sum() - 2 * (rows.T @ rebuilt).square().sum()
    return (squared + (rebuilt.T @ rebuilt).square().sum()) / (len(rows) ** 2 * rows.shape[1])


def pretrain(
    rows: np.ndarray,
    widths: Sequence[int],
    objective: Objective,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
) -> Autoencoder:
    """Train a stack greedily: each layer, with a sigmoid code, learns to rebuild the code below it."""
    encoder, decoder = NeuralNet(()), NeuralNet(())
    for (depth, width), step in progress.each(list(enumerate(widths, 1))):
        inputs = rows.shape[1]
        start = (
            NeuralNet.random((inputs, width), "sigmoid", "sigmoid", rng),
            NeuralNet.random((width, inputs), "linear", "linear" if depth == 1 else "sigmoid", rng),
        )
        curve = f"autoencoder layer {depth}" if len(widths) > 1 else "autoencoder"
        decay = (1 - objective.relation) * objective.weight_decay
        up, down = minimise(
            start, [rows], objective.loss, schedule, rng, step, curve=curve, weight_decay=decay
        )
        encoder, decoder = encoder.then(up), down.then(decoder)
        rows = up(rows) if depth < len(widths) else rows
    return Autoencoder(encoder, decoder)
