"""Tables that fetch only the cells on screen, so that a million rows scroll like ten."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from engine.core.formatting import cell_text
from engine.figures.types import Grid
from navdiag_gui.glossary import explained
from navdiag_gui.theme import THEME

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()
Role = Qt.ItemDataRole
WIDEST_COLUMN, NARROWEST_CUT = 420, 100
MEASURED_ROWS, LONG_CLASS = 40, "interface_down"  # a rare class may be in none of the rows that are measured


class CellModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[str] = ()
        self.rows = 0
        self.cell: Callable[[int, int], Any] = lambda row, column: None
        self.class_columns: Sequence[int] = ()  # their cells get the class's colour beside the text

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return self.rows

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == Role.DisplayRole else None
        if section >= len(self.columns):
            return None
        if role == Role.TextAlignmentRole and self.rows:
            return self.data(self.index(0, section), role)
        if role == Role.ToolTipRole and self.columns[section]:
            return explained(self.columns[section])
        return self.columns[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole, Role.DecorationRole):
            return None
        value = self.cell(index.row(), index.column())
        if role == Role.TextAlignmentRole:
            side = (
                Qt.AlignmentFlag.AlignRight if isinstance(value, int | float) else Qt.AlignmentFlag.AlignLeft
            )
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == Role.DecorationRole:
            return THEME.of_class(value) if value and index.column() in self.class_columns else None
        text = cell_text(value)[:500]
        return (
            text if role == Role.DisplayRole else explained(text) if text and isinstance(value, str) else None
        )


class GridView(QTableView):
    row_selected = Signal(int)
    row_opened = Signal(int)

    def __init__(self, model: CellModel | None = None) -> None:
        super().__init__()
        self.cells = model or CellModel()
        self.cells.setParent(self)
        self.setModel(self.cells)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(
            self.iconSize()
            .expandedTo(self.fontMetrics().size(0, "x"))
            .boundedTo(self.fontMetrics().size(0, "n"))
        )
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)
        self._widths: list[int] = []
        self.selectionModel().currentRowChanged.connect(self._row_changed)
        self.activated.connect(lambda index: self.row_opened.emit(index.row()))

    def show_cells(
        self,
        columns: Sequence[str],
        rows: int,
        cell: Callable[[int, int], Any],
        class_columns: Sequence[int] = (),
    ) -> None:
        cells = self.cells
        cells.beginResetModel()
        cells.columns, cells.rows, cells.cell, cells.class_columns = columns, rows, cell, class_columns
        cells.endResetModel()
        self.horizontalHeader().setVisible(any(columns))
        measure = self.fontMetrics().horizontalAdvance
        sampled = range(0, rows, 1 + rows * max(1, len(columns) // 10) // MEASURED_ROWS)

        def width_of(at: int) -> int:
            texts = [cell_text(cell(row, at))[:200] for row in sampled]
            if at in class_columns:
                texts += [LONG_CLASS] * (len(sampled) < rows)
            return 18 + max(
                measure(columns[at]), 16 * (at in class_columns) + max(map(measure, texts), default=0)
            )

        self._widths = [width_of(at) for at in range(len(columns))]
        self._share_width()

    def show_grid(self, grid: Grid) -> None:
        self.show_cells(
            grid.columns, len(grid.rows), lambda row, column: grid.rows[row][column], grid.class_columns
        )

    def selected_rows(self) -> list[int]:
        return sorted(
            {
                row
                for span in self.selectionModel().selection().toList()
                for row in range(span.top(), span.bottom() + 1)
            }
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        """Spare room is shared out. A shortfall comes off the widest columns, unless they would be unreadable."""
        widths, room = self._widths, self.viewport().width()
        if widths and sum(widths) < room:
            widths = [width + (room - sum(widths)) // len(widths) for width in widths]
        elif sum(min(width, NARROWEST_CUT) for width in widths) <= room:
            fitting = (cap for cap in range(room, 0, -4) if sum(min(own, cap) for own in widths) <= room)
            cap = next(fitting, NARROWEST_CUT)
            widths = [min(width, cap) for width in widths]
        else:
            widths = [min(width, WIDEST_COLUMN) for width in widths]
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width)

    def _row_changed(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_selected.emit(index.row())
