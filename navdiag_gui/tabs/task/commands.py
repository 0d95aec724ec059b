"""The commands of a task's tab: each asks what it must, tells the controller, and says what comes next."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from engine.controllers.job import Job
from engine.controllers.outcomes import Opened
from engine.controllers.requests import ReportSubject
from engine.figures import scores as presentation
from engine.figures.types import Grid
from engine.messages import Message
from engine.model.model import Model
from engine.workspace.saved_lists import Purpose
from navdiag_gui.preferences import note_recent
from navdiag_gui.tabs.task.layout import Layout
from navdiag_gui.tabs.task.models_dialog import ModelsDialog
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.wording import wording_for
from navdiag_gui.widgets import file_dialogs


class TaskCommands:
    def __init__(self, layout: Layout, signals: TaskSignals, on_result: Callable[[object], None]) -> None:
        """`on_result` may be called on a job's thread, with each recording's result."""
        self._controller, self._signals, self._on_result = layout.controller, signals, on_result
        self._panel, self._normal_sources = layout.model_panel, layout.normal_sources
        self._is_loading_example = False
        self._wording = wording_for(layout.controller.task)
        signals.data_wanted.connect(self.add_data)
        signals.diagnose_wanted.connect(self.diagnose_again)
        self._controller.trained.connect(self._tell_of_training)
        self._controller.diagnosed.connect(lambda _: signals.status.emit(self._controller.summary))

    # Data

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A model is put in service. Data is diagnosed, unless it has labels and there is no model to score on them."""

        def add(opened: Opened) -> None:
            note_recent(paths[0])
            controller, data = self._controller, opened.data_paths
            if opened.model:
                self.add_data(data, "diagnose")
            elif data:
                self._signals.run(lambda: controller.add_dropped(data).then(lambda _: self._diagnose_added()))

        if paths:
            self._signals.message_withdrawn.emit()
            self._signals.run(lambda: self._controller.open(paths).then(add))

    def add_data(self, paths: Sequence[Path], purpose: Purpose) -> None:
        self._add_then(paths, purpose, self._diagnose_added)

    def _diagnose_added(self) -> None:
        if self._controller.last_added_to == self._controller.batch:
            self.diagnose_again()

    def _add_then(self, paths: Sequence[Path], purpose: Purpose, next_step: Callable[[], None]) -> None:
        if paths:
            self._signals.run(lambda: self._controller.add_data(paths, purpose).then(lambda _: next_step()))

    def load_example(self) -> None:
        """Simulated data must never slip into a user's training set, so theirs is replaced only if they ask."""
        if self._controller.holds_real_data:
            remedy = (Message("Replace it with the example"), self._replace_with_example)
            self._signals.notice.emit(Message("This tab holds your own data."), remedy)
        else:
            self._replace_with_example()

    def _replace_with_example(self) -> None:
        def train() -> None:
            self._is_loading_example = True
            self._signals.run(lambda: self._controller.train(self._panel.training()))

        def add(folder: Path) -> None:
            add_and_train = partial(self._add_then, [folder / "train.csv"], "train", train)
            self._add_then([folder / "test.csv"], "diagnose", add_and_train)

        self._controller.clear_data()
        self._signals.run(lambda: self._controller.simulate_example().then(add))

    # Models

    def train(self) -> None:
        self._is_loading_example = False
        self._signals.run(lambda: self._controller.train(self._panel.training()))

    def compare(self) -> None:
        self._signals.run(lambda: self._controller.compare(self._panel.comparison()))

    def learn_normal(self) -> None:
        if sources := self._normal_sources:
            self._signals.run(lambda: self._controller.learn_normal(sources(), self._panel.training()))

    def _tell_of_training(self, model: Model) -> None:
        scores, split = presentation.headline(model.validation), model.validation.split
        self._signals.status.emit(
            Message("Trained. Validation: {scores}; {split}.", scores=scores, split=split)
        )
        # A baseline has no scores worth staying on, and the example is there to show a diagnosis.
        self.diagnose_again(turns_page=len(model.classes) == 1 or self._is_loading_example)
        self._is_loading_example = False

    def ask_model(self) -> None:
        def tell(_: Model) -> None:
            self._signals.status.emit(self._wording.model_is_open)

        if paths := file_dialogs.ask_files(
            self._panel, Message("Open a model"), file_dialogs.MODELS, several=False
        ):
            self._signals.message_withdrawn.emit()
            self._signals.run(lambda: self._controller.open_model(paths[0]).then(tell))
            note_recent(paths[0])

    def unload_model(self) -> None:
        self._signals.message_withdrawn.emit()
        self._controller.unload_model()
        self._signals.status.emit(
            Message("The model is out of service. All… on the Model page brings it back.")
        )
        self.diagnose_again()

    def save_model(self) -> None:
        controller, title = self._controller, Message("Save the model")
        kinds = [file_dialogs.MODELS]
        if path := self._signals.save_as(
            self._panel, title, controller.task.name, kinds, controller.save_model
        ):
            note_recent(path)

    def show_models(self) -> None:
        runs = self._controller.runs

        def show(listing: tuple[Grid, list[str]]) -> None:
            ModelsDialog(self._panel, self._controller, *listing, self._use_model).open()

        self._signals.job_wanted.emit(Job(lambda _: runs.grid(), show, Message("Reading the list of models")))

    def _use_model(self, name: str) -> None:
        self._signals.run(lambda: self._controller.use_model(name).then(lambda _: self.diagnose_again()))

    # Results

    def diagnose(self) -> None:
        if self._controller.has(self._controller.batch):
            self.diagnose_again()
        else:
            self.add_data(file_dialogs.ask_files(self._panel, self._wording.choose_data), "diagnose")

    def diagnose_again(self, *, turns_page: bool = True) -> None:
        """If there is data."""
        self._signals.turns_to_results = turns_page
        if self._controller.has(self._controller.batch):
            self._signals.run(lambda: self._controller.diagnose(self._on_result))

    def report(self, subject: ReportSubject) -> None:
        command = partial(self._controller.report, subject=subject)
        self._signals.save_as(self._panel, Message("Write a report"), "report", file_dialogs.REPORTS, command)
