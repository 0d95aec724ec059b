"""The selected recording: its waveform, its findings and their evidence, with the bar that labels it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.condition.instrument import Proposal
from engine.condition.wording import state_text
from engine.controllers.analyser_sources import baseline_overlay
from engine.controllers.answer import Answer, condition_answer
from engine.controllers.inspection import Inspection
from engine.controllers.measurements_grid import narrow_measurements_grid
from engine.controllers.readings import inspect_reading, reading_answer
from engine.controllers.recordings import RecordingController
from engine.controllers.requests import Results, Scored
from engine.controllers.selection import Selection
from engine.data.examples import Example
from engine.errors import InputError
from engine.evaluation.metrics import Scores
from engine.figures.signals import ChannelView
from engine.messages import Message
from engine.pipelines.pipeline import Assessed
from engine.workspace.assets.views import Reading
from engine.workspace.entries import Entry
from engine.workspace.saved_lists import Purpose
from navdiag_gui import keys
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.verdict_strip import NamedEpisode
from navdiag_gui.plots.waveform import Waveform
from navdiag_gui.tabs.task.recordings.evidence_view import EvidenceView
from navdiag_gui.tabs.task.recordings.findings_view import FindingsView
from navdiag_gui.tabs.task.recordings.panel import RecordingPanel
from navdiag_gui.tabs.task.recordings.selection_commands import SelectionCommands
from navdiag_gui.tabs.task.recordings.spectrum_evidence import SignalLook
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.basics import button, chooser, column, split
from navdiag_gui.widgets.machine_dialog import CATALOGUE, dialog_button_text

WINDOWS_AROUND = 2  # shown on each side of a window that was picked from the confusion matrix


class SignalPage(QWidget):
    evidence_shown = Signal()  # that of a recording, or of another of its findings

    def __init__(
        self, controller: RecordingController, signals: TaskSignals, panel: RecordingPanel, look: SignalLook
    ) -> None:
        super().__init__()
        self._controller, self._signals, self._panel = controller, signals, panel
        self.inspected: Example | None = None
        self.inspection: Inspection | None = None  # of that, once it has come
        self.reading: Reading | None = None  # of an asset's history, while one is on show in place of that
        self._lane = Lane(self)
        self.waveform = Waveform(Message("Waveform: Shift and drag, or R, to select"))
        self._commands = SelectionCommands(controller, signals, self.waveform, lambda: self.selection)
        self.labelling = self._commands.bar
        self.channel = chooser(Message("Channel"))
        self.waveform.header.insertWidget(self.waveform.header.count() - 1, self.channel)
        self.channel.hide()
        self.evidence, self.measurements = look.evidence(controller.task.name, self.waveform), EvidenceView()
        self.measurements.setMinimumWidth(look.words_width)
        self.measurements.table.cuts_names_first = True
        machine = button(dialog_button_text(controller.task.context), signals.machine_wanted.emit)
        self.findings = FindingsView(machine, button(Message("Limits…"), signals.limits_wanted.emit))
        machine.setVisible(bool(controller.task.context.model_fields))
        plots = split(
            *zip((self.waveform, self.evidence), look.heights, strict=True),
            vertical=True,
            name=f"{look.splitters}signal",
        )
        words = split((self.findings, 1), (self.measurements, 1), vertical=True, name="findings")
        both = split(*zip((plots, words), look.widths, strict=True), name=f"{look.splitters}condition")
        self.setLayout(column(self.labelling, both, grow=both))
        keys.SELECT_REGION.bind(self.waveform, self.waveform.toggle_region)

        self.findings.chosen.connect(self._show_finding)
        self.findings.accepted.connect(self._accept)
        self.channel.activated.connect(
            lambda: self._inspect(self.inspected, channel=self.channel.currentData())
        )
        controller.limits_changed.connect(lambda: self._inspect(self.inspected))
        CATALOGUE.changed.connect(self._use_new_catalogue)
        self._lane.failed.connect(self._show_unreadable)
        self.waveform.failed.connect(self._show_unreadable)
        self.evidence.analyser.failed.connect(lambda error: signals.notice.emit(error.message, None))
        panel.selected.connect(self._inspect)
        signals.asset_left.connect(self._leave_reading)
        controller.model_changed.connect(lambda _: self._inspect(self.inspected))
        controller.added.connect(self._show_added)
        controller.assessed.connect(self._show_if_alone)
        controller.rediagnosed.connect(self._inspect_if_replaced)

    @property
    def selection(self) -> Selection:
        panel, shown = self._panel, self.inspection
        if self.reading:
            return Selection(panel.purpose, panel.selected_rows, panel.current, None, None)
        is_current = shown and panel.current and shown.assessed.source == panel.current.example
        has_several = shown and (len(shown.assessed.rows) > 1 or shown.assessed.not_judged)
        channel = shown.row.channel if shown and is_current and has_several else None
        return Selection(panel.purpose, panel.selected_rows, panel.current, self.waveform.region_s, channel)

    def report_subject(self) -> Results:
        """The recording on show, if it is one of the batch."""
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

    def show_part(self, example: Example) -> None:
        """A span of a recording, which need not be listed."""
        self._inspect(example)
        self._signals.page_wanted.emit(self)

    def answer_again(self) -> None:
        """After another page has had the banner."""
        if self.inspection:
            self._signals.answered.emit(self.inspection.answer)

    def show_reading(self, reading: Reading) -> None:
        """With the findings that its history gives it. It is none of the tab's files, so it cannot be labelled."""
        store, show_signal = self._controller.store, self._lane.reporter(self.waveform.show_channel)
        self.reading = reading
        self._clear()
        self.labelling.hide()
        self._signals.answered.emit(reading_answer(reading))
        self._signals.asset_page_wanted.emit(self)
        if reading.is_available:
            self._lane.run(partial(inspect_reading, store, reading, show_signal), self._show_inspection)
        else:  # as with an asset that was imported
            gone = Message(
                "There are no plots, because {path} is gone or has changed.", path=reading.source.path
            )
            self.findings.show_assessment(reading.assessment, [gone])
            self.measurements.show_figures([narrow_measurements_grid(reading.assessment)])

    def _leave_reading(self) -> None:
        if self.reading:
            self.reading = None
            self.labelling.show()
            self._inspect(self.inspected)

    def _clear(self) -> None:
        self.inspection = None
        self._lane.cancel()
        self.waveform.show_channel(None)
        self.findings.show_assessment(None)
        self.channel.hide()
        self.evidence.clear()
        self.measurements.show_figures(())

    def _inspect(
        self, example: Example | None, span_s: tuple[float, float] | None = None, channel: str | None = None
    ) -> None:
        self.inspected = example
        if self.reading:
            return
        self._clear()
        self.channel.setVisible(channel is not None)
        if example is None:
            self._signals.answered.emit(
                Answer(
                    Message("No recording is selected"),
                    Message("Drop recordings here, or select one in the list."),
                )
            )
            return
        known = None if channel else self._controller.conditions.of(example)
        if isinstance(known, Assessed):  # the plots of a long recording take a while
            self._signals.answered.emit(condition_answer(known.worst.condition, example.name))
        else:
            self._signals.answered.emit(Answer(Message("Analysing…"), subject=example.name))

        def show_signal(view: ChannelView) -> None:
            self.waveform.show_channel(view, span_s or example.stated_span_s)

        job = self._controller.inspect(example, self._lane.reporter(show_signal), channel)
        self._lane.run(job.work, job.then(self._show_inspection).land)

    def _inspect_if_replaced(self, paths: Sequence[Path]) -> None:
        is_anew = self.inspection and self.inspection.was_replaced
        if self.inspected and self.inspected.path in paths and not is_anew:
            self._inspect(self.inspected)

    def _show_inspection(self, inspection: Inspection) -> None:
        self.inspection, rows = inspection, inspection.assessed.rows
        self._signals.answered.emit(inspection.answer)
        self.findings.show_assessment(inspection.row, inspection.assessed.notes)
        self.measurements.show_figures(inspection.tables)
        self.waveform.show_verdicts(inspection.diagnosis.stretches() if inspection.diagnosis else ())
        reading, store = self.reading, self._controller.store
        baseline = baseline_overlay(store, reading.asset, reading.point.name) if reading else None
        self.evidence.show_recording(inspection.assessed.source, inspection.row, baseline)
        self._show_finding()
        self.channel.clear()
        for row in rows:
            text = Message("{channel}: {state}", channel=row.channel, state=state_text(row.state))
            self.channel.addItem(str(text), row.channel)
        self.channel.setCurrentIndex(self.channel.findData(inspection.row.channel))
        self.channel.setVisible(len(rows) > 1)
        if inspection.was_replaced:
            self._signals.verdict_viewed.emit()

    def _show_finding(self) -> None:
        """The chosen one's plots, with its span marked and its episodes on top of the others."""
        if not self.inspection:
            return
        chosen, row = self.findings.finding, self.inspection.row
        self.evidence.show_figures(self.inspection.figures_for(chosen))
        episodes = [
            NamedEpisode(
                each.start_s,
                each.end_s,
                Message("{state}: {finding}", state=state_text(each.state), finding=finding.title),
                each.state,
            )
            for finding in sorted(
                row.condition.findings, key=lambda finding: (finding is chosen, finding.rank)
            )
            for each in row.episodes
            if each.key == finding.key
        ]
        self.waveform.show_episodes(episodes, chosen.span_s if chosen else None)
        self.evidence_shown.emit()

    def _use_new_catalogue(self) -> None:
        self._controller.use_new_catalogue()

    def _accept(self, proposal: Proposal) -> None:
        self._signals.run(lambda: self._controller.accept(self.selection, proposal))

    def _show_unreadable(self, error: InputError) -> None:
        """The message bar explains a missing sample rate, beside the button that supplies it."""
        entry, reason = self._panel.current, error.message
        if entry and entry.example == self.inspected and entry.lacks_rate:
            reason = Message("It will be judged once you give its sample rate, which the Edit menu can do.")
        self._signals.answered.emit(Answer(Message("⚠ No verdict"), reason))
        self._signals.verdict_viewed.emit()

    def _show_added(self, purpose: Purpose, entries: Sequence[Entry]) -> None:
        is_assessed = purpose == self._controller.batch
        is_batch = is_assessed and self._controller.is_batch([entry.example for entry in entries])
        if not is_batch:
            self._signals.page_wanted.emit(self)

    def _show_if_alone(self, subjects: Sequence[Example]) -> None:
        if not self._controller.is_batch(subjects):
            self._signals.show_results(self)
