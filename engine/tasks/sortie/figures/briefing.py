"""A forecast for a planner: a line for each base, and tables of days, scenarios and plans."""

from collections.abc import Sequence

import numpy as np

from engine.condition.limit import LEVEL_STATES, Limit
from engine.condition.wording import state_text
from engine.core.formatting import Cell
from engine.evaluation.estimates import Estimates
from engine.figures.types import Axis, Chart, Grid, Level, Series
from engine.messages import Message, facts
from engine.model.model import Model
from engine.progress import Progress
from engine.tasks.sortie.findings import (
    chance_text,
    changes_text,
    difference_text,
    estimate_text,
    goal_text,
    value_text,
)
from engine.tasks.sortie.planning.day import Day
from engine.tasks.sortie.planning.forecast import Forecast, limiting_indicators
from engine.tasks.sortie.planning.scenario import Scenario
from engine.tasks.sortie.planning.search import Plan

SHOWN_ROWS = 3000  # of one base; more than a screen has pixels across
BASE_SLOTS = (1, 2, 0, 3, 4, 7)  # the colours that are easiest to tell apart come first
MOST_BASES = len(BASE_SLOTS)
MOST_LISTED = 62  # rows, each of which is predicted again for every indicator
RATE = Message("Rate (90% interval)")


def forecast_chart(forecast: Forecast, reach: float | None = None, limit: Limit | None = None) -> Chart:
    """A line for each base in its 90% interval, with the truth where that is known."""
    times_s, estimates, truth = forecast.times_s, forecast.estimates, forecast.diagnosis.truth
    positions = np.arange(1, len(forecast) + 1) if times_s is None else times_s
    bases = sorted(set(forecast.bases.tolist()))
    series: list[Series] = []
    for slot, base in zip(BASE_SLOTS, bases, strict=False):
        rows = forecast.by_date[forecast.bases[forecast.by_date] == base]
        rows = rows[:: 1 + len(rows) // SHOWN_ROWS]
        x, own, known = positions[rows], estimates[rows], rows[np.isfinite(truth[rows])]
        band_name, line_name = ("", base) if base else (Message("90% interval"), Message("predicted"))
        series.append(Series(band_name, np.tile(x, 2), np.append(own.lower, own.upper), "fan", slot=slot))
        series.append(Series(line_name, x, own.prediction, "line" if len(rows) > 1 else "points", slot=slot))
        if len(known):
            series.append(
                Series("" if base else Message("actual"), positions[known], truth[known], "points", slot=slot)
            )
    if reach is not None and len(forecast):
        ends = np.array([positions.min(), positions.max()])
        series.append(Series(Message("to reach"), ends, np.full(2, reach), "guide"))
    title = Message("Over time")
    if len(bases) > MOST_BASES:
        title = Message("Over time: {shown} bases of {count:,}", shown=MOST_BASES, count=len(bases))
    x_axis = Axis(Message("Row")) if times_s is None else Axis(Message("Date"), is_calendar=True)
    return Chart(
        title,
        x_axis,
        Axis(forecast.diagnosis.model.target),
        tuple(series),
        legend="beside",
        levels=_levels_of(limit),
    )


def _levels_of(limit: Limit | None) -> tuple[Level, ...]:
    levels = ((state, limit.level_of(state)) for state in LEVEL_STATES) if limit else ()
    return tuple(Level(level, state, state_text(state)) for state, level in levels if level is not None)


def days_grid(forecast: Forecast, reach: float | None, progress: Progress) -> Grid:
    """Day by base. Of a long table, it has the last days."""
    has_bases, rows = any(forecast.bases.tolist()), forecast.by_date[-MOST_LISTED:].tolist()

    def cells(row: int) -> tuple[Cell, ...]:
        day, estimate = forecast.day(row), forecast.estimates[row : row + 1]
        gains = (
            Message(
                "{column} {value} ({loss})",
                column=name,
                value=value_text(day.values[name]),
                loss=difference_text(-gain, estimate),
            )
            for name, gain in limiting_indicators(day)
        )
        outside = forecast.diagnosis.outside[row]
        return (
            forecast.date_text(row),
            *([str(forecast.bases[row])] if has_bases else []),
            estimate_text(estimate),
            *_chance_cells(estimate, reach),
            facts(*gains, _outside_text([outside] if outside else [])),
        )

    headings = (
        Message("Day"),
        *([Message("Base")] if has_bases else []),
        RATE,
        *_chance_headings(reach),
        Message("Held back by"),
    )
    title = Message("Day by day")
    if len(forecast) > len(rows):
        title = Message(
            "Day by day: the last {listed} rows of {count:,}", listed=len(rows), count=len(forecast)
        )
    return Grid(title, headings, tuple(cells(row) for row, _ in progress.each(rows)))


def scenarios_grid(model: Model, scenarios: Sequence[Scenario], reach: float | None) -> Grid:
    def cells(scenario: Scenario) -> tuple[Cell, ...]:
        start, day = Day.of(model, scenario.start), Day.of(model, scenario.values)
        gain = float(day.estimate.prediction[0] - start.estimate.prediction[0])
        return (
            *(
                scenario.name,
                scenario.caption,
                estimate_text(day.estimate),
                difference_text(gain, day.estimate),
            ),
            *_chance_cells(day.estimate, reach),
            changes_text(day.changes_from(start)),
        )

    headings = (
        Message("Scenario"),
        Message("Day"),
        RATE,
        Message("Gain"),
        *_chance_headings(reach),
        Message("Changes"),
    )
    return Grid(Message("Scenarios"), headings, tuple(map(cells, scenarios)))


def plans_grid(forecast: Forecast, plans: Sequence[Plan]) -> Grid:
    """There is a plan for each of the forecast's first rows."""

    def cells(row: int, plan: Plan) -> tuple[Cell, ...]:
        changes = changes_text(plan.changes) if plan.changes else Message("nothing")
        if not plan.reaches:
            changes = (
                Message("out of reach; nearest: {changes}", changes=changes)
                if plan.changes
                else Message("out of reach")
            )
        return (
            forecast.caption(row),
            estimate_text(plan.day.estimate),
            chance_text(plan.chance),
            facts(changes, _outside_text(plan.day.outside)),
        )

    headings = (Message("Day"), RATE, Message("Chance"), Message("What it takes"))
    title = Message("Plans to reach {rate}", rate=goal_text(plans[0].goal))
    return Grid(title, headings, tuple(cells(row, plan) for row, plan in enumerate(plans)))


def _outside_text(columns: Sequence[str]) -> str:
    return Message("outside the training range: {columns}", columns=columns) if columns else ""


def _chance_headings(reach: float | None) -> list[str]:
    return [] if reach is None else [Message("Chance of {rate}", rate=value_text(reach))]


def _chance_cells(estimate: Estimates, reach: float | None) -> list[str]:
    return [] if reach is None else [chance_text(float(estimate.chance_of_reaching(reach)[0]))]
