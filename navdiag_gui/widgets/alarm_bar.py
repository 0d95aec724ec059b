"""The bar that shows the standing alarms on whichever tab is in front."""

from collections.abc import Callable
from datetime import date, datetime
from pathlib import PureWindowsPath

from PySide6.QtWidgets import QFrame

from engine.messages import Message, facts
from engine.workspace.store import LoggedAlarm
from navdiag_gui.alarm_log import AlarmLog
from navdiag_gui.widgets.basics import ElidedLabel, button, label, row

LISTED = 4  # the sign counts them all, and the Live tab lists them
LONGEST_TEXT = 90  # characters, so that a long text does not push its time out of sight
LONGEST_SOURCE = 32  # characters, so that a long name does not push its alarm out of sight


class AlarmBar(QFrame):
    """Hidden while no alarm is up."""

    def __init__(self, log: AlarmLog, show_alarms: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("alarm")
        self.setAccessibleName(str(Message("Alarms")))
        self._log = log
        self._sign, self._text = label(style="heading"), ElidedLabel()
        buttons = (
            button(Message("Show"), show_alarms, Message("The alarms and their source, in the Live tab")),
            button(
                Message("Acknowledge"), log.acknowledge, Message("Take down every alarm that is up (Ctrl+K)")
            ),
        )
        layout = row(self._sign, self._text, *buttons, grow=self._text)
        layout.setContentsMargins(14, 4, 8, 4)
        layout.setSpacing(10)
        self.setLayout(layout)
        log.changed.connect(self.refresh)
        self.hide()

    @property
    def text(self) -> str:
        return f"{self._sign.text()} {self._text.text()}" if self.isVisible() else ""

    def refresh(self) -> None:
        standing = self._log.standing
        count = len(standing)
        sign = (
            Message("▲ ALARM")
            if count == 1
            else Message.counted("▲ {count} ALARM", "▲ {count} ALARMS", count)
        )
        self._sign.setText(str(sign))
        self._text.setText(str(facts(*map(self._described, standing[:LISTED]))))
        self.setVisible(bool(standing))

    def _described(self, alarm: LoggedAlarm) -> Message:
        return Message(
            "{source}: {alarm}, since {time}",
            source=_one_line(_short_name(alarm.source), LONGEST_SOURCE),
            alarm=_one_line(self._log.text_of(alarm), LONGEST_TEXT),
            time=_since(alarm.time),
        )


def _short_name(source: str) -> str:
    """A file's name without its folders. A device's name stays whole."""
    if source == "-":
        return Message("standard input")
    path = PureWindowsPath(source)  # takes either kind of slash
    return path.name if path.suffix[1:].isalnum() or path.root else source


def _one_line(text: str, longest: int) -> str:
    """In the user's language, and cut to `longest` characters."""
    line = " ".join(str(text).split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def _since(iso_time: str) -> str:
    """The time of day, with the date unless it is today's."""
    time = datetime.fromisoformat(iso_time).astimezone()
    return time.strftime("%H:%M" if time.date() == date.today() else "%Y-%m-%d %H:%M")
