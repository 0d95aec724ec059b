"""The moving pictures of the Live tab. A timer pulls from the scope; each picture has its own pace."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QCheckBox

from engine.dsp.spectrum import decibels
from engine.figures.types import Axis, Chart, Figure, HeatMap, Series
from engine.live.scope import SPAN_S, WATERFALL_S, Scope
from engine.messages import Message
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.plots.trace_item import TraceItem
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import chooser

AVERAGING_S = (0.0, 0.5, 2.0, 10.0)  # the choices
IDLE_RATE_HZ = 48_000  # for the axes, while there is no source
# The waveform moves on every frame of the timer, and these on one in so many.
SPECTRUM_EVERY = 3
WATERFALL_EVERY = 6
FEWEST_COLUMNS = 100  # of the waveform, before it has been laid out
# An axis stays as it is until the signal outgrows it or shrinks far below it, so that it does not jitter.
AMPLITUDE_HEADROOM = 1.5
SMALLEST_AMPLITUDE_SHARE = 0.25
SPECTRUM_HEADROOM_DB = 12
GREATEST_HEADROOM_DB = 30
SPECTRUM_RANGE_DB = 80
WATERFALL_COLOURS_DB = (-70, -10)  # from the top of the spectrum's axis
WAVEFORM, SPECTRUM, WATERFALL = Message("Waveform"), Message("Spectrum"), Message("Waterfall")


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
        self.spectrum = _LiveFigure(SPECTRUM)
        self.waterfall = _LiveFigure(WATERFALL)
        self.averaging = chooser(Message("Averaging"), [_averaging_text(seconds) for seconds in AVERAGING_S])
        self.hold = QCheckBox(str(Message("Peak hold")))
        self.averaging.setCurrentIndex(1)
        self.spectrum.header.insertWidget(2, self.averaging)
        self.spectrum.header.insertWidget(3, self.hold)
        self.hold.toggled.connect(self._reset_peaks)
        self._trace = TraceItem()
        self._mean = pg.PlotCurveItem()
        self._peak = pg.PlotCurveItem()
        self._image = pg.ImageItem()
        self._image.setColorMap(pg.colormap.get("viridis"))
        for view, items in (
            (self.waveform, [self._trace]),
            (self.spectrum, [self._peak, self._mean]),
            (self.waterfall, [self._image]),
        ):
            view.redrawn.connect(lambda view=view, items=items: self._add(view, items))
        self._frame = 0
        self.show_scope(None, None)

    def show_scope(self, scope: Scope | None, sample_rate_hz: float | None, channel_name: str = "") -> None:
        """Start the pictures anew. `channel_name` is for a source that has several."""
        self.scope, self._band_hz = scope, (sample_rate_hz or IDLE_RATE_HZ) / 2
        self._top_amplitude, self._top_db = 0.0, np.inf  # of the axes; the first samples set them
        self._trace.set_trace(None)
        for item in (self._mean, self._peak, self._image):
            item.clear()
        frequency = Axis(Message("Frequency"), "Hz", (0, self._band_hz))
        level = Axis(Message("PSD"), "dB", (-120, 0))
        time = Axis(Message("Before now"), "s", (-SPAN_S, 0))
        history = Axis(Message("Before now"), "s", (-WATERFALL_S, 0))
        title = Message("Waveform of channel {name}", name=channel_name) if channel_name else WAVEFORM
        amplitude = scope.trace(FEWEST_COLUMNS).quantity_name if scope else Message("Amplitude")
        self.waveform.show_figure(Chart(title, time, Axis(amplitude, limits=(-1, 1)), ()))
        self.spectrum.show_figure(Chart(SPECTRUM, frequency, level, ()))
        self.waterfall.show_figure(Chart(WATERFALL, frequency, history, ()))
        if scope:
            self.waveform.current = lambda: Chart(
                WAVEFORM,
                time,
                Axis(amplitude),
                self._trace.trace.series() if self._trace.trace else (),
            )
            self.spectrum.current = lambda: Chart(
                SPECTRUM,
                frequency,
                level,
                (Series(Message("mean"), scope.frequency_hz, decibels(scope.mean)),),
            )
            self.waterfall.current = lambda: HeatMap(WATERFALL, frequency, history, level, scope.waterfall)

    def advance(self, frozen: bool) -> None:
        """One frame of the timer."""
        scope, self._frame = self.scope, self._frame + 1
        if scope is None or frozen or not self.waveform.isVisible():
            return
        self._draw_waveform(scope)
        if self._frame % SPECTRUM_EVERY == 0:
            scope.averaging_s = AVERAGING_S[self.averaging.currentIndex()]
            scope.analyse()
            self._draw_spectrum(scope)
        is_due = self._frame % WATERFALL_EVERY == 1  # never on the spectrum's frame
        if is_due and np.isfinite(self._top_db) and self.waterfall.isVisible():
            self._image.setImage(scope.waterfall, levels=[self._top_db + db for db in WATERFALL_COLOURS_DB])
            self._image.setRect(QRectF(0, -WATERFALL_S, self._band_hz, WATERFALL_S))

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

    def _draw_spectrum(self, scope: Scope) -> None:
        if not scope.mean.any():
            return
        level_db = decibels(scope.mean)
        self._mean.setData(scope.frequency_hz, level_db)
        self._peak.setVisible(self.hold.isChecked())
        if self.hold.isChecked():
            self._peak.setData(scope.frequency_hz, decibels(scope.peak))
        if not self._top_db - GREATEST_HEADROOM_DB < level_db.max() < self._top_db:
            self._top_db = float(level_db.max()) + SPECTRUM_HEADROOM_DB
            self.spectrum.canvas.view.setYRange(self._top_db - SPECTRUM_RANGE_DB, self._top_db, padding=0)

    def _add(self, view: FigureView, items: list[pg.GraphicsObject]) -> None:
        self._mean.setPen(THEME.colours.accent)
        self._peak.setPen(THEME.of_series(2))
        view.canvas.plot_item.showGrid(False, False)
        for item in items:
            view.canvas.plot_item.addItem(item, ignoreBounds=True)

    def _reset_peaks(self) -> None:
        if self.scope:
            self.scope.peak = self.scope.mean


def _averaging_text(seconds: float) -> Message:
    return Message("average {seconds:g} s", seconds=seconds) if seconds else Message("no averaging")
