"""A batch's verdicts as they come, the worst first, with the trend of the selected recording's asset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from engine.controllers.job import JobKind
from engine.controllers.recordings import RecordingController
from engine.core.formatting import Cell, cell_text
from engine.data.examples import Example
from engine.figures.types import Chart, Grid
from engine.messages import Message
from engine.pipelines.pipeline import Failure, Per
from engine.pipelines.recordings.diagnosis import Diagnosis, example_of
from engine.pipelines.recordings.results import COLUMNS, results_grid
from engine.pipelines.recordings.trends import asset_of, by_asset, trend_chart, worst_first
from navdiag_gui import keys
from navdiag_gui.jobs import LatestLane
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import button, chooser, column, holding, label, row, split
from navdiag_gui.widgets.messages import Invitation

Result = Diagnosis | Failure[Example]
EXPORT_ROWS: dict[Per, str] = {"recording": Message("recording"), "window": Message("window")}
REDRAW_MS = 400  # while results arrive
UNCUT_COLUMNS = 2  # File and Verdict tell the rows apart, so the others are cut or scrolled first
MEASURED_CELLS = 20  # of a column's longest texts, for its width
CELL_PADDING = 36  # pixels, for the margins and a class's colour
WIDEST_UNCUT = 420  # pixels


@dataclass(frozen=True)
class Sorting:
    column: int
    is_descending: bool = False


@dataclass(frozen=True)
class Listing:
    grid: Grid
    positions: Sequence[int]  # of each line's result in the batch
    longest: Sequence[Sequence[str]]  # the longest texts of each column that must not be cut


class ResultsPage(QStackedWidget):
    selected = Signal(int)  # a position in the batch
    opened = Signal()

    def __init__(self, controller: RecordingController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller, self._signals = controller, signals
        self.listing, self.trend = FigureView(), FigureView(Message("Trend"))
        self.per = chooser(Message("Rows to export"), [str(title) for title in EXPORT_ROWS.values()])
        self.filter = QLineEdit(placeholderText=str(Message("Filter by any text")), clearButtonEnabled=True)
        self.export_button = button(Message("Export results…"), self._export)
        tools = row(self.filter, label(Message("Export by")), self.per, self.export_button, grow=self.filter)
        views = split((self.listing, 3), (self.trend, 2), vertical=True, name="results")
        invitation = Message("With a model open, press Diagnose, or drop recordings or a folder here.")
        self.addWidget(Invitation(Message("No verdicts yet"), invitation))
        self.addWidget(holding(column(tools, views, grow=views)))

        self._results: list[Result] = []
        self._positions: Sequence[int] = ()
        self._least_widths: Sequence[int] = ()
        self._sorting: Sorting | None = None  # None is the worst first
        self._lane, self._trends = LatestLane(self), LatestLane(self)
        self._soon = QTimer(self, singleShot=True, interval=REDRAW_MS)
        self._soon.timeout.connect(self._arrange)
        self.filter.textChanged.connect(self._arrange)
        table = self.listing.table
        table.horizontalHeader().sectionClicked.connect(self._sort_by)
        table.horizontalHeader().sectionResized.connect(self._keep_uncut)
        table.row_selected.connect(self._select)
        table.row_opened.connect(self.opened)
        keys.SORT.bind(self, lambda: self._step_sorting(1))
        keys.REVERSE.bind(self, lambda: self._step_sorting(0))
        controller.changed.connect(self._refresh)
        controller.diagnosed.connect(lambda _: self._show_if_batch())
        signals.job_started.connect(self._start_batch)
        signals.result_arrived.connect(self._add)

    def _refresh(self) -> None:
        predictions = self._controller.results
        self._results, self._positions = list(predictions.results if predictions else ()), ()
        self._lane.cancel()
        self._trends.cancel()
        self.listing.show_figure(None)
        self.trend.show_figure(None)
        self.trend.hide()
        self.setCurrentIndex(1 if self._results else 0)
        self._arrange()

    def _start_batch(self, kind: JobKind) -> None:
        if kind is JobKind.DIAGNOSING:
            self._signals.message_withdrawn.emit()
            self._show_if_batch()

    def _show_if_batch(self) -> None:
        if self._controller.holds_batch:
            self._signals.page_wanted.emit(self)

    def _add(self, result: Result) -> None:
        self._results.append(result)
        if not self._soon.isActive():
            self._soon.start()

    def _export(self) -> None:
        command = partial(self._controller.export, per=list(EXPORT_ROWS)[self.per.currentIndex()])
        self._signals.save_as(self, Message("Export the results"), "verdicts", file_dialogs.TABLES, command)

    def _step_sorting(self, step: int) -> None:
        self._sort_by((self._sorting.column + step) % len(COLUMNS) if self._sorting else 0)

    def _sort_by(self, place: int) -> None:
        """Up, then down, then back to the worst first."""
        if self._sorting is None or self._sorting.column != place:
            self._sorting = Sorting(place)
        else:
            self._sorting = None if self._sorting.is_descending else Sorting(place, is_descending=True)
        header = self.listing.table.horizontalHeader()
        header.setSortIndicatorShown(self._sorting is not None)
        is_down = self._sorting and self._sorting.is_descending
        header.setSortIndicator(
            place, Qt.SortOrder.DescendingOrder if is_down else Qt.SortOrder.AscendingOrder
        )
        self._arrange()

    def _arrange(self) -> None:
        results, wanted, sorting = list(self._results), self.filter.text(), self._sorting
        if results:
            self._lane.request(lambda _: _listing_of(results, wanted, sorting), self._show)

    def _show(self, listing: Listing) -> None:
        measure = self.listing.table.fontMetrics().horizontalAdvance
        self._positions = listing.positions
        self._least_widths = [
            min(WIDEST_UNCUT, CELL_PADDING + max(map(measure, texts), default=0)) for texts in listing.longest
        ]
        self.listing.show_figure(listing.grid)
        for place in range(UNCUT_COLUMNS):
            self._keep_uncut(place)
        self.setCurrentIndex(1)
        if self._positions and self.trend.figure() is None:
            self._show_trend(self._positions[0])

    def _keep_uncut(self, place: int) -> None:
        table = self.listing.table
        if place < len(self._least_widths) and table.columnWidth(place) < self._least_widths[place]:
            table.setColumnWidth(place, self._least_widths[place])

    def _select(self, line: int) -> None:
        self._show_trend(self._positions[line])
        self.selected.emit(self._positions[line])

    def _show_trend(self, position: int) -> None:
        asset = asset_of(example_of(self._results[position]))
        diagnoses = [result for result in self._results if isinstance(result, Diagnosis)]
        self._trends.request(lambda _: trend_chart(asset, by_asset(diagnoses)[asset]), self._draw_trend)

    def _draw_trend(self, chart: Chart) -> None:
        """Recordings that have no distinct times give none, and the list takes the room."""
        self.trend.show_figure(chart)
        self.trend.setVisible(bool(chart.series))


def _listing_of(results: Sequence[Result], wanted: str, sorting: Sorting | None) -> Listing:
    """The results whose lines contain the text `wanted`, in order."""
    grid, positions = results_grid(results, short=True), worst_first(results)
    if wanted:
        lines = [" ".join(map(cell_text, cells)).casefold() for cells in grid.rows]
        positions = [position for position in positions if wanted.casefold() in lines[position]]
    counts = {"title": grid.title, "shown": len(positions), "total": len(results)}
    if sorting:
        sort_keys = [_sort_key(cells[sorting.column]) for cells in grid.rows]
        positions.sort(key=lambda position: sort_keys[position], reverse=sorting.is_descending)
        title = Message("{title}: {shown:,} of {total:,}", **counts)
    else:
        title = Message("{title}: {shown:,} of {total:,}, the worst first", **counts)
    rows = tuple(grid.rows[position] for position in positions)
    longest = [
        sorted({cell_text(cells[place]) for cells in rows}, key=len)[-MEASURED_CELLS:]
        for place in range(UNCUT_COLUMNS)
    ]
    return Listing(replace(grid, title=title, rows=rows), positions, longest)


def _sort_key(cell: Cell) -> tuple[bool, float, str]:
    """Blanks and texts come before numbers."""
    return (True, cell, "") if isinstance(cell, int | float) else (False, 0, cell or "")
