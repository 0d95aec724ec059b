"""Training the sparse autoencoder that three of the papers share. Importing this module imports torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy, mse_loss

from engine.learners.descent import Trainable, minimise
from engine.learners.neural_net import Autoencoder, NeuralNet
from engine.learners.schedule import Schedule
from engine.messages import Message
from engine.progress import Progress

ACTIVITY_MARGIN = 1e-6  # keeps a unit's mean off 0 and 1, where its divergence is infinite


@dataclass(frozen=True)
class Objective:
    """loss = (1 − relation) · (reconstruction + weight decay) + relation · likeness + β · Σ KL(ρ ‖ activity)."""

    weight_decay: float = 1e-4  # λ
    sparsity_weight: float = 0.0  # β
    activity: float = 0.05  # ρ: the mean activation that is asked of each unit
    masking: float = 0.0  # the share of inputs that is set to zero, for a denoising autoencoder
    relation: float = 0.0  # from 0 to 1: the weight on keeping the rows' likeness to one another

    def loss(
        self, nets: Sequence[Trainable], batch: Sequence[torch.Tensor], noise: torch.Generator
    ) -> torch.Tensor:
        """Of one batch, without the weight decay, which `minimise` adds. `nets` are the encoder and the decoder."""
        encoder, decoder = nets
        (clean,) = batch
        inputs = clean
        if self.masking:
            inputs = clean * (torch.rand(clean.shape, generator=noise, device=clean.device) >= self.masking)
        code = encoder(inputs)
        rebuilt = decoder(code)
        reconstruction_weight = (1 - self.relation) * 0.5 / len(clean)
        total = mse_loss(rebuilt, clean, reduction="sum") * reconstruction_weight
        if self.relation:
            total = total + self.relation * likeness_error(clean, rebuilt)
        if self.sparsity_weight:
            total = total + self.sparsity_weight * sparsity_error(code, self.activity)
        return total


def sparsity_error(code: torch.Tensor, activity: float) -> torch.Tensor:
    """Σ over the units of `code` (rows, units) of KL(activity ‖ the unit's mean over the rows).

    The divergence is computed as the cross-entropy less the entropy.
    """
    means = code.mean(0).clamp(ACTIVITY_MARGIN, 1 - ACTIVITY_MARGIN)
    entropy = -activity * np.log(activity) - (1 - activity) * np.log(1 - activity)
    return (
        binary_cross_entropy(means, torch.full_like(means, activity), reduction="sum") - len(means) * entropy
    )


def likeness_error(rows: torch.Tensor, rebuilt: torch.Tensor) -> torch.Tensor:
    """How much the rows' inner products change when they are rebuilt: |XX' − YY'|², per pair of rows and per input.

    It is computed as |X'X|² − 2·|X'Y|² + |Y'Y|², which is cheaper when there are more rows than inputs.
    """
    total = (
        (rows.T @ rows).square().sum()
        - 2 * (rows.T @ rebuilt).square().sum()
        + (rebuilt.T @ rebuilt).square().sum()
    )
    return total / (len(rows) ** 2 * rows.shape[1])


def pretrain(
    rows: np.ndarray,
    widths: Sequence[int],
    objective: Objective,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
) -> Autoencoder:
    """Train a stack greedily: each layer, with a sigmoid code, learns to rebuild the code below it.

    `widths` has the units of each layer, from the lowest up. Each layer is trained for the whole `schedule`.
    """
    encoder, decoder = NeuralNet(()), NeuralNet(())
    weight_decay = (1 - objective.relation) * objective.weight_decay
    for (depth, width), step in progress.each(list(enumerate(widths, 1))):
        inputs = rows.shape[1]
        untrained = (
            NeuralNet.random((inputs, width), "sigmoid", "sigmoid", rng),
            NeuralNet.random((width, inputs), "linear", "linear" if depth == 1 else "sigmoid", rng),
        )
        curve = (
            Message("autoencoder layer {depth}", depth=depth) if len(widths) > 1 else Message("autoencoder")
        )
        encoding, decoding = minimise(
            untrained, [rows], objective.loss, schedule, rng, step, curve=curve, weight_decay=weight_decay
        )
        encoder, decoder = encoder.then(encoding), decoding.then(decoder)
        if depth < len(widths):
            rows = encoding(rows)
    return Autoencoder(encoder, decoder)
