"""The confusion matrix, whose cells can be picked by mouse or keyboard."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from engine.evaluation.metrics import Scores
from engine.figures import scores as presentation
from engine.figures.types import Figure
from navdiag_gui.plots.canvas import shortened
from navdiag_gui.plots.panel import Panel
from navdiag_gui.theme import THEME, translucent
from navdiag_gui.widgets.basics import tooltip

NAMED_COLUMNS = 7  # beyond this, columns go by the rows' numbers


class ConfusionMatrix(Panel):
    picked = Signal(int, int)  # the true and the given answer

    def __init__(self) -> None:
        super().__init__("Confusion matrix")
        self.readout.setText("rows: true, columns: verdict")
        self._scores: Scores | None = None
        self.table = QTableWidget()
        self.table.setTabKeyNavigation(False)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        for header in (self.table.horizontalHeader(), self.table.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setMinimumSectionSize(self.fontMetrics().height() + 2)
            header.setHighlightSections(False)
        self.table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.table.verticalHeader().setStyleSheet("QHeaderView::section { padding: 0 5px; border: none; }")
        self.table.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 3px 0; }")
        self.table.itemSelectionChanged.connect(self._pick)
        self.add_body(self.table)
        THEME.changed.connect(self._draw)

    def figure(self) -> Figure | None:
        return presentation.confusion_grid(self._scores) if self._scores else None

    def show_scores(self, scores: Scores) -> None:
        self._scores = scores
        self._draw()

    def _draw(self) -> None:
        if self._scores is None:
            return
        answers, confusion = self._scores.verdicts.answers, self._scores.confusion
        rows, columns = presentation.shown_answers(self._scores)
        numbered, classes = len(columns) > NAMED_COLUMNS, len(self._scores.verdicts.classes)
        short = [*map(str, range(1, classes + 1)), "?", "–"]
        self.table.clear()
        self.table.setRowCount(len(rows))
        self.table.setColumnCount(len(columns))
        self.table.setVerticalHeaderLabels(
            [f"{short[code]}  " * numbered + shortened(answers[code]) for code in rows]
        )
        self.table.setHorizontalHeaderLabels([(short if numbered else answers)[code] for code in columns])
        for line, true in enumerate(rows):
            for place, given in enumerate(columns):
                count = int(confusion[true, given])
                item = QTableWidgetItem(f"{count:,}" if count else "·")
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                item.setData(Qt.ItemDataRole.UserRole, (true, given))
                item.setToolTip(
                    tooltip(f"{count:,} of {answers[true]} called {answers[given]}. Click to list them.")
                )
                if count:
                    colour = THEME.colours.accent if true == given else THEME.colours.error
                    item.setBackground(translucent(colour, 0.15 + 0.45 * count / confusion[true].sum()))
                self.table.setItem(line, place, item)

    def _pick(self) -> None:
        for item in self.table.selectedItems():
            self.picked.emit(*item.data(Qt.ItemDataRole.UserRole))
