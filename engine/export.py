"""Results and figures as tables."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import polars as pl

from engine.data.columns import distinct_names
from engine.data.writing import as_frame
from engine.evaluation.verdicts import Verdicts
from engine.evidence import Axis, Chart, Figure, Grid, cell_text
from engine.tasks.recordings.diagnosis import Diagnosis

Per = Literal["window", "recording"]


def prediction_table(diagnoses: Sequence[Diagnosis], per: Per) -> pl.DataFrame:
    """A row for each window, or for each example with every verdict's share of its time."""
    parts = [entry.windows if per == "window" else entry.overall for entry in diagnoses]
    spans_s = np.vstack([entry.spans_s if per == "window" else entry.span_s for entry in diagnoses])

    def repeated(values: list[Any]) -> np.ndarray:
        return np.repeat(np.array(values, object), [len(part) for part in parts])

    verdicts = Verdicts.joined(parts)
    columns = {
        "file": repeated([entry.example.file for entry in diagnoses]),
        "start_s": spans_s[:, 0].round(12),
        "end_s": spans_s[:, 1].round(12),
        **verdict_columns(verdicts),
    }
    ranked = np.argsort(-verdicts.probabilities, axis=1, kind="stable")[:, 1:3].T
    for name, codes in zip(("second_match", "third_match"), ranked, strict=False):
        columns[name] = np.array([*verdicts.classes, None], object)[
            np.where(np.isnan(verdicts.novelty), -1, codes)
        ]
    if per == "recording":
        columns["shares"] = repeated([entry.shares_text for entry in diagnoses])
    if any(entry.example.simulated for entry in diagnoses):
        columns["simulated"] = repeated([entry.example.simulated for entry in diagnoses])
    return as_frame(columns)


def verdict_columns(verdicts: Verdicts) -> dict[str, Any]:
    return {
        "prediction": verdicts.prediction,
        "best_match": verdicts.best_match,
        "confidence": verdicts.confidence.astype(float).round(5),
        "novelty": verdicts.novelty.astype(float).round(5),
    }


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
