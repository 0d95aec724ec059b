"""The frame around every plot and table: a title, a readout, and export as an image or as CSV."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from engine.core.files import replacing
from engine.data.outputs import OutputKind, check_output, check_table_output
from engine.errors import InputError
from engine.figures.types import Chart, Figure
from engine.messages import Message
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, Card, ElidedLabel, column, row
from navdiag_gui.widgets.messages import MessageBar


class Panel(Card):
    """A subclass calls `add_body`, and fills in `figure`."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.title = ElidedLabel(title, "heading")
        self.readout = ElidedLabel(style="muted")
        self._export = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._export.setText(str(Message("Export")))
        menu = QMenu(self._export)
        menu.addAction(str(Message("Save as image…")), self._ask_image)
        menu.addAction(str(Message("Save as CSV…")), self._ask_csv)
        self._export.setMenu(menu)
        self.header = row(self.title, STRETCH, self.readout, self._export)
        self.header.setContentsMargins(4, 0, 0, 0)
        self._layout = column(self.header, margin=4)
        self._layout.setSpacing(0)
        self.setLayout(self._layout)

    def add_body(self, widget: QWidget) -> None:
        self._layout.addWidget(widget, 1)

    def figure(self) -> Figure | None:
        """What is on show, as data."""
        raise NotImplementedError

    def drop_frame(self) -> None:
        """For a panel inside another, whose title and Export button serve for both."""
        self.setObjectName("")
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.title.hide()
        self.header.removeWidget(self._export)
        self._export.hide()

    @contextmanager
    def without_controls(self) -> Iterator[None]:
        """Within the block, the panel looks as it should in a picture."""
        was_hidden = self._export.isHidden()
        self._export.hide()
        yield
        self._export.setHidden(was_hidden)

    def save_image(self, path: Path) -> None:
        """The panel as it looks, without its buttons, as a PNG file."""
        with self.without_controls():
            picture = self.grab()
        with replacing(path) as temporary:
            if not picture.save(str(temporary), "PNG"):
                raise InputError(Message("The image could not be written. Any earlier file is intact."), path)

    def save_csv(self, path: Path) -> None:
        """The numbers behind what is on show."""
        from engine.data.writing import write_csv
        from engine.figures.export import figure_table

        if figure := self.figure():
            write_csv(figure_table(figure), path)

    def _ask_image(self) -> None:
        path = file_dialogs.ask_destination(
            self, Message("Save as image"), self._file_name(), file_dialogs.IMAGES
        )
        if path:
            with self._showing_refusals():
                check_output(path, OutputKind.IMAGE)
                self.save_image(path)

    def _ask_csv(self) -> None:
        from engine.figures.export import figure_table

        path = file_dialogs.ask_destination(self, Message("Save as CSV"), self._file_name(), file_dialogs.CSV)
        if path and (figure := self.figure()):
            columns = figure_table(figure).columns
            with self._showing_refusals():
                check_table_output(path, columns, OutputKind.CHART if isinstance(figure, Chart) else None)
                self.save_csv(path)

    @contextmanager
    def _showing_refusals(self) -> Iterator[None]:
        """An `InputError` from the block is shown in the message bar of the tab or the dialog that holds this panel."""
        try:
            yield
        except InputError as error:
            holder = self.parentWidget()
            while holder and not holder.findChild(MessageBar):
                holder = holder.parentWidget()
            if not (holder and (messages := holder.findChild(MessageBar))):
                raise
            messages.error(error.message)

    def _file_name(self) -> str:
        """A suggestion, from the title as it is shown."""
        return re.sub(r"\W+", "-", self.title.text()).strip("-").lower()
