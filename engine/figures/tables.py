"""Summaries and pictures of a table's columns."""

import numpy as np

from engine.core.formatting import Cell
from engine.data.summary import summarise_column
from engine.data.table import Table
from engine.dsp.pyramid import extremes
from engine.figures.types import Axis, Chart, Grid, Series
from engine.progress import Progress

TREND_POINTS = 1000
HISTOGRAM_BINS = 40
COMMONEST = 12


def summary_grid(table: Table, progress: Progress) -> Grid:
    rows: list[tuple[Cell, ...]] = []
    for name, _ in progress.each(table.frame.columns):
        column = summarise_column(table, name)
        least, greatest = (
            value if isinstance(value, float | None) else str(value)[:10]
            for value in (column.least, column.greatest)
        )
        kind = f"text ({column.distinct:,})" if column.type == "text" else column.type
        rows.append((name, kind, column.missing, column.mean, least, greatest))
    return Grid("Columns", ("Name", "Type", "Blank", "Mean", "Least", "Greatest"), tuple(rows))


def column_charts(table: Table, name: str) -> tuple[Chart, ...]:
    """Numbers and times down the rows and as a histogram; text as its commonest values."""
    column = table.column(name)
    if table.type_of(name) == "text":
        counts = (
            column.drop_nulls()
            .alias("value")
            .value_counts()
            .sort(["count", "value"], descending=[True, False])
        )
        counts = counts.head(COMMONEST).reverse()
        bars = Series("", counts["count"].to_numpy().astype(float), np.arange(counts.height), "bars")
        return (
            Chart(f"{name}: commonest values", Axis("Rows"), Axis("", ticks=tuple(counts["value"])), (bars,)),
        )
    axis = Axis(name)
    if table.type_of(name) == "time":
        column, axis = (column - column.min()).dt.total_milliseconds() / 3.6e6, Axis("After the first", "h")
    values = column.to_numpy()
    values = np.where(np.abs(values) < 1e150, values, np.nan)
    finite = values[~np.isnan(values)]
    margin = 1e-9 * np.abs(finite).max(initial=0)  # lets a nearly constant column have bins
    limits = (finite.min() - margin, finite.max() + margin) if len(finite) else None
    heights, edges = np.histogram(finite, HISTOGRAM_BINS, limits)
    histogram = Series("", (edges[:-1] + edges[1:]) / 2, heights, "bars")
    return Chart(name, Axis("Row"), axis, (trend(values),)), Chart(
        "Histogram", axis, Axis("Rows"), (histogram,)
    )


def trend(values: np.ndarray, name: str = "") -> Series:
    """The values against their row numbers. A long column is thinned to its extremes, so no spike is lost."""
    size = len(values) // TREND_POINTS
    if size < 2:
        return Series(name, np.arange(1, len(values) + 1), values)
    low, high = extremes(values, values, size)
    return Series(name, np.repeat(np.arange(len(low)) * size + 1, 2), np.column_stack([low, high]).ravel())
