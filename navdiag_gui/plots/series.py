"""Each style of the engine's series as a pyqtgraph item."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPen

from engine.figures.types import Series
from navdiag_gui.theme import THEME, translucent
from navdiag_gui.widgets.basics import tooltip

SMOOTH_POINTS = 1500  # curves up to this size can afford thick, antialiased lines
_SYMBOLS = ("o", "t", "s", "d", "t1", "p", "h")


def pen(colour: QColor | str, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """pyqtgraph counts a pen's width in the screen's own pixels, which are hair-thin at 200%."""
    return pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio(), style=style)


def series_item(series: Series, colour: QColor, index: int, sideways: bool) -> Any:
    x, y, muted = series.x, series.y, THEME.colours.muted
    match series.style:
        case "bars" if sideways:
            return pg.BarGraphItem(x0=0, y=y, width=x, height=0.8, brush=colour, pen=pg.mkPen(None))
        case "bars":
            spacing = np.abs(np.diff(x)).min() if len(x) > 1 else 1
            return pg.BarGraphItem(x=x, height=y, width=0.8 * spacing, brush=colour, pen=pg.mkPen(None))
        case "points":
            symbol, brush = _SYMBOLS[index % len(_SYMBOLS)], translucent(colour, 0.75)
            return pg.ScatterPlotItem(
                x, y, size=7 if len(x) < 800 else 4, symbol=symbol, pen=None, brush=brush
            )
        case "nodes":
            names = {"data": series.texts, "hoverable": True} if series.texts else {}
            return pg.ScatterPlotItem(
                x, y, size=9, pen=None, brush=colour, tip=lambda x, y, data: tooltip(data), **names
            )
        case "centres":
            return pg.ScatterPlotItem(x, y, size=15, symbol="star", pen=THEME.colours.text, brush=colour)
        case "ticks":
            ends = np.column_stack([y - 0.35, y + 0.35]).ravel()
            return pg.PlotCurveItem(np.repeat(x, 2), ends, pen=pen(colour), connect="pairs")
        case "band":
            along, (low, high) = np.split(x, 2)[0], np.split(y, 2)
            edges = [
                pg.PlotCurveItem(along[np.isfinite(low)], edge[np.isfinite(low)]) for edge in (low, high)
            ]
            return pg.FillBetweenItem(*edges, brush=translucent(muted, 0.35))
        case "guide":
            return pg.PlotCurveItem(x, y, pen=pen(muted, style=Qt.PenStyle.DashLine), connect="finite")
        case "faint":
            return pg.PlotCurveItem(x, y, pen=translucent(muted, 0.8), connect="finite")
    smooth = len(x) <= SMOOTH_POINTS and bool(series.name)
    return pg.PlotCurveItem(x, y, pen=pen(colour, 1.8 if smooth else 1), antialias=smooth, connect="finite")
