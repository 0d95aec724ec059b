"""The counters of one incident, each in the band that it keeps when all is well."""

from dataclasses import replace

import numpy as np

from engine.figures.types import Axis, Chart, Series, Span
from engine.messages import Message
from engine.pipelines.tables.incidents.device import Device
from engine.pipelines.tables.incidents.incident import Incident, Movement
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.incidents.wording import counter_title
from engine.tasks.network.figures.timeline import positions_of

DRAWN_COUNTERS = 3
LEAST_MARGIN_ROWS = 45  # that are drawn before the incident and after it
CALM_ROWS = 1000  # on either side, of which those in no incident give the band its width
BAND_QUANTILES = (0.005, 0.995)
MOST_POINTS = 3000


def band_charts(log: IncidentLog, incident: Incident) -> list[Chart]:
    """One for each of its weightiest counters. A silence has none of its own, and shows the first that changes."""
    lane = log.lane_at(incident.first)
    if (device := lane.device) is None:
        return []
    first, last, rows = incident.first - lane.start, incident.last - lane.start, lane.stop - lane.start
    margin = max(LEAST_MARGIN_ROWS, (last - first) // 2)
    start, stop = max(0, first - margin), min(rows, last + margin + 1)
    shown = np.arange(start, stop, 1 + (stop - start) // MOST_POINTS)
    is_calm = np.zeros(rows, bool)
    is_calm[max(0, first - CALM_ROWS) : last + CALM_ROWS] = True
    for other in log.reaching_into(lane.start, lane.stop):
        is_calm[_unsettled(device, other.first - lane.start, other.last - lane.start)] = False
    # The level follows a long incident. The band stays where it was, to show how far the counter went.
    band_rows = shown.copy()
    if (unsettled := _unsettled(device, first, last)).stop > last + 1:
        band_rows[(shown >= first) & (shown < unsettled.stop)] = first
    positions, time_axis = positions_of(log)
    x, span = (
        positions[lane.start + shown],
        Span(positions[incident.first], positions[log.last_place_of(incident)]),
    )
    time_axis = replace(time_axis, limits=(x.min(), max(x.max(), span.end)))
    titles = {each.counter: _title(each) for each in incident.movements[:DRAWN_COUNTERS]} or _liveliest(
        device, shown
    )

    def line(counter: int) -> Series:
        """It is broken where the device was silent."""
        gap = [int(shown.searchsorted(first, "right"))] if incident.has_no_rows else []
        values = np.insert(device.values[shown, counter].astype(float), gap, np.nan)
        return Series(device.counters[counter].column, np.insert(x, gap, span.start), values, slot=1)

    return [
        Chart(
            title,
            time_axis,
            Axis(""),
            (_band(device, counter, band_rows, x, is_calm), line(counter)),
            legend=None,
            spans=(span,),
        )
        for counter, title in titles.items()
    ]


def _unsettled(device: Device, first: int, last: int) -> slice:
    """An incident's rows and, if it lasted long enough to move the level, those in which that comes back."""
    window_rows = device.norm.window_rows
    return slice(first, last + 1 + (window_rows if 2 * (last - first) >= window_rows else 0))


def _title(movement: Movement) -> str:
    if isinstance(movement.value, str) and movement.value:
        return Message("{column} is '{value}'", column=movement.column, value=movement.value)
    return counter_title(movement)


def _liveliest(device: Device, rows: np.ndarray) -> dict[int, str]:
    counter = int(np.sum(np.abs(np.diff(device.values[rows], axis=0)) > 0, axis=0).argmax())
    return {counter: device.counters[counter].column}


def _band(device: Device, counter: int, rows: np.ndarray, x: np.ndarray, is_calm: np.ndarray) -> Series:
    values, expected = device.values[:, counter], device.departures.expected[:, counter]
    calm = values[is_calm] - expected[is_calm]
    calm = calm[np.isfinite(calm)]
    low, high = np.quantile(calm, BAND_QUANTILES) if len(calm) else (0, 0)
    edges = np.concatenate([expected[rows] + low, expected[rows] + high])
    if not (values < 0).any():
        edges = np.maximum(edges, 0)
    return Series(Message("Normal band"), np.tile(x, 2), edges, "band")
