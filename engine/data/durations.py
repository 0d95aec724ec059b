"""Elapsed times and times of day that are written as text, such as 0:00:01.250."""

import re

import polars as pl

from engine.data.time_units import SECONDS_A_DAY

# A workbook shows a time without a date on its day 0, the last of 1899. Minutes and seconds need a fraction to
# be told from hours and minutes.
_WHOLE_DAYS = r"(?:(?P<days>\d+) days?,? |1899-12-3[01] |1900-01-(?P<january>\d\d) )?"
_DURATION = rf"^{_WHOLE_DAYS}(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:[.,]\d+)?)$"
_SECONDS_IN = {"days": SECONDS_A_DAY, "january": SECONDS_A_DAY, "hours": 3600, "minutes": 60, "seconds": 1}
_PATTERN = re.compile(_DURATION, re.ASCII)


def is_duration(cell: str) -> bool:
    parts = _PATTERN.fullmatch(cell)
    return parts is not None and (parts["hours"] is not None or not parts["seconds"].isdecimal())


def duration_seconds(text: pl.Series) -> pl.Series | None:
    """Trimmed text as seconds, with nulls kept. None unless every filled cell is a duration."""
    first_cells = text.drop_nulls().head(2)
    if not any(map(is_duration, first_cells)):
        return None
    parts = text.str.replace(r",(\d+)$", ".$1").str.extract_groups(_DURATION).struct.unnest()
    if parts["seconds"].null_count() > text.null_count():
        return None
    seconds = pl.sum_horizontal(
        pl.col(name).cast(pl.Float64, strict=False) * worth for name, worth in _SECONDS_IN.items()
    )
    return parts.select(pl.when(pl.col("seconds").is_not_null()).then(seconds)).to_series()
