"""National Instruments TDMS files, read in pages with their scaling applied."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
from nptdms import TdmsChannel, TdmsFile, scaling
from nptdms.log import log_manager

from engine.data.formats.reader import Contents
from engine.data.formats.reopening import ReopeningFile
from engine.data.formats.stated_numbers import stated_numbers
from engine.data.names import distinct_names
from engine.data.options import ImportOptions
from engine.data.signal import Scale, Signal, StoredChannel, joined_by_clock
from engine.data.timebase import (
    MOST_TIMES_READ,
    Timebase,
    agreed_timebase,
    as_timebase,
    is_time_name,
    stated_rate,
    stated_start,
    timebase_of_stamps,
)
from engine.messages import Message

log_manager.set_level(logging.ERROR)  # a cut-off file is reported in our own notes


def read(path: Path, options: ImportOptions) -> Contents:
    handle = ReopeningFile(path)
    file = TdmsFile.open(path)
    # npTDMS uses the index only if it opens the file itself, and has no public way to let go of it after.
    file._reader._file.close()
    file._reader._file = handle
    with handle.opened():
        return _contents(file, _Pager(handle))


class _Pager:
    """Reads the file's channels one at a time, since they share a place in it."""

    def __init__(self, handle: ReopeningFile) -> None:
        self._handle, self._lock = handle, threading.Lock()

    def scaled(self, source: TdmsChannel, start: int, stop: int) -> np.ndarray:
        with self._lock, self._handle.opened():
            return source.read_data(start, stop - start)

    def unscaled(self, source: TdmsChannel, scaler_id: int | None, start: int, stop: int) -> np.ndarray:
        """`scaler_id` picks one of the raw streams of a DAQmx channel."""
        with self._lock, self._handle.opened():
            stored = source.read_data(start, stop - start, scaled=False)
        return stored if scaler_id is None else stored[scaler_id]


def _contents(file: TdmsFile, pager: _Pager) -> Contents:
    sources = [source for group in file.groups() for source in group.channels() if len(source)]
    group_times: dict[str, Timebase] = {}  # from each group's first channel of times
    measured = []
    for source in sources:
        if len(sources) > 1 and (times := _as_time_channel(source)):
            group_times.setdefault(source.group_name, times)
        elif source.dtype.kind in "iufc":
            measured.append(source)

    signals: list[Signal] = []
    notes: list[str] = []
    if file.file_status.incomplete_final_segment:
        notes.append(Message("The file's last segment is cut off."))
    for name, source in zip(_names(measured), measured, strict=True):
        properties = {**file.properties, **file[source.group_name].properties, **source.properties}
        timebase = agreed_timebase(_stated_rate(properties), group_times.get(source.group_name))
        notes += timebase.notes
        clock = replace(timebase.clock, started_at=timebase.clock.started_at or _stated_start(properties))
        channel = _channel(name, str(properties.get("unit_string", "")), source, pager)
        signals.append(Signal((channel,), len(source), clock, source.dtype.kind == "c"))
    numbers = stated_numbers(_all_properties(file))
    return Contents(joined_by_clock(signals), tuple(dict.fromkeys(notes)), stated_numbers=numbers)


def _all_properties(file: TdmsFile) -> dict[str, object]:
    """The properties of the file, its groups and their channels, by names such as `group.channel.RPM`."""
    owners = {"": file.properties}
    for group in file.groups():
        owners[f"{group.name}."] = group.properties
        owners |= {f"{group.name}.{source.name}.": source.properties for source in group.channels()}
    return {prefix + key: value for prefix, properties in owners.items() for key, value in properties.items()}


def _names(sources: list[TdmsChannel]) -> list[str]:
    """With their groups' names, if they are not distinct without."""
    names = [source.name for source in sources]
    return (
        names
        if distinct_names(names) == names
        else [f"{source.group_name}.{source.name}" for source in sources]
    )


def _as_time_channel(source: TdmsChannel) -> Timebase | None:
    if source.dtype.kind == "M":
        return timebase_of_stamps(source.read_data(0, MOST_TIMES_READ))
    if source.dtype.kind in "iuf" and is_time_name(source.name):
        values = source.read_data(0, MOST_TIMES_READ).astype(float)
        return as_timebase(
            values, source.name, str(source.properties.get("unit_string", "")), is_leading=True
        )
    return None


def _stated_rate(properties: Mapping[str, object]) -> float | None:
    """The last that is stated, so that a channel's overrules its group's and the file's."""
    rates = [rate for key, value in properties.items() if (rate := stated_rate(key, str(value)))]
    return rates[-1] if rates else None


def _stated_start(properties: Mapping[str, object]) -> datetime | None:
    start, offset_s = properties.get("wf_start_time"), properties.get("wf_start_offset", 0)
    if not isinstance(start, np.datetime64) or not isinstance(offset_s, int | float):
        return None
    return stated_start(str(start), offset_s)


def _channel(name: str, unit: str, source: TdmsChannel, pager: _Pager) -> StoredChannel:
    """A straight line from the stored numbers is the channel's `Scale`.

    Any other scaling, such as a thermocouple's curve, has no factor and offset, and is left to npTDMS.
    """
    steps = source._scaling.scalings if source._scaling else []
    if steps and isinstance(line := steps[-1], scaling.LinearScaling):
        scale = Scale(line.slope, line.intercept)
        if line.input_source == scaling.RAW_DATA_INPUT_SOURCE and not source.scaler_data_types:
            return StoredChannel(name, partial(pager.unscaled, source, None), unit, scale)
        if line.input_source < len(steps) and isinstance(
            scaler := steps[line.input_source], scaling.DaqMxScalerScaling
        ):
            return StoredChannel(name, partial(pager.unscaled, source, scaler.scale_id), unit, scale)
    return StoredChannel(name, partial(pager.scaled, source), unit)
