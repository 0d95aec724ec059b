"""What every running watch has, whatever its source."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.condition.alarm import Alarm
from engine.condition.assessment import Assessment
from engine.condition.limit import Limit
from engine.errors import InputError
from engine.live.annunciator import Annunciator
from engine.live.equipment import DISK, Equipment
from engine.live.updates import Origin
from engine.messages import Message
from engine.progress import Progress
from engine.tasks.registry import get_pipeline
from engine.watches.outbox import Outbox
from engine.watches.plans import AssetWatch
from engine.watches.views import PointDetail, Samples, WatchView
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.disk_budget import CLIPS
from engine.workspace.store import Store

CHORES_EVERY_S = 0.25
STUCK_AFTER_S, STOP_WAIT_S = 120.0, 30.0


@dataclass(frozen=True)
class Surroundings:
    """What the watches of one process share."""

    store: Store
    outbox: Outbox
    equipment: Equipment
    on_alarm: Callable[[Alarm], None]  # when one is raised, or gets worse
    on_condition: Callable[
        [str, Assessment], None
    ]  # with the point's name, for each span, file or newest row

    @property
    def clips(self) -> Path:
        return self.store.folder / CLIPS

    def report_unsaved(self, error: InputError) -> None:
        text = Message(
            "Alarms and readings are kept in memory until they can be saved. {why}", why=error.reason
        )
        self.equipment.report(DISK, text)


class RunningWatch(ABC):
    """Its slow work, such as adding to the history, is done in `_do_chores`, on a thread of its own."""

    annunciator: Annunciator
    chores_slower_by = 1  # than those of a watch on a signal

    def __init__(self, watch: AssetWatch, surroundings: Surroundings) -> None:
        self.watch, self._surroundings, self._store = watch, surroundings, surroundings.store
        self._readings_added = 0
        self._progress = Progress(lambda stage, share: self._beat())  # for the chores
        self._beat_at = time.monotonic()
        self._error: BaseException | None = None
        self._stopping = threading.Event()
        self._chores = threading.Thread(target=self._run_chores, daemon=True)

    @property
    def asset(self) -> Asset:
        return self.watch.asset

    @property
    def error(self) -> BaseException | None:
        """What has ended it, if anything has."""
        return self._error

    @property
    def is_stuck(self) -> bool:
        """Whether it has long made no progress, as on a share that hangs. Its last verdicts then say nothing."""
        return time.monotonic() - self._beat_at > STUCK_AFTER_S

    def start(self) -> None:
        """The alarms that were active when it last ran go on."""
        self.follow(self.watch)
        own = [alarm for alarm in self._surroundings.outbox.active() if alarm.asset_key == self.asset.key]
        self.annunciator.resume(own)
        self.annunciator.forget(lambda origin, place: not self._will_report(Origin(origin), place))
        self._begin()
        self._chores.start()

    def follow(self, watch: AssetWatch) -> None:
        """Take up those changes of the plan or the asset that need no new start."""
        self.watch, self.annunciator.rules = watch, watch.plan.settings

    def stop(self) -> None:
        """Its alarms stay active."""
        self._stopping.set()
        self._chores.join(STOP_WAIT_S)

    def clear_alarms(self) -> None:
        """After it has stopped for good."""
        self.annunciator.forget()

    @abstractmethod
    def view(self) -> WatchView:
        """This, `detail` and `samples` may be called on any thread."""

    @abstractmethod
    def detail(self, point: str, known_revision: str) -> PointDetail | None:
        """None if it is still the one that is known."""

    def samples(self, point: str, origin: str, since_frame: int) -> Samples | None:
        """The point's latest: those from this frame on, if the `origin` is still theirs. None if it has no signal."""
        return None

    @abstractmethod
    def _will_report(self, origin: Origin, place: str) -> bool:
        """If not, as when a model has been taken off a point, nothing would ever clear that origin's alarms."""

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _do_chores(self) -> None:
        """If the workspace cannot be written, it is called again. Any other error ends the watch."""

    def _limits_of(self, point: Point) -> tuple[Limit, ...]:
        pipeline = get_pipeline(self.asset.task)
        return tuple(pipeline.user_limit(key, levels) for key, levels in point.limits.items())

    def _beat(self) -> None:
        self._beat_at = time.monotonic()

    def _run_chores(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._stopping.wait(CHORES_EVERY_S * self.chores_slower_by)
            try:
                self._do_chores()
            except Exception as error:
                if not (isinstance(error, InputError) and error.path == self._store.folder):
                    self._error = error  # it is reported, and the watch is started anew
                    return
                self._surroundings.report_unsaved(error)
            self._beat()
