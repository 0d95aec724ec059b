"""What a task offers in place of real data."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from engine.core.settings import Settings
from engine.progress import Progress
from engine.simulation.generator import Generator, TableGenerator

SettingsT = TypeVar("SettingsT", bound=Settings)


@dataclass(frozen=True)
class Simulation(Generic[SettingsT]):
    """A task's simulator, both as files to train on and as a live source."""

    # Writes train.csv and test.csv, given the folder, a seed, a size (None for the usual one) and the settings.
    write: Callable[[Path, int, int | None, SettingsT, Progress], None]
    settings: type[SettingsT]
    smallest_size: int  # one that is quick, and enough to learn from
    generator: type[Generator] | type[TableGenerator]  # an endless source, for live input
