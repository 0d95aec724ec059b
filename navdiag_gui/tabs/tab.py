"""What every tab of the main window has: a lane for long jobs, inline messages, and files dropped on it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from engine.errors import ChoiceNeeded, InputError
from engine.messages import Message
from navdiag_gui.jobs import Lane, SavingLane
from navdiag_gui.widgets.basics import column
from navdiag_gui.widgets.messages import TAB_MARGINS, FloatingMessageBar, JobStrip


class Tab(QWidget):
    """A subclass calls `set_body`, and fills in `open_paths` and `load_example`."""

    live_wanted = Signal(str, object)  # a task's name, and the model to watch with, if any
    limits_changed = Signal(str, object)  # a task's name, and all the user's limits on it
    wanted = Signal()  # at the front

    def __init__(self) -> None:
        super().__init__()
        self.lane, self.saving = Lane(self), SavingLane(self)
        self.strip = JobStrip(self.lane)
        self.messages = FloatingMessageBar(self, self.strip)
        self.lane.failed.connect(self.show_error)
        self.saving.failed.connect(self.show_error)
        self.setAcceptDrops(True)

    def set_body(self, body: QWidget) -> None:
        """Put the tab's content above its job strip, and under its messages."""
        layout = column(body, self.strip, grow=body)
        layout.setContentsMargins(TAB_MARGINS)
        self.setLayout(layout)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Take files or folders that were dropped, chosen or given on the command line."""
        raise NotImplementedError

    def open_as_files(self, paths: Sequence[Path]) -> None:
        """As `open_paths`, with no thought of assets."""
        self.open_paths(paths)

    def load_example(self) -> None:
        """Simulate some data, and open it."""
        raise NotImplementedError

    def offer_example(self) -> None:
        """Load the example, unless the tab has something to show already."""
        self.load_example()

    def warm_up(self) -> None:
        """Get ready for the first file, while the user is choosing it."""

    def asset_edited(self, name: str) -> None:
        """The user has changed this asset's settings from this tab."""

    def shut_down(self) -> None:
        """Stop whatever runs outside the lanes."""

    def show_error(self, error: InputError) -> None:
        self.messages.error(error.message)

    def offer_import_options(self, error: ChoiceNeeded, retry: Callable[[], None]) -> None:
        """Show the error with a button that opens the import options. `retry` is called once they are chosen."""
        remedy = Message("Import options…"), lambda: self.ask_import_options(error.path, retry)
        self.messages.error(error.message, remedy)

    def ask_import_options(self, path: Path, then: Callable[[], None]) -> None:
        """Let the user choose how `path` is read. `then` is called once the choices are remembered."""
        from navdiag_gui.widgets.import_preview import ImportPreview

        ImportPreview(self, path, lambda _: then()).open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])
