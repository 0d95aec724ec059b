"""Each style of the engine's series as a pyqtgraph item, and the colours of a chart's series."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPen

from engine.figures.types import Chart, Series
from navdiag_gui.plots.legend import LegendEntry
from navdiag_gui.theme import THEME, translucent
from navdiag_gui.widgets.basics import tooltip

MUTED_STYLES = ("faint", "guide", "band")  # drawn in grey, whatever colour they are given
SMOOTH_POINTS = 1500  # curves up to this size can afford thick, antialiased lines
SMOOTH_WIDTH = 1.8
CROWDED_POINTS = 800  # so many points are drawn smaller
BAR_WIDTH = 0.8  # as a share of the bars' spacing
BLOCK_HEIGHT = 0.7  # as a share of the categories' spacing
_SYMBOLS = ("o", "t", "s", "d", "t1", "p", "h")  # so that sets of points differ by more than colour
FAN_OPACITY = 0.25
# The shapes of `engine.condition.wording.SYMBOLS`, and their sizes in pixels. What is well is drawn small.
_STATE_SYMBOLS = {
    "danger": ("s", 8), "alert": ("t1", 10), "watch": ("d", 10), "no_signal": ("x", 9), "unrated": ("o", 4),
    "good": ("o", 4),
}  # fmt: skip


def pen(colour: QColor | str, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """pyqtgraph counts a pen's width in the screen's own pixels, which are hair-thin at 200%."""
    return pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio(), style=style)


def series_colours(chart: Chart) -> list[QColor]:
    """For each series: its class's colour; one of its own, if it must be told from others; or else a plain one."""
    has_several_named = sum(bool(series.name) for series in chart.series) > 1
    # Under markers that carry the classes' colours, a lone curve must not look like one of them.
    plain = THEME.colours.muted if any(marker.label for marker in chart.markers) else THEME.colours.accent
    # The first curve gets the second colour, which is the accent, even if a backdrop comes before it.
    has_backdrop = bool(chart.series) and chart.series[0].style in ("band", "faint")
    colours = []
    for index, series in enumerate(chart.series, 0 if has_backdrop else 1):
        if series.state:
            colours.append(THEME.of_state(series.state))
        elif series.slot is not None:
            colours.append(THEME.of_series(series.slot))
        elif series.label:
            colours.append(THEME.of_class(series.label))
        elif (has_several_named and series.name) or series.style == "nodes":
            colours.append(THEME.of_series(index))
        else:
            colours.append(QColor(plain))
    return colours


def legend_entry(series: Series, colour: QColor, item: pg.GraphicsObject) -> LegendEntry:
    """In the colour and the shape that `series_item` gave it."""
    if series.state:
        return LegendEntry(series.name, colour, item, _STATE_SYMBOLS[series.state][0])
    if series.style == "fan":
        return LegendEntry(series.name, translucent(colour, FAN_OPACITY), item)
    return LegendEntry(
        series.name, QColor(THEME.colours.muted) if series.style in MUTED_STYLES else colour, item
    )


def series_item(series: Series, colour: QColor, index: int, sideways: bool) -> pg.GraphicsObject:
    """`index` is the series' place in its chart, which picks a symbol. Bars lie `sideways` from the y axis."""
    x, y, muted = series.x, series.y, THEME.colours.muted
    match series.style:
        case "bars" if sideways:
            return pg.BarGraphItem(x0=0, y=y, width=x, height=BAR_WIDTH, brush=colour, pen=pg.mkPen(None))
        case "bars":
            spacing = np.abs(np.diff(x)).min() if len(x) > 1 else 1
            return pg.BarGraphItem(x=x, height=y, width=BAR_WIDTH * spacing, brush=colour, pen=pg.mkPen(None))
        case "points" if series.state:
            symbol, size = _STATE_SYMBOLS[series.state]
            return pg.ScatterPlotItem(x, y, size=size, symbol=symbol, pen=None, brush=colour)
        case "points":
            symbol, size = _SYMBOLS[index % len(_SYMBOLS)], 7 if len(x) < CROWDED_POINTS else 4
            return pg.ScatterPlotItem(
                x, y, size=size, symbol=symbol, pen=None, brush=translucent(colour, 0.75)
            )
        case "nodes":
            hover = (
                {"data": [tooltip(text) for text in series.texts], "hoverable": True} if series.texts else {}
            )
            return pg.ScatterPlotItem(
                x, y, size=9, pen=None, brush=colour, tip=lambda x, y, data: data, **hover
            )
        case "centres":
            return pg.ScatterPlotItem(x, y, size=15, symbol="star", pen=THEME.colours.text, brush=colour)
        case "blocks":  # the outline keeps the briefest in sight
            return pg.BarGraphItem(
                x0=x[::2], x1=x[1::2], y=y[::2], height=BLOCK_HEIGHT, brush=colour, pen=pen(colour)
            )
        case "band" | "fan":
            along, (low, high) = np.split(x, 2)[0], np.split(y, 2)
            is_known = np.isfinite(low)
            edges = [pg.PlotCurveItem(along[is_known], edge[is_known]) for edge in (low, high)]
            shade = translucent(muted, 0.35) if series.style == "band" else translucent(colour, FAN_OPACITY)
            return pg.FillBetweenItem(*edges, brush=shade)
        case "course":
            return pg.PlotCurveItem(x, y, pen=pen(colour, style=Qt.PenStyle.DashLine), antialias=True)
        case "guide":
            return pg.PlotCurveItem(x, y, pen=pen(muted, style=Qt.PenStyle.DashLine), connect="finite")
        case "faint":
            return pg.PlotCurveItem(x, y, pen=translucent(muted, 0.8), connect="finite")
    is_smooth = len(x) <= SMOOTH_POINTS and bool(series.name)
    if series.slot is not None:  # a trend, which is panned and must be quick to paint
        return pg.PlotCurveItem(x, y, pen=pen(colour), antialias=len(x) < CROWDED_POINTS, connect="finite")
    width = SMOOTH_WIDTH if is_smooth else 1
    return pg.PlotCurveItem(x, y, pen=pen(colour, width), antialias=is_smooth, connect="finite")
