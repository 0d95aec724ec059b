"""The tab of a task whose input is recordings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from engine import api
from engine.core.formatting import counted
from engine.data.examples import Example
from engine.errors import ChoiceNeeded, InputError
from engine.evaluation.metrics import Scores
from engine.figures.types import Evidence
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.pipeline import Failure, Per
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.pipeline import RecordingPredictions
from engine.pipelines.recordings.results import prediction_table
from engine.pipelines.recordings.trends import gravity, worst_first
from engine.progress import Progress
from engine.workspace.bench import PURPOSES, Purpose, summary_of
from engine.workspace.inspection import Inspection, inspect
from engine.workspace.recording_bench import Entry, RecordingBench, load_entries
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.waveform import Waveform
from navdiag_gui.tabs.task.evaluation_page import VALIDATION
from navdiag_gui.tabs.task.evidence_view import EvidenceView
from navdiag_gui.tabs.task.label_actions import LabelActions
from navdiag_gui.tabs.task.label_bar import LabelBar
from navdiag_gui.tabs.task.recording_panel import RecordingPanel
from navdiag_gui.tabs.task.results_page import ResultsPage
from navdiag_gui.tabs.task.tab import TaskTab
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import button, column, holding, shortcut, split

ZOOMED_WINDOWS = 5  # the view around a window that was picked from the confusion matrix


class RecordingTab(TaskTab):
    bench: RecordingBench

    def __init__(self, task: Task) -> None:
        super().__init__(RecordingBench(task))
        self.label_actions = actions = LabelActions(self)
        self.labelling = LabelBar(
            self, button("Listen", actions.listen, "Play the selected region, or what is in view")
        )
        self.data = RecordingPanel(self.bench, self.lane, self.labelling, actions.menu)
        self.waveform, self.evidence = Waveform("Waveform: Shift and drag, or R, to select"), EvidenceView()
        plots = split((self.waveform, 2), (self.evidence, 3), vertical=True, name="signal")
        self.signal_page = holding(column(self.labelling, plots, grow=plots))
        self.results_page = ResultsPage(self.buttons["export"])
        shortcut(self.waveform, "Select region", "R", self.waveform.toggle_region)
        self.labelling.labelled.connect(actions.label)
        self.labelling.corrected.connect(actions.correct)
        self.inspected: Example | None = None
        self._diagnosis: Diagnosis | None = None  # of the inspected example, once it has come
        self._inspector = Lane(self)
        self._inspector.failed.connect(self._show_unreadable)
        self.waveform.failed.connect(self._show_unreadable)
        self.data.selected.connect(lambda entry: self.inspect(entry and entry.example))
        self.data.wanted.connect(self.add_data)
        self.data.changed.connect(self._data_changed)
        self.evaluation.opened.connect(self._open_scored)
        self.results_page.selected.connect(lambda place: self.data.select("diagnose", [place]))
        self.results_page.opened.connect(lambda: self.show_page(self.signal_page))
        pages = {
            "Signal": self.signal_page,
            "Training": self.training,
            "Evaluation": self.evaluation,
            "Results": self.results_page,
        }
        self.assemble(self.data, pages)

    def refresh(self) -> None:
        super().refresh()
        self.data.refresh()
        results = self.bench.results
        self.results_page.show_results(results.results if results else ())
        self.labelling.offer(
            [
                *self.bench.labels,
                *(self.bench.model.classes if self.bench.model else ()),
                *self.task.usual_labels,
            ]
        )

    def use(self, model: Model, trained_on: Sequence[Example] | None = None) -> None:
        super().use(model, trained_on)
        self.inspect(self.inspected)

    def add_data(
        self, paths: Sequence[Path], purpose: Purpose, then: Callable[[], None] | None = None
    ) -> None:
        def add(found: list[Entry]) -> None:
            entries = self.bench.with_added(purpose, found)
            self.data.set_entries(
                purpose, entries, [[entry.example for entry in entries].index(found[0].example)]
            )
            self.show_page(self.signal_page)
            self.strip.say(f"Added {counted(len(found), 'recording')}.")
            if then:
                then()
            elif purpose == "diagnose" and self.bench.model:
                self.diagnose()
            else:
                self._report_problems(purpose, found)

        if paths:
            self.lane.run(lambda progress: load_entries(self.task, paths, purpose, progress), add, "Opening")

    def ready_data(self, purpose: Purpose) -> list[Example] | None:
        """Diagnosis carries on past broken files; training needs all of its files."""
        entries = self.bench.entries[purpose]
        needed = [e for e in entries if e.example.label] if purpose == "train" else entries
        if (purpose == "train" or all(entry.problem for entry in needed)) and self._report_problems(
            purpose, needed
        ):
            return None
        if not needed:
            self.messages.error(
                "None of the recordings has a label. Double-click the Label cells to give some, "
                f"or press {self.buttons['baseline'].text()}."
            )
            return None
        return self.bench.sources(purpose)

    def selection(self) -> list[Example] | None:
        """The selected recordings or, of a single one, what is on show. None once the user is told of a problem."""
        entries = [self.bench.entries[self.data.purpose][line] for line in self.data.chosen_rows]
        if not entries:
            self.messages.error("Select the recordings first.")
        if not entries or self._report_problems(self.data.purpose, entries):
            return None
        return [self.as_shown(entries[0].example)] if len(entries) == 1 else [e.example for e in entries]

    def as_shown(self, example: Example) -> Example:
        """The example narrowed to the selected region, and to its worst channel if that is the one on show."""
        if self._diagnosis and self._diagnosis.example == example:
            example = self._diagnosis.reported_example
        if region := self.waveform.region_s:
            return replace(example, start_s=region[0], end_s=region[1])
        return example

    def normal_data(self) -> list[Example] | None:
        if (examples := self.selection()) is None:
            return None
        labels = {example.label for example in examples if example.label}
        faults = sorted(label for label in labels if self.bench.role_of(label) != HEALTHY)
        # One label for all may be a folder's name, and then the user's word overrules it.
        if faults and len(labels) > 1:
            self.messages.error(
                f"Some of these recordings are labelled '{faults[0]}', which is not healthy. "
                "Select the healthy ones alone, or press Train."
            )
            return None
        return [replace(example, label=self.task.healthy_label) for example in examples]

    def run_diagnosis(self, model: Model, data: list[Example]) -> None:
        self.messages.hide()
        self.bench.results, store, show = None, self.bench.store, self.lane.reporter(self.results_page.add)
        self.refresh()
        if len(data) > 1 and self.bench.holds_real_data:
            self.show_page(self.results_page)

        def diagnose(progress: Progress) -> RecordingPredictions:
            predictions = api.predict(
                model, data, journal=store.folder, on_result=show, strict=False, progress=progress
            )
            predictions.evaluation  # noqa: B018 - scoring reads files, so it is done here and kept
            return predictions

        self.lane.run(diagnose, self._diagnosed, "Diagnosing")

    def clear_data(self) -> None:
        for purpose in filter(self.bench.has, PURPOSES):
            self.data.set_entries(purpose, [])

    def restore_data(self, purpose: Purpose, stored: list[Entry]) -> None:
        self.bench.replace_entries(
            purpose,
            list({entry.example: entry for entry in (*stored, *self.bench.entries[purpose])}.values()),
        )
        self.refresh()
        self.data.select(purpose, [0])
        self.report_missing()

    def report_missing(self) -> None:
        missing = [
            own.example.path
            for entries in self.bench.entries.values()
            for own in entries
            if own.problem and not own.example.path.exists()
        ]
        if missing:
            self.messages.error(
                f"{counted(len(missing), 'recording')} cannot be found, such as {missing[0]}.",
                ("Find them…", self.label_actions.relink),
            )

    def report_subject(self) -> RecordingPredictions | None:
        """The recording on show, or from the other pages the whole batch."""
        results, known = self.bench.results, self.inspected and self.bench.known_diagnosis(self.inspected)
        if results and self.signal_page.isVisible() and known and not known.held_out:
            return results.pipeline.collect(results.model, [known.diagnosis])
        return results

    def export(self) -> None:
        from engine.data.writing import write_table

        per: Per = "window" if self.results_page.per.currentText() == "window" else "recording"
        if diagnoses := self.bench.results and self.bench.results.diagnoses:
            self.save_as(
                "Export the results",
                "verdicts",
                file_dialogs.TABLES,
                lambda path: write_table(prediction_table(diagnoses, per), path),
            )

    def show_error(self, error: InputError) -> None:
        if isinstance(error, ChoiceNeeded) and error.path not in self.bench.input_paths:
            self.offer_import_options(error, lambda: self.open_paths([error.path]))
        else:
            super().show_error(error)

    def inspect(self, example: Example | None, span_s: tuple[float, float] | None = None) -> None:
        """Show an example's signal, verdict and evidence."""
        self.inspected, self._diagnosis = example, None
        self._inspector.cancel()
        self.waveform.show_channel(None)
        self.evidence.show_evidence(Evidence(""))
        if example is None:
            self.banner.show_text("", "Drop recordings here, or select one in the list.")
            return
        self.banner.show_text("…", "Analysing", example.name)
        model, known = self.bench.model, self.bench.known_diagnosis(example)
        show_signal = self._inspector.reporter(
            lambda view: self.waveform.show_channel(view, span_s or example.stated_span_s)
        )
        self._inspector.run(
            lambda progress: inspect(self.task, example, model, known, show_signal, progress),
            self._show_inspection,
        )

    def _show_inspection(self, found: Inspection) -> None:
        self.evidence.show_evidence(found.evidence)
        self._diagnosis = found.diagnosis
        if diagnosis := found.diagnosis:
            healthy = bool(self.bench.model and self.bench.model.is_healthy(diagnosis.prediction))
            confidence = float(diagnosis.overall.confidence[0])
            self.banner.show_verdict(
                diagnosis.prediction, healthy, confidence, found.evidence.summary, found.subject
            )
            self.waveform.show_verdicts(diagnosis.stretches())
        else:
            self.banner.show_text("No model", found.evidence.summary, found.subject)

    def _show_unreadable(self, error: InputError) -> None:
        self.banner.show_text("⚠ No verdict", error.message)

    def _data_changed(self, purpose: Purpose) -> None:
        self.keep(purpose)
        self.messages.hide()
        self.refresh()

    def _report_problems(self, purpose: Purpose, entries: Sequence[Entry]) -> bool:
        """Select the first entry that cannot be read, say why, and offer the remedy."""
        broken = [entry for entry in entries if entry.problem]
        if broken:
            self.data.select(purpose, [self.bench.sources(purpose).index(broken[0].example)])
            more = f" {counted(len(broken) - 1, 'more file')} cannot be read either." * (len(broken) > 1)
            remedy = (
                ("Enter the sample rate…", self.data.ask_rate)
                if broken[0].lacks_rate
                else ("Import options…", self.data.ask_import_options)
            )
            self.messages.error(broken[0].problem + more, remedy if broken[0].mendable else None)
        return bool(broken)

    def _diagnosed(self, results: RecordingPredictions) -> None:
        self.bench.results = results
        self.refresh()
        failures = [outcome for outcome in results.results if isinstance(outcome, Failure)]
        if failures:
            self.messages.error(
                f"{counted(len(failures), 'file')} got no verdict. {failures[0].error.message}"
            )
        self.strip.say(summary_of(results))
        self.data.select("diagnose", [self._row_to_show(results)])
        self.show_page(
            self.results_page if len(results.results) > 1 and self.bench.holds_real_data else self.signal_page
        )

    def _row_to_show(self, results: RecordingPredictions) -> int:
        """The worst recording of a batch, for the banner. The selected one stays if it is as bad."""
        outcomes, selected = results.results, self.data.lists["diagnose"].currentIndex().row()
        worst = worst_first(outcomes)[0]
        is_as_bad = 0 <= selected < len(outcomes) and gravity(outcomes[selected]) == gravity(outcomes[worst])
        return selected if is_as_bad else worst

    def _open_scored(self, evaluation: str, scores: Scores, line: int) -> None:
        results = self.bench.results
        diagnosed = [own.example for own in results.diagnoses] if results else []
        examples = self.bench.trained_on if evaluation == VALIDATION else diagnosed
        if not examples:
            self.messages.notice(
                "This model was trained elsewhere, so its training recordings are not at hand."
            )
            return
        start_s, end_s = scores.spans_s[line]
        margin_s = (end_s - start_s) * (ZOOMED_WINDOWS - 1) / 2 * (scores.unit == "window")
        example = examples[scores.sources[line]]
        purpose: Purpose = "train" if evaluation == VALIDATION else "diagnose"
        if example in self.bench.sources(purpose):
            self.data.select(purpose, [self.bench.sources(purpose).index(example)])
        self.inspect(example, (start_s - margin_s, end_s + margin_s))
        self.show_page(self.signal_page)
