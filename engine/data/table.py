"""`Log`, the one type for a table: logs, indicators and manifests, from CSV, TSV, workbooks and Parquet."""

import copy
import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, Self

import polars as pl

from engine.core.files import Revision
from engine.core.formatting import Cell, Exact
from engine.data import cells
from engine.data.columns import Body, numbers, typed, units_of
from engine.data.literal_names import column_of
from engine.data.names import match_key
from engine.data.options import ImportOptions
from engine.data.parquet import PARQUET, read_parquet
from engine.data.sheet import ROW, read_sheet
from engine.data.table_layout import read_named_columns
from engine.errors import InputError, reading_file
from engine.messages import Message
from engine.progress import Progress

ColumnType = Literal["number", "text", "time"]
LARGEST_EXACT_INTEGER = 1e15  # a double holds every whole number up to about here


class Log:
    """A table whose columns are typed on demand, so that a flaw in one that is not used stops nothing.

    A typed column holds floats, text or times, with nulls for blanks.
    """

    def __init__(
        self,
        path: Path,
        options: ImportOptions,
        content: bytes | None = None,
        *,
        key: str | None = None,
        body: Body | None = None,
    ) -> None:
        """`content` stands in for a text file's own bytes, as for the newest lines of a growing log.

        With `key`, a `match_key`, the header is the row that has that name, and every cell keeps its exact text.
        With `body`, the rows have been read already.
        """
        if body is None and path.suffix.lower() in PARQUET:
            body = read_parquet(path)
        elif body is None:
            body = read_named_columns(read_sheet(path, options, content), options, key)
        self.path, self.options, self.body = path, options, body
        # The cells before typing: text, or floats where all were plain numbers.
        self.raw = body.frame.drop(ROW)
        self.names: list[str] = self.raw.columns
        self.height = body.frame.height
        self.origins = body.rows  # each row's number in the file, counted from 1
        self.decimal_mark = body.decimal  # that of the numbers in `raw` that are still text
        self.understood = options.filled_from(body.understood)  # how the file was read
        self.notes = body.notes
        self._by_key = {match_key(name): name for name in self.names}
        self._typed: dict[str, pl.Series] = {}
        self._texts: dict[str, pl.Series] = {}

    def find(self, name: str) -> str | None:
        """The table's own spelling of a column's name, or None if it has no such column."""
        return self._by_key.get(match_key(name))

    def typed(self, name: str) -> pl.Series:
        """The column as whichever type it holds. A stray word among numbers or times is an error."""
        if name not in self._typed:
            self._typed[name] = _tidy(typed(column_of(self.raw, name), self.body, self.options, self.path))
        return self._typed[name]

    def numbers(self, name: str) -> pl.Series:
        """The column as floats. Any word in it is an error."""
        column = self.typed(name)
        return column if column.dtype == pl.Float64 else numbers(column.cast(pl.String), self.body, self.path)

    def numbers_or_blanks(self, name: str) -> pl.Series:
        """The column as floats, with a blank for any word, such as "timeout"."""
        lenient = self.options.changed(number_columns=(name,))
        return _tidy(typed(column_of(self.raw, name), self.body, lenient, self.path))

    def has_stray_words(self, name: str) -> bool:
        """Whether the column cannot be `typed`, as when a poll that failed has left "timeout" among its numbers."""
        return self.type_of(name) == "text" and name not in self._typed

    def with_words_as_blanks(self, names: Sequence[str], note: str) -> Self:
        """A copy in which these columns are `numbers_or_blanks`, with a `note` that says so."""
        lenient = copy.copy(self)
        vars(lenient).pop("frame", None)
        lenient.options = self.options.changed(number_columns=(*self.options.number_columns, *names))
        lenient.notes = (*self.notes, note)
        lenient._typed = {name: column for name, column in self._typed.items() if name not in names}
        return lenient

    def with_blank_columns(self, names: Sequence[str]) -> Self:
        """A copy that has these columns too."""
        wider = copy.copy(self)
        vars(wider).pop("frame", None)
        wider.raw = self.raw.hstack([pl.Series(name, [None] * self.height, pl.Float64) for name in names])
        wider.names, wider._by_key = (
            wider.raw.columns,
            self._by_key | {match_key(name): name for name in names},
        )
        return wider

    def with_any_rows(self) -> Self:
        """This log. One with no rows is refused."""
        if not self.height:
            raise InputError(Message("The table has no rows."), self.path)
        return self

    def units(self, name: str) -> list[str]:
        """Those that the column's cells name, as in "12 ms". Its numbers are converted to the first."""
        return units_of(column_of(self.raw, name), self.decimal_mark)

    def in_units(self, units: Mapping[str, str]) -> Self:
        """A copy in which the columns with these names are converted to these units."""
        converted = copy.copy(self)
        converted._typed = self._typed | {
            name: _tidy(typed(column_of(self.raw, name), self.body, self.options, self.path, unit))
            for name, unit in units.items()
        }
        return converted

    def text(self, name: str) -> pl.Series:
        """Any column as labels. The number 1.0 is the label "1"."""
        if name not in self._texts:
            text = cells.without_blanks(column_of(self.raw, name).cast(pl.String))
            self._texts[name] = _tidy(
                text.str.replace(r"^(-?\d+)\.0$", "$1") if text.str.ends_with(".0").any() else text
            )
        return self._texts[name]

    def column(self, name: str) -> pl.Series:
        """The column for display: typed, or as text if it has a flaw, which matters only once it is used."""
        try:
            return self.typed(name)
        except InputError:
            return self.text(name)

    def type_of(self, name: str) -> ColumnType:
        dtype = self.column(name).dtype
        return "number" if dtype.is_numeric() else "time" if dtype.is_temporal() else "text"

    @cached_property
    def frame(self) -> pl.DataFrame:
        """Every `column`. The first use types them all, so it belongs on a worker thread."""
        return pl.DataFrame({name: self.column(name) for name in self.names})

    def typed_in_full(self, progress: Progress) -> Self:
        """This log, with `frame` made now, so that showing it takes no time."""
        for name, _ in progress.each(self.names):
            self.column(name)
        self.frame  # noqa: B018 - cached
        return self

    def cell(self, row: int, column: int) -> Cell:
        """A value of `frame` for display, by positions counted from 0. Whole numbers keep all their digits."""
        value = self.frame.item(row, column)
        if isinstance(value, float):
            return int(value) if value.is_integer() and abs(value) < LARGEST_EXACT_INTEGER else Exact(value)
        return value if value is None else str(value)


def open_log(path: Path, options: ImportOptions) -> Log:
    """The table at `path`, from memory if the file is as it was when it was last opened."""
    return _open_log(Revision.of(path), options.changed(kind=None))


@lru_cache(maxsize=2)  # the table to train on and the one to diagnose
def _open_log(revision: Revision, options: ImportOptions) -> Log:
    log = Log(revision.path, options)
    with reading_file(revision.path, Message("a table")):
        revision.check()
    return log


def read_table(path: Path, options: ImportOptions) -> Log:
    """The table with every column typed now, so that a flaw in any of them is an error."""
    log = Log(path, options)
    for name in log.names:
        log.typed(name)
    return log.typed_in_full(Progress())


def _tidy(column: pl.Series) -> pl.Series:
    """NaN is a blank, and categories that differ only in letter case take their first spelling."""
    if column.dtype == pl.Float64:
        return column.fill_nan(None) if math.isnan(column.sum()) else column
    if column.dtype != pl.String:
        return column
    spellings = column.drop_nulls().unique(maintain_order=True).to_frame("text")
    key = pl.col("text").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    first = spellings.select(pl.col("text").first().over(key))["text"]
    return column if first.equals(spellings["text"]) else column.replace(spellings["text"], first)
