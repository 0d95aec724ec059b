"""A log's findings as tables. Each comes with the row of the log that each of its lines leads to."""

import numpy as np

from engine.core.formatting import Cell, percent
from engine.figures.types import Grid
from engine.messages import Message
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.tasks.network.findings.incidents import Incident, Moment, device_column, list_incidents
from engine.tasks.network.findings.labelling import suggest_rows


def incident_grid(diagnosis: TableDiagnosis) -> tuple[Grid, np.ndarray]:
    """The incidents in order of their start, and a row of each that has its verdict."""
    incidents = list_incidents(diagnosis)
    headings = [Message("Fault"), Message("Start"), Message("End"), Message("Rows"), Message("Confidence %")]
    lines = [_incident_cells(incident) for incident in incidents]
    if incidents and device_column(diagnosis):
        headings.append(Message("Device"))
        lines = [(*cells, incident.device) for cells, incident in zip(lines, incidents, strict=True)]
    title = Message("Incidents ({incidents:,})", incidents=len(incidents))
    example_rows = np.array([incident.example_row for incident in incidents], int)
    return Grid(title, tuple(headings), tuple(lines), class_columns=(0,)), example_rows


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


def _incident_cells(incident: Incident) -> tuple[Cell, ...]:
    start, end = incident.start.time, incident.end.time
    ends_that_day = start is not None and end is not None and start.date() == end.date()
    return (
        incident.verdict,
        _moment_text(incident.start, with_date=True),
        _moment_text(incident.end, with_date=not ends_that_day),
        incident.row_count,
        None if incident.confidence is None else percent(incident.confidence),
    )


def _moment_text(moment: Moment, *, with_date: bool) -> str:
    if moment.time is None:
        return Message("row {row:,}", row=moment.row + 1)
    return moment.time.strftime("%Y-%m-%d %H:%M:%S" if with_date else "%H:%M:%S")
