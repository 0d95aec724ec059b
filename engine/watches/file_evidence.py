"""The pictures of a reading that came as a file, and the clip for its alarm."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import cast

import numpy as np

from engine.condition.alarm import Mark
from engine.condition.finding import Finding
from engine.condition.instrument import Span
from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.types import Figure
from engine.live.clips import Clip, path_for_rows, write_rows
from engine.live.log_judge import CLIP_ROWS
from engine.live.ring import Ring
from engine.live.running_lines import RunningLines
from engine.live.updates import Excerpt
from engine.model.model import Model
from engine.pipelines.tables.conditions import JudgedTable
from engine.pipelines.tables.ordering import time_at
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.tasks.network.figures.counters import counter_figures
from engine.tasks.registry import get_pipeline, get_task
from engine.watches.following import figures_of
from engine.workspace.assets import queries
from engine.workspace.assets.views import Reading
from engine.workspace.store import Store

LEAD_IN_S, FINDING_S = 5.0, 10.0  # of a clip, before and after the start of the span that shows its finding
LONGEST_SHOWN_S = 60.0  # of the end of a file, since a long one would take seconds to assess


def figures(store: Store, number: int) -> tuple[Figure, ...]:
    """Of the reading with this number. There are none if its file has gone."""
    with suppress(InputError):
        reading = queries.reading(store, number)
        if isinstance(reading.source, Example):
            return _of_recording(reading, reading.source)
        judged, places = _judged_rows(reading, None)
        rows = judged.timeline.order[places].tolist()
        return counter_figures(judged.table, judged.timeline, rows, list(reading.assessment.limits))
    return ()


def clip_of(
    reading: Reading, finding: Finding, model: Model | None, folder: Path
) -> tuple[Path | None, Mark | None]:
    """A copy of the part that shows the finding, since a logger may delete its files. Else the file itself."""
    with suppress(InputError):
        if isinstance(reading.source, Example):
            return _clip_of_recording(reading, reading.source, finding, folder)
        return _clip_of_table(reading, model, folder)
    return reading.source.path, None


def _of_recording(reading: Reading, example: Example) -> tuple[Figure, ...]:
    signal, task = example.open(), get_task(reading.asset.task)
    start_s = max(signal.start_s, signal.end_s - LONGEST_SHOWN_S)
    if task.running_lines:
        samples = signal.channel.read(round(start_s * signal.sample_rate_hz), signal.stop)
        ring, lines = Ring(len(samples), 1), RunningLines(task.running_lines, signal.sample_rate_hz)
        ring.write(samples[:, None])
        lines.advance(ring, 0)
        return (lines.figure(),) if lines.count else ()
    assessed = get_pipeline(task.name).assess(None, example.edited(start_s=start_s or None), [], Progress())
    return tuple(figures_of(assessed.rows[0]))


def _clip_of_recording(
    reading: Reading, example: Example, finding: Finding, folder: Path
) -> tuple[Path, Mark]:
    signal = example.for_one_channel(joins_iq=get_task(reading.asset.task).takes_complex).open()
    channel, began_at = signal.channel, reading.assessment.recorded_at
    assert began_at
    rate_hz, moment_s = signal.sample_rate_hz, finding.span_s[0] if finding.span_s else signal.start_s
    start = max(signal.start, round((moment_s - LEAD_IN_S) * rate_hz))
    samples = channel.read(start, min(signal.stop, round((moment_s + FINDING_S) * rate_hz)))
    span = Span(samples, rate_hz, signal.context, centre_hz=channel.centre_hz)
    started_at = began_at + timedelta(seconds=start / rate_hz)
    clip = Clip.of_span(span, channel.name, channel.unit, started_at)
    clip.write(path := clip.path_in(folder, "_alarm"))
    return path, Mark(
        channel.name if channel.is_complex else clip.name_in_file(0), moment_s - start / rate_hz
    )


def _clip_of_table(reading: Reading, model: Model | None, folder: Path) -> tuple[Path, Mark]:
    """Around the start of the device's latest incident, or else the reading's last row."""
    judged, places = _judged_rows(reading, model)
    marked = len(places) - 1
    if judged.incidents:
        starts = [incident.first for incident in judged.incidents.incidents]
        marked = max(np.flatnonzero(np.isin(places, starts)).tolist(), default=marked)
    first = max(0, marked - CLIP_ROWS[0])
    rows = judged.timeline.order[places[first : marked + 1 + CLIP_ROWS[1]]]
    excerpt = Excerpt(judged.table.frame[rows].write_csv().encode(), int(marked - first + 1))
    write_rows(excerpt, path := path_for_rows(folder))
    return path, Mark(row=excerpt.row)


def _judged_rows(reading: Reading, model: Model | None) -> tuple[JudgedTable, np.ndarray]:
    """The reading's table, and the places in its timeline of the device's rows up to the reading."""
    judged = JudgedTable.of(
        get_task(reading.asset.task), model, cast(TableSource, reading.source), [], Progress()
    )
    timeline, device, until = judged.timeline, reading.point.channel, reading.assessment.recorded_at
    places = np.arange(judged.table.height)
    if judged.devices is not None and device:
        places = np.flatnonzero(judged.devices.to_numpy()[timeline.order] == device)
    while len(places) > 1 and until and (time_at(timeline, places[-1]) or until) > until:
        places = places[:-1]
    return judged, places
