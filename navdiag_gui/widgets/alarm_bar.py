"""The bar that shows the standing alarms on whichever tab is in front."""

from collections.abc import Callable
from datetime import date, datetime

from PySide6.QtWidgets import QFrame

from navdiag_gui.alarm_log import AlarmLog
from navdiag_gui.widgets.basics import ElidedLabel, button, label, row

LISTED = 4  # the sign counts them all, and the Live tab lists them
LONGEST_TEXT = 90  # characters, so that a long text does not push its time out of sight


class AlarmBar(QFrame):
    """Hidden while no alarm is up."""

    def __init__(self, log: AlarmLog, show_alarms: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("alarm")
        self.setAccessibleName("Alarms")
        self._log = log
        self._sign, self._text = label(style="heading"), ElidedLabel()
        buttons = (
            button("Show", show_alarms, "The alarms and their source, in the Live tab"),
            button("Acknowledge", log.acknowledge, "Take down every alarm that is up (Ctrl+K)"),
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
        self._sign.setText("▲ ALARM" if len(standing) == 1 else f"▲ {len(standing)} ALARMS")
        self._text.setText(
            "; ".join(
                f"{_one_line(self._log.text_of(alarm))}, since {_since(alarm.time)}"
                for alarm in standing[:LISTED]
            )
        )
        self.setVisible(bool(standing))


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 1]}…"


def _since(iso_time: str) -> str:
    """The time of day, with the date unless it is today's."""
    time = datetime.fromisoformat(iso_time).astimezone()
    return time.strftime("%H:%M" if time.date() == date.today() else "%Y-%m-%d %H:%M")
