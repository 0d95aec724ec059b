"""Summaries and pictures of a table's columns."""

import numpy as np

from engine.core.formatting import Cell
from engine.data.summary import ColumnSummary, summarise_column
from engine.data.table import Log
from engine.dsp.pyramid import extremes
from engine.figures.types import Axis, Chart, Grid, Series
from engine.messages import Message
from engine.progress import Progress

TREND_POINTS = 1000  # about one pair of extremes to a pixel
HISTOGRAM_BINS = 40
COMMONEST = 12  # the values of a text column that get a bar
DATE_LENGTH = len("2000-01-01")  # of a time, the summary has room only for the date
LARGEST_DRAWN = 1e150  # greater values overflow when a plot squares them
HISTOGRAM_MARGIN = 1e-9  # of the largest value; it lets a nearly constant column have bins
MILLISECONDS_AN_HOUR = 3.6e6

_ROWS = Axis(Message("Rows"))


def summary_grid(table: Log, progress: Progress) -> Grid:
    """A row for each of the table's columns: its type, its blanks and its range."""
    rows: list[tuple[Cell, ...]] = []
    for name, _ in progress.each(table.frame.columns):
        column = summarise_column(table, name)
        least, greatest = _extreme_cell(column.least), _extreme_cell(column.greatest)
        rows.append((name, _type_title(column), column.missing, column.mean, least, greatest))
    headings = (
        Message("Name"),
        Message("Type"),
        Message("Blank"),
        Message("Mean"),
        Message("Least"),
        Message("Greatest"),
    )
    return Grid(Message("Columns"), headings, tuple(rows))


def _type_title(column: ColumnSummary) -> Message:
    if column.type == "text":
        return Message("text ({distinct:,})", distinct=column.distinct)
    return Message("time") if column.type == "time" else Message("number")


def _extreme_cell(value: object) -> Cell:
    return value if isinstance(value, float | None) else str(value)[:DATE_LENGTH]


def column_charts(table: Log, name: str) -> tuple[Chart, ...]:
    """The column `name`: numbers and times down the rows and as a histogram; text as its commonest values."""
    if table.type_of(name) == "text":
        return (_commonest_chart(table, name),)
    column, axis = table.column(name), Axis(name)
    if table.type_of(name) == "time":
        column = (column - column.min()).dt.total_milliseconds() / MILLISECONDS_AN_HOUR
        axis = Axis(Message("After the first"), "h")
    values = column.to_numpy()
    values = np.where(np.abs(values) < LARGEST_DRAWN, values, np.nan)
    return Chart(name, Axis(Message("Row")), axis, (trend(values),)), _histogram(values, axis)


def _commonest_chart(table: Log, name: str) -> Chart:
    counts = table.column(name).drop_nulls().alias("value").value_counts()
    commonest = counts.sort(["count", "value"], descending=[True, False]).head(COMMONEST)
    commonest = commonest.reverse()  # the first bar is drawn lowest
    bars = Series("", commonest["count"].to_numpy().astype(float), np.arange(commonest.height), "bars")
    title = Message("{column}: commonest values", column=name)
    return Chart(title, _ROWS, Axis("", ticks=tuple(commonest["value"])), (bars,))


def _histogram(values: np.ndarray, axis: Axis) -> Chart:
    finite = values[~np.isnan(values)]
    margin = HISTOGRAM_MARGIN * np.abs(finite).max(initial=0)
    limits = (finite.min() - margin, finite.max() + margin) if len(finite) else None
    heights, edges = np.histogram(finite, HISTOGRAM_BINS, limits)
    bars = Series("", (edges[:-1] + edges[1:]) / 2, heights, "bars")
    return Chart(Message("Histogram"), axis, _ROWS, (bars,))


def trend(values: np.ndarray, name: str = "") -> Series:
    """The values against their row numbers. A long column is thinned to its extremes, so no spike is lost."""
    rows_per_point = len(values) // TREND_POINTS
    if rows_per_point < 2:
        return Series(name, np.arange(1, len(values) + 1), values)
    low, high = extremes(values, values, rows_per_point)
    first_rows = np.arange(len(low)) * rows_per_point + 1
    return Series(name, np.repeat(first_rows, 2), np.column_stack([low, high]).ravel())
