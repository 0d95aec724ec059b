"""Diagnoses as a table for people to read."""

from collections.abc import Sequence

from engine.evidence import Cell, Grid, percent
from engine.tasks.recordings.diagnosis import Diagnosis, Failure

FAILED = "not read"
COLUMNS = ("File", "Verdict", "Label", "Best match", "Confidence %", "Novelty", "Share of the time")


def results_grid(results: Sequence[Diagnosis | Failure], *, short: bool = False) -> Grid:
    """With `short`, files go by their names alone."""
    simulated = any(result.example.simulated for result in results)
    rows = tuple(
        (result.example.name if short else result.example.file, *_cells(result)) for result in results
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
            result.message.removeprefix(f"{example.path}: "),
        )
    overall = result.overall
    figures = percent(overall.confidence[0]), round(float(overall.novelty[0]), 2)
    return (
        result.prediction,
        example.label,
        overall.best_match[0],
        *figures,
        result.shares_text,
    )
