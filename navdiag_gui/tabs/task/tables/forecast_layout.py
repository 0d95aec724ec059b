"""The tab of a task that predicts a number for each row: the rate with its interval, and what moves it."""

from engine.controllers.forecasts import ForecastController
from engine.messages import Message
from engine.model.task import Task
from navdiag_gui.tabs.task.layout import Command, CommonParts, Layout, Page
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.tables.bounds_dialog import BoundsDialog
from navdiag_gui.tabs.task.tables.forecast_pages import ErrorsPage, IndicatorsPage, PredictionsPage
from navdiag_gui.tabs.task.tables.panel import TablePanel
from navdiag_gui.tabs.task.tables.rows_page import RowsPage
from navdiag_gui.tabs.task.tables.what_if_page import WhatIfPage


def forecast_layout(task: Task, signals: TaskSignals) -> Layout:
    controller = ForecastController(task)
    common = CommonParts(controller, signals)
    rows = RowsPage(controller, signals, common.roles)
    predictions, what_if = PredictionsPage(controller, signals), WhatIfPage(controller, signals)
    errors = ErrorsPage(controller, signals)
    rows.diagnosed_row_selected.connect(predictions.show_rate_of)
    predictions.row_shown.connect(what_if.start_from)

    def edit_bounds() -> None:
        dialog = BoundsDialog(common.model_panel, controller)
        dialog.accepted.connect(signals.update_wanted)
        dialog.open()

    bounds = Command(
        Message("Bounds…"),
        edit_bounds,
        Message("What no prediction may pass, such as zero or the day's schedule"),
        lambda: controller.model is not None,
    )
    return Layout(
        controller,
        TablePanel(controller, signals),
        common.model_panel,
        pages=(
            Page("rows", Message("Rows"), rows),
            Page("predictions", Message("Predictions"), predictions),
            Page("what_if", Message("What if"), what_if),
            common.model_page,
            Page("evaluation", Message("Evaluation"), errors, errors.source.report_subject),
            Page("indicators", Message("Indicators"), IndicatorsPage(controller, signals)),
            common.research_page,
        ),
        export_button=rows.export_button,
        normal_sources=None,
        more_commands={"bounds": bounds},
    )
