"""Finding a labelled row again after an edit has changed its key, by its time, its device and its values.

A key (see `row_keys`) changes when one of the row's own cells is corrected, or when columns are filled, removed or
put in another order. A row's marks survive those. Only rows with a time have marks.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.names import match_key
from engine.data.table import Log
from engine.pipelines.tables.row_keys import BLANK, SURVEYED_ROWS, cell_codes, mixed, text_code, time_column

MARKED_COLUMNS = 12  # more would only swell the workspace
# A column with one value in more of its rows than this tells little about which row is which.
COMMONEST_SHARE = 0.2
LEAST_AGREEING = 3  # fewer values could agree by chance with another log of the same times
AGREEING_SHARE = 0.75  # lets one value in four be corrected
# The bits that are dropped from a value's code, to keep it short in the workspace.
_SHORTENING = np.uint64(32)


@dataclass(frozen=True)
class RowMarks:
    """Codes of a row's cells. Those of `values` and `whole` take in the columns' names."""

    time: int
    device: int | None  # None in a log of one device
    whole: int  # of all the cells, in any order
    values: Sequence[int]  # of some cells that tell rows apart


def marks_of(table: Log, rows: np.ndarray, device_column: str | None) -> list[RowMarks] | None:
    """The marks of each of the `rows`, or None if the table has no times."""
    time = time_column(table)
    if time is None:
        return None
    distinctive = [
        name for name in table.names if name not in (time, device_column) and _tells_rows_apart(table, name)
    ]
    named = _named_codes(table, rows)
    values = named[:, [table.names.index(name) for name in distinctive[:MARKED_COLUMNS]]] >> _SHORTENING
    devices = cell_codes(table, device_column, rows).tolist() if device_column else [None] * len(rows)
    return [
        RowMarks(time_code, device, whole, [code for code in codes if code])
        for time_code, device, whole, codes in zip(
            cell_codes(table, time, rows).tolist(),
            devices,
            named.sum(1).tolist(),
            values.tolist(),
            strict=True,
        )
    ]


def find_rows(table: Log, wanted: Sequence[RowMarks]) -> list[int | None]:
    """For each of the `wanted` marks, the one row of the table that bears them; None if none does, or several."""
    time = time_column(table) if wanted else None
    if time is None:
        return [None] * len(wanted)
    times = cell_codes(table, time)
    rows = np.flatnonzero(np.isin(times, np.array([marks.time for marks in wanted], np.uint64)))
    cells = np.column_stack([cell_codes(table, name, rows) for name in table.names])
    named = _named_codes(table, rows)
    at_time = defaultdict(list)
    for place, time_code in enumerate(times[rows].tolist()):
        at_time[time_code].append(place)

    def find(marks: RowMarks) -> int | None:
        places = at_time.get(marks.time)
        if places is None:
            return None
        fitting = rows[places][_bear(marks, cells[places], named[places])]
        return int(fitting[0]) if len(fitting) == 1 else None

    return [find(marks) for marks in wanted]


def _bear(marks: RowMarks, cells: np.ndarray, named: np.ndarray) -> np.ndarray:
    """Which rows of the right time bear the marks. Their codes are (rows, columns), without and with the names."""
    is_device = True if marks.device is None else (cells == np.uint64(marks.device)).any(1)
    is_whole = named.sum(1) == np.uint64(marks.whole)
    agreeing = np.isin(named >> _SHORTENING, np.array(marks.values, np.uint64)).sum(1)
    return is_device & (is_whole | (agreeing >= max(LEAST_AGREEING, AGREEING_SHARE * len(marks.values))))


def _named_codes(table: Log, rows: np.ndarray) -> np.ndarray:
    """(rows, columns): a code for each cell together with its column's name, and 0 for a blank."""
    columns = []
    for name in table.names:
        codes = cell_codes(table, name, rows)
        columns.append(mixed(mixed(codes) + np.uint64(text_code(match_key(name)))) * (codes != BLANK))
    return np.column_stack(columns)


def _tells_rows_apart(table: Log, name: str) -> bool:
    codes = cell_codes(table, name, np.arange(min(table.height, SURVEYED_ROWS)))
    return np.unique(codes, return_counts=True)[1].max() <= max(1, COMMONEST_SHARE * len(codes))
