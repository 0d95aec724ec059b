"""The highest peaks in view, beside the spectrum."""

from PySide6.QtWidgets import QMenu

from engine.figures.analyser.readings import PEAKS, peaks_grid
from engine.messages import Message
from navdiag_gui.plots.analyser.gestures import Gestures
from navdiag_gui.plots.analyser.menus import add_entry
from navdiag_gui.plots.analyser.plot import SpectrumPlot
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.preferences import recall, remember

WIDTH = 270  # pixels
RADIO_WIDTH = 320  # frequencies about a carrier have many digits
SHOWN_ABOVE = 900  # the width of a view that has room for the list, unless the user says otherwise


class PeakList(FigureView):
    """A click on a row puts the cursor on that peak."""

    def __init__(self, place: str, plot: SpectrumPlot, gestures: Gestures) -> None:
        super().__init__(PEAKS)
        self._plot, self._gestures, self._key = plot, gestures, f"spectrum-peaks/{place}"
        self._wish = recall(self._key)  # "shown", "hidden", or None to go by the room
        self._listed_hz: list[float] = []
        self.setFixedWidth(WIDTH)
        self.hide()  # until the room is known
        self.table.clicked.connect(lambda index: self._place_cursor(index.row()))
        self.table.row_opened.connect(self._place_cursor)

    def fit_into(self, width: int) -> None:
        self.setVisible(self._wish == "shown" if self._wish else width > SHOWN_ABOVE)

    def add_menu_entry(self, menu: QMenu) -> None:
        add_entry(menu, Message("List the peaks"), self._toggle, is_on=not self.isHidden())

    def refresh(self) -> None:
        plot = self._plot
        grid = peaks_grid(plot.shown, plot.peaks, plot.marks) if plot.shown else None
        self._listed_hz = [peak.frequency_hz for peak in plot.peaks]
        if grid != self.figure():
            self.setFixedWidth(RADIO_WIDTH if plot.shown and plot.shown.centre_hz else WIDTH)
            self.show_figure(grid)

    def _toggle(self) -> None:
        self._wish = "shown" if self.isHidden() else "hidden"
        remember(self._key, self._wish)
        self.setVisible(self.isHidden())

    def _place_cursor(self, row: int) -> None:
        if 0 <= row < len(self._listed_hz) and self._listed_hz[row] not in self._plot.cursors.handles_hz:
            self._gestures.set_cursors(self._plot.cursors.placed(self._listed_hz[row]))
