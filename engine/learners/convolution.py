"""A small neural net that convolves along time, with frequency bands as its channels."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from engine.core.parts import part
from engine.learners.neural_net import NeuralNet

if TYPE_CHECKING:
    import torch

KERNEL_FRAMES = 3  # the neighbouring frames that a convolution sees
STRIDE_FRAMES = 2  # so each convolution halves the number of frames

ArrayT = TypeVar("ArrayT", np.ndarray, "torch.Tensor")


@part("convolutional-network", 2)
class ConvolutionalNet:
    """Two convolutions, each a dense layer over neighbouring frames; then a mean over time, and a linear head."""

    stages: tuple[NeuralNet, ...]  # the convolutions, and last the head
    kernel_frames: int = 3  # the defaults are those of version 1, which did not store them
    stride_frames: int = 2

    @classmethod
    def random(cls, bands: int, channels: int, outputs: int, rng: np.random.Generator) -> "ConvolutionalNet":
        """Untrained, for frames of so many `bands`. Each convolution puts out so many `channels`."""
        first = NeuralNet.random((KERNEL_FRAMES * bands, channels), "relu", "relu", rng)
        second = NeuralNet.random((KERNEL_FRAMES * channels, channels), "relu", "relu", rng)
        head = NeuralNet.random((channels, outputs), "linear", "linear", rng)
        return cls((first, second, head), KERNEL_FRAMES, STRIDE_FRAMES)

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        """From (rows, frames, bands) to logits (rows, outputs)."""
        return self.forward(self.stages, frames, np.concatenate)

    def forward(
        self,
        stages: Sequence[Callable[[ArrayT], ArrayT]],
        frames: ArrayT,
        concatenate: Callable[[list[ArrayT], int], ArrayT],
    ) -> ArrayT:
        """The one forward pass, for prediction on arrays and for training on tensors.

        `stages` are this net's, or their trainable copies. `concatenate` is NumPy's or torch's.
        """
        for convolution in stages[:-1]:
            span = frames.shape[1] - self.kernel_frames + 1
            shifted = [
                frames[:, shift : shift + span : self.stride_frames] for shift in range(self.kernel_frames)
            ]
            patches = concatenate(shifted, 2)
            rows, positions, inputs = patches.shape
            outputs = convolution(patches.reshape(-1, inputs))
            frames = outputs.reshape(rows, positions, -1)
        head = stages[-1]
        return head(frames.mean(1))
