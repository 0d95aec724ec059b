"""A paper's own views of its method, computed only when someone looks."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from engine.evidence import Figure
from engine.progress import Progress
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.figure_view import FigureBoard
from navdiag_gui.widgets.messages import Invitation


class ResearchPage(QStackedWidget):
    def __init__(self, paper_method: str) -> None:
        super().__init__()
        self.board, self.lane = FigureBoard(), Lane(self)
        self._pending: Callable[[Progress], Sequence[Figure]] | None = None
        self.addWidget(
            Invitation(
                "Inside the method", f"Train with the paper's method, {paper_method}, to look inside it."
            )
        )
        self.addWidget(Invitation("Inside the method", "Working…"))
        self.addWidget(self.board)
        self.lane.failed.connect(lambda: self.setCurrentIndex(0))

    def show_later(self, compute: Callable[[Progress], Sequence[Figure]]) -> None:
        self._pending = compute
        self.lane.cancel()
        self.setCurrentIndex(1)
        if self.isVisible():
            self._compute()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._compute()

    def _compute(self) -> None:
        if self._pending:
            compute, self._pending = self._pending, None
            self.lane.run(compute, self._show)

    def _show(self, figures: Sequence[Figure]) -> None:
        self.board.show_figures(figures)
        self.setCurrentIndex(2 if figures else 0)
