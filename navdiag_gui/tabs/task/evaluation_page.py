"""Scores of a classifier: confusion matrix, ROC, precision and recall, and the examples behind each cell."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar

from engine.controllers.controller import AnyController
from engine.evaluation.metrics import Scores
from engine.figures import scores as presentation
from engine.figures.types import Chart, Grid
from engine.messages import Message
from engine.model.model import Model
from navdiag_gui.glossary import explained
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.confusion import ConfusionMatrix
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.tabs.task.scores_chooser import ScoresChooser
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.basics import ElidedLabel, button, chooser, column, holding, label, row, split
from navdiag_gui.widgets.messages import Invitation

LEVEL_TITLES = {
    "recording": Message("by recording"),
    "window": Message("by window"),
    "row": Message("by row"),
}


@dataclass(frozen=True)
class ScoreFigures:
    classes: Grid | None = None
    roc: Chart | None = None
    curve: Chart | None = None  # precision and recall, or reliability


class EvaluationPage(QStackedWidget):
    opened = Signal(object, object, int)  # the `Scored` that is on show, its `Scores`, and a line of them

    def __init__(self, controller: AnyController, signals: TaskSignals) -> None:
        super().__init__()
        self._signals = signals
        self._listed = np.empty(0, int)  # the lines of the scores that are in the picked cell
        self._class_grid: Grid | None = None
        self._lane = Lane(self)
        self.source = ScoresChooser(controller, Message("Diagnosed data"))
        self.level = chooser(Message("Counted by"))
        self.headline, self._conditions = ElidedLabel(style="heading"), label(style="muted", wrap=True)
        self.matrix = ConfusionMatrix()
        self.roc = FigureView()
        self.precision = FigureView()
        self.listing = FigureView()
        self._back = button(Message("Back to classes"), self._show_classes)
        self._back.setStyleSheet("padding: 1px 8px")
        self.listing.header.insertWidget(2, self._back)
        self.curve = QTabBar(expanding=False, usesScrollButtons=False)
        for title in (Message("Precision–recall"), Message("Reliability")):
            self.curve.setTabToolTip(self.curve.addTab(str(title)), explained(title))
        self.precision.header.insertWidget(0, self.curve)
        self.precision.title.setObjectName("muted")
        left = split((self.matrix, 1), (self.listing, 1), vertical=True)
        plots = split((left, 6), (split((self.roc, 1), (self.precision, 1), vertical=True), 5))
        top = row(self.source, self.level, self.headline, grow=self.headline)
        self.addWidget(
            Invitation(Message("No scores yet"), Message("Train a model, or diagnose data that has labels."))
        )
        self.addWidget(holding(column(top, self._conditions, plots, grow=plots)))
        self.source.chosen.connect(self._show_source)
        self.level.activated.connect(self._show_level)
        self.curve.currentChanged.connect(self._show_level)
        self.matrix.picked.connect(self._list_cell)
        self.listing.table.clicked.connect(lambda index: self._open(index.row()))
        self.listing.table.row_opened.connect(self._open)
        controller.trained.connect(self._show_if_scored)

    @property
    def scores(self) -> Scores:
        assert self.source.evaluation
        return self.source.evaluation.levels[self.level.currentIndex()]

    def _show_if_scored(self, model: Model) -> None:
        """A baseline model has one class, and so no matrix worth turning to."""
        if model.validation.levels and len(model.classes) != 1:
            self._signals.page_wanted.emit(self)

    def _show_source(self) -> None:
        evaluation = self.source.evaluation
        self._lane.cancel()
        self.setCurrentIndex(1 if evaluation else 0)
        if evaluation is None:
            return
        self.level.clear()
        self.level.addItems([str(LEVEL_TITLES[scores.unit]) for scores in evaluation.levels])
        self.level.setVisible(self.level.count() > 1)
        self.headline.setText(str(presentation.headline(evaluation)))
        lines = presentation.measures_text(evaluation), presentation.conditions(evaluation)
        self._conditions.setText("\n".join(str(line) for line in lines if line))
        self._show_level()

    def _show_level(self) -> None:
        scores = self.scores
        wants_reliability = self.curve.currentIndex() == 1
        draw_curve = (
            presentation.reliability_chart if wants_reliability else presentation.precision_recall_chart
        )
        self.matrix.show_scores(scores)
        self._show_figures(ScoreFigures())
        self._lane.run(
            lambda _: ScoreFigures(
                presentation.class_grid(scores), presentation.roc_chart(scores), draw_curve(scores)
            ),
            self._show_figures,
        )

    def _show_figures(self, figures: ScoreFigures) -> None:
        self._class_grid = figures.classes
        self.roc.show_figure(figures.roc)
        self.precision.show_figure(figures.curve)
        if not self.matrix.table.selectedItems():
            self._show_classes()

    def _show_classes(self) -> None:
        self._listed = np.empty(0, int)
        self._back.hide()
        self.matrix.table.clearSelection()
        self.listing.show_figure(self._class_grid)

    def _list_cell(self, true: int, given: int) -> None:
        assert self.source.evaluation
        grid, self._listed = presentation.cell_grid(self.source.evaluation, self.scores, true, given)
        self.listing.show_figure(grid)
        self._back.show()

    def _open(self, line: int) -> None:
        if line < len(self._listed):
            self.opened.emit(self.source.scored, self.scores, int(self._listed[line]))
