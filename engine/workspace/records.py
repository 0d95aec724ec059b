"""Examples, tables and results as the JSON values that the workspace keeps."""

import base64
import hashlib
import json
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np

from engine.core.parts import flatten, rebuild
from engine.data.context import restored
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.model.task import Task, TaskKind
from engine.workspace.merging import Record
from engine.workspace.store import Json, Store

if TYPE_CHECKING:  # importing it loads polars
    from engine.pipelines.tables.source import TableSource

KEY_DIGITS = 24  # hexadecimal; too many for two keys to agree by chance


def source_record(source: "Example | TableSource", store: Store) -> Record:
    """The source as JSON values."""
    common = {"path": store.reference(source.path), "options": source.options.given(), "label": source.label}
    if not isinstance(source, Example):
        companions = {"companions": [*map(store.reference, source.companions)]} if source.companions else {}
        return common | {"choices": source.choices.given(), "labels": source.labels, **companions}
    return common | {
        "file": source.file,
        "context": source.context.given(),
        "group": source.group,
        "start_s": source.start_s,
        "end_s": source.end_s,
        "asset": source.asset,
        "recorded_at": source.recorded_at and source.recorded_at.isoformat(),
        "simulated": source.simulated,
    }


def source_from(record: Record, task: Task, store: Store) -> "Example | TableSource":
    """The inverse of `source_record`, for a task of any kind."""
    if task.kind is TaskKind.RECORDINGS:
        return example_from(record, task, store)
    return table_source_from(record, store)


def example_from(record: Record, task: Task, store: Store) -> Example:
    return Example(
        path=store.folder / record["path"],
        file=record["file"],
        options=ImportOptions.parse(record["options"]),
        context=restored(task.context, record["context"]),
        label=record["label"],
        group=record["group"],
        start_s=record["start_s"],
        end_s=record["end_s"],
        asset=record["asset"],
        recorded_at=record["recorded_at"] and datetime.fromisoformat(record["recorded_at"]),
        simulated=record["simulated"],
    )


def table_source_from(record: Record, store: Store) -> "TableSource":
    from engine.pipelines.tables.choices import TableChoices
    from engine.pipelines.tables.source import TableSource

    return TableSource(
        path=store.folder / record["path"],
        options=ImportOptions.parse(record["options"]),
        choices=TableChoices.parse(record["choices"]),
        label=record["label"],
        labels=tuple((row, label) for row, label in record["labels"]),
        companions=tuple(store.folder / path for path in record.get("companions", ())),
    )


def packed(value: object) -> Json:
    """A tree of parts as JSON values: the tree, and a list of its arrays in base 64."""
    arrays: list[np.ndarray] = []
    tree = flatten(value, arrays)
    encoded = [[array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()] for array in arrays]
    return [tree, encoded]


def unpacked(record: Json) -> object:
    """The inverse of `packed`."""
    tree, encoded = record
    arrays = [np.frombuffer(base64.b64decode(data), dtype).reshape(shape) for dtype, shape, data in encoded]
    return rebuild(tree, arrays)


def key_of(*values: Json) -> str:
    """A key that changes when any of the values does."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:KEY_DIGITS]
