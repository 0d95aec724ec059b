"""What the tabs of tasks whose input is a table share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from engine import api
from engine.core.formatting import Cell, counted
from engine.data.writing import write_table
from engine.errors import ChoiceNeeded, InputError
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.pipeline import TablePredictions
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.workspace.bench import PURPOSES, Purpose, summary_of, title_of, verb_of
from engine.workspace.table_bench import LoadedTable, TableBench
from navdiag_gui.tabs.task.label_bar import LabelBar
from navdiag_gui.tabs.task.model_panel import ROLES_TIP
from navdiag_gui.tabs.task.role_actions import RoleActions
from navdiag_gui.tabs.task.tab import TaskTab
from navdiag_gui.tabs.task.table_panel import TablePanel
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, Card, button, chooser, column, holding, row, tooltip
from navdiag_gui.widgets.grid_view import GridView


class TableTab(TaskTab):
    bench: TableBench

    def __init__(self, task: Task) -> None:
        super().__init__(TableBench(task))
        self.data, self.rows = TablePanel(self.bench), GridView()
        self.rows.verticalHeader().show()
        self.shown = chooser("Table shown", [f"The table {title_of(own, task).lower()}" for own in PURPOSES])
        self._roles = RoleActions(self, partial(self._choose_blanks, True))
        self.labelling = LabelBar(self, button("Roles…", self._roles.edit, ROLES_TIP))
        self.blanks_normal = QCheckBox("Blank labels mean normal")
        self.blanks_normal.setToolTip(tooltip("For a log to train on in which only the faults are labelled."))
        self.blanks_normal.clicked.connect(self._choose_blanks)
        self.row_tools = row(self.shown, self.blanks_normal, STRETCH, self.buttons["export"])
        rows = Card(column(self.rows, margin=4))
        self.rows_page = holding(column(self.row_tools, self.labelling, rows, grow=rows))
        self.data.wanted.connect(self.add_data)
        self.data.chosen.connect(lambda source: self.load(source, "train"))
        self.labelling.labelled.connect(self._label)
        self.labelling.corrected.connect(lambda name: self._label(name, self.learning.train))
        self.shown.currentIndexChanged.connect(self._show_rows)

    @property
    def purpose(self) -> Purpose:
        return "diagnose" if self.shown.currentIndex() else "train"

    @property
    def outcome(self) -> TableDiagnosis | None:
        return self.bench.results.diagnoses[0] if self.bench.results else None

    def refresh(self) -> None:
        super().refresh()
        self.data.refresh()
        self.labelling.offer([*self.bench.labels, *self.task.usual_labels])
        self._show_blanks()
        self._show_rows()
        if not self.outcome:
            steps = (
                f"Drop a table here, or press {verb_of(self.task).title()}."
                if self.bench.model
                else "Check the columns on the left, then press Train."
            )
            loaded = self.bench.tables.get("train")
            self.banner.show_text(
                "Ready" if self.bench.model else "No model",
                steps,
                " ".join(loaded.schema.notes) if loaded and loaded.schema else "",
            )

    def add_data(
        self, paths: Sequence[Path], purpose: Purpose, then: Callable[[], None] | None = None
    ) -> None:
        if paths:
            self.messages.notice(f"One table at a time: {paths[0].name} is opened." * (len(paths) > 1))
            self._open(paths[0], partial(self.bench.source_for, paths[0], purpose), purpose, then)

    def load(self, source: TableSource, purpose: Purpose, then: Callable[[], None] | None = None) -> None:
        """Open a table with these choices. One to train on gets the labels that its rows have been given."""
        self._open(
            source.path,
            lambda: self.bench.with_labels(source) if purpose == "train" else source,
            purpose,
            then,
        )

    def _open(
        self,
        path: Path,
        find_source: Callable[[], TableSource],
        purpose: Purpose,
        then: Callable[[], None] | None,
    ) -> None:
        """`find_source` reads the workspace and the file, so it is called on the lane's thread."""

        def show(loaded: LoadedTable) -> None:
            fresh = path not in self.bench.input_paths
            if purpose == "train":
                self.labelling.forget()  # its steps hold the table as it was
                if self.labelling.is_announcement(self.messages.text):
                    self.messages.hide()
            self.bench.put(purpose, loaded)
            self.keep(purpose)
            self.shown.setCurrentIndex(int(purpose == "diagnose"))
            self.refresh()
            if fresh:
                self.show_page(self.rows_page)
            if then:
                then()
            elif purpose == "diagnose":
                self.diagnose()

        self.lane.run(
            lambda progress: LoadedTable.of(self.task, find_source(), purpose, progress),
            show,
            f"Opening {path.name}",
            self.data.refresh,
        )

    def ready_data(self, purpose: Purpose) -> list[TableSource]:
        return [self.bench.tables[purpose].source]

    def normal_data(self) -> list[TableSource] | None:
        """The selected rows of the table on show or, unless several are selected, all of them."""
        loaded = self.bench.tables.get(self.purpose) or next(iter(self.bench.tables.values()))
        target = loaded.schema.choices.target if loaded.schema else None
        choices = loaded.source.choices.changed(
            target="", ignore=(*loaded.source.choices.ignore, *filter(None, [target]))
        )
        if len(selected := self.rows.selected_rows()) > 1:
            return [
                replace(
                    loaded.source,
                    choices=choices,
                    label="unknown",
                    labels=tuple((line, HEALTHY) for line in selected),
                )
            ]
        if self._marks_faults(loaded):
            self.messages.error(
                "This table has rows labelled as faults. Select the healthy rows first, or press Train."
            )
            return None
        return [replace(loaded.source, choices=choices, label=HEALTHY)]

    def _marks_faults(self, loaded: LoadedTable) -> bool:
        """Whether labels set some rows apart: there are several, or one that is not healthy stands among blanks."""
        if len(loaded.labels) != 1 or loaded.row_labels is None:
            return len(loaded.labels) > 1
        return loaded.row_labels.has_nulls() and self.bench.role_of(loaded.labels[0]) != HEALTHY

    def run_diagnosis(self, model: Model, data: list[TableSource]) -> None:
        def diagnose(progress: Progress) -> TablePredictions:
            predictions = api.predict(model, data, progress=progress)
            predictions.evaluation  # noqa: B018 - scoring reads files, so it is done here and kept
            return predictions

        self.lane.run(diagnose, self.show_results, "Diagnosing")

    def show_results(self, results: TablePredictions) -> None:
        self.bench.results = results
        self.shown.setCurrentIndex(1)
        self.refresh()
        self.strip.say(summary_of(results))

    def export(self) -> None:
        if outcome := self.outcome:
            self.save_as(
                "Export the results",
                "predictions",
                file_dialogs.TABLES,
                lambda path: write_table(outcome.frame(), path),
            )

    def show_error(self, error: InputError) -> None:
        if isinstance(error, ChoiceNeeded):
            self.offer_import_options(error, lambda: self.open_paths([error.path]))
        else:
            super().show_error(error)

    def clear_data(self) -> None:
        self.labelling.forget()
        for purpose in PURPOSES:
            self.bench.put(purpose, None)
            self.keep(purpose)
        self.refresh()

    def restore_data(self, purpose: Purpose, stored: LoadedTable) -> None:
        if not self.bench.has(purpose):
            self.bench.put(purpose, stored)
            self.refresh()

    def report_subject(self) -> TablePredictions | None:
        return self.bench.results

    def _label(self, name: str | None, then: Callable[[], None] | None = None) -> None:
        """Labels belong to the table to train on. They are kept in the workspace; the file is never changed."""
        before = self.bench.tables.get("train")
        shown = self.bench.tables.get(self.purpose)
        rows = self.rows.selected_rows()
        if not (before and shown and shown.source.path == before.source.path):
            self.messages.notice("Rows are labelled in the table to train on. Choose this table there first.")
        elif rows and before.row_labels is not None:
            self._relabel(before.labelled(rows, name))
            subject = f"row {rows[0] + 1:,}" if len(rows) == 1 else counted(len(rows), "row")
            replaced = before.row_labels.gather(rows).unique(maintain_order=True).to_list()
            self.labelling.announce(self.messages, subject, replaced, name)
            if then:
                then()

    def _choose_blanks(self, are_normal: bool) -> None:
        if loaded := self.bench.tables.get("train"):
            self._relabel(loaded.with_blanks_labelled(self.task.healthy_label if are_normal else None))

    def _show_blanks(self) -> None:
        loaded = self.bench.tables.get("train")
        self.blanks_normal.setVisible(loaded is not None and loaded.given_labels is not None)
        self.blanks_normal.setChecked(bool(loaded and loaded.source.label))

    def _relabel(self, relabelled: LoadedTable) -> None:
        """Change the labels of the table to train on, in a way that can be undone."""

        def put(loaded: LoadedTable) -> None:
            self.bench.put("train", loaded)
            self.keep("train")
            self.messages.hide()
            self._show_blanks()
            self.rows.viewport().update()

        self.labelling.change(partial(put, relabelled), partial(put, self.bench.tables["train"]))

    def _show_rows(self) -> None:
        """The table's own columns, after the label and any answers."""
        loaded = self.bench.tables.get(self.purpose)
        if loaded is None:
            self.rows.show_cells((), 0, lambda *_: None)
            return
        leading = self.bench.leading_columns(self.purpose)
        names, readers = list(leading), list(leading.values())

        def cell(line: int, place: int) -> Cell:
            return readers[place](line) if place < len(names) else loaded.table.cell(line, place - len(names))

        coloured = [place for place, name in enumerate(names) if name in ("Label", "Verdict")]
        self.rows.show_cells([*names, *loaded.table.frame.columns], loaded.table.frame.height, cell, coloured)
