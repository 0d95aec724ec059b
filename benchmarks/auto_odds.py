"""Chooses how much a faint comb counts in bearing `auto`'s odds, and scores each rig by a choice made without it.

`benchmarks.choosing` has the rule. The odds decide the best match, so a recording is missed if that is wrong although
its verdict is `unknown`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.choosing import Grid, Outcome
from benchmarks.reporting import real_data
from engine import api
from engine.condition.events import find_events
from engine.model.interfaces import TrainingSet
from engine.model.model import judge
from engine.pipelines.recordings.diagnosis import overall_verdict
from engine.pipelines.recordings.stream import Windows, WindowStream, windows_of
from engine.progress import Progress
from engine.tasks.bearing.auto import classifier
from engine.tasks.bearing.auto.method import METHOD, AutoSettings
from engine.tasks.bearing.features.evidence import EvidenceFeatures
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.simulator.machines import SimulatedMachine
from engine.tasks.bearing.task import TASK

GRID = Grid(classifier, {"FAINT_COMB_POWER": (1, 2, 4, 8)})
# The seeds of each fleet's machines. Half of them are trained on. `benchmarks.machines` reports on others.
FLEETS = np.arange(3000, 3096).reshape(12, 8)
LABELS = ("normal", "outer", "inner", "ball")
SEVERITIES = (0.1, 1)  # from an early fault to a developed one
SECONDS = 5
SETTINGS = AutoSettings()
FRONT_END = EvidenceFeatures(SETTINGS.window_s, SETTINGS.band_hz)


@dataclass(frozen=True, eq=False)
class Recording:
    windows: Windows
    label: str
    bearing: str
    rig: str


def fitted(recordings: Sequence[Recording]) -> tuple[classifier.Auto, tuple[str, ...]]:
    """With its classes."""
    classes = tuple(label for label in LABELS if any(each.label == label for each in recordings))
    sources = np.repeat(np.arange(len(recordings)), [len(each.windows.features) for each in recordings])
    examples = TrainingSet(
        features=np.vstack([each.windows.features for each in recordings]),
        labels=np.array([classes.index(each.label) for each in recordings])[sources],
        groups=np.unique([each.bearing for each in recordings], return_inverse=True)[1][sources],
        sources=sources,
        roles=classes,
    )
    return METHOD.fit(examples, SETTINGS, np.random.default_rng(0), Progress()), classes


def outcome(model: classifier.Auto, classes: tuple[str, ...], recording: Recording) -> Outcome:
    windows = judge(model, classes, recording.windows.features, recording.windows.with_signal)
    overall = overall_verdict(windows, model.healthy, find_events(TASK.event_rule, windows, model.healthy))
    if overall.prediction[0] not in (recording.label, "unknown"):
        return Outcome.FALSE_FAULT if recording.label == "normal" else Outcome.WRONG
    if overall.best_match[0] != recording.label:
        return Outcome.MISSED
    return Outcome.CLEARED if recording.label == "normal" else Outcome.FOUND


def outcomes(train: Sequence[Recording], test: Sequence[Recording]) -> np.ndarray:
    """(test, choices)."""
    model, classes = fitted(train)
    columns = []
    for choice in GRID.choices:
        with GRID.in_force(choice):
            columns.append([outcome(model, classes, recording) for recording in test])
    return np.array(columns).T


def simulated_recordings(seeds: np.ndarray, take: int) -> Iterator[Recording]:
    """Each machine in each state. Another `take` has other noise, and faults of other sizes."""
    for seed in seeds.tolist():
        machine, rng = SimulatedMachine.drawn(seed), np.random.default_rng([seed, take])
        for label in LABELS:
            faults = {} if label == "normal" else {label: np.exp(rng.uniform(*np.log(SEVERITIES)))}
            stream = WindowStream(FRONT_END, machine.sample_rate_hz, Machine.parse(machine.context))
            batches = stream.push(machine.record(faults, SECONDS, int(rng.integers(1 << 30))))
            yield Recording(Windows.joined(batches), label, f"{seed} {label}", str(seed))


def simulated_outcomes() -> Iterator[np.ndarray]:
    """A model of half of each fleet judges new recordings of all of it."""
    for seeds in FLEETS:
        train = list(simulated_recordings(seeds[: len(seeds) // 2], take=1))
        yield outcomes(train, list(simulated_recordings(seeds, take=2)))


def real_recordings() -> list[Recording]:
    return [
        Recording(windows_of(FRONT_END, each, Progress()), each.label, each.group, each.path.parent.name)
        for each in api.examples("bearing", real_data("bearing") / "all.csv")
    ]


def left_out(recordings: Sequence[Recording], unit: str) -> dict[str, np.ndarray]:
    """The outcomes of each "bearing" or "rig", by a model of the others."""
    return {
        name: outcomes(
            [each for each in recordings if getattr(each, unit) != name],
            [each for each in recordings if getattr(each, unit) == name],
        )
        for name in dict.fromkeys(getattr(each, unit) for each in recordings)
    }


def left_out_both_ways(recordings: Sequence[Recording]) -> np.ndarray:
    return np.vstack([*left_out(recordings, "bearing").values(), *left_out(recordings, "rig").values()])


def main() -> None:
    real = real_recordings()
    rigs = left_out(real, "rig")
    without = {name: left_out_both_ways([each for each in real if each.rig != name]) for name in rigs}
    GRID.report(np.vstack(list(simulated_outcomes())), rigs, without, left_out_both_ways(real))


if __name__ == "__main__":
    main()
