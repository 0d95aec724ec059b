"""Pictures of predictions and of the model, and single predictions for trying things out."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from engine.core.formatting import percent
from engine.data.timeline import Timeline
from engine.evaluation.estimates import Estimates
from engine.evaluation.metrics import Errors
from engine.figures.scores import error_grid
from engine.figures.types import Axis, Chart, Figure, Grid, Series
from engine.model.model import Model
from engine.pipelines.tables.diagnosis import answer
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.rows import Rows
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.tasks.sortie.association import links
from engine.tasks.sortie.paper import Structure
from engine.tasks.sortie.regressor import Regressor

SHOWN_ROWS = 3000


def course_chart(estimates: Estimates, rows: np.ndarray, truth: np.ndarray | None, target: str) -> Chart:
    step = 1 + len(rows) // SHOWN_ROWS
    x, own = rows[::step] + 1, estimates[::step]
    series = [
        Series("90% interval", np.tile(x, 2), np.append(own.lower, own.upper), "band"),
        Series("predicted", x, own.prediction),
    ]
    if truth is not None and np.isfinite(truth).any():
        series.append(
            Series(
                "actual", x[np.isfinite(truth[::step])], truth[::step][np.isfinite(truth[::step])], "points"
            )
        )
    return Chart("Over time", Axis("Row"), Axis(target), tuple(series), legend="bottom left")


def error_figures(errors: Errors, target: str) -> tuple[Figure, ...]:
    step = 1 + len(errors.truth) // SHOWN_ROWS
    truth = errors.truth[::step]
    predicted = errors.estimates.prediction[::step]
    deviations = errors.deviations[::step]
    ends, known = np.array([truth.min(), truth.max()]), np.isfinite(deviations)
    spread = Series("", errors.sources[::step][known] + 1, deviations[known], "points")
    return (
        course_chart(errors.estimates, errors.sources, errors.truth, target),
        Chart(
            "Predicted against actual",
            Axis("Actual"),
            Axis("Predicted"),
            (Series("", ends, ends, "guide"), Series("", truth, predicted, "points")),
        ),
        Chart("Percentage deviation", Axis("Row"), Axis("Deviation", "%"), (spread,)),
        error_grid(errors),
    )


def research(model: Model, sources: Sequence[TableSource], progress: Progress) -> tuple[Figure, ...]:
    regressor = model.predictor
    assert isinstance(regressor, Regressor)
    if regressor.structure:
        return (structure_chart(regressor.structure, sparse=model.method != "dense-dnn"),)
    rows = tuple(
        (member.name, percent(weight))
        for member, weight in zip(regressor.members, regressor.weights, strict=True)
    )
    return (Grid("The blend. Train sparse-dnn to see the paper's network.", ("Learner", "Weight %"), rows),)


def structure_chart(structure: Structure, *, sparse: bool) -> Chart:
    order = np.argsort(structure.members, kind="stable")
    masks = structure.masks()
    masks[0] = masks[0][order]
    owners = [
        structure.members[order],
        np.repeat(np.arange(len(structure.units)), structure.units),
        np.arange(len(structure.units)),
        np.array([-1]),
    ]
    places = [
        np.column_stack(
            [
                np.full(len(own), depth),
                (len(order) - 1)
                * (1 - (np.arange(len(own)) + 0.5 * bool(depth)) / (len(own) - (depth == 0) or 1)),
            ]
        )
        for depth, own in enumerate(owners)
    ]
    pairs = [np.nonzero(mask | (not sparse)) for mask in masks]
    starts, ends = (
        np.vstack([places[depth + side][pair[side]] for depth, pair in enumerate(pairs)]) for side in (0, 1)
    )
    nodes, communities = np.vstack(places), np.concatenate(owners)
    series = [
        Series("", nodes[communities == own, 0], nodes[communities == own, 1], "nodes")
        for own in (*range(len(structure.units)), -1)
    ]
    axes = (
        Axis("", ticks=("indicators", "layer 1", "layer 2", "rate")),
        Axis("", ticks=tuple(structure.names[index] for index in order[::-1])),
    )
    return Chart(
        f"The network: {'-'.join(str(len(own)) for own in owners)}", *axes, (links(starts, ends), *series)
    )


def rate_text(value: float | None, low: float, high: float) -> str:
    """A large readout, with as many digits as the interval can support."""
    if value is None or np.isnan(value):
        return "∅ No values"
    decimals = int(np.clip(1 - np.floor(np.log10(max(high - low, 1e-12) / 2)), 0, 8))
    return f"{value:,.{decimals}f}  ({low:,.{decimals}f} to {high:,.{decimals}f})"


def what_if(model: Model, values: Mapping[str, float | str]) -> Estimates:
    """The estimate for one imagined row."""
    encoder = encoder_of(model)
    numbers = np.array([[values[name] for name in encoder.numbers]], float)
    texts = tuple(pl.Series([values[name]], dtype=pl.String) for name in encoder.names)
    found = answer(
        encoder,
        model.predictor,
        (),
        Rows(numbers, texts, Timeline(np.zeros(1, int), np.zeros(1, int), None)),
        np.zeros(1, int),
        Progress(),
    )
    assert isinstance(found, Estimates)
    return found
