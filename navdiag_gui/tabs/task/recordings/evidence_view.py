"""The figures and the measurements that a condition rests on."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar

from engine.figures.types import Figure, Grid
from navdiag_gui.glossary import explained
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.widgets.basics import shortened


class EvidenceView(FigureView):
    """One figure at a time, chosen by tabs in its header. The choice holds while the same figures are offered."""

    keeps_choice = False  # whether it also holds among other figures, if one has the same title

    def __init__(self) -> None:
        super().__init__()
        self.figures: Sequence[Figure] = ()
        self._titles: list[str] = []
        self.choice = QTabBar(expanding=False, elideMode=Qt.TextElideMode.ElideRight)
        self.title.hide()
        self.header.insertWidget(0, self.choice)
        self.choice.currentChanged.connect(self._show_chosen)

    def show_figures(self, figures: Sequence[Figure]) -> None:
        self.figures = figures
        titles = [shortened(str(figure.title)).replace("&", "&&") for figure in figures]
        if titles and titles != self._titles:
            chosen, self._titles = self.choice.tabText(self.choice.currentIndex()), titles
            self.choice.blockSignals(True)
            while self.choice.count():
                self.choice.removeTab(0)
            for title, figure in zip(titles, figures, strict=True):
                self.choice.setTabToolTip(self.choice.addTab(title), explained(figure.title))
            if self.keeps_choice and chosen in titles:
                self.choice.setCurrentIndex(titles.index(chosen))
            self.choice.blockSignals(False)
        self._show_chosen()

    def _show_chosen(self) -> None:
        figure = self.figures[self.choice.currentIndex()] if self.figures else None
        self.show_figure(figure)
        self.table.clearSpans()
        for line, cells in enumerate(figure.rows if isinstance(figure, Grid) else ()):
            if len(cells) > 1 and all(
                cell in (None, "") for cell in cells[1:]
            ):  # a remark takes the whole line
                self.table.setSpan(line, 0, 1, len(cells))
