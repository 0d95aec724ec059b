"""A batch's verdicts as they come, the worst first, with the trend of the selected recording's asset."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QStackedWidget

from engine.core.formatting import cell_text
from engine.figures.types import Chart, Grid
from engine.pipelines.pipeline import Failure
from engine.pipelines.recordings.diagnosis import Diagnosis, example_of
from engine.pipelines.recordings.results import COLUMNS, results_grid
from engine.pipelines.recordings.trends import asset_of, by_asset, trend_chart, worst_first
from navdiag_gui.jobs import LatestLane
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.widgets.basics import chooser, column, holding, label, row, shortcut, split
from navdiag_gui.widgets.messages import Invitation


class ResultsPage(QStackedWidget):
    selected = Signal(int)  # a place in the batch
    opened = Signal()

    def __init__(self, *tools: QPushButton) -> None:
        super().__init__()
        self.listing = FigureView()
        self.trend = FigureView("Trend")
        self.per = chooser("Rows to export", ["recording", "window"])
        self.filter = QLineEdit(placeholderText="Filter by any text", clearButtonEnabled=True)
        views = split((self.listing, 3), (self.trend, 2), vertical=True, name="results")
        self.addWidget(
            Invitation(
                "No verdicts yet", "With a model open, press Diagnose, or drop recordings or a folder here."
            )
        )
        self.addWidget(
            holding(
                column(
                    row(self.filter, label("Export by"), self.per, *tools, grow=self.filter),
                    views,
                    grow=views,
                )
            )
        )
        self._results: list[Diagnosis | Failure] = []
        self._places: list[int] = []
        self._sorting: tuple[int, bool] | None = None
        self._lane, self._trends = LatestLane(self), LatestLane(self)
        self._soon = QTimer(self, singleShot=True, interval=400)
        self._soon.timeout.connect(self._arrange)
        self.filter.textChanged.connect(self._arrange)
        self.listing.table.horizontalHeader().sectionClicked.connect(self._sort_by)
        shortcut(self, "Sort by the next column", "S", lambda: self._step_sorting(1))
        shortcut(self, "Reverse the order", "Shift+S", lambda: self._step_sorting(0))
        self.listing.table.row_selected.connect(self._select)
        self.listing.table.row_opened.connect(self.opened)

    def show_results(self, results: Sequence[Diagnosis | Failure]) -> None:
        self._results, self._places = list(results), []
        self._lane.cancel()
        self._trends.cancel()
        self.listing.show_figure(None)
        self.trend.show_figure(None)
        self.trend.hide()
        self.setCurrentIndex(int(bool(results)))
        self._arrange()

    def add(self, result: Diagnosis | Failure) -> None:
        self._results.append(result)
        if not self._soon.isActive():
            self._soon.start()

    def _step_sorting(self, step: int) -> None:
        self._sort_by((self._sorting[0] + step) % len(COLUMNS) if self._sorting else 0)

    def _sort_by(self, place: int) -> None:
        """Up, then down, then back to the worst first."""
        self._sorting = {(place, False): (place, True), (place, True): None}.get(
            self._sorting or (-1, False), (place, False)
        )
        header = self.listing.table.horizontalHeader()
        header.setSortIndicatorShown(self._sorting is not None)
        down = self._sorting == (place, True)
        header.setSortIndicator(place, Qt.SortOrder.DescendingOrder if down else Qt.SortOrder.AscendingOrder)
        self._arrange()

    def _arrange(self) -> None:
        results = list(self._results)
        wanted = self.filter.text().casefold()
        sorting = self._sorting

        def arrange(_: object) -> tuple[Grid, list[int]]:
            grid = results_grid(results, short=True)
            places = [
                at
                for at in worst_first(results)
                if not wanted or wanted in " ".join(map(cell_text, grid.rows[at])).casefold()
            ]
            if sorting:
                cells = [own[sorting[0]] for own in grid.rows]
                places.sort(
                    key=lambda at: (isinstance(cells[at], float), cells[at] if cells[at] is not None else ""),
                    reverse=sorting[1],
                )
            title = f"{grid.title}: {len(places):,} of {len(results):,}" + ", the worst first" * (
                sorting is None
            )
            return Grid(
                title, grid.columns, tuple(grid.rows[at] for at in places), grid.class_columns
            ), places

        if results:
            self._lane.request(arrange, self._show)

    def _show(self, arranged: tuple[Grid, list[int]]) -> None:
        self._places = arranged[1]
        self.listing.show_figure(arranged[0])
        self.setCurrentIndex(1)
        if self._places and self.trend.figure() is None:
            self._show_trend(self._places[0])

    def _select(self, line: int) -> None:
        self._show_trend(self._places[line])
        self.selected.emit(self._places[line])

    def _show_trend(self, place: int) -> None:
        asset = asset_of(example_of(self._results[place]))
        diagnoses = [own for own in self._results if isinstance(own, Diagnosis)]
        self._trends.request(lambda _: trend_chart(asset, by_asset(diagnoses)[asset]), self._draw_trend)

    def _draw_trend(self, chart: Chart) -> None:
        """Recordings that have no distinct times give none, and the list takes the room."""
        self.trend.show_figure(chart)
        self.trend.setVisible(bool(chart.series))
