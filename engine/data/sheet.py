"""A file as rows of cells, before anything is known of its header: delimited text or a worksheet."""

import codecs
import csv
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from charset_normalizer import from_bytes

from engine.core.files import input_size
from engine.data import limits
from engine.data.cells import is_number, is_value
from engine.data.options import ImportOptions, match_key
from engine.errors import ChoiceNeeded, InputError, reading_file

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# Commas and spaces also occur inside numbers and words, so they are tried last.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
NO_SEPARATOR = "\x1f"
HEAD_ROWS = 1200
SAMPLE_BYTES = 1 << 18
ROW = "row in file"


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    head: list[list[str]]  # the first rows, with trimmed cells
    understood: ImportOptions
    separator: str
    _content: bytes | pl.DataFrame
    _line_numbers: list[int]  # on which each row of the head starts

    def body(self, first: int, width: int, plain_numbers: frozenset[int], decimal: str) -> pl.DataFrame:
        """The rows from `first` on: columns "0", "1", ... and each row's number in the file.

        Columns of `plain_numbers` arrive as floats if all their cells parse, and everything else as text.
        """
        if isinstance(self._content, pl.DataFrame):
            frame = self._content.slice(first).with_columns(
                pl.lit(None, pl.String).alias(str(index)) for index in range(self._content.width, width)
            )
        else:
            chunks = _chunks(self._content)[::8]
            rows = sum(np.count_nonzero(chunk == ord("\n")) for chunk in chunks) / sum(map(len, chunks))
            limits.CELLS.enforce(int(width * rows * len(self._content)), self.path)
            with reading_file(self.path, "a table with matching quotes"):
                try:
                    frame = self._parse(self._content, first, width, plain_numbers, decimal)
                except pl.exceptions.ComputeError:
                    frame = self._parse(self._content, first, width, frozenset(), decimal)
        return frame.with_row_index(ROW, first + 1)

    def _parse(
        self, text: bytes, first: int, width: int, numbers: frozenset[int], decimal: str
    ) -> pl.DataFrame:
        schema = {str(index): pl.Float64 if index in numbers else pl.String for index in range(width)}
        return pl.read_csv(
            text,
            has_header=False,
            skip_lines=self._line_numbers[first],
            schema=schema,
            missing_columns="insert",
            extra_columns="ignore",
            separator=self.separator,
            decimal_comma=decimal == "," and self.separator != ",",
            truncate_ragged_lines=True,
        )


def read_sheet(path: Path, options: ImportOptions, content: bytes | None = None) -> Sheet:
    """`content` stands in for the text file's own bytes."""
    limits.LOADED_BYTES.enforce(input_size(path) if content is None else len(content), path)
    sheet = (
        _read_workbook(path, options)
        if path.suffix.lower() in WORKBOOKS
        else _read_text(path, options, content)
    )
    if not any(any(row) for row in sheet.head):
        raise InputError(f"{path}: the file is empty: it holds only blank rows.")
    return sheet


def _read_workbook(path: Path, options: ImportOptions) -> Sheet:
    import fastexcel

    with reading_file(path, "a workbook"):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                limits.LOADED_BYTES.enforce(sum(entry.file_size for entry in archive.infolist()), path)
        workbook = fastexcel.read_excel(path)
        names = [name for name in workbook.sheet_names if match_key(options.sheet or name) == match_key(name)]
        if not names:
            listed = ", ".join(workbook.sheet_names)
            raise ChoiceNeeded(f"{path}: there is no sheet '{options.sheet}'. It has: {listed}.", path)
        for name in names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height > 1:
                break
        limits.COLUMNS.enforce(sheet.width, path)
        frame = sheet.to_polars()
    frame.columns = [str(index) for index in range(frame.width)]
    head = [[(cell or "").strip() for cell in row] for row in frame.head(HEAD_ROWS).iter_rows()]
    return Sheet(path, head, ImportOptions(sheet=name), "", frame, [])


def _read_text(path: Path, options: ImportOptions, content: bytes | None) -> Sheet:
    with reading_file(path, f"{options.encoding or 'a'} text file"):
        text, encoding = _as_utf8(path.read_bytes() if content is None else content, options.encoding, path)
        if b"\n" not in text[: 1 << 16]:
            text = text.replace(b"\r", b"\n")
        lines = _first_lines(text, path)
        name = options.separator or _find_separator(lines, options)
        if name == "space":
            text = re.sub(rb"(?m)^ | (?=\r?$)", b"", re.sub(rb"[ \t]+", b" ", text))
            lines = _first_lines(text, path)
        separator = SEPARATORS[name] if name else NO_SEPARATOR
        head, line_numbers = _split(lines, separator)
    limits.COLUMNS.enforce(max(map(len, head), default=0), path)
    understood = ImportOptions.parse({"encoding": encoding, "separator": name})
    return Sheet(path, head, understood, separator, text, line_numbers)


def _as_utf8(raw: bytes, encoding: str | None, path: Path) -> tuple[bytes, str]:
    encoding = encoding or _find_encoding(_telling_part(raw))
    if encoding is None:
        raise ChoiceNeeded(
            f"{path}: the file is damaged, or is not a format or a text encoding that NavDiag recognises. "
            "If it is text, choose its encoding (--read encoding=NAME).",
            path,
        )
    text = raw if codecs.lookup(encoding).name in ("ascii", "utf-8") else raw.decode(encoding).encode()
    return text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"), encoding.replace("_", "-")


def _find_encoding(sample: bytes) -> str | None:
    """A log may hold a single foreign word, too little to judge by, so the candidates are narrowed first."""
    if b"\0" in sample[:64]:
        candidates = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
    elif sample.decode(errors="ignore").encode() == sample:
        candidates = ["utf_8"]
    else:  # four high bytes running are two Chinese characters, and never a Western word
        candidates = ["gb18030"] if re.search(rb"[\x81-\xfe]{4}", sample) else ["gb2312", "cp1252"]
    match = from_bytes(sample, cp_isolation=candidates, threshold=0.5 if b"\0" in sample else 100).best()
    return None if match is None else match.encoding.replace("gb2312", "gb18030")


def _chunks(raw: bytes) -> list[np.ndarray]:
    return np.split(np.frombuffer(raw, np.uint8), range(SAMPLE_BYTES, len(raw), SAMPLE_BYTES))


def _telling_part(raw: bytes) -> bytes:
    """The first lines that go beyond ASCII. The others say nothing of the encoding, and drown what does."""
    if b"\0" in raw[:64]:
        return raw[:SAMPLE_BYTES]
    start = SAMPLE_BYTES * next((index for index, chunk in enumerate(_chunks(raw)) if chunk.max() > 127), 0)
    lines = raw[
        raw.rfind(b"\n", 0, start) + 1 : raw.find(b"\n", start + SAMPLE_BYTES) + 1 or None
    ].splitlines()
    return b"\n".join([line for line in lines if not line.isascii()] or lines[:100])


def _first_lines(text: bytes, path: Path) -> list[str]:
    lines: list[str] = []
    start = 0
    while start < min(len(text), 4 * limits.LINE_BYTES.most) and len(lines) < HEAD_ROWS:
        stop = text.find(b"\n", start) + 1 or len(text)
        limits.LINE_BYTES.enforce(stop - start, path)
        lines.append(text[start:stop].decode())
        start = stop
    return lines


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each starts. A quoted cell may span lines."""
    rows, line_numbers = [], [0]
    reader = csv.reader(
        (line.replace("\r", "") for line in lines), delimiter=separator, skipinitialspace=True
    )
    for row in reader:
        rows.append([cell.strip() for cell in row])
        line_numbers.append(reader.line_num)
    return rows, line_numbers


def _find_separator(lines: list[str], options: ImportOptions) -> str | None:
    """The first separator that splits most rows; None for a single column."""
    filled = [line for line in lines if line.strip() and not line.startswith("#")]
    for name, separator in SEPARATORS.items():
        if not any(separator in line for line in filled):
            continue
        rows = [row for row in _split([*filled[:50], *filled[50:][-150:]], separator)[0] if any(row)]
        later = rows[len(rows) // 2 :][:100]
        if 2 * sum(len(row) > 1 for row in later) <= len(later):
            continue
        if name == "comma" and options.decimal != "point" and _are_decimal_commas(rows, later, options):
            continue
        if name == "space" and not _are_aligned_values(later):
            continue
        return name
    return None


def _are_decimal_commas(rows: list[list[str]], later: list[list[str]], options: ImportOptions) -> bool:
    """Whether rows such as `0,25` hold one number and not two."""
    if not all(is_number(piece) for row in later for piece in ",".join(row).split()):
        return False
    if options.decimal == "comma" or any(" " in cell for row in later for cell in row):
        return True
    if any(len(row) > 1 and not is_number(row[0]) for row in rows):  # a header with several names
        return False
    one_name = any(len(row) == 1 and not is_number(row[0]) for row in rows)
    return one_name or any(row[0] == "-0" or re.match(r"0\d", row[-1]) for row in rows if len(row) == 2)


def _are_aligned_values(rows: list[list[str]]) -> bool:
    """Spaces separate cells only between rows of equal length that hold a number: not in names or dates."""
    widths = Counter(len([cell for cell in row if cell]) for row in rows)
    width, count = widths.most_common(1)[0]
    has_numbers = all(any(map(is_number, row)) and not is_value(" ".join(row)) for row in rows[:-1] or rows)
    return width > 1 and count >= 0.9 * len(rows) and has_numbers
