"""The frame of every task's tab: data and model on the left, the verdict and its pages on the right."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QPushButton, QStackedWidget, QTabWidget, QWidget

from engine import api
from engine.errors import InputError
from engine.evaluation import presentation
from engine.evaluation.metrics import Evaluation
from engine.files import refuse_overwriting
from engine.progress import Progress
from engine.tasks.comparison import Trial
from engine.tasks.model import Model
from engine.tasks.registry import TITLES
from engine.tasks.roles import suggest_role
from engine.tasks.task import HEALTHY
from engine.workspace.bench import PURPOSES, Bench, Purpose, example_folder
from engine.workspace.opening import is_model
from navdiag_gui.jobs import Lane
from navdiag_gui.preferences import note_recent
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.tabs.task.evaluation_page import EvaluationPage
from navdiag_gui.tabs.task.lazy_page import LazyPage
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

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.task = bench, bench.task
        self.banner, self.pages = VerdictBanner(), QTabWidget()
        self.training, self.evaluation = TrainingPage(), EvaluationPage()
        self.research = LazyPage(
            "Inside the method",
            f"Train with the paper's method, {self.task.methods[1].name}, to look inside it.",
        )
        self.buttons = {
            "live": button(
                "Go live", lambda: self.live_wanted.emit(self.bench.model), "Watch a source with this model"
            ),
            "models": button(
                "All…", self._show_models, "Every model of this task: choose, compare or export one"
            ),
            "report": button(
                "Report…", self.report, "Write a PDF or HTML report on the page that is showing (Ctrl+R)"
            ),
            "open": button("Open…", self._ask_model, "Open a model file"),
            "save": button("Save…", self.save_model, "Save the model as a file (Ctrl+S)"),
            "train": button(
                "Train", self.train, "Validate this method, then train a model (Ctrl+T)", primary=True
            ),
            "diagnose": button("Diagnose", self.diagnose, "Run the model on new data (Ctrl+D)", primary=True),
            "compare": button("Compare methods", self.compare, "Validate every method on the same folds"),
            "baseline": button(
                "Learn this as normal",
                self.learn_normal,
                "Train a baseline on the selection: anything unlike it is then unknown",
            ),
            "export": button("Export results…", self.export, "Save the verdicts (Ctrl+E)"),
        }
        lines = (("models", "open", "save"), ("train", "diagnose", "live"), ("compare", "baseline"))
        self.model_panel = ModelPanel(self.task, *([self.buttons[name] for name in line] for line in lines))
        for name, keys in (
            ("train", "Ctrl+T"),
            ("diagnose", "Ctrl+D"),
            ("save", "Ctrl+S"),
            ("export", "Ctrl+E"),
        ):
            shortcut(self, name, keys, self.buttons[name].click)
        shortcut(self, "report", "Ctrl+R", self.buttons["report"].click)
        self.buttons["report"].setStyleSheet("padding: 3px 11px")
        self.pages.setCornerWidget(self.buttons["report"])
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
            button("Open a model…", self._ask_model),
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

    def stored_data(self, purpose: Purpose, progress: Progress) -> Any:
        """What the workspace holds for this purpose. It is called off the GUI thread."""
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
        runs, sources = self.bench.runs, self.bench.trained_on
        self.saving.run_to_end(lambda _: runs.add(model, sources), lambda _: None)

    def offer_example(self) -> None:
        if not self.bench.runs.in_service and not any(map(self.bench.stored, PURPOSES)):
            self.load_example()

    def report(self) -> None:
        model = self.bench.model
        if model and (
            path := file_dialogs.ask_destination(
                self, "Write a report", "report", "PDF (*.pdf)", "HTML (*.html)"
            )
        ):
            subject, sources = self.scored() or (
                self.report_subject() or model.validation,
                self.bench.trained_on,
            )
            self.strip.say("Writing the report…")
            self.write(path, lambda: api.report(model, subject, path, sources))

    def _read_workspace(self, progress: Progress) -> tuple[Any, dict[Purpose, Any], Any]:
        """Whatever cannot be read is returned as its error, so that the rest is still restored."""

        def attempt(read: Callable[[], Any]) -> Any:
            try:
                return read()
            except InputError as error:
                return error

        runs = self.bench.runs
        data = {purpose: attempt(partial(self.stored_data, purpose, progress)) for purpose in PURPOSES}
        return (
            runs.store.get("roles", self.task.name, {}),
            data,
            attempt(lambda: (name := runs.in_service) and runs.load(name)),
        )

    def _restore(self, stored: tuple[Any, dict[Purpose, Any], Any]) -> None:
        roles, data, run = stored
        self.bench.roles |= roles
        if isinstance(run, tuple) and self.bench.model is None:
            self.use(*run)
        for purpose, own in data.items():
            if own and not isinstance(own, InputError):
                self.restore_data(purpose, own)
        for error in (own for own in (run, *data.values()) if isinstance(own, InputError)):
            self.show_error(error)
        if self.bench.model and self.bench.has("diagnose") and not (self.lane.busy or self.messages.text):
            self.diagnose()  # the workspace holds the results, so this only finishes what was left

    def _show_models(self) -> None:
        def serve(model: Model, trained_on: list[Any]) -> None:
            self.use(model, trained_on)
            if self.bench.has("diagnose"):
                self.diagnose()

        ModelsDialog(self, self.bench.runs, serve).open()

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
        bench, idle = self.bench, not self.lane.busy
        enabled = dict.fromkeys(("train", "compare"), idle and bench.has("train")) | {
            "open": idle,
            "save": bench.model is not None,
            "models": idle and bench.model is not None,
            "report": bench.model is not None,
            "live": bench.model is not None,
            "diagnose": idle and bench.model is not None,
            "baseline": idle and (bench.has("train") or bench.has("diagnose")),
            "export": bench.results is not None,
        }
        for name, state in enabled.items():
            self.buttons[name].setEnabled(state)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A model is put in service. Data is diagnosed if there is a model, and else is for training."""

        def open_model(_: Progress) -> tuple[Model | None, list[Path]]:
            models = [path for path in paths if is_model(path)]
            return api.load_model(models[0], self.task.name) if models else None, [
                p for p in paths if p not in models
            ]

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
                self.add_data([folder / "train.csv"], "train", self.train)

            self.add_data([folder / "test.csv"], "diagnose", add_training)

        if self.bench.holds_real_data:  # simulated data must never slip into a user's training set
            self.messages.notice(
                "This tab holds your own data.", ("Replace it with the example", self._replace_with_example)
            )
        else:
            self._clear()
            self.lane.run(lambda progress: example_folder(self.task, progress), add, "Simulating an example")

    def train(self) -> None:
        if (data := self.ready_data("train")) is not None:
            self.train_on(data, self.bench.chosen_roles)

    def learn_normal(self) -> None:
        if (data := self.normal_data()) is not None:
            self.train_on(data, {})

    def compare(self) -> None:
        if (data := self.ready_data("train")) is None:
            return
        panel, roles = self.model_panel, self.bench.chosen_roles
        try:
            values = {method.name: panel.values(method) for method in self.task.methods}
        except InputError as error:
            self.show_error(error)
            return
        seeds = range(panel.seed.value(), panel.seed.value() + panel.runs.value())
        self._start_learning(
            lambda progress: api.compare(
                self.task.name, data, values, seeds=seeds, roles=roles, progress=progress
            ),
            self._compared,
            "Comparing",
        )

    def diagnose(self) -> None:
        if not self.bench.has("diagnose"):
            self.add_data(file_dialogs.ask_files(self, "Choose what to diagnose"), "diagnose")
        elif self.bench.model and (data := self.ready_data("diagnose")) is not None:
            self.run_diagnosis(self.bench.model, data)

    def use(self, model: Model, trained_on: Any = None) -> None:
        self.bench.use(model, trained_on)
        self.model_panel.show_model(model)
        self.training.show_model(model)
        self.research.show_later(lambda progress: self.task.research(model, trained_on or (), progress))
        self.refresh()

    def save_model(self) -> None:
        model = self.bench.model
        if model and (
            path := file_dialogs.ask_destination(self, "Save the model", self.task.name, file_dialogs.MODELS)
        ):
            self.write(path, lambda: api.save_model(model, path))
            note_recent(path)

    def write(self, path: Path, writer: Callable[[], None]) -> None:
        """Saving is never cancelled by other work, and never replaces an input."""
        inputs = self.bench.input_paths

        def work(_: Progress) -> None:
            refuse_overwriting(path, inputs)
            writer()

        self.saving.run_to_end(work, lambda _: self.strip.say(f"Saved {path}."))

    def train_on(self, data: Any, roles: dict[str, str]) -> None:
        method, seed = self.model_panel.method, self.model_panel.seed.value()
        try:
            values = self.model_panel.values(method)
        except InputError as error:
            self.show_error(error)
            return
        self._start_learning(
            lambda progress: api.train(
                self.task.name, data, method.name, values, seed=seed, roles=roles, progress=progress
            ),
            lambda model: self._trained(model, data),
            "Training",
        )

    def _start_learning(
        self, work: Callable[[Progress], Any], done: Callable[[Any], None], title: str
    ) -> None:
        self.messages.hide()
        self.training.start()
        self.show_page(self.training)
        self.lane.run(work, done, title, abandoned=lambda: self.training.show_model(self.bench.model))

    def _trained(self, model: Model, data: Any) -> None:
        self.adopt(model, data)
        self.strip.say(
            f"Trained. Validation: {presentation.headline(model.validation)}; {model.validation.split}."
        )
        if model.validation.levels and len(model.classes) != 1:
            self.show_page(self.evaluation)
        if self.bench.has("diagnose"):
            self.diagnose()

    def _compared(self, trials: list[Trial]) -> None:
        self.training.show_trials(trials)
        self.strip.say("Compared. Choose a method and press Train.")

    def _ask_model(self) -> None:
        for path in file_dialogs.ask_files(self, "Open a model", file_dialogs.MODELS, several=False):
            self.messages.hide()
            self.lane.run(lambda _, path=path: api.load_model(path, self.task.name), self._opened, "Opening")  # type: ignore[misc]
            note_recent(path)

    def _opened(self, model: Model) -> None:
        self.adopt(model, None)
        self.strip.say("The model is open. Press Diagnose, or drop data here.")

    def _replace_with_example(self) -> None:
        self._clear()
        self.load_example()

    def _clear(self) -> None:
        self.bench.clear()
        for purpose in PURPOSES:
            self.keep(purpose)
        self.refresh()
