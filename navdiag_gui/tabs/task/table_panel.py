"""The data panel of a task whose input is a table: the two files, and what each column is for."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem

from engine.model.task import TaskKind
from engine.pipelines.tables.source import TableChoices
from engine.workspace.bench import PURPOSES, title_of
from engine.workspace.table_bench import TableBench
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import Card, ElidedLabel, button, chooser, column, label, row, tooltip

NONE = "(none)"


class TablePanel(Card):
    wanted = Signal(list, str)  # paths to open, and for what
    chosen = Signal(object)  # the training table, with new choices

    def __init__(self, bench: TableBench) -> None:
        super().__init__()
        self._bench, is_class = bench, bench.task.kind is not TaskKind.FORECAST
        form = QFormLayout()
        form.setVerticalSpacing(3)
        self._names = {purpose: ElidedLabel() for purpose in PURPOSES}
        for purpose, name in self._names.items():
            choose = button("Choose…", lambda purpose=purpose: self._ask(purpose))  # type: ignore[misc]
            choose.setStyleSheet("padding: 2px 8px")
            form.addRow(title_of(purpose, bench.task), row(name, choose, grow=name))
        self.roles = {}
        for entry in TableChoices.declarations()[: 4 if is_class else 3]:
            box = self.roles[entry.name] = chooser(entry.title)
            box.setToolTip(tooltip(entry.help))
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(lambda _, role=entry.name: self._choose_role(role))
            form.addRow(entry.title, box)
        self.columns = QListWidget()
        self.columns.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # to fit a small screen
        self.columns.setAccessibleName("Columns to learn from")
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.columns.itemChanged.connect(self._tick, Qt.ConnectionType.QueuedConnection)
        question = (
            "Columns to learn from" if is_class else "Which indicators are known before the day is flown?"
        )
        self.setLayout(
            column(form, label(question, "muted", wrap=True), self.columns, margin=8, grow=self.columns)
        )

    def refresh(self) -> None:
        for purpose, caption in self._names.items():
            loaded = self._bench.tables.get(purpose)
            caption.setText(loaded.caption if loaded else "none yet")
            caption.setToolTip(tooltip(str(loaded.source.path) if loaded else ""))
        loaded = self._bench.tables.get("train")
        schema = loaded.schema if loaded else None
        for role, box in self.roles.items():
            box.clear()
            box.setEnabled(schema is not None)
            if loaded and schema:
                box.addItems([NONE, *loaded.table.frame.columns])
                box.setCurrentText(getattr(schema.choices, role) or NONE)
        scrolled, current = self.columns.verticalScrollBar().value(), self.columns.currentRow()
        self.columns.clear()
        for name, used, remark in loaded.listing() if loaded else ():
            item = QListWidgetItem(f"{name}  ({remark})" if remark else name)
            item.setData(Qt.ItemDataRole.UserRole, name)
            item.setToolTip(tooltip(item.text()))
            item.setCheckState(Qt.CheckState.Checked if used else Qt.CheckState.Unchecked)
            self.columns.addItem(item)
        self.columns.setCurrentRow(current)
        self.columns.doItemsLayout()
        self.columns.verticalScrollBar().setValue(scrolled)

    def _ask(self, purpose: str) -> None:
        self.wanted.emit(file_dialogs.ask_files(self, "Choose a table", several=False), purpose)

    def _choose_role(self, role: str) -> None:
        source, box = self._bench.tables["train"].source, self.roles[role]
        self.chosen.emit(
            replace(
                source,
                choices=source.choices.changed(**{role: box.currentText() if box.currentIndex() else ""}),
            )
        )

    def _tick(self) -> None:
        if not (loaded := self._bench.tables.get("train")):
            return
        before = {name: used for name, used, _ in loaded.listing()}
        items = (self.columns.item(line) for line in range(self.columns.count()))
        now = {
            item.data(Qt.ItemDataRole.UserRole): item.checkState() == Qt.CheckState.Checked for item in items
        }
        if changes := {name: used for name, used in now.items() if used != before.get(name)}:
            self.chosen.emit(loaded.with_columns_used(changes))
