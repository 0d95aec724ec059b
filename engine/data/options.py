"""The choices that a user can make about how a file is read."""

from typing import Literal

from engine.core.settings import Settings, setting
from engine.messages import Message

SLOWEST_RATE_HZ = 1e-6  # a sample every twelve days
FASTEST_RATE_HZ = 1e13  # beyond any sampling oscilloscope
LAST_HEADER_ROW = 1000  # the header must lie among the first rows, which are parsed on their own


class ImportOptions(Settings):
    """Everything is optional: what is not given is taken from the file."""

    kind: Literal["recording", "table"] | None = setting(
        None, Message("Open as"), Message("Whether rows are samples or records.")
    )
    sample_rate_hz: float | None = setting(
        None,
        Message("Sample rate"),
        Message("Samples a second. Needed where the file has none."),
        unit="Hz",
        low=SLOWEST_RATE_HZ,
        high=FASTEST_RATE_HZ,
    )
    channel: str | None = setting(
        None, Message("Channel"), Message("A channel's name, or its number counted from 1.")
    )
    iq: Literal["yes", "no"] | None = setting(
        None,
        Message("I/Q"),
        Message("Whether the channels are I and Q in turn. By default, their names or the file tell."),
    )
    centre_hz: float | None = setting(
        None,
        Message("Centre frequency"),
        Message("The frequency that 0 Hz of an I/Q signal stands for."),
        unit="Hz",
        low=0,
        high=FASTEST_RATE_HZ,
    )
    encoding: str | None = setting(
        None, Message("Encoding"), Message("Such as utf-8, utf-16, gbk, big5 or cp1252.")
    )
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = setting(
        None, Message("Separator"), Message("What stands between the cells of a row.")
    )
    decimal: Literal["point", "comma"] | None = setting(None, Message("Decimal mark"), Message("1.5 or 1,5."))
    header_row: int | None = setting(
        None,
        Message("Header row"),
        Message("The row of column names, counted from 1; 0 if there is none."),
        low=0,
        high=LAST_HEADER_ROW,
    )
    date_order: Literal["day-first", "month-first"] | None = setting(
        None, Message("Date order"), Message("Whether 01/02/2027 is in February or in January.")
    )
    sheet: str | None = setting(
        None, Message("Sheet"), Message("The worksheet's name. The default is the first with data.")
    )
    text_columns: tuple[str, ...] = setting((), Message("Text columns"), Message("Columns to keep as text."))
    number_columns: tuple[str, ...] = setting(
        (),
        Message("Number columns"),
        Message("Columns to read as numbers, with any word in them taken as a blank."),
    )
