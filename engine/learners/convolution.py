"""A small network that convolves along time, with frequency bands as its channels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.core.parts import part
from engine.learners.neural_net import NeuralNet

KERNEL, STRIDE = 3, 2


@part("convolutional-network")
class ConvolutionalNetwork:
    stages: tuple[
        NeuralNet, ...
    ]  # two convolutions, each a dense layer over neighbouring frames, and the head

    @classmethod
    def random(
        cls, bands: int, channels: int, outputs: int, rng: np.random.Generator
    ) -> "ConvolutionalNetwork":
        convolutions = (
            NeuralNet.random((KERNEL * inputs, channels), "relu", "relu", rng) for inputs in (bands, channels)
        )
        return cls((*convolutions, NeuralNet.random((channels, outputs), "linear", "linear", rng)))

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        return forward(self.stages, frames, np.concatenate)


def forward(stages: Sequence[Callable], frames: Any, join: Callable) -> Any:
    """From (rows, frames, bands) to logits. It runs on arrays or on tensors, given their `join`."""
    for stage in stages[:-1]:
        last = frames.shape[1] - KERNEL + 1
        patches = join([frames[:, offset : last + offset : STRIDE] for offset in range(KERNEL)], 2)
        frames = stage(patches.reshape(-1, patches.shape[2])).reshape(*patches.shape[:2], -1)
    return stages[-1](frames.mean(1))
