"""A worksheet's cells as text, from Excel and OpenDocument workbooks."""

import zipfile
from pathlib import Path

import polars as pl

from engine.data import limits
from engine.data.names import match_key
from engine.errors import ChoiceNeeded, reading_file
from engine.messages import Message

WRITTEN_DECIMALS = 9  # fastexcel rounds a number to so many when it gives it as text
SMALL_NUMBER = 1e-3  # below this, that leaves fewer than seven digits
SMALL_SHARE = 0.75  # of a column's numbers; the others may be a header's entries, or peaks


def read_worksheet(path: Path, wanted: str | None) -> tuple[str, pl.DataFrame]:
    """The name and the columns "0", "1", ... of the `wanted` sheet, or else of the first that holds a table."""
    import fastexcel

    with reading_file(path, Message("a workbook")):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                limits.LOADED_BYTES.enforce(sum(entry.file_size for entry in archive.infolist()), path)
        workbook = fastexcel.read_excel(path.read_bytes())  # it takes no path that is not UTF-8
        names = [name for name in workbook.sheet_names if match_key(wanted or name) == match_key(name)]
        if not names:
            reason = Message(
                "There is no sheet '{name}'. It has: {names}.", name=wanted, names=workbook.sheet_names
            )
            raise ChoiceNeeded(reason, path)
        for name in names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height > 1:  # an empty sheet, or a cover with only a title, is passed over
                break
        limits.COLUMNS.enforce(sheet.width, path)
        frame = sheet.to_polars()
        if small := [column.name for column in frame if _holds_small_numbers(column)]:
            exact = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
            frame = frame.with_columns(_with_all_digits(frame[column], exact[column]) for column in small)
    frame.columns = [str(index) for index in range(frame.width)]
    return name, frame


def _holds_small_numbers(text: pl.Series) -> bool:
    """Only then is the sheet read a second time, as floats. Zeros count, as they may have been rounded."""
    sizes = text.cast(pl.Float64, strict=False).drop_nulls().abs()
    small = sizes.filter(sizes < SMALL_NUMBER)
    is_flag = (small == 0).all() and (sizes == 1).any()
    return len(small) > SMALL_SHARE * len(sizes) and not is_flag


def _with_all_digits(text: pl.Series, exact: pl.Series) -> pl.Series:
    was_rounded = (exact.abs() < SMALL_NUMBER) & (exact != text.cast(pl.Float64, strict=False))
    return text.zip_with(~was_rounded.fill_null(False), exact.cast(pl.String))
