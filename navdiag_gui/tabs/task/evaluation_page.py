"""Scores of a classifier: confusion matrix, ROC, precision and recall, and the examples behind each cell."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar

from engine.evaluation.metrics import Evaluation, Scores
from engine.figures import scores as presentation
from engine.figures.types import Chart, Grid
from navdiag_gui.glossary import explained
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.confusion import ConfusionMatrix
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.widgets.basics import ElidedLabel, button, chooser, column, holding, label, row, split
from navdiag_gui.widgets.messages import Invitation

VALIDATION, DIAGNOSED = "Validation", "Diagnosed data"


class EvaluationPage(QStackedWidget):
    opened = Signal(str, object, int)  # which evaluation, its scores, and a row of them

    def __init__(self) -> None:
        super().__init__()
        self._evaluations: dict[str, Evaluation] = {}
        self._listed = np.empty(0, int)
        self._class_grid: Grid | None = None
        self._lane = Lane(self)
        self.source = chooser("Scores of")
        self.level = chooser("Counted by")
        self.headline, self._conditions = ElidedLabel(style="heading"), label(style="muted", wrap=True)
        self.matrix = ConfusionMatrix()
        self.roc = FigureView()
        self.precision = FigureView()
        self.listing = FigureView()
        self._back = button("Back to classes", self._show_classes)
        self._back.setStyleSheet("padding: 1px 8px")
        self.listing.header.insertWidget(2, self._back)
        self.curve = QTabBar(expanding=False, usesScrollButtons=False)
        for title in ("Precision–recall", "Reliability"):
            self.curve.setTabToolTip(self.curve.addTab(title), explained(title))
        self.precision.header.insertWidget(0, self.curve)
        self.precision.title.setObjectName("muted")
        left = split((self.matrix, 1), (self.listing, 1), vertical=True)
        plots = split((left, 6), (split((self.roc, 1), (self.precision, 1), vertical=True), 5))
        top = row(self.source, self.level, self.headline, grow=self.headline)
        self.addWidget(Invitation("No scores yet", "Train a model, or diagnose data that has labels."))
        self.addWidget(holding(column(top, self._conditions, plots, grow=plots)))
        self.source.activated.connect(self._show_source)
        self.level.activated.connect(self._show_level)
        self.curve.currentChanged.connect(self._show_level)
        self.matrix.picked.connect(self._list_cell)
        self.listing.table.clicked.connect(lambda index: self._open(index.row()))
        self.listing.table.row_opened.connect(self._open)

    @property
    def scores(self) -> Scores:
        return self._evaluation.levels[self.level.currentIndex()]

    @property
    def shown(self) -> Evaluation | None:
        return self._evaluations.get(self.source.currentText())

    @property
    def _evaluation(self) -> Evaluation:
        return self._evaluations[self.source.currentText()]

    def show_evaluations(self, validation: Evaluation | None, diagnosed: Evaluation | None) -> None:
        """The diagnosed data's scores are shown first, where there are any."""
        named = {DIAGNOSED: diagnosed, VALIDATION: validation}
        self._evaluations = {name: found for name, found in named.items() if found and found.levels}
        self._lane.cancel()
        self.source.clear()
        self.source.addItems(list(self._evaluations))
        self.setCurrentIndex(int(bool(self._evaluations)))
        if self._evaluations:
            self._show_source()

    def _show_source(self) -> None:
        self.level.clear()
        self.level.addItems([f"by {scores.unit}" for scores in self._evaluation.levels])
        self.level.setVisible(self.level.count() > 1)
        self.headline.setText(presentation.headline(self._evaluation))
        lines = presentation.measures_text(self._evaluation), presentation.conditions(self._evaluation)
        self._conditions.setText("\n".join(filter(None, lines)))
        self._show_level()

    def _show_level(self) -> None:
        scores = self.scores
        self.matrix.show_scores(scores)
        self._show_figures((None, None, None))
        draw = (
            presentation.class_grid,
            presentation.roc_chart,
            presentation.reliability_chart
            if self.curve.currentIndex()
            else presentation.precision_recall_chart,
        )
        self._lane.run(lambda _: (draw[0](scores), draw[1](scores), draw[2](scores)), self._show_figures)

    def _show_figures(self, figures: tuple[Grid | None, Chart | None, Chart | None]) -> None:
        self._class_grid = figures[0]
        self.roc.show_figure(figures[1])
        self.precision.show_figure(figures[2])
        if not self.matrix.table.selectedItems():
            self._show_classes()

    def _show_classes(self) -> None:
        self._listed = np.empty(0, int)
        self._back.hide()
        self.matrix.table.clearSelection()
        self.listing.show_figure(self._class_grid)

    def _list_cell(self, true: int, given: int) -> None:
        grid, self._listed = presentation.cell_grid(self._evaluation, self.scores, true, given)
        self.listing.show_figure(grid)
        self._back.show()

    def _open(self, line: int) -> None:
        if line < len(self._listed):
            self.opened.emit(self.source.currentText(), self.scores, int(self._listed[line]))
