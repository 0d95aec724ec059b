"""Naming incidents. A name is a label on their rows, so what is named can be trained on."""

from collections.abc import Iterable, Mapping

import polars as pl

from engine.data.names import distinct_names, match_key
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.incident_log import IncidentLog

LABEL_COLUMN = "fault"  # which training takes for the target unasked
NO_ROWS_TO_NAME = Message("A silent device has no rows to carry a name. Its silence is found without one.")


def rows_of_all(log: IncidentLog, incidents: Iterable[Incident]) -> list[int]:
    return [row for incident in incidents for row in log.own_rows_of(incident).tolist()]


def suspect_rows(log: IncidentLog) -> list[int]:
    """Those of the incidents with no name. They must not be learnt as normal."""
    return rows_of_all(log, (incident for incident in log.incidents if not incident.name))


def with_kinds_named(log: IncidentLog, names: Mapping[str, str]) -> IncidentLog:
    """`names` are by kind, such as "K1"."""
    kinds = {match_key(incident.kind_name): incident.kind for incident in log.incidents}
    labels = dict(log.source.labels)
    for kind, name in names.items():
        if match_key(kind) not in kinds:
            raise InputError(
                Message("This log has no incidents of the kind '{kind}'.", kind=kind), log.source.path
            )
        if not name.strip():
            raise InputError(Message("The name for {kind} is empty.", kind=kind))
        incidents = log.of_kind(kinds[match_key(kind)])
        if any(incident.has_no_rows for incident in incidents) and not log.means_healthy(name):
            raise InputError(NO_ROWS_TO_NAME)
        labels |= dict.fromkeys(rows_of_all(log, incidents), name.strip())
    return log.labelled(tuple(labels.items()))


def labelled_frame(log: IncidentLog) -> pl.DataFrame:
    """The whole log with a label for each row: its incident's name, `unknown` if that has none, or else healthy."""
    labels = pl.repeat(log.task.healthy_label, log.data.height, eager=True)
    for incident in sorted(log.incidents, key=lambda incident: bool(incident.name)):
        labels = labels.scatter(log.own_rows_of(incident), incident.name or UNKNOWN)
    # A column of that name in the file itself gives way, and gets a number.
    titles = distinct_names([LABEL_COLUMN, *log.data.names])
    return pl.DataFrame(dict(zip(titles, [labels, *log.data.frame], strict=True)))
