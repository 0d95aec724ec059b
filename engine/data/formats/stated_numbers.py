"""The single numbers among a file's variables, attributes or properties."""

import math
from collections.abc import Mapping

import numpy as np


def stated_numbers(entries: Mapping[str, object]) -> dict[str, float]:
    """Every entry that is one finite number, by its name. A number that is stored as text counts."""
    return {name: number for name, value in entries.items() if (number := single_number(value)) is not None}


def single_number(value: object) -> float | None:
    """None unless `value` is one finite number: bare, in an array or as text."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.item() if value.size == 1 and value.dtype.kind in "iufSU" else None
    if isinstance(value, bool) or not isinstance(value, int | float | str | bytes):
        return None
    try:
        number = float(value)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
