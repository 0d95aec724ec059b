"""The Alarms menu, and the notice beside the menus while the sound is switched off."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow, QMenu, QToolButton

from engine.messages import Message
from navdiag_gui import keys
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.widgets.basics import tooltip

if TYPE_CHECKING:  # the dialogs load NumPy, and the window must appear before that
    from navdiag_gui.alarms.full_log import FullLog


class AlarmMenu(QMenu):
    def __init__(self, window: QMainWindow, log: AlarmLog) -> None:
        super().__init__(str(Message("&Alarms")), window)
        self._window, self._log = window, log
        self.full_log: FullLog | None = None  # made when it is first wanted
        self.addAction(keys.ACKNOWLEDGE.bind(window, log.acknowledge_all, Message("&Acknowledge all")))
        self.addAction(keys.SILENCE.bind(window, log.silence, Message("&Silence")))
        self.addAction(keys.ALARM_LOG.bind(window, self._show_full_log, Message("&Log…")))
        self.addSeparator()
        self.sound_action = self.addAction(str(Message("Sound &on")))
        self.sound_action.setCheckable(True)
        self.sound_action.toggled.connect(log.sound.switch)
        self.addAction(str(Message("Your &name…")), self._ask_name)
        self.sound_off_notice = QToolButton()
        self.sound_off_notice.setText(str(Message("⊘ Alarm sound is off")))
        self.sound_off_notice.setToolTip(tooltip(Message("Click to switch it on")))
        self.sound_off_notice.clicked.connect(lambda: log.sound.switch(True))
        window.menuBar().setCornerWidget(self.sound_off_notice)
        log.sound.switched.connect(self._show_switch)
        log.full_log_wanted.connect(self._show_full_log)
        self._show_switch()

    def _show_switch(self) -> None:
        self.sound_action.setChecked(self._log.sound.is_on)
        self.sound_off_notice.setVisible(not self._log.sound.is_on)

    def _show_full_log(self) -> None:
        from navdiag_gui.alarms.full_log import FullLog

        self.full_log = self.full_log or FullLog(self._window, self._log)
        self.full_log.show()
        self.full_log.raise_()
        self.full_log.activateWindow()

    def _ask_name(self) -> None:
        from navdiag_gui.alarms.dialogs import NameDialog

        NameDialog(self._window, self._log).open()
