"""Which data panel and pages a task gets. A new task of a known kind needs no line here."""

from engine.model.task import Task, TaskKind
from navdiag_gui.tabs.task.layout import Layout
from navdiag_gui.tabs.task.signals import TaskSignals


def layout_for(task: Task, signals: TaskSignals) -> Layout:
    """Each layout is imported when it is needed, so that a tab loads only its own libraries."""
    if task.keeps_enrolments:  # the vessel task, which has commands that others of its kind lack
        from navdiag_gui.tabs.task.vessel.layout import vessel_layout

        return vessel_layout(task, signals)
    match task.kind:
        case TaskKind.RECORDINGS:
            from navdiag_gui.tabs.task.recordings.layout import recordings_layout

            return recordings_layout(task, signals)
        case TaskKind.LOG:
            from navdiag_gui.tabs.task.tables.log_layout import log_layout

            return log_layout(task, signals)
        case TaskKind.FORECAST:
            from navdiag_gui.tabs.task.tables.forecast_layout import forecast_layout

            return forecast_layout(task, signals)
