"""An imagined day that the planner has kept under a name."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.tasks.sortie.planning.day import Value


@dataclass(frozen=True)
class Scenario:
    """It holds values and no rate, so whichever model is in service answers for it."""

    name: str
    caption: str  # of the day that it started from
    start: Mapping[str, Value]  # that day as it stood, by column
    values: Mapping[str, Value]
