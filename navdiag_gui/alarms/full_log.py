"""The whole alarm log, in a window of its own, to filter and export."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget

from engine.condition.alarm import Alarm
from engine.messages import Message
from engine.workspace.alarms import search, wording
from engine.workspace.alarms.export import export
from engine.workspace.store import default_store
from navdiag_gui import keys
from navdiag_gui.alarms.buttons import AlarmButtons
from navdiag_gui.alarms.filters import AlarmFilters
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.alarms.table import AlarmTable
from navdiag_gui.jobs import LatestLane, SavingLane
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import ElidedLabel, button, column, row, split
from navdiag_gui.widgets.messages import MessageBar

LISTED = 1000  # of the alarms that are cleared and acknowledged. Filters and exports take in all of them.
INSET = QSize(24, 48)  # from the size of the main window


class FullLog(QDialog):
    """It leaves the main window usable, and keeps its filters when it is closed."""

    def __init__(self, parent: QWidget, log: AlarmLog) -> None:
        super().__init__(parent)
        self.setWindowTitle(str(Message("Alarm log")))
        self._log = log
        self.filters, self.table = AlarmFilters(), AlarmTable(log, wording.COLUMNS)
        self.story = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.story.setPlaceholderText(str(Message("Select an alarm to see all that happened to it.")))
        self.count, self.messages = ElidedLabel(style="muted"), MessageBar()
        buttons = AlarmButtons(log, self.table)
        tip = Message("Every alarm that meets the filters, as CSV or a workbook (Ctrl+E)")
        export_button = button(Message("Export…"), self._export, tip)
        foot = row(buttons, self.count, export_button, button(Message("Close"), self.close), grow=self.count)
        body = split((self.table, 3), (self.story, 1), vertical=True)
        self.setLayout(column(self.filters, body, self.messages, foot, margin=10, grow=body))
        for each in self.findChildren(QPushButton):  # or Enter in the search field would acknowledge
            each.setAutoDefault(False)
        self.resize(parent.size() - INSET)
        self._searching, self._saving = LatestLane(self), SavingLane(self)
        for lane in (self._searching, self._saving):
            lane.failed.connect(lambda error: self.messages.error(error.message))
        keys.EXPORT.bind(self, self._export)
        keys.FILTER.bind(self, self.filters.text.setFocus)
        keys.SILENCE.bind(self, log.silence)
        self.filters.changed.connect(self._search)
        self.table.choice_changed.connect(self._tell_story)
        buttons.clip_wanted.connect(self._open_clip)
        log.changed.connect(self._search)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._search()

    def _search(self) -> None:
        if self.isVisible():
            store, wanted = default_store(), self.filters.wanted
            self._searching.request(
                lambda _: (search.find(store, wanted, LISTED), search.asset_names(store)), self._show_found
            )

    def _show_found(self, found: tuple[search.Listing, list[str]]) -> None:
        listing, asset_names = found
        self.filters.offer_assets(asset_names)
        self.table.show_alarms(listing.alarms)
        self.count.setText(wording.listed_text(len(listing.alarms), listing.total))

    def _tell_story(self) -> None:
        lines = [line for logged in self.table.selected[:1] for line in wording.story(logged)]
        self.story.setPlainText("\n".join(map(str, lines)))

    def _open_clip(self, alarm: Alarm) -> None:
        self.hide()  # it would cover the clip
        self._log.clip_wanted.emit(alarm)

    def _export(self) -> None:
        path = file_dialogs.ask_destination(
            self, Message("Export the alarms"), "alarms.csv", *file_dialogs.TABLES
        )
        if path is None:
            return
        store, wanted = default_store(), self.filters.wanted
        self.messages.notice(Message("Writing {file}", file=path.name))
        self._saving.run_to_end(
            lambda _: export(store, wanted, path),
            lambda count: self.messages.notice(wording.exported_text(count, path)),
        )
