"""Each task's default method through the API: validated, trained, and scored on a test set."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.speed.peers import PEERS
from benchmarks.speed.race import Lap, with_growth
from benchmarks.timing import timed
from engine import api
from engine.evaluation.metrics import Evaluation

SIZES = {  # from small to large
    "bearing": (2, 4, 40),
    "vessel": (1, 2, 20),
    "transmitter": (3, 10, 100),
    "network": (2400, 8000, 80_000),
    "sortie": (60, 365, 1000, 10_000),
}


def score_of(evaluation: Evaluation, *, by_best_match: bool = False) -> str:
    if evaluation.errors:
        return f"RMSE {evaluation.errors.figures()['rmse']:.2f}"
    finest = evaluation.levels[-1]
    if finest.unit == "row":
        return f"macro-F1 {finest.macro_f1:.1%}"
    return f"{finest.best_match_accuracy if by_best_match else finest.accuracy:.1%} right"


def of_size(task: str, size: int, folder: Path, rng: np.random.Generator) -> Lap:
    api.simulate(task, data := folder / f"{task}-{size}", int(rng.integers(2**31)), size)
    ours_s, ours = timed(
        lambda: score_of(api.evaluate(api.train(task, data / "train.csv"), data / "test.csv"))
    )
    peer, script = PEERS[task]
    peer_s, theirs = timed(lambda: script(data))
    unit = "rows" if task in ("network", "sortie") else "a class"
    return Lap(f"{task.title()}, {size:,} {unit}", ours_s, peer, peer_s, f"{ours}, against {theirs}")


def laps(folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    import_module("torch")  # the peers' libraries are imported already
    for task, sizes in SIZES.items():
        yield from with_growth(of_size(task, size, folder, rng) for size in sizes)
