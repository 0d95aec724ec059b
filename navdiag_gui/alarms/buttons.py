"""What can be done about the alarms in a table, as a row of buttons."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.messages import Message
from engine.workspace.alarms import actions
from engine.workspace.alarms.logged import LoggedAlarm
from navdiag_gui.alarms.dialogs import NoteDialog, ShelveDialog
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.alarms.table import AlarmTable
from navdiag_gui.widgets.basics import button, row


class AlarmButtons(QWidget):
    clip_wanted = Signal(object)  # an `Alarm`

    def __init__(self, log: AlarmLog, table: AlarmTable) -> None:
        super().__init__()
        self._log, self._table = log, table
        tip = Message("The selected alarms or, with none selected, all that are listed")
        self._acknowledge = button(Message("Acknowledge"), self._acknowledge_chosen, tip, primary=True)
        tip = Message("Write a note on the selected alarms")
        self._note = button(Message("Note…"), partial(self._ask, NoteDialog), tip)
        tip = Message("Keep the selected alarms quiet for a time")
        self._shelve = button(Message("Shelve…"), partial(self._ask, ShelveDialog), tip)
        tip = Message("Bring the selected alarms back now")
        self._unshelve = button(Message("Unshelve"), self._unshelve_chosen, tip)
        tip = Message("What led up to the selected alarm, in the Signals tab (Enter)")
        self._clip = button(Message("Open clip"), self._open_clip, tip)
        self.setLayout(row(self._acknowledge, self._note, self._shelve, self._unshelve, self._clip))
        table.choice_changed.connect(self._enable)
        table.row_opened.connect(self._open_clip)
        self._enable()

    @property
    def _chosen(self) -> list[LoggedAlarm]:
        """A lone alarm needs no selecting."""
        return list(self._table.alarms) if len(self._table.alarms) == 1 else self._table.selected

    @property
    def _to_acknowledge(self) -> list[LoggedAlarm]:
        selected = self._table.selected
        return selected or [logged for logged in self._table.alarms if logged.calls_for_attention]

    @property
    def _with_clip(self) -> LoggedAlarm | None:
        return next((each for each in self._table.selected or self._table.alarms if each.alarm.clip), None)

    def _enable(self) -> None:
        chosen = self._chosen
        is_shelved = bool(chosen) and all(logged.shelvings for logged in chosen)
        self._acknowledge.setEnabled(any(not logged.acknowledgement for logged in self._to_acknowledge))
        self._note.setEnabled(bool(chosen))
        self._shelve.setEnabled(bool(chosen))
        self._shelve.setVisible(not is_shelved)
        self._unshelve.setVisible(is_shelved)
        self._clip.setEnabled(self._with_clip is not None)

    def _acknowledge_chosen(self) -> None:
        self._log.acknowledge(self._to_acknowledge)

    def _ask(self, dialog: type[NoteDialog | ShelveDialog]) -> None:
        dialog(self, self._log, self._chosen).open()

    def _unshelve_chosen(self) -> None:
        self._log.act(actions.unshelving(self._chosen, self._log.operator))

    def _open_clip(self) -> None:
        if logged := self._with_clip or next(iter(self._table.selected), None):
            self.clip_wanted.emit(logged.alarm)
