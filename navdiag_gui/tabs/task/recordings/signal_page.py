"""The selected recording: its waveform, its verdict and the evidence, with the bar that labels it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.controllers.inspection import Inspection
from engine.controllers.job import Job, JobKind
from engine.controllers.recordings import RecordingController
from engine.controllers.requests import Results, Scored
from engine.controllers.selection import Selection
from engine.data.examples import Example
from engine.errors import InputError
from engine.evaluation.metrics import Scores
from engine.figures.signals import ChannelView
from engine.figures.types import Evidence
from engine.live.playback import listen
from engine.messages import Message
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.workspace.saved_lists import Purpose
from navdiag_gui import keys
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.waveform import Waveform
from navdiag_gui.tabs.task.label_bar import LabelBar
from navdiag_gui.tabs.task.recordings.evidence_view import EvidenceView
from navdiag_gui.tabs.task.recordings.panel import RecordingPanel
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.basics import button, column, split

WINDOWS_AROUND = 2  # shown on each side of a window that was picked from the confusion matrix


class SignalPage(QWidget):
    def __init__(self, controller: RecordingController, signals: TaskSignals, panel: RecordingPanel) -> None:
        super().__init__()
        self._controller, self._signals, self._panel = controller, signals, panel
        self.inspected: Example | None = None
        self._diagnosis: Diagnosis | None = None  # of the inspected example, once it has come
        self._was_rediagnosed = False  # whether that was made because the file had changed
        self._lane = Lane(self)
        listen_button = button(
            Message("Listen"), self._listen, Message("Play the selected region, or what is in view")
        )
        self.labelling = LabelBar(controller, signals, listen_button)
        self.waveform = Waveform(Message("Waveform: Shift and drag, or R, to select"))
        self.evidence = EvidenceView()
        plots = split((self.waveform, 2), (self.evidence, 3), vertical=True, name="signal")
        self.setLayout(column(self.labelling, plots, grow=plots))
        keys.SELECT_REGION.bind(self.waveform, self.waveform.toggle_region)

        self.labelling.labelled.connect(lambda label: controller.label(self.selection, label))
        self.labelling.corrected.connect(self._correct)
        self._lane.failed.connect(self._show_unreadable)
        self.waveform.failed.connect(self._show_unreadable)
        panel.selected.connect(self._inspect)
        controller.changed.connect(self._offer_labels)
        controller.model_changed.connect(lambda _: self._inspect(self.inspected))
        controller.added.connect(lambda *_: signals.page_wanted.emit(self))
        controller.taught.connect(self._tell_of_teaching)
        controller.diagnosed.connect(lambda _: self._show_unless_batch())
        controller.rediagnosed.connect(self._inspect_if_replaced)

    @property
    def selection(self) -> Selection:
        panel = self._panel
        return Selection(
            panel.purpose, panel.selected_rows, panel.current, self.waveform.region_s, self._diagnosis
        )

    def report_subject(self) -> Results:
        """The recording on show, if it is one of those that were diagnosed."""
        return Results(self._controller.result_position(self.inspected))

    def open_scored(self, scored: Scored, scores: Scores, line: int) -> None:
        """Show the recording or the window behind one line of an evaluation's scores."""
        controller = self._controller
        purpose: Purpose = "train" if scored is Scored.VALIDATION else "diagnose"
        diagnoses = controller.results.diagnoses if controller.results else ()
        examples = (
            controller.trained_on if purpose == "train" else [diagnosis.example for diagnosis in diagnoses]
        )
        if not examples:
            text = Message("This model was trained elsewhere, so its training recordings are not at hand.")
            self._signals.notice.emit(text, None)
            return
        example, (start_s, end_s) = examples[scores.sources[line]], scores.spans_s[line]
        margin_s = WINDOWS_AROUND * (end_s - start_s) if scores.unit == "window" else 0
        if example in controller.sources(purpose):
            self._panel.select(purpose, [controller.sources(purpose).index(example)])
        self._inspect(example, (start_s - margin_s, end_s + margin_s))
        self._signals.page_wanted.emit(self)

    def _inspect(self, example: Example | None, span_s: tuple[float, float] | None = None) -> None:
        self.inspected, self._diagnosis, self._was_rediagnosed = example, None, False
        self._lane.cancel()
        self.waveform.show_channel(None)
        self.evidence.show_evidence(Evidence(""))
        if example is None:
            self._signals.banner_text.emit(
                "", Message("Drop recordings here, or select one in the list."), ""
            )
            return
        self._signals.banner_text.emit("…", Message("Analysing"), example.name)

        def show_signal(view: ChannelView) -> None:
            self.waveform.show_channel(view, span_s or example.stated_span_s)

        job = self._controller.inspect(example, self._lane.reporter(show_signal))
        self._lane.run(job.work, self._show_inspection)

    def _inspect_if_replaced(self, paths: Sequence[Path]) -> None:
        if self.inspected and self.inspected.path in paths and not self._was_rediagnosed:
            self._inspect(self.inspected)

    def _show_inspection(self, inspection: Inspection) -> None:
        evidence, diagnosis, model = inspection.evidence, inspection.diagnosis, self._controller.model
        self.evidence.show_evidence(evidence)
        self._diagnosis, self._was_rediagnosed = diagnosis, inspection.was_replaced
        if diagnosis and model:
            verdict, confidence = diagnosis.prediction, float(diagnosis.overall.confidence[0])
            self._signals.banner_verdict.emit(
                verdict, model.is_healthy(verdict), confidence, evidence.summary, inspection.subject
            )
            self.waveform.show_verdicts(diagnosis.stretches())
        else:
            self._signals.banner_text.emit(Message("No model"), evidence.summary, inspection.subject)
        if inspection.was_replaced:
            self._signals.verdict_viewed.emit()

    def _show_unreadable(self, error: InputError) -> None:
        self._signals.banner_text.emit(Message("⚠ No verdict"), error.message, "")
        self._signals.verdict_viewed.emit()

    def _show_unless_batch(self) -> None:
        if not self._controller.holds_batch:
            self._signals.page_wanted.emit(self)

    def _offer_labels(self) -> None:
        controller = self._controller
        classes = controller.model.classes if controller.model else ()
        self.labelling.offer([*controller.labels, *classes, *controller.task.usual_labels])

    def _correct(self, label: str) -> None:
        if self._panel.current:
            self._controller.teach(self.selection, label)
            self._signals.train_wanted.emit()

    def _tell_of_teaching(self, example: Example) -> None:
        self.waveform.select(None)
        self._signals.status.emit(
            Message(
                "{name} is labelled {label}, and is in the list to train on.",
                name=example.name,
                label=example.label,
            )
        )

    def _listen(self) -> None:
        if source := self.waveform.source:
            span = source.span(*(self.waveform.region_s or self.waveform.visible_s))
            # Run like saving, so that it neither cancels training nor waits for it.
            job = Job(lambda _: listen(source.channel, source.sample_rate_hz, *span), kind=JobKind.SAVING)
            self._signals.job_wanted.emit(job)
