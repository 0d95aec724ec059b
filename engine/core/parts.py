"""A model is a tree of registered parts, each made of arrays, plain values and further parts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar, dataclass_transform

import numpy as np

from engine.messages import Message, as_record, from_record

T = TypeVar("T")

_KINDS: dict[str, tuple[type, int]] = {}
_NAMES: dict[type, str] = {}
_RENAMED: dict[str, Mapping[str, str]] = {}


class NewerPart(Exception):
    """The tree holds a kind or a version of part that this release does not know."""


@dataclass_transform(frozen_default=True)
def part(
    kind: str, version: int = 1, *, by_value: bool = False, renamed: Mapping[str, str] | None = None
) -> Callable[[type[T]], type[T]]:
    """Make a class a frozen dataclass that is stored under the name `kind`.

    Parts that hold no arrays can be compared and hashed `by_value`. `renamed` maps the names that fields
    had in stored models to their present ones.
    """

    def register(cls: type[T]) -> type[T]:
        cls = dataclass(frozen=True, eq=by_value)(cls)
        _KINDS[kind] = (cls, version)
        _NAMES[cls] = kind
        _RENAMED[kind] = renamed or {}
        return cls

    return register


def flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    """The tree as JSON values. Its arrays are appended to `arrays`, and referred to by position."""
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, Message):
        return as_record(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple):
        return [flatten(item, arrays) for item in value]
    if isinstance(value, dict):
        return {"mapping": {key: flatten(item, arrays) for key, item in value.items()}}
    if kind := _NAMES.get(type(value)):
        content = {field.name: flatten(getattr(value, field.name), arrays) for field in fields(value)}
        return {"kind": kind, "version": _KINDS[kind][1], "fields": content}
    return value


def rebuild(tree: Any, arrays: Sequence[np.ndarray]) -> Any:
    """The inverse of `flatten`. Only registered classes are ever constructed."""
    if isinstance(tree, list):
        return tuple(rebuild(item, arrays) for item in tree)
    if not isinstance(tree, dict):
        return tree
    if "array" in tree:
        return arrays[tree["array"]]
    if "message" in tree:
        return from_record(tree)
    if "mapping" in tree:
        return {key: rebuild(item, arrays) for key, item in tree["mapping"].items()}
    cls, version = _KINDS.get(tree["kind"], (None, 0))
    if cls is None or tree["version"] > version:
        raise NewerPart(tree["kind"])
    renamed = _RENAMED[tree["kind"]]
    values = {renamed.get(name, name): rebuild(item, arrays) for name, item in tree["fields"].items()}
    return cls(**values)
