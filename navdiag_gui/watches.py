"""The console's watches. They run from its start, whichever tab is in front."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from engine.errors import InputError
from engine.progress import Progress
from engine.workspace.store import WATCHES, Store, default_store
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.jobs import Lane

if TYPE_CHECKING:  # it loads heavy libraries, which a console with no watch never needs
    from engine.controllers.watch_link import Seen, WatchLink

LOOK_EVERY_MS = 500


class Watches(QObject):
    def __init__(self, parent: QObject, alarm_log: AlarmLog) -> None:
        super().__init__(parent)
        self._alarm_log, self._store, self._lane = alarm_log, default_store(), Lane(self)
        self._link: WatchLink | None = None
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
        self._lane.cancel()
        if self._link:
            self._link.close()

    def _look(self) -> None:
        if self._link:
            self._alarm_log.show_unsaved(self._link.unsaved)
        elif not self._lane.busy:
            self._lane.run(self._has_any, lambda has_any: has_any and self.link)

    def _has_any(self, _: Progress) -> bool:
        """On the lane's thread, which also loads the libraries if there are."""
        if not _holds_watches(self._store):
            return False
        import engine.controllers.watch_link  # noqa: F401

        return True


def _holds_watches(store: Store) -> bool:
    try:
        return bool(store.section(WATCHES))
    except InputError:  # the Overview says what is wrong with the workspace
        return False
