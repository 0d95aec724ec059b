"""Diagnoses as tables: to read, and to export."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from engine.evaluation.verdicts import Verdicts
from engine.evidence import Cell, Grid, percent
from engine.tasks.recordings.diagnosis import Diagnosis, Failure
from engine.tasks.recordings.trends import asset_of

if TYPE_CHECKING:
    import polars as pl

Per = Literal["window", "recording"]
FAILED = "not read"
COLUMNS = ("File", "Verdict", "Label", "Best match", "Confidence %", "Novelty", "RMS", "Share of the time")


def results_grid(results: Sequence[Diagnosis | Failure], *, short: bool = False) -> Grid:
    """With `short`, files go by their asset and name, without the rest of their path."""
    simulated = any(result.example.simulated for result in results)
    rows = tuple(
        (
            f"{asset_of(result.example)}/{result.example.name}" if short else result.example.file,
            *_cells(result),
        )
        for result in results
    )
    return Grid("Verdicts" + " on simulated data" * simulated, COLUMNS, rows, (1,))


def _cells(result: Diagnosis | Failure) -> tuple[Cell, ...]:
    example = result.example
    if isinstance(result, Failure):
        return (
            FAILED,
            example.label,
            None,
            None,
            None,
            None,
            result.message.removeprefix(f"{example.path}: "),
        )
    overall = result.overall
    figures = percent(overall.confidence[0]), round(float(overall.novelty[0]), 2), result.rms
    return (
        result.prediction,
        example.label,
        overall.best_match[0],
        *figures,
        result.shares_text,
    )


def prediction_table(diagnoses: Sequence[Diagnosis], per: Per) -> "pl.DataFrame":
    """A row for each window, or for each example with every verdict's share of its time."""
    from engine.data.writing import as_frame

    parts = [entry.windows if per == "window" else entry.overall for entry in diagnoses]
    spans_s = np.vstack([entry.spans_s if per == "window" else entry.span_s for entry in diagnoses])

    def repeated(values: list[Any]) -> np.ndarray:
        return np.repeat(np.array(values, object), [len(part) for part in parts])

    verdicts = Verdicts.joined(parts)
    columns = {
        "file": repeated([entry.example.file for entry in diagnoses]),
        "start_s": spans_s[:, 0].round(12),
        "end_s": spans_s[:, 1].round(12),
        **verdicts.columns(runners_up=True),
    }
    if per == "recording":
        columns["rms"] = [entry.rms for entry in diagnoses]
        columns["shares"] = repeated([entry.shares_text for entry in diagnoses])
    if any(entry.example.simulated for entry in diagnoses):
        columns["simulated"] = repeated([entry.example.simulated for entry in diagnoses])
    return as_frame(columns)
