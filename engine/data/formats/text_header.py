"""The names, units and sample rate that stand above or beside a text recording's block of samples."""

import re
from dataclasses import dataclass

from engine.data import cells
from engine.data.axis_names import mentions_time
from engine.data.cell_units import is_unit
from engine.data.columns import split_unit
from engine.data.formats.text_block import Block
from engine.data.quadrature import pairs_named
from engine.data.sheet import Sheet, cell_at
from engine.data.time_units import seconds_per
from engine.data.timebase import stated_rate
from engine.messages import Message

ROWS_BESIDE = 50  # oscilloscopes list their settings to the left of the first samples
TITLE_ROWS = 2  # one of names, and one of units
_UNIT_KEY = re.compile(r"(?i)(vertical|y)?[ _]?units?([ _]label)?:?")
_NAME_KEY = re.compile(r"(?i)(source|channel([ _](data|names?))?):?")
_AXIS_UNIT_KEY = re.compile(r"(?i)(x|time)[ _]?units?([ _]label)?:?")
_HORIZONTAL_UNIT_KEY = re.compile(r"(?i)horizontal[ _]?units?:?")
_AXIS_QUANTITY_KEY = re.compile(r"(?i)x[ _]dimension")
KEY_END = re.compile("[=:：]")
_KEY_AND_NUMBER = re.compile(r"(.*?)[=:： ]+(\d.*)")
_SYMBOLS = {"volt": "V", "volts": "V", "second": "s", "seconds": "s", "newtons": "N", "sequence": "", "-": ""}


@dataclass(frozen=True)
class Title:
    """What a column is called. Either may be empty."""

    name: str
    unit: str

    @classmethod
    def parse(cls, text: str) -> "Title":
        return cls(*split_unit(text))


def header_rate(sheet: Sheet, block: Block) -> float | None:
    """The first sample rate that is stated, in Hz. A value is in its key's cell, to the right of it, or under it."""
    remarks = remark_rows(sheet, block)
    step_unit = axis_unit(sheet, block)
    for row, below in zip(remarks, [*remarks[1:], []], strict=False):
        for index, cell in enumerate(row):
            key, *in_same_cell = KEY_END.split(cell, maxsplit=1)
            right = cell_at(row, index + 1)
            if in_same_cell and sheet.separator == "," and right[:1].isdecimal() and cell[-1].isdecimal():
                in_same_cell, right = (
                    [f"{in_same_cell[0]},{right}"],
                    "",
                )  # the separator has cut "12,000" in two
            with_unit = f"{right} {cell_at(row, index + 2)}"
            for value in (*in_same_cell, with_unit, right, cell_at(below, index)):
                if rate_hz := stated_rate(key, value, step_unit):
                    return rate_hz
        # The separator may have cut a key of several words into cells.
        line = _KEY_AND_NUMBER.fullmatch(" ".join(row).strip())
        if line and (rate_hz := stated_rate(line[1], line[2], step_unit)):
            return rate_hz
    return None


def column_rates(sheet: Sheet, block: Block) -> list[float | None]:
    """The rate in Hz that stands over each of the block's columns, where those differ. Else None for each."""
    step_unit = axis_unit(sheet, block)
    for row in remark_rows(sheet, block):
        rates = [stated_rate(row[0], cell_at(row, index), step_unit) for index in block.columns]
        if len(set(filter(None, rates))) > 1:
            return rates
    return [None] * len(block.columns)


def axis_unit(sheet: Sheet, block: Block) -> str:
    """The unit that the header gives the axis, or else its quantity if that is not time. It may be empty."""
    entries = [(row[0], cell_at(row, 1)) for row in remark_rows(sheet, block)]
    units = [unit for key, unit in entries if _AXIS_UNIT_KEY.fullmatch(key)]
    quantities = [quantity for key, quantity in entries if _AXIS_QUANTITY_KEY.fullmatch(key)]
    return next((word for word in units + quantities if word and not mentions_time(word)), "")


def horizontal_unit(sheet: Sheet, block: Block) -> str:
    """An oscilloscope's, or empty. It may be that of the screen alone, so it is never taken for the step's."""
    rows = remark_rows(sheet, block)
    return next((cell_at(row, 1) for row in rows if _HORIZONTAL_UNIT_KEY.fullmatch(row[0])), "")


def describes_samples(row: list[str]) -> bool:
    """Whether a row of the header gives the samples' rate, units or names."""
    is_listing = any(
        key.fullmatch(row[0]) for key in (_UNIT_KEY, _NAME_KEY, _AXIS_UNIT_KEY, _AXIS_QUANTITY_KEY)
    )
    return is_listing or stated_rate(row[0], cell_at(row, 1)) is not None


def titles(sheet: Sheet, block: Block) -> list[Title]:
    """A title for each of the block's columns: from the nearest rows of words above it, else from the remarks."""
    remarks = remark_rows(sheet, block)
    listed_names, listed_units = _listed(remarks, _NAME_KEY, block), _listed(remarks, _UNIT_KEY, block)
    written = _written_titles(_rows_of_words(sheet, block) or _iq_names(sheet, block), listed_units)
    names_repeat = len({title.name for title in written}) < len(written)
    chosen = []
    for title, listed_name, listed_unit in zip(written, listed_names, listed_units, strict=True):
        name, unit = title.name, title.unit or listed_unit
        if listed_name and (names_repeat or not name):
            name = listed_name
        elif _NAME_KEY.fullmatch(name):
            name = ""
        chosen.append(Title(name, _SYMBOLS.get(unit.lower(), unit)))
    return chosen


def notes_on_empty_channels(sheet: Sheet, block: Block) -> tuple[str, ...]:
    """On columns that hold no samples, although a unit in their title shows that they were meant to."""
    above = [row for row in sheet.head[: block.first_row] if any(row)]
    rows = sheet.head[block.first_row :]
    return tuple(
        Message("Column '{name}' starts with no samples, and is left out.", name=title)
        for index, title in enumerate(above[-1] if above else [])
        if index not in block.columns
        and is_unit(Title.parse(title).unit)
        and all(cells.is_blank(cell_at(row, index)) for row in rows)
    )


def empty_iq_parts(sheet: Sheet, block: Block) -> list[Title]:
    """Of columns that hold no samples, although they are named as the I or the Q of a column that does."""
    above = [row for row in sheet.head[: block.first_row] if any(row)]
    written = [Title.parse(cell) for cell in (above[-1] if above else [])]
    return [
        written[part]
        for pair in pairs_named([title.name for title in written])
        for part, other in (pair.parts, pair.parts[::-1])
        if part not in block.columns and other in block.columns
    ]


def remark_rows(sheet: Sheet, block: Block) -> list[list[str]]:
    """The rows above the block, and the cells to the left of it."""
    first = block.first_row
    beside = [row[: block.columns[0]] for row in sheet.head[first : first + ROWS_BESIDE]]
    return [row for row in sheet.head[:first] + beside if any(row)]


def _rows_of_words(sheet: Sheet, block: Block) -> list[list[str]]:
    """The block's columns of the rows just above it that could be names or units, the nearest first."""
    above = [row for row in sheet.head[: block.first_row] if any(row)]
    rows = []
    for row in reversed(above[-TITLE_ROWS:]):
        uncommented = row[1:] if row[0] in ("#", "%") else [row[0].lstrip("#% "), *row[1:]]
        words = [cell_at(uncommented, index) for index in block.columns]
        filled = [word for word in words if word]
        if 2 * len(filled) < len(words) or any(map(cells.is_value, filled)) or KEY_END.search(words[0]):
            break
        rows.append(words)
    return rows


def _iq_names(sheet: Sheet, block: Block) -> list[list[str]]:
    """A row that names I and Q is the names, even if a spoilt first sample stands between it and the block."""
    above = [row for row in sheet.head[: block.first_row] if any(row)]
    rows = ([cell_at(row, index) for index in block.columns] for row in above[-TITLE_ROWS:])
    return [words for words in rows if pairs_named(words)][:1]


def _written_titles(rows: list[list[str]], listed_units: list[str]) -> list[Title]:
    """From a row of names, a row of units, or both. Where a unit is listed elsewhere, brackets belong to the name."""
    blanks = [""] * len(listed_units)
    nearest = rows[0] if rows else blanks
    looks_like_units = bool(rows) and all(is_unit(word) or seconds_per(word) for word in nearest if word)
    # A lone row such as "t, V" is names, unless a word comes twice.
    if looks_like_units and (len(rows) > 1 or len(set(nearest)) < len(nearest)):
        names = rows[1] if len(rows) > 1 else blanks
        return [_over_unit(name, unit.strip("[]()")) for name, unit in zip(names, nearest, strict=True)]
    return [
        Title(word, "") if unit else Title.parse(word)
        for word, unit in zip(nearest, listed_units, strict=True)
    ]


def _over_unit(name: str, unit: str) -> Title:
    """The brackets of a name belong to it, unless they hold its unit again."""
    title = Title.parse(name)
    return title if unit == title.unit else Title(name, unit)


def _listed(remarks: list[list[str]], key: re.Pattern[str], block: Block) -> list[str]:
    """The entries of a remark such as "Vertical Units, V", one for each column. The time's may be missing."""
    count = len(block.columns)
    for row in remarks:
        values = [cell.rpartition(":")[2] for cell in row[1:] if cell]
        if not key.fullmatch(row[0]) or any(map(cells.is_value, values)):
            continue
        if count - 1 <= len(values) <= count:
            return [""] * (count - len(values)) + values
        if len(values) > 1 and len(row) > block.columns[-1]:  # each stands over its column
            return [row[index] if index else "" for index in block.columns]
    return [""] * count
