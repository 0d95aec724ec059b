"""The short list of alarms, for the foot of the Live tab."""

from PySide6.QtCore import QSize, Signal

from engine.condition.alarm import Alarm
from engine.messages import Message
from engine.workspace.alarms import wording
from navdiag_gui.alarms.buttons import AlarmButtons
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.alarms.table import AlarmTable
from navdiag_gui.widgets.basics import Card, ElidedLabel, button, column, row

USUAL_ROWS = 5


class AlarmPanel(Card):
    clip_wanted = Signal(object)  # an `Alarm`. The main window opens it.

    def __init__(self, log: AlarmLog) -> None:
        super().__init__()
        self.log = log
        self.table, self.heading = AlarmTable(log, wording.BRIEF_COLUMNS), ElidedLabel(style="heading")
        buttons = AlarmButtons(log, self.table)
        tip = Message("Every alarm, to filter and export (Ctrl+L)")
        tools = row(
            self.heading, buttons, button(Message("Log…"), log.full_log_wanted.emit, tip), grow=self.heading
        )
        self.setLayout(column(tools, self.table, margin=6, grow=self.table))
        buttons.clip_wanted.connect(self.clip_wanted)
        self.clip_wanted.connect(log.clip_wanted)
        log.changed.connect(self._show_alarms)
        log.shown.connect(self._select)
        self._show_alarms()

    def sizeHint(self) -> QSize:
        table = self.table
        rows = USUAL_ROWS * table.verticalHeader().defaultSectionSize()
        wanted = rows + table.horizontalHeader().sizeHint().height() + 2 * table.frameWidth()
        return super().sizeHint() + QSize(0, wanted - table.sizeHint().height())

    def _show_alarms(self) -> None:
        self.table.show_alarms(self.log.alarms)
        self.heading.setText(wording.counts_text(self.log.alarms))

    def _select(self, alarm: Alarm) -> None:
        self.table.select({alarm.key})
