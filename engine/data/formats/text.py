"""Recordings saved as rows of numbers: plain text, LabVIEW LVM, and oscilloscope or DAQ exports.

One rule finds the samples in any maker's layout. The columns that hold numbers in most of the later
rows form the block; it starts where those columns hold numbers from then on. Whatever stands above
or beside it is searched for names, units and the sample rate.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from engine.data import cells, limits
from engine.data.channel import Channel, Contents
from engine.data.columns import (
    NUMBER_WITH_UNIT,
    Body,
    distinct_names,
    is_unit,
    numbers,
    read_body,
    split_unit,
    typed,
)
from engine.data.literal_names import titled
from engine.data.options import ImportOptions
from engine.data.sheet import ROW, Sheet, read_sheet
from engine.data.table import PARQUET, read_table
from engine.data.timebase import Timebase, agreed_rate, as_timebase, is_time_name, stated_rate
from engine.errors import ChoiceNeeded, InputError

STEADY_ROWS = 12  # settings above the block never look like samples for this many rows running
_UNIT_KEY = re.compile(r"(?i)(vertical|y)?[ _]?units?([ _]label)?:?")
_NAME_KEY = re.compile(r"(?i)(source|channel([ _](data|names?))?):?")
_SYMBOLS = {"volt": "V", "volts": "V", "second": "s", "seconds": "s", "newtons": "N", "sequence": "", "-": ""}


@dataclass(frozen=True, eq=False)
class _Column:
    name: str
    unit: str
    values: pl.Series


def read(path: Path, options: ImportOptions) -> Contents:
    if path.suffix.lower() in PARQUET:
        table = read_table(path, options)
        names = [name for name in table.frame.columns if table.type_of(name) != "text"]
        columns = [_Column(*split_unit(name), table.column(name)) for name in names]
        return _contents(columns, None, [], options)
    sheet = read_sheet(path, options)
    block = _block_columns(sheet)
    limits.CHANNELS.enforce(len(block), path)
    first = _block_start(sheet, block) if options.header_row is None else options.header_row
    if first >= len(sheet.head):
        raise ChoiceNeeded(f"{path}: there are no samples below row {first}, the chosen header row.", path)
    body, notes = _without_trailer(read_body(sheet, first, options, as_text=frozenset()), block)
    _refuse_longer_rows(body, path)
    remarks = _remarks(sheet, first, block)
    columns = []
    for index, (name, unit) in zip(block, _titles(sheet.head[:first], remarks, block), strict=True):
        column = titled(body.frame[str(index)], name or str(index + 1))
        values = typed(column, body, options, path)
        columns.append(
            _Column(name, unit, numbers(values, body, path) if values.dtype == pl.String else values)
        )
    understood = sheet.understood.changed(
        header_row=first, decimal="point" if body.decimal == "." else "comma"
    )
    return _contents(columns, next(_stated_rates(remarks), None), notes, understood)


def _cell(row: list[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _block_columns(sheet: Sheet) -> list[int]:
    rows = [row for row in sheet.head if any(row)]
    patterns = [tuple(index for index, cell in enumerate(row) if cells.is_value(cell)) for row in rows[-200:]]
    later = [pattern for pattern in patterns[len(patterns) // 2 :] if pattern]
    for cell in rows[-1]:
        if (
            NUMBER_WITH_UNIT.fullmatch(cell)
            and len(rows) > 1
            and any(map(NUMBER_WITH_UNIT.fullmatch, rows[-2]))
        ):
            raise InputError(
                f"{sheet.path}: samples such as '{cell}' have a unit in the cell. Put units in the header."
            )
    if not later:
        raise ChoiceNeeded(
            f"{sheet.path}: there are no columns of numbers to read as a recording. The file may be damaged, "
            "or in a format that NavDiag does not read.",
            sheet.path,
        )
    counts = Counter(index for pattern in later for index in pattern)
    return sorted(index for index, count in counts.items() if 2 * count > len(later)) or list(later[-1])


def _block_start(sheet: Sheet, block: list[int]) -> int:
    """The first row of samples: one that holds nothing else, or that starts a steady run of them."""
    rows = [(index, row) for index, row in enumerate(sheet.head) if any(row)]

    def fits(row: list[str]) -> bool:
        inside = [_cell(row, index) for index in block]
        return any(map(cells.is_value, inside)) and all(
            cells.is_value(c) or cells.is_blank(c) for c in inside
        )

    for at, (index, row) in enumerate(rows):
        alone = all(cells.is_value(_cell(row, i)) for i in block) and sum(map(bool, row)) == len(block)
        if fits(row) and (alone or all(fits(below) for _, below in rows[at : at + STEADY_ROWS])):
            # Settings such as "Offset, 0.5" may lie right on top of the block, in its own columns.
            if block[0] and row[block[0] - 1] and not _cell(rows[at:][:100][-1][1], block[0] - 1):
                continue
            return _with_damaged_rows(rows[:at], block, index)
    raise ChoiceNeeded(f"{sheet.path}: the numbers form no block. Choose the header row.", sheet.path)


def _with_damaged_rows(above: list[tuple[int, list[str]]], block: list[int], first: int) -> int:
    """Rows just above that hold samples and a stray word belong to the block, where the word is reported."""
    for at in reversed(range(len(above))):
        index, row = above[at]
        opener, is_aligned = _cell(row, block[0]), len(row) > block[-1] and not any(row[: block[0]])
        under_names = at > 0 and is_time_name(split_unit(_cell(above[at - 1][1], block[0]))[0])
        all_but_time = len(block) > 1 and all(cells.is_number(_cell(row, column)) for column in block[1:])
        if not (is_aligned and (cells.is_value(opener) or (under_names and all_but_time))):
            break
        first = index
    return first


def _without_trailer(body: Body, block: list[int]) -> tuple[Body, list[str]]:
    """Drop closing remarks, and a last row that was cut off."""
    frame = body.frame
    notes: list[str] = []
    names = [str(index) for index in block]
    while frame.height > 2 and len(notes) < STEADY_ROWS:
        last, before = frame.select(names).row(-1), frame.select(names).row(-2)
        is_remark = isinstance(last[0], str) and not (cells.is_value(last[0]) or cells.is_blank(last[0]))
        if not is_remark and not (last[-1] is None and before[-1] is not None):
            break
        notes.append(f"Row {frame[ROW][-1]}, at the end, is not a full row of samples and is left out.")
        frame = frame.head(-1)
    return Body(frame, body.decimal), notes


def _refuse_longer_rows(body: Body, path: Path) -> None:
    longer = body.frame[:, -1].is_not_null().arg_true()
    if len(longer):
        raise ChoiceNeeded(f"{path}: row {body.rows[longer[0]]} has more cells than the rows above it.", path)


def _remarks(sheet: Sheet, first: int, block: list[int]) -> list[list[str]]:
    """The rows above the block, and the cells to the left of it."""
    beside = [row[: block[0]] for row in sheet.head[first : first + 50]]
    return [row for row in sheet.head[:first] + beside if any(row)]


def _stated_rates(remarks: list[list[str]]) -> Iterator[float]:
    """A value stands in its key's own cell, or to the right of it, or under it."""
    for row, below in zip(remarks, [*remarks[1:], []], strict=False):
        for index, cell in enumerate(row):
            key, *value = re.split(r"[=:：]", cell, maxsplit=1)
            right = _cell(row, index + 1)
            with_unit = f"{right} {_cell(row, index + 2)}"
            for candidate in (*value, with_unit, right, _cell(below, index)):
                if rate := stated_rate(key, candidate):
                    yield rate
        line = re.fullmatch(r"(.*?)[=:： ]+(\d.*)", " ".join(row).strip())
        if line and (rate := stated_rate(line[1], line[2])):
            yield rate


def _titles(above: list[list[str]], remarks: list[list[str]], block: list[int]) -> list[tuple[str, str]]:
    """Each column's name and unit, from the nearest rows of words above it, else from the remarks."""
    worded = []
    for row in [row for row in above if any(row)][:-4:-1]:
        row = row[1:] if row[0] in ("#", "%") else [row[0].lstrip("#% "), *row[1:]]
        words = [_cell(row, index) for index in block]
        named = [word for word in words if word]
        if (
            2 * len(named) <= len(words) - 1
            or any(map(cells.is_value, named))
            or re.search("[=:：]", words[0])
        ):
            break
        worded.append(words)
    names, units = _listed(remarks, _NAME_KEY, block), _listed(remarks, _UNIT_KEY, block)
    is_units = bool(worded) and all(is_unit(word) for word in worded[0] if word)
    if is_units and (len(worded) > 1 or len(set(worded[0])) < len(block)):
        words = worded[1] if len(worded) > 1 else [""] * len(block)
        titles = [(word, unit.strip("[]()")) for word, unit in zip(words, worded[0], strict=True)]
    else:
        words = worded[0] if worded else [""] * len(block)
        titles = [(word, "") if unit else split_unit(word) for word, unit in zip(words, units, strict=True)]
    repeated = len({name for name, _ in titles}) < len(titles)
    chosen = []
    for (name, unit), listed_name, listed_unit in zip(titles, names, units, strict=True):
        if listed_name and (repeated or not name):
            name = listed_name
        elif _NAME_KEY.fullmatch(name):
            name = ""
        chosen.append((name, _SYMBOLS.get((unit or listed_unit).lower(), unit or listed_unit)))
    return chosen


def _listed(remarks: list[list[str]], key: re.Pattern[str], block: list[int]) -> list[str]:
    """The entries of a remark such as "Vertical Units, V", one for each of the last columns."""
    for row in remarks:
        values = [cell.rpartition(":")[2] for cell in row[1:] if cell]
        if (
            key.fullmatch(row[0])
            and len(block) - 1 <= len(values) <= len(block)
            and not any(map(cells.is_value, values))
        ):
            return [""] * (len(block) - len(values)) + values
    return [""] * len(block)


def _contents(
    columns: list[_Column], stated_hz: float | None, notes: list[str], understood: ImportOptions
) -> Contents:
    signals: list[tuple[_Column, np.ndarray]] = []
    timebase: Timebase | None = None
    for column in columns:
        if column.values.dtype.is_temporal():
            seconds = (column.values - column.values.drop_nulls()[0]).dt.total_nanoseconds().to_numpy() / 1e9
            found = as_timebase(seconds, "time", "s", leads=True) or Timebase(None)
        else:
            values = column.values.to_numpy()
            may_be_time = len(columns) > 1 and (not signals or is_time_name(column.name))
            leads = not signals and column is not columns[-1]
            candidate = as_timebase(values, column.name, column.unit, leads=leads) if may_be_time else None
            if candidate is None:
                signals.append((column, values))
                continue
            found = candidate
        if timebase is None or found.sample_rate_hz:
            timebase = found
    timebase = agreed_rate(stated_hz, timebase)
    names = distinct_names([column.name or str(number) for number, (column, _) in enumerate(signals, 1)])
    channels = []
    for name, (column, values) in zip(names, signals, strict=True):
        channels.append(Channel.of(name, values, timebase.sample_rate_hz, column.unit))
        if blanks := int(np.isnan(values).sum()):
            notes.append(f"Channel '{name}' has {blanks:,} blank sample(s).")
    return Contents(channels, (*notes, *timebase.notes), understood)
