"""The controller of a task that predicts a rate: its bounds, the rate to reach, the scenarios and the briefing."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from engine import api
from engine.condition.limit import Limit
from engine.controllers.event import Event
from engine.controllers.job import Job, OpaqueJob
from engine.controllers.outcomes import Restored
from engine.controllers.requests import ReportSubject, Results
from engine.controllers.tables import TableController
from engine.model.task import Task
from engine.pipelines.tables.conditions import PREDICTION, column_limit
from engine.progress import Progress
from engine.tasks.sortie.planning.forecast import Forecast
from engine.tasks.sortie.planning.scenario import Scenario
from engine.workspace.store import Store


class ForecastController(TableController):
    def __init__(self, task: Task, store: Store | None = None) -> None:
        super().__init__(task, store)
        self.reach: float | None = None  # the rate whose chance is shown
        self.scenarios: dict[str, Scenario] = {}  # by name
        self.planning_changed: Event[[]] = Event()  # either of those
        self._section = f"scenarios/{task.name}"

    @property
    def forecast(self) -> Forecast | None:
        return Forecast(self.diagnosis) if self.diagnosis else None

    @property
    def rate_limit(self) -> Limit | None:
        """The user's, on the prediction."""
        levels = self.limits.get(PREDICTION.key)
        return column_limit(self.task, PREDICTION.key, levels) if levels else None

    def set_reach(self, rate: float | None) -> None:
        if rate != self.reach:
            self.reach = rate
            self.planning_changed.emit()

    def set_bounds(self, at_least: Sequence[str], at_most: Sequence[str]) -> None:
        """The model with these bounds goes into service, and the one before it stays in the workspace's list."""
        self._adopt(
            api.with_bounds(self._required_model(), at_least, at_most, replacing=True), self.trained_on
        )

    def keep_scenario(self, scenario: Scenario) -> None:
        """In place of any of the same name."""
        self.scenarios = self.scenarios | {scenario.name: scenario}
        store, section, record = self.store, self._section, asdict(scenario)
        self._update_workspace(lambda: store.revise(section, lambda stored: stored | {scenario.name: record}))
        self.planning_changed.emit()

    def remove_scenario(self, name: str) -> None:
        self.scenarios = {key: each for key, each in self.scenarios.items() if key != name}
        store, section = self.store, self._section
        self._update_workspace(
            lambda: store.revise(
                section, lambda stored: {key: each for key, each in stored.items() if key != name}
            )
        )
        self.planning_changed.emit()

    def restore(self) -> Job[Restored]:
        rest, store, section = super().restore(), self.store, self._section

        def use(stored: dict[str, Scenario]) -> None:
            self.scenarios = stored | self.scenarios
            self.planning_changed.emit()

        def work(progress: Progress) -> Restored:
            restored = rest.work(progress)
            stored = {name: Scenario(**record) for name, record in store.section(section).items()}
            restored.landings.append(lambda: use(stored))
            return restored

        return Job(work, rest.land)

    def report(self, path: Path, subject: ReportSubject) -> OpaqueJob:
        """The report on the results is the briefing."""
        if not (self.results and isinstance(subject, Results)):
            return super().report(path, subject)
        reach, scenarios = self.reach, [*self.scenarios.values()]
        return self._write_results(
            path, lambda results: api.report_briefing(results.diagnoses[0], path, reach, scenarios=scenarios)
        )
