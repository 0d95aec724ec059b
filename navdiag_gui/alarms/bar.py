"""The bar that shows the most urgent alarm on whichever tab is in front."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from engine.messages import Message
from engine.workspace.alarms.logged import LoggedAlarm
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.theme import THEME, translucent
from navdiag_gui.widgets.basics import ElidedLabel, button, label, row

FILL_OPACITY = 0.16  # of the priority's colour, behind an alarm that is unacknowledged


class AlarmBar(QFrame):
    """Hidden while no alarm is active or unacknowledged, and quieter while all are acknowledged."""

    show_wanted = Signal(object)  # the `Alarm` on the bar

    def __init__(self, log: AlarmLog) -> None:
        super().__init__()
        self.setObjectName("alarm")
        self.setAccessibleName(str(Message("Alarms")))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._log = log
        self.alarm: LoggedAlarm | None = None  # the one on show
        self._sign, self._text = label(style="heading"), ElidedLabel()
        self._since, self._more = label(), label(style="heading")
        show = button(Message("Show"), self._show, Message("This alarm and its source, in the Live tab"))
        tip = Message("Acknowledge this alarm. Ctrl+K acknowledges all.")
        self._acknowledge = button(Message("Acknowledge"), self._acknowledge_shown, tip)
        tip = Message("Stop the sound until a new or worse alarm (Ctrl+M)")
        self._silence = button(Message("Silence"), log.silence, tip)
        layout = row(
            self._sign, self._text, self._since, None, self._more, show, self._acknowledge, self._silence
        )
        layout.setContentsMargins(14, 4, 8, 4)
        layout.setSpacing(8)
        self.setLayout(layout)
        for signal in (log.changed, log.sound.switched, THEME.changed):
            signal.connect(self.refresh)
        self.hide()

    @property
    def text(self) -> str:
        parts = (part.text() for part in (self._sign, self._text, self._since, self._more))
        return " ".join(parts).strip() if self.isVisible() else ""

    def refresh(self) -> None:
        up = self._log.board.up
        self.alarm = up[0] if up else None
        if self.alarm:
            self._describe(self.alarm, others=len(up) - 1)
            self._colour(self.alarm)
            self._acknowledge.setEnabled(self.alarm.calls_for_attention)
            self._silence.setEnabled(self._log.sound.is_sounding)
        self.setVisible(bool(up))

    def _describe(self, logged: LoggedAlarm, others: int) -> None:
        # These load NumPy, and the window must appear before that.
        from engine.condition.wording import state_text
        from engine.workspace.alarms import wording

        alarm, since = logged.alarm, wording.since_text(logged)
        what = wording.one_line(self._log.text_of(alarm))
        self._sign.setText(str(state_text(alarm.state)).upper())
        self._text.setText(Message("{place}: {alarm}", place=wording.place_text(alarm), alarm=what))
        self._since.setText(
            Message("{since}, acknowledged", since=since) if logged.acknowledgement else since
        )
        self._more.setText(Message("+{number:,} more", number=others) if others else "")

    def _colour(self, logged: LoggedAlarm) -> None:
        colour = THEME.of_state(logged.alarm.state)
        if logged.calls_for_attention:
            fill, edge = translucent(colour, FILL_OPACITY).name(colour.NameFormat.HexArgb), colour.name()
        else:
            fill, edge = THEME.colours.panel, THEME.colours.line
        self.setStyleSheet(
            f"#alarm {{ background: {fill}; border-left-color: {colour.name()}; border-bottom-color: {edge}; }}"
        )
        self._sign.setStyleSheet(f"color: {colour.name()}; font-weight: 700;")
        self._since.setStyleSheet(f"color: {THEME.colours.muted};")

    def _show(self) -> None:
        if self.alarm:
            self.show_wanted.emit(self.alarm.alarm)

    def _acknowledge_shown(self) -> None:
        if self.alarm:
            self._log.acknowledge([self.alarm])
