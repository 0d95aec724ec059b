"""Opening a model of any task."""

from pathlib import Path

from engine.model.file import read_model
from engine.model.model import Model
from engine.tasks.registry import TITLES, get_task


def load_model(path: Path, task: str | None = None) -> Model:
    """Open a model file. With `task`, a model for any other task is refused."""
    return read_model(path, lambda name: get_task(name) if name in TITLES else None, task)
