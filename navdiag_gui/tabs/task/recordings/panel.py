"""The data panel of a task whose input is recordings: one list to train on, and one to diagnose."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QTabWidget

from engine.controllers.recordings import RecordingController
from engine.controllers.selection import UnreadableRecordings
from engine.core.settings import Settings
from engine.data.examples import Example, Labelling
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message, sentences
from engine.pipelines.pipeline import Failure
from engine.workspace.entries import Entry
from engine.workspace.saved_lists import PURPOSES, Purpose
from navdiag_gui import keys
from navdiag_gui.tabs.task.dialogs import FormDialog
from navdiag_gui.tabs.task.recordings.entry_list import EntryList
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.wording import wording_for
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, Card, button, column, menu_button, row
from navdiag_gui.widgets.machine_dialog import dialog_button_text, dialog_button_tip

# While an asset is on show, the selected file must not seem to be.
NOTHING_SELECTED = "QTableView { selection-background-color: transparent; }"
REDRAW_MS = 100  # while states arrive


class RecordingPanel(Card):
    selected = Signal(object)  # an example, or None

    def __init__(self, controller: RecordingController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller, self._signals = controller, signals
        self.lists = {
            purpose: EntryList(
                controller.conditions.state_of,
                judges_all_channels=purpose == "diagnose",
                joins_iq=controller.task.takes_complex,
            )
            for purpose in PURPOSES
        }
        self._has_new_entries = False  # so that the selection is not one that the user made
        self._tabs = QTabWidget()
        for view in self.lists.values():
            self._tabs.addTab(view, "")
            view.row_selected.connect(self._announce)
            view.pressed.connect(signals.leave_asset)
            view.row_selected.connect(self._leave_asset_if_chosen)
            view.edited.connect(self._edit_cells)
        self._tabs.currentChanged.connect(self._announce)
        add = menu_button(
            Message("Add"),
            {Message("Files or a manifest…"): self._ask_files, Message("A folder…"): self._ask_folder},
        )
        self._edit = menu_button(
            Message("Edit"),
            {
                Message("Label, group, rate and channel…"): self.ask_labelling,
                Message("Import options…"): self._ask_import_options,
                Message("Move to the other list"): lambda: controller.move(self.purpose, self.selected_rows),
                Message("Remove selected\t{keys}", keys=keys.REMOVE.name): self._remove,
                Message("Remove all"): lambda: controller.set_entries(self.purpose, []),
            },
        )
        machine = button(
            dialog_button_text(controller.task.context),
            signals.machine_wanted.emit,
            dialog_button_tip(controller.task.context),
        )
        limits = button(
            Message("Limits…"),
            signals.limits_wanted.emit,
            Message("The levels at which measurements raise a finding"),
        )
        self.setLayout(column(self._tabs, row(add, self._edit, machine, limits, STRETCH), margin=8))
        machine.setVisible(bool(controller.task.context.model_fields))
        keys.REMOVE.bind(self, self._remove)
        self._soon = QTimer(self, singleShot=True, interval=REDRAW_MS)
        for view in self.lists.values():
            self._soon.timeout.connect(view.show_states)

        controller.changed.connect(self._refresh)
        controller.edited.connect(signals.cancel_wanted.emit)
        controller.edited.connect(signals.message_withdrawn.emit)
        controller.selection_wanted.connect(self.select)
        controller.added.connect(self._tell_of_added)
        controller.missing.connect(self._tell_of_missing)
        controller.conditions.changed.connect(self._show_states_soon)
        controller.assessed.connect(self._show_worst)
        controller.assessed.connect(lambda _: self._tell_of_failures())
        controller.rediagnosed.connect(lambda _: self._tell_of_failures())
        signals.asset_page_wanted.connect(lambda _: self._tabs.setStyleSheet(NOTHING_SELECTED))
        signals.asset_left.connect(lambda: self._tabs.setStyleSheet(""))
        signals.failure_shown.connect(self._offer_remedy)

    @property
    def purpose(self) -> Purpose:
        """Of the list that is showing."""
        return PURPOSES[self._tabs.currentIndex()]

    @property
    def current(self) -> Entry | None:
        return self.lists[self.purpose].current

    @property
    def selected_rows(self) -> list[int]:
        return self.lists[self.purpose].selected_rows()

    def select(self, purpose: Purpose, rows: Sequence[int]) -> None:
        with self._unannounced():
            self._tabs.setCurrentWidget(self.lists[purpose])
            self.lists[purpose].select_rows(rows)
        self._announce()

    def select_example(self, example: Example) -> None:
        """One of the batch."""
        if example in (listed := self._controller.sources(self._controller.batch)):
            self.select(self._controller.batch, [listed.index(example)])

    def add_edit_action(self, text: str, action: Callable[[], object]) -> None:
        self._edit.menu().addAction(str(text), action)

    # Following the controller

    def _refresh(self) -> None:
        controller = self._controller
        labels = list(dict.fromkeys([*controller.labels, *controller.task.usual_labels, UNKNOWN]))
        for index, (purpose, view) in enumerate(self.lists.items()):
            view.labels = labels
            if view.entries is not controller.entries[purpose]:
                with self._unannounced():
                    view.show_entries(controller.entries[purpose])
            title = wording_for(controller.task).list_titles[purpose]
            self._tabs.setTabText(
                index, str(Message("{title} ({number:,})", title=title, number=len(view.entries)))
            )

    def _show_states_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _tell_of_added(self, purpose: Purpose, entries: Sequence[Entry]) -> None:
        added = Message.counted("Added {count:,} recording.", "Added {count:,} recordings.", len(entries))
        self._signals.status.emit(added)
        self._has_new_entries = True
        will_be_diagnosed = purpose == "diagnose" and self._controller.model  # which tells of problems itself
        if not will_be_diagnosed and (broken := [entry for entry in entries if entry.problem]):
            self._signals.failed.emit(UnreadableRecordings(purpose, broken))

    def _tell_of_missing(self, paths: Sequence[Path]) -> None:
        text = Message.counted(
            "{count:,} recording cannot be found: {path}.",
            "{count:,} recordings cannot be found, such as {path}.",
            len(paths),
            path=paths[0],
        )
        self._signals.error.emit(text, (Message("Find them…"), self.ask_where_files_are))

    def _offer_remedy(self, error: InputError) -> None:
        """Select the recording that cannot be read, and offer the import choice that would mend it."""
        if not isinstance(error, UnreadableRecordings):
            return
        self.select(error.purpose, [self._controller.sources(error.purpose).index(error.entry.example)])
        if error.entry.mendable and error.entry.lacks_rate:
            self._signals.error.emit(error.message, (Message("Enter the sample rate…"), self._ask_rate))
        elif error.entry.mendable:
            self._signals.error.emit(error.message, (Message("Import options…"), self._ask_import_options))

    def _show_worst(self, subjects: Sequence[Example]) -> None:
        """Select the worst of these recordings, for the banner. The selected one stays if it is as bad."""
        controller, current = self._controller, self.current
        selected = current.example if current and self.purpose == controller.batch else None
        rather, self._has_new_entries = None if self._has_new_entries else selected, False
        worst = controller.conditions.worst_of(subjects, rather)
        if worst and worst != selected:
            self.select_example(worst)

    def _tell_of_failures(self) -> None:
        """With no model, the files that cannot be opened have been told of already, with their remedy."""
        controller = self._controller
        results = controller.results.results if controller.results else controller.batch_results
        failures = [result for result in results if isinstance(result, Failure)]
        is_told = not controller.model and any(
            entry.problem for entry in controller.entries[controller.batch]
        )
        if failures and not is_told:
            count = Message.counted(
                "{count:,} file got no verdict.", "{count:,} files got no verdict.", len(failures)
            )
            self._signals.error.emit(sentences(count, failures[0].error.message), None)

    @contextmanager
    def _unannounced(self) -> Iterator[None]:
        was_blocked = self.blockSignals(True)
        yield
        self.blockSignals(was_blocked)

    def _leave_asset_if_chosen(self) -> None:
        if self.lists[self.purpose].hasFocus() and not self.signalsBlocked():
            self._signals.leave_asset()

    def _announce(self) -> None:
        self.selected.emit(self.current.example if self.current else None)

    # The user's commands

    def _ask_files(self) -> None:
        self._signals.data_wanted.emit(file_dialogs.ask_files(self, Message("Add recordings")), self.purpose)

    def _ask_folder(self) -> None:
        self._signals.data_wanted.emit(file_dialogs.ask_folder(self, Message("Add a folder")), self.purpose)

    def ask_where_files_are(self) -> None:
        if folders := file_dialogs.ask_folder(self, Message("Where are the recordings now?")):
            self._signals.run(lambda: self._controller.relink(folders[0]))

    def ask_labelling(self) -> FormDialog | None:
        if not (entries := self.chosen_entries()):
            return None
        revise = self.reviser(entries)

        def apply(labelling: Settings) -> None:
            revise(lambda example: example.edited(**labelling.given()))

        title = Message.counted("Edit {count:,} recording", "Edit {count:,} recordings", len(entries))
        dialog = FormDialog(
            self, title, Message("Fields that are left empty stay as they are."), Labelling(), apply
        )
        dialog.open()
        return dialog

    def _ask_rate(self) -> None:
        """For every file in the list that has none."""
        entries = self.lists[self.purpose].entries
        self.select(self.purpose, [position for position, entry in enumerate(entries) if entry.lacks_rate])
        if dialog := self.ask_labelling():
            dialog.form.fields["sample_rate_hz"].setFocus()

    def _ask_import_options(self) -> None:
        from navdiag_gui.widgets.import_preview import ImportPreview

        if entry := self.current:
            revise = self.reviser(self.chosen_entries())

            def apply(options: ImportOptions) -> None:
                revise(lambda example: replace(example, options=options))

            ImportPreview(self, entry.example.path, apply, "recording", entry.example.options).open()

    def _edit_cells(self, rows: list[int], field: str, text: str) -> None:
        listed = self.lists[self.purpose].entries
        revise = self.reviser([listed[position] for position in rows if position < len(listed)])
        revise(lambda example: example.edited(**{field: text.strip() or None}))

    def _remove(self) -> None:
        self._controller.remove(self.purpose, self.selected_rows)

    def chosen_entries(self) -> Sequence[Entry]:
        """The selected ones or, with none selected, all."""
        listed = self.lists[self.purpose].entries
        return [listed[position] for position in self.selected_rows] or listed

    def reviser(self, entries: Sequence[Entry]) -> Callable[[Callable[[Example], Example]], None]:
        """What changes these very entries, though a job may alter the lists while a dialog is open."""
        purpose = self.purpose
        return lambda change: self._signals.run(lambda: self._controller.revise(purpose, entries, change))
