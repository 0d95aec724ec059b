"""A page of figures that are computed only when someone looks."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.figures.types import Figure
from engine.messages import Message
from engine.progress import Progress
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.figure_view import FigureBoard
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.basics import STRETCH, column, holding, row
from navdiag_gui.widgets.messages import Invitation

T = TypeVar("T")
INVITATION, WORKING, FIGURES = range(3)  # what the page can be showing


class LazyPage(QStackedWidget):
    def __init__(self, signals: TaskSignals, title: str, invitation: str) -> None:
        """`invitation` says what would give the page something to show."""
        super().__init__()
        self.board, self._lane = FigureBoard(), Lane(self)
        self._pending: Callable[[], None] | None = None
        self.addWidget(Invitation(title, invitation))
        self.addWidget(Invitation(Message("Working…"), ""))
        self._tools, self._figures = row(STRETCH), list[Figure]()
        self.addWidget(holding(column(self._tools, self.board, grow=self.board)))
        self._lane.failed.connect(lambda: self.setCurrentIndex(INVITATION))
        self._lane.failed.connect(lambda error: signals.failed.emit(error))

    def show_later(self, compute: Callable[[Progress], Sequence[Figure]]) -> None:
        self.show_later_and_keep(lambda progress: (compute(progress), None), lambda _: None)

    def show_later_and_keep(
        self, compute: Callable[[Progress], tuple[Sequence[Figure], T]], keep: Callable[[T], None]
    ) -> None:
        """`compute` also returns what lies behind the figures. `keep` gets that as they are shown.

        `compute` runs on a worker and may be cancelled, so it must not store anything in the window itself.
        """

        def land(result: tuple[Sequence[Figure], T]) -> None:
            figures, behind = result
            keep(behind)
            self._show(figures)

        self._pending = lambda: self._lane.run(compute, land)
        self._lane.cancel()
        self.setCurrentIndex(WORKING)
        if self.isVisible():
            self._compute()

    def add_tool(self, tool: QWidget) -> None:
        self._tools.addWidget(tool)

    def add_figure(self, figure: Figure) -> None:
        """Beside the model's own figures, in place of any that was added before."""
        self.board.show_figures([*self._figures, figure])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._compute()

    def _compute(self) -> None:
        if self._pending:
            start, self._pending = self._pending, None
            start()

    def _show(self, figures: Sequence[Figure]) -> None:
        self._figures = list(figures)
        self.board.show_figures(figures)
        self.setCurrentIndex(FIGURES if figures else INVITATION)
