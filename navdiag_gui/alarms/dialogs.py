"""Small dialogs about alarms. Each acts on its alarms as they were when it opened, so none swallows a worsening."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from engine.condition.wording import state_text
from engine.messages import Message, facts
from engine.workspace.alarms import actions, wording
from engine.workspace.alarms.logged import LoggedAlarm
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.widgets.basics import ElidedLabel, chooser, column, label
from navdiag_gui.widgets.dialog import Dialog

WIDTH = 480  # pixels
LONGEST_NAME = 80  # characters
LONGEST_NOTE = 2000
USUAL_SHELVING_H = 1
_SAVE = Message("Save")


class _SignedDialog(Dialog):
    """Has the operator's name, which can be changed and is remembered."""

    def __init__(self, parent: QWidget, log: AlarmLog, title: str, verb: str = _SAVE) -> None:
        super().__init__(parent, title, verb)
        self.log, self.form = log, QFormLayout()
        self.name = QLineEdit(log.operator, maxLength=LONGEST_NAME, placeholderText=actions.login_name())
        self.setMinimumWidth(WIDTH)

    def add_field(self, title: str, field: QWidget) -> None:
        self.form.addRow(str(title), field)

    def sign(self) -> str:
        self.log.operator = self.name.text()
        return self.log.operator


class NameDialog(_SignedDialog):
    def __init__(self, parent: QWidget, log: AlarmLog) -> None:
        super().__init__(parent, log, Message("Your name"))
        self.add_field(Message("Your name"), self.name)
        purpose = Message("It is kept with each alarm that you acknowledge, shelve or write a note on.")
        self.set_body(column(self.form, label(purpose, "muted", wrap=True)))

    def apply(self) -> None:
        self.sign()


class NoteDialog(_SignedDialog):
    def __init__(self, parent: QWidget, log: AlarmLog, alarms: Sequence[LoggedAlarm]) -> None:
        super().__init__(parent, log, Message("Note on an alarm"))
        self._alarms = alarms
        self.note = QLineEdit(maxLength=LONGEST_NOTE)
        self.acknowledges = QCheckBox(str(Message("Acknowledge as well")))
        self.add_field(Message("Note"), self.note)
        self.add_field(Message("Your name"), self.name)
        self.add_field("", self.acknowledges)
        self.set_body(column(_heading(alarms), self.form))
        is_unacknowledged = any(not logged.acknowledgement for logged in alarms)
        self.acknowledges.setChecked(is_unacknowledged)
        self.form.setRowVisible(self.acknowledges, is_unacknowledged)
        self.note.setFocus()

    def apply(self) -> None:
        make = actions.acknowledging if self.acknowledges.isChecked() else actions.noting
        self.log.act(make(self._alarms, self.sign(), self.note.text()))


class ShelveDialog(_SignedDialog):
    def __init__(self, parent: QWidget, log: AlarmLog, alarms: Sequence[LoggedAlarm]) -> None:
        super().__init__(parent, log, Message("Shelve an alarm"), Message("Shelve"))
        self._alarms = alarms
        self.duration = chooser(Message("For"), list(map(_duration_text, actions.SHELVING_CHOICES_H)))
        self.duration.setCurrentIndex(actions.SHELVING_CHOICES_H.index(USUAL_SHELVING_H))
        self.note = QLineEdit(maxLength=LONGEST_NOTE)
        self.add_field(Message("For"), self.duration)
        self.add_field(Message("Reason"), self.note)
        self.add_field(Message("Your name"), self.name)
        effect = Message(
            "Until then, it and its repeats are logged, but stay off the bar and make no sound. "
            "Anything worse or new still alarms."
        )
        self.set_body(column(_heading(alarms), self.form, label(effect, "muted", wrap=True)))

    def apply(self) -> None:
        hours = actions.SHELVING_CHOICES_H[self.duration.currentIndex()]
        self.log.act(actions.shelving(self._alarms, hours, self.sign(), self.note.text()))


def _heading(alarms: Sequence[LoggedAlarm]) -> ElidedLabel:
    if len(alarms) == 1:
        alarm = alarms[0].alarm
        text = facts(state_text(alarm.state), wording.place_text(alarm), wording.one_line(alarm.text))
    else:
        text = wording.listed_text(len(alarms), len(alarms))
    heading = ElidedLabel(text, "heading")
    heading.setMaximumWidth(WIDTH)
    return heading


def _duration_text(hours: float) -> Message:
    if hours < 1:
        return Message.counted("{count} minute", "{count} minutes", round(60 * hours))
    return Message.counted("{count} hour", "{count} hours", round(hours))
