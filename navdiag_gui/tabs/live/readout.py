"""The state of what is being watched, to read across the room, and what the model said lately."""

from collections import deque
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.controllers.answer import Answer
from engine.live.monitor import Monitor
from engine.live.readings import Reading
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.tasks.registry import get_task
from navdiag_gui.tabs.live.answers import running_answer, stopped_answer
from navdiag_gui.tabs.live.meters import RecentVerdict, RecentVerdicts
from navdiag_gui.tabs.task.banner import Banner
from navdiag_gui.widgets.basics import column
from navdiag_gui.widgets.grid_view import GridView

KEPT_READINGS = 200
# Of a log's readings. Any other column is the user's own, and keeps its name.
_HEADINGS = {
    "row": Message("Row"),
    "prediction": Message("Prediction"),
    "state": Message("State"),
    "best_match": Message("Best match"),
    "confidence": Message("Confidence"),
    "novelty": Message("Novelty"),
    "lower": Message("Lower"),
    "upper": Message("Upper"),
}


class Readout(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.banner, self.recent = Banner(), RecentVerdicts()
        self.setLayout(column(self.banner, self.recent))
        self._readings: deque[Reading] = deque(maxlen=KEPT_READINGS)  # the model's, the newest first
        self.answer = Answer("")

    def clear(self) -> None:
        self._readings.clear()
        self.recent.verdicts.clear()

    def add(self, readings: Sequence[Reading], model: Model) -> None:
        self._readings.extendleft(readings)
        if _gives_verdicts(model):
            self.recent.verdicts.extend(
                RecentVerdict(reading.verdict, model.is_healthy(reading.verdict)) for reading in readings
            )
            self.recent.update()

    def list_in(self, table: GridView, model: Model) -> None:
        """Show the recent readings in the `table`, the newest first."""
        names = list(self._readings[0].columns)
        rows = [list(reading.columns.values()) for reading in self._readings]
        table.show_cells(
            [_HEADINGS.get(name, name) for name in names],
            len(rows),
            lambda line, place: rows[line][place],
            [names.index("prediction")] if _gives_verdicts(model) else [],
        )

    def show_stopped(self, task: Task, model: Model | None) -> None:
        self._show(stopped_answer(task, model))
        self.recent.setVisible(model is not None and _gives_verdicts(model))

    def show_running(self, monitor: Monitor) -> None:
        self._show(running_answer(monitor, self._readings))

    def _show(self, answer: Answer) -> None:
        if answer != self.answer:  # a banner that is restyled for nothing costs frames
            self.answer = answer
            self.banner.show_answer(answer)


def _gives_verdicts(model: Model) -> bool:
    return get_task(model.task).kind is not TaskKind.FORECAST
