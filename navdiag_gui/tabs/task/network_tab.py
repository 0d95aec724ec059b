"""The Network tab: a timeline of incidents, and why each row got its verdict."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from engine.evaluation.metrics import Scores
from engine.evaluation.verdicts import Verdicts
from engine.figures.types import Chart, Figure, Grid
from engine.model.task import Task
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.influence import driver_words, drivers, importance_chart
from engine.pipelines.tables.pipeline import TablePredictions
from engine.progress import Progress
from engine.tasks.network import figures as views
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.tabs.task.evaluation_page import VALIDATION
from navdiag_gui.tabs.task.lazy_page import LazyPage
from navdiag_gui.tabs.task.table_tab import TableTab
from navdiag_gui.widgets.basics import split
from navdiag_gui.widgets.messages import Invitation


class NetworkTab(TableTab):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.timeline = FigureView()
        self.incidents = FigureView()
        self.drivers = FigureView("What drove the verdict")
        self.timeline_page = QStackedWidget()
        self.timeline_page.addWidget(
            Invitation("No verdicts yet", "With a model open, press Diagnose or drop a log here.")
        )
        below = split((self.incidents, 5), (self.drivers, 3), name="incidents")
        self.timeline_page.addWidget(split((self.timeline, 1), (below, 1), vertical=True, name="timeline"))
        self.insight = LazyPage(
            "What matters", "Train a model, to see which columns matter and which rows to label next."
        )
        self._incident_rows = self._suggested_rows = np.empty(0, int)
        self._pictures, self._explainer = Lane(self), Lane(self)
        self.incidents.table.row_selected.connect(lambda line: self.explain(int(self._incident_rows[line])))
        self.timeline.clicked.connect(self._open_point)
        self.rows.row_opened.connect(self._open_row)
        self.insight.board.row_opened.connect(
            lambda line: self._select_row("train", int(self._suggested_rows[line]))
        )
        self.evaluation.opened.connect(self._open_scored)
        self.insight.lane.failed.connect(self.show_error)
        pages = {
            "Rows": self.rows_page,
            "Timeline": self.timeline_page,
            "Training": self.training,
            "Evaluation": self.evaluation,
            "What matters": self.insight,
        }
        self.assemble(self.data, pages)

    def refresh(self) -> None:
        super().refresh()
        outcome = self.outcome
        model = self.bench.model
        loaded = self.bench.main_table
        self._explainer.cancel()
        self._pictures.cancel()
        self.timeline_page.setCurrentIndex(0)
        if outcome:
            self._pictures.run(
                lambda _: (views.timeline_chart(outcome), *views.incident_grid(outcome)), self._show_timeline
            )

        def insight(progress: Progress) -> tuple[list[Figure], np.ndarray]:
            if not (model and loaded):
                return [], np.empty(0, int)
            own = TableDiagnosis.of(self.task, model, loaded.source, progress)
            grid, suggested_rows = views.worth_labelling(own)
            return [importance_chart(own, progress), grid], suggested_rows

        self.insight.show_later_and_keep(insight, self._keep_suggested_rows)

    def show_results(self, results: TablePredictions) -> None:
        super().show_results(results)
        self.show_page(self.timeline_page)

    def explain(self, row: int) -> None:
        outcome = self.outcome
        if outcome and isinstance(outcome.answers, Verdicts):
            own = outcome.answers[row : row + 1]

            def show(grid: Grid) -> None:
                self.drivers.show_figure(grid)
                verdict = own.prediction[0]
                subject = f"Row {row + 1:,} of {self.bench.tables['diagnose'].caption}"
                self.banner.show_verdict(
                    verdict, outcome.model.is_healthy(verdict), own.confidence[0], driver_words(grid), subject
                )

            self._explainer.run(lambda progress: drivers(outcome, row, progress), show)

    def _keep_suggested_rows(self, rows: np.ndarray) -> None:
        self._suggested_rows = rows

    def _show_timeline(self, found: tuple[Chart, Grid, np.ndarray]) -> None:
        self._incident_rows = found[2]
        self.timeline.show_figure(found[0])
        self.incidents.show_figure(found[1])
        self.timeline_page.setCurrentIndex(1)
        if self.outcome and found[1].rows:
            self.incidents.table.selectRow(views.worst_incident(self.outcome, self._incident_rows))
        elif self.outcome:
            self.explain(len(self.outcome.rows) - 1)

    def _select_row(self, purpose: str, row: int) -> None:
        self.shown.setCurrentIndex(int(purpose == "diagnose" or not self.bench.has("train")))
        self.show_page(self.rows_page)
        self.rows.selectRow(row)
        self.rows.scrollTo(self.rows.cells.index(row, 0), self.rows.ScrollHint.PositionAtCenter)
        self.rows.setFocus()

    def _open_point(self, x: float, y: float) -> None:
        if self.outcome:
            self.explain(views.nearest_row(self.outcome, x, y))

    def _open_row(self, row: int) -> None:
        if self.outcome and self.purpose == "diagnose":
            self.explain(row)
            self.show_page(self.timeline_page)

    def _open_scored(self, evaluation: str, scores: Scores, line: int) -> None:
        if evaluation != VALIDATION:
            self._select_row("diagnose", int(scores.sources[line]))
            self._open_row(int(scores.sources[line]))
        elif self.bench.has("train") and [source.path for source in self.bench.trained_on] == [
            self.bench.tables["train"].source.path
        ]:
            self._select_row("train", int(scores.sources[line]))
        else:
            self.messages.notice("The table that this model was trained on is not open.")
