"""The newest measurements beside their limits, and what could not be checked."""

from PySide6.QtCore import Signal

from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.controllers.measurements_grid import listed_measurements, narrow_measurements_grid
from engine.messages import Message
from navdiag_gui.widgets.basics import Card, FewLines, column, label, tooltip
from navdiag_gui.widgets.grid_view import GridView

TITLE = Message("Measurements")
UNCHECKED_LINES = 3


class MeasurementPanel(Card):
    key_chosen = Signal(str)  # of the measurement whose trend the user wants to see

    def __init__(self) -> None:
        super().__init__()
        self.table, self._heading = GridView(), label(TITLE, "heading")
        self.unchecked = FewLines(UNCHECKED_LINES, "muted")
        self._nothing = label(Message("None just now."), "muted")
        self.setLayout(
            column(self._heading, self._nothing, self.table, self.unchecked, margin=8, grow=self.table)
        )
        self.table.cuts_names_first = True
        self.table.setToolTip(tooltip(Message("Choose one to see its trend.")))
        self.table.row_selected.connect(
            lambda row: self.key_chosen.emit(self._keys[row]) if row >= 0 else None
        )
        self._keys: list[str] = []
        self.show_assessment(None)

    @property
    def has_anything(self) -> bool:
        return bool(self._keys or self.unchecked.text())

    def show_assessment(self, row: Assessment | None, channel: str = "") -> None:
        """`channel` is for a source that has several."""
        scrolled, unchecked = (
            self.table.verticalScrollBar().value(),
            wording.unchecked_text(row.condition) if row else "",
        )
        self._keys = [measurement.key for measurement in listed_measurements(row)] if row else []
        self._heading.setText(
            Message("Measurements of channel {name}", name=channel) if row and channel else TITLE
        )
        if row and row.measurements:
            self.table.show_grid(narrow_measurements_grid(row))
            self.table.verticalScrollBar().setValue(scrolled)
        else:
            self.table.show_cells((), 0, lambda line, place: None)
        self._nothing.setVisible(row is None)
        self.unchecked.setText(unchecked)
        self.unchecked.setToolTip(tooltip(unchecked))
        self.unchecked.setVisible(bool(unchecked))
