"""Draws a scene at any zoom, with its cursors, markers and band."""

import html
from collections.abc import Sequence
from math import isfinite

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseDragEvent
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent

from engine.dsp.bands import Band
from engine.figures.analyser.cursors import Cursors, Mark
from engine.figures.analyser.curve import Point
from engine.figures.analyser.scene import Scene
from engine.figures.analyser.units import FREQUENCY
from engine.figures.types import Axis, Marker, Span
from engine.messages import Message
from navdiag_gui.plots.analyser.annotations import Annotations, Note
from navdiag_gui.plots.canvas import GRID_OPACITY, Canvas, marker_colour
from navdiag_gui.plots.series import pen
from navdiag_gui.theme import THEME, translucent
from navdiag_gui.widgets.basics import shortened

LISTED_PEAKS = 12
LABELLED_PEAKS = 5
FEWEST_BINS = 8  # in view, at the closest zoom
FEWEST_COLUMNS = 100  # for a plot that has not been laid out yet
OVERLAY_SLOTS = (3, 0, 7, 6, 9, 5)  # in the palette: those that differ most from the main curve's colour
AXIS_LINES = 2.2  # of text, for the frequencies and their title
BAND_OPACITY = 0.12
LABEL_ROOM = 9  # pixels above the highest peak, beside the rows of text
MOST_HEADROOM = 0.45  # of the plot's height
# A moving spectrum's axis has this much to spare, and holds still until that is used up or twice as much.
SPARE_SHARE = 0.12


class FrequencyView(pg.ViewBox):
    """The wheel and dragging move along frequency alone. A drag that `takes_drag` accepts is `dragged` instead."""

    dragged = Signal(float, float, bool)  # from and to, as positions, and whether the button was released

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setMouseEnabled(x=True, y=False)
        self.disableAutoRange()
        self.takes_drag = lambda position, has_shift: False
        self._is_taken = False

    def mouseDragEvent(self, event: MouseDragEvent, axis: int | None = None) -> None:
        start = self.mapToView(event.buttonDownPos()).x()
        if event.isStart():
            self._is_taken = self.takes_drag(
                start, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
        if self._is_taken:
            event.accept()
            self.dragged.emit(start, self.mapToView(event.pos()).x(), event.isFinish())
        else:
            super().mouseDragEvent(event, axis)


class SpectrumPlot(Canvas):
    """The vertical axis fits what is in view, and leaves room above it for the labels."""

    drawn = Signal()

    def __init__(self, *, is_moving: bool) -> None:
        """One that `is_moving` is of a live signal. It has no grid, which is slow to paint."""
        super().__init__(FrequencyView())
        self.shown: Scene | None = None
        self.cursors = Cursors()
        self.band: Band | None = None
        self.markers: Sequence[Marker] = ()  # a finding's, in hertz
        self.spans: Sequence[Span] = ()  # likewise, such as a transmitter's neighbouring channels
        self.home: Band | None = None  # what is in view before any zoom; with None, everything
        self.is_moving = is_moving
        self.peaks: list[Point] = []  # in view, the highest first
        self.marks: list[Mark] = []
        self.annotations = Annotations(self.view)
        self._curves: list[pg.PlotCurveItem] = []
        self._shade = pg.LinearRegionItem(movable=False)
        self._shade.setZValue(-10)
        self.view.addItem(self._shade, ignoreBounds=True)
        self._shade.hide()
        self._labelled: tuple[Axis, Axis] | None = None
        self._levels_range: tuple[float, float] | None = None
        self._is_setting_up = False
        self.plot_item.showGrid(not is_moving, not is_moving, GRID_OPACITY)
        self.view.sigXRangeChanged.connect(self._refit)
        self.view.sigResized.connect(self._refit)
        self.plot_item.getAxis("bottom").setHeight(round(AXIS_LINES * self.annotations.line_height))
        self._label_axes()
        THEME.changed.connect(self._follow_theme)
        self._follow_theme()

    @property
    def visible(self) -> Band:
        assert self.shown
        return Band(*map(self.shown.x.hertz, self.view.viewRange()[0]))

    def reach_of(self, position: float, pixels: float) -> Band:
        """The frequencies within so many pixels of a position."""
        assert self.shown
        low, high = self.view.viewRange()[0]
        reach = pixels * (high - low) / max(1, self.view.width())
        return Band(self.shown.x.hertz(position - reach), self.shown.x.hertz(position + reach))

    def show_scene(self, scene: Scene | None) -> None:
        """The user's zoom stays, in hertz, for as long as it shows some of the spectrum."""
        before, zoom = self.shown, self.visible if self.shown and self.is_zoomed else None
        self.shown = scene
        has_new_axes = scene is not None and self._labelled != (scene.x.axis, scene.y.axis)
        if has_new_axes:  # a range in hertz would overflow as powers of ten
            self.plot_item.getAxis("bottom").logMode = False
        if scene and not (before and (before.x, before.extent) == (scene.x, scene.extent)):
            if before and before.is_envelope != scene.is_envelope:
                zoom, self.cursors = None, Cursors(self.cursors.kind)
            self._set_up(scene, zoom)
        if scene and has_new_axes:  # an axis is slow to lay out again
            self._labelled, self._levels_range = (scene.x.axis, scene.y.axis), None
            self._label_axes()
        self.redraw()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event and event.size().height() != event.oldSize().height():
            self._label_axes()

    def go_home(self) -> None:
        self.is_zoomed = False
        if scene := self.shown:
            home = None if scene.is_envelope else self.home
            self._show_band(home if home and home.overlaps(scene.extent) else scene.extent)

    def zoom_to(self, band: Band) -> None:
        self.is_zoomed = True
        self._show_band(band)

    def redraw(self) -> None:
        scene = self.shown
        curves = scene.curves if scene else ()
        self._keep_curves(len(curves))
        self._shade.setVisible(bool(scene and self.band and not scene.is_envelope))
        if scene is None:
            self.peaks, self.marks = [], []
            self.annotations.show_notes((), ())
            self.drawn.emit()
            return
        view, columns = self.visible, max(FEWEST_COLUMNS, int(self.view.width() * self.devicePixelRatioF()))
        outlines = [scene.outline(curve, view, columns) for curve in curves]
        for item, outline in zip(self._curves, outlines, strict=True):
            item.setData(*outline, skipFiniteCheck=True)
        if self.band:
            self._shade.setRegion([scene.x.position(max(hertz, scene.extent.low_hz)) for hertz in self.band])
        self.peaks, self.marks = scene.peaks(view, LISTED_PEAKS), self.cursors.marks(scene)
        notes = self._notes(scene, view)
        tops = [point.level for point in self.peaks[:1]]
        self._fit_height(scene, np.concatenate([tops, *(levels for _, levels in outlines)]), notes)
        self.annotations.show_notes(notes, outlines)
        self.drawn.emit()

    def _set_up(self, scene: Scene, zoom: Band | None) -> None:
        low, high = map(scene.x.position, scene.extent)
        last_bins_hz = max(scene.extent.low_hz, scene.extent.high_hz - FEWEST_BINS * scene.main.bin_hz)
        self._is_setting_up, self._levels_range = True, None
        self.view.setLimits(xMin=low, xMax=high, minXRange=high - scene.x.position(last_bins_hz))
        if zoom and zoom.overlaps(scene.extent):
            self.zoom_to(zoom)
        else:
            self.go_home()
        self._is_setting_up = False

    def _label_axes(self) -> None:
        """A level's title that is longer than the plot is high goes on two lines."""
        x, y = self._labelled or (Axis(FREQUENCY, "Hz"), Axis(Message("Level")))
        self.set_axes(x, y)
        left = self.plot_item.getAxis("left")
        if y.unit and left.label.boundingRect().width() > self.view.height():
            left.setLabel(f"<center>{html.escape(str(y.name))}<br>{html.escape(str(y.unit))}</center>")

    def _show_band(self, band: Band) -> None:
        assert self.shown
        self.view.setXRange(*self.shown.x.positions(np.clip(band, *self.shown.extent)), padding=0)

    def _refit(self) -> None:
        if not self._is_setting_up:
            self._levels_range = None
            self.redraw()

    def _keep_curves(self, count: int) -> None:
        """One item for each curve, the first in front."""
        while len(self._curves) > count:
            self.view.removeItem(self._curves.pop())
        while len(self._curves) < count:
            item = pg.PlotCurveItem(pen=pen(_curve_colour(len(self._curves))))
            self.view.addItem(item, ignoreBounds=True)
            item.setZValue(-len(self._curves) / 100)
            self._curves.append(item)

    def _notes(self, scene: Scene, view: Band) -> list[Note]:
        """In the order of their claim to room."""
        text_colour, muted, position = (
            QColor(THEME.colours.text),
            QColor(THEME.colours.muted),
            scene.x.position,
        )
        notes = [
            Note(f"━ {shortened(curve.name)}", _curve_colour(index))
            for index, curve in reversed(list(enumerate(scene.curves)))
            if len(scene.curves) > 1
        ]
        for index, (name, point, is_handle) in enumerate(self.marks):
            if view.low_hz <= point.frequency_hz <= view.high_hz:
                style = Qt.PenStyle.SolidLine if index == self.cursors.active else Qt.PenStyle.DashLine
                text = scene.frequency_text(point.frequency_hz) if name in ("A", "B", "0", "×1") else name
                level = point.level if isfinite(point.level) else None
                notes.append(
                    Note(
                        text,
                        text_colour,
                        position(point.frequency_hz),
                        level,
                        style if is_handle else None,
                        True,
                    )
                )
        for marker in () if scene.is_envelope else self.markers:
            if view.low_hz <= marker.x <= view.high_hz:
                style = Qt.PenStyle.DotLine if marker.minor else Qt.PenStyle.DashLine
                notes.append(Note(str(marker.text), marker_colour(marker), position(marker.x), line=style))
        for span in () if scene.is_envelope else self.spans:
            if view.low_hz <= (middle_hz := (span.start + span.end) / 2) <= view.high_hz:
                notes.append(Note(str(span.text), muted, position(middle_hz)))
            notes += [
                Note("", muted, position(hertz), line=Qt.PenStyle.DotLine) for hertz in (span.start, span.end)
            ]
        marked_hz = {mark.point.frequency_hz for mark in self.marks}
        for peak in scene.standing_out(self.peaks[:LABELLED_PEAKS], view):
            if peak.frequency_hz not in marked_hz:
                text = scene.frequency_text(peak.frequency_hz)
                notes.append(Note(text, muted, position(peak.frequency_hz), peak.level))
        return notes

    def _fit_height(self, scene: Scene, levels: np.ndarray, notes: Sequence[Note]) -> None:
        bottom, top = scene.level_range(levels)
        if self.is_moving:
            spare = SPARE_SHARE * (top - bottom)
            lowest, highest = self._levels_range or (np.nan, np.nan)
            if top <= highest <= top + 3 * spare and abs(bottom - lowest) <= 2 * spare:
                bottom, top = lowest, highest
            else:
                top += spare
        self._levels_range = bottom, top
        rows = 1 + any(note.position is None for note in notes)
        rows += any(note.text and note.position is not None and note.level is None for note in notes)
        room = rows * (self.annotations.line_height + 1) + LABEL_ROOM
        headroom = min(MOST_HEADROOM, room / max(1, self.view.height()))
        self.view.setYRange(bottom, top + (top - bottom) * headroom / (1 - headroom), padding=0)

    def _follow_theme(self) -> None:
        self.restyle()
        self._shade.setBrush(translucent(THEME.colours.text, BAND_OPACITY))
        for edge in self._shade.lines:
            edge.setPen(THEME.colours.muted)
        self._keep_curves(0)
        self.redraw()


def _curve_colour(index: int) -> QColor:
    if index == 0:
        return QColor(THEME.colours.accent)
    return THEME.of_series(OVERLAY_SLOTS[(index - 1) % len(OVERLAY_SLOTS)])
