"""Verdicts along the top of a plot."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from engine.figures.types import Stretch
from navdiag_gui.theme import THEME

STRIP_PIXELS = 18
NARROWEST_PIXELS = 2  # so that a brief stretch is still seen
NAMED_ABOVE_PIXELS = 14  # a narrower stretch has no room for a letter


class VerdictStrip(pg.GraphicsObject):
    """Coloured, named stretches along the top of a plot whose x axis is time."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__()
        self.stretches: Sequence[Stretch] = ()
        self._view = view
        self.setParentItem(view)
        self.setZValue(10)
        view.sigResized.connect(lambda: self.prepareGeometryChange())
        view.sigXRangeChanged.connect(lambda: self.update())

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self._view.width(), STRIP_PIXELS)

    def paint(self, painter: QPainter, *_: object) -> None:
        (left, right), width = self._view.viewRange()[0], self._view.width()
        painter.setPen(THEME.colours.on_accent)
        boxes = []
        for start, end, verdict in self.stretches:
            if end > left and start < right:
                x0, x1 = (
                    width * (edge - left) / (right - left) for edge in (max(start, left), min(end, right))
                )
                boxes.append((QRectF(x0, 0, max(NARROWEST_PIXELS, x1 - x0), STRIP_PIXELS), verdict))
        for box, verdict in sorted(boxes, key=lambda entry: -entry[0].width()):  # a brief fault stays on top
            painter.fillRect(box, THEME.of_class(verdict))
            if box.width() > NAMED_ABOVE_PIXELS:
                text = painter.fontMetrics().elidedText(
                    str(verdict), Qt.TextElideMode.ElideRight, int(box.width())
                )
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
