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

from engine.data.options import match_key
from engine.data.table import Log

OPENING_ROWS = 20  # enough to tell one log from another
_DATE_OR_TIME = re.compile(r"\d{4}\D\d\d?\D\d\d?|\d:\d\d")
_SPLITMIX_STEPS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))  # shifts and factors
_SPLITMIX_LAST_SHIFT = 31


@lru_cache(maxsize=1)  # the table to train on
def row_keys(table: Log) -> np.ndarray:
    """One unsigned 64-bit key for each row. Rows added at the end leave the other keys as they were.

    A row with a date or a time is known by its own cells, wherever it stands. Any other row may well recur in a
    different log, so it is known by its cells together with those of all the rows above it.
    """
    body = table.named.body
    keys = np.zeros(table.height, np.uint64)
    for name in table.names:
        keys += _mixed(_cell_codes(body.frame[name], body.decimal) + np.uint64(_text_code(match_key(name))))
    first_row = body.frame.row(0)
    if not any(_DATE_OR_TIME.search(str(cell)) for cell in first_row if not isinstance(cell, float)):
        return _with_rows_above(keys)
    repeats = pl.DataFrame({"key": keys}).select(pl.int_range(pl.len()).over("key")).to_series()
    return keys + repeats.to_numpy().astype(np.uint64)


def digest_of_rows(keys: np.ndarray, count: int) -> str:
    """Identifies the first `count` rows, in their order."""
    return hashlib.sha256(keys[:count].astype("<u8").tobytes()).hexdigest()[:16]


def log_key(keys: np.ndarray) -> str:
    """Identifies a whole log by its opening rows, which stay as it grows."""
    return digest_of_rows(keys, OPENING_ROWS)


def _cell_codes(column: pl.Series, decimal: str) -> np.ndarray:
    """A number has one code, whether its column was read as numbers or, for a stray word further down, as text."""
    if column.dtype.is_numeric():
        return _number_codes(column)
    text = column.cast(pl.String)
    numbers = text.str.replace(decimal, ".", literal=True).cast(pl.Float64, strict=False)
    codes = _number_codes(numbers)
    is_word = numbers.is_null() & text.is_not_null()
    codes[is_word.to_numpy()] = np.fromiter(map(_text_code, text.filter(is_word)), np.uint64)
    return codes


def _number_codes(numbers: pl.Series) -> np.ndarray:
    """The bits of each number. A blank has those of infinity, since NaN has several patterns of bits."""
    filled = numbers.cast(pl.Float64).fill_nan(None).fill_null(np.inf)
    return filled.to_numpy().view(np.uint64).copy()


def _text_code(text: str) -> int:
    return zlib.crc32(text.encode())


def _with_rows_above(keys: np.ndarray) -> np.ndarray:
    return np.cumsum(_mixed(keys + np.arange(len(keys), dtype=np.uint64)))


def _mixed(codes: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser: each bit of a code changes about half of the result's bits."""
    for shift, factor in _SPLITMIX_STEPS:
        codes = (codes ^ (codes >> np.uint64(shift))) * np.uint64(factor)
    return codes ^ (codes >> np.uint64(_SPLITMIX_LAST_SHIFT))
