"""A table of alarms that keeps its selection and its place while the alarms change."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal

from engine.core.formatting import Cell
from engine.messages import Message
from engine.workspace.alarms.logged import LoggedAlarm
from engine.workspace.alarms.wording import Columns
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.theme import THEME, translucent
from navdiag_gui.widgets.grid_view import CellModel, GridView, Index, Role

FILL_OPACITY = 0.14  # of the priority's colour, behind an alarm that is unacknowledged
# In pixels:
WIDEST_COLUMN = 230  # but for that of the alarm's text, which takes the rest
NARROWEST_TEXT = 170


class _AlarmCells(CellModel):
    """An alarm that is unacknowledged is tinted, and one that is over or shelved is grey."""

    alarms: Sequence[LoggedAlarm] = ()

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role in (Role.BackgroundRole, Role.ForegroundRole):
            logged = self.alarms[index.row()]
            if role == Role.BackgroundRole and logged.calls_for_attention:
                return translucent(THEME.of_state(logged.alarm.state), FILL_OPACITY)
            if role == Role.ForegroundRole and not logged.is_up:
                return translucent(THEME.colours.muted, 1)
        return super().data(index, role)


class AlarmTable(GridView):
    choice_changed = Signal()  # the alarms, or which of them are selected

    def __init__(self, log: AlarmLog, columns: Columns) -> None:
        self._alarm_cells = _AlarmCells()
        super().__init__(self._alarm_cells)
        self._log, self._headings, self._cells_of = log, list(columns), list(columns.values())
        self._text_column = self._headings.index(Message("Alarm"))
        self.setAccessibleName(str(Message("Alarms")))
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.selectionModel().selectionChanged.connect(self.choice_changed)

    @property
    def alarms(self) -> Sequence[LoggedAlarm]:
        return self._alarm_cells.alarms

    @property
    def selected(self) -> list[LoggedAlarm]:
        return [self.alarms[line] for line in self.selected_rows()]

    def show_alarms(self, alarms: Sequence[LoggedAlarm]) -> None:
        keys, place = {logged.alarm.key for logged in self.selected}, self.verticalScrollBar().value()
        self.clearSelection()
        self._alarm_cells.alarms = alarms
        self.show_cells(self._headings, len(alarms), self._cell)
        self.select(keys)
        self.verticalScrollBar().setValue(place)
        self.choice_changed.emit()

    def select(self, keys: Collection[str]) -> None:
        """The alarms with these keys, and no others."""
        lines = [line for line, logged in enumerate(self.alarms) if logged.alarm.key in keys]
        selection, flags = QItemSelection(), QItemSelectionModel.SelectionFlag
        for line in lines:
            selection.select(self.cells.index(line, 0), self.cells.index(line, len(self._headings) - 1))
        self.selectionModel().select(selection, flags.ClearAndSelect)
        if lines:
            self.selectionModel().setCurrentIndex(self.cells.index(lines[0], 0), flags.NoUpdate)

    def _cell(self, line: int, column: int) -> Cell:
        logged = self.alarms[line]
        if column == self._text_column:
            return self._log.text_of(logged.alarm)
        return self._cells_of[column](logged)

    def _share_width(self) -> None:
        """Only the long texts are cut, so that times and standings stay whole."""
        if widths := [min(width, WIDEST_COLUMN) for width in self._widths]:
            others = sum(widths) - widths[self._text_column]
            widths[self._text_column] = max(NARROWEST_TEXT, self.viewport().width() - others)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
