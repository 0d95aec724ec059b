"""The window's alarms. Each shows at once, and reaches the workspace on a worker, however long that takes."""

from collections import deque
from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from engine.condition.alarm import Alarm
from engine.errors import InputError
from engine.messages import Message
from engine.workspace.alarms import actions
from engine.workspace.alarms.board import AlarmBoard, Visit
from engine.workspace.alarms.logged import Action, LoggedAlarm
from engine.workspace.store import default_store
from navdiag_gui import preferences
from navdiag_gui.alarms.sound import AlarmSound
from navdiag_gui.jobs import SavingLane

LOOK_EVERY_MS = 400  # for what other processes have written


class _VisitLane(SavingLane):
    """A routine look for news does not count as being busy, or the window would never be at rest."""

    is_routine = False

    @property
    def has_visit(self) -> bool:
        return super().busy

    @property
    def busy(self) -> bool:
        return self.has_visit and not self.is_routine


class AlarmLog(QObject):
    """Keeps an `AlarmBoard` in step with the workspace. Every view of alarms shares the window's one log."""

    changed = Signal()
    failed = Signal(InputError)  # once, until the workspace works again
    shown = Signal(object)  # the `Alarm` for which the user pressed Show. The Live tab is in front by then.
    clip_wanted = Signal(object)  # an `Alarm`
    full_log_wanted = Signal()
    _raised = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.board, self.sound = AlarmBoard(), AlarmSound(self)
        self._announced = self.board.alarms
        self._arrived: deque[Alarm] = deque()  # the only thing here that other threads touch
        self._needs_another_visit = False
        self._lane = _VisitLane(self)
        self._raised.connect(self._take_arrivals, Qt.ConnectionType.QueuedConnection)
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        self._timer.start()

    @property
    def alarms(self) -> list[LoggedAlarm]:
        """All that are unacknowledged, active or shelved, and the latest of the rest; the most urgent first."""
        return self.board.alarms

    @property
    def operator(self) -> str:
        """The name that is kept with whatever is done in this window."""
        return str(preferences.recall("operator") or actions.login_name())

    @operator.setter
    def operator(self, name: str) -> None:
        preferences.remember("operator", name.strip())

    def text_of(self, alarm: Alarm) -> str:
        """The alarm's text. It has a warning if the alarm could be gone after a restart."""
        if self.board.is_unlogged(alarm):
            return Message("{alarm} [could not be logged]", alarm=alarm.text)
        return alarm.text

    def badged(self, title: str) -> str:
        """The Live tab's title, with the alarms that are up."""
        if not (up := self.board.up):
            return title
        from engine.workspace.alarms import wording  # it loads NumPy, and the window must appear before that

        return wording.badged(title, up)

    def add(self, alarm: Alarm) -> None:
        """Show and log an alarm, or a later version of one. Any thread may call this."""
        self._arrived.append(alarm)
        self._raised.emit()

    def show_unsaved(self, alarms: Sequence[Alarm]) -> None:
        """Show all the alarms that another process has not been able to write, in place of those given before."""
        self.board.show_unsaved(alarms)
        self._announce()

    def act(self, done: Sequence[Action]) -> None:
        self.board.act(done)
        self._announce()
        self.refresh()

    def acknowledge(self, alarms: Sequence[LoggedAlarm]) -> None:
        """As they were when they were shown."""
        self.act(actions.acknowledging(alarms, self.operator))

    def acknowledge_all(self) -> None:
        self.acknowledge(self.board.unacknowledged)

    def silence(self) -> None:
        self.board.silence()
        self._announce()

    def refresh(self) -> None:
        """Save what is new, and read the log again. Visits do not pile up behind a locked database."""
        self._lane.is_routine = False
        self._needs_another_visit = self._lane.has_visit
        if not self._lane.has_visit:
            self._visit()

    def shut_down(self) -> None:
        """Hand what is still unsaved to the lane, which finishes its jobs before it closes."""
        self._take_arrivals()
        if self.board.has_unsaved_work:
            self._visit()

    def _look(self) -> None:
        self.board.keep_time()
        self._announce()
        if not self._lane.has_visit:
            self._lane.is_routine = True
            self._visit()

    def _take_arrivals(self) -> None:
        if self._arrived:
            self.board.add([self._arrived.popleft() for _ in range(len(self._arrived))])
            self._announce()
            self.refresh()

    def _visit(self) -> None:
        visit = self.board.next_visit(default_store())
        self._lane.run_to_end(lambda _: visit.make(), self._visited)

    def _visited(self, visit: Visit) -> None:
        was_failing = self.board.error is not None
        self.board.land(visit)
        self._announce()
        if visit.error and not was_failing:
            self.failed.emit(visit.error)
        if self._needs_another_visit:
            self.refresh()

    def _announce(self) -> None:
        if self.board.alarms is not self._announced:
            self._announced = self.board.alarms
            self.sound.sound_for(self.board.sounding)
            self.changed.emit()
