"""The moving pictures of the Live tab. A timer pulls from the scope; each picture has its own pace."""

from collections import deque
from time import monotonic

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.dsp.spectrum import decibels
from engine.figures.types import Axis, Chart, Figure, HeatMap, Series
from engine.live.scope import SPAN_S, WATERFALL_S, Scope
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.plots.waveform import TraceItem
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import chooser, column, split

AVERAGING_S = {"no averaging": 0.0, "average 0.5 s": 0.5, "average 2 s": 2.0, "average 10 s": 10.0}
METER_DB, CLIP_HOLD_S = 60, 2.0


class _LiveFigure(FigureView):
    """Its items are updated in place, so what is exported is fetched on demand."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.current = super().figure

    def figure(self) -> Figure | None:
        return self.current()


class Displays(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scope: Scope | None = None
        self.waveform = _LiveFigure("Waveform")
        self.spectrum = _LiveFigure("Spectrum")
        self.waterfall = _LiveFigure("Waterfall")
        self.averaging, self.hold = chooser("Averaging", list(AVERAGING_S)), QCheckBox("Peak hold")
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
        self.setLayout(
            column(
                split(
                    (self.waveform, 4),
                    (split((self.spectrum, 1), (self.waterfall, 1)), 5),
                    vertical=True,
                    name="live",
                )
            )
        )
        self._frame, self._height, self._top_db = 0, 0.0, np.inf
        self.show_scope(None, 48_000)

    def show_scope(self, scope: Scope | None, sample_rate_hz: float, channel_name: str = "") -> None:
        """`channel_name` is for a source that has several."""
        self.scope, self._height, self._top_db = scope, 0.0, np.inf
        self._trace.set_trace(None)
        for item in (self._mean, self._peak, self._image):
            item.clear()
        across = Axis("Frequency", "Hz", (0, sample_rate_hz / 2))
        self._before = Axis("Before now", "s", (-WATERFALL_S, 0))
        self._across = across
        level = Axis("PSD", "dB", (-120, 0))
        time = Axis("Before now", "s", (-SPAN_S, 0))
        title = f"Waveform of channel {channel_name}" if channel_name else "Waveform"
        self.waveform.show_figure(Chart(title, time, Axis("Amplitude", limits=(-1, 1)), ()))
        self.spectrum.show_figure(Chart("Spectrum", across, level, ()))
        self.waterfall.show_figure(Chart("Waterfall", across, self._before, ()))
        if scope:
            self.waveform.current = lambda: Chart(
                "Waveform", time, Axis("Amplitude"), self._trace.trace.series() if self._trace.trace else ()
            )
            self.spectrum.current = lambda: Chart(
                "Spectrum", across, level, (Series("mean", scope.frequency_hz, decibels(scope.mean)),)
            )
            self.waterfall.current = lambda: HeatMap(
                "Waterfall", across, self._before, level, scope.waterfall
            )

    def advance(self, frozen: bool) -> None:
        """The waveform moves on every frame, the spectrum on every third and the waterfall on every sixth."""
        scope, self._frame = self.scope, self._frame + 1
        if scope is None or frozen or not self.isVisible():
            return
        self._draw_waveform(scope)
        if self._frame % 3 == 0:
            scope.averaging_s = AVERAGING_S[self.averaging.currentText()]
            scope.analyse()
            self._draw_spectrum(scope)
        if self._frame % 6 == 1 and np.isfinite(self._top_db):
            self._image.setImage(scope.waterfall, levels=(self._top_db - 70, self._top_db - 10))
            self._image.setRect(QRectF(0, -WATERFALL_S, (self._across.limits or (0, 1))[1], WATERFALL_S))

    def _draw_waveform(self, scope: Scope) -> None:
        trace = scope.trace(max(100, int(self.waveform.canvas.view.width())))
        self._trace.set_trace(trace)
        if trace.limits and not 0.25 * self._height < (height := max(map(abs, trace.limits))) <= self._height:
            self._height = 1.5 * height
            self.waveform.canvas.view.setYRange(-self._height, self._height, padding=0)

    def _draw_spectrum(self, scope: Scope) -> None:
        if scope.mean.any():
            level = decibels(scope.mean)
            self._mean.setData(scope.frequency_hz, level)
            self._peak.setVisible(self.hold.isChecked())
            if self.hold.isChecked():
                self._peak.setData(scope.frequency_hz, decibels(scope.peak))
            if not self._top_db - 30 < level.max() < self._top_db:
                self._top_db = float(level.max()) + 12
                self.spectrum.canvas.view.setYRange(self._top_db - 80, self._top_db, padding=0)

    def _add(self, view: FigureView, items: list[pg.GraphicsObject]) -> None:
        self._mean.setPen(THEME.colours.accent)
        self._peak.setPen(THEME.of_series(2))
        view.canvas.plot_item.showGrid(False, False)
        for item in items:
            view.canvas.plot_item.addItem(item, ignoreBounds=True)

    def _reset_peaks(self) -> None:
        if self.scope:
            self.scope.peak = self.scope.mean


class Meters(QWidget):
    """A bar of peak level for each channel, with the word CLIP held for a moment."""

    def __init__(self) -> None:
        super().__init__()
        self._levels_db, self._clipped_at = np.empty(0), np.empty(0)

    def show_levels(self, levels_db: np.ndarray, clipped: np.ndarray) -> None:
        if len(levels_db) != len(self._levels_db):
            self._clipped_at = np.full(len(levels_db), -np.inf)
            self.setFixedHeight(min(len(levels_db), 8) * self.fontMetrics().height() + 2)
        self._levels_db, self._clipped_at = levels_db, np.where(clipped, monotonic(), self._clipped_at)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line, colours, room = self.fontMetrics().height(), THEME.colours, self.width() - 86
        with QPainter(self) as painter:
            for index, level_db in enumerate(self._levels_db[:8]):
                clipping, top = monotonic() - self._clipped_at[index] < CLIP_HOLD_S, index * line
                painter.fillRect(QRectF(16, top + 3, room, line - 5), QColor(colours.raised))
                filled = room * np.clip(1 + level_db / METER_DB, 0, 1)
                painter.fillRect(
                    QRectF(16, top + 3, filled, line - 5),
                    QColor(colours.error if clipping else colours.healthy),
                )
                painter.drawText(QRectF(0, top, 16, line), str(index + 1))
                text = "CLIP" if clipping else f"{level_db:.0f} dBFS" if level_db > -150 else "silent"
                painter.drawText(QRectF(0, top, self.width(), line), Qt.AlignmentFlag.AlignRight, text)


class RecentVerdicts(QWidget):
    """A cell for each recent verdict, the newest at the right. An alarming one is taller."""

    CELLS = 120

    def __init__(self) -> None:
        super().__init__()
        self.verdicts: deque[tuple[str, bool]] = deque(maxlen=self.CELLS)
        self.setFixedHeight(18)

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / self.CELLS
        with QPainter(self) as painter:
            for index, (verdict, healthy) in enumerate(self.verdicts, self.CELLS - len(self.verdicts)):
                painter.fillRect(QRectF(index * width, 10 * healthy, width - 1, 18), THEME.of_class(verdict))
