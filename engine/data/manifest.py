"""Manifests: tables with a row for each example."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import get_args

import polars as pl

from engine.core.settings import Settings
from engine.data import cells
from engine.data.columns import numbers
from engine.data.context import StatedContext
from engine.data.examples import Example
from engine.data.names import match_key
from engine.data.options import ImportOptions
from engine.data.parquet import PARQUET
from engine.data.sheet import WORKBOOKS, read_sheet
from engine.data.table import Log
from engine.data.text_bytes import open_unpacked
from engine.data.time_units import SECONDS_A_DAY
from engine.data.timestamps import epoch_seconds, past_midnight
from engine.errors import InputError, reading_file
from engine.messages import Message

TEXT_COLUMNS = ("file", "label", "group", "channel", "iq", "asset")
NUMBER_COLUMNS = ("sample_rate_hz", "centre_hz", "start_s", "end_s")
HEADER_BYTES = 1 << 14  # a text file without the word "file" in these is not parsed, which saves time
HEADER_ROWS = 50  # a manifest's header is among these
SURVEYED_ROWS = 20  # the last of the head, which show whether a column holds names or numbers
LATEST_S = 1e12  # beyond any recording, and still countable in samples
_GUARD = re.compile(r"^'(?=[=+\-@])")  # the apostrophe that keeps exported text from running as a formula


@dataclass(frozen=True)
class _Row:
    """The filled cells of the columns that a manifest defines, by the columns' standard names."""

    texts: dict[str, str]
    numbers: dict[str, float]
    recorded_at: datetime | None


def has_file_column(path: Path, options: ImportOptions) -> bool:
    """Whether one of the first rows names a `file` column, and is not just a remark above samples."""
    suffix = path.suffix.lower()
    if suffix in PARQUET:
        return Log(path, options).find("file") is not None
    if suffix not in WORKBOOKS:
        with reading_file(path, Message("a file")), open_unpacked(path) as file:
            if b"file" not in file.read(HEADER_BYTES).replace(b"\0", b"").lower():
                return False
    rows = [row.cells for row in read_sheet(path, options).filled_rows]
    for at, row in enumerate(rows[:HEADER_ROWS]):
        if "file" in (names := [match_key(cell) for cell in row]):
            column = names.index("file")
            below = [later[column] for later in rows[at + 1 :][-SURVEYED_ROWS:] if column < len(later)]
            # A logger's file may be named for its time, and so look like a value.
            lists_files = any(cell.strip() and os.path.isfile(path.parent / cell.strip()) for cell in below)  # noqa: PTH113 - it never raises
            return "label" in names or lists_files or not any(map(cells.is_value, below))
    return False


def read_manifest(path: Path, options: ImportOptions, context: Settings) -> list[Example]:
    """`options` say how to read the manifest; those on recordings, like `context`, fill its blanks."""
    log = Log(path, options, key="file")
    defaults = ImportOptions(
        sample_rate_hz=options.sample_rate_hz,
        channel=options.channel,
        iq=options.iq,
        centre_hz=options.centre_hz,
    )
    examples = []
    for number, row in zip(log.origins, _rows(log, type(context)), strict=True):
        try:
            examples.append(_example(row, path.parent, defaults, context))
        except InputError as error:
            reason = Message("Row {row}: {reason}", row=number, reason=error.reason)
            raise InputError(reason, path) from None
    return examples


def _rows(log: Log, context: type[Settings]) -> list[_Row]:
    """The settings of the task's `context`, such as `rpm`, may be columns too."""
    text_settings = [name for name, field in context.model_fields.items() if not _is_number(field.annotation)]
    number_names = {*NUMBER_COLUMNS, *context.model_fields} - set(text_settings)
    headings = [re.sub(r"[ -]", "_", match_key(name)) for name in log.names]
    texts: dict[str, list[str | None]] = {}
    values: dict[str, list[float | None]] = {}
    times: list[datetime | None] = [None] * log.height
    for name, column in zip(headings, log.raw, strict=True):
        if name in texts or name in values:
            reason = Message("Two columns stand for '{name}'. Remove one of them.", name=name)
            raise InputError(reason, log.path)
        if name in TEXT_COLUMNS:
            texts[name] = cell_texts(column, may_be_number=name == "channel")
        elif name in number_names:
            values[name] = numbers(column, log.body, log.path).to_list()
        elif name == "recorded_at" and column.count():
            times = _times(column, log)
        elif name in text_settings and not issubclass(context, StatedContext):
            texts[name] = cell_texts(column, may_be_number=True)
        elif issubclass(context, StatedContext):
            written = cell_texts(column)
            setting = context.text_setting_in(name, set(filter(None, written)))
            if setting and (setting == name or setting not in headings):  # its own heading comes first
                texts[setting] = written
    return [
        _Row(
            {name: text for name, column in texts.items() if (text := column[at]) is not None},
            {name: value for name, column in values.items() if (value := column[at]) is not None},
            times[at],
        )
        for at in range(log.height)
    ]


def _is_number(annotation: object) -> bool:
    return bool({int, float} & {annotation, *get_args(annotation)})


def cell_texts(column: pl.Series, *, may_be_number: bool = False) -> list[str | None]:
    """Spreadsheets turn the channel 2 into 2.0, and so does Parquet with any whole number."""
    text = column.cast(pl.String)
    if may_be_number or column.dtype != pl.String:
        text = text.str.strip_suffix(".0")
    return [cell and _GUARD.sub("", cell) for cell in cells.without_blanks(text)]


def _times(column: pl.Series, log: Log) -> list[datetime | None]:
    times = cells.to_times(column.cast(pl.String), log.understood.date_order, log.path)
    if times is None:
        times = _numbers_as_times(column, log)
    if times is None:
        first = str(column.drop_nulls()[0])
        raise InputError(
            Message("'{cell}' in column '{column}' is no date.", cell=first, column=column.name), log.path
        )
    seconds = (times.dt.epoch("us") / 1e6).to_numpy()
    if ((seconds < 0) | (seconds >= SECONDS_A_DAY)).any():  # they have dates
        return times.to_list()
    days = pl.Series(past_midnight(seconds) // SECONDS_A_DAY, nan_to_null=True)
    return [time and time + timedelta(days=day) for time, day in zip(times, days, strict=True)]


def _numbers_as_times(column: pl.Series, log: Log) -> pl.Series | None:
    """None unless all its cells are day numbers, or counts since 1970."""
    text = cells.without_blanks(column.cast(pl.String))
    values = cells.to_numbers(text, log.decimal_mark)
    seconds = epoch_seconds(values.to_numpy()) if values.count() == text.count() else None
    if seconds is None:
        return None
    return (
        (1e6 * pl.Series(seconds, nan_to_null=True))
        .round()
        .cast(pl.Int64, strict=False)
        .cast(pl.Datetime("us"))
    )


def _example(row: _Row, folder: Path, defaults: ImportOptions, context: Settings) -> Example:
    if "file" not in row.texts:
        raise InputError(Message("The file cell is empty."))
    start_s, end_s = row.numbers.get("start_s"), row.numbers.get("end_s")
    if not 0 <= (start_s or 0) < (LATEST_S if end_s is None else end_s) <= LATEST_S:
        raise InputError(Message("start_s must be zero or more, and end_s must come after it."))
    stated = {**row.texts, **row.numbers}
    return Example(
        path=folder / row.texts["file"].replace("\\", "/"),
        file=row.texts["file"],
        options=defaults.changed(**_fields_of(defaults, stated)),
        context=context.changed(**_fields_of(context, stated)),
        label=row.texts.get("label"),
        group=row.texts.get("group"),
        start_s=start_s,
        end_s=end_s,
        asset=row.texts.get("asset"),
        recorded_at=row.recorded_at,
    )


def _fields_of(settings: Settings, stated: Mapping[str, object]) -> dict[str, object]:
    return {name: stated[name] for name in type(settings).model_fields if name in stated}
