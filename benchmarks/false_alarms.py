"""Alarms in ten healthy minutes of each simulator, judged live by an `auto` model of the task's example.

python -m benchmarks.false_alarms [TASK]...
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

from benchmarks.reporting import print_table
from engine import api
from engine.condition.alarm import Alarm
from engine.data.examples import Example
from engine.live.growing_log import GrowingLog
from engine.live.monitor import Monitor, Watch
from engine.live.readings import Reading
from engine.live.sources import Replay, Source
from engine.model.model import Model
from engine.simulation.generator import TableGenerator
from engine.tasks.registry import get_task

MINUTES, SEEDS = 10, range(100, 105)
TASKS = ("bearing", "vessel", "transmitter", "network")


def watch_health(model: Model, seed: int, folder: Path) -> tuple[list[Reading], list[Alarm]]:
    task = get_task(model.task)
    simulator = task.simulation.generator(task.healthy_label, seed)
    readings: list[Reading] = []
    alarms: list[Alarm] = []
    watch = Watch(model, on_reading=readings.append, on_alarm=alarms.append)
    source: Source
    if isinstance(simulator, TableGenerator):
        simulator.read(MINUTES).write_csv(folder / "healthy.csv")
        source = GrowingLog(folder / "healthy.csv", follow=False)
    else:
        rate_hz = simulator.sample_rate_hz
        soundfile.write(folder / "healthy.wav", simulator.read(60 * MINUTES * rate_hz), rate_hz, "FLOAT")
        source = Replay(Example(folder / "healthy.wav", "healthy.wav"), fast=True)
        watch.context = task.context.parse(simulator.context)
    monitor = Monitor(source, watch)
    monitor.start()
    monitor.wait()
    monitor.stop()
    if monitor.error:
        raise monitor.error
    return readings, alarms


def counts() -> Iterator[list[object]]:
    for task in sys.argv[1:] or TASKS:
        with TemporaryDirectory() as scratch:
            api.simulate(task, scratch)
            model = api.train(task, Path(scratch, "train.csv"), validate=False)
            runs = [watch_health(model, seed, Path(scratch)) for seed in SEEDS]
        states = [reading.columns["state"] for readings, _ in runs for reading in readings]
        yield [task, len(states), len(states) - states.count("good"), sum(len(alarms) for _, alarms in runs)]


def main() -> None:
    title = f"{len(SEEDS)} healthy runs of {MINUTES} minutes"
    print_table(title, ("Task", "Windows or rows", "Not good", "Alarms"), counts())


if __name__ == "__main__":
    main()
