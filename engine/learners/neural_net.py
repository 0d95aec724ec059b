"""Dense networks as plain arrays. They are trained by `descent`, and run here with NumPy alone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from engine.core.parts import part

Activation = Literal["linear", "relu", "sigmoid"]


@part("layer")
class Layer:
    weight: np.ndarray  # (inputs, units)
    bias: np.ndarray
    activation: Activation

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        sums = rows @ self.weight
        sums += self.bias
        if self.activation == "relu":
            return np.maximum(sums, 0, out=sums)
        return sigmoid(sums) if self.activation == "sigmoid" else sums


@part("network")
class NeuralNet:
    layers: tuple[Layer, ...]

    @classmethod
    def random(
        cls, widths: Sequence[int], hidden: Activation, output: Activation, rng: np.random.Generator
    ) -> "NeuralNet":
        """Glorot's uniform start. `widths` runs from the inputs to the outputs."""
        layers = []
        for depth, (inputs, units) in enumerate(pairwise(widths), 2):
            weight = rng.uniform(-1, 1, (inputs, units)) * np.sqrt(6 / (inputs + units))
            activation = output if depth == len(widths) else hidden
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
        return NeuralNet(self.layers + following.layers)


@part("autoencoder")
class Autoencoder:
    encoder: NeuralNet
    decoder: NeuralNet

    def error(self, rows: np.ndarray) -> np.ndarray:
        """Each row's summed squared reconstruction error."""
        return np.square(self.decoder(self.encoder(rows)) - rows).sum(1)


def sigmoid(sums: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * sums)


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)
