"""The tab of a task that classifies the rows of a log."""

from engine.controllers.tables import TableController
from engine.messages import Message
from engine.model.task import Task
from navdiag_gui.tabs.task.evaluation_page import EvaluationPage
from navdiag_gui.tabs.task.layout import CommonParts, Layout, Page
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.tables.insight_page import InsightPage
from navdiag_gui.tabs.task.tables.panel import TablePanel
from navdiag_gui.tabs.task.tables.rows_page import RowsPage
from navdiag_gui.tabs.task.tables.timeline_page import TimelinePage


def log_layout(task: Task, signals: TaskSignals) -> Layout:
    controller = TableController(task)
    common = CommonParts(controller, signals)
    rows = RowsPage(controller, signals, common.roles)
    timeline, insight = TimelinePage(controller, signals), InsightPage(controller, signals)
    evaluation = EvaluationPage(controller, signals)
    rows.diagnosed_row_opened.connect(timeline.open_row)
    insight.row_wanted.connect(lambda row: rows.show_row("train", row))
    evaluation.opened.connect(rows.open_scored)
    return Layout(
        controller,
        TablePanel(controller, signals),
        common.model_panel,
        pages=(
            Page("rows", Message("Rows"), rows),
            Page("timeline", Message("Timeline"), timeline, write_report=timeline.report),
            common.model_page,
            Page("evaluation", Message("Evaluation"), evaluation, evaluation.source.report_subject),
            Page("insight", Message("What matters"), insight),
            common.research_page,
        ),
        export_button=rows.export_button,
        normal_sources=lambda: controller.as_normal(rows.purpose, rows.table.selected_rows()),
    )
