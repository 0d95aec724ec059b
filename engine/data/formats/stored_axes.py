"""The axes among the vectors of a MATLAB, HDF5, NumPy or TDMS file, and which channel each is the clock of."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

import numpy as np

from engine.data.axes import HEAD_FRAMES, MOST_CLOCK_FIELDS, clock_of_fields, is_axis, is_coarse_staircase
from engine.data.axis_names import is_time_name, mentions_time, unit_in_name
from engine.data.signal import ReadStored
from engine.data.time_units import seconds_per
from engine.data.timebase import (
    MOST_TIMES_READ,
    Timebase,
    agreed_timebase,
    as_timebase,
    is_named_counter,
    rates_agree,
    stated_start,
    timebase_of_seconds,
    timebase_of_stamps,
)
from engine.data.timestamps import unit_of_dates
from engine.messages import Message

MOST_FALLING_SHARE = 0.25  # of the first steps of a vector that is named as a time; in noise, half fall
CLOCK_FRAMES = MOST_TIMES_READ // MOST_CLOCK_FIELDS  # of each field, so that a clock costs what a time does
LEAST_CLOCK_FIELDS = 2
CLOCK_FIELD_NAMES = (
    "year",
    "month",
    "day",
    "hour",
    "min",
    "minute",
    "sec",
    "second",
    "millisecond",
    "microsecond",
)
TIME_WORDS = ("time", "tout", "tvec", "zeit")  # also inside a name; `tout` is Simulink's
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_a-z]+|\d+")


@dataclass(frozen=True, eq=False)
class Vector:
    """Values that may be a channel or an axis."""

    name: str  # in full, with a dot after each group or struct that it is in
    frames: int
    unit: str
    read: ReadStored  # scaled
    head: np.ndarray  # the first `HEAD_FRAMES` values
    column: int | None = None  # its number in a matrix, whose name says nothing of any one column

    @property
    def is_column(self) -> bool:
        return self.column is not None


@dataclass(frozen=True)
class Axis:
    name: str
    frames: int
    timebase: Timebase
    is_guess: bool = False  # nothing but its shape says that it is a time


def leaf(name: str) -> str:
    """The last part of a dotted name."""
    return name.rpartition(".")[2]


def axes_among(vectors: Sequence[Vector]) -> dict[Vector, Axis]:
    """Those of a file's vectors, given in its order, that are no channels.

    In a file of nothing but ramps, the ramps are the data: only one that is named as a time stays an axis.
    """
    axes = {vector: axis for vector in vectors if (axis := _as_axis(vector))}
    for _, neighbours in groupby(vectors, key=_table_of):
        table = list(neighbours)
        axes |= _clock_fields(table) or (_clock_fields(table[1:]) if table[0] in axes else {})
    if len(axes) < len(vectors):
        return axes
    times = {vector: axis for vector, axis in axes.items() if is_time_name(leaf(vector.name))}
    return times if len(times) < len(vectors) else {}


def notes_on_ramps(axes: Iterable[Axis]) -> list[str]:
    """On those that are axes by their shape alone. One may be a measurement, such as the speed in a run-up."""
    return [
        note
        for axis in axes
        if axis.is_guess and not axis.timebase.clock.sample_rate_hz
        for note in axis.timebase.notes
    ]


def _ramp(name: str, frames: int) -> Axis:
    note = Message("'{name}' is a ramp or a counter, so it is left out of the channels.", name=name)
    return Axis(name, frames, Timebase(notes=(note,)), is_guess=True)


def _table_of(vector: Vector) -> tuple[str, int]:
    """The same for the columns of one matrix, and for the vectors of one length in one group."""
    return vector.name if vector.is_column else vector.name.removesuffix(leaf(vector.name)), vector.frames


def _clock_fields(table: Sequence[Vector]) -> dict[Vector, Axis]:
    """The vectors that together are a clock, such as hour, minute, second and microsecond.

    They lead the table, or follow its counter. In a file that sorts its vectors by name, they are known by their names.
    """
    by_name = {leaf(vector.name).casefold().removesuffix("s"): vector for vector in table}
    named = [by_name[name] for name in CLOCK_FIELD_NAMES if name in by_name]
    fields = (named if len(named) > LEAST_CLOCK_FIELDS else list(table))[:MOST_CLOCK_FIELDS]
    if len(fields) < LEAST_CLOCK_FIELDS or not _may_start_a_clock(fields[0], fields[1]):
        return {}
    clock = clock_of_fields([vector.read(0, CLOCK_FRAMES) for vector in fields])
    if clock is None:
        return {}
    count, seconds = clock
    axis = Axis(fields[0].name, fields[0].frames, timebase_of_seconds(seconds) or Timebase())
    return dict.fromkeys(fields[:count], axis)


def _may_start_a_clock(first: Vector, second: Vector) -> bool:
    """The first two fields are counts, and the first falls only as the day, the month or the year ends."""
    are_counts = all(
        head.dtype.kind in "iuf" and (head >= 0).all() and (head == np.round(head)).all()
        for head in (first.head, second.head)
    )
    return are_counts and _fall_count(first.head) <= 1 and _fall_count(_middle(first)) <= 1


def _as_axis(vector: Vector) -> Axis | None:
    """None if the vector is a channel: neither a time, nor a ramp or a counter."""
    if vector.head.dtype.kind in "mM":
        return Axis(
            vector.name, vector.frames, timebase_of_stamps(vector.read(0, MOST_TIMES_READ)) or Timebase()
        )
    if not vector.is_column and is_named_counter(leaf(vector.name), vector.head):
        return Axis(vector.name, vector.frames, Timebase(), is_guess=True)
    is_named = not vector.is_column and is_time_name(leaf(vector.name))
    if np.iscomplexobj(vector.head) or not _may_rise(vector, is_named=is_named):
        return None
    values = vector.read(0, MOST_TIMES_READ).astype(float, copy=False)
    has_time_unit = seconds_per(vector.unit) is not None
    has_other_unit = bool(vector.unit) and not has_time_unit
    if is_named and not has_other_unit:
        return _time_axis(vector, values, leaf(vector.name))
    if not is_axis(values):
        return None
    is_time = has_time_unit or (not has_other_unit and not vector.is_column and _hints_at_time(vector.name))
    if not is_time and is_coarse_staircase(values) and not unit_of_dates(values[np.isfinite(values)]):
        return None
    if is_time and (axis := _time_axis(vector, values, "time")):
        return axis
    if vector.is_column:
        name = f"{vector.name} {vector.column}".strip()
        timebase = as_timebase(values, "", "", is_leading=True) or Timebase()
        if (
            timebase.assumes_seconds and timebase.clock.sample_rate_hz
        ):  # it may as well be an angle or a speed
            note = Message(
                "'{name}' is a ramp, so it is left out of the channels. "
                "If it is the time in seconds, it gives {rate_hz:g} Hz.",
                name=name,
                rate_hz=timebase.clock.sample_rate_hz,
            )
            timebase = Timebase(notes=(note,))
        elif timebase.clock.sample_rate_hz is None and vector.column != 1:
            return _ramp(name, vector.frames)
        return Axis(name, vector.frames, timebase, is_guess=True)
    return _ramp(vector.name, vector.frames)


def _may_rise(vector: Vector, *, is_named: bool) -> bool:
    """From a look at the vector's start, middle and end. One that is named as a time may be less regular."""
    if is_named:
        return _fall_count(vector.head) <= MOST_FALLING_SHARE * len(vector.head)
    if _fall_count(vector.head):
        return False
    middle, last = _middle(vector), vector.read(vector.frames - 1, vector.frames)
    return not (_fall_count(middle) or (middle[:1] <= vector.head[:1]).all() or (last <= middle[:1]).all())


def _middle(vector: Vector) -> np.ndarray:
    """Tells a signal that starts in silence from an axis."""
    start = vector.frames // 2
    return vector.read(start, start + HEAD_FRAMES)


def _fall_count(values: np.ndarray) -> int:
    return int(np.count_nonzero(values[1:] < values[:-1]))


def _hints_at_time(name: str) -> bool:
    """As do `t_vib`, `AccelTime` and `run.X.1.Data`, but not the `t` that ends `port`."""
    words = [word.casefold() for word in _WORD.findall(leaf(name))]
    has_time_word = "t" in words or any(part in word for word in words for part in TIME_WORDS)
    return (
        has_time_word
        or mentions_time(leaf(name))
        or any(is_time_name(part.removesuffix("_values")) for part in name.split("."))
    )


def _time_axis(vector: Vector, values: np.ndarray, name: str) -> Axis | None:
    unit, _, origin = vector.unit.partition(" since ")  # as in netCDF: "ms since 2024-03-01 10:00:00"
    unit = unit or ("" if vector.is_column else unit_in_name(leaf(vector.name)))
    # A `T` may be a temperature, so it is judged as a column among channels is.
    timebase = as_timebase(values, name, unit, is_leading=name != "T")
    if timebase is None:
        return None
    if origin and (unit_s := seconds_per(unit)):
        started_at = stated_start(origin, float(values[0]) * unit_s)
        timebase = replace(timebase, clock=replace(timebase.clock, started_at=started_at))
    return Axis(vector.name, vector.frames, timebase)


def nearness(name: str, other: str) -> int:
    """How many groups or structs hold both names."""
    pairs = zip(name.split(".")[:-1], other.split(".")[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def nearest_axes(name: str, frames: int, axes: Sequence[Axis]) -> list[Axis]:
    """The axes that are most likely the clock of the channel `name`; several if nothing tells them apart.

    They have its length. Times come before guesses, then the nearest, then those named most like it.
    """
    words = set(_WORD.findall(name.casefold()))

    def rank(axis: Axis) -> tuple[bool, bool, int, int]:
        shared_words = words.intersection(_WORD.findall(axis.name.casefold()))
        has_rate = axis.timebase.clock.sample_rate_hz is not None
        is_bare_counter = axis.timebase == Timebase()
        return (
            not (axis.is_guess or is_bare_counter),
            has_rate and axis.is_guess,
            nearness(name, axis.name),
            len(shared_words),
        )

    ranks = [(rank(axis), axis) for axis in axes if axis.frames == frames]
    best = max((place for place, _ in ranks), default=None)
    return [axis for place, axis in ranks if place == best]


def timebase_from(
    name: str, stated_hz: float | None, axes: Sequence[Axis], file_axes: Iterable[Axis]
) -> Timebase:
    """The clock of the channel `name`, from the rate that is stated for it and from its nearest axes.

    `file_axes` are all that the file has: a stated rate may be meant for the channels of another of them.
    """
    if not axes:
        return agreed_timebase(stated_hz, None)
    rates = [rate for axis in axes if (rate := axis.timebase.clock.sample_rate_hz)]
    if not all(rates_agree(rate, rates[0]) for rate in rates):
        note = Message(
            "It is not clear which of {axes} holds the times of '{name}', so none of them is used.",
            axes=tuple(axis.name for axis in axes),
            name=name,
        )
        return agreed_timebase(stated_hz, Timebase(notes=(note,)))
    axis = next((axis for axis in axes if axis.timebase.clock.sample_rate_hz), axes[0])
    timebase = agreed_timebase(stated_hz, axis.timebase)
    if not stated_hz or not rates or timebase.clock.sample_rate_hz:
        return timebase
    other_rates = [other.timebase.clock.sample_rate_hz for other in file_axes if other.frames != axis.frames]
    if any(rate and rates_agree(rate, stated_hz) for rate in other_rates):
        return axis.timebase
    return timebase
