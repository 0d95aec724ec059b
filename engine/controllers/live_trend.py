"""The trend beside a live point: its history, and then its latest spans or rows."""

from dataclasses import replace

import numpy as np

from engine.condition.trend.chart import calendar_chart
from engine.condition.trend.trend import Trend, telling_measurement
from engine.figures.types import Chart, Span
from engine.messages import Message
from engine.watches.views import PointDetail

_NO_PAST = Trend("", np.empty(0), (), {}, {})


def live_trend(past: Trend | None, detail: PointDetail, wanted_key: str | None) -> Chart | None:
    """Of the wanted measurement, or else of the one that says most. None while nothing has been measured."""
    past, course, latest = past or _NO_PAST, detail.course, detail.assessment
    quantities = {
        **past.quantities,
        **{each.key: each.quantity for each in (latest.measurements if latest else ())},
    }
    telling = telling_measurement(latest) if latest else None
    key = wanted_key if wanted_key in quantities else telling.key if telling else past.leading_key
    if key is None:
        return None
    is_live = key in course.values
    earlier = int(np.searchsorted(past.times_s, course.times_s.min())) if is_live else len(past.times_s)
    times_s = np.concatenate([past.times_s[:earlier], course.times_s if is_live else []])
    values = np.concatenate([past.values_of(key)[:earlier], course.values[key] if is_live else []])
    if not np.isfinite(values).any():
        return None
    states = (*past.states[:earlier], *(course.states if is_live else ()))
    joined = Trend("", times_s, states, quantities, {key: values}, key, latest or past.latest, past.notes)
    chart = calendar_chart([joined], quantities[key])
    return replace(
        chart,
        title=Message("Trend: {quantity}", quantity=quantities[key].title),
        y=replace(chart.y, name="") if chart.y.unit else chart.y,
        legend=None,
        spans=(Span(*past.baseline_s, Message("Baseline")),)
        if past.baseline_s and np.ptp(past.baseline_s)
        else (),
    )
