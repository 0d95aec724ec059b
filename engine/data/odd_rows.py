"""Rows of a table that are no data: a changed header, a logger's remarks on events, and closing summaries."""

import math
import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from engine.data import cells
from engine.data.cell_units import has_unit
from engine.data.columns import QUOTED_CHARACTERS, Body
from engine.data.names import match_key
from engine.data.sheet import ROW, cell_at
from engine.errors import InputError
from engine.messages import Message

MOST_FOOTER_ROWS = 100  # a few kinds of summary, for each of a log's devices
MOST_REMARKS = 3  # among those
MOST_ROWS_NAMED = 3  # in notes of their own; any others are counted
SURVEYED_CELLS = 50  # of a column, to see whether it holds values
FEWEST_ADDENDS = 5  # other than zero; fewer may add up to the next row by chance
SUM_TOLERANCE = 0.01  # relative, as the rows are often rounded after they were added up
_TOTAL = r"(grand |sub-?)?totals?|sums?|averages?|avg|means?|summe|gesamt|mittelwert|moyenne|合计|总计|小计|平均值?"
# These may also be the name of a device or a class.
_STATISTIC = r"min(imum)?|max(imum)?|median|count|std\.? ?(dev)?|stdev|standard deviation|summary|最[大小]值"
_AFTER_SUMMARY = r" ?(\(.*\))?:?"
_IS_TOTAL = re.compile(f"({_TOTAL}){_AFTER_SUMMARY}").fullmatch


class ChangedHeader(InputError):
    """The rows from here on are another table's, so skipping this one would not help."""


def refuse_changed_header(body: Body, header_rows: list[list[str]], path: Path) -> None:
    """Raises if a row that begins like one of the rows of names and units goes on with other words."""
    if body.repeats is None:
        return
    for number, *row in body.repeats.unique(pl.exclude(ROW), keep="first", maintain_order=True).iter_rows():
        alike = [header for header in header_rows if header and header[0] == row[0]]
        changes = [_first_change(header, row) for header in alike]
        if changes and all(changes) and any(row[1:]):
            expected, found = changes[0]
            reason = Message(
                "Row {row} is a different header: it has '{found}' where the first has '{expected}'. "
                "Save each section as a file of its own.",
                row=number,
                found=found[:QUOTED_CHARACTERS],
                expected=expected[:QUOTED_CHARACTERS],
            )
            raise ChangedHeader(reason, path)


def _first_change(header: list[str], row: list[str | float | None]) -> tuple[str, ...]:
    """The two cells that differ first, or nothing. A name that is a number may have been read as one."""
    for index, cell in enumerate(row):
        name = cell_at(header, index)
        if not isinstance(cell, float) and match_key(cell or "") != match_key(name):
            return name, cell or ""
    return ()


def without_events(body: Body) -> Body:
    """Drop rows that break off with words where a value belongs, as at a restart, and lack half the values."""
    frame = body.frame
    columns = [column for column in frame.drop(ROW) if column.count()]
    if not any(column.has_nulls() for column in columns[-1:]):
        return body
    of_values = [column.name for column in columns if _holds_values(column)]
    events: dict[int, str] = {}
    for at, column in enumerate(columns[:-1]):
        if column.dtype != pl.String or column.name not in of_values:
            continue
        values_before = of_values.index(column.name)
        values_after = len(of_values) - values_before - 1
        if values_after and 1 + values_after >= values_before:
            ends_here = pl.all_horizontal(pl.col(later.name for later in columns[at + 1 :]).is_null())
            last_cells = frame.select(pl.col(ROW, column.name).filter(ends_here))
            for number, cell in last_cells.filter(pl.col(column.name).str.contains(r"^\D*\p{L}")).iter_rows():
                if not (cells.is_blank(cell) or cells.is_value(cell)):
                    events[number] = " ".join(cell.split())[:QUOTED_CHARACTERS]
    if not events:
        return body
    notes = [
        Message(
            "Row {row} ('{text}') holds a remark in place of values, and is left out.", row=number, text=text
        )
        for number, text in sorted(events.items())
    ]
    return _without(body, list(events), notes)


def without_footer(body: Body) -> Body:
    """Drop the closing rows of totals, averages and the like, and closing remarks in the first cell."""
    frame = body.frame
    if frame.height < 2:
        return body
    closing: dict[int, str] = {}
    remarks = 0
    others_are_usually_filled = sum(cell is not None for cell in frame.row(0)[2:]) > 1
    for number, *row in frame.slice(1).tail(MOST_FOOTER_ROWS).reverse().iter_rows():
        column, label = next((index, cell) for index, cell in enumerate(row) if cell is not None)
        if not isinstance(label, str) or cells.is_value(label):
            break
        is_alone = all(cell is None for cell in row[1:])
        if others_are_usually_filled and is_alone and " " in label and remarks < MOST_REMARKS:
            remarks += 1
        elif not _is_summary(label, frame[str(column)], is_first_column=column == 0):
            body = _with_note_on_kept_totals(body, label, frame[str(column)]) if column == 0 else body
            break
        closing[number] = label
    closing |= _unlabelled_total(frame.head(frame.height - len(closing)), body.decimal)
    notes = [
        Message(
            "Row {row} ('{text}') closes the table and is left out.",
            row=number,
            text=label[:QUOTED_CHARACTERS],
        )
        for number, label in sorted(closing.items())
    ]
    return _without(body, list(closing), notes) if closing else body


def _unlabelled_total(frame: pl.DataFrame, decimal: str) -> dict[int, str]:
    """The last row's number and text, if it alone lacks a first cell, and holds only the sums of the rows above."""
    if frame["0"][-1] is not None or frame["0"].null_count() > 1:
        return {}
    filled = [column for column in frame.drop(ROW) if column[-1] is not None]
    stands_out = False
    for column in filled:
        values = cells.to_numbers(column, decimal) if column.dtype == pl.String else column
        above, total = values.head(-1).fill_nan(None), values[-1]
        if total is None or not math.isclose(above.sum(), total, rel_tol=SUM_TOLERANCE):
            return {}
        stands_out |= (above != 0).sum() >= FEWEST_ADDENDS and (above.abs() < abs(total)).all()
    text = ", ".join(str(column[-1]).removesuffix(".0") for column in filled)
    return {frame[ROW][-1]: text} if stands_out else {}


def _with_note_on_kept_totals(body: Body, label: str, column: pl.Series) -> Body:
    """A "Total" that recurs among names may be subtotals, or a device of that name. It stays, and is named."""
    if not _IS_TOTAL(match_key(label)):
        return body
    note = Message(
        "The {rows:,} rows named '{text}' are kept as data. If they are totals of the others, remove them.",
        rows=(column == label).sum(),
        text=label[:QUOTED_CHARACTERS],
    )
    return replace(body, notes=(*body.notes, note))


def _is_summary(label: str, column: pl.Series, *, is_first_column: bool) -> bool:
    """Among times or numbers, its first word tells. Among names, it must be unique, and near a row of totals."""
    key = match_key(label)
    if not re.match(rf"({_TOTAL}|{_STATISTIC})\b", key):
        return False
    if _holds_values(column):
        return True
    return (
        is_first_column
        and (column == label).sum() == 1
        and re.fullmatch(f"({_TOTAL}|{_STATISTIC}){_AFTER_SUMMARY}", key) is not None
        and any(_IS_TOTAL(match_key(cell)) for cell in column.tail(MOST_FOOTER_ROWS).drop_nulls())
    )


def _holds_values(column: pl.Series) -> bool:
    """Whether at least half of its first filled cells are numbers or times."""
    if column.dtype != pl.String:
        return True
    sample = [cell for cell in column.drop_nulls().head(SURVEYED_CELLS) if not cells.is_blank(cell)]
    return 2 * sum(cells.is_value(cell) or has_unit(cell) for cell in sample) >= len(sample)


def _without(body: Body, rows: list[int], notes: list[Message]) -> Body:
    """`notes` has one for each of the `rows`."""
    if others := len(notes[MOST_ROWS_NAMED:]):
        more = Message.counted(
            "{count:,} more such row is left out.", "{count:,} more such rows are left out.", others
        )
        notes = [*notes[:MOST_ROWS_NAMED], more]
    return replace(body, frame=body.frame.filter(~pl.col(ROW).is_in(rows)), notes=(*body.notes, *notes))
