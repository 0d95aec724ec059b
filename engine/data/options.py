"""The choices that a user can make about how a file is read."""

import unicodedata
from typing import Literal

from engine.core.settings import Settings, setting


class ImportOptions(Settings):
    """Everything is optional: what is not given is taken from the file."""

    kind: Literal["recording", "table"] | None = setting(
        None, "Open as", "Whether rows are samples or records."
    )
    sample_rate_hz: float | None = setting(
        None,
        "Sample rate",
        "Samples a second. Needed where the file has none.",
        unit="Hz",
        low=1e-6,
        high=1e13,
    )
    channel: str | None = setting(None, "Channel", "A channel's name, or its number counted from 1.")
    encoding: str | None = setting(None, "Encoding", "Such as utf-8, utf-16, gbk, big5 or cp1252.")
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = setting(
        None, "Separator", "What stands between the cells of a row."
    )
    decimal: Literal["point", "comma"] | None = setting(None, "Decimal mark", "1.5 or 1,5.")
    header_row: int | None = setting(
        None, "Header row", "The row of column names, counted from 1; 0 if there is none.", low=0, high=1000
    )
    date_order: Literal["day-first", "month-first"] | None = setting(
        None, "Date order", "Whether 01/02/2027 is in February or in January."
    )
    sheet: str | None = setting(None, "Sheet", "The worksheet's name. The default is the first with data.")
    text_columns: tuple[str, ...] = setting((), "Text columns", "Columns to keep as text.")
    number_columns: tuple[str, ...] = setting(
        (), "Number columns", "Columns to read as numbers, with any word in them taken as a blank."
    )


def match_key(name: str) -> str:
    """The form in which names and labels are compared: letter case, spacing and width do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
