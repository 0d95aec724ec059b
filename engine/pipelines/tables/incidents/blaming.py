"""From a stretch of a device's rows to an incident, with the counters and the part that are to blame."""

from collections.abc import Iterator

import numpy as np

from engine.learners.departures.bursts import FAR_PEAKS
from engine.learners.departures.lapses import Lapse
from engine.pipelines.tables.incidents.device import NO_PART, Device
from engine.pipelines.tables.incidents.incident import Change, Incident, Movement
from engine.pipelines.tables.incidents.stretches import JOINED_ROWS, Stretch

MOST_MOVEMENTS = 6
LEAST_SHARE = 0.02  # of the blame, for a counter to be listed
LAPSE_STRENGTH = 2.0  # of each row
SCORED_LAPSE_ROWS = 60  # a lapse that lasts longer is no worse news
_CHANGES = {Lapse.BLANK: Change.BLANK, Lapse.ZEROED: Change.ZEROED, Lapse.FROZEN: Change.FROZEN}


def incident_in(device: Device, stretch: Stretch, name: str = "", start: int = 0) -> Incident:
    """`name` is the device's, and `start` is the place of its first row in the log's timeline."""
    departures, rows = device.departures, slice(stretch.first, stretch.last + 1)
    # What departs long after a lapse has begun is an incident of its own.
    is_lapse = stretch.lapses and stretch.verdict is None
    blamed_stop = min(rows.stop, stretch.lapses[-1].first + JOINED_ROWS) if is_lapse else rows.stop
    blamed = slice(*departures.blamed_rows.searchsorted((rows.start, blamed_stop)))
    blame, strength = departures.blame[blamed].sum(0), departures.strength[departures.blamed_rows[blamed]]
    lapses = {run.counter: _CHANGES[run.lapse] for run in stretch.lapses}
    lapsed_rows = max((run.last - run.first + 1 for run in stretch.lapses), default=0)
    part = _silent_part(device, rows)
    is_silence = part != NO_PART
    if is_silence:
        silent_rows = device.values[rows][device.silent_parts[rows] == part]
        is_blank = np.isnan(silent_rows).all(0) & (device.part_of_counters == part)
        lapses |= dict.fromkeys(np.flatnonzero(is_blank).tolist(), Change.BLANK)
        lapsed_rows = max(lapsed_rows, len(silent_rows))
    if lapses:  # what has stopped comes before what has only moved, and a silent part before its neighbours
        lead = blame.max() + 1
        blame[list(lapses)] += lead
        if is_silence:
            blame[device.part_of_counters == part] += lead
    if device.parts and not is_silence:
        accused = list(lapses) or slice(None)
        part = int(np.bincount(device.part_of_counters[accused] + 1, blame[accused]).argmax()) - 1
    return Incident(
        first=start + stretch.first,
        last=start + stretch.last,
        score=float(strength @ strength + LAPSE_STRENGTH**2 * min(lapsed_rows, SCORED_LAPSE_ROWS)) ** 0.5,
        movements=tuple(_movements(device, rows, blame, lapses)),
        device=name,
        part="" if part == NO_PART else device.parts[part],
        is_silence=is_silence,
        verdict=stretch.verdict,
        stands_until=None if stretch.stands_until is None else start + stretch.stands_until,
    )


def _silent_part(device: Device, rows: slice) -> int:
    """The one that is silent in most of these rows, if any is in any."""
    if not device.parts:
        return NO_PART
    silent = device.silent_parts[rows]
    return int(np.bincount(silent[silent != NO_PART]).argmax()) if silent.max() != NO_PART else NO_PART


def _movements(
    device: Device, rows: slice, blame: np.ndarray, lapses: dict[int, Change]
) -> Iterator[Movement]:
    """The weightiest first, and one for each column."""
    top = np.argsort(-blame, kind="stable")[:MOST_MOVEMENTS]
    values, expected = device.values[rows, top], device.departures.expected[rows, top]
    if (
        2 * len(values) >= device.norm.window_rows
    ):  # the level has followed, and the return would seem the fault
        expected = np.broadcast_to(expected[0], expected.shape)
    residuals = values - expected
    furthest = np.fmax(np.abs(residuals), 0).argmax(0), np.arange(len(top))
    shares = blame[top] / (blame.sum() or 1)
    columns = set()
    for index, share, value, usual in zip(
        top.tolist(), shares.tolist(), values[furthest].tolist(), expected[furthest].tolist(), strict=True
    ):
        counter = device.counters[index]
        is_weighty = index in lapses or (value != usual and share > LEAST_SHARE * shares[0])
        if counter.column in columns or not is_weighty or (np.isnan(value) and index not in lapses):
            continue
        columns.add(counter.column)
        if counter.is_text:
            text = counter.texts[0] if counter.reads == "state" and value else ""
            yield Movement(counter.column, index, Change.UNSEEN, share, text, usual)
        else:
            change = lapses.get(index)
            # A counter that is stuck at the end of its scale has first of all gone there.
            is_pegged = (
                change is Change.FROZEN and abs(value - usual) >= FAR_PEAKS * device.norm.bursts.peaks[index]
            )
            if change is None or is_pegged:
                change = Change.ROSE if value > usual else Change.FELL
            yield Movement(counter.column, index, change, share, value, usual, counter.reads == "rate")
