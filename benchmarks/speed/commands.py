"""The command line, as whole processes: starting up, one short file, and long recordings."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.race import Lap, navdiag, noise_file, with_growth
from benchmarks.timing import seconds, timed
from engine import api
from engine.model.task import TaskKind
from engine.tasks.registry import TITLES, get_task


def of_recording(task: str, minutes: int, folder: Path, rng: np.random.Generator) -> Lap:
    path = noise_file(folder, minutes, rng)
    spent_s, peak_mb = timed(
        lambda: navdiag("predict", folder / f"{task}.h5", path, "--out", folder / "out.csv")
    )
    return Lap(f"`predict` {task}, {minutes} min at 32 kHz", spent_s, remark=f"{peak_mb} MB")


def laps(folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    yield Lap("`navdiag --help`", min(seconds(partial(navdiag, "--help")) for _ in range(5)))
    for task in TITLES:
        api.simulate(task, data := folder / task, int(rng.integers(2**31)))
        api.save_model(api.train(task, data / "train.csv", validate=False), folder / f"{task}.h5")
        if (short := next(data.rglob("test-*"), None)) is None:
            short = data / "short.csv"
            short.write_text("".join((data / "test.csv").read_text().splitlines(keepends=True)[:101]))
        predict = partial(navdiag, "predict", folder / f"{task}.h5", short, "--out", folder / "out.csv")
        yield Lap(f"`predict` {task}, one short file", min(seconds(predict) for _ in range(3)))
        if get_task(task).kind is TaskKind.RECORDINGS and task != "transmitter":  # that one needs 48 kHz
            yield from with_growth(of_recording(task, minutes, folder, rng) for minutes in (6, 60))
