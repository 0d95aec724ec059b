"""A dialog that holds its window but not the event loop, and that cleans up after itself."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from engine.errors import InputError
from navdiag_gui.jobs import Lane
from navdiag_gui.widgets.basics import STRETCH, button, column, row
from navdiag_gui.widgets.messages import MessageBar


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.messages = MessageBar()
        self.ok_button = button(verb, self._try, primary=True)
        self.ok_button.setDefault(True)

    def set_body(self, body: QLayout) -> None:
        buttons = row(STRETCH, button("Cancel", self.reject), self.ok_button)
        self.setLayout(column(body, self.messages, buttons, margin=12, grow=body))

    def apply(self) -> None:
        """Act on the entries. An `InputError` keeps the dialog open, and is shown in it."""
        raise NotImplementedError

    def done(self, result: int) -> None:
        for lane in self.findChildren(Lane):
            lane.close()
        super().done(result)

    def _try(self) -> None:
        try:
            self.apply()
        except InputError as error:
            self.messages.error(error.message)
        else:
            self.accept()
