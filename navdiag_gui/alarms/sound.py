"""The sound that repeats until its alarms are acknowledged or silenced."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from engine.condition.alarm import Alarm
from engine.condition.state import State
from navdiag_gui import preferences
from navdiag_gui.jobs import Lane

REPEAT_MS = 4000


def play(state: State) -> None:
    """For a worker thread: loading the sound library, or opening a loudspeaker, can take a while."""
    from engine.live.playback import sound_alarm

    sound_alarm(state)


class AlarmSound(QObject):
    switched = Signal()  # on or off

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_on = preferences.recall("alarm sound") != "off"
        self._priority: State | None = None  # the worst that calls for a sound
        self._lane = Lane(self)
        self._lane.failed.connect(lambda _: QApplication.beep())
        self._repeat = QTimer(self, interval=REPEAT_MS)
        self._repeat.timeout.connect(self._play)

    @property
    def is_sounding(self) -> bool:
        return self._repeat.isActive()

    def switch(self, is_on: bool) -> None:
        """It is remembered across restarts."""
        if is_on != self.is_on:
            self.is_on = is_on
            preferences.remember("alarm sound", "on" if is_on else "off")
            self._start_or_stop()
            self.switched.emit()

    def sound_for(self, alarms: Sequence[Alarm]) -> None:
        """Sound for the worst of these from now on. With none, stop."""
        priority = max((alarm.state for alarm in alarms), key=State.severity, default=None)
        if priority is not self._priority:
            self._priority = priority
            self._start_or_stop()

    def _start_or_stop(self) -> None:
        if self.is_on and self._priority:
            self._repeat.start()
            self._play()
        else:
            self._repeat.stop()

    def _play(self) -> None:
        priority = self._priority
        if priority and not self._lane.busy:
            self._lane.run(lambda _: play(priority), lambda _: None)
