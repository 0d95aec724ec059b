"""Each paper's method, trained by our loop and by a plain one with the same networks, losses and batches."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.speed.race import Lap
from benchmarks.speed.tasks import score_of
from benchmarks.timing import timed
from engine import api
from engine.core.threads import CORES
from engine.learners import autoencoder, supervised
from engine.learners.descent import Loss, minimise
from engine.learners.neural_net import Layer, NeuralNet
from engine.learners.schedule import Schedule
from engine.tasks.registry import TITLES, get_task

ACTIVATIONS = {"linear": torch.nn.Identity, "relu": torch.nn.ReLU, "sigmoid": torch.nn.Sigmoid}


def as_module(network: NeuralNet) -> torch.nn.Sequential:
    module = torch.nn.Sequential()
    for layer in network.layers:
        linear = torch.nn.Linear(*layer.weight.shape)
        linear.load_state_dict({"weight": torch.tensor(layer.weight.T), "bias": torch.tensor(layer.bias)})
        module.extend([linear, ACTIVATIONS[layer.activation]()])
    return module


def as_network(module: Any, start: NeuralNet) -> NeuralNet:
    pairs = zip(module[::2], start.layers, strict=True)
    return NeuralNet(
        tuple(Layer(own.weight.data.numpy().T, own.bias.data.numpy(), was.activation) for own, was in pairs)
    )


def plain_loop(
    networks: Sequence[NeuralNet],
    arrays: Sequence[np.ndarray],
    loss: Loss,
    schedule: Schedule,
    *_: Any,
    curve: str,
    weight_decay: float = 0.0,
) -> list[NeuralNet]:
    """Stands in for `minimise`, written as torch's tutorials do it."""
    torch.set_num_threads(CORES)
    modules: Any = torch.nn.ModuleList(map(as_module, networks))
    weights, biases = (list(modules.parameters())[first::2] for first in (0, 1))
    for weight in weights if schedule.masked else ():
        weight.register_hook(partial(torch.mul, weight != 0))
    groups: list[dict[str, Any]] = [{"params": weights, "weight_decay": weight_decay}, {"params": biases}]
    optimiser, noise = torch.optim.Adam(groups, schedule.learning_rate), torch.Generator()
    falling = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, 3 * (1 - step / schedule.steps))
    )
    data = TensorDataset(
        *(torch.tensor(array if schedule.rows is None else array[schedule.rows]) for array in arrays)
    )
    loader = DataLoader(data, min(schedule.batch, len(data)), shuffle=True, drop_last=True)
    for batch in islice(chain.from_iterable(repeat(loader)), schedule.steps):
        optimiser.zero_grad()
        loss(modules, batch, noise).backward()
        optimiser.step()
        falling.step()
    return list(map(as_network, modules, networks))


def trained_by(loop: Callable, task: str, data: Path) -> tuple[float, str]:
    """The seconds spent in the loop, and the model's score on the test set."""
    spent = []

    def counted(*arguments: Any, **keywords: Any) -> list[NeuralNet]:
        seconds, networks = timed(partial(loop, *arguments, **keywords))
        spent.append(seconds)
        return networks

    with patch.object(supervised, "minimise", counted), patch.object(autoencoder, "minimise", counted):
        model = api.train(task, data / "train.csv", get_task(task).methods[1].name, validate=False)
    return sum(spent), score_of(api.evaluate(model, data / "test.csv"), by_best_match=True)


def laps(folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    torch.optim.Adam([torch.zeros(1)])  # its second of set-up does not count against the peer
    for task in TITLES:
        api.simulate(task, data := folder / task, int(rng.integers(2**31)))
        rounds = [(trained_by(minimise, task, data), trained_by(plain_loop, task, data)) for _ in range(2)]
        (ours_s, ours), (peer_s, theirs) = map(min, zip(*rounds, strict=True))
        name = get_task(task).methods[1].name
        yield Lap(
            f"Train `{name}` ({task})", ours_s, "torch `DataLoader`", peer_s, f"{ours}, against {theirs}"
        )
