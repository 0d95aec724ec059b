"""Tables: logs, indicators and manifests, from CSV, TSV, workbooks and Parquet."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import polars as pl

from engine.core.files import Revision, input_size
from engine.core.formatting import Cell, Exact
from engine.data import cells, limits
from engine.data.columns import Body, distinct_names, is_unit, numbers, read_body, typed
from engine.data.literal_names import column_of
from engine.data.options import ImportOptions, match_key
from engine.data.sheet import ROW, Sheet, read_sheet
from engine.errors import ChoiceNeeded, InputError, reading_file

ColumnType = Literal["number", "text", "time"]
PARQUET = (".parquet", ".pq")
TOTALS = ("total", "totals", "sum", "grand total", "合计", "总计")


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of floats, text or times, with nulls for blanks."""

    path: Path
    frame: pl.DataFrame
    understood: ImportOptions  # how the file was read
    notes: tuple[str, ...] = ()

    def column(self, name: str) -> pl.Series:
        """Ready to compute with, whatever its name."""
        return column_of(self.frame, name)

    def type_of(self, name: str) -> ColumnType:
        dtype = self.frame.schema[name]
        return "number" if dtype.is_numeric() else "time" if dtype.is_temporal() else "text"

    def cell(self, row: int, column: int) -> Cell:
        """A value for display. Whole numbers keep all their digits."""
        value = self.frame.item(row, column)
        if isinstance(value, float):
            return int(value) if value.is_integer() and abs(value) < 1e15 else Exact(value)
        return value if value is None else str(value)


@dataclass(frozen=True, eq=False)
class NamedBody:
    """A table whose header is known and whose columns are not yet typed."""

    body: Body
    understood: ImportOptions
    notes: tuple[str, ...] = ()


class Log:
    """A table whose columns are typed on demand, so that a flaw in one that is not used stops nothing."""

    def __init__(self, path: Path, options: ImportOptions, content: bytes | None = None) -> None:
        self.path, self._options, self.named = path, options, read_named(path, options, content=content)
        self.names: list[str] = self.named.body.frame.drop(ROW).columns
        self.height = self.named.body.frame.height
        self._by_key = {match_key(name): name for name in self.names}
        self._typed: dict[str, pl.Series] = {}
        self._texts: dict[str, pl.Series] = {}

    def find(self, name: str) -> str | None:
        return self._by_key.get(match_key(name))

    def typed(self, name: str) -> pl.Series:
        if name not in self._typed:
            self._typed[name] = _tidy(
                typed(column_of(self.named.body.frame, name), self.named.body, self._options, self.path)
            )
        return self._typed[name]

    def numbers(self, name: str) -> pl.Series:
        column = self.typed(name)
        return (
            column
            if column.dtype == pl.Float64
            else numbers(column.cast(pl.String), self.named.body, self.path)
        )

    def text(self, name: str) -> pl.Series:
        """Any column as labels. The number 1.0 is the label "1"."""
        if name not in self._texts:
            text = cells.without_blanks(column_of(self.named.body.frame, name).cast(pl.String))
            self._texts[name] = _tidy(
                text.str.replace(r"^(-?\d+)\.0$", "$1") if text.str.ends_with(".0").any() else text
            )
        return self._texts[name]


def open_log(path: Path, options: ImportOptions) -> Log:
    return _open_log(Revision.of(path), options.changed(kind=None))


@lru_cache(maxsize=2)  # the table to train on and the one to diagnose
def _open_log(revision: Revision, options: ImportOptions) -> Log:
    columns = Log(revision.path, options)
    with reading_file(revision.path, "a table"):
        revision.check()
    return columns


def read_table(path: Path, options: ImportOptions) -> Table:
    columns = Log(path, options)
    frame = pl.DataFrame({name: columns.typed(name) for name in columns.names})
    return Table(path, frame, options.filled_from(columns.named.understood), columns.named.notes)


def read_named(
    path: Path, options: ImportOptions, *, key: str | None = None, content: bytes | None = None
) -> NamedBody:
    """The rows under their column names. With `key`, the header is the row with that name, and all is text."""
    if path.suffix.lower() in PARQUET:
        return _read_parquet(path)
    sheet = read_sheet(path, options, content)
    header = find_header(sheet, key) if options.header_row is None else options.header_row - 1
    if header >= len(sheet.head):
        raise ChoiceNeeded(f"{path}: the file ends before row {header + 1}, the chosen header row.", path)
    names = sheet.head[header] if header >= 0 else []
    first = _first_data_row(sheet, header)
    kept = {match_key(name) for name in options.text_columns}
    as_text = None if key else frozenset(index for index, name in enumerate(names) if match_key(name) in kept)
    body = read_body(sheet, first, options, as_text=as_text)
    body, notes = _without_footer(body)
    if body.frame.is_empty():
        raise InputError(f"{path}: the table is empty: it has a header but no rows.")
    understood = sheet.understood.changed(
        header_row=header + 1, decimal="point" if body.decimal == "." else "comma"
    )
    return NamedBody(replace(body, frame=_name_columns(body, names, path)), understood, notes)


def find_header(sheet: Sheet, key: str | None = None) -> int:
    """The index of the row of column names, or -1 if the table starts with numbers."""
    rows = [(index, row) for index, row in enumerate(sheet.head[:200]) if any(row)]
    for index, row in rows:
        if key and key in map(match_key, row):
            return index
    widths = Counter(_extent(row) for _, row in rows[len(rows) // 2 :])
    usual = widths.most_common(1)[0][0] if widths else 0
    full = [(index, row) for index, row in rows if sum(map(bool, row)) >= max(0.6 * usual, min(usual, 2))]
    if not full:
        return rows[0][0] if rows else -1
    # Titles above the header are narrower than it, and rows under it hold values or repeat themselves.
    with_values = next((at for at, (_, row) in enumerate(full) if _is_data(row, usual)), len(full))
    if with_values == 0:
        index, row = full[0]
        words = {at for at, cell in enumerate(row) if _is_word(cell)}
        below = full[1][1] if len(full) > 1 else []
        numbers_only = not words and not any(map(_is_word, below))
        return -1 if numbers_only and not _counts_up(row) else index
    return max(full[:with_values][:20], key=lambda item: len({*filter(_is_word, item[1])}))[0]


def _is_word(cell: str) -> bool:
    return bool(cell) and not cells.is_value(cell) and cell.lower() != "nan"


def _is_data(row: list[str], width: int) -> bool:
    return any(map(cells.is_value, row)) and _extent(row) >= width


def _counts_up(row: list[str]) -> bool:
    """The names that pandas gives to unnamed columns."""
    return len(row) > 2 and row == [str(index) for index in range(len(row))]


def _extent(row: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell), default=0)


def _first_data_row(sheet: Sheet, header: int) -> int:
    """Skip a row of units, or a rule of dashes, under the header."""
    filled = [index for index in range(header + 1, len(sheet.head)) if any(sheet.head[index])][:2]
    if header < 0 or len(filled) < 2:
        return header + 1
    row, below = (sheet.head[index] for index in filled)
    above_values = [cell for cell, under in zip(row, below, strict=False) if cells.is_value(under)]
    if all(set(cell) <= set("-=: ") for cell in row):
        return filled[0] + 1
    words = [cell for cell in above_values if not cells.is_blank(cell)]
    is_units = words and not any(map(cells.is_value, row)) and (len(words) > 1 or is_unit(words[0]))
    return filled[0] + 1 if is_units else header + 1


def _without_footer(body: Body) -> tuple[Body, tuple[str, ...]]:
    """Drop a closing row of totals, or a closing remark in the first cell."""
    frame = body.frame
    notes: list[str] = []
    while frame.height > 1 and len(notes) < 3:
        number, opener, *others = frame.row(-1)
        if not isinstance(opener, str) or cells.is_value(opener):
            break
        usually_filled = sum(cell is not None for cell in frame.row(0)[2:])
        is_remark = usually_filled > 1 and " " in opener and all(cell is None for cell in others)
        is_total = match_key(opener).rstrip(":") in TOTALS and (frame["0"] == opener).sum() == 1
        if not (is_remark or is_total):
            break
        notes.append(f"Row {number} ('{opener[:40]}') closes the table and is left out.")
        frame = frame.head(-1)
    return replace(body, frame=frame), tuple(notes)


def _name_columns(body: Body, names: list[str], path: Path) -> pl.DataFrame:
    columns, titles = [], []
    for index, column in enumerate(body.frame.drop(ROW)):
        name = names[index] if index < len(names) else ""
        if not name and column.count() == 0:
            continue
        if (names and index >= len(names)) or index == body.frame.width - 2:
            row = body.rows[column.is_not_null().arg_true()[0]]
            raise ChoiceNeeded(
                f"{path}: row {row} has more cells than there are columns. Quote any cell that holds "
                "the separator, or check the separator and the header row.",
                path,
            )
        columns.append(column)
        titles.append(" ".join(name.split()) or f"column {index + 1}")
    names = distinct_names([ROW, *titles])[1:]
    return pl.DataFrame(
        [body.rows, *(column.alias(name) for column, name in zip(columns, names, strict=True))]
    )


def _read_parquet(path: Path) -> NamedBody:
    limits.LOADED_BYTES.enforce(input_size(path), path)
    with reading_file(path, "a Parquet file"):
        try:
            scan = pl.scan_parquet(path, glob=False)
            width = scan.collect_schema().len()
            limits.COLUMNS.enforce(width, path)
            limits.CELLS.enforce(width * scan.select(pl.len()).collect().item(), path)
            frame = scan.collect()
        except pl.exceptions.PanicException as panic:  # not an Exception, so `reading` would let it pass
            raise ValueError(str(panic)) from None
        frame.columns = distinct_names([ROW, *(name.strip() for name in frame.columns)])[1:]
        frame = pl.DataFrame({name: _plain_type(column_of(frame, name)) for name in frame.columns})
    if frame.is_empty():
        raise InputError(f"{path}: the table is empty: it has no rows.")
    return NamedBody(Body(frame.with_row_index(ROW, 1), "."), ImportOptions())


def _plain_type(column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric():
        return column.cast(pl.Float64)
    if column.dtype in (pl.Date, pl.Datetime):
        return column.cast(pl.Datetime("ns"))
    return column.cast(pl.String).str.strip_chars()


def _tidy(column: pl.Series) -> pl.Series:
    """NaN is a blank, and categories that differ only in letter case take their first spelling."""
    if column.dtype == pl.Float64:
        return column.fill_nan(None) if math.isnan(column.sum()) else column
    if column.dtype != pl.String:
        return column
    spellings = column.drop_nulls().unique(maintain_order=True).to_frame("text")
    folded = pl.col("text").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    first = spellings.select(pl.col("text").first().over(folded))["text"]
    return column if first.equals(spellings["text"]) else column.replace(spellings["text"], first)
