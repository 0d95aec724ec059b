"""Each task's default method on its example, from the API and from the command line."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.speed.race import Lap, navdiag
from benchmarks.timing import seconds
from engine import api
from engine.tasks.registry import TITLES


def laps(folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    yield Lap("`navdiag --help`", min(seconds(partial(navdiag, "--help")) for _ in range(3)))
    for task in TITLES:
        data, saved = folder / task, folder / f"{task}.h5"
        api.simulate(task, data, int(rng.integers(2**31)))
        started = perf_counter()
        model = api.train(task, data / "train.csv")
        yield Lap(f"Validate and train {task}, the example", perf_counter() - started)
        api.save_model(model, saved)
        one_file = next(data.rglob("test-*"), data / "test.csv")
        predict = partial(navdiag, "predict", saved, one_file, "--out", folder / "verdicts.csv")
        yield Lap(f"`predict` {task}, one file", min(seconds(predict) for _ in range(2)))
