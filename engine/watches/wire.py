"""Views as bytes, between our own processes: JSON, and then each array. Reading them runs no code."""

import dataclasses
import json
from datetime import datetime
from enum import Enum
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from engine.condition import alarm, assessment, condition, finding, limit, measurement, state
from engine.figures import types
from engine.messages import Message, as_record, from_record
from engine.watches import views
from engine.workspace.store import Json

MOST_BYTES = 1 << 28  # of one part of a message
# All that may be sent, beside plain values: the dataclasses and enums of these modules.
_TYPES: dict[str, type] = {
    f"{module.__name__}.{name}": kind
    for module in (alarm, assessment, condition, finding, limit, measurement, state, types, views)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and (dataclasses.is_dataclass(kind) or issubclass(kind, Enum))
}
_LEFT_OUT = ("context", "time_left", "proposals")  # of an assessment, since no view shows them


def send(connection: Connection, value: object) -> None:
    arrays: list[np.ndarray] = []
    tree = _encoded(value, arrays)
    connection.send_bytes(json.dumps([tree, [[array.dtype.str, array.shape] for array in arrays]]).encode())
    for array in arrays:
        connection.send_bytes(array.tobytes())


def receive(connection: Connection) -> object:
    """Raises `ValueError` for what another release may have sent."""
    tree, layouts = json.loads(connection.recv_bytes(MOST_BYTES))
    arrays = [
        np.frombuffer(connection.recv_bytes(MOST_BYTES), dtype).reshape(shape) for dtype, shape in layouts
    ]
    try:
        return _decoded(tree, arrays)
    except (KeyError, TypeError) as error:
        raise ValueError(error) from error


def _encoded(value: object, arrays: list[np.ndarray]) -> Json:
    name = f"{type(value).__module__}.{type(value).__name__}"
    match value:
        case Message():
            return {"text": as_record(value)}
        case Enum():
            return {"enum": name, "value": value.value}
        case None | bool() | int() | float() | str():
            return value
        case np.generic():
            return value.item()
        case np.ndarray():
            arrays.append(value)
            return {"array": len(arrays) - 1}
        case tuple() | list():
            return [_encoded(each, arrays) for each in value]
        case dict():
            return {"items": {key: _encoded(each, arrays) for key, each in value.items()}}
        case datetime():
            return {"time": value.isoformat()}
        case Path():
            return {"path": str(value)}
    fields = {key: _encoded(each, arrays) for key, each in vars(value).items() if key not in _LEFT_OUT}
    return {"type": name, "fields": fields}


def _decoded(node: Json, arrays: list[np.ndarray]) -> object:
    match node:
        case list():
            return tuple(_decoded(each, arrays) for each in node)
        case {"text": record}:
            return from_record(record)
        case {"enum": name, "value": value}:
            return _TYPES[name](value)
        case {"array": position}:
            return arrays[position]
        case {"items": items}:
            return {key: _decoded(each, arrays) for key, each in items.items()}
        case {"time": text}:
            return datetime.fromisoformat(text)
        case {"path": text}:
            return Path(text)
        case {"type": name, "fields": fields}:
            return _TYPES[name](**{key: _decoded(each, arrays) for key, each in fields.items()})
    return node
