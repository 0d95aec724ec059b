"""Figures as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from engine.core.formatting import cell_text
from engine.data.columns import distinct_names
from engine.data.writing import as_frame
from engine.figures.types import Axis, Chart, Figure, Grid


def figure_table(figure: Figure) -> pl.DataFrame:
    """The numbers behind a figure."""
    if isinstance(figure, Grid):
        columns = [[row[index] for row in figure.rows] for index in range(len(figure.columns))]
        plain = [
            [*map(cell_text, cells)] if any(isinstance(c, str) for c in cells) else cells for cells in columns
        ]
        return _named(figure.columns, plain)
    if isinstance(figure, Chart):
        names = np.repeat(
            np.array([s.name for s in figure.series], object), [len(s.x) for s in figure.series]
        )
        x = np.concatenate([np.empty(0), *(series.x for series in figure.series)])
        y = np.concatenate([np.empty(0), *(series.y for series in figure.series)])
        return _named(
            ("Series", figure.x.title, figure.y.title), (names, _ticked(figure.x, x), _ticked(figure.y, y))
        )
    rows, count = figure.values.shape
    x, y = np.tile(figure.x.centres(count), rows), np.repeat(figure.y.centres(rows), count)
    titles = (figure.x.title, figure.y.title, figure.z.title)
    return _named(titles, (_ticked(figure.x, x), _ticked(figure.y, y), figure.values.ravel()))


def _ticked(axis: Axis, positions: np.ndarray) -> np.ndarray:
    if not axis.ticks:
        return positions
    return np.array(axis.ticks, object)[np.clip(positions.round().astype(int), 0, len(axis.ticks) - 1)]


def _named(names: Sequence[str], columns: Sequence[Any]) -> pl.DataFrame:
    return as_frame(dict(zip(distinct_names([name or "value" for name in names]), columns, strict=True)))
