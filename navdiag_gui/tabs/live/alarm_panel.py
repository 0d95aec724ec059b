"""The list of alarms, standing and past, with their clips."""

from datetime import datetime

from PySide6.QtCore import Signal

from engine.messages import Message
from engine.workspace.store import LoggedAlarm
from navdiag_gui.alarm_log import AlarmLog
from navdiag_gui.widgets.basics import Card, button, column, label, row
from navdiag_gui.widgets.grid_view import GridView


class AlarmPanel(Card):
    clip_wanted = Signal(object)

    def __init__(self, log: AlarmLog) -> None:
        super().__init__()
        self.log = log
        self.alarms: list[LoggedAlarm] = []  # as the table lists them
        self.table, self._heading = GridView(), label(style="heading")
        self._acknowledge = button(
            Message("Acknowledge"),
            log.acknowledge,
            Message("Take down every alarm that is up (Ctrl+K)"),
            primary=True,
        )
        self._clip = button(
            Message("Open clip"),
            self._open_clip,
            Message("The seconds around the selected alarm, in the Signals tab"),
        )
        self.table.row_opened.connect(self._open_clip)
        self.setLayout(
            column(self._heading, self.table, row(self._acknowledge, self._clip), margin=8, grow=self.table)
        )
        log.changed.connect(self._show_alarms)
        self._show_alarms()

    def _show_alarms(self) -> None:
        self.alarms, standing = self.log.alarms, len(self.log.standing)
        rows = [self._cells(alarm) for alarm in self.alarms]
        self.table.show_cells(
            (Message("Alarm"), Message("Time")), len(rows), lambda line, place: rows[line][place]
        )
        heading = Message.counted("Alarms: {count} up", "Alarms: {count} up", standing)
        self._heading.setText(str(heading if standing else Message("Alarms: none up")))
        self._acknowledge.setEnabled(standing > 0)
        self._clip.setEnabled(any(alarm.clip for alarm in self.alarms))

    def _cells(self, alarm: LoggedAlarm) -> tuple[str, str]:
        text = self.log.text_of(alarm)
        time = f"{datetime.fromisoformat(alarm.time):%m-%d %H:%M:%S}"
        return text if alarm.acknowledged else Message("▲ {alarm}", alarm=text), time

    def _open_clip(self) -> None:
        chosen = [self.alarms[line] for line in self.table.selected_rows()] or self.alarms
        if clip := next((alarm.clip for alarm in chosen if alarm.clip), None):
            self.clip_wanted.emit(clip)
