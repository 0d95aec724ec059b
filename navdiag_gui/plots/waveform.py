"""A channel's waveform at any zoom, with a selectable region and the verdicts along it."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseDragEvent
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from engine.dsp.bands import Band
from engine.dsp.pyramid import Pyramid
from engine.errors import InputError
from engine.figures.analyser.measuring import filtered
from engine.figures.signals import TIME, ChannelView
from engine.figures.trace import Trace
from engine.figures.types import Axis, Chart, Figure, Stretch
from engine.messages import Message
from engine.progress import Progress
from navdiag_gui.jobs import Lane, LatestLane
from navdiag_gui.plots.axes import ALIGNED_AXIS_WIDTH, axis_text
from navdiag_gui.plots.canvas import Canvas
from navdiag_gui.plots.panel import Panel
from navdiag_gui.plots.trace_item import TraceLayers
from navdiag_gui.plots.verdict_strip import EpisodeStrip, NamedEpisode
from navdiag_gui.theme import THEME, translucent

WAVEFORM = Message("Waveform")
SKETCH_ABOVE = 1 << 25  # samples; the pyramid of a shorter recording is ready at once
SKETCH_COLUMNS = 400
READ_WITHOUT_PYRAMID = 1 << 20  # samples; a wider view waits for the pyramid, and does not read them twice
FEWEST_SAMPLES = 8  # in view, at the closest zoom
FEWEST_COLUMNS = 200  # for a plot that has not been laid out yet
# As shares of the trace's height:
HEIGHT_MARGIN = 0.08
STRIP_HEADROOM = 0.22  # keeps the trace clear of the verdicts and the episodes
# How far a key moves the start and the end of the view, as shares of its width.
KEY_MOVES = {
    Qt.Key.Key_Left: (-0.2, -0.2),
    Qt.Key.Key_Right: (0.2, 0.2),
    Qt.Key.Key_Plus: (0.25, -0.25),
    Qt.Key.Key_Equal: (0.25, -0.25),  # the plus key without Shift
    Qt.Key.Key_Minus: (-0.5, 0.5),
}


class TimeView(pg.ViewBox):
    """Dragging pans. With Shift, or while `selecting`, it selects."""

    dragged = Signal(float, float, bool)  # from and to, in seconds, and whether the button was released
    selecting = False

    def mouseDragEvent(self, event: MouseDragEvent, axis: int | None = None) -> None:
        if not (self.selecting or event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.dragged.emit(
            self.mapToView(event.buttonDownPos()).x(), self.mapToView(event.pos()).x(), event.isFinish()
        )


class Waveform(Panel):
    """Samples are only ever read on its two lanes: one builds the pyramid, and one follows the zoom."""

    range_changed = Signal()
    region_changed = Signal()
    failed = Signal(InputError)

    def __init__(self, title: str = WAVEFORM) -> None:
        super().__init__(title)
        self.source: ChannelView | None = None  # as it is drawn, so filtered if it is
        self._unfiltered: ChannelView | None = None
        self._plain_title = title
        self.view = TimeView(enableMenu=False)
        self.canvas = Canvas(self.view)
        self.canvas.plot_item.getAxis("left").setWidth(ALIGNED_AXIS_WIDTH)
        self.view.setMouseEnabled(x=True, y=False)
        self.view.disableAutoRange()
        self.add_body(self.canvas)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.canvas.setFocusProxy(self)
        self._pyramid: Pyramid | None = None
        self._trace = TraceLayers(self.view)
        self.header.insertWidget(1, self._trace.key)
        self._strip = self.canvas.strip
        self.episode_strip = EpisodeStrip(self.view)
        self._region = pg.LinearRegionItem(swapMode="sort")
        self.mark = pg.LinearRegionItem(movable=False)  # where the evidence on show comes from
        self.playhead = pg.InfiniteLine()
        for item in (self.mark, self._region, self.playhead):
            self.view.addItem(item, ignoreBounds=True)
        self._region.hide()
        self.mark.hide()
        self.playhead.hide()
        self._overview, self._detail = Lane(self), LatestLane(self)
        for lane in (self._overview, self._detail):
            lane.failed.connect(self.failed)
        self.view.sigXRangeChanged.connect(self._range_moved)
        self.view.sigResized.connect(self._refresh)
        self.view.dragged.connect(self._drag)
        self._region.sigRegionChangeFinished.connect(self.region_changed)
        self.canvas.hovered.connect(self._show_position)
        THEME.changed.connect(self._restyle)
        self._restyle()

    @property
    def visible_s(self) -> tuple[float, float]:
        start_s, end_s = self.view.viewRange()[0]
        return start_s, end_s

    @property
    def region_s(self) -> tuple[float, float] | None:
        return self._region.getRegion() if self._region.isVisible() else None

    @property
    def trace(self) -> Trace | None:
        return self._trace.trace

    def show_channel(self, source: ChannelView | None, span_s: tuple[float, float] | None = None) -> None:
        """Show all of `source`, or `span_s` of it. None empties the plot."""
        self._overview.cancel()
        self._detail.cancel()
        self.source, self._unfiltered, self._pyramid = source, source, None
        self.title.setText(self._plain_title)
        self._trace.set_trace(None)
        self._region.hide()
        self.show_verdicts(())
        self.show_episodes((), None)
        self.readout.clear()
        if source is None:
            return
        self.canvas.set_axes(TIME, self._amplitude_axis())
        narrowest = min(source.duration_s, FEWEST_SAMPLES / source.sample_rate_hz)
        self.view.setLimits(xMin=0, xMax=source.duration_s, minXRange=narrowest)
        self._region.setBounds((0, source.duration_s))
        self.show_span(*(span_s or (0, source.duration_s)))
        show_sketch = self._overview.reporter(self._draw)

        def build_pyramid(progress: Progress) -> Pyramid:
            if source.channel.frames > SKETCH_ABOVE and span_s is None:
                show_sketch(source.sketch(SKETCH_COLUMNS, progress))
            return source.pyramid(progress)

        self._overview.run(build_pyramid, self._set_pyramid)
        self._refresh()

    def show_band(self, band: Band | None, name: str | None) -> None:
        """Draw only this band of the signal, or with None all of it. All else stays as it is."""
        if self._unfiltered is None:
            return
        self.source = filtered(self._unfiltered, band) if band else self._unfiltered
        self.title.setText(Message("Filtered: {band}", band=name) if band else self._plain_title)
        self._pyramid = None
        self._trace.set_trace(None)
        self._detail.cancel()
        self._overview.run(self.source.pyramid, self._set_pyramid)
        self._refresh()

    def show_span(self, start_s: float, end_s: float) -> None:
        """An infinite `end_s` means the end of the recording."""
        if self.source and not end_s < np.inf:
            end_s = self.source.duration_s
        self.view.setXRange(start_s, end_s, padding=0)

    def show_verdicts(self, stretches: Sequence[Stretch]) -> None:
        self._strip.stretches = stretches
        self._strip.update()
        self._fit_height()

    def show_episodes(self, episodes: Sequence[NamedEpisode], marked_s: tuple[float, float] | None) -> None:
        self.episode_strip.episodes = episodes
        self.episode_strip.update()
        self.mark.setVisible(marked_s is not None)
        self.mark.setRegion(marked_s or (0, 0))
        self._fit_height()

    def select(self, span_s: tuple[float, float] | None) -> None:
        """Make `span_s` the region, or with None drop it."""
        self._region.setVisible(span_s is not None)
        self._set_region(span_s or (0, 0))
        self.region_changed.emit()

    def toggle_region(self) -> None:
        """Select the middle third of the view, or drop the selection."""
        start_s, end_s = self.visible_s
        third = (end_s - start_s) / 3
        self.select((start_s + third, end_s - third) if self.source and self.region_s is None else None)

    def figure(self) -> Figure | None:
        if self.trace is None or self.source is None:
            return None
        return Chart(WAVEFORM, TIME, self._amplitude_axis(), self.trace.series())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        start_s, end_s = self.visible_s
        width = end_s - start_s
        if move := KEY_MOVES.get(Qt.Key(event.key())):
            start_move, end_move = move
            self.show_span(start_s + start_move * width, end_s + end_move * width)
        elif event.key() == Qt.Key.Key_Home and self.source:
            self.show_span(0, self.source.duration_s)
        else:
            super().keyPressEvent(event)

    def _set_region(self, span_s: tuple[float, float]) -> None:
        self._region.blockSignals(True)
        self._region.setRegion(sorted(span_s))
        self._region.blockSignals(False)

    def _drag(self, start_s: float, end_s: float, finished: bool) -> None:
        if self.source:
            self._region.show()
            self._set_region((start_s, end_s))
            if finished:
                self.region_changed.emit()

    def _restyle(self) -> None:
        self.canvas.restyle()
        self._trace.restyle()
        self.playhead.setPen(THEME.colours.text)
        self._region.setBrush(translucent(THEME.colours.text, 0.14))
        self._region.setHoverBrush(translucent(THEME.colours.text, 0.2))
        self.mark.setBrush(translucent(THEME.colours.accent, 0.08))
        for edge in self.mark.lines:
            edge.setPen(THEME.colours.muted, style=Qt.PenStyle.DashLine)
        for edge in self._region.lines:
            edge.setPen(THEME.colours.text)

    def _set_pyramid(self, pyramid: Pyramid) -> None:
        self._pyramid = pyramid
        self._refresh()

    def _range_moved(self) -> None:
        self._refresh()
        self.view.updateMatrix()  # left until painting, this asks for the frame to be painted again
        self.range_changed.emit()

    def _refresh(self) -> None:
        """Zoomed out, the pyramid answers at once. Zoomed in, the samples are read on the side."""
        source, (start_s, end_s) = self.source, self.visible_s
        if source is None:
            return
        columns = max(FEWEST_COLUMNS, int(self.view.width() * self.devicePixelRatioF()))
        if self._pyramid:
            outline, is_enough = source.coarse_trace(self._pyramid, start_s, end_s, columns)
            middle_s = (start_s + end_s) / 2
            is_covered = self.trace is not None and self.trace.time_s[0] < middle_s < self.trace.time_s[-1]
            if is_enough or not is_covered:  # a coarse outline is better than a blank, until the samples come
                self._draw(outline)
            if is_enough:
                self._detail.cancel()
                return
        elif (end_s - start_s) * source.sample_rate_hz > READ_WITHOUT_PYRAMID:
            return
        margin_s = (end_s - start_s) / 4  # so that a small pan finds its samples already drawn
        columns += columns // 2  # for the two margins
        self._detail.request(
            lambda _: source.fine_trace(start_s - margin_s, end_s + margin_s, columns), self._draw
        )

    def _draw(self, trace: Trace) -> None:
        if len(trace.time_s):
            earlier_axis = self._amplitude_axis()
            self._trace.set_trace(trace)
            if (axis := self._amplitude_axis()) != earlier_axis:
                self.canvas.set_axes(TIME, axis)
            self._fit_height()

    def _fit_height(self) -> None:
        """Rescaled only when the trace outgrows the axis or shrinks well within it, so that it holds still."""
        if self.trace is None or not (limits := self.trace.limits):
            return
        low, high = limits
        height = high - low
        bottom, top = self.view.viewRange()[1]
        headroom = STRIP_HEADROOM if self._strip.stretches else 0.0
        footroom = STRIP_HEADROOM if self.episode_strip.episodes else 0.0
        if low - footroom * height < bottom or high + headroom * height > top or height < (top - bottom) / 2:
            self.view.setYRange(
                low - (HEIGHT_MARGIN + footroom) * height,
                high + (HEIGHT_MARGIN + headroom) * height,
                padding=0,
            )

    def _show_position(self, time_s: float, _: float) -> None:
        if self.trace is None or self.source is None:
            return
        nearest = int(np.abs(self.trace.time_s - time_s).argmin())
        time = axis_text(TIME, self.trace.time_s[nearest])
        self.readout.setText(self.trace.readout(nearest, time, self.source.channel.unit))

    def _amplitude_axis(self) -> Axis:
        name = self.trace.quantity_name if self.trace else Message("Amplitude")
        return Axis(name, self.source.channel.unit if self.source else "")
