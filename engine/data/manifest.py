"""Manifests: tables with a row for each example."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from engine.core.settings import Settings
from engine.data import cells
from engine.data.columns import Body, numbers
from engine.data.examples import Example
from engine.data.options import ImportOptions, match_key
from engine.data.sheet import WORKBOOKS, read_sheet
from engine.data.table import PARQUET, read_named, read_table
from engine.errors import InputError, reading_file

TEXT_COLUMNS = ("file", "label", "group", "channel", "asset")
NUMBER_COLUMNS = ("sample_rate_hz", "start_s", "end_s")
_GUARD = re.compile(r"^'(?=[=+\-@])")  # the apostrophe that keeps exported text from running as a formula


def has_file_column(path: Path, options: ImportOptions) -> bool:
    """Whether one of the first rows names a `file` column, and is not just a remark above samples."""
    suffix = path.suffix.lower()
    if suffix in PARQUET:
        return "file" in map(match_key, read_table(path, options).frame.columns)
    if suffix not in WORKBOOKS:
        with reading_file(path, "a file"), path.open("rb") as file:
            if b"file" not in file.read(1 << 14).replace(b"\0", b"").lower():
                return False
    rows = [row for row in read_sheet(path, options).head if any(row)]
    for at, row in enumerate(rows[:50]):
        if "file" in (names := [match_key(cell) for cell in row]):
            column = names.index("file")
            below = [later[column] for later in rows[at + 1 :][-20:] if column < len(later)]
            return "label" in names or not any(map(cells.is_value, below))
    return False


def read_manifest(path: Path, options: ImportOptions, context: Settings) -> list[Example]:
    """`options` say how to read the manifest; their rate and channel, like `context`, fill its blanks."""
    body = read_named(path, options, key="file").body
    defaults = ImportOptions(sample_rate_hz=options.sample_rate_hz, channel=options.channel)
    measures = list(type(context).model_fields)
    examples = []
    for number, row in zip(body.rows, _rows(body, measures, options, path), strict=True):
        try:
            examples.append(_example(row, path.parent, defaults, context))
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    return examples


def _rows(body: Body, measures: Sequence[str], options: ImportOptions, path: Path) -> list[dict[str, Any]]:
    columns = []
    for column in body.frame:
        name = re.sub(r"[ -]", "_", match_key(column.name))
        if name in TEXT_COLUMNS:
            text = column.cast(pl.String)
            text = text.str.strip_suffix(".0") if name == "channel" or column.dtype != pl.String else text
            columns.append(cells.without_blanks(text).alias(name))
        elif name in (*NUMBER_COLUMNS, *measures):
            columns.append(numbers(column, body, path).alias(name))
        elif name == "recorded_at" and column.count():
            times = cells.to_times(column.cast(pl.String), options.date_order, path)
            if times is None:
                raise InputError(f"{path}: '{column.drop_nulls()[0]}' in column '{column.name}' is no date.")
            columns.append(times.alias(name))
    return [
        {
            name: _GUARD.sub("", value) if isinstance(value, str) else value
            for name, value in row.items()
            if value is not None
        }
        for row in pl.DataFrame(columns).iter_rows(named=True)
    ]


def _example(row: dict[str, Any], folder: Path, defaults: ImportOptions, context: Settings) -> Example:
    if "file" not in row:
        raise InputError("the file cell is empty.")
    start_s, end_s = row.get("start_s"), row.get("end_s")
    if not 0 <= (start_s or 0) < (1e12 if end_s is None else end_s) <= 1e12:
        raise InputError("start_s must be zero or more, and end_s must come after it.")

    def picked(settings: Settings) -> dict[str, Any]:
        return {name: row[name] for name in type(settings).model_fields if name in row}

    return Example(
        folder / row["file"].replace("\\", "/"),
        row["file"],
        defaults.changed(**picked(defaults)),
        context.changed(**picked(context)),
        row.get("label"),
        row.get("group"),
        start_s,
        end_s,
        row.get("asset"),
        row.get("recorded_at"),
    )
