"""All that is written on a spectrum: its legend, cursors, a finding's markers and the frequencies of its peaks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QGuiApplication, QPainter, QPen

from engine.figures.analyser.labels import Box, Wanted, place, skyline
from navdiag_gui.plots.axes import LABEL_POINTS
from navdiag_gui.theme import THEME, translucent

DOT_RADIUS = 3.0  # pixels
TEXT_PADDING = 4
LINE_OPACITY = 0.55


@dataclass(frozen=True)
class Note:
    """A text, a line or both, at a position on the plot's own scales."""

    text: str
    colour: QColor
    position: float | None = None  # with None it is an entry of the legend
    level: float | None = None  # the text stands above this; with None it hangs from the top
    line: Qt.PenStyle | None = None  # from the top of the plot to its bottom
    has_dot: bool = False


class Annotations(pg.GraphicsObject):
    """It works in the view's pixels. Where there is no room for every text, the later ones are left out."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__()
        self._view = view
        self._font = QGuiApplication.font()
        self._font.setPointSize(LABEL_POINTS)
        self._metrics = QFontMetricsF(self._font)
        self.line_height = self._metrics.height()
        self.placed: list[tuple[Note, Box | None]] = []
        self.tops = np.empty(0)  # of the curves, in each column of pixels
        self.setParentItem(view)
        self.setZValue(10)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        view.sigResized.connect(lambda: self.prepareGeometryChange())

    def show_notes(self, notes: Sequence[Note], outlines: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        """`outlines` are the curves as they are drawn, which no text may cover."""
        width, height = max(1, int(self._view.width())), self._view.height()
        self.tops = skyline([(self._x(x), self._y(y)) for x, y in outlines], width, height)
        written = [note for note in notes if note.text]
        wanted, legend_end = [], float(width)
        for note in written:
            text_width = self._metrics.horizontalAdvance(note.text) + TEXT_PADDING
            if note.position is None:  # from right to left
                wanted.append(Wanted(legend_end - text_width / 2, text_width, hangs=True))
                legend_end -= text_width + 2 * TEXT_PADDING
            else:
                wanted.append(Wanted(float(self._x(note.position)), text_width, hangs=note.level is None))
        self.placed = list(zip(written, place(wanted, self.tops, self.line_height), strict=True))
        self.placed += [(note, None) for note in notes if not note.text]
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self._view.width(), self._view.height())

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setClipRect(self.boundingRect())
        painter.setFont(self._font)
        for note, box in self.placed:
            self._paint_lines(painter, note, box)
        for note, box in self.placed:
            if box:
                area = QRectF(*box)
                painter.fillRect(area, QColor(THEME.colours.panel))
                painter.setPen(note.colour)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, note.text)

    def _paint_lines(self, painter: QPainter, note: Note, box: Box | None) -> None:
        if note.position is None or not np.isfinite(note.position):
            return
        x, faint = float(self._x(note.position)), translucent(note.colour, LINE_OPACITY)
        if note.line:
            painter.setPen(QPen(faint, 1, note.line))
            painter.drawLine(QLineF(x, 0, x, self._view.height()))
        if note.level is None:
            return
        y = float(self._y(note.level))
        if box and not note.line:  # leads from the text to its peak
            painter.setPen(QPen(faint, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(x, box.top + box.height, x, y - DOT_RADIUS))
        if note.has_dot:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(note.colour)
            painter.drawEllipse(QPointF(x, y), DOT_RADIUS, DOT_RADIUS)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _x(self, positions: np.ndarray | float) -> np.ndarray:
        low, high = self._view.viewRange()[0]
        return np.asarray((positions - low) * self._view.width() / (high - low))

    def _y(self, levels: np.ndarray | float) -> np.ndarray:
        low, high = self._view.viewRange()[1]
        return np.asarray((high - levels) * self._view.height() / (high - low))
