"""The signals in a file of named arrays, shared by MATLAB, HDF5 and NumPy files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.data import limits
from engine.data.axes import HEAD_FRAMES
from engine.data.formats.array_settings import Settings
from engine.data.formats.axis_matching import nearest_axes, nearness, timebase_from
from engine.data.formats.reader import Contents
from engine.data.formats.stated_numbers import stated_numbers
from engine.data.formats.stored_array import (
    Array,
    PagedArray,
    column_count,
    frame_count,
    holds_samples,
    is_complex,
    read_column,
    read_columns,
    scale_of,
)
from engine.data.formats.stored_axes import (
    StoredAxis,
    Vector,
    axes_and_measured_ramps,
    left_out_notes,
    notes_on_guesses,
)
from engine.data.signal import Clock, Signal, StoredChannel, joined_by_clock
from engine.errors import InputError
from engine.messages import Message, sentences

# Beside real signals, an array this short holds parameters, such as a geometry or a calibration.
PARAMETER_SIZE = 32
PAIRS_ENTRY = "navdiag_iq_pairs"  # where a clip says which of its channels are I and Q


def from_arrays(path: Path, entries: Mapping[str, object], notes: Sequence[str] = ()) -> Contents:
    """The signals among `entries`, which maps dotted names to text, scalars and arrays.

    Times, ramps and counters are no channels, and give the clock of the arrays that they belong to.
    `notes` are the reader's own.
    """
    arrays = _arrays_of_samples(entries)
    limits.CHANNELS.enforce(sum(map(column_count, arrays.values())), path)
    settings = Settings(entries)
    columns = {name: _vectors(name, array, settings) for name, array in arrays.items()}
    axes, ramps = axes_and_measured_ramps([vector for vectors in columns.values() for vector in vectors])
    file_axes = list(axes.values())
    signals: list[Signal] = []
    left_out: list[Signal] = []
    all_notes = [*notes, *notes_on_guesses(file_axes)]
    for name in sorted(arrays, key=lambda name: columns[name][0] in ramps):
        array, vectors = arrays[name], columns[name]
        inner_axes = [axes[vector] for vector in vectors if vector in axes]
        own_axes = _axes_of(name, array, inner_axes, file_axes, settings)
        timebase = timebase_from(
            name, settings.rate_hz(name), _with_same_label(name, own_axes, entries), file_axes
        )
        clock = timebase.clock
        if clock.started_at is None and (started_at := settings.started_at(name)):
            clock = replace(clock, started_at=started_at)
        kept = [index for index, vector in enumerate(vectors) if not (vector in axes or vector.is_dimension)]
        if kept:
            all_notes += timebase.notes
            signals.append(_signal(name, array, kept, clock, settings.unit(name)))
        if len(kept) < len(vectors) and array.dtype.kind not in "mM":
            others = [index for index in range(len(vectors)) if index not in kept]
            left_out.append(_signal(name, array, others, clock, settings.axis_unit(name)))
    if not signals:
        reason = Message("The file holds no vector or matrix of numbers to read as a signal.")
        raise InputError(sentences(reason, *notes), path)
    return Contents(
        joined_by_clock(signals),
        tuple(dict.fromkeys(all_notes)),
        stated_numbers=stated_numbers(entries),
        left_out=tuple(left_out),
        left_out_notes=left_out_notes(file_axes),
        stated_pairs=str(entries.get(PAIRS_ENTRY, "")),
    )


def _arrays_of_samples(entries: Mapping[str, object]) -> dict[str, Array]:
    arrays = {
        name: value for name, value in entries.items() if isinstance(value, Array) and holds_samples(value)
    }
    return {name: array for name, array in arrays.items() if frame_count(array) > PARAMETER_SIZE} or arrays


def _vectors(name: str, array: Array, settings: Settings) -> list[Vector]:
    """One for each column."""
    heads = _scaled(array, read_columns(array, slice(None), 0, HEAD_FRAMES)).T
    frames, unit = frame_count(array), settings.axis_unit(name)
    return [
        Vector(
            name,
            frames,
            unit,
            partial(_read_values, array, index),
            head,
            index + 1 if len(heads) > 1 else None,
            is_dimension=isinstance(array, PagedArray) and array.is_dimension,
        )
        for index, head in enumerate(heads)
    ]


def _read_values(array: Array, index: int, start: int, stop: int) -> np.ndarray:
    return _scaled(array, read_column(array, index, start, stop))


def _scaled(array: Array, stored: np.ndarray) -> np.ndarray:
    scale = scale_of(array)
    return scale.applied_to(stored) if scale else stored


def _axes_of(
    name: str, array: Array, inner_axes: list[StoredAxis], axes: list[StoredAxis], settings: Settings
) -> list[StoredAxis]:
    """A time among the array's own columns; else an axis that the file declares for it; else the nearest."""
    if not axes:
        return []
    frames = frame_count(array)
    if timed := [axis for axis in inner_axes if axis.timebase.clock.sample_rate_hz]:
        return timed[:1]
    declared = array.dimensions if isinstance(array, PagedArray) else ()
    if attached := [axis for axis in axes if axis.name in declared and axis.frames == frames]:
        return attached
    rate_depth = settings.rate_depth(name)  # a rate in the array's own group outranks another group's times
    return nearest_axes(name, frames, [axis for axis in axes if nearness(name, axis.name) >= rate_depth])


def _with_same_label(name: str, axes: list[StoredAxis], entries: Mapping[str, object]) -> list[StoredAxis]:
    """Of several axes, those whose struct has a field of the same text as the channel's, such as `Raster`."""
    if len(axes) < 2:
        return axes
    labels = _labels_beside(name, entries)
    shared_counts = [len(labels & _labels_beside(axis.name, entries)) for axis in axes]
    return [axis for axis, count in zip(axes, shared_counts, strict=True) if count == max(shared_counts)]


def _labels_beside(name: str, entries: Mapping[str, object]) -> set[tuple[str, str]]:
    parent = name.rpartition(".")[0] + "."
    return {
        (key.removeprefix(parent), value)
        for key, value in entries.items()
        if isinstance(value, str) and key.startswith(parent)
    }


def _signal(name: str, array: Array, columns: list[int], clock: Clock, unit: str) -> Signal:
    """A matrix's channels are named by the numbers of their columns."""
    count = column_count(array)
    channels = tuple(
        StoredChannel(
            name if count == 1 else f"{name} {index + 1}".strip(),
            partial(read_column, array, index),
            unit,
            scale_of(array),
        )
        for index in columns
    )
    wanted = slice(None) if len(columns) == count else columns
    read_all = partial(read_columns, array, wanted) if len(columns) > 1 else None
    return Signal(channels, frame_count(array), clock, is_complex(array), read_all)
