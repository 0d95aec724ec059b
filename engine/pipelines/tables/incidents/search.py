"""Searching a log device by device, and joining what is found with a model's incidents."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from engine.condition.incidents import Incidents
from engine.data.timeline import Timeline
from engine.learners.departures.norm import FEWEST_LEARNING_ROWS
from engine.pipelines.tables.incidents.blaming import incident_in
from engine.pipelines.tables.incidents.device import Device
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.kinds import kinds_of
from engine.pipelines.tables.incidents.silences import gaps_in, silence, with_followers
from engine.pipelines.tables.incidents.stretches import TOGETHER_ROWS, Stretch, find_stretches, lapses_of
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Lane:
    """One device's places in the timeline."""

    name: str
    start: int
    stop: int
    device: Device | None  # None if it has too few rows to be searched, or no counters


@dataclass(frozen=True, eq=False)
class Search:
    lanes: tuple[Lane, ...]
    incidents: tuple[Incident, ...]  # in the order of their start
    pauses_s: tuple[tuple[float, float], ...]  # in which none of several devices wrote a row

    @classmethod
    def of(
        cls,
        cells: pl.DataFrame,
        timeline: Timeline,
        devices: pl.Series | None,
        by_model: Incidents | None,
        progress: Progress,
    ) -> "Search":
        """`cells` are the log's `searched_columns`, and `devices` has each row's."""
        starts = np.flatnonzero(timeline.first == np.arange(len(timeline.first))).tolist()
        lanes: list[Lane] = []
        incidents: list[Incident] = []
        for (start, stop), _ in progress.each(list(pairwise([*starts, len(timeline.first)]))):
            name = (None if devices is None else devices[int(timeline.order[start])]) or ""
            known = _stretches_of_model(by_model, start, stop)
            lane = Lane(name, start, stop, _learn(cells, timeline, slice(start, stop), known))
            # A model may be of a table whose rows are separate cases. Only times show that they follow one another.
            incidents += _incidents_of(
                lane, known, finds_more=by_model is None or timeline.time_s is not None
            )
            lanes.append(lane)
        pauses_s: list[tuple[float, float]] = []
        if timeline.time_s is not None:
            silences, steps_s, pauses_s = _silences(lanes, timeline.time_s)
            incidents = with_followers([*incidents, *silences], timeline.time_s, steps_s)
        onsets = timeline.order if timeline.time_s is None else timeline.time_s
        incidents.sort(key=lambda incident: (onsets[incident.first], incident.first))
        kinds = kinds_of(incidents)
        numbered = (replace(incident, kind=kind) for incident, kind in zip(incidents, kinds, strict=True))
        return cls(tuple(lanes), tuple(numbered), tuple(pauses_s))


def _stretches_of_model(by_model: Incidents | None, start: int, stop: int) -> list[Stretch]:
    if by_model is None:
        return []
    own = slice(*by_model.starts.searchsorted((start, stop)))
    ends = zip(
        by_model.starts[own].tolist(), by_model.ends[own].tolist(), by_model.codes[own].tolist(), strict=True
    )
    return [Stretch(first - start, last - start, verdict=code) for first, last, code in ends]


def _learn(cells: pl.DataFrame, timeline: Timeline, places: slice, known: list[Stretch]) -> Device | None:
    rows = timeline.order[places]
    if len(rows) < FEWEST_LEARNING_ROWS or not cells.width:
        return None
    time_s = None if timeline.time_s is None else timeline.time_s[places]
    return Device.learn(cells[rows], time_s, _mask_of(known, len(rows)))


def _mask_of(stretches: list[Stretch], rows: int) -> np.ndarray:
    mask = np.zeros(rows, bool)
    for stretch in stretches:
        mask[stretch.first : stretch.last + 1] = True
    return mask


def _incidents_of(lane: Lane, known: list[Stretch], *, finds_more: bool) -> Iterator[Incident]:
    """Those that the model has found, which are `known`, and those that it has missed."""
    if lane.device is None:
        for stretch in known:
            first, last = lane.start + stretch.first, lane.start + stretch.last
            yield Incident(first, last, (last - first + 1) ** 0.5, (), lane.name, verdict=stretch.verdict)
        return
    is_known = _mask_of(known, lane.stop - lane.start)
    missed = (
        [each for each in find_stretches(lane.device) if not _is_covered(each, is_known)]
        if finds_more
        else []
    )
    for stretch in (*_with_lapses(known, lane.device), *missed):
        yield incident_in(lane.device, stretch, lane.name, lane.start)


def _is_covered(stretch: Stretch, is_known: np.ndarray) -> bool:
    """A lapse may last long after a model has stopped minding it, so most of its rows must be known."""
    rows = is_known[max(0, stretch.first - TOGETHER_ROWS) : stretch.last + 1]
    return bool(rows.mean() > 0.5 if stretch.lapses else rows.any())


def _with_lapses(stretches: list[Stretch], device: Device) -> list[Stretch]:
    """Each with the lapses that begin in it."""
    if not stretches or not (runs := lapses_of(device)):
        return stretches
    firsts = np.array([run.first for run in runs])
    return [
        replace(
            each, lapses=tuple(runs[slice(*firsts.searchsorted((each.first - TOGETHER_ROWS, each.last + 1)))])
        )
        for each in stretches
    ]


def _silences(
    lanes: list[Lane], time_s: np.ndarray
) -> tuple[list[Incident], dict[str, float], list[tuple[float, float]]]:
    """The gaps in each device's rows, and the usual steps of those devices.

    Last come the times in which the whole log paused. They blame no device, and do not count towards its gap.
    """
    all_times_s = np.sort(time_s, kind="stable")
    silences, steps_s, pauses_s = [], {}, set()
    for lane in lanes:
        for gap in gaps_in(time_s[lane.start : lane.stop], all_times_s[-1]):
            before, after = lane.start + gap.before, lane.start + gap.after
            start_s, end_s = time_s[before], time_s[after] if after > before else all_times_s[-1]
            silent_s = end_s - start_s
            if len(lanes) > 1:
                during_s = all_times_s[
                    all_times_s.searchsorted(start_s) : all_times_s.searchsorted(end_s, "right")
                ]
                for pause in np.flatnonzero(np.diff(during_s) > gap.unusual_s / 2).tolist():
                    pauses_s.add((float(during_s[pause]), float(during_s[pause + 1])))
                    silent_s -= during_s[pause + 1] - during_s[pause]
            if silent_s > gap.unusual_s:
                silences.append(silence(lane.name, before, after, silent_s / gap.step_s))
                steps_s[lane.name] = gap.step_s
    return silences, steps_s, sorted(pauses_s)
