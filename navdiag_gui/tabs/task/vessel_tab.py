"""What the Vessel tab adds: enrolment, the threshold, and accuracy under interference."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import api
from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.types import Chart
from engine.model.model import Model
from engine.model.task import Task
from engine.progress import Progress
from engine.tasks.vessel import enrolment
from engine.tasks.vessel.figures.interference import interference_chart
from engine.tasks.vessel.retraining import VesselsWouldBeLost
from engine.workspace.memory import import_choices
from navdiag_gui.tabs.task.dialogs import NameDialog
from navdiag_gui.tabs.task.recording_tab import RecordingTab
from navdiag_gui.tabs.task.threshold_page import ThresholdPage
from navdiag_gui.tabs.task.vessel_learning import VesselLearning
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import button


class VesselTab(RecordingTab):
    learning_type = VesselLearning
    learning: VesselLearning

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.threshold.chosen.connect(
            lambda value: self.learning.revise(lambda model, _: enrolment.with_threshold(model, value))
        )

    def assemble(self, data_panel: QWidget, pages: Mapping[str, QWidget]) -> None:
        self.threshold = ThresholdPage()
        self.buttons["enrol"] = button(
            "Enrol…", self._ask_enrol, "Add the selected recordings, or the selected region, as a vessel"
        )
        self.buttons["baseline"].setToolTip(
            "Add the selection to the model as background, which raises no alarm"
        )
        self.buttons["remove"] = button("Remove a vessel…", self._ask_remove)
        self.model_panel.add_buttons(self.buttons["enrol"], self.buttons["remove"])
        self.research.add_tool(
            button(
                "Mix in another recording…",
                self._ask_interferer,
                "Accuracy against SNR, on the labelled recordings to diagnose",
            )
        )
        super().assemble(data_panel, {**pages, "Threshold": self.threshold})

    def refresh(self) -> None:
        super().refresh()
        model, results = self.bench.model, self.bench.results
        validation = model.validation if model and not model.revision else None
        self.threshold.show_evaluations(results.evaluation if results else None, validation)

    def update_buttons(self) -> None:
        super().update_buttons()
        self.buttons["enrol"].setEnabled(self.buttons["baseline"].isEnabled())
        self.buttons["remove"].setEnabled(self.buttons["diagnose"].isEnabled())

    def adopt(self, model: Model, trained_on: Sequence[Example] | None) -> None:
        super().adopt(model if trained_on else enrolment.as_imported(model), trained_on)

    def show_error(self, error: InputError) -> None:
        if isinstance(error, VesselsWouldBeLost):
            self.messages.error(
                error.message, ("Train on the list alone", lambda: self.learning.train(afresh=True))
            )
        else:
            super().show_error(error)

    def _ask_enrol(self) -> None:
        if (examples := self.selection()) is None:
            return

        what = examples[0].name if len(examples) == 1 else f"{len(examples)} recordings"
        hint = f"Name the vessel in {what}, or choose background. To use a part, Shift and drag on the waveform first."
        known = self.bench.model.classes if self.bench.model else ()
        NameDialog(
            self,
            "Enrol a vessel",
            "Enrol",
            hint,
            list(dict.fromkeys([*self.task.usual_labels, *known])),
            lambda name: self.learning.enrol(examples, name),
            editable=True,
        ).open()

    def _ask_remove(self) -> None:
        def remove(name: str) -> None:
            self.learning.revise(lambda model, _: api.enrol(model, remove=[name]))

        if model := self.bench.model:
            NameDialog(
                self,
                "Remove a vessel",
                "Remove",
                "The model will call this vessel unknown.",
                list(model.classes),
                remove,
            ).open()

    def _ask_interferer(self) -> None:
        model, examples = self.bench.model, self.bench.sources("diagnose")
        if not (model and any(example.label for example in examples)):
            self.messages.error("This needs a model, and labelled recordings in the list to diagnose.")
            return
        for path in file_dialogs.ask_files(self, "Choose the interfering recording", several=False):

            def sweep(progress: Progress, path: Path = path) -> Chart:
                return interference_chart(
                    self.task, model, examples, Example(path, str(path), import_choices(path)), progress
                )

            self.lane.run(sweep, self.research.add_figure, "Mixing")
