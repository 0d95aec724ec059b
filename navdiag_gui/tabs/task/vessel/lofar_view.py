"""The LOFAR display, with a band and an integration to choose. It is computed anew for whatever time is in view."""

from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSpinBox

from engine.data.examples import Excerpt
from engine.figures.signals import ChannelView
from engine.figures.types import Figure, HeatMap, Marker, Stretch
from engine.messages import Message
from engine.tasks.vessel.figures.lofar import LOFAR, LOFAR_TOP_HZ, LofarChoices, fitted_to, lofar
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.axes import ALIGNED_AXIS_WIDTH
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.widgets.basics import chooser, label, tooltip

SETTLE_MS = 120
NARROWEST_BAND_HZ = 20
HIGHEST_HZ = 999_999
INTEGRATIONS_S = (1, 2, 4, 8, 16, 32, 64)
SHORTEST_VIEW_S = 1.0
AROUND_THE_PLOT, FEWEST_ROWS = 90, 100  # pixels


class LofarView(FigureView):
    panned = Signal(float, float)  # by the user, to this start and end in seconds

    def __init__(self) -> None:
        super().__init__(LOFAR)
        self._signal: Excerpt | None = None
        self._stretches: tuple[Stretch, ...] = ()
        self._markers: tuple[Marker, ...] = ()
        self._span_s = (0.0, 0.0)
        self._picture: HeatMap | None = None
        self._drawn_for: tuple[tuple[float, float], LofarChoices] | None = None
        self.low, self.high = (
            _hertz_box(Message("Lowest frequency"), 0),
            _hertz_box(Message("Highest frequency"), LOFAR_TOP_HZ),
        )
        self.integration = chooser(Message("Integration"))
        self.integration.addItem(str(Message("auto")), None)
        for seconds in INTEGRATIONS_S:
            self.integration.addItem(str(Message("{seconds} s", seconds=seconds)), seconds)
        self.integration.setToolTip(
            tooltip(Message("Integration: a longer time brings faint lines out of the noise"))
        )
        tools = (
            self.low,
            label(Message("to"), "muted"),
            self.high,
            label(Message("over"), "muted"),
            self.integration,
        )
        for place, tool in enumerate(tools, 1):
            self.header.insertWidget(place, tool)
        self._lane = Lane(self)
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._compute)
        self._lane.failed.connect(lambda error: self.readout.setText(error.message))
        for box in (self.low, self.high):
            box.valueChanged.connect(self._choose)
        self.integration.activated.connect(self._choose)
        self.redrawn.connect(self._dress)
        self._is_wired = False
        self._choose()

    @property
    def choices(self) -> LofarChoices:
        return LofarChoices(self.low.value(), self.high.value(), self.integration.currentData())

    def show_signal(
        self, signal: Excerpt | None, *, ready: HeatMap | None = None, markers: tuple[Marker, ...] = ()
    ) -> None:
        """Its span is put in view. A picture of that with the usual choices may be `ready`. None empties the view."""
        self._lane.cancel()
        self._signal, self._markers, self._stretches = signal, markers, ready.stretches if ready else ()
        self._drawn_for = self._picture = None
        self.show_figure(None)
        if signal is None:
            return
        self._span_s = signal.start_s, signal.end_s
        self.high.setMaximum(max(NARROWEST_BAND_HZ, int(signal.sample_rate_hz / 2)))
        if ready and self.choices == LofarChoices():
            self._show(ready, self._span_s, self.choices)
        self._compute()

    def show_span(self, start_s: float, end_s: float) -> None:
        self._span_s = start_s, end_s
        if self._picture and self.isVisible():
            self.canvas.view.setXRange(start_s, end_s, padding=0)
        self._settle.start()

    def figure(self) -> Figure | None:
        """With all its bins, however few are drawn."""
        return self._picture

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _choose(self) -> None:
        self.low.setMaximum(self.high.value() - NARROWEST_BAND_HZ)
        self.high.setMinimum(self.low.value() + NARROWEST_BAND_HZ)
        self._settle.start()

    def _compute(self) -> None:
        signal, span_s, choices = self._signal, self._span_s, self.choices
        if signal is None or self._drawn_for == (span_s, choices):
            return
        start, stop = ChannelView(signal.channel, signal.sample_rate_hz).span(*span_s)
        in_view = replace(signal, start=start, stop=stop)
        self._lane.run(
            lambda progress: lofar(in_view, progress, choices),
            lambda picture: self._show(picture, span_s, choices),
        )

    def _show(self, picture: HeatMap, span_s: tuple[float, float], choices: LofarChoices) -> None:
        self._drawn_for, self._picture = (span_s, choices), replace(picture, stretches=self._stretches)
        self._fit()

    def _fit(self) -> None:
        if self._picture:
            rows = round(max(FEWEST_ROWS, self.height() - AROUND_THE_PLOT) * self.devicePixelRatioF())
            self.show_figure(fitted_to(self._picture, rows))

    def _dress(self) -> None:
        """After each drawing."""
        canvas, view = self.canvas, self.canvas.view
        if not self._is_wired:
            self._is_wired = True
            canvas.plot_item.getAxis("left").setWidth(ALIGNED_AXIS_WIDTH)
            view.setMouseEnabled(x=True, y=False)
            view.sigRangeChangedManually.connect(lambda _: self._pan(*view.viewRange()[0]))
            canvas.went_home.connect(self._show_all)
        if signal := self._signal:
            duration_s = signal.channel.frames / signal.sample_rate_hz
            view.setLimits(xMin=0, xMax=duration_s, minXRange=min(SHORTEST_VIEW_S, duration_s))
        view.setXRange(*self._span_s, padding=0)
        for marker in self._markers:
            canvas.add_marker(marker)

    def _show_all(self) -> None:
        if self._signal:
            self._pan(self._signal.start_s, self._signal.end_s)

    def _pan(self, start_s: float, end_s: float) -> None:
        self.show_span(start_s, end_s)
        self.panned.emit(start_s, end_s)


def _hertz_box(name: str, value: int) -> QSpinBox:
    box = QSpinBox(singleStep=50, maximum=HIGHEST_HZ)
    box.setKeyboardTracking(False)
    box.setValue(value)
    box.setSuffix(" Hz")
    box.setAccessibleName(str(name))
    box.setToolTip(tooltip(name))
    return box
