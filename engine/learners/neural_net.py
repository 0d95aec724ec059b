"""Dense neural nets as plain arrays. They are trained by `descent`, and run here with NumPy alone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from engine.core.parts import part

Activation = Literal["linear", "relu", "sigmoid"]


@part("layer")
class Layer:
    """A fully connected layer, from (rows, inputs) to (rows, units)."""

    weight: np.ndarray  # (inputs, units)
    bias: np.ndarray  # (units,)
    activation: Activation

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        sums = rows @ self.weight
        sums += self.bias
        if self.activation == "relu":
            return np.maximum(sums, 0, out=sums)
        return sigmoid(sums) if self.activation == "sigmoid" else sums


@part("network")
class NeuralNet:
    """Layers one after another. With none, it gives back its input."""

    layers: tuple[Layer, ...]

    @classmethod
    def random(
        cls, widths: Sequence[int], hidden: Activation, output: Activation, rng: np.random.Generator
    ) -> "NeuralNet":
        """Untrained, with Glorot and Bengio's (2010) uniform weights.

        `widths` runs from the inputs to the outputs. `output` is the last layer's activation, and `hidden` the others'.
        """
        layers, last_depth = [], len(widths) - 1
        for depth, (inputs, units) in enumerate(pairwise(widths), 1):
            weight = rng.uniform(-1, 1, (inputs, units)) * np.sqrt(6 / (inputs + units))
            activation = output if depth == last_depth else hidden
            layers.append(Layer(weight.astype(np.float32), np.zeros(units, np.float32), activation))
        return cls(tuple(layers))

    @property
    def outputs(self) -> int:
        return len(self.layers[-1].bias)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        for layer in self.layers:
            rows = layer(rows)
        return rows

    def then(self, following: "NeuralNet") -> "NeuralNet":
        """The neural net that feeds this one's outputs to `following`."""
        return NeuralNet(self.layers + following.layers)


@part("autoencoder")
class Autoencoder:
    encoder: NeuralNet
    decoder: NeuralNet

    def error(self, rows: np.ndarray) -> np.ndarray:
        """Each row's summed squared reconstruction error."""
        return np.square(self.decoder(self.encoder(rows)) - rows).sum(1)


def sigmoid(sums: np.ndarray) -> np.ndarray:
    """The logistic function, by way of tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * sums)


def softmax(logits: np.ndarray) -> np.ndarray:
    """From logits (rows, classes) to probabilities that sum to one in each row."""
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)
