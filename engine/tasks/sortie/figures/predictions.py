"""Pictures of predicted rates, and of their errors."""

import numpy as np

from engine.evaluation.estimates import Estimates
from engine.evaluation.metrics import Errors
from engine.figures.scores import error_grid
from engine.figures.types import Axis, Chart, Figure, Series
from engine.messages import Message

SHOWN_ROWS = 3000  # more than a screen has pixels across


def _course_chart(estimates: Estimates, rows: np.ndarray, truth: np.ndarray | None, target: str) -> Chart:
    """The estimates along the table's `rows`, counted from 0, with the `truth` where it is known.

    `target` is the name of the column that is predicted.
    """
    shown = _shown(len(rows))
    row_numbers, estimates = rows[shown] + 1, estimates[shown]
    series = [
        Series(
            Message("90% interval"),
            np.tile(row_numbers, 2),
            np.append(estimates.lower, estimates.upper),
            "band",
        ),
        Series(Message("predicted"), row_numbers, estimates.prediction),
    ]
    if truth is not None and np.isfinite(truth).any():
        is_known = np.isfinite(truth[shown])
        series.append(Series(Message("actual"), row_numbers[is_known], truth[shown][is_known], "points"))
    return Chart(
        Message("Row by row"), Axis(Message("Row")), Axis(target), tuple(series), legend="bottom left"
    )


def error_figures(errors: Errors, target: str) -> tuple[Figure, ...]:
    """All that shows how well the column named `target` was predicted."""
    return (
        _course_chart(errors.estimates, errors.sources, errors.truth, target),
        _agreement_chart(errors),
        _deviation_chart(errors),
        error_grid(errors),
    )


def _agreement_chart(errors: Errors) -> Chart:
    shown = _shown(len(errors.truth))
    truth, predicted = errors.truth[shown], errors.estimates.prediction[shown]
    diagonal = np.array([truth.min(), truth.max()])
    return Chart(
        Message("Predicted against actual"),
        Axis(Message("Actual")),
        Axis(Message("Predicted")),
        (Series("", diagonal, diagonal, "guide"), Series("", truth, predicted, "points")),
    )


def _deviation_chart(errors: Errors) -> Chart:
    shown = _shown(len(errors.truth))
    row_numbers, deviations = errors.sources[shown] + 1, errors.deviations[shown]
    is_defined = np.isfinite(deviations)
    return Chart(
        Message("Percentage deviation"),
        Axis(Message("Row")),
        Axis(Message("Deviation"), "%"),
        (Series("", row_numbers[is_defined], deviations[is_defined], "points"),),
    )


def _shown(rows: int) -> slice:
    return slice(None, None, 1 + rows // SHOWN_ROWS)
