"""The Signals tab."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget

from engine.condition.alarm import Alarm
from engine.errors import ChoiceNeeded, InputError
from engine.messages import Message, sentences
from engine.progress import Progress
from navdiag_gui.jobs import Lane
from navdiag_gui.preferences import note_recent
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import ElidedLabel, button, column, holding, row
from navdiag_gui.widgets.messages import Invitation

if TYPE_CHECKING:
    from engine.workspace.alarms.clips import Clip
    from engine.workspace.opening import Opened
    from navdiag_gui.tabs.signals.recording_view import RecordingView
    from navdiag_gui.tabs.signals.table_view import TableView


class SignalsTab(Tab):
    """Its views are made on first use, so that the window is up before any plot is."""

    def __init__(self) -> None:
        super().__init__()
        self.opened: Opened | None = None
        self._has_shown_recording = False
        self._caption = ElidedLabel(style="heading")
        options = button(
            Message("Import options…"), self._ask_options, Message("See and change how this file is read")
        )
        self._header = holding(
            row(self._caption, options, button(Message("Open…"), self._ask_file), grow=self._caption)
        )
        self._header.hide()
        self._pages = QStackedWidget()
        self._pages.addWidget(
            Invitation(
                Message("Look at a signal"),
                Message(
                    "Drop a recording or a table here: WAV, FLAC, MP3, MATLAB, HDF5, TDMS, UFF, CSV, "
                    "Excel and more."
                ),
                button(Message("Open…"), self._ask_file, primary=True),
                button(Message("Load example"), self.load_example),
            )
        )
        self.set_body(holding(column(self._header, self._pages, grow=self._pages)))

    @cached_property
    def recording_view(self) -> "RecordingView":
        from navdiag_gui.tabs.signals.recording_view import RecordingView

        view = RecordingView()
        view.failed.connect(self.show_error)
        self._pages.addWidget(view)
        return view

    @cached_property
    def table_view(self) -> "TableView":
        from navdiag_gui.tabs.signals.table_view import TableView

        view = TableView()
        self._pages.addWidget(view)
        return view

    def warm_up(self) -> None:
        Lane(self).run(lambda _: _load_libraries(), lambda _: self.recording_view)

    def open_paths(self, paths: Sequence[Path]) -> None:
        def read(_: Progress) -> "Opened":
            from engine.workspace.opening import open_as_remembered

            return open_as_remembered(paths[0])

        def show(opened: "Opened") -> None:
            self._show(opened)
            if len(paths) > 1:
                self.messages.notice(
                    Message("Signals shows one file at a time. To judge several, drop them on a task's tab.")
                )

        if paths:
            self.messages.hide()
            self.lane.run(read, show, Message("Opening {file}", file=paths[0].name))

    def open_clip(self, alarm: Alarm, lane: Lane) -> None:
        """Come to the front with the alarm's clip. One that cannot be opened is a failure of the caller's `lane`."""

        def read(_: Progress) -> "Clip":
            from engine.workspace.alarms.clips import open_clip

            return open_clip(alarm)

        lane.run(read, self._show_clip)

    def load_example(self) -> None:
        def simulate(progress: Progress) -> list[Path]:
            from engine.tasks.registry import get_task
            from engine.workspace.simulated_example import example_folder

            return [example_folder(get_task("bearing"), progress) / "recordings" / "test-inner-1.wav"]

        self.lane.run(simulate, self.open_paths, Message("Simulating an example"))

    def offer_example(self) -> None:
        """It is simulated on the lane that opens files, so a file that follows takes its place."""
        if self.opened is None:
            self.load_example()

    def show_error(self, error: InputError) -> None:
        if isinstance(error, ChoiceNeeded):
            self.offer_import_options(error, lambda: self.open_paths([error.path]))
        else:
            super().show_error(error)

    def _show(self, opened: "Opened") -> None:
        self.opened = opened
        note_recent(opened.path)
        self._caption.setText(opened.caption)
        self._header.show()
        self.messages.notice(sentences(*opened.content.notes))
        if opened.recording:
            self._has_shown_recording = True
            self._pages.setCurrentWidget(self.recording_view)
            self.recording_view.show_recording(opened.recording, opened.options.channel)
        elif opened.table:
            if self._has_shown_recording:  # asking for the view any sooner would make it
                self.recording_view.pause()
            self._pages.setCurrentWidget(self.table_view)
            self.table_view.show_table(opened.table)

    def _show_clip(self, clip: "Clip") -> None:
        self.lane.cancel()
        self.wanted.emit()
        self._show(clip.opened)
        self._caption.setText(clip.caption)
        if clip.note:
            self.messages.notice(clip.note)
        if clip.opened.recording:
            self.recording_view.alarm_mark.show(clip.alarm)
        elif clip.mark.row:
            self.table_view.mark_row(clip.mark.row, clip.alarm.state)

    def _ask_file(self) -> None:
        self.open_paths(file_dialogs.ask_files(self, Message("Open a recording or a table"), several=False))

    def _ask_options(self) -> None:
        if opened := self.opened:
            self.ask_import_options(opened.path, lambda: self.open_paths([opened.path]))


def _load_libraries() -> None:
    """What opening the first recording needs, which is slow to import."""
    import engine.data.formats.sound
    import engine.workspace.opening  # noqa: F401
    import navdiag_gui.tabs.signals.recording_view  # noqa: F401
