"""What a file holds, in brief, whichever kind of file it is."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from engine.core.threads import in_parallel
from engine.data.channel import Channel
from engine.data.formats.registry import TEXT, format_of
from engine.data.options import ImportOptions
from engine.data.recording import Recording, open_recording
from engine.errors import ChoiceNeeded, InputError
from engine.messages import Message
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.data.table import Log

Kind = Literal["recording", "table"]
# Rows that come at least this fast are a signal, and slower ones a log.
SLOWEST_RECORDING_HZ = 10
# A table with text and more columns than this is a log. Oscilloscopes put text beside fewer.
WIDEST_RECORDING_WITH_TEXT = 6
# Text that only instruments write. Where it is no table, the result as a recording stands, even if an error.
RECORDING_SUFFIXES = (".lvm",)


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    type: str
    missing: int  # blank cells
    mean: float | None
    least: float | datetime | None
    greatest: float | datetime | None
    distinct: int  # different texts; 0 for numbers and times


def open_file(path: Path, options: ImportOptions, kind: Kind | None = None) -> "Recording | Log":
    """Open a file as `kind`, or as whichever kind it looks like."""
    kind = kind or options.kind
    file_format = format_of(path)
    if kind == "recording" or (
        kind is None and (file_format is not TEXT or options.sample_rate_hz or options.iq == "yes")
    ):
        return open_recording(path, options)
    if file_format is not TEXT:
        raise InputError(Message("This is {kind}, and not a table.", kind=file_format.description), path)
    from engine.data.table import read_table

    if kind == "table":
        return read_table(path, options)
    try:
        table = read_table(path, options)
    except ChoiceNeeded as problem:  # an instrument's header above its samples is no table
        if path.suffix.lower() in RECORDING_SUFFIXES:
            return open_recording(path, options)
        if (recording := _as_recording(path, options)) and _is_fast(recording):
            return recording
        raise problem from None
    has_text = any(table.type_of(name) == "text" for name in table.names)
    starts_with_header = table.understood.header_row in (None, 1)
    if has_text and starts_with_header and len(table.names) > WIDEST_RECORDING_WITH_TEXT:
        return table
    recording = _as_recording(path, options)
    is_bare_numbers = not has_text and (table.understood.header_row == 0 or options.channel is not None)
    return recording if recording and (_is_fast(recording) or is_bare_numbers) else table


def _as_recording(path: Path, options: ImportOptions) -> Recording | None:
    try:
        return open_recording(path, options)
    except InputError:
        return None


def _is_fast(recording: Recording) -> bool:
    """By its rate, or by either of two that the user has yet to choose between."""
    disputed_hz = [hz for signal in recording.signals for hz in signal.clock.disputed_rates_hz]
    return max([recording.channel().sample_rate_hz or 0, *disputed_hz]) >= SLOWEST_RECORDING_HZ


def channel_rms(channel: Channel, progress: Progress) -> float | None:
    """The root mean square of the finite samples, with any offset included. None if there is none to give."""
    total, count = 0.0, 0
    for block_total, block_count in in_parallel(_sum_of_squares, channel.blocks(0, channel.frames, progress)):
        total, count = total + block_total, count + block_count
    return (total / count) ** 0.5 if count and np.isfinite(total) else None


def _sum_of_squares(samples: np.ndarray) -> tuple[float, int]:
    """Of the finite samples, and how many those are."""
    with np.errstate(over="ignore"):
        samples = np.abs(samples) if np.iscomplexobj(samples) else samples
        total = float(np.square(samples).sum())
        if 0 < total < np.inf:
            return total, len(samples)
        # Some are not finite, or their squares are beyond single precision.
        finite = samples[np.isfinite(samples)].astype(float)
        return float(np.square(finite).sum()), len(finite)


def summarise_column(table: "Log", name: str) -> ColumnSummary:
    column, kind = table.column(name), table.type_of(name)
    if kind == "text":
        return ColumnSummary(
            name, kind, column.null_count(), None, None, None, column.drop_nulls().n_unique()
        )
    mean = column.filter(column.is_finite()).mean() if kind == "number" else None
    least, greatest = (
        value if isinstance(value, float | datetime) else None for value in (column.min(), column.max())
    )
    return ColumnSummary(
        name, kind, column.null_count(), mean if isinstance(mean, float) else None, least, greatest, 0
    )
