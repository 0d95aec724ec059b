"""Labelling by key, with undo and redo."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QPushButton, QWidget

from navdiag_gui.tabs.task.dialogs import NameDialog
from navdiag_gui.widgets.basics import STRETCH, button, chooser, label, row, shortcut
from navdiag_gui.widgets.messages import MessageBar

KEYS = 9
UNDO_STEPS = 200
NAMED_LABELS = 3  # of those that a change replaced


class _Change(QUndoCommand):
    def __init__(self, forwards: Callable[[], None], backwards: Callable[[], None]) -> None:
        super().__init__()
        self._forwards, self._backwards = forwards, backwards

    def redo(self) -> None:
        self._forwards()

    def undo(self) -> None:
        self._backwards()


class LabelBar(QWidget):
    """Keys 1 to 9 give the selection a label, and 0 takes it away. They work while the bar is showing."""

    labelled = Signal(object)  # a label, or None
    corrected = Signal(str)

    def __init__(self, tab: QWidget, *tools: QPushButton) -> None:
        super().__init__()
        self.labels: list[str] = []
        self._announcement = ""
        self.choice = chooser("Label")
        self.choice.setMaximumWidth(190)
        self._history = QUndoStack(self, undoLimit=UNDO_STEPS)
        undo = button("Undo", self._history.undo, "Ctrl+Z")
        redo = button("Redo", self._history.redo, "Ctrl+Y")
        for widget, possible in ((undo, self._history.canUndoChanged), (redo, self._history.canRedoChanged)):
            widget.setEnabled(False)
            possible.connect(widget.setEnabled)
        apply = button(
            "Apply",
            lambda: self._press(self.choice.currentIndex()),
            "Label the selection. Its number's key does the same.",
        )
        self.correct_button = button(
            "Correct and retrain",
            self._correct,
            "Label the selection so, add it to the training data, and train",
        )
        self.setLayout(
            row(
                label("Label"),
                self.choice,
                apply,
                button("New…", self._ask_name),
                self.correct_button,
                undo,
                redo,
                STRETCH,
                *tools,
            )
        )
        for index in range(KEYS):
            shortcut(self, "Label", str(index + 1), partial(self._press, index))
        shortcut(self, "No label", "0", lambda: self.labelled.emit(None))
        shortcut(tab, "Undo", "Ctrl+Z", self._history.undo)
        shortcut(tab, "Redo", "Ctrl+Y Ctrl+Shift+Z", self._history.redo)

    def offer(self, labels: Sequence[str]) -> None:
        """A label keeps its key once it has one."""
        for name in labels:
            if name not in self.labels:
                self.labels.append(name)
                self.choice.addItem(f"{len(self.labels)}  {name}" if len(self.labels) <= KEYS else name)

    def change(self, forwards: Callable[[], None], backwards: Callable[[], None]) -> None:
        """Make a change that can be undone."""
        self._history.push(_Change(forwards, backwards))

    def announce(
        self, messages: MessageBar, subject: str, before: Collection[str | None], after: str | None
    ) -> None:
        """Say what the last change did and offer to undo it, since a label's key is easily pressed by accident.

        `before` holds the labels that `subject` had.
        """
        old = [f"'{name}'" if name else "no label" for name in dict.fromkeys(before)]
        previous = ", ".join(old) if len(old) <= NAMED_LABELS else f"{len(old)} different labels"
        change = f"Labelled {subject} '{after}'" if after else f"Took the label off {subject}"
        self._announcement = f"{change} (before: {previous}). Ctrl+Z undoes this."
        messages.notice(self._announcement, ("Undo this", self._history.undo))

    def is_announcement(self, message: str) -> bool:
        return message == self._announcement

    def forget(self) -> None:
        """Nothing that was done so far can be undone any more."""
        self._history.clear()

    def _press(self, index: int) -> None:
        if 0 <= index < len(self.labels):
            self.choice.setCurrentIndex(index)
            self.labelled.emit(self.labels[index])

    def _correct(self) -> None:
        if self.labels:
            self.corrected.emit(self.labels[self.choice.currentIndex()])

    def _ask_name(self) -> None:
        def add(name: str) -> None:
            self.offer([name])
            self._press(self.labels.index(name))

        NameDialog(
            self, "Add a label", "Add", "The selection gets this label.", [], add, editable=True
        ).open()
