"""Learning curves as they come, then the model's summary or the comparison of methods."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from engine.evaluation.trial import Trial
from engine.figures import scores as presentation
from engine.figures.trials import comparison_grid, convergence_chart, loss_chart
from engine.model.model import Model, model_grid
from navdiag_gui.plots.figure_view import FigureBoard
from navdiag_gui.widgets.basics import column, holding, label
from navdiag_gui.widgets.messages import Invitation


class TrainingPage(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.board, self._conditions = FigureBoard(), label(style="muted", wrap=True)
        self.addWidget(
            Invitation("Nothing trained yet", "Open labelled data, then press Train or Compare methods.")
        )
        self.addWidget(holding(column(self._conditions, self.board, grow=self.board)))
        self._stage = ""
        self._curves: dict[str, list[float]] = {}
        self._redraw = QTimer(self, singleShot=True, interval=250)
        self._redraw.timeout.connect(self._draw_live)

    def start(self) -> None:
        self._stage, self._curves = "reading the data", {}
        self._conditions.clear()
        self._draw_live()
        self.setCurrentIndex(1)

    def add_loss(self, stage: str, curve: str, value: float) -> None:
        if stage != self._stage:
            self._stage, self._curves = stage, {}
        self._curves.setdefault(curve, []).append(value)
        if not self._redraw.isActive():
            self._redraw.start()

    def show_model(self, model: Model | None) -> None:
        self._redraw.stop()
        self.setCurrentIndex(int(model is not None))
        if model:
            self._conditions.setText(presentation.conditions(model.validation))
            self.board.show_figures(
                [model_grid(model), *([loss_chart(model.curves)] if model.curves else [])]
            )

    def show_trials(self, trials: Sequence[Trial]) -> None:
        self._redraw.stop()
        evaluation = trials[0].evaluation
        self._conditions.setText(f"{presentation.counts(evaluation)}. {presentation.conditions(evaluation)}")
        self.board.show_figures([comparison_grid(trials), convergence_chart(trials)])
        self.setCurrentIndex(1)

    def _draw_live(self) -> None:
        self.board.show_figures([loss_chart(self._curves, f"Learning curves: {self._stage}")])
