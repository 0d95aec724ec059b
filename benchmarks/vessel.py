"""Each vessel method on the real recordings: over choices of strangers, under interference, and on another day.

python -m benchmarks.vessel [METHOD]...
"""

import sys
import tempfile
from collections.abc import Sequence
from functools import partial

import numpy as np
import soundfile

from benchmarks.reporting import print_table, real_data
from benchmarks.timing import seconds
from engine import api
from engine.data.examples import Example
from engine.evaluation.metrics import Scores
from engine.evaluation.open_set import OpenSet
from engine.progress import Progress
from engine.tasks.registry import get_task
from engine.tasks.vessel.figures.interference import under_interference
from tests import sea_watches

DRAWS, ENROLLED, SNRS_DB = 5, 13, (200, 10, 0, -10)
HUMS_HZ = (None, 50.1, 60, 137.3)
PAPER_PASSAGES = 91  # of five segments each, for nine boats and the background: 4,550 segments


def duration_s(example: Example) -> float:
    return example.open().end_s


def figures(scores: Scores) -> tuple[float, float, float]:
    """Accuracy at FAR = FRR, accuracy at the model's own threshold, and FAR there."""
    rates = OpenSet.of(scores)
    assert rates
    far, _, accuracy = rates.at(scores.verdicts.threshold)
    return 100 * rates.accuracy_at_equal_error, 100 * accuracy, 100 * far


def over_draws(method: str, vessels: Sequence[Example]) -> list[float]:
    """The last stranger of each draw is not scored: it is the interference."""
    results = []
    for draw in range(DRAWS):
        drawn = [
            sea_watches.halves(vessels[index])
            for index in np.random.default_rng(100 + draw).permutation(len(vessels))
        ]
        model = api.train("vessel", [first for first, _ in drawn[:ENROLLED]], method, validate=False)
        clean, *mixed = under_interference(
            get_task("vessel"), model, [second for _, second in drawn[:-1]], drawn[-1][0], SNRS_DB, Progress()
        )
        results.append([*figures(clean), *(figures(scores)[0] for scores in mixed)])
    return list(np.mean(results, axis=0))


def another_day(method: str, vessels: Sequence[Example], everything: Sequence[Example]) -> list[float]:
    """The share of windows in which the right ship ranks first, and in which it is also accepted."""
    best, named = [], []
    for enrolled in (example for example in everything if example.label in ("KIRKEHOLMEN", "MALASPINA")):
        model = api.train(
            "vessel", [enrolled, *(e for e in vessels if e.label != enrolled.label)], method, validate=False
        )
        for diagnosis in api.predict(
            model, [e for e in everything if e.label == enrolled.label and e != enrolled]
        ).diagnoses:
            best += list(diagnosis.windows.best_match == enrolled.label)
            named += list(diagnosis.windows.prediction == enrolled.label)
    return [100 * float(np.mean(best)), 100 * float(np.mean(named))]


def named_in_weather(method: str, vessels: Sequence[Example]) -> list[object]:
    """How many windows of weather alone get a vessel's name: ten minutes with no hum, and with each of three."""
    _, weather = sea_watches.real_sounds(real_data("vessel"))
    model, windows, named = api.train("vessel", vessels, method, validate=False), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        for seed, hum_hz in enumerate(HUMS_HZ):
            samples, _ = sea_watches.mixed_watch([], weather, 600, np.random.default_rng(seed), hum_hz=hum_hz)
            soundfile.write(path := f"{folder}/{seed}.wav", samples, sea_watches.RATE_HZ, "FLOAT")
            verdicts = api.predict(model, path).table()["prediction"]
            windows, named = windows + len(verdicts), named + int(verdicts.is_in(model.classes).sum())
    return [method, windows, named]


def main() -> None:
    folder = real_data("vessel")
    everything = api.examples("vessel", folder / "all.csv")
    vessels = list({e.label: e for e in sorted(everything, key=duration_s) if e.label != "unknown"}.values())

    def row(method: str) -> list[str]:
        model = api.train("vessel", folder / "train.csv", method, validate=False)
        fixed = figures(api.evaluate(model, folder / "test.csv").levels[-1])[:2]
        values = (*fixed, *over_draws(method, vessels), *another_day(method, vessels, everything))
        return [f"`{method}`", *(f"{value:.1f}" for value in values)]

    columns = (
        "Method|test.csv, FAR = FRR|Own threshold|Draws, FAR = FRR|Own threshold|FAR there|10 dB|0 dB|−10 dB"
    )
    methods = sys.argv[1:] or [method.name for method in get_task("vessel").methods]
    print_table(
        "Accuracy by window, %", [*columns.split("|"), "Another day, first", "Accepted"], map(row, methods)
    )
    print_table("Weather alone", ("Method", "Windows", "Named"), [named_in_weather(methods[0], vessels)])
    with tempfile.TemporaryDirectory() as simulated:
        api.simulate("vessel", simulated, size=PAPER_PASSAGES)
        train = partial(api.train, "vessel", f"{simulated}/train.csv")
        timed = ((name, f"{seconds(partial(train, name)):.1f}") for name in methods[:2])
        print_table(
            "Features, five-fold validation and training at the paper's size", ("Method", "Seconds"), timed
        )


if __name__ == "__main__":
    main()
