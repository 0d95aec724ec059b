"""Learning curves as they come, then the model's summary or the comparison of methods."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from engine.controllers.controller import AnyController
from engine.controllers.job import JobKind
from engine.evaluation.trial import Trial
from engine.figures import scores as presentation
from engine.figures.trials import comparison_grid, convergence_chart, loss_chart
from engine.messages import Message, sentences
from engine.model.model import Model, model_grid
from navdiag_gui.plots.figure_view import FigureBoard
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.basics import column, holding, label
from navdiag_gui.widgets.messages import Invitation

REDRAW_MS = 250  # while losses arrive


class TrainingPage(QStackedWidget):
    def __init__(self, controller: AnyController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller, self._signals = controller, signals
        self._is_live = False  # whether it shows the curves of a running job
        self.board, self._conditions = FigureBoard(), label(style="muted", wrap=True)
        self.addWidget(
            Invitation(
                Message("Nothing trained yet"),
                Message("Open labelled data, then press Train or Compare methods."),
            )
        )
        self.addWidget(holding(column(self._conditions, self.board, grow=self.board)))
        self._stage = ""
        self._curves: dict[str, list[float]] = {}
        self._redraw = QTimer(self, singleShot=True, interval=REDRAW_MS)
        self._redraw.timeout.connect(self._draw_live)
        signals.job_started.connect(self._start)
        signals.loss_reported.connect(self._add_loss)
        signals.job_abandoned.connect(self._abandon)
        controller.model_changed.connect(self._show_model)
        controller.compared.connect(self._show_trials)

    def _start(self, kind: JobKind) -> None:
        if kind is not JobKind.LEARNING:
            return
        self._stage, self._curves, self._is_live = Message("reading the data"), {}, True
        self._conditions.clear()
        self._draw_live()
        self.setCurrentIndex(1)
        self._signals.message_withdrawn.emit()
        self._signals.page_wanted.emit(self)

    def _abandon(self) -> None:
        if self._is_live:
            self._show_model(self._controller.model)

    def _add_loss(self, stage: str, curve: str, value: float) -> None:
        if not self._is_live:
            return
        if stage != self._stage:
            self._stage, self._curves = stage, {}
        self._curves.setdefault(curve, []).append(value)
        if not self._redraw.isActive():
            self._redraw.start()

    def _show_model(self, model: Model | None) -> None:
        self._redraw.stop()
        self._is_live = False
        self.setCurrentIndex(int(model is not None))
        if model:
            self._conditions.setText(str(presentation.conditions(model.validation)))
            self.board.show_figures(
                [model_grid(model), *([loss_chart(model.curves)] if model.curves else [])]
            )

    def _show_trials(self, trials: Sequence[Trial]) -> None:
        self._redraw.stop()
        self._is_live = False
        evaluation = trials[0].evaluation
        counts = Message("{counts}.", counts=presentation.counts(evaluation))
        self._conditions.setText(str(sentences(counts, presentation.conditions(evaluation))))
        self.board.show_figures([comparison_grid(trials), convergence_chart(trials)])
        self.setCurrentIndex(1)
        self._signals.status.emit(Message("Compared. Choose a method and press Train."))

    def _draw_live(self) -> None:
        self.board.show_figures(
            [loss_chart(self._curves, Message("Learning curves: {stage}", stage=self._stage))]
        )
