"""Planning a day: change its indicators, ask what it would take to reach a rate, and keep scenarios."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QSpinBox, QStackedWidget

from engine.controllers.forecasts import ForecastController
from engine.figures.types import Grid
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.pipelines.tables.diagnosis import TAKEN_AS_TYPICAL
from engine.tasks.sortie.figures.briefing import scenarios_grid
from engine.tasks.sortie.findings import (
    ASSOCIATION,
    chance_text,
    difference_text,
    estimate_text,
    plan_text,
    value_text,
)
from engine.tasks.sortie.measurements import Communities
from engine.tasks.sortie.planning.day import Day, Value
from engine.tasks.sortie.planning.forecast import Forecast
from engine.tasks.sortie.planning.scenario import Scenario
from engine.tasks.sortie.planning.search import Goal, Lever, Plan, find_plan
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.tabs.task.dialogs import NameDialog
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.tables.indicator_fields import IndicatorFields, number_or_blank
from navdiag_gui.tabs.task.tables.rate_banner import show_rate
from navdiag_gui.widgets.basics import (
    STRETCH,
    FewLines,
    button,
    chooser,
    column,
    holding,
    label,
    row,
    split,
    tooltip,
)
from navdiag_gui.widgets.messages import Invitation

MOST_LISTED_DAYS = 400  # the latest, in the drop-down list
HINT = Message("Tick the indicators that you can change, type a rate, and press Find a plan.")


class WhatIfPage(QStackedWidget):
    def __init__(self, controller: ForecastController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller, self._signals = controller, signals
        self._model: Model | None = None
        self._laid_out_for: Model | None = None
        self._forecast: Forecast | None = None
        self._start: Day | None = None  # the day as it stands
        self._unedited: Day | None = None  # that day, or a scenario that was brought back
        self._edits: dict[str, Value] = {}  # in the order in which they were last made
        self._day: Day | None = None  # on show
        self._caption = ""
        self._grouping, self._planning, self._listing = Lane(self), Lane(self), Lane(self)

        self.days, self.fields, self.advice = chooser(Message("Day")), IndicatorFields(), FewLines(2, "muted")
        self.reach, self.chance = QLineEdit(), QSpinBox(suffix="%", minimum=50, maximum=99, singleStep=5)
        self.reach.setValidator(number_or_blank(self.reach))
        self.reach.setFixedWidth(self.fontMetrics().horizontalAdvance("000,000,0"))
        self.reach.setAccessibleName(str(Message("Rate to reach")))
        self.chance.setAccessibleName(str(Message("Chance of reaching it")))
        self.scenarios = FigureView(Message("Scenarios"))
        self.scenarios.header.insertWidget(1, button(Message("Remove"), self._remove_scenario))
        self.scenarios.hide()
        controls = row(
            self.days,
            button(Message("Reset"), self._reset, Message("Back to the day as it stands")),
            button(Message("Keep…"), self._ask_name, Message("Keep this day as a scenario, under a name")),
            STRETCH,
            *(label(Message("Reach")), self.reach, label(Message("with a chance of")), self.chance),
            button(
                Message("Find a plan"),
                self._find_plan,
                Message("The least change to the ticked levers"),
                primary=True,
            ),
        )
        body = split((self.fields, 3), (self.scenarios, 2), vertical=True)
        self.addWidget(Invitation(Message("What if"), Message("Train or open a model first.")))
        self.addWidget(holding(column(controls, self.advice, body, grow=body)))

        self.days.activated.connect(lambda _: self.start_from(self.days.currentData()))
        self.fields.edited.connect(self._edit)
        self.reach.editingFinished.connect(self._take_reach)
        self.reach.returnPressed.connect(self._plan_if_there_are_levers)
        self.scenarios.table.row_opened.connect(self._open_scenario)
        self._planning.failed.connect(signals.failed)
        controller.changed.connect(self._refresh)
        controller.planning_changed.connect(self._follow_planning)

    def start_from(self, line: int | None) -> None:
        """Take this row of the predicted table as the day; or with None, a typical day."""
        forecast = self._forecast
        if self._model is None:
            return
        if forecast is None or line is None:
            self._start, self._caption = Day.typical(self._model), Message("A typical day")
        else:
            self._start, self._caption = forecast.day(line), forecast.caption(line)
        if self.days.findData(line) < 0:
            self.days.addItem(str(self._caption), line)
        self.days.setCurrentIndex(self.days.findData(line))
        self._reset()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._show(self._day)
            self._list_scenarios()

    # Following the controller

    def _refresh(self) -> None:
        """What the user has changed stays, unless there is another model or another forecast."""
        model, diagnosis = self._controller.model, self._controller.diagnosis
        shown = self._forecast.diagnosis if self._forecast else None
        if model is self._model and diagnosis is shown:
            return
        self._model, self._forecast = model, self._controller.forecast
        self._start = self._unedited = self._day = None
        self._planning.cancel()
        self.setCurrentIndex(int(model is not None))
        self.days.clear()
        if forecast := self._forecast:
            for line in forecast.by_date[-MOST_LISTED_DAYS:].tolist():
                self.days.addItem(str(forecast.caption(line)), line)
        self.start_from(self.days.itemData(self.days.count() - 1))
        self._list_scenarios()

    def _follow_planning(self) -> None:
        self._show(self._day)
        self._list_scenarios()

    def _lay_out(self, day: Day) -> None:
        """The fields appear at once, and are regrouped when the communities are known."""
        self._laid_out_for, numbers, loaded = day.model, day.encoder.numbers, self._controller.main_table
        half = (len(numbers) + 1) // 2
        self.fields.lay_out(
            day, {Message("Indicators"): numbers[:half], Message("More indicators"): numbers[half:]}
        )
        self._grouping.cancel()

        def regroup(communities: Communities) -> None:
            if self._day and self._day.model is day.model:
                self.fields.lay_out(day, communities.groups(numbers))
                self._show(self._day)

        if loaded and len(numbers) > 1:
            self._grouping.run(partial(Communities.of, loaded.source, numbers), regroup)

    # The day

    def _reset(self) -> None:
        self._planning.cancel()
        self._unedited, self._edits = self._start, {}
        self._advise(HINT)
        self._show(self._start)

    def _edit(self, name: str, value: Value) -> None:
        if self._day:
            self._planning.cancel()
            self._advise(sentences(HINT, ASSOCIATION))
            self._edits.pop(name, None)
            self._edits[name] = value
            self._show(self._edited_day(), edited=name)

    def _edited_day(self, without: Sequence[str] = ()) -> Day:
        """It is built anew each time, so that what an edit has pushed comes back when that edit is undone."""
        day = self._unedited
        assert day
        for name, value in self._edits.items():
            if name not in without:
                day = day.changed(name, value)
        return day

    def _show(self, day: Day | None, *, edited: str = "") -> None:
        self._day, start = day, self._start
        if not (day and start and self.isVisible()):
            return
        if self._laid_out_for is not day.model:
            self._lay_out(day)
        self.fields.show_day(day, start, edited=edited)
        remarks = []
        if day.changes_from(start):
            gain = difference_text(
                float(day.estimate.prediction[0] - start.estimate.prediction[0]), day.estimate
            )
            remarks.append(
                Message(
                    "{gain} from {rate}, as the day stands.", gain=gain, rate=estimate_text(start.estimate)
                )
            )
        if (reach := self._controller.reach) is not None:
            chance = chance_text(float(day.estimate.chance_of_reaching(reach)[0]))
            remarks.append(
                Message("The chance of {rate} is {chance}.", rate=value_text(reach), chance=chance)
            )
        if None in day.values.values() and not day.encoder.takes_unknowns:
            remarks.append(TAKEN_AS_TYPICAL)
        if day.outside:
            remarks.append(Message("Outside the training range: {columns}.", columns=day.outside))
        show_rate(
            self._signals,
            day.model,
            day.estimate,
            Message("What if: {day}.", day=self._caption),
            limit=self._controller.rate_limit,
            caution=sentences(*remarks),
        )

    def _advise(self, text: str) -> None:
        self.advice.setText(text)
        self.advice.setToolTip(tooltip(str(text)))

    # Plans

    def _take_reach(self) -> None:
        if self.reach.hasAcceptableInput():
            self._controller.set_reach(float(self.reach.text()) if self.reach.text() else None)

    def _plan_if_there_are_levers(self) -> None:
        if self.fields.levers:
            self._find_plan()

    def _find_plan(self) -> None:
        """From the day on show, less any change to the levers, so that asking again gives the same plan."""
        self._take_reach()
        reach, names = self._controller.reach, self.fields.levers
        if self._day is None:
            return
        if reach is None or not names:
            self._signals.notice.emit(HINT, None)
            return
        day = self._edited_day(without=names)
        goal, levers = Goal(reach, self.chance.value() / 100), [Lever.of(day, name) for name in names]
        self._advise(Message("Searching…"))
        self._planning.run(partial(find_plan, day, goal, levers), self._show_plan)

    def _show_plan(self, plan: Plan) -> None:
        self._advise(sentences(plan_text(plan), ASSOCIATION))
        for lever in plan.levers:
            self._edits.pop(lever.column, None)
            self._edits[lever.column] = plan.day.values[lever.column]
        self._show(plan.day)

    # Scenarios

    def _ask_name(self) -> None:
        hint = Message(
            "Scenarios are kept in the workspace, and listed in the briefing. Choose one's name to replace it."
        )
        names = list(self._controller.scenarios)
        NameDialog(
            self, Message("Keep this scenario"), Message("Keep"), hint, names, self._keep, editable=True
        ).open()

    def _keep(self, name: str) -> None:
        if self._day and self._start:
            self._controller.keep_scenario(
                Scenario(name, str(self._caption), self._start.values, self._day.values)
            )

    def _list_scenarios(self) -> None:
        model, scenarios, reach = self._model, [*self._controller.scenarios.values()], self._controller.reach
        self.scenarios.setVisible(bool(scenarios))
        if model and scenarios and self.isVisible():
            self._listing.run(lambda _: scenarios_grid(model, scenarios, reach), self.scenarios.show_figure)

    def _scenario_at(self, line: int) -> Scenario | None:
        """By its name in the list, which may be a moment behind the controller."""
        grid = self.scenarios.figure()
        return self._controller.scenarios.get(str(grid.rows[line][0])) if isinstance(grid, Grid) else None

    def _open_scenario(self, line: int) -> None:
        if self._model and (scenario := self._scenario_at(line)):
            self._start, self._caption = Day.of(self._model, scenario.start), scenario.caption
            self.days.setCurrentIndex(self.days.findText(scenario.caption))
            self._reset()
            self._unedited = Day.of(self._model, scenario.values)
            self._show(self._unedited)

    def _remove_scenario(self) -> None:
        for line in self.scenarios.table.selected_rows():
            if scenario := self._scenario_at(line):
                self._controller.remove_scenario(scenario.name)
                undo = Message("Undo"), partial(self._controller.keep_scenario, scenario)
                self._signals.notice.emit(
                    Message("The scenario '{name}' was removed.", name=scenario.name), undo
                )
