"""The tab of a task whose input is recordings."""

from collections.abc import Sequence

from engine.controllers.recordings import RecordingController
from engine.messages import Message
from engine.model.task import Task
from navdiag_gui.tabs.task.evaluation_page import EvaluationPage
from navdiag_gui.tabs.task.layout import CommonParts, Layout, Page
from navdiag_gui.tabs.task.recordings.label_menu import add_label_menu
from navdiag_gui.tabs.task.recordings.panel import RecordingPanel
from navdiag_gui.tabs.task.recordings.results_page import ResultsPage
from navdiag_gui.tabs.task.recordings.setup_dialogs import connect_setup_dialogs
from navdiag_gui.tabs.task.recordings.signal_page import SignalPage
from navdiag_gui.tabs.task.recordings.spectrum_evidence import USUAL_LOOK, SignalLook
from navdiag_gui.tabs.task.signals import TaskSignals


def recordings_layout(task: Task, signals: TaskSignals) -> Layout:
    return RecordingParts(RecordingController(task), signals).layout()


def connect_batch(controller: RecordingController, signals: TaskSignals) -> None:
    """Keep the state of each file up to date: as results arrive, and after an edit."""

    signals.result_arrived.connect(lambda result: controller.conditions.note([result]))
    controller.edited.connect(lambda: signals.run(controller.complete))
    controller.assessed.connect(lambda _: signals.status.emit(controller.summary))


class RecordingParts:
    """The panels and pages, joined to each other."""

    def __init__(
        self, controller: RecordingController, signals: TaskSignals, look: SignalLook = USUAL_LOOK
    ) -> None:
        self._controller = controller
        self.common = CommonParts(controller, signals)
        self.panel = RecordingPanel(controller, signals)
        add_label_menu(controller, signals, self.panel, self.common.roles)
        connect_setup_dialogs(controller, signals, self.panel)
        self.signal = SignalPage(controller, signals, self.panel, look)
        self.evaluation = EvaluationPage(controller, signals)
        self.results = ResultsPage(controller, signals)
        self.evaluation.opened.connect(self.signal.open_scored)
        self.results.selected.connect(self.panel.select_example)
        connect_batch(controller, signals)
        self.results.opened.connect(lambda: signals.page_wanted.emit(self.signal))

    def layout(self, more_pages: Sequence[Page] = (), events: Page | None = None) -> Layout:
        controller, signal = self._controller, self.signal
        return Layout(
            controller,
            self.panel,
            self.common.model_panel,
            pages=(
                Page("signal", Message("Signal"), signal, signal.report_subject),
                *filter(None, [events]),
                Page("results", Message("Results"), self.results),
                self.common.model_page,
                Page(
                    "evaluation",
                    Message("Evaluation"),
                    self.evaluation,
                    self.evaluation.source.report_subject,
                ),
                *more_pages,
                self.common.research_page,
            ),
            export_button=self.results.export_button,
            normal_sources=lambda: controller.as_normal(signal.selection),
            show_reading=signal.show_reading,
        )
