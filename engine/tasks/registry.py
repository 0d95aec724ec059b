"""The tasks. Each module is imported on first use, and holds its task as `TASK`."""

from importlib import import_module
from typing import TYPE_CHECKING

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.tasks.task import Task

TITLES = {
    "bearing": "Bearing",
    "vessel": "Vessel",
    "transmitter": "Transmitter",
    "network": "Network",
    "sortie": "Sortie rate",
}


def get_task(name: str) -> "Task":
    key = name.strip().lower()
    if key not in TITLES:
        raise InputError(f"There is no task '{name}'. The tasks are: {', '.join(TITLES)}.")
    return import_module(f"engine.tasks.{key}.task").TASK
