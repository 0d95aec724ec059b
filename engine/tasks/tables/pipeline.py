"""The functions through which the API reaches tables. `recordings.pipeline` has the same."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.data.options import ImportOptions
from engine.tasks.tables.dataset import TableDataset as Dataset
from engine.tasks.tables.outcome import evaluate, predict
from engine.tasks.tables.source import TableChoices, TableSource
from engine.tasks.tables.training import compare, train
from engine.tasks.task import Task

__all__ = ["Dataset", "compare", "evaluate", "find", "predict", "train"]


def find(
    task: Task, data: Sequence[Any], options: ImportOptions, label: str | None, choices: dict[str, Any]
) -> list[TableSource]:
    listed = {
        name: (value,) if name in ("ignore", "keep") and isinstance(value, str) else value
        for name, value in choices.items()
    }
    columns = TableChoices.parse(listed)
    return [
        entry if isinstance(entry, TableSource) else TableSource(Path(entry), options, columns, label)
        for entry in data
    ]
