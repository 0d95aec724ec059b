"""Where the table is in a sheet: its header among the titles, its first row, and any totals below it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import polars as pl

from engine.data import cells
from engine.data.cell_units import has_unit, is_unit
from engine.data.columns import Body, read_body
from engine.data.names import distinct_names, match_key
from engine.data.odd_rows import refuse_changed_header, without_events, without_footer
from engine.data.options import ImportOptions
from engine.data.sheet import ROW, FilledRow, Sheet
from engine.errors import ChoiceNeeded, InputError
from engine.messages import Message

NO_HEADER = -1  # the row before the first, so that the data starts in the row after it all the same
SEARCHED_ROWS = 200  # for the header; titles are never longer
HEADER_CANDIDATES = 20  # of full rows of words, where a table holds no numbers to show where its data starts
FULL_ROW_SHARE = 0.6  # of the usual width; a row with fewer filled cells is a title


def read_named_columns(sheet: Sheet, options: ImportOptions, key: str | None) -> Body:
    """The data rows under their column names. With `key`, the header is the row with that name, and all is text."""
    header = _find_header(sheet, key) if options.header_row is None else options.header_row - 1
    if header >= len(sheet.head):
        reason = Message("The file ends before row {row}, the chosen header row.", row=header + 1)
        raise ChoiceNeeded(reason, sheet.path)
    names = [] if header == NO_HEADER else sheet.head[header]
    text_keys = {match_key(name) for name in options.text_columns}
    as_text = frozenset(index for index, name in enumerate(names) if match_key(name) in text_keys)
    first = _first_data_row(sheet, header)
    body = read_body(sheet, first, options, as_text=None if key else as_text)
    refuse_changed_header(body, sheet.head[max(header, 0) : first], sheet.path)
    body = without_footer(body)
    if not key:
        body = without_events(body)
    if body.frame.is_empty():
        raise InputError(Message("The table is empty: it has a header but no rows."), sheet.path)
    understood = body.understood.changed(header_row=header + 1)
    return replace(body, frame=_name_columns(body, names, sheet.path), understood=understood)


def _find_header(sheet: Sheet, key: str | None) -> int:
    """The number of the row of column names, counted from 0, or `NO_HEADER` if the table starts with numbers."""
    rows = [row for row in sheet.filled_rows if row.number < SEARCHED_ROWS]
    if not rows:
        return NO_HEADER
    for row in rows:
        if key and key in map(match_key, row.cells):
            return row.number
    usual_width = Counter(map(_width, rows[len(rows) // 2 :])).most_common(1)[0][0]
    least_filled = max(FULL_ROW_SHARE * usual_width, min(usual_width, 2))
    full_rows = [row for row in rows if sum(map(bool, row.cells)) >= least_filled]
    if not full_rows:
        return rows[0].number
    # Titles above the header are narrower than it, and rows under it hold values or repeat themselves.
    first_data = next((at for at, row in enumerate(full_rows) if _is_data(row, usual_width)), len(full_rows))
    if first_data == 0:
        has_words = any(map(_words, full_rows[:2]))
        return full_rows[0].number if has_words or _counts_up(full_rows[0]) else NO_HEADER
    return max(full_rows[: min(first_data, HEADER_CANDIDATES)], key=lambda row: len(_words(row))).number


def _words(row: FilledRow) -> set[str]:
    return {cell for cell in row.cells if cell and not cells.is_value(cell) and cell.lower() != "nan"}


def _is_data(row: FilledRow, usual_width: int) -> bool:
    return any(map(cells.is_value, row.cells)) and _width(row) >= usual_width


def _counts_up(row: FilledRow) -> bool:
    """The names that pandas gives to unnamed columns."""
    return len(row.cells) > 2 and row.cells == [str(index) for index in range(len(row.cells))]


def _width(row: FilledRow) -> int:
    """Up to the last filled cell."""
    return max(number for number, cell in enumerate(row.cells, 1) if cell)


def _first_data_row(sheet: Sheet, header: int) -> int:
    """Skip a row of units, or a rule of dashes, under the header."""
    below = [row for row in sheet.filled_rows if row.number > header]
    if header == NO_HEADER or len(below) < 2:
        return header + 1
    first, second = below[:2]
    is_rule = all(set(cell) <= set("-=: ") for cell in first.cells)
    return first.number + 1 if is_rule or _is_row_of_units(first, second) else header + 1


def _is_row_of_units(row: FilledRow, next_row: FilledRow) -> bool:
    """Whether it has words where the next row has values: several, or one that is a known unit."""
    words = [
        cell
        for cell, under in zip(row.cells, next_row.cells, strict=False)
        if (cells.is_value(under) or has_unit(under)) and not cells.is_blank(cell)
    ]
    return (
        bool(words)
        and not any(cells.is_value(cell) or has_unit(cell) for cell in row.cells)
        and (len(words) > 1 or is_unit(words[0]))
    )


def _name_columns(body: Body, names: list[str], path: Path) -> pl.DataFrame:
    """Under distinct names, without the columns that have neither a name nor a value."""
    by_position = body.frame.drop(ROW)
    columns, titles = [], []
    for index, column in enumerate(by_position):
        name = names[index] if index < len(names) else ""
        if not name and column.count() == 0:
            continue
        is_spare = index == by_position.width - 1
        if is_spare or (names and index >= len(names)):
            reason = Message(
                "Row {row} has more cells than there are columns. Quote any cell that holds "
                "the separator, or check the separator and the header row.",
                row=body.rows[column.is_not_null().arg_true()[0]],
            )
            raise ChoiceNeeded(reason, path)
        columns.append(column)
        # Models match columns by name, so a made-up one is the same in every language.
        titles.append(" ".join(name.split()) or f"column {index + 1}")
    titles = distinct_names([ROW, *titles])[1:]
    return pl.DataFrame(
        [body.rows, *(column.alias(title) for column, title in zip(columns, titles, strict=True))]
    )
