"""A log's incidents: along its clock, as a ranked list, and the chosen one's counters. Here they are named."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabWidget

from engine.controllers.answer import Answer
from engine.controllers.requests import Results
from engine.controllers.table_conditions import incident_answer
from engine.controllers.tables import TableController
from engine.data.writing import write_table
from engine.figures.types import Chart, Grid
from engine.messages import Message, sentences
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.incidents.naming import NO_ROWS_TO_NAME, rows_of_all
from engine.pipelines.tables.incidents.wording import tally_text
from engine.progress import Progress
from engine.tasks.network.figures import TimelineFigure, band_charts, incident_grid
from engine.tasks.network.findings.drivers import DriverGrid, driver_words, drivers
from navdiag_gui import keys
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.tabs.task.dialogs import NameDialog
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.tables.counter_bands import CounterBands
from navdiag_gui.tabs.task.tables.lanes_view import LanesView
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, button, column, holding, row, split
from navdiag_gui.widgets.messages import Invitation

MOST_LISTED = 2000  # incidents; the export has them all
COUNTERS_TAB, DRIVERS_TAB = 0, 1


@dataclass(frozen=True)
class Pictured:
    figure: TimelineFigure
    chart: Chart
    listed: tuple[Incident, ...]
    grid: Grid

    @classmethod
    def of(cls, log: IncidentLog, _: Progress) -> "Pictured":
        figure, listed, title = TimelineFigure(log), log.ranked[:MOST_LISTED], tally_text(log)
        if len(listed) < len(log.ranked):
            title = Message("{tally}: the strongest {listed:,}", tally=title, listed=len(listed))
        return cls(figure, figure.chart, listed, incident_grid(log, listed, title))


class TimelinePage(QStackedWidget):
    def __init__(self, controller: TableController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller, self._signals = controller, signals
        self.timeline, self.incidents, self.counters = LanesView(), FigureView(), CounterBands()
        self.drivers = FigureView(Message("What drove the verdict"))
        self.evidence = QTabWidget(documentMode=True, tabBarAutoHide=True)
        self.evidence.addTab(self.counters, str(Message("Counters")))
        self.name_button = button(
            Message("Name…"),
            self._ask_name,
            Message("Label its rows, to train on ({keys})", keys=keys.NAME_INCIDENT.name),
        )
        self.healthy_button = button(
            Message("No fault"),
            lambda: self._label(controller.task.healthy_label),
            Message("Label its rows as healthy"),
        )
        self.whole_kind = QCheckBox()
        self.whole_kind.setChecked(True)
        export = button(
            Message("Export all…"), self._export, Message("All the incidents, as CSV or as a workbook")
        )
        tools = row(self.name_button, self.healthy_button, self.whole_kind, STRETCH, export)
        listing = holding(column(tools, self.incidents, grow=self.incidents))
        below = split((listing, 13), (self.evidence, 7), name="incident list")
        invitation = Message(
            "Drop a log here, or a folder of exports. It needs no labels and no model. "
            "If the open model is for other logs, unload it on the Model page."
        )
        self.addWidget(Invitation(Message("No log has been searched yet"), invitation))
        self.addWidget(split((self.timeline, 1), (below, 2), vertical=True, name="lanes"))

        self._shown: Pictured | None = None
        self._chosen: Incident | None = None
        self._dragged_rows: list[int] = []  # chosen in place of an incident
        self._pictures, self._plotter, self._explainer = Lane(self), Lane(self), Lane(self)
        keys.NAME_INCIDENT.bind(self, self.name_button.click)
        self.incidents.table.row_selected.connect(self._choose_line)
        self.incidents.table.row_opened.connect(lambda _: self.name_button.click())
        self.timeline.clicked.connect(self._choose_point)
        self.timeline.stretch_chosen.connect(self._choose_stretch)
        for event in (controller.changed, controller.labels_changed, controller.measured):
            event.connect(self._refresh)
        controller.diagnosed.connect(lambda _: signals.show_results(self))
        controller.measured.connect(self._show_if_unlabelled)

    def open_row(self, row: int) -> None:
        self._explain(row)
        self._signals.page_wanted.emit(self)

    def report(self) -> None:
        if self._controller.incidents is None:
            self._signals.notice.emit(Message("No log has been searched yet."), None)
            return
        command = partial(self._controller.report, subject=Results())
        self._signals.save_as(self, Message("Write a report"), "incidents", file_dialogs.REPORTS, command)

    # Following the controller

    def _show_if_unlabelled(self) -> None:
        """A log that comes with labels is there to be trained on."""
        if not self._controller.labels:
            self._signals.show_results(self)

    def _refresh(self) -> None:
        log = self._controller.incidents
        if log and self._shown and log is self._shown.figure.log:
            return
        for lane in (self._pictures, self._plotter, self._explainer):
            lane.cancel()
        if not (log and self._shown and log.search is self._shown.figure.log.search):
            self._shown, self._chosen = None, None
            self.setCurrentIndex(0)
        if log:
            self._pictures.run(partial(Pictured.of, log), self._show)

    def _show(self, pictured: Pictured) -> None:
        """After a change of names, the zoom and the chosen incident stay."""
        is_renamed, before, log = self._shown is not None, self._chosen, pictured.figure.log
        self._shown = None  # so that filling the list chooses nothing
        self.timeline.show_figure(pictured.chart, keep_view=is_renamed)
        self.incidents.show_figure(pictured.grid)
        self.evidence.removeTab(DRIVERS_TAB)
        if log.model:
            self.evidence.addTab(self.drivers, str(Message("What drove the verdict")))
        self.setCurrentIndex(1)
        same = (
            each
            for each in pictured.listed
            if before and (each.first, each.last) == (before.first, before.last)
        )
        condition = self._controller.condition
        worst_device = condition.assessed.worst.asset or "" if condition else ""  # which the banner is about

        def gravity(incident: Incident) -> tuple[int, bool]:
            return log.state_of(incident).severity(), incident.device == worst_device

        gravest = max(pictured.listed, key=gravity, default=None)
        if incident := next(same, gravest):
            self.incidents.table.selectRow(pictured.listed.index(incident))
        self._shown = pictured
        self._choose(incident, by_user=is_renamed)

    # What is chosen

    def _choose_line(self, line: int) -> None:
        if self._shown:
            self._choose(self._shown.listed[line])

    def _choose_point(self, x: float, y: float) -> None:
        if not self._shown:
            return
        figure = self._shown.figure
        incident = figure.incident_near(x, y, self.timeline.click_reach)
        if incident in self._shown.listed:
            self.incidents.table.selectRow(self._shown.listed.index(incident))
        if incident:
            self._choose(incident)
        else:
            self._explain(int(figure.log.timeline.order[figure.places_between(x, x, y)[0]]))

    def _choose_stretch(self, start: float, end: float, lane: float) -> None:
        if self._shown:
            figure = self._shown.figure
            self.incidents.table.clearSelection()
            self._chosen = None
            self._dragged_rows = figure.log.timeline.order[figure.places_between(start, end, lane)].tolist()
            self._offer_naming()
            count = len(self._dragged_rows)
            self._signals.status.emit(
                Message.counted("{count:,} row is selected.", "{count:,} rows are selected.", count)
            )

    def _choose(self, incident: Incident | None, *, by_user: bool = True) -> None:
        """Until the user chooses, the banner has the condition of the worst device."""
        assert self._shown
        figure, condition = self._shown.figure, self._controller.condition
        self._chosen, self._dragged_rows = incident, []
        self._offer_naming()
        self.timeline.unmark()
        if incident and (lane := figure.lane_of(incident)) is not None:
            self.timeline.mark(*figure.extent_of(incident), lane)
        self._plotter.run(
            lambda _: band_charts(figure.log, incident) if incident else [], self.counters.show_charts
        )
        if incident and by_user:
            self._signals.answered.emit(incident_answer(figure.log, incident))
        elif condition and figure.log.model:
            self._signals.answered.emit(condition.answer())
        if diagnosis := self._controller.diagnosis:
            self._explain(_telling_row(diagnosis, figure.log, incident), answers=False)

    def _explain(self, row: int, *, answers: bool = True) -> None:
        """Why the model gave a row its verdict. That goes into the banner too, if it `answers` the user."""
        diagnosis, condition = self._controller.diagnosis, self._controller.condition
        if diagnosis is None or condition is None:
            return

        def show(grid: DriverGrid) -> None:
            self.drivers.show_figure(grid)
            if answers:
                self.evidence.setCurrentIndex(DRIVERS_TAB)
                self._signals.answered.emit(row_answer(grid))

        def row_answer(grid: DriverGrid) -> Answer:
            verdict = diagnosis.verdicts.answers[diagnosis.verdicts.codes[row]]
            answer = condition.answer(condition.device_of(row))
            of_row = Message("Row {number:,}: {verdict}.", number=row + 1, verdict=verdict)
            return replace(answer, reason=sentences(of_row, driver_words(grid), answer.reason))

        self._explainer.run(partial(drivers, diagnosis, row), show)
        self._signals.verdict_viewed.emit()

    # Naming

    def _offer_naming(self) -> None:
        for command in (self.name_button, self.healthy_button):
            command.setEnabled(bool(self._chosen or self._dragged_rows))
        count = len(self._shown.figure.log.of_kind(self._chosen.kind)) if self._shown and self._chosen else 0
        self.whole_kind.setVisible(count > 1)
        self.whole_kind.setText(str(Message("all {count:,} of its kind", count=count)))

    def _ask_name(self) -> None:
        if self._chosen and self._chosen.has_no_rows:
            self._signals.notice.emit(NO_ROWS_TO_NAME, None)
            return
        hint = Message("The rows get this label, and a model can then be trained to know it.")
        names = self._controller.labels
        NameDialog(
            self, Message("Name the fault"), Message("Name"), hint, names, self._label, editable=True
        ).open()

    def _label(self, name: str) -> None:
        rows = self._dragged_rows
        if self._shown and self._chosen:
            log = self._shown.figure.log
            rows = rows_of_all(
                log, log.of_kind(self._chosen.kind) if self.whole_kind.isChecked() else [self._chosen]
            )
        self._controller.label_in_timeline(rows, name)

    def _export(self) -> None:
        if log := self._controller.incidents:
            command = partial(self._controller.write, writer=lambda path: write_table(log.table(), path))
            self._signals.save_as(
                self, Message("Export the incidents"), "incidents", file_dialogs.TABLES, command
            )


def _telling_row(diagnosis: TableDiagnosis, log: IncidentLog, incident: Incident | None) -> int:
    """The incident's first that has its verdict. With no incident, the log's last."""
    if incident is None:
        return len(diagnosis.rows) - 1
    rows = log.rows_of(incident)
    return int(rows[(diagnosis.verdicts.codes[rows] == incident.verdict).argmax()])
