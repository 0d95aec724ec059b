"""A panel for any of the engine's figures, and a page of several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from engine.figures.types import Chart, Figure, Grid, HeatMap
from navdiag_gui.plots.axes import axis_text
from navdiag_gui.plots.canvas import Canvas
from navdiag_gui.plots.panel import Panel
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.grid_view import GridView

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class FigureView(Panel):
    """A chart or a heat map goes on its `canvas`, and a grid in its `table`."""

    clicked = Signal(float, float)
    redrawn = Signal()  # the canvas was cleared, so anything added to it must be added again

    def __init__(self, title: str = "", view_box: pg.ViewBox | None = None) -> None:
        """`view_box` takes the place of the canvas's own, for a chart that is dragged in another way."""
        super().__init__(title)
        self._view_box = view_box
        self._figure: Figure | None = None
        self._canvas: Canvas | None = None
        self._drawn = True
        self._keeps_view = False  # whether the next drawing leaves the user's zoom as it is
        self._cell = 0, 0  # the column and the row of a heat map that the arrows move on from
        self.table = GridView()
        self.clicked.connect(self._remember_cell)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.table)
        self.add_body(self._stack)
        THEME.changed.connect(self._redraw)

    @property
    def canvas(self) -> Canvas:
        """Made on first use, because many views only ever show a table."""
        if self._canvas is None:
            self._canvas = Canvas(self._view_box)
            self._canvas.hovered.connect(self._show_position)
            self._canvas.clicked.connect(self.clicked)
            self._stack.addWidget(self._canvas)
        return self._canvas

    @property
    def is_zoomed(self) -> bool:
        """Whether the user has moved the view since it was last at home."""
        return self._canvas is not None and self._canvas.is_zoomed

    def add_page(self, page: QWidget) -> None:
        """Something else that can stand where the figure does. See `show_page`."""
        self._stack.addWidget(page)

    def show_page(self, page: QWidget) -> None:
        """Until the next figure is shown."""
        self._figure, self._drawn = None, True
        self.readout.clear()
        self._stack.setCurrentWidget(page)

    def figure(self) -> Figure | None:
        return self._figure

    def show_figure(self, figure: Figure | None, *, keep_view: bool = False) -> None:
        """None empties the view. With `keep_view`, the zoom stays. The drawing waits until the view is showing."""
        self._figure, self._drawn = figure, False
        self._keeps_view &= keep_view
        self.readout.clear()
        if figure:
            self.title.setText(figure.title)
        has_cells = isinstance(figure, HeatMap) and figure.x.ticks and figure.y.ticks
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if has_cells else Qt.FocusPolicy.NoFocus)
        if self.isVisible() or not isinstance(figure, Chart | HeatMap):
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._drawn:
            self._draw()
        super().showEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows pick a heat map's cells, as clicks do."""
        step = ARROWS.get(Qt.Key(event.key()))
        if step and isinstance(self._figure, HeatMap) and self._figure.y.ticks:
            rows, columns = self._figure.values.shape
            x, y = np.clip(np.add(self._cell, step), 0, (columns - 1, rows - 1))
            self._show_position(x, y)
            self.clicked.emit(x, y)
        else:
            super().keyPressEvent(event)

    def _remember_cell(self, x: float, y: float) -> None:
        self._cell = round(x), round(y)

    def _draw(self) -> None:
        figure, self._drawn = self._figure, True
        if isinstance(figure, Chart | HeatMap):
            self.canvas.draw(figure, keep_view=self._keeps_view)
            self._keeps_view = True
            self._stack.setCurrentWidget(self.canvas)
            self.redrawn.emit()
        else:
            self.table.show_grid(figure or Grid("", (), ()))
            self._stack.setCurrentWidget(self.table)

    def _redraw(self) -> None:
        if self._figure:
            self.show_figure(self._figure, keep_view=True)

    def _show_position(self, x: float, y: float) -> None:
        """In the readout: a heat map's value there, the nearest point of a lone curve, or just the position."""
        figure = self._figure
        if isinstance(figure, HeatMap):
            rows, columns = figure.values.shape
            row = np.abs(figure.y.centres(rows) - y).argmin()
            column = np.abs(figure.x.centres(columns) - x).argmin()
            value = figure.values[row, column]
            self.readout.setText(
                f"{axis_text(figure.x, x)}, {axis_text(figure.y, y)}: {axis_text(figure.z, value)}"
            )
        elif isinstance(figure, Chart):
            if len(figure.series) == 1 and figure.series[0].style == "line" and len(figure.series[0].x):
                nearest = np.abs(figure.series[0].x - x).argmin()
                x, y = figure.series[0].x[nearest], figure.series[0].y[nearest]
            self.readout.setText(f"{axis_text(figure.x, x)}, {axis_text(figure.y, y)}")


class FigureBoard(QWidget):
    """Figures in rows of two."""

    clicked = Signal(object, float, float)  # the figure, and the place in it
    row_opened = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._layout = QGridLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.views: list[FigureView] = []

    def show_figures(self, figures: Sequence[Figure]) -> None:
        while len(self.views) < len(figures):
            view = FigureView()
            view.clicked.connect(lambda x, y, view=view: self.clicked.emit(view.figure(), x, y))
            view.table.row_opened.connect(self.row_opened)
            self.views.append(view)
        # One or two figures that start with a table each get the whole width.
        columns = 1 if 0 < len(figures) <= 2 and isinstance(figures[0], Grid) else 2
        for index, view in enumerate(self.views):
            is_used = index < len(figures)
            self._layout.removeWidget(view)
            view.show_figure(figures[index] if is_used else None)
            if is_used:
                self._layout.addWidget(view, *_place(index, figures, columns))
            view.setVisible(is_used)
        for index in range(len(self.views) + 1):  # only the rows and columns in use get any room
            self._layout.setRowStretch(index, int(index * columns < len(figures)))
            self._layout.setColumnStretch(index, int(index < columns))


class _Place(NamedTuple):
    """In the order that `QGridLayout.addWidget` takes."""

    row: int
    column: int
    rows: int = 1
    columns: int = 1


def _place(index: int, figures: Sequence[Figure], columns: int) -> _Place:
    """Where the figure at `index` goes on a board of so many columns."""
    if len(figures) == 3 and isinstance(figures[0], HeatMap):  # a matrix needs the whole height
        return _Place(0, 0, rows=2) if index == 0 else _Place(index - 1, 1)
    row, column = divmod(index, columns)
    is_alone_in_row = index == len(figures) - 1 and column == 0
    return _Place(row, column, columns=columns if is_alone_in_row else 1)
