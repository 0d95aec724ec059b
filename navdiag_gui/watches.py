"""The console's watches. They run from its start, whichever tab is in front."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from engine.errors import InputError
from engine.workspace.store import WATCHES, default_store
from navdiag_gui.alarms.log import AlarmLog

if TYPE_CHECKING:  # it loads heavy libraries, which a console with no watch never needs
    from engine.controllers.watch_link import Seen, WatchLink

LOOK_EVERY_MS = 500


class Watches(QObject):
    def __init__(self, parent: QObject, alarm_log: AlarmLog) -> None:
        super().__init__(parent)
        self._alarm_log, self._store = alarm_log, default_store()
        self._link: WatchLink | None = None
        self._has_any, self._closing = threading.Event(), threading.Event()
        threading.Thread(target=self._wait_for_a_watch, daemon=True).start()
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        self._timer.start()

    @property
    def link(self) -> "WatchLink":
        if self._link is None:
            from engine.controllers.watch_link import WatchLink

            self._link = WatchLink(self._store, self._alarm_log.add)
        return self._link

    @property
    def seen(self) -> "list[Seen]":
        return self._link.seen if self._link else []

    def shut_down(self) -> None:
        self._timer.stop()
        self._closing.set()
        if self._link:
            self._link.close()

    def _look(self) -> None:
        if self._link or self._has_any.is_set():
            self._alarm_log.show_unsaved(self.link.unsaved)

    def _wait_for_a_watch(self) -> None:
        """On a thread of its own, which also loads the libraries once there is one."""
        while not (self._link or self._closing.wait(LOOK_EVERY_MS / 1000)):
            with suppress(InputError):  # the Overview says what is wrong with the workspace
                if self._store.section(WATCHES):
                    import engine.controllers.watch_link  # noqa: F401

                    self._has_any.set()
                    return
