"""The transmitter methods: the paper's ten runs, drifting captures, untaught distortions and a real amplifier."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.reporting import print_table, real_data
from engine import api
from engine.tasks.registry import get_task

RUNS, NOISY_RUNS = 10, 4
PAPER = {"drift": 0, "gain_spread": 1, "snr_db": 20, "mixer_faults": False}
DRIFTING = {"drift": 0.1, "gain_spread": 3, "snr_db": 10}


def ten_runs(folder: Path) -> Iterator[list[str]]:
    """Each run has fresh captures and a fresh start. As in the paper, the best match counts."""
    for run in range(RUNS):
        api.simulate("transmitter", folder / f"paper{run}", run, settings=PAPER)
        api.simulate("transmitter", folder / f"drift{run}", run, settings=DRIFTING | {"mixer_faults": False})
    for method in get_task("transmitter").methods:
        cells = []
        for condition in ("paper", "drift"):
            scores = []
            for run in range(RUNS):
                data = folder / f"{condition}{run}"
                model = api.train("transmitter", data / "train.csv", method.name, seed=run, validate=False)
                scores.append(100 * api.evaluate(model, data / "test.csv").levels[-1].best_match_accuracy)
            cells.append(f"{np.mean(scores):.1f} ({min(scores):.0f}–{max(scores):.0f})")
        yield [f"`{method.name}`", *cells]


def untaught(folder: Path) -> Iterator[list[str]]:
    api.simulate("transmitter", folder, 77, 20, DRIFTING)
    train, test = (api.examples("transmitter", folder / f"{part}.csv") for part in ("train", "test"))
    for hidden in ("nothing", *dict.fromkeys(e.label for e in train if e.label != "normal")):
        model = api.train("transmitter", [e for e in train if e.label != hidden], validate=False)
        scores = api.evaluate(model, test).levels[-1]
        right, known = scores.truth == scores.verdicts.codes, scores.truth < len(model.classes)
        yield [
            str(hidden),
            f"{100 * right[known].mean():.1f}",
            "" if known.all() else f"{100 * right[~known].mean():.1f}",
        ]


def in_noise(folder: Path) -> Iterator[list[str]]:
    """With all five states, drifting. A verdict of `unknown` counts as wrong."""
    for signal in ("real", "iq_tone", "iq_qpsk"):
        cells = []
        for snr_db, level in ((10, -1), (0, 0)):
            scores = []
            for run in range(NOISY_RUNS):
                data = folder / f"{signal}-{snr_db}-{run}"
                api.simulate("transmitter", data, 200 + run, settings={"signal": signal, "snr_db": snr_db})
                model = api.train("transmitter", data / "train.csv", validate=False)
                scores.append(100 * api.evaluate(model, data / "test.csv").levels[level].accuracy)
            cells.append(f"{np.mean(scores):.1f} ({min(scores):.0f}–{max(scores):.0f})")
        yield [signal, *cells]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "auto, % of windows",
            ("Left out", "Taught, named", "Untaught, unknown"),
            untaught(Path(folder) / "untaught"),
        )
        print_table(
            "auto, in %", ("Signal", "Windows at 10 dB", "Captures at 0 dB"), in_noise(Path(folder) / "noisy")
        )
        data = real_data("transmitter")
        scores = api.evaluate(api.train("transmitter", data / "train.csv"), data / "test.csv").levels[-1]
        print(f"\nThe real amplifier: {scores.right} of {len(scores.truth)} windows", flush=True)
        print_table(
            "Ten runs, % of windows",
            ("Method", "Fixed tone, 20 dB", "Drifting, 10 dB"),
            ten_runs(Path(folder)),
        )


if __name__ == "__main__":
    main()
