"""Universal File Format: the time histories in data sets 58 and 58b."""

import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from engine.data import limits
from engine.data.formats.reader import Contents
from engine.data.formats.uff_layout import Function, read_functions
from engine.data.names import distinct_names
from engine.data.options import ImportOptions
from engine.data.signal import Clock, Signal, StoredChannel, joined_by_clock
from engine.data.time_units import seconds_per
from engine.data.timebase import Timebase, stated_start, timebase_of_seconds
from engine.errors import InputError
from engine.messages import Message

TIME_FUNCTIONS = (0, 1)  # "general" and "time response"; the others are spectra and the like
FREQUENCY_AXIS = 18
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
FIRST_SHORT_YEAR = 1970  # a year of two digits lies in the hundred from here
_DATE = re.compile(
    rf"(?i)(?P<day>\d\d?)[- ](?P<month>{'|'.join(MONTHS)})[- ](?P<year>\d\d|\d{{4}})"
    r" +(?P<time>\d?\d:\d\d:\d\d(?:\.\d+)?)"
)
_UNIT_IN_LABEL = re.compile(r"[\[(](.+)[\])]")


def read(path: Path, options: ImportOptions) -> Contents:
    limits.LOADED_BYTES.enforce(path.stat().st_size, path)
    functions, is_cut_off = read_functions(path.read_bytes())
    histories = _time_histories(functions, path)
    names = distinct_names([history.name or str(number) for number, history in enumerate(histories, 1)])
    signals: list[Signal] = []
    notes: list[str] = []
    for name, history in zip(names, histories, strict=True):
        times, samples = history.points()
        timebase = _timebase(name, history, times)
        notes += timebase.notes
        if len(samples) < history.declared_points:
            notes.append(
                Message(
                    "'{name}' is cut off: it has {present:,} of the {declared:,} samples that its header states.",
                    name=name,
                    present=len(samples),
                    declared=history.declared_points,
                )
            )
        channel = StoredChannel.in_memory(name, samples, history.ordinate.unit)
        clock = replace(timebase.clock, started_at=_started_at(history.date))
        signals.append(Signal((channel,), len(samples), clock, np.iscomplexobj(samples)))
    if is_cut_off:
        notes.append(Message("The file ends inside a data set, so any later channels are missing."))
    return Contents(joined_by_clock(signals), tuple(notes))


def _time_histories(functions: list[Function], path: Path) -> list[Function]:
    if not functions:
        reason = Message(
            "There is no time history in this UFF file: it holds no data set 58; it may be damaged."
        )
        raise InputError(reason, path)
    histories = [
        function
        for function in functions
        if function.kind in TIME_FUNCTIONS and function.abscissa.quantity != FREQUENCY_AXIS
    ]
    if not histories:
        reason = Message(
            "There is no time history in this UFF file: it holds only spectra or other functions."
        )
        raise InputError(reason, path)
    return histories


def _timebase(name: str, history: Function, times: np.ndarray | None) -> Timebase:
    """From the step of an even axis, or from the times of an uneven one."""
    unit = _abscissa_unit(history)
    unit_s = seconds_per(unit)
    if unit_s is None:
        note = Message(
            "The axis of '{name}' is in '{unit}', which is no unit of time, so it gives no rate.",
            name=name,
            unit=unit,
        )
        return Timebase(notes=(note,))
    if times is not None:
        return timebase_of_seconds(times * unit_s) or Timebase()
    return Timebase(Clock(1 / (history.step * unit_s) if history.step else None))


def _abscissa_unit(history: Function) -> str:
    """From its own field, else from a label such as "Time (ms)". The standard's is the second."""
    unit = history.abscissa.unit
    is_copied = (
        unit == history.ordinate.unit and seconds_per(unit) is None
    )  # one label, written on every axis
    if unit and not is_copied:
        return unit
    in_label = _UNIT_IN_LABEL.search(history.abscissa.label)
    return in_label[1] if in_label else "s"


def _started_at(date: str) -> datetime | None:
    """From the standard's "18-Apr-16 13:49:58", whose months are English in every locale, or from ISO 8601."""
    parts = _DATE.fullmatch(date)
    if parts is None:
        return stated_start(date) if ":" in date else None
    year, month = int(parts["year"]), MONTHS.index(parts["month"].lower()) + 1
    if len(parts["year"]) == 2:
        year = FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100
    hour, rest = parts["time"].split(":", 1)
    return stated_start(f"{year}-{month:02}-{parts['day']:0>2} {hour:0>2}:{rest}")
