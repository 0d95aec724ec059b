"""The one torch training loop: seeded, cancellable, and on CUDA where that pays.

Importing this module imports torch, which takes a second or two. Import it where training starts.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch

from engine.core.threads import CORES
from engine.errors import InputError
from engine.learners.neural_net import Layer, NeuralNet
from engine.learners.sampling import SEED_LIMIT
from engine.learners.schedule import Schedule
from engine.messages import Message
from engine.progress import Progress

# Multiplications in one batch's forward pass, above which more hardware outweighs its overhead.
WORTH_THREADS = 4e6
WORTH_CUDA = 1e8
CURVE_POINTS = 60  # of a learning curve, however many steps there are

_ACTIVATIONS = {"linear": lambda sums: sums, "relu": torch.relu, "sigmoid": torch.sigmoid}


class Trainable:
    """A neural net's arrays as tensors that take gradients."""

    def __init__(self, net: NeuralNet, device: torch.device) -> None:
        self._activations = [layer.activation for layer in net.layers]
        self.weights = [torch.tensor(layer.weight, device=device, requires_grad=True) for layer in net.layers]
        self.biases = [torch.tensor(layer.bias, device=device, requires_grad=True) for layer in net.layers]

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        for weight, bias, activation in zip(self.weights, self.biases, self._activations, strict=True):
            rows = _ACTIVATIONS[activation](torch.addmm(bias, rows, weight))
        return rows

    def frozen(self) -> NeuralNet:
        """The neural net as it now is, in plain arrays."""
        layers = (
            Layer(weight.detach().cpu().numpy(), bias.detach().cpu().numpy(), activation)
            for weight, bias, activation in zip(self.weights, self.biases, self._activations, strict=True)
        )
        return NeuralNet(tuple(layers))


# The loss of one batch, from the neural nets, the batch's rows of each array, and a source of noise.
Loss = Callable[[Sequence[Trainable], Sequence[torch.Tensor], torch.Generator], torch.Tensor]


def minimise(
    nets: Sequence[NeuralNet],
    arrays: Sequence[np.ndarray],
    loss: Loss,
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    *,
    curve: str,
    weight_decay: float = 0.0,
) -> list[NeuralNet]:
    """Train copies of the `nets` together, on shuffled batches, and return them.

    `arrays` all have the same number of rows, such as the inputs and their targets. `curve` names the learning
    curve that is reported to `progress`. `weight_decay` is λ of the penalty λ/2 · Σw², which spares the biases.
    Raises `InputError` if the loss stops being finite.
    """
    rows = np.arange(len(arrays[0])) if schedule.rows is None else schedule.rows
    batch_size = min(schedule.batch, len(rows))
    device = _choose_hardware(batch_size * sum(layer.weight.size for net in nets for layer in net.layers))
    trainables = [Trainable(net, device) for net in nets]
    optimiser = _Optimiser(trainables, schedule, weight_decay)
    tensors = [torch.as_tensor(np.require(array, requirements=("C", "W")), device=device) for array in arrays]
    noise = torch.Generator(device).manual_seed(int(rng.integers(SEED_LIMIT)))
    batches = _shuffled_batches(rows, batch_size, rng, device)
    recent_losses: list[torch.Tensor] = []
    for step in range(schedule.steps):
        progress.check()
        batch_rows = next(batches)
        batch_loss = loss(trainables, [tensor.index_select(0, batch_rows) for tensor in tensors], noise)
        optimiser.descend(batch_loss, schedule.learning_rate_at(step))
        recent_losses.append(batch_loss.detach())
        if len(recent_losses) >= schedule.steps / CURVE_POINTS or step + 1 == schedule.steps:
            progress.loss(curve, _finite_mean(recent_losses))
            progress.update((step + 1) / schedule.steps)
            recent_losses.clear()
    return [trainable.frozen() for trainable in trainables]


def _shuffled_batches(
    rows: np.ndarray, size: int, rng: np.random.Generator, device: torch.device
) -> Iterator[torch.Tensor]:
    """Full batches of `rows` without end, shuffled again for each epoch."""
    while True:
        order = torch.as_tensor(rng.permutation(rows), device=device)
        for start in range(0, len(rows) - size + 1, size):
            yield order.narrow(0, start, size)


class _Optimiser:
    """Moves the weights and biases downhill, by Adam or by plain gradient descent. Only the weights decay."""

    def __init__(self, trainables: Sequence[Trainable], schedule: Schedule, weight_decay: float) -> None:
        weights = [weight for trainable in trainables for weight in trainable.weights]
        biases = [bias for trainable in trainables for bias in trainable.biases]
        groups: list[dict[str, object]] = [
            {"params": weights, "weight_decay": weight_decay},
            {"params": biases},
        ]
        self._torch = torch.optim.SGD(groups) if schedule.plain else torch.optim.Adam(groups, fused=True)
        if schedule.masked:
            for weight in weights:
                weight.register_hook(partial(torch.mul, other=weight.detach() != 0))

    def descend(self, loss: torch.Tensor, learning_rate: float) -> None:
        """Take one step against the gradient of `loss`."""
        for group in self._torch.param_groups:
            group["lr"] = learning_rate
        self._torch.zero_grad()
        loss.backward()
        self._torch.step()


def _choose_hardware(multiplications: int) -> torch.device:
    """Set torch's number of threads, and return the device, for a forward pass of so many multiplications."""
    torch.set_num_threads(CORES if multiplications > WORTH_THREADS else 1)
    return torch.device("cuda" if multiplications > WORTH_CUDA and torch.cuda.is_available() else "cpu")


def _finite_mean(losses: list[torch.Tensor]) -> float:
    mean = float(torch.stack(losses).mean())
    if not np.isfinite(mean):
        raise InputError(Message("Training diverged: the loss is no longer finite. Lower the learning rate."))
    return mean
