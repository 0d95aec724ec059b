"""The choice between a model's validation and its scores on the diagnosed data."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from engine.controllers.controller import AnyController
from engine.controllers.requests import ReportSubject, Results, Scored
from engine.evaluation.metrics import Evaluation
from engine.messages import Message


class ScoresChooser(QComboBox):
    """It offers those of the two that have scores, the diagnosed data's first."""

    chosen = Signal()  # by the user, or because the controller has changed

    def __init__(self, controller: AnyController, diagnosed_title: str) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setAccessibleName(str(Message("Scores of")))
        self._controller = controller
        self._titles = {Scored.DIAGNOSED: diagnosed_title, Scored.VALIDATION: Message("Validation")}
        self._offered: Mapping[Scored, Evaluation] = {}
        self.activated.connect(lambda _: self.chosen.emit())
        controller.changed.connect(self._refresh)

    @property
    def scored(self) -> Scored | None:
        return list(self._offered)[self.currentIndex()] if self._offered else None

    @property
    def evaluation(self) -> Evaluation | None:
        return self._offered[self.scored] if self.scored else None

    def report_subject(self) -> ReportSubject:
        return self.scored or Results()

    def _refresh(self) -> None:
        self._offered = {
            scored: evaluation
            for scored in self._titles
            if (evaluation := self._controller.evaluation(scored))
            and (evaluation.levels or evaluation.errors)
        }
        self.clear()
        self.addItems([str(self._titles[scored]) for scored in self._offered])
        self.setVisible(bool(self._offered))
        self.chosen.emit()
