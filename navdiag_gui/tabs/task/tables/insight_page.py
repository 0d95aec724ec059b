"""Which columns of a log matter to the model, and which rows are worth labelling next."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Signal

from engine.controllers.tables import TableController
from engine.figures.types import Figure
from engine.messages import Message
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.importance import importance_chart
from engine.progress import Progress
from engine.tasks.network.figures import worth_labelling
from navdiag_gui.tabs.task.lazy_page import LazyPage
from navdiag_gui.tabs.task.signals import TaskSignals


class InsightPage(LazyPage):
    row_wanted = Signal(int)  # of the controller's main table

    def __init__(self, controller: TableController, signals: TaskSignals) -> None:
        invitation = Message("Train a model, to see which columns matter and which rows to label next.")
        super().__init__(signals, Message("What matters"), invitation)
        self._controller = controller
        self._suggested_rows = np.empty(0, int)
        self.board.row_opened.connect(lambda line: self.row_wanted.emit(int(self._suggested_rows[line])))
        controller.changed.connect(self._refresh)

    def _refresh(self) -> None:
        task, model, loaded = self._controller.task, self._controller.model, self._controller.main_table

        def compute(progress: Progress) -> tuple[Sequence[Figure], np.ndarray]:
            if not (model and loaded):
                return (), np.empty(0, int)
            diagnosis = TableDiagnosis.of(task, model, loaded.source, progress)
            grid, suggested_rows = worth_labelling(diagnosis)
            return (importance_chart(diagnosis, progress), grid), suggested_rows

        self.show_later_and_keep(compute, self._keep_suggested_rows)

    def _keep_suggested_rows(self, rows: np.ndarray) -> None:
        self._suggested_rows = rows
