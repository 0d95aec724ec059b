"""CSV files and workbooks that are safe to open in a spreadsheet."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from engine.core.files import replacing
from engine.data.outputs import check_table_output, kind_of_table
from engine.errors import InputError
from engine.messages import Message

WORKSHEET_ROWS = 1 << 20  # Excel's limit, with the header
# Text that a spreadsheet would run. A plain signed number, such as the label -1, is not a formula.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_SIGNED_NUMBER = r"^[+-]\d+(\.\d+)?$"


def as_frame(columns: Mapping[str, Iterable[object]]) -> pl.DataFrame:
    """Columns of arrays, series or lists, by their names, with NaN as a blank."""
    # By position, because polars takes some names for patterns.
    by_position = {str(index): _as_series(values) for index, values in enumerate(columns.values())}
    frame = pl.DataFrame(by_position)
    frame.columns = list(columns)
    return frame


def _as_series(values: Iterable[object]) -> pl.Series:
    if isinstance(values, np.ndarray) and values.dtype == object:
        values = values.tolist()  # polars finds the type of a list, but not of such an array
    series = pl.Series("", values, strict=False)
    return pl.Series("", series.to_numpy(), nan_to_null=True) if series.dtype.is_float() else series


def _guarded(text: pl.Series) -> pl.Series:
    """With an apostrophe before any text that a spreadsheet would run."""
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
    return ("'" + text).zip_with(risky.fill_null(False), text).alias(text.name) if risky.any() else text


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """As a workbook if the name ends in .xlsx, and else as CSV. It replaces only a table of its own kind."""
    check_table_output(path, frame.columns, kind_of_table([frame.columns, *frame.head(1).rows()]))
    if path.suffix.lower() == ".xlsx":
        _write_workbook(frame, path)
    else:
        write_csv(frame, path)


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    if frame.height >= WORKSHEET_ROWS:
        reason = Message(
            "{rows:,} rows do not fit a worksheet. Write a .csv file instead.", rows=frame.height
        )
        raise InputError(reason, path)
    image = io.BytesIO()
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with Workbook(image, as_text | {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        # Or text such as "{=A1}" would still become an array formula.
        sheet.add_write_handler(
            str, lambda _, line, place, text, *rest: sheet.write_string(line, place, text)
        )
        for line, row in enumerate([frame.columns, *frame.iter_rows()]):
            sheet.write_row(line, 0, row)
        sheet.freeze_panes(1, 0)
    with replacing(path) as temporary:
        temporary.write_bytes(image.getbuffer())


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    """UTF-8. Text beyond ASCII gets the byte-order mark, without which Excel garbles it."""
    names = _guarded(pl.Series(frame.columns, dtype=pl.String))
    columns = [column.alias(str(index)) for index, column in enumerate(frame)]  # a name may be a pattern
    frame = pl.DataFrame([_guarded(column) if column.dtype == pl.String else column for column in columns])
    texts = [names, *(column for column in frame if column.dtype == pl.String)]
    beyond_ascii = any(text.str.contains(r"[^\x00-\x7f]").any() for text in texts)
    frame.columns = names.to_list()
    with replacing(path) as temporary, temporary.open("wb") as file:
        frame.write_csv(file, include_bom=beyond_ascii, datetime_format="%Y-%m-%d %H:%M:%S%.f")
