"""The one torch training loop: seeded, cancellable, and on CUDA where that pays.

Importing this module imports torch, which takes a second or two. Import it where training starts.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch.optim.adam import adam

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
# Adam's constants, as Kingma and Ba (2015) recommend them.
MEAN_DECAY = 0.9  # β₁
SQUARE_DECAY = 0.999  # β₂
EPSILON = 1e-8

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
    """Moves the weights and biases downhill, by Adam or by plain gradient descent.

    Adam is torch's public function `torch.optim.adam.adam`, which the class `torch.optim.Adam` calls too. Making
    that class imports torch's compiler, which would add a second to every command that trains.
    """

    def __init__(self, trainables: Sequence[Trainable], schedule: Schedule, weight_decay: float) -> None:
        self._weights = [weight for trainable in trainables for weight in trainable.weights]
        self._parameters = self._weights + [bias for trainable in trainables for bias in trainable.biases]
        self._masks = [weight.detach() != 0 for weight in self._weights] if schedule.masked else None
        self._is_plain = schedule.plain
        self._weight_decay = weight_decay
        self._means = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._mean_squares = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._step_counts = [torch.zeros((), device=parameter.device) for parameter in self._parameters]

    def descend(self, loss: torch.Tensor, learning_rate: float) -> None:
        """Take one step against the gradient of `loss`."""
        gradients = list(torch.autograd.grad(loss, self._parameters))
        weight_gradients = gradients[: len(self._weights)]
        with torch.no_grad():
            if self._weight_decay:
                for gradient, weight in zip(weight_gradients, self._weights, strict=True):
                    gradient.add_(weight, alpha=self._weight_decay)
            if self._masks:
                for gradient, mask in zip(weight_gradients, self._masks, strict=True):
                    gradient.mul_(mask)
            if self._is_plain:
                for gradient, parameter in zip(gradients, self._parameters, strict=True):
                    parameter.sub_(gradient, alpha=learning_rate)
            else:
                self._adam_step(gradients, learning_rate)

    def _adam_step(self, gradients: list[torch.Tensor], learning_rate: float) -> None:
        adam(
            params=self._parameters,
            grads=gradients,
            exp_avgs=self._means,
            exp_avg_sqs=self._mean_squares,
            max_exp_avg_sqs=[],
            state_steps=self._step_counts,
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=MEAN_DECAY,
            beta2=SQUARE_DECAY,
            lr=learning_rate,
            weight_decay=0,
            eps=EPSILON,
        )


def _choose_hardware(multiplications: int) -> torch.device:
    """Set torch's number of threads, and return the device, for a forward pass of so many multiplications."""
    torch.set_num_threads(CORES if multiplications > WORTH_THREADS else 1)
    return torch.device("cuda" if multiplications > WORTH_CUDA and torch.cuda.is_available() else "cpu")


def _finite_mean(losses: list[torch.Tensor]) -> float:
    mean = float(torch.stack(losses).mean())
    if not np.isfinite(mean):
        raise InputError(Message("Training diverged: the loss is no longer finite. Lower the learning rate."))
    return mean
