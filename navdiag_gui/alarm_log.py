"""The window's alarms. Each shows at once, and reaches the workspace on a worker, however long that takes."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from engine.errors import InputError
from engine.messages import Message
from engine.workspace.store import LoggedAlarm, Store, default_store
from navdiag_gui.jobs import SavingLane

if TYPE_CHECKING:
    from engine.condition.alarm import Alarm

RETRY_MS = 30_000  # between attempts to reach a workspace that has failed
UNSAVED = 0  # the number of an alarm until the workspace gives it one
Identity = tuple[str, str, str]  # an alarm's time, text and source: it has no number until it is saved


@dataclass(frozen=True)
class _Exchange:
    """What came of one visit to the workspace."""

    stored: list[LoggedAlarm] | None  # None if it could not even be read
    saved: Sequence["Alarm"]
    error: InputError | None


class AlarmLog(QObject):
    """An alarm stays up, across restarts too, until someone acknowledges it.

    A locked database or a full disk neither hides an alarm, nor holds up the window or the watch.
    """

    changed = Signal()
    failed = Signal(InputError)
    _raised = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._arrived: deque[Alarm] = deque()  # the only thing here that other threads touch
        self._unsaved: list[Alarm] = []
        self._stored: list[LoggedAlarm] = []
        self._acknowledged: dict[Identity, str] = {}  # when, for those that were taken down in this window
        self._is_failing = self._needs_another_visit = False
        self._lane = SavingLane(self)
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self.refresh)
        self._raised.connect(self._take_arrivals, Qt.ConnectionType.QueuedConnection)

    @property
    def alarms(self) -> list[LoggedAlarm]:
        """Those that are still up, and then the others; the newest first."""
        unsaved = {_identity(alarm): alarm for alarm in map(_as_logged, reversed(self._unsaved))}
        stored = [alarm for alarm in self._stored if _identity(alarm) not in unsaved]
        alarms = [
            replace(alarm, acknowledged=alarm.acknowledged or self._acknowledged.get(_identity(alarm)))
            for alarm in (*unsaved.values(), *stored)
        ]
        return sorted(alarms, key=lambda alarm: alarm.acknowledged is not None)

    @property
    def standing(self) -> list[LoggedAlarm]:
        return [alarm for alarm in self.alarms if not alarm.acknowledged]

    def text_of(self, alarm: LoggedAlarm) -> str:
        """The alarm's text. It has a warning if the alarm would be gone after a restart."""
        if self._is_failing and alarm.number == UNSAVED:
            return Message("{alarm} [could not be logged]", alarm=alarm.text)
        return alarm.text

    def add(self, alarm: "Alarm") -> None:
        """Show and log an alarm. Any thread may call this."""
        self._arrived.append(alarm)
        self._raised.emit()

    def acknowledge(self) -> None:
        """Take down every alarm that is up."""
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._acknowledged |= {_identity(alarm): now for alarm in self.standing}
        self.changed.emit()
        self.refresh()

    def refresh(self) -> None:
        """Save what is new, and read the log again. Visits do not pile up behind a locked database."""
        self._needs_another_visit = self._lane.busy
        if not self._lane.busy:
            self._visit()

    def shut_down(self) -> None:
        """Hand what is still unsaved to the lane, which finishes its jobs before it closes."""
        self._take_arrivals()
        if self._needs_another_visit or self._is_failing:
            self._visit()

    def _take_arrivals(self) -> None:
        if not self._arrived:
            return
        while self._arrived:
            self._unsaved.append(self._arrived.popleft())
        self.changed.emit()
        self.refresh()

    def _visit(self) -> None:
        store, unsaved, acknowledged = default_store(), tuple(self._unsaved), frozenset(self._acknowledged)
        self._lane.run_to_end(lambda _: _exchange(store, unsaved, acknowledged), self._visited)

    def _visited(self, exchange: _Exchange) -> None:
        if exchange.stored is not None:
            self._stored = exchange.stored
        self._unsaved = [alarm for alarm in self._unsaved if alarm not in exchange.saved]
        was_failing, self._is_failing = self._is_failing, exchange.error is not None
        self.changed.emit()
        if exchange.error and not was_failing:
            self.failed.emit(exchange.error)
        if self._needs_another_visit:
            self.refresh()
        elif exchange.error:
            self._retry.start()


def _exchange(store: Store, unsaved: Sequence["Alarm"], acknowledged: Collection[Identity]) -> _Exchange:
    """Nothing is written twice, so a visit that failed half way can simply be made again."""
    stored = None
    try:
        stored = store.alarms()
        known = set(map(_identity, stored))
        for alarm in unsaved:
            if _identity(_as_logged(alarm)) not in known:
                store.log_alarm(alarm)
        standing = [alarm for alarm in store.alarms() if not alarm.acknowledged]
        if numbers := [alarm.number for alarm in standing if _identity(alarm) in acknowledged]:
            store.acknowledge(numbers)
        return _Exchange(store.alarms(), unsaved, None)
    except InputError as error:
        return _Exchange(stored, (), error)


def _as_logged(alarm: "Alarm") -> LoggedAlarm:
    time = alarm.time.isoformat(timespec="seconds")
    return LoggedAlarm(UNSAVED, time, alarm.text, alarm.source, alarm.model, alarm.clip, None)


def _identity(alarm: LoggedAlarm) -> Identity:
    return alarm.time, alarm.text, alarm.source
