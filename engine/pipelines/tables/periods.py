"""A log cut into periods along its own clock, so that a long one gives a history and not a single verdict."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from itertools import pairwise

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.limit import Limit
from engine.condition.measurement import Quantity
from engine.core.files import Revision
from engine.data.timeline import Timeline
from engine.data.timestamps import EPOCH_SECONDS
from engine.figures.calendar import position_of
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.conditions import JudgedTable
from engine.pipelines.tables.ordering import time_at
from engine.pipelines.tables.row_keys import digest_of_rows, row_keys
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress

# The period follows from how often rows are logged, and not from how many there are, so it stays as a log grows.
PERIODS_S = (600, 3600, 86_400)
FEWEST_ROWS_A_PERIOD = 10
INCIDENT_SHARE = Quantity("incident_share", Message("Rows in an incident"), "%")


@dataclass(frozen=True, eq=False)
class Period:
    """Some rows of one device."""

    assessment: Assessment  # its time is that of the last row
    digest: str  # of all the rows, wherever they stand in whichever file
    start: (
        str | None
    )  # of the first row alone, which stays as the period fills; None in a table with no dates
    duration_s: float  # from its first row to its last
    layout: str  # a digest of the columns' names, which two exports of one log share


def assess_periods(
    task: Task, model: Model | None, source: TableSource, limits: Sequence[Limit], progress: Progress
) -> list[Period]:
    """Each device's, the oldest first. A forecast has one for each past date, and one for those ahead.

    A table with no dates has only one.
    """
    judged = JudgedTable.of(task, model, source, limits, progress)
    timeline, height = judged.timeline, judged.table.height
    keys, in_incident = row_keys(judged.table)[timeline.order], None
    if judged.incidents:
        in_incident = np.zeros(height, bool)
        for incident in judged.incidents.incidents:
            in_incident[incident.first : incident.last + 1] = True
    time_s = _dates_s(timeline)
    layout = hashlib.sha256(repr(sorted(judged.table.names)).encode()).hexdigest()[:16]
    periods = []
    if task.kind is TaskKind.FORECAST and time_s is not None:
        time_s = _with_an_outlook(time_s, judged.revision)
    for start, stop in pairwise([*_starts(task, timeline, time_s), height]):
        progress.check()
        last_at = None if time_s is None else time_at(replace(timeline, time_s=time_s), stop - 1)
        assessment = replace(judged.stretch(start, stop), recorded_at=last_at)
        if in_incident is not None:
            share = INCIDENT_SHARE.of(100 * in_incident[start:stop].mean())
            assessment = replace(assessment, measurements=(*assessment.measurements, share))
        first = digest_of_rows(keys[start:], 1) if last_at else None
        duration_s = 0.0 if time_s is None else float(time_s[stop - 1] - time_s[start])
        periods.append(
            Period(assessment, digest_of_rows(keys[start:], stop - start), first, duration_s, layout)
        )
    return periods


def _with_an_outlook(time_s: np.ndarray, revision: Revision) -> np.ndarray:
    """Today and the days ahead make one period, whose state is that of the worst. It is dated when it was written."""
    now = datetime.now()
    if not (time_s > position_of(now)).any():
        return time_s
    today_s = position_of(datetime.combine(now, time.min))
    written = datetime.fromtimestamp(max(file.modified_ns for file in revision.files) // 10**9)
    return np.where(time_s >= today_s, np.clip(position_of(written), today_s, position_of(now)), time_s)


def _dates_s(timeline: Timeline) -> np.ndarray | None:
    """Each place's time, where a row with none takes that of the last row that has one. None if they are no dates."""
    if timeline.time_s is None:
        return None
    is_dated = (timeline.time_s >= EPOCH_SECONDS[0]) & (timeline.time_s <= EPOCH_SECONDS[1])
    if not is_dated.any():
        return None
    first_dated = int(is_dated.argmax())
    return timeline.time_s[np.maximum.accumulate(np.where(is_dated, np.arange(len(is_dated)), first_dated))]


def _starts(task: Task, timeline: Timeline, time_s: np.ndarray | None) -> list[int]:
    """The places at which a device or a period begins."""
    begins = timeline.first == np.arange(len(timeline.first))
    if time_s is not None:
        steps_s = np.diff(time_s)
        usual_step_s = np.median(steps_s[steps_s > 0]) if (steps_s > 0).any() else 0
        period_s = next(
            (each for each in PERIODS_S if each >= FEWEST_ROWS_A_PERIOD * usual_step_s), PERIODS_S[-1]
        )
        begins[1:] |= np.diff(time_s if task.kind is TaskKind.FORECAST else time_s // period_s) != 0
    return np.flatnonzero(begins).tolist()
