"""The condition of the table on show, and the banner's answers on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine import api
from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.limit import Levels
from engine.condition.measurement import Quantity
from engine.condition.state import State
from engine.controllers.answer import Answer, condition_answer
from engine.data.table import Log
from engine.messages import Message, facts, sentences
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.pipeline import Assessed
from engine.pipelines.tables.conditions import PREDICTION, AssessedTable
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.incidents.conditions import finding_in
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.tasks.network.figures.grids import start_text
from engine.workspace.loaded_table import LoadedTable

MOST_OFFERED_COLUMNS = 200  # for limits; a dialog with thousands of rows would be of no use


@dataclass(frozen=True, eq=False)
class TableCondition:
    assessed: Assessed[TableSource, TableDiagnosis]
    caption: str
    limits: Mapping[str, Levels]  # those of the user's that were checked
    unchecked_keys: tuple[str, ...]  # the others, which are on what this table does not have

    @classmethod
    def of(
        cls,
        task: Task,
        model: Model | None,
        loaded: LoadedTable,
        limits: Mapping[str, Levels],
        progress: Progress,
    ) -> "TableCondition":
        """A task's limits may have been set for another table, which must not keep this one from being judged."""
        is_predicted = model is not None and task.kind is TaskKind.FORECAST
        checked = {
            key: levels
            for key, levels in limits.items()
            if loaded.table.find(key) or (is_predicted and key == PREDICTION.key)
        }
        assessed = api.assess_one(task.name, loaded.source, model, limits=checked, progress=progress)
        return cls(assessed, loaded.caption, checked, tuple(key for key in limits if key not in checked))

    @property
    def incidents(self) -> IncidentLog | None:
        """Of a log."""
        return self.assessed.incidents if isinstance(self.assessed, AssessedTable) else None

    @property
    def worst(self) -> Condition:
        return self.assessed.worst.condition

    def device_of(self, row: int) -> Assessment:
        """Of the device that this row of a diagnosed table belongs to."""
        assert self.assessed.diagnosis
        timeline = self.assessed.diagnosis.rows.timeline
        first = timeline.first[np.flatnonzero(timeline.order == row)[0]]
        return self.assessed.rows[int(np.searchsorted(np.unique(timeline.first), first))]

    def answer(self, device: Assessment | None = None) -> Answer:
        """On this device, or else on the worst."""
        worst = self.assessed.worst
        device = device or worst
        simulated = Message("simulated") if self.assessed.source.simulated else ""
        subject = [simulated, device.asset or "", self.caption]
        if device.state.severity() < worst.state.severity():
            state = wording.state_text(worst.state)
            subject.insert(2, Message("{device} is worse: {state}", device=worst.asset, state=state))
        answer, condition = condition_answer(device.condition, facts(*subject)), device.condition
        is_rated = condition.findings or condition.compared_with
        reason = answer.reason if is_rated else wording.unchecked_text(condition)
        return replace(answer, reason=sentences(reason, self.unchecked_text))

    @property
    def unchecked_text(self) -> str:
        if not self.unchecked_keys:
            return ""
        return Message("This table has nothing for your limits on: {keys}.", keys=self.unchecked_keys)


def incident_answer(log: IncidentLog, incident: Incident) -> Answer:
    """For the banner, on an incident that the user has chosen."""
    simulated = Message("simulated") if log.source.simulated else ""
    subject = facts(simulated, incident.location, start_text(log, incident), incident.kind_name)
    if log.state_of(incident) is State.GOOD:
        return Answer(incident.name, Message("You have labelled this incident as healthy."), subject)
    return condition_answer(Condition.of([finding_in(log, incident)]), subject)


def limitable(task: Task, table: Log | None, limited: Iterable[str]) -> list[Quantity]:
    """What can be given a limit: a forecast's prediction, what has one already, and the columns of numbers."""
    names = [name for name in table.names if table.type_of(name) == "number"] if table else []
    predicted = [PREDICTION] if task.kind is TaskKind.FORECAST else []
    keys = dict.fromkeys([*limited, *names[:MOST_OFFERED_COLUMNS]])
    columns = (key for key in keys if key not in [each.key for each in predicted])
    return [*predicted, *(Quantity(key, key, worse_when=None) for key in columns)]
