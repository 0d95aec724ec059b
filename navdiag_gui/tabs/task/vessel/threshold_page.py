"""The trade between accepting strangers and rejecting known input, with a threshold to drag."""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtWidgets import QDoubleSpinBox, QStackedWidget

from engine.controllers.requests import Scored
from engine.controllers.vessel import VesselController
from engine.evaluation.metrics import Evaluation, Scores
from engine.evaluation.open_set import OpenSet
from engine.figures.scores import conditions, threshold_charts, threshold_words
from engine.messages import Message, sentences
from navdiag_gui.plots.confusion import ConfusionMatrix
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import ElidedLabel, button, column, holding, label, row, split
from navdiag_gui.widgets.messages import Invitation


class ThresholdPage(QStackedWidget):
    """It shows the similarity that a window needs, which is 1 less the model's threshold on novelty."""

    def __init__(self, controller: VesselController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller = controller
        self._scores: Scores | None = None
        self._rates: OpenSet | None = None
        self.errors, self.roc, self.matrix = FigureView(), FigureView(), ConfusionMatrix()
        self.needed = QDoubleSpinBox(decimals=3, minimum=-1, maximum=1, singleStep=0.01)
        self.readout, self._conditions = ElidedLabel(style="heading"), label(style="muted", wrap=True)
        self.line, self._point = pg.InfiniteLine(movable=True), pg.ScatterPlotItem(size=11)
        use = button(
            Message("Use this threshold"),
            lambda: signals.run(lambda: controller.set_threshold(1 - self.needed.value())),
            Message("Make a new revision of the model"),
        )
        top = row(label(Message("Similarity needed")), self.needed, use, self.readout, grow=self.readout)
        plots = split((split((self.errors, 1), (self.roc, 1), vertical=True), 4), (self.matrix, 5))
        self.addWidget(
            Invitation(
                Message("No threshold to set yet"),
                Message(
                    "It takes a model of two vessels or more that has not been revised since its training, "
                    "or diagnosed data with some labelled unknown."
                ),
            )
        )
        self.addWidget(holding(column(top, self._conditions, plots, grow=plots)))
        self.line.sigDragged.connect(lambda: self.needed.setValue(self.line.value()))
        self.needed.valueChanged.connect(self._move)
        self.errors.redrawn.connect(self._add_line)
        self.roc.redrawn.connect(lambda: self.roc.canvas.plot_item.addItem(self._point))
        controller.changed.connect(self._refresh)

    def _refresh(self) -> None:
        """Show the first evaluation that has both known windows and strangers. A revision's validation is stale."""
        model = self._controller.model
        is_revised = model is not None and model.revision > 0
        for scored in [Scored.DIAGNOSED] if is_revised else [Scored.DIAGNOSED, Scored.VALIDATION]:
            evaluation = self._controller.evaluation(scored)
            if evaluation and evaluation.levels and (rates := OpenSet.of(evaluation.levels[-1])):
                self._show(evaluation, rates)
                return
        self.setCurrentIndex(0)

    def _show(self, evaluation: Evaluation, rates: OpenSet) -> None:
        self._scores, self._rates = evaluation.levels[-1], rates
        text = conditions(evaluation)
        if not self._scores.has_strangers:
            text = sentences(text, Message("Each vessel, left out in turn, stands in for the strangers."))
        self._conditions.setText(str(text))
        for view, chart in zip((self.errors, self.roc), threshold_charts(rates), strict=True):
            view.show_figure(chart)
        self.needed.setValue(1 - self._scores.verdicts.threshold)
        self._move()
        self.setCurrentIndex(1)

    def _add_line(self) -> None:
        self.line.setPen(THEME.colours.text, width=2)
        self.line.setHoverPen(THEME.colours.accent, width=3)
        self._point.setBrush(THEME.colours.text)
        self.errors.canvas.plot_item.addItem(self.line)

    def _move(self) -> None:
        if self._scores and self._rates:
            threshold = 1 - self.needed.value()
            accepted, rejected, _ = self._rates.at(threshold)
            self.line.setValue(self.needed.value())
            self._point.setData([100 * accepted], [100 * (1 - rejected)])
            self.readout.setText(str(threshold_words(self._rates, threshold)))
            self.matrix.show_scores(
                replace(self._scores, verdicts=replace(self._scores.verdicts, threshold=threshold))
            )
