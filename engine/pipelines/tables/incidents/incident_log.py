"""A log with its incidents: found, ranked, and named where the user or a model has a name."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import polars as pl

from engine.condition.state import State
from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import printable
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.roles import suggest_role
from engine.model.task import Task
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.exports.origins import Origins
from engine.pipelines.tables.incidents.cells import searched_columns
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.search import Lane, Search
from engine.pipelines.tables.ordering import time_at
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress

SCORE_DECIMALS = 2


@dataclass(frozen=True, eq=False)
class IncidentLog:
    """A place is a position in the `timeline`, and a row one in the `data`."""

    task: Task
    source: TableSource  # the user's labels in it name the incidents. Those in the file do not.
    data: Log
    timeline: Timeline
    search: Search
    model: Model | None = None

    @classmethod
    def of(
        cls,
        task: Task,
        source: TableSource,
        table: Log,
        choices: TableChoices,
        timeline: Timeline,
        progress: Progress,
    ) -> "IncidentLog":
        """With no model. `table` is the opened `source`, and its `choices` are complete."""
        devices = table.text(choices.asset) if choices.asset else None
        search = Search.of(searched_columns(table, choices), timeline, devices, None, progress)
        return cls(task, source, table, timeline, search)

    @classmethod
    def of_diagnosis(cls, diagnosis: TableDiagnosis, progress: Progress) -> "IncidentLog":
        """The model's incidents, and those that it has missed."""
        table, timeline, choices = diagnosis.table, diagnosis.rows.timeline, diagnosis.choices
        devices = table.text(choices.asset) if choices.asset else None
        search = Search.of(searched_columns(table, choices), timeline, devices, diagnosis.incidents, progress)
        return cls(diagnosis.task, diagnosis.source, table, timeline, search, diagnosis.model)

    @cached_property
    def incidents(self) -> tuple[Incident, ...]:
        """In the order of their start."""
        labels = np.full(self.data.height, "", object)
        for row, label in self.source.labels:
            if label and label != UNKNOWN and row < len(labels):
                labels[row] = label
        classes = self.model.classes if self.model else ()

        def named(incident: Incident) -> Incident:
            name = (
                classes[incident.verdict]
                if incident.verdict is not None and incident.verdict < len(classes)
                else ""
            )
            if self.source.labels:
                rows = self.own_rows_of(incident)
                label, count = Counter(labels[rows]).most_common(1)[0]
                name = label if label and 2 * count >= len(rows) else name
            return replace(incident, name=name) if name else incident

        return tuple(map(named, self.search.incidents))

    @cached_property
    def ranked(self) -> tuple[Incident, ...]:
        """The highest score first. Those that the user has called healthy come last."""
        return tuple(
            sorted(self.incidents, key=lambda each: (self.state_of(each) is State.GOOD, -each.score))
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """On how the log was read."""
        return (*self.data.notes, *self.timeline.notes)

    def labelled(self, labels: tuple[tuple[int, str | None], ...]) -> "IncidentLog":
        """With these as the user's labels: see `TableSource.labels`."""
        return replace(self, source=replace(self.source, labels=labels))

    def state_of(self, incident: Incident) -> State:
        """A named fault is an alert, and so is a silence that other devices feel. The rest are to watch."""
        if self.is_named_by_model(incident) and self.model and incident.verdict is not None:
            return self._states_of_verdicts[incident.verdict]
        if incident.name:
            return State.GOOD if self.means_healthy(incident.name) else State.ALERT
        return State.ALERT if incident.has_followers else State.WATCH

    def is_named_by_model(self, incident: Incident) -> bool:
        classes = self.model.classes if self.model else ()
        verdict = incident.verdict
        return verdict is not None and verdict < len(classes) and classes[verdict] == incident.name

    def rows_of(self, incident: Incident) -> np.ndarray:
        return self.timeline.order[incident.first : incident.last + 1]

    def own_rows_of(self, incident: Incident) -> np.ndarray:
        """Those that its name labels. A long lapse may have other incidents within it, which keep theirs."""
        firsts, lasts = self._ends
        is_own = np.ones(incident.last + 1 - incident.first, bool)
        for index in np.flatnonzero((firsts > incident.first) & (firsts <= incident.last)).tolist():
            is_own[firsts[index] - incident.first : lasts[index] + 1 - incident.first] = False
        return self.rows_of(incident)[is_own]

    def lane_at(self, place: int) -> Lane:
        return self.search.lanes[int(self._lane_starts.searchsorted(place, "right")) - 1]

    def of_kind(self, kind: int) -> list[Incident]:
        return [incident for incident in self.incidents if incident.kind == kind]

    def reaching_into(self, start: int, stop: int) -> list[Incident]:
        """Those that have a place from `start` up to `stop`, or that still stand there."""
        firsts, lasts = self._ends[0], self._standing_ends
        return [
            self.incidents[index] for index in np.flatnonzero((firsts < stop) & (lasts >= start)).tolist()
        ]

    def last_place_of(self, incident: Incident) -> int:
        """The one whose time is its end. A device that never comes back is silent to the end of the log."""
        never_returns = incident.has_no_rows and incident.last == incident.first
        time_s = self.timeline.time_s
        return int(time_s.argmax()) if never_returns and time_s is not None else incident.last

    def times_of(self, incident: Incident) -> tuple[datetime | None, datetime | None]:
        """Its start and its end, if the log has dates."""
        return time_at(self.timeline, incident.first), time_at(self.timeline, self.last_place_of(incident))

    def origin_of(self, incident: Incident) -> tuple[int, int, int]:
        """The index of the file that it starts in, and its first and last row there, counted from 1."""
        origins, rows = self._origins, self.rows_of(incident)
        file = int(origins.files[rows[0]])
        rows = rows[origins.files[rows] == file] if len(origins.paths) > 1 else rows
        return file, int(origins.first_rows[rows].min()), int(origins.last_rows[rows].max())

    def table(self) -> pl.DataFrame:
        """As `navdiag events` writes it: in the order of the files and their rows."""
        files = [printable(str(path)) for path in self._origins.paths]
        located = sorted(
            (self.origin_of(incident), rank, incident) for rank, incident in enumerate(self.ranked, 1)
        )
        rows = [
            (
                *(files[file], incident.asset or None, start_row, end_row),
                *(time and str(time) for time in self.times_of(incident)),
                *(incident.name_or_kind, round(incident.score, SCORE_DECIMALS), ";".join(incident.columns)),
                *(rank, str(self.state_of(incident)), incident.kind_name, incident.part or None),
                "silent" if incident.is_silence else ";".join(each.change for each in incident.movements),
                incident.follows or None,
                incident.stands_until is not None,
            )
            for (file, start_row, end_row), rank, incident in located
        ]
        frame = pl.DataFrame(rows, _EXPORTED, orient="row")
        return frame.with_columns(simulated=True) if self.source.simulated else frame

    def means_healthy(self, label: str) -> bool:
        if self.model and label in self.model.classes:
            return self.model.is_healthy(label)
        return suggest_role(self.task, label) == HEALTHY

    @cached_property
    def _states_of_verdicts(self) -> list[State]:
        assert self.model
        return list(self.task.states(self.model.roles))

    @cached_property
    def _origins(self) -> Origins:
        return Origins.of(self.data)

    @cached_property
    def _lane_starts(self) -> np.ndarray:
        return np.array([lane.start for lane in self.search.lanes])

    @cached_property
    def _standing_ends(self) -> np.ndarray:
        return np.array([each.stands_until or each.last for each in self.search.incidents])

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        found = self.search.incidents
        return np.array([each.first for each in found]), np.array([each.last for each in found])


_EXPORTED = pl.Schema(
    {
        **dict.fromkeys(("file", "asset"), pl.String),
        **dict.fromkeys(("start_row", "end_row"), pl.Int64),
        **dict.fromkeys(("start", "end", "name"), pl.String),
        "score": pl.Float64,
        "columns": pl.String,
        "rank": pl.Int64,
        **dict.fromkeys(("state", "kind", "part", "changes", "follows"), pl.String),
        "lasting": pl.Boolean,
    }
)
