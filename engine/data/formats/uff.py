"""Universal File Format: the time histories in data sets 58 and 58b."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyuff

from engine.data import limits
from engine.data.formats.reader import Contents
from engine.data.names import distinct_names
from engine.data.options import ImportOptions
from engine.data.signal import Clock, Signal, StoredChannel, joined_by_clock
from engine.data.timebase import Timebase, timebase_of_seconds
from engine.errors import InputError
from engine.messages import Message

DataSet: TypeAlias = dict[str, Any]  # as pyuff gives it

FUNCTION = 58  # the type of data set
TIME_FUNCTIONS = (0, 1)  # "general" and "time response"; the others are spectra and the like
FREQUENCY_AXIS = 18


def read(path: Path, options: ImportOptions) -> Contents:
    histories = _time_histories(path)
    names = distinct_names(
        [_text(history["id1"]) or str(number) for number, history in enumerate(histories, 1)]
    )
    signals: list[Signal] = []
    notes: list[str] = []
    for name, history in zip(names, histories, strict=True):
        timebase = _timebase(history)
        notes += timebase.notes
        samples = np.asarray(history["data"])[: history["num_pts"]]
        if len(samples) < history["num_pts"]:
            notes.append(Message("'{name}' is shorter than its header says.", name=name))
        channel = StoredChannel.in_memory(name, samples, _text(history["ordinate_axis_units_lab"]))
        signals.append(Signal((channel,), len(samples), timebase.clock, np.iscomplexobj(samples)))
    return Contents(joined_by_clock(signals), tuple(notes))


def _time_histories(path: Path) -> list[DataSet]:
    limits.LOADED_BYTES.enforce(path.stat().st_size, path)
    file = pyuff.UFF(str(path))
    functions = [file.read_sets(index) for index, kind in enumerate(file.get_set_types()) if kind == FUNCTION]
    if not functions:
        reason = Message(
            "There is no time history in this UFF file: it holds no data set 58; it may be damaged."
        )
        raise InputError(reason, path)
    histories = [
        function
        for function in functions
        if function["func_type"] in TIME_FUNCTIONS and function["abscissa_spec_data_type"] != FREQUENCY_AXIS
    ]
    if not histories:
        reason = Message(
            "There is no time history in this UFF file: it holds only spectra or other functions."
        )
        raise InputError(reason, path)
    return histories


def _timebase(history: DataSet) -> Timebase:
    """From the step of an even axis, or from the times of an uneven one."""
    if not history["abscissa_spacing"]:
        return timebase_of_seconds(np.asarray(history["x"], float)) or Timebase()
    step_s = history["abscissa_inc"]
    return Timebase(Clock(1 / step_s if step_s else None))


def _text(field: str) -> str:
    return "" if field.strip() == "NONE" else field.strip()
