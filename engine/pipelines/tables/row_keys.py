"""A key for each row of a table that comes from its content, so that a label stays with the row it was given to.

Keys are stored in workspaces, so they must never change. That rules out polars' row hash, which may differ from one
of its releases to the next.
"""

import hashlib
import re
import zlib
from functools import lru_cache

import numpy as np
import polars as pl

from engine.data.literal_names import column_of
from engine.data.names import match_key
from engine.data.table import Log
from engine.data.workbook import SMALL_NUMBER, WRITTEN_DECIMALS

SURVEYED_ROWS = 1000  # enough to tell what a column holds
# The code of an empty cell: the bits of NaN, which no other cell has.
BLANK = np.uint64(0x7FF8_0000_0000_0000)
_DATE_OR_TIME = re.compile(r"\d{4}\D\d\d?\D\d\d?|\d:\d\d")
_TIME_NAME = re.compile(r"time|date|epoch|unix|^ts$|时间|日期")
_UNIX_SECONDS = (1e9, 4.1e9)  # the years 2001 to 2099
_UNIX_TICKS_A_SECOND = (1, 1e3, 1e6, 1e9)
_SPLITMIX_STEPS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))  # shifts and factors
_SPLITMIX_LAST_SHIFT = 31


@lru_cache(maxsize=1)  # the table to train on
def row_keys(table: Log) -> np.ndarray:
    """One unsigned 64-bit key for each row. Adding rows at the end or an empty column, or renaming one, changes none.

    A row with a time is known by its own cells, wherever it stands. Any other row may well recur in a
    different log, so it is known by its cells together with those of all the rows above it.
    """
    return _keys_of_timed_rows(table) if time_column(table) else _keys_of_untimed_rows(table)


def digest_of_rows(keys: np.ndarray, count: int) -> str:
    """Identifies the first `count` rows, in their order."""
    return hashlib.sha256(keys[:count].astype("<u8").tobytes()).hexdigest()[:16]


def log_key(keys: np.ndarray) -> str:
    """Identifies a whole log by its first row, which stays as it grows, however short it began.

    `TableMemory.log_key_of` also tells apart two logs that begin alike, and follows one whose first row is edited.
    """
    return digest_of_rows(keys, 1)


def time_column(table: Log) -> str | None:
    """The column that holds dates, times of day or Unix times. Its values tell, so it may have any name."""
    for name in table.names:
        first_cell = column_of(table.raw, name)[0]
        if not isinstance(first_cell, float) and _DATE_OR_TIME.search(str(first_cell)):
            return name
    varying = None
    for name in table.names:
        numbers = _as_numbers(column_of(table.raw, name).head(SURVEYED_ROWS), table.decimal_mark).drop_nulls()
        if len(numbers) and _is_unix_time(numbers[0]):
            if _TIME_NAME.search(match_key(name)):
                return name
            if varying is None and numbers.n_unique() > 1:  # a constant, such as a link's speed, is no time
                varying = name
    return varying


def cell_codes(table: Log, name: str, rows: np.ndarray | None = None) -> np.ndarray:
    """An unsigned 64-bit code for each cell of the column `name`, or for those in `rows`.

    A number has one code, whether its column was read as numbers or, for a stray word further down, as text.
    """
    column = column_of(table.raw, name) if rows is None else column_of(table.raw, name).gather(rows)
    numbers = _as_numbers(column, table.decimal_mark)
    if table.understood.sheet:  # stored keys come from a workbook's small numbers as they are when rounded
        numbers = numbers.round(WRITTEN_DECIMALS).zip_with(numbers.abs() < SMALL_NUMBER, numbers)
    codes = numbers.to_numpy().view(np.uint64).copy()
    if numbers.has_nulls():
        codes[numbers.is_null().to_numpy()] = BLANK
    if not column.dtype.is_numeric():
        text = column.cast(pl.String)
        is_word = numbers.is_null() & (text.fill_null("") != "")
        codes[is_word.to_numpy()] = np.fromiter(map(text_code, text.filter(is_word)), np.uint64)
    return codes


def text_code(text: str) -> int:
    return zlib.crc32(text.encode())


def mixed(codes: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser: each bit of a code changes about half of the result's bits."""
    for shift, factor in _SPLITMIX_STEPS:
        codes = (codes ^ (codes >> np.uint64(shift))) * np.uint64(factor)
    return codes ^ (codes >> np.uint64(_SPLITMIX_LAST_SHIFT))


def _keys_of_timed_rows(table: Log) -> np.ndarray:
    """From each row's filled cells, left to right. Rows that are alike in every cell are numbered."""
    keys = np.zeros(table.height, np.uint64)
    for name in table.names:
        codes = cell_codes(table, name)
        keys = np.where(codes == BLANK, keys, mixed(keys + codes + np.uint64(1)))
    repeats = pl.DataFrame({"key": keys}).select(pl.int_range(pl.len()).over("key")).to_series()
    return keys + repeats.to_numpy().astype(np.uint64)


def _keys_of_untimed_rows(table: Log) -> np.ndarray:
    """From each column's filled cells down to the row, in whichever order the columns stand."""
    row_codes = mixed(np.arange(1, table.height + 1, dtype=np.uint64))
    keys = row_codes.copy()
    for name in table.names:
        codes = cell_codes(table, name)
        so_far = np.cumsum(mixed(codes + row_codes) * (codes != BLANK))
        keys += mixed(so_far)  # nothing, for a column that is empty so far
    return keys


def _as_numbers(column: pl.Series, decimal: str) -> pl.Series:
    """Floats, with nulls for blanks and for words."""
    if not column.dtype.is_numeric():
        column = column.cast(pl.String).str.replace(decimal, ".", literal=True)
    return column.cast(pl.Float64, strict=False).fill_nan(None)


def _is_unix_time(number: float) -> bool:
    earliest, latest = _UNIX_SECONDS
    return any(earliest <= number / ticks < latest for ticks in _UNIX_TICKS_A_SECOND)
