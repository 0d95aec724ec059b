"""From a choice in the window to a source."""

import secrets
from pathlib import Path

from engine.core.settings import Settings
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.provenance import is_simulated
from engine.live.devices import Device
from engine.live.sources import GrowingLog, Replay, SimulatedLog, SimulatedSignal, Source
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.simulation.generator import TableGenerator
from engine.tasks.registry import get_task

SIMULATOR = 0


def open_source(
    choice: Path | str | int, model: Model | None, options: ImportOptions, context: Settings
) -> tuple[Source, Settings]:
    """`choice` is a file, a device's name or `SIMULATOR`. Returns the context too, since a simulator knows its own."""
    task = get_task(model.task if model else "bearing")
    if isinstance(choice, str):
        return Device(choice), context
    if isinstance(choice, Path):
        if task.kind is not TaskKind.RECORDINGS:
            return GrowingLog(choice), context
        return Replay(Example(choice, choice.name, options, simulated=is_simulated(choice))), context
    simulator = task.simulation.generator
    generator = simulator(simulator.states[0], secrets.randbits(32))
    if isinstance(generator, TableGenerator):
        return SimulatedLog(generator), context
    return SimulatedSignal(generator), task.context.parse(generator.context)
