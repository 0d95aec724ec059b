"""A themed pyqtgraph plot that draws the engine's charts and heat maps."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from engine.core.formatting import number_text, quantity
from engine.figures.types import Axis, Chart, HeatMap, Marker
from navdiag_gui.plots.series import pen, series_item
from navdiag_gui.plots.verdict_strip import VerdictStrip
from navdiag_gui.theme import THEME, translucent

pg.setConfigOptions(imageAxisOrder="row-major")
LONGEST_NAME = 26
MARGINS = (0, 6, 10, 3)
LEGEND_INSIDE = 6  # a longer legend would hide the data, and stands beside it
_SI_UNITS = ("Hz", "s", "V")


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 9]}…{text[-8:]}"


class _Swatch(pg.ItemSample):
    """A legend entry's colour, as a small square that keeps the rows close."""

    def __init__(self, item: Any) -> None:
        super().__init__(item)
        self.setFixedWidth(12)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.fillRect(QRectF(2, 6, 9, 9), self.item.colour)


class Canvas(pg.PlotWidget):
    hovered = Signal(float, float)
    clicked = Signal(float, float)

    def __init__(self, view_box: pg.ViewBox | None = None) -> None:
        super().__init__(enableMenu=False, viewBox=view_box)
        self.plot_item, self.view = self.getPlotItem(), self.getViewBox()
        self.plot_item.hideButtons()
        self.plot_item.layout.setContentsMargins(*MARGINS)
        self.setMinimumSize(120, 70)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.scene().sigMouseMoved.connect(self._moved)
        self.scene().sigMouseClicked.connect(self._clicked)
        self._legend: Any = None
        self._colour_bar: Any = None
        self._home: tuple[Axis, Axis] | None = None
        self.strip = VerdictStrip(self.view)
        self.restyle()

    def restyle(self) -> None:
        self._colours = THEME.colours
        self.setBackground(self._colours.panel)
        for side in ("left", "bottom"):
            _style_axis(self.plot_item.getAxis(side))

    def set_axes(self, x: Axis, y: Axis) -> None:
        for side, axis in (("bottom", x), ("left", y)):
            item = self.plot_item.getAxis(side)
            scaled = axis.unit in _SI_UNITS
            item.enableAutoSIPrefix(scaled)
            item.setLabel(
                html.escape(axis.name if scaled else axis.title),
                axis.unit if scaled else None,
                siPrefixEnableRanges=((0.0, 0.05), (5e4, np.inf)),
            )
            item.setScale(1.0)
            item.autoSIPrefixScale = item.autoSIPrefixScale if scaled else 1.0
            item.setTicks([[], list(enumerate(map(shortened, axis.ticks)))][::-1] if axis.ticks else None)
            item.setStyle(hideOverlappingLabels=bool(axis.ticks) or side == "bottom")

    def go_home(self) -> None:
        """Back to the figure's own limits, or to all of its data."""
        for index, axis in enumerate(self._home or ()):
            if axis.limits:
                (self.view.setXRange, self.view.setYRange)[index](*axis.limits, padding=self._padding)
            else:
                self.view.enableAutoRange(index)

    def draw(self, figure: Chart | HeatMap, *, keep_view: bool = False) -> None:
        self.plot_item.clear()
        if self._legend is not None:
            self._legend.scene().removeItem(self._legend)
            self._legend = None
            self.plot_item.layout.setContentsMargins(*MARGINS)
        if self._colours is not THEME.colours:
            self.restyle()
        if self._home != (figure.x, figure.y):  # an axis is slow to lay out again
            self.set_axes(figure.x, figure.y)
        self.strip.stretches = figure.stretches
        is_chart = isinstance(figure, Chart)
        self._home, self._padding = (figure.x, figure.y), 0.02 * is_chart
        self.view.setDefaultPadding(0.03 * is_chart)
        self.plot_item.showGrid(is_chart and not figure.x.ticks, is_chart and not figure.y.ticks, 0.12)
        if isinstance(figure, Chart):
            self._draw_chart(figure)
        else:
            self._draw_heat_map(figure)
        if self._colour_bar is not None:
            self._colour_bar.setVisible(not is_chart)
        if not keep_view:
            self.go_home()

    def add_marker(self, marker: Marker, level: int = 0) -> None:
        colour = THEME.of_class(marker.label) if marker.label else QColor(THEME.colours.muted)
        style = Qt.PenStyle.DotLine if marker.minor else Qt.PenStyle.DashLine
        line = pg.InfiniteLine(
            marker.x, pen=pen(translucent(colour, 0.6 if marker.minor else 1), style=style)
        )
        line.setZValue(-1)
        if marker.text:
            text = pg.InfLineLabel(line, position=1.0, anchors=[(0, -level), (0, -level)], color=colour)
            text.format = marker.text.replace("{", "{{").replace("}", "}}")
            text.valueChanged()
        self.plot_item.addItem(line, ignoreBounds=True)

    def _draw_chart(self, chart: Chart) -> None:
        named = [series for series in chart.series if series.name]
        if chart.legend and (len(named) > 1 or (named and named[0].label)):
            self._add_legend(len(named), chart.legend)
        # Under markers that carry the classes' colours, a lone curve must not look like one of them.
        neutral = (
            THEME.colours.muted if any(marker.label for marker in chart.markers) else THEME.colours.accent
        )
        for index, series in enumerate(chart.series):
            plain = (len(named) < 2 or not series.name) and series.style != "nodes"
            colour = (
                QColor(neutral)
                if plain
                else THEME.of_series(index + (chart.series[0].style not in ("band", "faint")))
            )
            colour = THEME.of_class(series.label) if series.label else colour
            item = series_item(series, colour, index, bool(chart.y.ticks))
            item.colour = (
                QColor(THEME.colours.muted) if series.style in ("faint", "guide", "band") else colour
            )
            self.plot_item.addItem(item)
            if self._legend is not None and series.name:
                self._legend.addItem(
                    item, html.escape(series.name if len(named) < 6 else shortened(series.name))
                )
        if self._legend is not None:  # left to itself, it grows with the square of its entries
            self._legend.resize(self._legend.layout.effectiveSizeHint(Qt.SizeHint.PreferredSize))
        if self._legend is not None and (len(named) > LEGEND_INSIDE or chart.legend == "beside"):
            self._legend.setParentItem(self.plot_item)
            self._legend.anchor((1, 0), (1, 0))
            self.plot_item.layout.setContentsMargins(
                MARGINS[0], MARGINS[1], self._legend.width() + 4, MARGINS[3]
            )
        low, high = chart.x.limits or (0, max((marker.x for marker in chart.markers), default=1))
        level, before = 0, -np.inf
        for marker in sorted(chart.markers, key=lambda marker: marker.x):
            if marker.text:  # labels that would collide go on lower lines
                level, before = (level + 1) % 3 if marker.x - before < 0.09 * (high - low) else 0, marker.x
            self.add_marker(marker, level)

    def _add_legend(self, entries: int, place: str) -> None:
        self._legend = pg.LegendItem(
            labelTextColor=THEME.colours.text,
            brush=translucent(THEME.colours.panel, 0.8),
            verSpacing=-7,
            colCount=1 + (entries - 1) // 18,
            labelTextSize="8pt",
        )
        self._legend.setParentItem(self.view)
        self._legend.sampleType = _Swatch
        corner = int("right" in place), int("bottom" in place)
        self._legend.anchor(corner, corner)

    def _draw_heat_map(self, figure: HeatMap) -> None:
        rows, columns = figure.values.shape
        (left, right), (bottom, top) = figure.x.extent(columns), figure.y.extent(rows)
        finite = figure.values[np.isfinite(figure.values)] if figure.z.limits is None else np.empty(0)
        low, high = figure.z.limits or (finite.min(initial=np.inf), finite.max(initial=-np.inf))
        levels = (low, high) if low < high else (0, 1)
        image = pg.ImageItem(figure.values, levels=levels, autoDownsample=True)
        image.setRect(QRectF(left, bottom, right - left, top - bottom))
        self.plot_item.addItem(image)
        if self._colour_bar is None:
            self._colour_bar = pg.ColorBarItem(
                width=10, colorMap="viridis", interactive=False, colorMapMenu=False
            )
            self.plot_item.layout.addItem(self._colour_bar, 2, 5)
            self.plot_item.layout.setColumnFixedWidth(4, 5)
        self._colour_bar.setImageItem(image)
        self._colour_bar.setLevels(levels)
        self._colour_bar.axis.setWidth(46)
        self._colour_bar.axis.enableAutoSIPrefix(False)
        self._colour_bar.axis.setLabel(html.escape(figure.z.title))
        _style_axis(self._colour_bar.axis)

    def _moved(self, position: QPointF) -> None:
        if self.view.sceneBoundingRect().contains(position):
            point = self.view.mapSceneToView(position)
            self.hovered.emit(point.x(), point.y())

    def _clicked(self, event: Any) -> None:
        point = self.view.mapSceneToView(event.scenePos())
        if event.double():
            self.go_home()
        elif self.view.sceneBoundingRect().contains(event.scenePos()):
            self.clicked.emit(point.x(), point.y())


def _style_axis(axis: pg.AxisItem) -> None:
    axis.setPen(THEME.colours.disabled)
    axis.setTextPen(THEME.colours.muted)
    axis.setStyle(maxTickLevel=1)
    small = axis.label.font()
    small.setPointSize(8)
    axis.label.setFont(small)


def axis_text(axis: Axis, value: float, digits: int = 6) -> str:
    """A position on an axis, in words."""
    if axis.ticks:
        return axis.ticks[int(np.clip(round(value), 0, len(axis.ticks) - 1))]
    if axis.unit in ("Hz", "s"):
        return quantity(value, axis.unit, digits)
    return f"{number_text(value)} {axis.unit}".strip()
