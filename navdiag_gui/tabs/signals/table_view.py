"""A table's rows, with a summary and plots of each column."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.condition.state import State
from engine.figures.types import Figure
from engine.messages import Message
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.figure_view import FigureBoard, FigureView
from navdiag_gui.widgets.basics import Card, column, split
from navdiag_gui.widgets.grid_view import GridView

if TYPE_CHECKING:
    from engine.data.table import Log


def show_rows(view: GridView, table: "Log") -> None:
    """All of the table's rows, with their numbers."""
    view.verticalHeader().show()
    view.show_cells(table.frame.columns, table.frame.height, table.cell)


class TableView(QWidget):
    """A click on a column, in the rows or in the summary, plots it."""

    def __init__(self) -> None:
        super().__init__()
        self._table: Log | None = None
        self.rows, self.summary, self.plots = GridView(), FigureView(Message("Columns")), FigureBoard()
        self._summaries, self._pictures = Lane(self), Lane(self)
        below = split((self.summary, 2), (self.plots, 3), name="table-columns")
        self.setLayout(
            column(split((Card(column(self.rows, margin=4)), 1), (below, 1), vertical=True, name="table"))
        )
        self.summary.table.row_selected.connect(self._plot)
        self.rows.horizontalHeader().sectionPressed.connect(self.summary.table.selectRow)
        self.rows.clicked.connect(lambda index: self.summary.table.selectRow(index.column()))

    def show_table(self, table: "Log") -> None:
        from engine.figures.tables import summary_grid

        self._table = table
        self._pictures.cancel()
        show_rows(self.rows, table)
        self.summary.show_figure(None)
        self.plots.show_figures(())
        self._summaries.run(lambda progress: summary_grid(table, progress), self._show_summary)

    def mark_row(self, number: int, state: State) -> None:
        """Select and colour the row at which an alarm was raised, counted from 1, and bring it into view."""
        cells = self.rows.cells
        if 1 <= number <= cells.rows:
            cells.row_states = [state if line == number else None for line in range(1, cells.rows + 1)]
            self.rows.selectRow(number - 1)
            # A view that has only just been shown has yet to be given its height.
            QTimer.singleShot(0, self, self._centre_current_row)

    def _centre_current_row(self) -> None:
        self.rows.scrollTo(self.rows.currentIndex(), GridView.ScrollHint.PositionAtCenter)

    def _show_summary(self, grid: Figure) -> None:
        assert self._table
        self.summary.show_figure(grid)
        types = [self._table.type_of(name) for name in self._table.frame.columns]
        self.summary.table.selectRow(types.index("number") if "number" in types else 0)

    def _plot(self, index: int) -> None:
        from engine.figures.tables import column_charts

        if table := self._table:
            self._pictures.run(
                lambda _: column_charts(table, table.frame.columns[index]), self.plots.show_figures
            )
