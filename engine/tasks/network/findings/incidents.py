"""A diagnosed log's incidents: what each was, where and when."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from engine.data.timeline import Timeline
from engine.pipelines.tables.diagnosis import TableDiagnosis

LATEST_DATE_S = 1e10  # the year 2286; a larger time is in some other unit


@dataclass(frozen=True)
class Moment:
    row: int  # of the table, from 0
    time: datetime | None  # None where the log has no clock time for it


@dataclass(frozen=True)
class Incident:
    verdict: str
    start: Moment
    end: Moment  # its last row
    row_count: int
    confidence: float | None  # the mean over the rows that have its verdict; None unless that is a class
    device: str | None
    example_row: int  # the first that has its verdict


def list_incidents(diagnosis: TableDiagnosis) -> list[Incident]:
    """In the order of their start."""
    verdicts, timeline, spans = diagnosis.verdicts, diagnosis.rows.timeline, diagnosis.incidents
    start_rows, confidence = timeline.order[spans.starts], verdicts.confidence
    asset = device_column(diagnosis)
    devices = diagnosis.table.text(asset).gather(start_rows).to_list() if asset else [None] * len(spans)
    onsets = start_rows if timeline.time_s is None else timeline.time_s[spans.starts]
    incidents = []
    for index in np.argsort(onsets, kind="stable"):
        start, end, code = spans.starts[index], spans.ends[index], spans.codes[index]
        rows = timeline.order[start : end + 1]
        agreeing = rows[verdicts.codes[rows] == code]
        incidents.append(
            Incident(
                verdict=verdicts.answers[code],
                start=_moment(timeline, start),
                end=_moment(timeline, end),
                row_count=len(rows),
                confidence=float(confidence[agreeing].mean()) if code < len(verdicts.classes) else None,
                device=devices[index],
                example_row=int(agreeing[0]),
            )
        )
    return incidents


def device_column(diagnosis: TableDiagnosis) -> str | None:
    """The name of the log's column of devices, if it has one."""
    return diagnosis.table.find(diagnosis.encoder.choices["asset"])


def worst_incident(diagnosis: TableDiagnosis, example_rows: np.ndarray) -> int:
    """Of the incidents with these `Incident.example_row`s, the index of the latest of the gravest kind."""
    severities = diagnosis.task.severities(diagnosis.model.roles)[diagnosis.verdicts.codes[example_rows]]
    return int(np.flatnonzero(severities == severities.max())[-1])


def _moment(timeline: Timeline, place: int) -> Moment:
    time = None
    if timeline.time_s is not None and 0 < timeline.time_s[place] < LATEST_DATE_S:
        time = datetime.fromtimestamp(timeline.time_s[place], UTC)
    return Moment(int(timeline.order[place]), time)
