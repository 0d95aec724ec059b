"""A log's findings as tables."""

from collections.abc import Sequence

import numpy as np

from engine.condition.trend.wording import duration_text
from engine.core.formatting import Cell, percent
from engine.figures.calendar import MINUTE_S
from engine.figures.types import Grid
from engine.messages import Message, facts
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.incidents.wording import MOVEMENTS_IN_WORDS, brief_text
from engine.tasks.network.findings.labelling import suggest_rows


def incident_grid(log: IncidentLog, incidents: Sequence[Incident], title: str) -> Grid:
    """A line for each of the log's `incidents`."""
    has_places = any(incident.location for incident in incidents)
    headings = (
        Message("Name"),
        *([Message("Device")] if has_places else []),
        *(Message("Start"), Message("Lasts"), Message("Score"), Message("What moved")),
    )

    def cells(incident: Incident) -> tuple[Cell, ...]:
        return (
            incident.name_or_kind,
            *([incident.location] if has_places else []),
            *(start_text(log, incident), _length_text(log, incident), round(incident.score, 1)),
            _movements_text(incident),
        )

    return Grid(title, headings, tuple(map(cells, incidents)), row_states=tuple(map(log.state_of, incidents)))


def start_text(log: IncidentLog, incident: Incident) -> str:
    if start := log.times_of(incident)[0]:
        return f"{start:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    return Message("row {row:,}", row=log.origin_of(incident)[1])


def worth_labelling(diagnosis: TableDiagnosis) -> tuple[Grid, np.ndarray]:
    """The rows that `suggest_rows` gives, and their positions in the table."""
    suggestions = suggest_rows(diagnosis)
    lines = tuple(
        (
            suggestion.row + 1,
            suggestion.verdict,
            percent(suggestion.confidence),
            Message("unlike the labelled rows") if suggestion.is_novel else Message("a close call"),
        )
        for suggestion in suggestions
    )
    title = Message("Worth labelling next") if suggestions else Message("No unlabelled row is in doubt")
    headings = (Message("Row"), Message("Verdict"), Message("Confidence %"), Message("Why"))
    rows = np.array([suggestion.row for suggestion in suggestions], int)
    return Grid(title, headings, lines, class_columns=(1,)), rows


def _length_text(log: IncidentLog, incident: Incident) -> str:
    if incident.stands_until is not None:
        return Message("stayed so")
    start, end = log.times_of(incident)
    if start and end and end > start:
        seconds = (end - start).total_seconds()
        return duration_text(seconds) if seconds >= MINUTE_S else Message("{seconds:g} s", seconds=seconds)
    return Message.counted("{count:,} row", "{count:,} rows", incident.last - incident.first + 1)


def _movements_text(incident: Incident) -> str:
    if incident.is_silence:
        return Message("fell silent")
    follows = [Message("after {device} fell silent", device=incident.follows)] if incident.follows else []
    return facts(
        *follows, *(brief_text(each, incident.part) for each in incident.movements[:MOVEMENTS_IN_WORDS])
    )
