"""Parquet files, whose columns come with their names and types."""

from pathlib import Path

import polars as pl

from engine.core.files import input_size
from engine.data import limits
from engine.data.columns import Body
from engine.data.literal_names import column_of
from engine.data.names import distinct_names
from engine.data.options import ImportOptions
from engine.data.sheet import ROW
from engine.errors import InputError, reading_file
from engine.messages import Message

PARQUET = (".parquet", ".pq")


def read_parquet(path: Path) -> Body:
    """The rows under their names, in columns of floats, times or text."""
    limits.LOADED_BYTES.enforce(input_size(path), path)
    with reading_file(path, Message("a Parquet file")):
        try:
            scan = pl.scan_parquet(path, glob=False)
            width = scan.collect_schema().len()
            limits.COLUMNS.enforce(width, path)
            limits.CELLS.enforce(width * scan.select(pl.len()).collect().item(), path)
            frame = scan.collect()
        except pl.exceptions.PanicException as panic:  # not an Exception, so `reading_file` would let it pass
            raise ValueError(str(panic)) from None
        frame.columns = distinct_names([ROW, *(name.strip() for name in frame.columns)])[1:]
        frame = pl.DataFrame({name: _plain_type(column_of(frame, name)) for name in frame.columns})
    if frame.is_empty():
        raise InputError(Message("The table is empty: it has no rows."), path)
    return Body(frame.with_row_index(ROW, 1), ".", ImportOptions())


def _plain_type(column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric():
        return column.cast(pl.Float64)
    if column.dtype in (pl.Date, pl.Datetime):
        return column.cast(pl.Datetime("ns"))
    return column.cast(pl.String).str.strip_chars()
