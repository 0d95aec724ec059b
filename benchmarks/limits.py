"""Time, memory and accuracy of `navdiag train` on tables with many classes or many columns.

    python -m benchmarks.limits [WORD]     only the cases whose title holds WORD

The tables are simulated. In the wide ones a few columns carry the answer, and all the others are noise.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.reporting import print_table
from benchmarks.timing import process, timed
from engine import api

TEST_ROWS = 1000
TELLING_COLUMNS = 4
INCIDENT_ROWS = 10


def noise(rows: int, columns: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Standard normal cells, and which columns are to carry the answer."""
    return rng.normal(size=(rows, columns)), np.linspace(1, columns - 2, TELLING_COLUMNS).astype(int)


def as_table(values: np.ndarray, **others: object) -> pl.DataFrame:
    columns = {f"c{index}": column for index, column in enumerate(values.T.round(2))}
    return pl.DataFrame(columns | others)


def many_classes(rows: int, classes: int = 200, columns: int = 5) -> pl.DataFrame:
    """The classes overlap, so the trees grow as large as they can."""
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=rows)
    values = 1.5 * rng.normal(size=(classes, columns))[labels] + rng.normal(size=(rows, columns))
    return as_table(values, fault=[f"fault {label}" if label else "normal" for label in labels])


def wide_log(rows: int, columns: int, timed_rows: bool = False) -> pl.DataFrame:
    """Half of the rows are normal. Each fault moves one column by four deviations."""
    rng = np.random.default_rng(0)
    values, telling = noise(rows, columns, rng)
    episodes = rng.integers(-TELLING_COLUMNS, TELLING_COLUMNS, size=1 + rows // INCIDENT_ROWS)
    faults = np.repeat(episodes, INCIDENT_ROWS)[:rows]
    values[faults >= 0, telling[faults[faults >= 0]]] += 4
    table = as_table(values, fault=[f"fault {fault}" if fault >= 0 else "normal" for fault in faults])
    return table.with_columns(time=10 * pl.int_range(rows)) if timed_rows else table


def wide_days(rows: int, columns: int) -> pl.DataFrame:
    """The rate follows four columns, one of them in a U. No model can have an RMSE below 1."""
    rng = np.random.default_rng(0)
    values, telling = noise(rows, columns, rng)
    first, second, third, fourth = values[:, telling].T
    rate = 100 + 5 * first - 3 * second + 2 * third**2 + first * fourth + fourth + rng.normal(size=rows)
    return as_table(values, sorties=rate.round(2))


@dataclass(frozen=True)
class Case:
    title: str
    task: str
    rows: int
    make: Callable[[int], pl.DataFrame]


CASES = [
    Case("200 classes", "network", 12_000, many_classes),
    Case("200 classes of few rows", "network", 4000, partial(many_classes, columns=17)),
    *(
        Case(f"{columns} columns{suffix}", task, rows, partial(make, columns=columns))
        for columns, rows in ((200, 2000), (2000, 300), (2000, 2000), (2000, 4000), (10_000 - 2, 1000))
        for suffix, task, make in (
            ("", "network", wide_log),
            (" with times", "network", partial(wide_log, timed_rows=True)),
            ("", "sortie", wide_days),
        )
    ),
]


def children_cpu_s() -> float:
    return os.times().children_user + os.times().children_system


def score(model_path: Path, test: Path) -> str:
    evaluation = api.evaluate(api.load_model(model_path), test)
    if evaluation.errors:
        figures = evaluation.errors.figures()
        return f"RMSE {figures['rmse']:.2f}, {figures['coverage']:.0%} within the interval"
    return f"macro-F1 {evaluation.levels[0].macro_f1:.1%}"


def measure(case: Case) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        train, test, model = (Path(folder) / name for name in ("train.csv", "test.csv", "model.h5"))
        table = case.make(case.rows + TEST_ROWS)
        table.head(case.rows).write_csv(train)
        table.tail(TEST_ROWS).write_csv(test)
        before_s = children_cpu_s()
        train_s, peak_mb = timed(
            lambda: process(sys.executable, "-m", "engine.cli", "train", case.task, train, "--out", model)
        )
        cpu_s = children_cpu_s() - before_s
        predict_s, scored = timed(lambda: score(model, test))
        table_mb, model_mb = (f"{path.stat().st_size / 1e6:.2f}" for path in (train, model))
    times = (f"{train_s:.0f}", f"{cpu_s:.0f}", f"{predict_s:.1f}")
    return [case.task, case.title, case.rows, table_mb, *times, peak_mb, model_mb, scored]


def main() -> None:
    wanted = sys.argv[1] if len(sys.argv) > 1 else ""
    columns = (
        *("Task", "Table", "Rows", "Table, MB", "Training, s", "Its CPU time, s"),
        *(f"Scoring {TEST_ROWS} rows, s", "Peak memory, MB", "Model, MB", "On unseen rows"),
    )
    chosen = (case for case in CASES if wanted in f"{case.task} {case.title}")
    print_table("`auto`, with validation and default settings", columns, map(measure, chosen))


if __name__ == "__main__":
    main()
