"""A waveform's trace as a pyqtgraph item."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF
from PySide6.QtWidgets import QLabel

from engine.data.quadrature import PART_NAMES
from engine.figures.trace import Trace
from navdiag_gui.theme import THEME

DOTTED_BELOW = 150  # with fewer samples than this in view, each gets a dot
DOT_PIXELS = 5
BOUNDS_MARGIN = 0.1  # as a share of the trace's height, so that the dots at its extremes are not clipped


def trace_colour(*, is_quadrature: bool = False) -> str:
    return THEME.colours.muted if is_quadrature else THEME.colours.accent


class TraceItem(pg.GraphicsObject):
    """Draws an outline as one upright line for each pixel, which is far faster than a zigzag path."""

    def __init__(self, *, is_quadrature: bool = False) -> None:
        super().__init__()
        self._is_quadrature = is_quadrature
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
        colour = trace_colour(is_quadrature=self._is_quadrature)
        painter.setPen(pg.mkPen(colour))
        painter.drawLines(*self._lines.drawargs())
        painter.setPen(pg.mkPen(colour, width=DOT_PIXELS))
        # In pixels: Qt draws a point as a short line, which a close zoom would stretch across the plot.
        dots = painter.transform().map(self._dots)
        painter.resetTransform()
        painter.drawPoints(dots)


class TraceLayers:
    """A trace in a view. Where it shows samples of I and Q, Q has a colour of its own, and a key tells which."""

    def __init__(self, view: pg.ViewBox) -> None:
        self._first, self._quadrature = TraceItem(), TraceItem(is_quadrature=True)
        self.key = QLabel()  # for the panel's header, where it hides no sample
        for item in (self._quadrature, self._first):
            view.addItem(item, ignoreBounds=True)

    @property
    def trace(self) -> Trace | None:
        return self._first.trace

    def set_trace(self, trace: Trace | None) -> None:
        quadrature = trace.quadrature if trace else None
        self._first.set_trace(trace)
        self._quadrature.set_trace(quadrature)
        self.restyle()

    def restyle(self) -> None:
        colours = zip(PART_NAMES, (trace_colour(), trace_colour(is_quadrature=True)), strict=True)
        entries = [f'<b style="color: {colour}">━ {name}</b>' for name, colour in colours]
        self.key.setText("&emsp;".join(entries) if self._quadrature.trace else "")
