"""Recordings saved as rows of numbers: plain text, LabVIEW LVM, oscilloscope or DAQ exports, and Parquet.

`text_block` finds the samples in any maker's layout, `text_header` their names, units and stated rate, and
`text_axes` tells the columns of times from the channels. Here those become signals.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from engine.data.axis_names import mentions_time, unit_in_name
from engine.data.columns import Body, numbers, typed
from engine.data.durations import duration_seconds
from engine.data.formats.reader import Contents
from engine.data.formats.text_axes import Column, Group, as_durations, filled_length, grouped_by_axis
from engine.data.formats.text_block import checked_rows, find_block, read_block
from engine.data.formats.text_header import (
    Title,
    axis_unit,
    column_rates,
    empty_iq_parts,
    header_rate,
    horizontal_unit,
    notes_on_empty_channels,
    titles,
)
from engine.data.formats.text_segments import joined_segments
from engine.data.formats.text_settings import header_numbers, header_start, notes_on_length, notes_on_step
from engine.data.literal_names import titled
from engine.data.names import distinct_names
from engine.data.options import ImportOptions
from engine.data.parquet import PARQUET
from engine.data.sheet import read_sheet
from engine.data.signal import Clock, Signal, StoredChannel, joined_by_clock
from engine.data.table import read_table
from engine.data.timebase import Timebase, agreed_timebase
from engine.messages import Message


def read(path: Path, options: ImportOptions) -> Contents:
    if path.suffix.lower() in PARQUET:
        return _read_parquet(path, options)
    sheet = read_sheet(path, options)
    block = find_block(sheet, options)
    body, has_segments = joined_segments(sheet, block, read_block(sheet, block, options))
    body = checked_rows(body, block, path)
    time_unit = axis_unit(sheet, block) or horizontal_unit(sheet, block)
    columns = []
    for index, title, rate_hz in zip(
        block.columns, titles(sheet, block), column_rates(sheet, block), strict=True
    ):
        values = _values(titled(body.frame[str(index)], title.name or str(index + 1)), body, options, path)
        lacks_time_unit = mentions_time(title.name) and not (title.unit or unit_in_name(title.name))
        columns.append(Column(replace(title, unit=time_unit) if lacks_time_unit else title, values, rate_hz))
    groups = grouped_by_axis(columns)
    # Left out, a dead Q would let its I pass for a whole, healthy signal.
    for title in empty_iq_parts(sheet, block) if groups else ():
        groups[-1].channels.append(Column(title, np.full(body.frame.height, np.nan)))
    stated = Clock(header_rate(sheet, block), header_start(sheet, block, options))
    signals, notes = _signals(groups, stated)
    if has_segments and not any(group.is_timed for group in groups):
        notes += (
            Message("The file has several segments, which are joined; there may be gaps between them."),
        )
    if stated.sample_rate_hz and not any(group.is_timed for group in groups):
        notes += notes_on_step(sheet, block, stated.sample_rate_hz)
    stated_numbers = header_numbers(sheet, block)
    notes += notes_on_length(stated_numbers, body.frame.height)
    notes += notes_on_empty_channels(sheet, block)
    understood = body.understood.changed(header_row=block.first_row)
    return Contents(signals, (*body.notes, *notes), understood, stated_numbers)


def _read_parquet(path: Path, options: ImportOptions) -> Contents:
    log = read_table(path, options)
    columns = []
    for name in log.names:
        column = log.column(name)
        if column.dtype != pl.String:
            columns.append(Column(Title.parse(name), column.to_numpy()))
        elif (seconds := duration_seconds(column)) is not None:
            columns.append(Column(Title.parse(name), as_durations(seconds.to_numpy())))
    signals, notes = _signals(grouped_by_axis(columns), Clock())
    return Contents(signals, (*log.notes, *notes), options)


def _values(column: pl.Series, body: Body, options: ImportOptions, path: Path) -> np.ndarray:
    if column.dtype == pl.String and (seconds := duration_seconds(column)) is not None:
        return as_durations(seconds.to_numpy())
    return numbers(typed(column, body, options, path), body, path).to_numpy()


def _signals(groups: list[Group], stated: Clock) -> tuple[tuple[Signal, ...], tuple[str, ...]]:
    """The channels on their clocks, and the notes on them. `stated` is the header's clock."""
    timed = [channel for group in groups for channel in _timed_channels(group, stated, len(groups))]
    timed.sort(key=lambda pair: pair[0].is_measured_ramp)  # last, so that none is the default channel
    names = distinct_names([column.title.name or str(number) for number, (column, _) in enumerate(timed, 1)])
    signals = []
    notes: list[str] = []
    for name, (column, timebase) in zip(names, timed, strict=True):
        channel = StoredChannel.in_memory(name, column.values, column.title.unit)
        clock = replace(timebase.clock, started_at=timebase.clock.started_at or stated.started_at)
        signals.append(Signal((channel,), len(column.values), clock))
        if blanks := int(np.isnan(column.values).sum()):
            notes.append(
                Message.counted(
                    "Channel '{name}' has {count:,} blank sample.",
                    "Channel '{name}' has {count:,} blank samples.",
                    blanks,
                    name=name,
                )
            )
    notes += [note for _, timebase in timed for note in timebase.notes]
    return joined_by_clock(signals), tuple(dict.fromkeys(notes))


def _timed_channels(group: Group, stated: Clock, group_count: int) -> Iterator[tuple[Column, Timebase]]:
    """Each channel with its timebase. One on a clock of its own ends where its values and its times do."""
    times, first_hz = group.timebase, group.channels[0].stated_hz
    for column in group.channels:
        if column.stated_hz is None:
            # One rate in the header cannot be that of each of several columns of times.
            has_own_rate = group_count > 1 and times is not None and times.clock.sample_rate_hz
            timebase = agreed_timebase(None if has_own_rate else stated.sample_rate_hz, times)
        else:  # a column of times among channels of several rates is that of the first
            timebase = agreed_timebase(column.stated_hz, times if column.stated_hz == first_hz else None)
        frames = len(column.values)
        if column.stated_hz is not None:
            frames = filled_length(column.values)
        elif group_count > 1:
            frames = max(filled_length(column.values), *(axis.frames for axis in group.axes))
        yield replace(column, values=column.values[:frames]), timebase
