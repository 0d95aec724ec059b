"""From a choice in the window to a source."""

import secrets
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from engine.core.settings import Settings
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.provenance import is_simulated
from engine.live.devices import Device
from engine.live.growing_log import GrowingLog
from engine.live.sources import Replay, SimulatedLog, SimulatedSignal, Source
from engine.model.task import Task, TaskKind
from engine.pipelines.recordings.sensors import open_sensors
from engine.simulation.generator import TableGenerator


class BuiltIn(Enum):
    """A source that is neither a file nor a device."""

    SIMULATOR = auto()


@dataclass(frozen=True)
class OpenedSource:
    source: Source
    context: Settings  # of the machine. A simulator knows its own.


def open_source(
    choice: Path | str | BuiltIn, task: Task, options: ImportOptions, context: Settings
) -> OpenedSource:
    """`choice` is a file, which is read with `options`; a device's name; or the task's simulator."""
    if isinstance(choice, str):
        return OpenedSource(Device(choice), context)
    if isinstance(choice, Path):
        if task.kind is not TaskKind.RECORDINGS:
            return OpenedSource(GrowingLog(choice), context)
        example = Example(choice, choice.name, options, context, simulated=is_simulated(choice))
        return OpenedSource(Replay(example, open_sensors(task, None, example).to_judge[0]), context)
    simulator = task.simulation.generator
    generator = simulator(simulator.states[0], secrets.randbits(32))
    if isinstance(generator, TableGenerator):
        return OpenedSource(SimulatedLog(generator), context)
    return OpenedSource(SimulatedSignal(generator), task.context.parse(generator.context))
