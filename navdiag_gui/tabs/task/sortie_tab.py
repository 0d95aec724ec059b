"""The Sortie-rate tab: the rate with its interval, what moves it, and how the indicators go together."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.evaluation.estimates import Estimates
from engine.evaluation.metrics import Evaluation
from engine.figures import scores as presentation
from engine.figures.types import Figure, HeatMap
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.influence import importance_chart
from engine.pipelines.tables.pipeline import TablePredictions
from engine.progress import Progress
from engine.tasks.sortie import figures as views
from engine.tasks.sortie.association import Communities
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.figure_view import FigureBoard
from navdiag_gui.tabs.task.lazy_page import LazyPage
from navdiag_gui.tabs.task.table_tab import TableTab
from navdiag_gui.tabs.task.what_if_page import WhatIfPage
from navdiag_gui.widgets.basics import ElidedLabel, chooser, column, holding, label, row


class SortieTab(TableTab):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.buttons["baseline"].hide()
        self.labelling.hide()
        self.what_if, self.scores, self.source = WhatIfPage(), FigureBoard(), chooser("Scores of")
        self.headline, self._conditions = ElidedLabel(style="heading"), label(style="muted", wrap=True)
        self.scores_page = holding(
            column(
                row(self.source, self.headline, grow=self.headline),
                self._conditions,
                self.scores,
                grow=self.scores,
            )
        )
        self.forecast = LazyPage(
            "No predictions yet", "With a model open, press Predict or drop a table here."
        )
        self.indicators = LazyPage(
            "How the indicators go together", "Open a table with at least two columns of numbers."
        )
        self._evaluations: dict[str, Evaluation] = {}
        self._communities: Communities | None = None
        self._groups: dict[str, Sequence[str]] = {}
        self._start: dict[str, float | str] = {}
        self._grouping = Lane(self)
        self.source.activated.connect(self._show_source)
        self.what_if.estimated.connect(
            lambda estimate: self._show_rate(estimate, "What if: move the sliders.")
        )
        self.indicators.board.clicked.connect(self._open_pair)
        self.rows.row_selected.connect(self._show_row)
        self.pages.currentChanged.connect(self._page_changed)
        for lane in (self.forecast.lane, self.indicators.lane):
            lane.failed.connect(self.show_error)
        pages = {
            "Rows": self.rows_page,
            "Predictions": self.forecast,
            "What if": self.what_if,
            "Training": self.training,
        }
        self.assemble(self.data, pages | {"Evaluation": self.scores_page, "Indicators": self.indicators})

    def refresh(self) -> None:
        super().refresh()
        outcome, model = self.outcome, self.bench.model
        loaded = self.bench.main_table
        learnt = loaded.schema if loaded and loaded.schema else model and encoder_of(model)
        names = learnt.numbers if learnt else ()

        def associate(progress: Progress) -> tuple[Sequence[Figure], Communities | None]:
            if not loaded or len(names) < 2:
                return (), None
            communities = Communities.of(loaded.source, names, progress)
            return communities.figures(), communities

        self.indicators.show_later_and_keep(associate, self._keep_communities)
        self.forecast.show_later(lambda progress: _forecast(outcome, progress) if outcome else ())
        self._page_changed()

    def use(self, model: Model, trained_on: object = None) -> None:
        self._groups, self._start = {}, {}
        super().use(model, trained_on)
        self.show_page(self.scores_page)

    def show_scores(self, validation: Evaluation | None, diagnosed: Evaluation | None) -> None:
        named = {"Predicted table": diagnosed, "Validation": validation}
        self._evaluations = {name: found for name, found in named.items() if found and found.errors}
        self.source.clear()
        self.source.addItems(list(self._evaluations))
        self.source.setVisible(bool(self._evaluations))
        self._show_source()

    def scored(self) -> tuple[Evaluation, Sequence[Any]] | None:
        shown = self._evaluations.get(self.source.currentText())
        return (shown, self.sources_behind(shown)) if shown and self.scores_page.isVisible() else None

    def show_results(self, results: TablePredictions) -> None:
        super().show_results(results)
        self.show_page(self.forecast)
        self._show_row(len(results.diagnoses[0].rows) - 1)

    def _keep_communities(self, communities: Communities | None) -> None:
        self._communities = communities

    def _show_source(self) -> None:
        evaluation, model = self._evaluations.get(self.source.currentText()), self.bench.model
        self.headline.setText(
            presentation.headline(evaluation) if evaluation else "No scores yet: train a model."
        )
        self._conditions.setText(presentation.conditions(evaluation) if evaluation else "")
        scored = evaluation.errors if evaluation else None
        self.scores.show_figures(views.error_figures(scored, model.target) if scored and model else ())

    def _show_row(self, line: int) -> None:
        outcome = self.outcome
        if outcome and self.purpose == "diagnose":
            self._start, outside = outcome.inputs(line), outcome.outside[line]
            subject = f"Row {line + 1:,} of {self.bench.tables['diagnose'].caption}"
            self._show_rate(
                outcome.answers[line : line + 1],
                subject,
                f" Outside the training range: {outside}." if outside else "",
            )

    def _show_rate(self, estimate: Any, subject: str, caution: str = "") -> None:
        model = self.bench.model
        if model:
            text = views.rate_text(*(float(own[0]) for own in estimate.columns().values()))
            words = f"Predicted {model.target}, with its 90% interval."
            self.banner.show_text(
                text,
                words + caution,
                subject
                + " The model was trained on simulated data."
                * (model.simulated and "simulated" not in subject),
            )

    def _page_changed(self) -> None:
        """The sliders appear at once, and are regrouped when the communities are known."""
        model, loaded = self.bench.model, self.bench.main_table
        if self.pages.currentWidget() is not self.what_if.parentWidget():
            return
        numbers = encoder_of(model).numbers if model else ()
        self.what_if.show_model(
            model, self._groups or {"Indicators": numbers[::2], "More indicators": numbers[1::2]}, self._start
        )
        self.what_if.estimate()
        if loaded and len(numbers) > 1 and not self._groups:
            self._grouping.run(
                lambda progress: (model, Communities.of(loaded.source, numbers, progress).groups(numbers)),
                self._regroup,
            )

    def _regroup(self, found: tuple[Model | None, dict[str, Sequence[str]]]) -> None:
        if found[0] is self.bench.model:
            self._groups = found[1]
            self.what_if.show_model(found[0], self._groups, dict(self.what_if.values))

    def _open_pair(self, figure: Figure, x: float, y: float) -> None:
        if isinstance(figure, HeatMap) and self._communities:
            self.indicators.board.views[2].show_figure(self._communities.scatter(x, y))


def _forecast(outcome: TableDiagnosis, progress: Progress) -> Sequence[Figure]:
    assert isinstance(outcome.answers, Estimates)
    course = views.course_chart(
        outcome.answers,
        np.arange(len(outcome.rows)),
        outcome.truth,
        outcome.model.target,
    )
    return course, importance_chart(outcome, progress)
