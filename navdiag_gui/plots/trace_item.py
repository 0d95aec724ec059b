"""A waveform's trace as a pyqtgraph item."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from engine.figures.trace import Trace
from navdiag_gui.theme import THEME

DOTTED_BELOW = 150  # with fewer samples than this in view, each gets a dot
DOT_PIXELS = 5
BOUNDS_MARGIN = 0.1  # as a share of the trace's height, so that the dots at its extremes are not clipped


class TraceItem(pg.GraphicsObject):
    """Draws an outline as one upright line for each pixel, which is far faster than a zigzag path."""

    def __init__(self) -> None:
        super().__init__()
        self.trace: Trace | None = None
        self._bounds = QRectF()
        self._lines = pg.Qt.internals.PrimitiveArray(pg.QtCore.QLineF, 4)
        self._dots = QPolygonF()

    def set_trace(self, trace: Trace | None) -> None:
        self.prepareGeometryChange()
        self.trace, self._bounds = trace, QRectF()
        self._lines.resize(0)
        self._dots = QPolygonF()
        if trace is not None and trace.limits:
            segments = trace.segments()
            self._lines.resize(len(segments))
            self._lines.ndarray()[:] = segments
            low, high = trace.limits
            margin = BOUNDS_MARGIN * (high - low)
            self._bounds = QRectF(
                QPointF(trace.time_s[0], low - margin), QPointF(trace.time_s[-1], high + margin)
            )
            if trace.is_samples and len(trace.low) < DOTTED_BELOW:
                samples = zip(trace.time_s, trace.low, strict=True)
                self._dots = QPolygonF(
                    [QPointF(time_s, value) for time_s, value in samples if np.isfinite(value)]
                )
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setPen(pg.mkPen(THEME.colours.accent))
        painter.drawLines(*self._lines.drawargs())
        painter.setPen(pg.mkPen(THEME.colours.accent, width=DOT_PIXELS))
        painter.drawPoints(self._dots)
