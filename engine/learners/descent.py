"""The one torch training loop: seeded, cancellable, and on CUDA where that pays.

Importing this module imports torch, which takes a second or two. Import it where training starts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.optim.adam import adam

from engine.core.threads import CORES
from engine.errors import InputError
from engine.learners.neural_net import Layer, NeuralNet
from engine.progress import Progress

# Multiplications in one batch's forward pass, above which more hardware outweighs its overhead.
WORTH_THREADS = 4e6
WORTH_CUDA = 1e8
CURVE_POINTS = 60
_ACTIVATIONS = {"linear": lambda sums: sums, "relu": torch.relu, "sigmoid": torch.sigmoid}


@dataclass(frozen=True, eq=False)
class Schedule:
    steps: int
    batch: int
    learning_rate: float
    rows: np.ndarray | None = None  # those to draw from, each as often as it is listed; by default all, once
    plain: bool = False  # gradient descent with none of Adam's memory
    masked: bool = False  # weights that start at zero stay there


class Trainable:
    """A network's arrays as tensors that take gradients."""

    def __init__(self, network: NeuralNet, device: torch.device) -> None:
        self._network = network
        self.weights = [
            torch.tensor(layer.weight, device=device, requires_grad=True) for layer in network.layers
        ]
        self.biases = [
            torch.tensor(layer.bias, device=device, requires_grad=True) for layer in network.layers
        ]

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        for layer, weight, bias in zip(self._network.layers, self.weights, self.biases, strict=True):
            rows = _ACTIVATIONS[layer.activation](torch.addmm(bias, rows, weight))
        return rows

    def frozen(self) -> NeuralNet:
        arrays = ([tensor.detach().cpu().numpy() for tensor in kind] for kind in (self.weights, self.biases))
        activations = (layer.activation for layer in self._network.layers)
        return NeuralNet(tuple(map(Layer, *arrays, activations)))


# The loss of one batch, from the networks, the batch's share of each array, and a source of noise.
Loss = Callable[[Sequence[Trainable], Sequence[torch.Tensor], torch.Generator], torch.Tensor]


def minimise(
    networks: Sequence[NeuralNet],
    arrays: Sequence[np.ndarray],
    loss: Loss,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    *,
    curve: str,
    weight_decay: float = 0.0,
) -> list[NeuralNet]:
    """Train the networks on shuffled batches of the rows of `arrays`, by Adam with a falling rate.

    `weight_decay` is λ of the penalty λ/2 · Σw², applied through its gradient.
    """
    rows = np.arange(len(arrays[0])) if schedule.rows is None else schedule.rows
    batch = min(schedule.batch, len(rows))
    device = _device(batch * sum(layer.weight.size for network in networks for layer in network.layers))
    trainables = [Trainable(network, device) for network in networks]
    weights = [weight for trainable in trainables for weight in trainable.weights]
    masks = [weight.detach() != 0 for weight in weights] if schedule.masked else []
    optimiser = _Adam(weights + [bias for trainable in trainables for bias in trainable.biases])
    tensors = [torch.as_tensor(np.require(array, requirements=("C", "W")), device=device) for array in arrays]
    noise = torch.Generator(device).manual_seed(int(rng.integers(2**31)))
    batches_per_epoch = len(rows) // batch
    recent: list[torch.Tensor] = []
    for step in range(schedule.steps):
        progress.check()
        if step % batches_per_epoch == 0:
            order = torch.as_tensor(rng.permutation(rows), device=device)
        chosen = order.narrow(0, step % batches_per_epoch * batch, batch)
        value = loss(trainables, [tensor.index_select(0, chosen) for tensor in tensors], noise)
        gradients = list(torch.autograd.grad(value, optimiser.parameters))
        with torch.no_grad():
            for weight, gradient in zip(weights if weight_decay else (), gradients, strict=False):
                gradient.add_(weight, alpha=weight_decay)
            for mask, gradient in zip(masks, gradients, strict=False):
                gradient.mul_(mask)
            rate = schedule.learning_rate * min(1.0, 3 * (1 - step / schedule.steps))
            (optimiser.plain_step if schedule.plain else optimiser.step)(gradients, rate)
        recent.append(value.detach())
        if len(recent) >= schedule.steps / CURVE_POINTS or step + 1 == schedule.steps:
            progress.loss(curve, _finite_mean(recent))
            progress.update((step + 1) / schedule.steps)
            recent.clear()
    return [trainable.frozen() for trainable in trainables]


class _Adam:
    """Calls torch's fused kernel directly: `torch.optim.Adam` costs a second to set up, and more per step."""

    def __init__(self, parameters: list[torch.Tensor]) -> None:
        self.parameters = parameters
        self._means = [torch.zeros_like(parameter) for parameter in parameters]
        self._squares = [torch.zeros_like(parameter) for parameter in parameters]
        self._steps = [torch.zeros((), device=parameter.device) for parameter in parameters]

    def plain_step(self, gradients: list[torch.Tensor], rate: float) -> None:
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.sub_(gradient, alpha=rate)

    def step(self, gradients: list[torch.Tensor], rate: float) -> None:
        none: list[torch.Tensor] = []
        state = (self.parameters, gradients, self._means, self._squares, none, self._steps)
        adam(
            *state,
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=0,
            eps=1e-8,
        )


def _device(multiplications: int) -> torch.device:
    torch.set_num_threads(CORES if multiplications > WORTH_THREADS else 1)
    return torch.device("cuda" if multiplications > WORTH_CUDA and torch.cuda.is_available() else "cpu")


def _finite_mean(losses: list[torch.Tensor]) -> float:
    mean = float(torch.stack(losses).mean())
    if not np.isfinite(mean):
        raise InputError("Training diverged: the loss is no longer finite. Lower the learning rate.")
    return mean
