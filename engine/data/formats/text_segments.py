"""Recordings whose header comes again among the samples, as where LabVIEW starts a new segment."""

from dataclasses import replace

import polars as pl

from engine.data import cells
from engine.data.columns import Body
from engine.data.formats.text_block import Block
from engine.data.formats.text_header import describes_samples
from engine.data.sheet import ROW, Sheet
from engine.errors import InputError
from engine.messages import Message


def joined_segments(sheet: Sheet, block: Block, body: Body) -> tuple[Body, bool]:
    """The body without the later segments' headers, and whether it had any.

    Their times and counts may differ from the first header's. Other channels, units or rates are refused.
    """
    above = [row for row in sheet.head[: block.first_row] if any(row)]
    header = {row[0]: row for row in above if row[0] and not cells.is_value(row[0])}
    if len(header) < 2 or body.frame.schema["0"] != pl.String or body.frame.is_empty():
        return body, False
    is_header = pl.col("0").is_in(list(header)).fill_null(False)
    has_lost_rows = body.rows[-1] - body.rows[0] >= body.frame.height
    if not has_lost_rows and not body.frame.select(is_header.any()).item():
        return body, False
    # The body has lost the rows that begin as the header's do, and those may differ further on.
    repeats = sheet.body(block.first_row, body.frame.width - 1, frozenset(), body.decimal).filter(is_header)
    for number, *row in repeats.unique(
        repeats.drop(ROW).columns, keep="first", maintain_order=True
    ).iter_rows():
        first = header[row[0]]
        if (first is above[-1] or describes_samples(first)) and _filled(row) != _filled(first):
            reason = Message(
                "Row {row} starts a segment with other channels, units or rate: '{found}' in place of '{first}'. "
                "Save such segments as separate files.",
                row=number,
                found=" ".join(_filled(row)),
                first=" ".join(_filled(first)),
            )
            raise InputError(reason, sheet.path)
    return replace(body, frame=body.frame.filter(~is_header)), not repeats.is_empty()


def _filled(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]
