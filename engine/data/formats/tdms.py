"""National Instruments TDMS files, read in pages with their scaling applied."""

import logging
import threading
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from nptdms import TdmsFile
from nptdms.log import log_manager

from engine.data.channel import Channel, Contents, real_channels
from engine.data.columns import distinct_names
from engine.data.formats.reopening import ReopeningFile
from engine.data.options import ImportOptions
from engine.data.timebase import Timebase, agreed_rate, as_timebase, is_time_name, stated_rate

LONGEST_TIME_CHANNEL = 1 << 25
log_manager.set_level(logging.ERROR)  # a cut-off file is reported in our own notes


def read(path: Path, options: ImportOptions) -> Contents:
    handle = ReopeningFile(path)
    file = TdmsFile.open(path)
    # npTDMS uses the index only if it opens the file itself, and has no public way to let go of it after.
    file._reader._file.close()
    file._reader._file = handle
    with handle.opened():
        return _contents(file, handle)


def _contents(file: TdmsFile, handle: ReopeningFile) -> Contents:
    lock = threading.Lock()

    def page(source: Any, start: int, stop: int) -> np.ndarray:
        with lock, handle.opened():
            return source.read_data(start, stop - start)

    sources = [source for group in file.groups() for source in group.channels() if len(source)]
    times = {source.path: base for source in sources if len(sources) > 1 and (base := _times(source))}
    signals = [source for source in sources if source.path not in times and source.dtype.kind in "iufc"]
    plain = [source.name for source in signals]
    names = plain if distinct_names(plain) == plain else [f"{s.group_name}.{s.name}" for s in signals]
    channels: list[Channel] = []
    notes = ["The file's last segment is cut off."] if file.file_status.incomplete_final_segment else []
    for name, source in zip(names, signals, strict=True):
        beside = (times[s.path] for s in sources if s.path in times and s.group_name == source.group_name)
        properties = {**file.properties, **file[source.group_name].properties, **source.properties}
        stated = [rate for key, value in properties.items() if (rate := stated_rate(key, str(value)))]
        timebase = agreed_rate(stated[-1] if stated else None, next(beside, None))
        notes += timebase.notes
        unit = str(properties.get("unit_string", ""))
        is_complex = source.dtype.kind == "c"
        channels += real_channels(
            name, len(source), partial(page, source), is_complex, timebase.sample_rate_hz, unit
        )
    return Contents(channels, tuple(dict.fromkeys(notes)))


def _times(source: Any) -> Timebase | None:
    if source.dtype.kind == "M":
        stamps = source.read_data(0, LONGEST_TIME_CHANNEL)
        return as_timebase((stamps - stamps[0]) / np.timedelta64(1, "s"), "time", "s", leads=True)
    if source.dtype.kind in "iuf" and is_time_name(source.name):
        values = source.read_data(0, LONGEST_TIME_CHANNEL).astype(float)
        return as_timebase(values, source.name, str(source.properties.get("unit_string", "")), leads=True)
    return None
