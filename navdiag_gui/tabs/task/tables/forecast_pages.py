"""A forecast's pages of figures: its predictions, its errors, and how its indicators go together."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.controllers.forecasts import ForecastController
from engine.controllers.tables import TableController
from engine.evaluation.estimates import Estimates
from engine.figures import scores as presentation
from engine.figures.types import Figure, HeatMap
from engine.messages import Message, facts, sentences
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.importance import importance_chart
from engine.progress import Progress
from engine.tasks.sortie.figures import community_figures, error_figures, pair_scatter
from engine.tasks.sortie.figures.briefing import days_grid, forecast_chart
from engine.tasks.sortie.measurements import Communities
from engine.tasks.sortie.planning.forecast import Forecast
from navdiag_gui.plots.figure_view import FigureBoard
from navdiag_gui.tabs.task.lazy_page import LazyPage
from navdiag_gui.tabs.task.scores_chooser import ScoresChooser
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.tables.rate_banner import show_rate
from navdiag_gui.widgets.basics import ElidedLabel, column, label, row

SHOWN_COLUMNS = 10  # whose names fit half of the page
SCATTER_VIEW = 2  # the place of the scatter plot among `community_figures`


class PredictionsPage(LazyPage):
    row_shown = Signal(int)  # the row whose rate is in the banner

    def __init__(self, controller: ForecastController, signals: TaskSignals) -> None:
        invitation = Message("With a model open, press Predict or drop a table here.")
        super().__init__(signals, Message("No predictions yet"), invitation)
        self._controller, self._signals, self._shown_line = controller, signals, 0
        controller.changed.connect(self._refresh)
        controller.planning_changed.connect(self._refresh)
        controller.diagnosed.connect(lambda _: signals.show_results(self))
        controller.diagnosed.connect(lambda _: self._show_last_rate())
        controller.diagnosed.connect(lambda _: self._tell_of_unknowns())
        controller.rediagnosed.connect(lambda _: self._show_last_rate())

    def show_rate_of(self, line: int) -> None:
        """Put the prediction for this row of the table in the banner."""
        if self._controller.diagnosis:
            self._shown_line = line
            self._put_in_banner(line)
            self.row_shown.emit(line)

    def _put_in_banner(self, line: int) -> None:
        diagnosis = self._controller.diagnosis
        if diagnosis is None or not isinstance(diagnosis.answers, Estimates):
            return
        outside = diagnosis.outside[line]
        show_rate(
            self._signals,
            diagnosis.model,
            diagnosis.answers[line : line + 1],
            facts(Forecast(diagnosis).caption(line), self._controller.tables["diagnose"].caption),
            condition=self._controller.condition,
            caution=Message("Outside the training range: {columns}.", columns=outside) if outside else "",
            subject_is_simulated=diagnosis.source.simulated,
        )

    def showEvent(self, event: QShowEvent) -> None:
        """The banner may hold an imagined day."""
        super().showEvent(event)
        diagnosis = self._controller.diagnosis
        if diagnosis and self._shown_line < len(diagnosis.rows) and not event.spontaneous():
            self._put_in_banner(self._shown_line)

    def _tell_of_unknowns(self) -> None:
        diagnosis = self._controller.diagnosis
        if diagnosis and diagnosis.encoder.lacking_in(diagnosis.table):
            self._signals.notice.emit(sentences(*diagnosis.notes), None)

    def _show_last_rate(self) -> None:
        if diagnosis := self._controller.diagnosis:
            self.show_rate_of(len(diagnosis.rows) - 1)

    def _refresh(self) -> None:
        forecast, reach, limit = (
            self._controller.forecast,
            self._controller.reach,
            self._controller.rate_limit,
        )

        def compute(progress: Progress) -> Sequence[Figure]:
            if forecast is None:
                return ()
            importance = importance_chart(forecast.diagnosis, progress, SHOWN_COLUMNS)
            return forecast_chart(forecast, reach, limit), importance, days_grid(forecast, reach, progress)

        self.show_later(compute)


class ErrorsPage(QWidget):
    def __init__(self, controller: TableController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller = controller
        self.source, self.board = ScoresChooser(controller, Message("Predicted table")), FigureBoard()
        self.headline, self._conditions = ElidedLabel(style="heading"), label(style="muted", wrap=True)
        top = row(self.source, self.headline, grow=self.headline)
        self.setLayout(column(top, self._conditions, self.board, grow=self.board))
        self.source.chosen.connect(self._show_chosen)
        controller.model_changed.connect(lambda _: signals.page_wanted.emit(self))

    def _show_chosen(self) -> None:
        evaluation, model = self.source.evaluation, self._controller.model
        if evaluation and evaluation.errors and model:
            self.headline.setText(str(presentation.headline(evaluation)))
            self._conditions.setText(str(presentation.conditions(evaluation)))
            self.board.show_figures(error_figures(evaluation.errors, model.target))
        else:
            self.headline.setText(str(Message("No scores yet: train a model.")))
            self._conditions.clear()
            self.board.show_figures(())


class IndicatorsPage(LazyPage):
    def __init__(self, controller: TableController, signals: TaskSignals) -> None:
        invitation = Message("Open a table with at least two columns of numbers.")
        super().__init__(signals, Message("How the indicators go together"), invitation)
        self._controller = controller
        self._communities: Communities | None = None
        self.board.clicked.connect(self._show_pair)
        controller.changed.connect(self._refresh)

    def _refresh(self) -> None:
        loaded, model = self._controller.main_table, self._controller.model
        names: tuple[str, ...] = ()
        if loaded and loaded.schema:
            names = loaded.schema.numbers
        elif model:
            names = encoder_of(model).numbers

        def compute(progress: Progress) -> tuple[Sequence[Figure], Communities | None]:
            if not loaded or len(names) < 2:
                return (), None
            communities = Communities.of(loaded.source, names, progress)
            return community_figures(communities), communities

        self.show_later_and_keep(compute, self._keep_communities)

    def _keep_communities(self, communities: Communities | None) -> None:
        self._communities = communities

    def _show_pair(self, figure: Figure, x: float, y: float) -> None:
        if isinstance(figure, HeatMap) and self._communities:
            self.board.views[SCATTER_VIEW].show_figure(pair_scatter(self._communities, x, y))
