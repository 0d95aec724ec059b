"""One device's counters just now, and the latest rows of those that have moved most."""

from collections.abc import Sequence

import numpy as np

from engine.core.formatting import number_text
from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.data.timestamps import EPOCH_SECONDS
from engine.figures.types import Axis, Chart, Figure, Grid, Series
from engine.messages import Message
from engine.pipelines.tables.counters import is_counter, rates_of_one_device

SHOWN_ROWS = 120
DRAWN_COUNTERS = 4
LISTED_COUNTERS = 200
LATEST_ROWS = 5  # by which a counter's movement is told
MAD_PER_SIGMA = 0.6745


def counter_figures(
    table: Log, timeline: Timeline, rows: Sequence[int], first: Sequence[str]
) -> tuple[Figure, ...]:
    """`rows` are the device's, the oldest first. The columns named in `first` are drawn, whether or not they moved."""
    rows = list(rows[-SHOWN_ROWS:])
    times_s = None if timeline.time_s is None else timeline.time_s[np.argsort(timeline.order)[rows]]
    columns = {
        name: table.numbers(name).to_numpy()[rows] for name in table.names if table.type_of(name) == "number"
    }
    wanted = set(map(table.find, first))
    counters = dict(
        (name, values) if name in wanted else _as_a_rate_if_cumulative(name, values, times_s)
        for name, values in columns.items()
        if np.isfinite(values).any() and not (times_s is not None and np.array_equal(values, times_s))
    )
    if not counters:
        return ()
    departures = {name: _departures(values) for name, values in counters.items()}
    names = sorted(
        counters, key=lambda name: (name not in wanted, -abs(departures[name][-LATEST_ROWS:].mean()))
    )
    is_dated = times_s is not None and EPOCH_SECONDS[0] <= times_s[0] <= EPOCH_SECONDS[1]
    x = times_s if times_s is not None and is_dated else np.arange(1.0 - len(rows), 1)
    series = tuple(
        Series(name, x, departures[name], slot=slot) for slot, name in enumerate(names[:DRAWN_COUNTERS], 1)
    )
    chart = Chart(
        Message("The counters that have moved most"),
        Axis(Message("Time"), is_calendar=True) if is_dated else Axis(Message("Rows before now")),
        Axis(Message("From their usual level"), Message("deviations")),
        series,
        legend="top left",
    )
    cells = tuple(
        (name, _text(counters[name][-1]), _text(np.nanmedian(counters[name])))
        for name in names[:LISTED_COUNTERS]
    )
    return chart, Grid(Message("Counters"), (Message("Counter"), Message("Now"), Message("Usual")), cells)


def _as_a_rate_if_cumulative(
    name: str, values: np.ndarray, times_s: np.ndarray | None
) -> tuple[str, np.ndarray]:
    """A running total is always far from its median, and says nothing by that."""
    if not is_counter(values):
        return name, values
    rates = rates_of_one_device(values, times_s)
    if not np.isfinite(rates).any():
        return name, values
    title = Message("{name} a row", name=name) if times_s is None else Message("{name} a second", name=name)
    return title, rates


def _departures(values: np.ndarray) -> np.ndarray:
    """From their median, in robust deviations. A counter that is nearly always the same goes by its plain one."""
    centred = values - np.nanmedian(values)
    deviation = np.nanmedian(np.abs(centred)) / MAD_PER_SIGMA or np.nanstd(centred) or 1.0
    return np.nan_to_num(centred / deviation)


def _text(value: float) -> str:
    return number_text(value) if np.isfinite(value) else Message("blank")
