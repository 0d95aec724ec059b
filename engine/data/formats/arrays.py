"""The signals in a file of named arrays, shared by MATLAB, HDF5 and NumPy files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np

from engine.data import limits
from engine.data.formats.reader import Contents
from engine.data.formats.stated_numbers import stated_numbers
from engine.data.signal import Clock, Signal, StoredChannel, joined_by_clock
from engine.data.timebase import (
    MOST_TIMES_READ,
    Timebase,
    agreed_timebase,
    as_timebase,
    is_time_name,
    stated_rate,
)
from engine.errors import InputError
from engine.messages import Message

T = TypeVar("T")
Index: TypeAlias = slice | tuple[slice | int, slice | int]

# Beside real signals, an array this short holds parameters, such as a geometry or a calibration.
PARAMETER_SIZE = 32
UNIT_NAMES = ("unit", "units")


@dataclass(frozen=True, eq=False)
class PagedArray:
    """An array that stays in its file until a piece of it is asked for."""

    shape: tuple[int, ...]
    dtype: np.dtype
    read: Callable[[Index], np.ndarray]

    def __getitem__(self, index: Index) -> np.ndarray:
        return self.read(index)


Array: TypeAlias = np.ndarray | PagedArray


def from_arrays(path: Path, entries: Mapping[str, object]) -> Contents:
    """The signals among `entries`, which maps dotted names to text, scalars and arrays.

    The longer axis of a matrix is time. A rate, a time vector or a unit applies to the arrays beside
    and below it.
    """
    arrays = _arrays_of_samples(entries)
    if not arrays:
        raise InputError(Message("The file holds no vector or matrix of numbers to read as a signal."), path)
    limits.CHANNELS.enforce(sum(map(_channel_count, arrays.values())), path)
    time_vectors = {
        name: timebase
        for name, array in arrays.items()
        if len(arrays) > 1 and (timebase := _as_time_vector(name, array))
    }
    rates = {name: rate for name, value in entries.items() if (rate := _as_rate(name, value))}
    units = {
        name: value
        for name, value in entries.items()
        if isinstance(value, str) and _leaf(name).lower() in UNIT_NAMES
    }
    signals: list[Signal] = []
    notes: list[str] = []
    for name, array in arrays.items():
        if name in time_vectors:
            continue
        of_same_length = {
            key: timebase for key, timebase in time_vectors.items() if _frames(arrays[key]) == _frames(array)
        }
        timebase = agreed_timebase(_applying_to(name, rates), _applying_to(name, of_same_length))
        notes += timebase.notes
        signals.append(_signal(name, array, timebase.clock, _inherited_by(name, units) or ""))
    return Contents(
        joined_by_clock(signals), tuple(dict.fromkeys(notes)), stated_numbers=stated_numbers(entries)
    )


def _arrays_of_samples(entries: Mapping[str, object]) -> dict[str, Array]:
    arrays = {
        name: value for name, value in entries.items() if isinstance(value, Array) and _holds_samples(value)
    }
    return {name: array for name, array in arrays.items() if _frames(array) > PARAMETER_SIZE} or arrays


def _holds_samples(array: Array) -> bool:
    is_numeric = array.dtype.kind in "iuf" or _is_complex(array)
    return is_numeric and len(array.shape) in (1, 2) and max(array.shape) > 1 and min(array.shape) > 0


def _is_complex(array: Array) -> bool:
    """MATLAB 7.3 stores a complex number as a pair of fields."""
    return array.dtype.kind == "c" or array.dtype.names == ("real", "imag")


def _frames(array: Array) -> int:
    return max(array.shape)


def _channel_count(array: Array) -> int:
    return min(array.shape) if len(array.shape) == 2 else 1


def _leaf(name: str) -> str:
    return name.rpartition(".")[2]


def _as_rate(name: str, value: object) -> float | None:
    """The sample rate in Hz, if this entry states one."""
    if isinstance(value, str):
        return stated_rate(_leaf(name), value)
    if isinstance(value, PagedArray):
        return None  # readers hand single numbers over as they are
    if isinstance(value, np.ndarray | np.generic):
        value = value.item() if value.size == 1 and value.dtype.kind in "iuf" else None
    return stated_rate(_leaf(name), repr(float(value))) if isinstance(value, int | float) else None


def _as_time_vector(name: str, array: Array) -> Timebase | None:
    if not is_time_name(_leaf(name)) or _is_complex(array) or _channel_count(array) > 1:
        return None
    values = _read_channel(array, 0, 0, MOST_TIMES_READ).astype(float)
    return as_timebase(values, _leaf(name), "", is_leading=True)


def _inherited_by(name: str, candidates: Mapping[str, T]) -> T | None:
    """The value of the deepest candidate that stands beside the entry `name`, or beside one of its parents."""
    parents = {key: key.removesuffix(_leaf(key)) for key in candidates}
    above = [key for key, parent in parents.items() if f"{name}.".startswith(parent)]
    return candidates[max(above, key=lambda key: len(parents[key]))] if above else None


def _applying_to(name: str, candidates: Mapping[str, T]) -> T | None:
    """The value that the entry `name` inherits; else the one on which all candidates, wherever they are, agree."""
    if (inherited := _inherited_by(name, candidates)) is not None:
        return inherited
    values = set(candidates.values())
    return values.pop() if len(values) == 1 else None


def _signal(name: str, array: Array, clock: Clock, unit: str) -> Signal:
    count = _channel_count(array)
    channels = tuple(
        StoredChannel(
            name if count == 1 else f"{name} {index + 1}".strip(), partial(_read_channel, array, index), unit
        )
        for index in range(count)
    )
    read_all = partial(_read_matrix, array) if count > 1 else None
    return Signal(channels, _frames(array), clock, _is_complex(array), read_all)


def _has_a_row_per_frame(matrix: Array) -> bool:
    return matrix.shape[0] >= matrix.shape[1]


def _read_channel(array: Array, index: int, start: int, stop: int) -> np.ndarray:
    if len(array.shape) == 1:
        return _as_numbers(array[start:stop])
    return _as_numbers(array[start:stop, index] if _has_a_row_per_frame(array) else array[index, start:stop])


def _read_matrix(matrix: Array, start: int, stop: int) -> np.ndarray:
    return _as_numbers(matrix[start:stop] if _has_a_row_per_frame(matrix) else matrix[:, start:stop].T)


def _as_numbers(samples: np.ndarray) -> np.ndarray:
    return samples["real"] + 1j * samples["imag"] if samples.dtype.names else samples
