"""The data panel of a task whose input is a table: the two files, and what each column is for."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QListWidget, QListWidgetItem

from engine.controllers.table_conditions import limitable
from engine.controllers.tables import TableController
from engine.messages import Message
from engine.model.task import TaskKind
from engine.pipelines.tables.choices import TableChoices
from engine.workspace.loaded_table import LoadedTable
from engine.workspace.saved_lists import PURPOSES, Purpose
from navdiag_gui.tabs.task.limits_dialog import LimitsDialog
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.wording import wording_for
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import Card, ElidedLabel, button, chooser, column, label, row, tooltip

# The fields of `TableChoices` that name one column.
COLUMN_CHOICES = ("target", "group", "time", "asset")


class TablePanel(Card):
    def __init__(self, controller: TableController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller, self._signals = controller, signals
        is_forecast = controller.task.kind is TaskKind.FORECAST
        form = QFormLayout()
        form.setVerticalSpacing(3)
        self._captions = {purpose: ElidedLabel() for purpose in PURPOSES}
        for purpose, caption in self._captions.items():
            choose = button(Message("Choose…"), partial(self._ask_table, purpose))
            choose.setStyleSheet("padding: 2px 8px")
            form.addRow(
                str(wording_for(controller.task).list_titles[purpose]), row(caption, choose, grow=caption)
            )
        self.choices: dict[str, QComboBox] = {}
        for declared in TableChoices.declarations():
            if declared.name in COLUMN_CHOICES:
                title = Message("Base") if is_forecast and declared.name == "asset" else declared.title
                box = self.choices[declared.name] = chooser(title)
                box.setToolTip(tooltip(str(declared.help)))
                box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
                box.activated.connect(lambda _, choice=declared.name: self._choose_column(choice))
                form.addRow(str(title), box)
        self.columns = QListWidget()
        self.columns.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # to fit a small screen
        self.columns.setAccessibleName(str(Message("Columns to learn from")))
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.columns.itemChanged.connect(self._use_ticked_columns, Qt.ConnectionType.QueuedConnection)
        if is_forecast:
            question = Message("Which indicators are known before the day is flown?")
        else:
            question = Message("Columns to learn from")
        limits = button(
            Message("Limits…"),
            lambda: signals.set_up(self._ask_limits),
            Message("The levels at which a column raises a finding"),
        )
        asking = label(question, "muted", wrap=True)
        self.setLayout(
            column(form, row(asking, limits, grow=asking), self.columns, margin=8, grow=self.columns)
        )
        controller.changed.connect(self._refresh)
        signals.job_abandoned.connect(self._refresh)  # a choice that did not take effect is not left showing

    def _refresh(self) -> None:
        for purpose, caption in self._captions.items():
            loaded = self._controller.tables.get(purpose)
            caption.setText(str(loaded.caption if loaded else Message("none yet")))
            caption.setToolTip(tooltip(str(loaded.source.path) if loaded else ""))
        self._show_choices(self._controller.tables.get("train"))
        self._show_columns(self._controller.tables.get("train"))

    def _show_choices(self, loaded: LoadedTable | None) -> None:
        for choice, box in self.choices.items():
            box.clear()
            box.setEnabled(loaded is not None)
            if loaded and loaded.schema:
                names, chosen = loaded.table.frame.columns, dict(loaded.schema.choices)[choice]
                box.addItems([str(Message("(none)")), *names])
                box.setCurrentIndex(names.index(chosen) + 1 if chosen in names else 0)

    def _show_columns(self, loaded: LoadedTable | None) -> None:
        scrolled, current = self.columns.verticalScrollBar().value(), self.columns.currentRow()
        self.columns.clear()
        for use in loaded.column_uses() if loaded else ():
            text = (
                Message("{column}  ({reason})", column=use.name, reason=use.reason)
                if use.reason
                else use.name
            )
            item = QListWidgetItem(str(text))
            item.setData(Qt.ItemDataRole.UserRole, use.name)
            item.setToolTip(tooltip(item.text()))
            item.setCheckState(Qt.CheckState.Checked if use.is_used else Qt.CheckState.Unchecked)
            self.columns.addItem(item)
        self.columns.setCurrentRow(current)
        self.columns.doItemsLayout()
        self.columns.verticalScrollBar().setValue(scrolled)

    def _ask_limits(self) -> None:
        controller = self._controller
        loaded = controller.tables.get(controller.batch) or controller.main_table
        if not (
            quantities := limitable(controller.task, loaded.table if loaded else None, controller.limits)
        ):
            self._signals.notice.emit(Message("Open a table with columns of numbers first."), None)
            return
        hint = Message(
            "Your limits hold for this tab's tables; an asset has its own. "
            "Levels that fall from watch to danger make a floor. "
            "One or two levels may be left empty."
        )
        LimitsDialog(self, quantities, {}, controller.limits, controller.set_limits, hint).open()

    def _ask_table(self, purpose: Purpose) -> None:
        self._signals.data_wanted.emit(
            file_dialogs.ask_files(self, Message("Choose a table, or the files of one")), purpose
        )

    def _choose_column(self, choice: str) -> None:
        box = self.choices[choice]
        name = box.currentText() if box.currentIndex() else ""
        self._signals.run(lambda: self._controller.choose_column(choice, name))

    def _use_ticked_columns(self) -> None:
        if not (loaded := self._controller.tables.get("train")):
            return
        before = {use.name: use.is_used for use in loaded.column_uses()}
        items = (self.columns.item(line) for line in range(self.columns.count()))
        ticked = {
            item.data(Qt.ItemDataRole.UserRole): item.checkState() == Qt.CheckState.Checked for item in items
        }
        if changes := {name: is_used for name, is_used in ticked.items() if is_used != before.get(name)}:
            self._signals.run(lambda: self._controller.use_columns(changes))
