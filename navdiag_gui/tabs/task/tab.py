"""The frame of every task's tab: data and model on the left, the verdict and its pages on the right."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QPushButton, QStackedWidget, QTabWidget, QWidget

from engine import api
from engine.core.files import refuse_overwriting
from engine.evaluation.metrics import Evaluation
from engine.figures.types import Grid
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.roles import suggest_role
from engine.progress import Progress
from engine.tasks.registry import TITLES, get_pipeline
from engine.workspace.bench import PURPOSES, Bench, Purpose, Restored, example_folder, verb_of
from engine.workspace.opening import is_model
from engine.workspace.service import Service
from navdiag_gui.jobs import Lane
from navdiag_gui.preferences import note_recent
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.tabs.task import commands
from navdiag_gui.tabs.task.evaluation_page import EvaluationPage
from navdiag_gui.tabs.task.lazy_page import LazyPage
from navdiag_gui.tabs.task.learning import Learning
from navdiag_gui.tabs.task.model_panel import ModelPanel
from navdiag_gui.tabs.task.models_dialog import ModelsDialog
from navdiag_gui.tabs.task.training_page import TrainingPage
from navdiag_gui.theme import THEME
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import button, column, holding, shortcut, split
from navdiag_gui.widgets.messages import Invitation
from navdiag_gui.widgets.verdict_banner import VerdictBanner


class TaskTab(Tab):
    """Subclasses add what depends on the kind of input: the data panel, and the pages that show data."""

    learning_type = Learning

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.task = bench, bench.task
        self.banner, self.pages = VerdictBanner(), QTabWidget()
        self.training, self.evaluation = TrainingPage(), EvaluationPage()
        invitation = "Train a model, to look inside it."
        if len(self.task.methods) > 1:
            invitation = f"Train with the paper's method, {self.task.methods[1].name}, to look inside it."
        self.research = LazyPage("Inside the method", invitation)
        self.service, self.learning = Service(bench.runs), self.learning_type(self)
        self.buttons = commands.task_buttons(self)
        lines = (("models", "open", "save"), ("train", "diagnose", "live"), ("compare", "baseline"))
        self.model_panel = ModelPanel(self.task, *([self.buttons[name] for name in line] for line in lines))
        self.buttons["report"].setStyleSheet("padding: 3px 11px")
        self.pages.setCornerWidget(self.buttons["report"])
        for keys, step in (("Ctrl+PgDown", 1), ("Ctrl+PgUp", -1)):
            shortcut(self, "Turn the page", keys, partial(self._turn_page, step))
        self._right = QStackedWidget()
        self._restorer = Lane(self)
        self._restorer.failed.connect(self.show_error)
        self.lane.busy_changed.connect(self.update_buttons)
        self.lane.loss.connect(self.training.add_loss)
        self.research.lane.failed.connect(self.show_error)

    def assemble(self, data_panel: QWidget, pages: Mapping[str, QWidget]) -> None:
        for title, page in {**pages, "Research": self.research}.items():
            padded = holding(column(page))
            padded.setContentsMargins(0, 6, 0, 0)
            self.pages.addTab(padded, title)
        starters: tuple[QPushButton, ...] = (
            button(
                "Open data…", lambda: self.open_paths(file_dialogs.ask_files(self, "Open data")), primary=True
            ),
            button("Open a model…", self.ask_model),
            button("Load example", self.load_example),
        )
        self._right.addWidget(Invitation(TITLES[self.task.name], self.task.invitation, *starters))
        self._right.addWidget(holding(column(self.banner, self.pages, grow=self.pages)))
        left = holding(column(data_panel, self.model_panel, grow=data_panel))
        self.set_body(split((left, 3), (self._right, 7), name="task"))
        self.refresh()
        self._restorer.run(self._read_workspace, self._restore)

    @property
    def dropped_purpose(self) -> Purpose:
        """A user's own data is never for a model that has seen only the simulated example."""
        model = self.bench.model
        return (
            "diagnose"
            if model and not (model.simulated and self.bench.trained_on and not self.bench.holds_real_data)
            else "train"
        )

    def show_page(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page.parentWidget() or page)

    def _turn_page(self, step: int) -> None:
        self.pages.setCurrentIndex((self.pages.currentIndex() + step) % self.pages.count())
        self.pages.tabBar().setFocus()

    # What a subclass provides

    def add_data(
        self, paths: Sequence[Path], purpose: Purpose, then: Callable[[], None] | None = None
    ) -> None:
        raise NotImplementedError

    def ready_data(self, purpose: Purpose) -> Any:
        """The data for the engine; or None, once the user has been told or asked what is missing."""
        raise NotImplementedError

    def normal_data(self) -> Any:
        """The selection, labelled normal."""
        raise NotImplementedError

    def run_diagnosis(self, model: Model, data: Any) -> None:
        raise NotImplementedError

    def export(self) -> None:
        raise NotImplementedError

    def clear_data(self) -> None:
        """Take all data off the tab, in a way that loses no labels."""
        raise NotImplementedError

    def restore_data(self, purpose: Purpose, stored: Any) -> None:
        raise NotImplementedError

    def report_subject(self) -> Any:
        """The results to report on, as `api.predict` gives them; or None."""
        raise NotImplementedError

    def scored(self) -> tuple[Evaluation, Sequence[Any]] | None:
        """The evaluation that is on show, if one is, and what it was made from."""
        if not (self.evaluation.isVisible() and self.evaluation.shown):
            return None
        return self.evaluation.shown, self.sources_behind(self.evaluation.shown)

    # What every task does alike

    def sources_behind(self, evaluation: Evaluation) -> Sequence[Any]:
        is_validation = self.bench.model and evaluation is self.bench.model.validation
        return self.bench.trained_on if is_validation else self.bench.sources("diagnose")

    def keep(self, purpose: Purpose) -> None:
        """Save a list to the workspace, at once and in the background."""
        keeper = self.bench.keeper(purpose)
        self.saving.run_to_end(lambda _: keeper(), lambda _: None)

    def adopt(self, model: Model, trained_on: Any) -> None:
        """Put a new model in service, and add it to the workspace's list."""
        self.use(model, trained_on)
        sources = self.bench.trained_on
        self.saving.run_to_end(lambda _: self.service.add(model, sources), lambda _: None)

    def offer_example(self) -> None:
        if not self.bench.runs.in_service and not any(map(self.bench.stored, PURPOSES)):
            self.load_example()

    def report(self) -> None:
        if model := self.bench.model:
            subject, sources = self.scored() or (
                self.report_subject() or model.validation,
                self.bench.trained_on,
            )
            writer = partial(api.report, model, subject, sources=sources)
            self.save_as("Write a report", "report", ("PDF (*.pdf)", "HTML (*.html)"), writer)

    def _read_workspace(self, progress: Progress) -> Restored:
        self.service.look()
        return self.bench.read_workspace(progress)

    def _restore(self, found: Restored) -> None:
        self.bench.roles |= found.roles
        if found.run and self.bench.model is None:
            self.use(*found.run)
        for purpose, own in found.data.items():
            if own:
                self.restore_data(purpose, own)
        for problem in found.problems:
            self.show_error(problem)
        if not (self.lane.busy or self.messages.text):
            self.diagnose_again()  # the workspace holds the results, so this only finishes what was left

    def show_models(self) -> None:
        def show(listed: tuple[Grid, list[str]]) -> None:
            ModelsDialog(self, self.bench.runs, listed, self.bench.input_paths, self._serve).open()

        self.lane.run(lambda _: self.bench.runs.grid(), show, "Reading the list of models")

    def _serve(self, name: str) -> None:
        def use(run: tuple[Model, list[Any]]) -> None:
            self.use(*run)
            self.saving.run_to_end(lambda _: self.service.serve(name), lambda _: None)
            self.diagnose_again()

        self.lane.run(lambda _: self.bench.runs.load(name), use, "Opening the model")

    def refresh(self) -> None:
        """Show the bench as it now is."""
        bench, model = self.bench, self.bench.model
        labels = [*bench.labels, *(model.classes if model else ())]
        healthy = [
            name
            for name in labels
            if (model.is_healthy(name) if model else suggest_role(self.task, name) == HEALTHY)
        ]
        THEME.assign(labels, healthy)
        self._right.setCurrentIndex(int(not bench.is_empty))
        self.show_scores(
            model.validation if model else None, bench.results.evaluation if bench.results else None
        )
        self.update_buttons()

    def show_scores(self, validation: Evaluation | None, diagnosed: Evaluation | None) -> None:
        self.evaluation.show_evaluations(validation, diagnosed)

    def update_buttons(self) -> None:
        for name, state in commands.enabled(self.bench, idle=not self.lane.busy).items():
            self.buttons[name].setEnabled(state)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A model is put in service. Data is diagnosed if there is a model, and else is for training."""

        def open_model(_: Progress) -> tuple[Model | None, list[Path]]:
            models = [path for path in paths if is_model(path)]
            model = api.load_model(models[0], self.task.name) if models else None
            return model, [path for path in paths if path not in models]

        def add(opened: tuple[Model | None, list[Path]]) -> None:
            note_recent(paths[0])
            if opened[0]:
                self.adopt(opened[0], None)
            self.add_data(opened[1], "diagnose" if opened[0] else self.dropped_purpose)

        if paths:
            self.messages.hide()
            self.lane.run(open_model, add, "Opening")

    def load_example(self) -> None:
        def add(folder: Path) -> None:
            def add_training() -> None:
                self.add_data([folder / "train.csv"], "train", self.learning.train)

            self.add_data([folder / "test.csv"], "diagnose", add_training)

        if self.bench.holds_real_data:  # simulated data must never slip into a user's training set
            self.messages.notice(
                "This tab holds your own data.", ("Replace it with the example", self._replace_with_example)
            )
        else:
            self.clear_data()
            self.lane.run(lambda progress: example_folder(self.task, progress), add, "Simulating an example")

    def diagnose_again(self) -> None:
        if self.bench.has("diagnose"):
            self.diagnose()

    def diagnose(self) -> None:
        if not self.bench.has("diagnose"):
            self.add_data(file_dialogs.ask_files(self, f"Choose what to {verb_of(self.task)}"), "diagnose")
        elif self.bench.model and (data := self.ready_data("diagnose")) is not None:
            self.run_diagnosis(self.bench.model, data)

    def use(self, model: Model, trained_on: Any = None) -> None:
        self.bench.use(model, trained_on)
        self.model_panel.show_model(model)
        self.training.show_model(model)
        self.research.show_later(
            lambda progress: get_pipeline(self.task.name).research(model, trained_on or (), progress)
        )
        self.refresh()

    def save_model(self) -> None:
        if model := self.bench.model:
            writer = partial(api.save_model, model)
            if path := self.save_as("Save the model", self.task.name, [file_dialogs.MODELS], writer):
                note_recent(path)

    def save_as(
        self, title: str, name: str, kinds: Sequence[str], writer: Callable[[Path], None]
    ) -> Path | None:
        """Ask where. Saving is never cancelled by other work, and never replaces an input.

        Each writer itself refuses to replace a file of another kind.
        """
        path, inputs = file_dialogs.ask_destination(self, title, name, *kinds), self.bench.input_paths
        if path is None:
            return None

        def work(_: Progress) -> None:
            refuse_overwriting(path, inputs)
            writer(path)

        self.strip.say(f"Saving {path}…")
        self.saving.run_to_end(work, lambda _: self.strip.say(f"Saved {path}."))
        return path

    def ask_model(self) -> None:
        for path in file_dialogs.ask_files(self, "Open a model", file_dialogs.MODELS, several=False):
            self.messages.hide()
            self.lane.run(lambda _, path=path: api.load_model(path, self.task.name), self._opened, "Opening")  # type: ignore[misc]
            note_recent(path)

    def _opened(self, model: Model) -> None:
        self.adopt(model, None)
        self.strip.say(f"The model is open. Press {verb_of(self.task).title()}, or drop data here.")

    def _replace_with_example(self) -> None:
        self.clear_data()
        self.load_example()
