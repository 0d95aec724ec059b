"""The channels in a file of named arrays, shared by MATLAB, HDF5 and NumPy files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engine.data import limits
from engine.data.channel import Channel, Contents, real_channels
from engine.data.timebase import Timebase, agreed_rate, as_timebase, is_time_name, stated_rate
from engine.errors import InputError

# Beside real signals, an array this short holds parameters, such as a geometry or a calibration.
PARAMETER_SIZE = 32
LONGEST_TIME_VECTOR = 1 << 25


def from_arrays(path: Path, entries: Mapping[str, Any]) -> Contents:
    """`entries` maps dotted names to text, scalars and arrays, which may be lazy.

    The longer axis of a matrix is time. A rate, a time vector or a unit applies to the arrays beside
    and below it.
    """
    arrays = {name: value for name, value in entries.items() if _is_signal(value)}
    longest = max((max(array.shape) for array in arrays.values()), default=0)
    if longest > PARAMETER_SIZE:
        arrays = {name: array for name, array in arrays.items() if max(array.shape) > PARAMETER_SIZE}
    if not arrays:
        raise InputError(f"{path}: the file holds no vector or matrix of numbers to read as a signal.")
    limits.CHANNELS.enforce(
        sum(min(array.shape) if array.ndim == 2 else 1 for array in arrays.values()), path
    )
    times = {
        name: base for name, array in arrays.items() if len(arrays) > 1 and (base := _times(name, array))
    }
    rates = {name: rate for name, value in entries.items() if (rate := _rate(name, value))}
    units = {
        name: value
        for name, value in entries.items()
        if isinstance(value, str) and _leaf(name).lower() in ("unit", "units")
    }
    channels: list[Channel] = []
    notes: dict[str, None] = {}
    for name, array in arrays.items():
        if name not in times:
            fitting = {key: base for key, base in times.items() if max(arrays[key].shape) == max(array.shape)}
            timebase = agreed_rate(_nearest(name, rates), _nearest(name, fitting))
            notes |= dict.fromkeys(timebase.notes)
            unit = _nearest(name, units, inherited_only=True) or ""
            channels += _channels(name, array, timebase.sample_rate_hz, unit)
    return Contents(channels, tuple(notes))


def _is_signal(value: Any) -> bool:
    if not hasattr(value, "shape") or len(value.shape or ()) not in (1, 2):
        return False
    return (value.dtype.kind in "iuf" or _is_complex(value)) and max(value.shape) > 1 and min(value.shape) > 0


def _is_complex(array: Any) -> bool:
    return array.dtype.kind == "c" or array.dtype.names == ("real", "imag")


def _leaf(name: str) -> str:
    return name.rpartition(".")[2]


def _rate(name: str, value: Any) -> float | None:
    if isinstance(value, str):
        return stated_rate(_leaf(name), value)
    if isinstance(value, int | float) or (getattr(value, "size", 0) == 1 and value.dtype.kind in "iuf"):
        return stated_rate(_leaf(name), repr(float(np.asarray(value).item())))
    return None


def _times(name: str, array: Any) -> Timebase | None:
    if not is_time_name(_leaf(name)) or _is_complex(array) or array.size > max(array.shape):
        return None
    values = _slice(array, 0, 0, LONGEST_TIME_VECTOR).astype(float)
    return as_timebase(values, _leaf(name), "", leads=True)


def _nearest(name: str, candidates: Mapping[str, Any], *, inherited_only: bool = False) -> Any:
    """The value of the deepest candidate whose parent holds `name`; else the one all candidates share."""
    parents = {key: key.removesuffix(_leaf(key)) for key in candidates}
    above = [key for key, parent in parents.items() if f"{name}.".startswith(parent)]
    if above:
        return candidates[max(above, key=lambda key: len(parents[key]))]
    values = set(candidates.values())
    return values.pop() if len(values) == 1 and not inherited_only else None


def _channels(name: str, array: Any, rate_hz: float | None, unit: str) -> list[Channel]:
    count = min(array.shape) if array.ndim == 2 else 1
    channels = []
    for index in range(count):
        title = name if count == 1 else f"{name} {index + 1}".strip()
        read = partial(_slice, array, index)
        channels += real_channels(title, max(array.shape), read, _is_complex(array), rate_hz, unit)
    return channels


def _slice(array: Any, index: int, start: int, stop: int) -> np.ndarray:
    if array.ndim == 1:
        samples = array[start:stop]
    else:
        samples = array[start:stop, index] if array.shape[0] >= array.shape[1] else array[index, start:stop]
    return samples["real"] + 1j * samples["imag"] if samples.dtype.names else samples
