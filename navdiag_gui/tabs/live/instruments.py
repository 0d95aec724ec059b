"""All that the Live tab shows of one point: its waveform and spectrum, the task's display, its trend and numbers."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.condition.trend.trend import Trend
from engine.controllers.live_trend import live_trend
from engine.figures.types import Figure, Grid
from engine.messages import Message
from engine.watches.views import PointDetail
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.tabs.live.displays import WATERFALL, Displays
from navdiag_gui.tabs.live.measurements import MeasurementPanel
from navdiag_gui.widgets.basics import chooser, column, holding, shortened, split

TREND = Message("Trend")


class Instruments(QWidget):
    def __init__(self, above_the_numbers: QWidget | None = None) -> None:
        super().__init__()
        self.displays, self.measurements = Displays(), MeasurementPanel()
        self.display, self.trend, self.counters = (
            FigureView(),
            FigureView(TREND),
            FigureView(Message("Counters")),
        )
        self.choice = chooser(Message("Display"))
        self.choice.activated.connect(self._choose_display)
        self.measurements.key_chosen.connect(self._choose_measurement)
        self._own = QStackedWidget()
        self._own.addWidget(self.displays.waterfall)
        self._own.addWidget(self.display)
        self._signal = split((self.displays.waveform, 2), (self.displays.spectrum, 3))
        self.plots = split((self._signal, 5), (split((self._own, 1), (self.trend, 1)), 4), vertical=True)
        numbers = split((self.measurements, 1), (self.counters, 1), vertical=True)
        side = holding(column(*filter(None, [above_the_numbers]), numbers, grow=numbers))
        self.setLayout(column(split((self.plots, 2), (side, 1), name="live-numbers")))
        self._detail: PointDetail | None = None
        self._past: Trend | None = None
        self._pictures: list[Figure] = []
        self._wanted_key: str | None = None  # of the measurement whose trend is shown
        self._wanted_display, self._has_signal = 0, True
        self.begin(has_signal=True)

    def begin(self, *, has_signal: bool) -> None:
        """Empty everything, for another source."""
        self._has_signal, self._wanted_display, self._wanted_key = has_signal, 0, None
        self._signal.setVisible(has_signal)
        self.counters.setVisible(not has_signal)
        self.show_detail(None, None)

    def show_detail(self, detail: PointDetail | None, past: Trend | None, channel: str = "") -> None:
        """With None it is emptied, since old numbers would pass for current ones. `past` is the point's history."""
        self._detail, self._past = detail, past
        figures = detail.figures if detail else ()
        self._pictures = [figure for figure in figures if not isinstance(figure, Grid)]
        self.counters.show_figure(next((figure for figure in figures if isinstance(figure, Grid)), None))
        self.measurements.show_assessment(detail.assessment if detail else None, channel)
        self.measurements.setVisible(self._has_signal or self.measurements.has_anything)
        self._show_display()
        self._show_trend()

    def _choose_display(self, position: int) -> None:
        self._wanted_display = position
        self._show_display()

    def _choose_measurement(self, key: str) -> None:
        self._wanted_key = key
        self._show_trend()

    def _show_display(self) -> None:
        titles = [*(figure.title for figure in self._pictures), *([WATERFALL] if self._has_signal else [])]
        names, position = (
            [shortened(title) for title in titles],
            max(0, min(self._wanted_display, len(titles) - 1)),
        )
        if names != [self.choice.itemText(index) for index in range(self.choice.count())]:
            self.choice.clear()
            self.choice.addItems(names)
        self.choice.setCurrentIndex(position)
        figure = self._pictures[position] if position < len(self._pictures) else None
        view = self.displays.waterfall if self._has_signal and figure is None else self.display
        self.display.show_figure(figure, keep_view=self.display.is_zoomed)
        self._own.setCurrentWidget(view)
        if view.header.indexOf(self.choice) < 0:
            view.header.insertWidget(0, self.choice)
        self.choice.setVisible(len(titles) > 1)
        view.title.setVisible(len(titles) <= 1)

    def _show_trend(self) -> None:
        chart = live_trend(self._past, self._detail, self._wanted_key) if self._detail else None
        self.trend.show_figure(chart, keep_view=self.trend.is_zoomed)
        self.trend.setVisible(chart is not None or self._has_signal)
        if chart is None:
            self.trend.title.setText(TREND)
