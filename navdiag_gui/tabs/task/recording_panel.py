"""The data panel of a task whose input is recordings: one list to train on, and one to diagnose."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Signal
from PySide6.QtWidgets import QTabWidget

from engine.core.formatting import counted
from engine.core.settings import Settings
from engine.data.examples import Example, Labelling
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.workspace.bench import PURPOSES, Purpose, title_of
from engine.workspace.recording_bench import Entry, RecordingBench, revise_entries
from navdiag_gui.jobs import Lane
from navdiag_gui.tabs.task.dialogs import FormDialog, MachineDialog
from navdiag_gui.tabs.task.label_bar import LabelBar
from navdiag_gui.tabs.task.recording_list import RecordingList
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, Card, button, column, menu_button, row, shortcut


class RecordingPanel(Card):
    selected = Signal(object)  # an entry, or None
    wanted = Signal(list, str)  # paths to add, and for what
    changed = Signal(str)  # which list
    failed = Signal(InputError)

    def __init__(
        self, bench: RecordingBench, lane: Lane, labelling: LabelBar, more: dict[str, Callable[[], object]]
    ) -> None:
        """`more` are further entries for the Edit menu."""
        super().__init__()
        self._bench, self._lane, self._labelling = bench, lane, labelling
        self.lists = {
            purpose: RecordingList(judges_all_channels=purpose == "diagnose") for purpose in PURPOSES
        }
        self._tabs = QTabWidget()
        for view in self.lists.values():
            self._tabs.addTab(view, "")
            view.row_selected.connect(self._announce)
            view.edited.connect(self._edit_cells)
        self._tabs.currentChanged.connect(self._announce)
        add = menu_button(
            "Add",
            {
                "Files or a manifest…": lambda: self.wanted.emit(
                    file_dialogs.ask_files(self, "Add recordings"), self.purpose
                ),
                "A folder…": lambda: self.wanted.emit(
                    file_dialogs.ask_folder(self, "Add a folder"), self.purpose
                ),
            },
        )
        self.edit_button = menu_button(
            "Edit",
            {
                "Label, group, rate and channel…": self.ask_labelling,
                "Import options…": self.ask_import_options,
                "Remove selected\tDel": self._remove,
                "Remove all": lambda: self.set_entries(self.purpose, []),
                **more,
            },
        )
        self.machine_button = button(
            "Machine…", self.ask_machine, "Shaft speed, bearing and sensor of the selected files"
        )
        self.setLayout(column(self._tabs, row(add, self.edit_button, self.machine_button, STRETCH), margin=8))
        self.machine_button.setVisible(bool(bench.task.context.model_fields))
        shortcut(self, "Remove", "Del", self._remove)
        self.refresh()

    @property
    def purpose(self) -> Purpose:
        return PURPOSES[self._tabs.currentIndex()]

    @property
    def current(self) -> Entry | None:
        view = self.lists[self.purpose]
        return view.entries[view.currentIndex().row()] if view.currentIndex().isValid() else None

    @property
    def chosen_rows(self) -> list[int]:
        """The selected rows or, with none selected, all."""
        view = self.lists[self.purpose]
        return view.selected_rows() or list(range(len(view.entries)))

    def refresh(self) -> None:
        for index, (purpose, view) in enumerate(self.lists.items()):
            view.labels = list(
                dict.fromkeys([*self._bench.labels, *self._bench.task.usual_labels, "unknown"])
            )
            if view.entries is not self._bench.entries[purpose]:
                view.show_entries(self._bench.entries[purpose])
            self._tabs.setTabText(index, f"{title_of(purpose, self._bench.task)} ({len(view.entries):,})")

    def select(self, purpose: Purpose, rows: Sequence[int]) -> None:
        view = self.lists[purpose]
        rows = [row for row in rows if row < len(view.entries)]
        self.blockSignals(True)
        self._tabs.setCurrentWidget(view)
        selection = QItemSelection()
        for each in rows:
            selection.select(view.cells.index(each, 0), view.cells.index(each, len(view.cells.columns) - 1))
        if rows:
            view.setCurrentIndex(view.cells.index(rows[0], 0))
        view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.blockSignals(False)
        self._announce()

    def set_entries(
        self, purpose: Purpose, entries: Sequence[Entry], rows: Sequence[int] | None = (0,)
    ) -> None:
        """Change a list in a way that can be undone, and select `rows` of it. None leaves the selection as it is."""
        after = {**self._bench.following(purpose, entries), purpose: list(entries)}
        before = {changed: self._bench.entries[changed] for changed in after}
        self._labelling.change(
            partial(self._show_lists, after, purpose, rows), partial(self._show_lists, before, purpose, rows)
        )

    def _show_lists(
        self, lists: Mapping[Purpose, Sequence[Entry]], purpose: Purpose, rows: Sequence[int] | None
    ) -> None:
        current = self.current
        self._lane.cancel()
        for changed, entries in lists.items():
            self._bench.replace_entries(changed, entries)
        self.refresh()
        for changed in lists:
            self.changed.emit(changed)
        if rows is not None:
            self.select(purpose, rows)
        elif current in (shown := self._bench.entries[self.purpose]):
            self.blockSignals(True)
            self.lists[self.purpose].selectRow(shown.index(current))
            self.blockSignals(False)

    def ask_labelling(self) -> None:
        if rows := self.chosen_rows:
            hint = "Fields that are left empty stay as they are."
            title = f"Edit {counted(len(rows), 'recording')}"
            revise = self._reviser(rows)
            FormDialog(
                self, title, hint, Labelling(), lambda new: revise(lambda e: e.edited(**new.given()))
            ).open()

    def ask_rate(self) -> None:
        """For every file in the list that has none."""
        entries = self.lists[self.purpose].entries
        self.select(self.purpose, [row for row, entry in enumerate(entries) if entry.lacks_rate])
        self.ask_labelling()
        for dialog in self.findChildren(FormDialog):
            dialog.form.fields["sample_rate_hz"].setFocus()

    def ask_machine(self) -> None:
        if rows := self.chosen_rows:
            before = self.lists[self.purpose].entries[rows[0]].example.context
            revise = self._reviser(rows)

            def apply(after: Settings) -> None:
                """Only what was changed is copied, so that each file keeps its own speed."""
                changes = {name: value for name, value in after if value != getattr(before, name)}
                revise(lambda e: replace(e, context=e.context.filled_from(after).changed(**changes)))

            MachineDialog(self, f"The machine in {counted(len(rows), 'recording')}", before, apply).open()

    def ask_import_options(self) -> None:
        from navdiag_gui.widgets.import_preview import ImportPreview

        if entry := self.current:
            revise = self._reviser(self.chosen_rows)

            def apply(options: ImportOptions) -> None:
                revise(lambda example: replace(example, options=options))

            ImportPreview(self, entry.example.path, apply, "recording", entry.example.options).open()

    def _edit_cells(self, rows: list[int], field: str, text: str) -> None:
        self._reviser(rows)(lambda example: example.edited(**{field: text.strip() or None}))

    def _reviser(self, rows: Sequence[int]) -> Callable[[Callable[[Example], Example]], None]:
        """It changes the recordings that are in these rows now: a job may alter the lists while a dialog is open."""
        purpose, shown = self.purpose, self._bench.entries[self.purpose]
        chosen = {id(shown[row]): shown[row] for row in rows if row < len(shown)}

        def revise(change: Callable[[Example], Example]) -> None:
            entries = self._bench.entries[purpose]
            if places := [place for place, entry in enumerate(entries) if id(entry) in chosen]:
                self._lane.run(
                    lambda progress: revise_entries(entries, places, change, progress),
                    lambda revised: self.set_entries(purpose, revised, places),
                    "Checking the files",
                )

        return revise

    def _remove(self) -> None:
        view = self.lists[self.purpose]
        if gone := set(view.selected_rows()):
            kept = [entry for row, entry in enumerate(view.entries) if row not in gone]
            self.set_entries(self.purpose, kept, [max(0, min(*gone, len(kept) - 1))])

    def _announce(self, *_: Any) -> None:
        self.selected.emit(self.current)
