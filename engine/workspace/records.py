"""Examples, tables and results as the JSON values that the workspace keeps."""

import base64
import hashlib
import json
from dataclasses import fields
from datetime import datetime
from typing import Any

import numpy as np

from engine.core.parts import flatten, rebuild
from engine.core.settings import Settings
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.model.task import Task, TaskKind
from engine.workspace.store import Store


def source_record(source: Any, store: Store) -> dict[str, Any]:
    """Of an `Example` or a `TableSource`."""
    record = {field.name: getattr(source, field.name) for field in fields(source)}
    record = {name: value.given() if isinstance(value, Settings) else value for name, value in record.items()}
    if record.get("labelled_rows") is None:  # earlier releases refuse a field that they do not know
        record.pop("labelled_rows", None)
    stamp = record.get("recorded_at")
    return (
        record
        | {"path": store.reference(source.path)}
        | ({"recorded_at": stamp.isoformat()} if stamp else {})
    )


def source_from(record: dict[str, Any], task: Task, store: Store) -> Any:
    values: dict[str, Any] = record | {
        "path": store.folder / record["path"],
        "options": ImportOptions.parse(record["options"]),
    }
    if task.kind is TaskKind.RECORDINGS:
        stamp = record["recorded_at"] and datetime.fromisoformat(record["recorded_at"])
        values |= {"context": task.context.parse(record["context"]), "recorded_at": stamp}
        return Example(**values)
    from engine.pipelines.tables.source import TableChoices, TableSource

    values |= {
        "choices": TableChoices.parse(record["choices"]),
        "labels": tuple(map(tuple, record["labels"])),
    }
    if "labelled_rows" in record:
        values["labelled_rows"] = tuple(record["labelled_rows"])
    return TableSource(**values)


def packed(value: Any) -> list[Any]:
    """A tree of parts, with its arrays in base 64."""
    arrays: list[np.ndarray] = []
    tree = flatten(value, arrays)
    return [
        tree,
        [[array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()] for array in arrays],
    ]


def unpacked(record: list[Any]) -> Any:
    return rebuild(
        record[0],
        [np.frombuffer(base64.b64decode(data), kind).reshape(shape) for kind, shape, data in record[1]],
    )


def key_of(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]
