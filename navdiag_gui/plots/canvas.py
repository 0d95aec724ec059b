"""A themed pyqtgraph plot that draws the engine's charts and heat maps."""

import html
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor

from engine.figures.logarithmic import on_scale
from engine.figures.types import Axis, Chart, HeatMap, Marker
from navdiag_gui.plots.axes import ScaleItem, label_axis, style_axis
from navdiag_gui.plots.legend import Legend
from navdiag_gui.plots.overlays import (
    BEHIND_THE_DATA,
    back_with_panel,
    level_item,
    span_item,
    stack_texts,
    write_on,
)
from navdiag_gui.plots.series import legend_entry, pen, series_colours, series_item
from navdiag_gui.plots.verdict_strip import VerdictStrip
from navdiag_gui.theme import THEME, translucent

pg.setConfigOptions(imageAxisOrder="row-major")

# A chart leaves this share of its range free around its data. A heat map fills its plot.
LIMITS_PADDING = 0.02
DATA_PADDING = 0.03
GRID_OPACITY = 0.12
MINOR_MARKER_OPACITY = 0.6
NOTE_TEXT_WIDTH = 0.5  # as a share of a calendar; the texts of closer notes would collide
NOTE_TEXT_LINES = 4  # the onset, and the notes that have words
DEPTH_STEP = 0.001  # each marker lies so much behind the texts of those to its left
# In pixels:
RIGHT_MARGIN = 10
LEGEND_GAP = 4
COLOUR_BAR_MARGIN = 73  # the right margin that lines a plot up with a heat map and its colour bar


class Canvas(pg.PlotWidget):
    """`hovered` and `clicked` give the mouse's place in the figure's own units. A double click undoes the zoom."""

    hovered = Signal(float, float)
    clicked = Signal(float, float)
    went_home = Signal()  # by a double click

    def __init__(self, view_box: pg.ViewBox | None = None) -> None:
        scales = {side: ScaleItem(side) for side in ("left", "bottom")}
        super().__init__(enableMenu=False, viewBox=view_box, axisItems=scales)
        self.plot_item, self.view = self.getPlotItem(), self.getViewBox()
        self.plot_item.hideButtons()
        self.set_right_margin(RIGHT_MARGIN)
        self.setMinimumSize(120, 70)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.scene().sigMouseMoved.connect(self._moved)
        self.scene().sigMouseClicked.connect(self._clicked)
        self._legend: Legend | None = None
        self._colour_bar: pg.ColorBarItem | None = None
        self._axes: tuple[Axis, Axis] | None = None  # of the figure that is drawn
        self._padding = 0.0
        self._marker_texts: list[pg.InfLineLabel] = []
        self.view.sigResized.connect(self._stack_marker_texts)
        self.view.sigXRangeChanged.connect(self._stack_marker_texts)
        self.is_zoomed = False  # by the user, since it was last at home
        self.view.sigRangeChangedManually.connect(lambda _: setattr(self, "is_zoomed", True))
        self.strip = VerdictStrip(self.view)
        self.restyle()

    def restyle(self) -> None:
        """Take the present theme's colours for the background and the axes."""
        self._colours = THEME.colours
        self.setBackground(self._colours.panel)
        for side in ("left", "bottom"):
            style_axis(self.plot_item.getAxis(side))

    def set_right_margin(self, pixels: float) -> None:
        self.right_margin = pixels
        self.plot_item.layout.setContentsMargins(0, 6, pixels, 3)

    def set_axes(self, x: Axis, y: Axis) -> None:
        label_axis(self.plot_item.getAxis("bottom"), x)
        label_axis(self.plot_item.getAxis("left"), y)

    def go_home(self) -> None:
        """Back to the figure's own limits, or to all of its data."""
        self.is_zoomed = False
        if self._axes is None:
            return
        x, y = self._axes
        for axis, name, set_range in ((x, "x", self.view.setXRange), (y, "y", self.view.setYRange)):
            if axis.limits:
                set_range(*on_scale(axis, np.array(axis.limits)), padding=self._padding)
            else:
                self.view.enableAutoRange(name)

    def draw(self, figure: Chart | HeatMap, *, keep_view: bool = False) -> None:
        """In place of whatever was drawn. With `keep_view`, the user's zoom stays as it is."""
        self._clear()
        if self._colours is not THEME.colours:
            self.restyle()
        if self._axes != (figure.x, figure.y):  # an axis is slow to lay out again
            self.set_axes(figure.x, figure.y)
        self._axes = figure.x, figure.y
        self.strip.stretches = figure.stretches
        if isinstance(figure, Chart):
            self._draw_chart(figure)
        else:
            self._draw_heat_map(figure)
        if self._colour_bar is not None:
            self._colour_bar.setVisible(isinstance(figure, HeatMap))
        if not keep_view:
            self.go_home()

    def add_marker(self, marker: Marker, level: int = 0) -> None:
        """On a calendar, its text is written `level` lines below the top. Elsewhere it finds a free line."""
        colour = marker_colour(marker)
        if marker.minor:
            line_pen = pen(translucent(colour, MINOR_MARKER_OPACITY), style=Qt.PenStyle.DotLine)
        else:
            line_pen = pen(colour, style=Qt.PenStyle.DashLine)
        line = pg.InfiniteLine(marker.x, pen=line_pen)
        line.setZValue(-1 - len(self._marker_texts) * DEPTH_STEP)
        if marker.text:
            # A note is long, so in the right half of a calendar it is written leftwards.
            turns = int(self._axes is not None and self._axes[0].is_calendar)
            written = write_on(line, marker.text, colour, 1.0, [(0, -level), (turns, -level)])
            if not turns:
                back_with_panel(written)
                self._marker_texts.append(written)
        self.plot_item.addItem(line, ignoreBounds=True)
        if marker.text:
            self._stack_marker_texts()

    def _stack_marker_texts(self) -> None:
        stack_texts(self._marker_texts, self.view)

    def _clear(self) -> None:
        self._marker_texts = []
        self.plot_item.clear()
        if self._legend is not None:
            self._legend.scene().removeItem(self._legend)
            self._legend = None
            self.set_right_margin(RIGHT_MARGIN)

    def _draw_chart(self, chart: Chart) -> None:
        self._padding = LIMITS_PADDING
        self.view.setDefaultPadding(DATA_PADDING)
        self.plot_item.showGrid(not chart.x.ticks, not chart.y.ticks, GRID_OPACITY)
        entries = []
        for index, (series, colour) in enumerate(zip(chart.series, series_colours(chart), strict=True)):
            scaled = replace(series, y=on_scale(chart.y, series.y))
            item = series_item(scaled, colour, index, sideways=bool(chart.y.ticks))
            self.plot_item.addItem(item)
            if series.name:
                entries.append(legend_entry(series, colour, item))
        names_a_class = any(series.name and series.label for series in chart.series)
        if chart.legend and (len(entries) > 1 or names_a_class):
            self._legend = Legend(self.plot_item, entries, chart.legend)
            if self._legend.is_beside:
                self.set_right_margin(self._legend.width() + LEGEND_GAP)
        self._draw_markers(chart)
        for span in chart.spans:
            self.plot_item.addItem(span_item(span), ignoreBounds=True)
        for order, level in enumerate(chart.levels):
            (y,) = on_scale(chart.y, np.array([level.y]))
            self.plot_item.addItem(level_item(level, y, order), ignoreBounds=True)

    def _draw_markers(self, chart: Chart) -> None:
        """Notes that would collide go on lower lines."""
        low, high = chart.x.limits or (0, max((marker.x for marker in chart.markers), default=1))
        level, last_text_x = 0, -np.inf
        for marker in sorted(chart.markers, key=lambda marker: marker.x):
            if marker.text and chart.x.is_calendar:
                would_collide = marker.x - last_text_x < NOTE_TEXT_WIDTH * (high - low)
                level = (level + 1) % NOTE_TEXT_LINES if would_collide else 0
                last_text_x = marker.x
            self.add_marker(marker, level)

    def _draw_heat_map(self, figure: HeatMap) -> None:
        self._padding = 0.0
        self.view.setDefaultPadding(0.0)
        self.plot_item.showGrid(False, False, GRID_OPACITY)
        rows, columns = figure.values.shape
        (left, right), (bottom, top) = figure.x.extent(columns), figure.y.extent(rows)
        levels = _colour_levels(figure)
        image = pg.ImageItem(figure.values, levels=levels, autoDownsample=True)
        image.setRect(QRectF(left, bottom, right - left, top - bottom))
        image.setZValue(BEHIND_THE_DATA)  # and so behind any markers
        self.plot_item.addItem(image)
        if self._colour_bar is None:
            self._colour_bar = pg.ColorBarItem(
                width=10, colorMap="viridis", interactive=False, colorMapMenu=False
            )
            self.plot_item.layout.addItem(self._colour_bar, 2, 5)  # right of the plot, as pyqtgraph places it
            self.plot_item.layout.setColumnFixedWidth(4, 5)  # the gap before it
        self._colour_bar.setImageItem(image)
        self._colour_bar.setLevels(levels)
        self._colour_bar.axis.setWidth(46)
        self._colour_bar.axis.enableAutoSIPrefix(False)
        self._colour_bar.axis.setLabel(html.escape(str(figure.z.title)))
        style_axis(self._colour_bar.axis)

    def _moved(self, position: QPointF) -> None:
        if self.view.sceneBoundingRect().contains(position):
            self.hovered.emit(*self._place_of(position))

    def _clicked(self, event: MouseClickEvent) -> None:
        if event.double():
            self.go_home()
            self.went_home.emit()
        elif self.view.sceneBoundingRect().contains(event.scenePos()):
            self.clicked.emit(*self._place_of(event.scenePos()))

    def _place_of(self, position: QPointF) -> tuple[float, float]:
        point = self.view.mapSceneToView(position)
        is_logarithmic = self._axes is not None and self._axes[1].is_logarithmic
        return point.x(), 10 ** point.y() if is_logarithmic else point.y()


def marker_colour(marker: Marker) -> QColor:
    if marker.state:
        return THEME.of_state(marker.state)
    return THEME.of_class(marker.label) if marker.label else QColor(THEME.colours.muted)


def _colour_levels(figure: HeatMap) -> tuple[float, float]:
    """The values at the two ends of the colour scale: the figure's own limits, or else the range of its values."""
    if figure.z.limits:
        low, high = figure.z.limits
    else:
        finite = figure.values[np.isfinite(figure.values)]
        low, high = finite.min(initial=np.inf), finite.max(initial=-np.inf)
    return (low, high) if low < high else (0, 1)
