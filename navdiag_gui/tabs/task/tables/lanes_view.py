"""A log's lanes, with a mark on what is chosen. A drag with Shift, or in selecting mode, chooses rows."""

import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseDragEvent
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtWidgets import QGraphicsRectItem

from engine.messages import Message
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.plots.series import pen
from navdiag_gui.theme import THEME, translucent
from navdiag_gui.widgets.basics import button

MARK_HEIGHT = 0.9  # in lanes
CLICK_REACH = 8  # pixels


class LaneDragging(pg.ViewBox):
    """Dragging pans. With Shift, or while `selecting`, it selects along the lane in which it began."""

    dragged = Signal(float, float, float, bool)  # from, to, the lane, and whether the button was released
    selecting = False

    def mouseDragEvent(self, event: MouseDragEvent, axis: int | None = None) -> None:
        if not (self.selecting or event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        start, end = self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())
        self.dragged.emit(start.x(), end.x(), start.y(), event.isFinish())


class LanesView(FigureView):
    stretch_chosen = Signal(float, float, float)  # from, to, and the lane

    def __init__(self) -> None:
        self.view = LaneDragging(enableMenu=False)
        super().__init__(Message("Timeline"), self.view)
        self.view.setMouseEnabled(x=True, y=False)
        self.select_button = button(
            Message("Select rows"),
            self._follow_button,
            Message("Drag along a lane, and then name the rows. Shift does the same."),
        )
        self.select_button.setCheckable(True)
        self.header.insertWidget(1, self.select_button)
        self._mark = QGraphicsRectItem()
        self._mark.hide()
        self.view.addItem(self._mark, ignoreBounds=True)
        self.view.dragged.connect(self._drag)

    @property
    def click_reach(self) -> float:
        """How far from an incident a click may land, along the axis."""
        return float(CLICK_REACH * self.view.viewPixelSize()[0])

    def mark(self, start: float, end: float, lane: float) -> None:
        self._mark.setRect(
            QRectF(min(start, end), round(lane) - MARK_HEIGHT / 2, abs(end - start), MARK_HEIGHT)
        )
        self._mark.setPen(pen(THEME.colours.text, 2))
        self._mark.setBrush(translucent(THEME.colours.text, 0.15))
        self._mark.setZValue(1)
        self._mark.show()

    def unmark(self) -> None:
        self._mark.hide()

    def _follow_button(self) -> None:
        self.view.selecting = self.select_button.isChecked()

    def _drag(self, start: float, end: float, lane: float, is_released: bool) -> None:
        self.mark(start, end, lane)
        if is_released:
            self.stretch_chosen.emit(start, end, lane)
