"""The alarm log. An alarm stays up, across restarts too, until someone acknowledges it."""

from PySide6.QtCore import Signal

from engine.workspace.store import LoggedAlarm, default_store
from navdiag_gui.widgets.basics import Card, button, column, label, row
from navdiag_gui.widgets.grid_view import GridView


class AlarmPanel(Card):
    clip_wanted = Signal(object)
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.alarms: list[LoggedAlarm] = []
        self.table, self._heading = GridView(), label(style="heading")
        self._acknowledge = button(
            "Acknowledge", self.acknowledge, "Take down every alarm that is up (Ctrl+K)", primary=True
        )
        self._clip = button(
            "Open clip", self._open_clip, "The seconds around the selected alarm, in the Signals tab"
        )
        self.table.row_opened.connect(self._open_clip)
        self.setLayout(
            column(self._heading, self.table, row(self._acknowledge, self._clip), margin=8, grow=self.table)
        )
        self.refresh()

    @property
    def standing(self) -> list[LoggedAlarm]:
        return [alarm for alarm in self.alarms if not alarm.acknowledged]

    def refresh(self) -> None:
        alarms = self.alarms = default_store().alarms()
        rows = [
            ("▲ " * (not alarm.acknowledged) + alarm.text, alarm.time[5:19].replace("T", " "))
            for alarm in alarms
        ]
        self.table.show_cells(("Alarm", "Time"), len(rows), lambda line, place: rows[line][place])
        self._heading.setText(f"Alarms: {len(self.standing) or 'none'} up")
        self._acknowledge.setEnabled(bool(self.standing))
        self._clip.setEnabled(any(alarm.clip for alarm in alarms))
        self.changed.emit()

    def acknowledge(self) -> None:
        default_store().acknowledge([alarm.number for alarm in self.standing])
        self.refresh()

    def _open_clip(self) -> None:
        chosen = [self.alarms[line] for line in self.table.selected_rows()] or self.alarms
        if clip := next((alarm.clip for alarm in chosen if alarm.clip), None):
            self.clip_wanted.emit(clip)
