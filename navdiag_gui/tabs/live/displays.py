"""The moving pictures of the Live tab. A timer pulls from the scope; each picture has its own pace."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from engine.controllers.analyser_sources import Overlay, Subject
from engine.dsp.bands import Band
from engine.figures.types import Axis, Chart, Figure, HeatMap
from engine.live.scope import SPAN_S, WATERFALL_S, Scope
from engine.messages import Message
from navdiag_gui.plots.analyser.panel import Analyser
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.plots.trace_item import TraceItem

IDLE_RATE_HZ = 48_000  # for the axes, while there is no source
# The waveform moves on every frame of the timer, and these on one in so many.
SPECTRUM_EVERY = 3
WATERFALL_EVERY = 6
FEWEST_COLUMNS = 100  # of the waveform, before it has been laid out
# An axis stays as it is until the signal outgrows it or shrinks far below it, so that it does not jitter.
AMPLITUDE_HEADROOM = 1.5
SMALLEST_AMPLITUDE_SHARE = 0.25
WATERFALL_HEADROOM_DB = (12, 30)  # what its colours are given above the highest level, and the most they keep
WATERFALL_COLOURS_DB = (-70, -10)  # from the top of that headroom
WAVEFORM, WATERFALL = Message("Waveform"), Message("Waterfall")


class _LiveFigure(FigureView):
    """Its items are updated in place, so what is exported is fetched on demand."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.current = super().figure

    def figure(self) -> Figure | None:
        return self.current()


class Displays:
    """Its owner lays the three views out."""

    def __init__(self) -> None:
        self.scope: Scope | None = None
        self.waveform = _LiveFigure(WAVEFORM)
        self.spectrum = Analyser("live", is_live=True)
        self.waterfall = _LiveFigure(WATERFALL)
        self.spectrum.filter_changed.connect(self._filter)
        self._trace = TraceItem()
        self._image = pg.ImageItem()
        self._image.setColorMap(pg.colormap.get("viridis"))
        for view, item in ((self.waveform, self._trace), (self.waterfall, self._image)):
            view.redrawn.connect(lambda view=view, item=item: _add(view, item))
        self._frame = 0
        self._title: str = WAVEFORM  # while it is not filtered
        self.show_scope(None)

    def show_scope(
        self, scope: Scope | None, channel_name: str = "", key: str = "", baseline: Overlay | None = None
    ) -> None:
        """Start the pictures anew.

        `channel_name` is for a source that has several. A scale that is typed is remembered under `key`.
        """
        self.scope, self._band = scope, scope.band if scope else Band(0, IDLE_RATE_HZ / 2)
        self._top_amplitude, self._top_db = (
            0.0,
            np.inf,
        )  # of the axis and the colours; the first samples set them
        self._trace.set_trace(None)
        self._image.clear()
        others = (baseline,) if baseline else ()
        self.spectrum.show_subject(Subject(scope.source, key, others, scope.latest) if scope else None)
        frequency = Axis(Message("Frequency"), "Hz", self._band)
        level = Axis(Message("PSD"), "dB", (-120, 0))
        time = Axis(Message("Before now"), "s", (-SPAN_S, 0))
        history = Axis(Message("Before now"), "s", (-WATERFALL_S, 0))
        self._title = title = (
            Message("Waveform of channel {name}", name=channel_name) if channel_name else WAVEFORM
        )
        amplitude = scope.trace(FEWEST_COLUMNS).quantity_name if scope else Message("Amplitude")
        self.waveform.show_figure(Chart(title, time, Axis(amplitude, limits=(-1, 1)), ()))
        self.waterfall.show_figure(Chart(WATERFALL, frequency, history, ()))
        if scope:
            self.waveform.current = lambda: Chart(
                WAVEFORM,
                time,
                Axis(amplitude),
                self._trace.trace.series() if self._trace.trace else (),
            )
            self.waterfall.current = lambda: HeatMap(WATERFALL, frequency, history, level, scope.waterfall)

    def advance(self, frozen: bool) -> None:
        """One frame of the timer."""
        scope, self._frame = self.scope, self._frame + 1
        if scope is None or frozen or not self.waveform.isVisible():
            return
        self._draw_waveform(scope)
        if self._frame % SPECTRUM_EVERY == 0 and (measured := scope.spectrum(self.spectrum.choices.settings)):
            self.spectrum.show_running(measured)
        if self._frame % WATERFALL_EVERY == 1:  # never on the spectrum's frame
            scope.advance_waterfall()
            self._draw_waterfall(scope)

    def _draw_waveform(self, scope: Scope) -> None:
        trace = scope.trace(max(FEWEST_COLUMNS, int(self.waveform.canvas.view.width())))
        self._trace.set_trace(trace)
        if not trace.limits:
            return
        amplitude = max(map(abs, trace.limits))
        if not SMALLEST_AMPLITUDE_SHARE * self._top_amplitude < amplitude <= self._top_amplitude:
            self._top_amplitude = AMPLITUDE_HEADROOM * amplitude
            bottom = 0 if trace.is_magnitude else -self._top_amplitude
            self.waveform.canvas.view.setYRange(bottom, self._top_amplitude, padding=0)

    def _draw_waterfall(self, scope: Scope) -> None:
        highest_db, (usual_db, most_db) = scope.waterfall_top_db, WATERFALL_HEADROOM_DB
        if not (np.isfinite(highest_db) and self.waterfall.isVisible()):
            return
        if not self._top_db - most_db < highest_db < self._top_db:
            self._top_db = highest_db + usual_db
        self._image.setImage(scope.waterfall, levels=[self._top_db + db for db in WATERFALL_COLOURS_DB])
        self._image.setRect(QRectF(self._band.low_hz, -WATERFALL_S, self._band.width_hz, WATERFALL_S))

    def _filter(self, band: Band | None, name: str | None) -> None:
        if self.scope:
            self.scope.filter_to(band)
            self.waveform.title.setText(Message("Filtered: {band}", band=name) if band else self._title)


def _add(view: FigureView, item: pg.GraphicsObject) -> None:
    view.canvas.plot_item.showGrid(False, False)
    view.canvas.plot_item.addItem(item, ignoreBounds=True)
