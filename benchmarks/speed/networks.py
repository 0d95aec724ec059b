"""The shared training loop beside a plain one, with the same network, batches and number of steps."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise, repeat
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.speed.race import Lap
from engine.methods.descent import Schedule
from engine.methods.network import Network
from engine.methods.supervised import fit_classes
from engine.progress import Progress
from engine.threads import CORES

SHAPES = ((32, 24, 12, 7), (256, 64, 4), (1200, 256, 128, 64, 10))
SCHEDULE, ROWS = Schedule(600, 128, 3e-3), 4560


def plain_loop(widths: tuple[int, ...], rows: np.ndarray, labels: np.ndarray) -> torch.nn.Module:
    torch.set_num_threads(CORES)
    layers = [layer for pair in pairwise(widths) for layer in (torch.nn.Linear(*pair), torch.nn.ReLU())]
    network = torch.nn.Sequential(*layers[:-1])
    optimiser = torch.optim.Adam(network.parameters(), SCHEDULE.learning_rate)
    loader = DataLoader(TensorDataset(torch.tensor(rows), torch.tensor(labels)), SCHEDULE.batch, shuffle=True)
    for batch, truth in islice(chain.from_iterable(repeat(loader)), SCHEDULE.steps):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(batch), truth).backward()
        optimiser.step()
    return network


def laps(_: Path, rng: np.random.Generator) -> Iterator[Lap]:
    plain_loop((1, 2), np.zeros((2, 1), np.float32), np.zeros(2, int))  # torch's set-up counts for neither
    for widths in SHAPES:
        labels = rng.integers(widths[-1], size=(2, ROWS))
        centres = 3 * rng.standard_normal((widths[-1], widths[0])) / np.sqrt(widths[0])
        rows, unseen = (centres[labels] + rng.standard_normal((2, ROWS, widths[0]))).astype(np.float32)
        started = perf_counter()
        ours = fit_classes(
            Network.random(widths, "relu", "linear", rng), rows, labels[0], SCHEDULE, rng, Progress()
        )
        between = perf_counter()
        theirs = plain_loop(widths, rows, labels[0])
        peer_s = perf_counter() - between
        logits = ours(unseen), theirs(torch.tensor(unseen)).detach().numpy()
        remark = "{:.1%} right, against {:.1%}".format(
            *(np.mean(own.argmax(1) == labels[1]) for own in logits)
        )
        yield Lap(
            f"Train a {'-'.join(map(str, widths))} network",
            between - started,
            "torch `DataLoader`",
            peer_s,
            remark,
        )
