"""Recordings saved as rows of numbers: plain text, LabVIEW LVM, oscilloscope or DAQ exports, and Parquet.

`text_block` finds the samples in any maker's layout, and `text_header` their names, units and stated rate. Here
the columns of times are told from the channels.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from engine.data.columns import numbers, typed
from engine.data.formats.reader import Contents
from engine.data.formats.text_block import find_block, read_block
from engine.data.formats.text_header import Title, header_rate, titles
from engine.data.literal_names import titled
from engine.data.names import distinct_names
from engine.data.options import ImportOptions
from engine.data.parquet import PARQUET
from engine.data.sheet import read_sheet
from engine.data.signal import Signal, StoredChannel
from engine.data.table import read_table
from engine.data.timebase import Timebase, agreed_timebase, as_timebase, is_time_name, timebase_of_stamps
from engine.messages import Message


@dataclass(frozen=True, eq=False)
class _Column:
    title: Title
    values: np.ndarray  # floats with NaN for blanks, or dates and times with NaT


def read(path: Path, options: ImportOptions) -> Contents:
    if path.suffix.lower() in PARQUET:
        log = read_table(path, options)
        names = [name for name in log.names if log.type_of(name) != "text"]
        columns = [_Column(Title.parse(name), log.column(name).to_numpy()) for name in names]
        return _contents(columns, None, (), options)
    sheet = read_sheet(path, options)
    block = find_block(sheet, options)
    body = read_block(sheet, block, options)
    columns = []
    for index, title in zip(block.columns, titles(sheet, block), strict=True):
        values = typed(titled(body.frame[str(index)], title.name or str(index + 1)), body, options, path)
        if values.dtype == pl.String:
            values = numbers(values, body, path)
        columns.append(_Column(title, values.to_numpy()))
    understood = body.understood.changed(header_row=block.first_row)
    return _contents(columns, header_rate(sheet, block), body.notes, understood)


def _contents(
    columns: list[_Column], stated_hz: float | None, notes: tuple[str, ...], understood: ImportOptions
) -> Contents:
    measured, times = _without_axes(columns)
    timebase = agreed_timebase(stated_hz, times)
    names = distinct_names([column.title.name or str(number) for number, column in enumerate(measured, 1)])
    channels = []
    for name, column in zip(names, measured, strict=True):
        channels.append(StoredChannel.in_memory(name, column.values, column.title.unit))
        if blanks := int(np.isnan(column.values).sum()):
            notes += (
                Message.counted(
                    "Channel '{name}' has {count:,} blank sample.",
                    "Channel '{name}' has {count:,} blank samples.",
                    blanks,
                    name=name,
                ),
            )
    signals = (Signal(tuple(channels), len(measured[0].values), timebase.clock),) if measured else ()
    return Contents(signals, (*notes, *timebase.notes), understood)


def _without_axes(columns: list[_Column]) -> tuple[list[_Column], Timebase | None]:
    """The columns that are no time and no index, and what the others say. The last to give a rate decides."""
    measured: list[_Column] = []
    timebase = None
    for column in columns:
        name, unit = column.title.name, column.title.unit
        axis = None
        if column.values.dtype.kind == "M":
            axis = timebase_of_stamps(column.values) or Timebase()
        elif len(columns) > 1 and (not measured or is_time_name(name)):
            axis = as_timebase(
                column.values, name, unit, is_leading=not measured and column is not columns[-1]
            )
        if axis is None:
            measured.append(column)
        elif timebase is None or axis.clock.sample_rate_hz:
            timebase = axis
    return measured, timebase
