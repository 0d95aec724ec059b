"""Training and comparing, with the method and the settings that a task's tab shows."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from engine import api
from engine.errors import InputError
from engine.evaluation.trial import Trial
from engine.figures import scores as presentation
from engine.model.model import Model
from engine.model.task import Method
from engine.progress import Progress

if TYPE_CHECKING:
    from navdiag_gui.tabs.task.tab import TaskTab


class Learning:
    def __init__(self, tab: "TaskTab") -> None:
        self._tab = tab

    def train(self) -> None:
        if (data := self._tab.ready_data("train")) is not None:
            self.train_on(data, self._tab.bench.chosen_roles)

    def learn_normal(self) -> None:
        if (data := self._tab.normal_data()) is not None:
            self.train_on(data, {})

    def train_on(self, data: Any, roles: dict[str, str]) -> None:
        def adopt(model: Model) -> None:
            self._tab.adopt(model, data)
            self._show_trained(model)

        if fit := self._trainer():
            self._start(lambda progress: fit(data, roles, progress), adopt, "Training")

    def _trainer(self) -> Callable[[api.Data, dict[str, str], Progress], Model] | None:
        """What trains with the method and the settings on show; None if a setting is not allowed."""
        task, panel = self._tab.task.name, self._tab.model_panel
        name, seed = panel.method.name, panel.seed.value()
        if (values := self._settings(panel.method)) is None:
            return None
        return lambda data, roles, progress: api.train(
            task, data, name, values[name], seed=seed, roles=roles, progress=progress
        )

    def compare(self) -> None:
        tab, panel = self._tab, self._tab.model_panel
        seeds = range(panel.seed.value(), panel.seed.value() + panel.runs.value())
        roles = tab.bench.chosen_roles
        if (data := tab.ready_data("train")) is not None and (values := self._settings(*tab.task.methods)):
            self._start(
                lambda progress: api.compare(
                    tab.task.name, data, values, seeds=seeds, roles=roles, progress=progress
                ),
                self._compared,
                "Comparing",
            )

    def _settings(self, *methods: Method) -> dict[str, dict[str, Any]] | None:
        """None, once the user has been told, if an entry is not allowed."""
        try:
            return {method.name: self._tab.model_panel.values(method) for method in methods}
        except InputError as error:
            self._tab.show_error(error)
            return None

    def _start(self, work: Callable[[Progress], Any], done: Callable[[Any], None], title: str) -> None:
        tab = self._tab
        tab.messages.hide()
        tab.lane.run(work, done, title, abandoned=lambda: tab.training.show_model(tab.bench.model))
        tab.training.start()
        tab.show_page(tab.training)

    def _show_trained(self, model: Model) -> None:
        tab, validation = self._tab, model.validation
        tab.strip.say(f"Trained. Validation: {presentation.headline(validation)}; {validation.split}.")
        if validation.levels and len(model.classes) != 1:
            tab.show_page(tab.evaluation)
        tab.diagnose_again()

    def _compared(self, trials: list[Trial]) -> None:
        self._tab.training.show_trials(trials)
        self._tab.strip.say("Compared. Choose a method and press Train.")
