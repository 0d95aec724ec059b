"""What a file holds, in brief, whichever kind of file it is."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from engine.core.threads import in_parallel
from engine.data.channel import Channel
from engine.data.options import ImportOptions
from engine.data.recording import TEXT, Recording, format_of, open_recording
from engine.errors import ChoiceNeeded, InputError
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.data.table import Table

Kind = Literal["recording", "table"]
# Rows that come at least this fast are a signal, and slower ones a log.
SLOWEST_RECORDING_HZ = 10


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    type: str
    missing: int
    mean: float | None
    least: Any
    greatest: Any
    distinct: int


def open_file(path: Path, options: ImportOptions, kind: Kind | None = None) -> "Recording | Table":
    """Open a file as `kind`, or as whichever kind it looks like."""
    kind = kind or options.kind
    if kind == "recording" or (kind is None and (format_of(path) is not TEXT or options.sample_rate_hz)):
        return open_recording(path, options)
    if format_of(path) is not TEXT:
        raise InputError(f"{path}: this is {format_of(path).description}, and not a table.")
    from engine.data.table import read_table

    if kind == "table":
        return read_table(path, options)
    try:
        table = read_table(path, options)
    except ChoiceNeeded as problem:  # an instrument's header above its samples is no table
        if (recording := _as_recording(path, options)) and _is_fast(recording):
            return recording
        raise problem from None
    types = [table.type_of(name) for name in table.frame.columns]
    plain_header = table.understood.header_row in (None, 1)
    if "text" in types and plain_header and table.frame.width > 6:
        return table
    recording = _as_recording(path, options)
    bare_numbers = "text" not in types and (table.understood.header_row == 0 or options.channel is not None)
    return recording if recording and (_is_fast(recording) or bare_numbers) else table


def _as_recording(path: Path, options: ImportOptions) -> Recording | None:
    try:
        return open_recording(path, options)
    except InputError:
        return None


def _is_fast(recording: Recording) -> bool:
    return (recording.channel().sample_rate_hz or 0) >= SLOWEST_RECORDING_HZ


def channel_rms(channel: Channel, progress: Progress) -> float | None:
    """Of the finite samples, with any offset included."""

    def squares(block: np.ndarray) -> tuple[float, int]:
        with np.errstate(over="ignore"):
            quick = float(np.square(block).sum())
            finite = block if 0 < quick < np.inf else block[np.isfinite(block)].astype(float)
            return quick if finite is block else float(np.square(finite).sum()), len(finite)

    total, count = np.sum(
        list(in_parallel(squares, channel.blocks(0, channel.frames, progress))), axis=0
    ).tolist()
    return (total / count) ** 0.5 if count and np.isfinite(total) else None


def summarise_column(table: "Table", name: str) -> ColumnSummary:
    column, kind = table.column(name), table.type_of(name)
    mean = column.filter(column.is_finite()).mean() if kind == "number" else None
    least, greatest = (None, None) if kind == "text" else (column.min(), column.max())
    distinct = column.drop_nulls().n_unique() if kind == "text" else 0
    return ColumnSummary(
        name, kind, column.null_count(), mean if isinstance(mean, float) else None, least, greatest, distinct
    )
