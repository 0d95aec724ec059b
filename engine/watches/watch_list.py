"""Running the workspace's watches side by side, and keeping them running."""

import threading
import time
import traceback
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, takewhile

from filelock import FileLock, Timeout

from engine.condition.alarm import EQUIPMENT, Alarm
from engine.condition.assessment import Assessment
from engine.core.files import check_writable
from engine.core.heap import release_freed_memory
from engine.errors import InputError
from engine.live.equipment import DISK, Equipment
from engine.live.sources import SignalSource
from engine.messages import Message
from engine.watches.folder_watch import FolderWatch, setup_of_points, watched_folders
from engine.watches.log_watch import LogWatch, leading_point
from engine.watches.outbox import Outbox
from engine.watches.plans import AssetWatch, SourceKind, WatchSettings, stored_watches
from engine.watches.running import RunningWatch, Surroundings
from engine.watches.server import Server
from engine.watches.signal_watch import SignalWatch, open_signal, turns_of
from engine.watches.views import Board, WatchView, no_verdict
from engine.workspace import disk_budget
from engine.workspace.store import WATCH_ADDRESSES, Store

RELEASE_EVERY_S = 20.0
STEP_S = 0.5
RETRY_S = 15.0  # after a watch has failed
TIDY_EVERY_S = 30.0  # of the disk, while all is well with it
LOCKS = "watching"  # the folder with a lock for each asset
CLIPS_OVER_BUDGET = "clips"  # the name under which that is reported
_STUCK = Message("The watch has made no progress for minutes. A disk or a share may be hanging.")


@dataclass
class _Entry:
    """A watch that this process has taken on."""

    watch: AssetWatch
    lock: FileLock
    running: RunningWatch | None = None
    failure: str | None = None
    retry_at: float = 0.0


class WatchList:
    """Each asset is watched by one process at a time. One that another has is taken over when that one ends.

    Args:
        store: The workspace.
        only: The keys of the assets to watch. None is all, also those that are given a watch later.
        on_alarm: Is called when one is raised or gets worse. All the callbacks may be called on any thread.
        on_condition: Is called with a point's name and its condition, for each span, file or newest row.
        on_note: Is called with what else the user should know.
        signal_of: Makes the source of a watch on a signal.
    """

    def __init__(
        self,
        store: Store,
        only: Collection[str] | None = None,
        *,
        on_alarm: Callable[[Alarm], None] = lambda alarm: None,
        on_condition: Callable[[str, Assessment], None] = lambda point, row: None,
        on_note: Callable[[str], None] = lambda note: None,
        signal_of: Callable[[AssetWatch], SignalSource] = open_signal,
    ) -> None:
        self._store, self._only, self._signal_of = store, only, signal_of
        self._on_alarm, self._on_note = on_alarm, on_note
        self._equipment = Equipment(self._tell, asset_key=EQUIPMENT)
        self._outbox = Outbox(store, lambda error: self._surroundings.report_unsaved(error))
        self._surroundings = Surroundings(store, self._outbox, self._equipment, on_alarm, on_condition)
        self._entries: dict[str, _Entry] = {}  # by the asset's key
        self._elsewhere: set[str] = set()  # the keys of those that another process has
        self._published: set[str] = set()  # the keys under which the workspace has this process's address
        self._wanted: list[AssetWatch] = []
        self._read_stamp: object = None
        self._tidy_at = 0.0
        self.server = Server(self.board, self.running)

    def run(self, stopping: threading.Event) -> None:
        """Until `stopping` is set. Alarms that are active then stay so, and the next run takes them up."""
        try:
            for step in takewhile(lambda _: not stopping.is_set(), count(1)):
                self.step()
                if step % round(RELEASE_EVERY_S / STEP_S) == 0:
                    release_freed_memory()
                stopping.wait(STEP_S)
        finally:
            self.close()

    def step(self) -> None:
        with suppress(InputError):  # the watches go on as they are until the workspace can be read again
            self._follow_the_workspace()
        for entry in list(self._entries.values()):
            self._keep_running(entry)
        self._equipment.review()
        if self._entries:
            self._tidy_the_disk()
            self._publish_address()

    def close(self) -> None:
        self.server.close()
        for entry in self._entries.values():
            self._stop(entry)
        self._outbox.close()
        with suppress(InputError):
            self._store.put(WATCH_ADDRESSES, dict.fromkeys(self._published))
        for entry in self._entries.values():
            entry.lock.release()

    def running(self, asset_key: str) -> RunningWatch | None:
        entry = self._entries.get(asset_key)
        return entry.running if entry else None

    def board(self) -> Board:
        views = [_view_of(entry) for entry in list(self._entries.values())]
        return Board(tuple(views), self._outbox.overdue)

    def _tell(self, alarm: Alarm, is_news: bool) -> None:
        self._outbox.post([alarm])
        if is_news:
            self._on_alarm(alarm)

    def _follow_the_workspace(self) -> None:
        if (stamp := self._store.stamp()) != self._read_stamp:
            stored = stored_watches(self._store)
            self._wanted = [each for each in stored if self._only is None or each.asset.key in self._only]
            self._read_stamp = stamp
        wanted = {watch.asset.key: watch for watch in self._wanted if not watch.plan.is_paused}
        for key in self._entries.keys() - wanted.keys():
            self._give_up(self._entries.pop(key))
        for key, watch in wanted.items():
            if entry := self._entries.get(key) or self._take_on(watch):
                self._change(entry, watch)

    def _take_on(self, watch: AssetWatch) -> _Entry | None:
        asset, lock = (
            watch.asset,
            FileLock(self._store.folder / LOCKS / f"{watch.asset.key}.lock", thread_local=False),
        )
        try:
            lock.acquire(blocking=False)
            resumed = self._equipment_alarms_of(asset.key)
        except InputError:
            lock.release()
            raise
        except (Timeout, OSError) as error:
            if asset.key not in self._elsewhere:
                self._elsewhere.add(asset.key)
                self._on_note(_not_taken_text(asset.name, error))
            return None
        self._equipment.titles[asset.key] = watch.title
        self._equipment.resume(resumed)
        entry = self._entries[asset.key] = _Entry(watch, lock)
        self._elsewhere.discard(asset.key)
        self._on_note(
            Message("Watching {asset} on {source}.", asset=asset.name, source=watch.plan.source_name)
        )
        return entry

    def _equipment_alarms_of(self, asset_key: str) -> list[Alarm]:
        """Those that an earlier run left active. The disk's belong to no asset, and come with the first."""
        known = {alarm.key for alarm in self._equipment.active}
        left = (
            each for each in self._outbox.active() if each.asset_key == EQUIPMENT and each.key not in known
        )
        return [
            each for each in left if asset_key in each.asset_keys or not (each.asset_keys or self._entries)
        ]

    def _change(self, entry: _Entry, watch: AssetWatch) -> None:
        before, entry.watch = entry.watch, watch
        if _what_needs_a_start(before) != _what_needs_a_start(watch):
            self._stop(entry)
            self._equipment.titles[watch.asset.key] = watch.title
            self._equipment.release(watch.asset.key)
            entry.retry_at = 0.0
        elif entry.running and before is not watch:
            entry.running.follow(watch)

    def _give_up(self, entry: _Entry) -> None:
        """It was paused or removed."""
        if running := self._stop(entry):
            running.clear_alarms()
        self._equipment.release(entry.watch.asset.key)
        self._outbox.flush()
        self._published.discard(entry.watch.asset.key)
        entry.lock.release()

    def _stop(self, entry: _Entry) -> RunningWatch | None:
        running, entry.running = entry.running, None
        if running:
            running.stop()
        return running

    def _keep_running(self, entry: _Entry) -> None:
        """A watch that fails raises an alarm, and is tried again. It takes no other watch with it."""
        error = entry.running.error if entry.running else None
        if entry.running is None and time.monotonic() >= entry.retry_at:
            try:
                running = self._make(entry.watch)
                running.start()
                entry.running, entry.failure = running, None
            except Exception as raised:
                error = raised
        if error:
            self._stop(entry)
            entry.failure, entry.retry_at = self._failure_text(error), time.monotonic() + RETRY_S
        fault = _STUCK if entry.running and entry.running.is_stuck else entry.failure
        self._equipment.report(
            Message("the watch on {asset}", asset=entry.watch.title), fault, entry.watch.asset.key
        )

    def _make(self, watch: AssetWatch) -> RunningWatch:
        if not watch.asset.points:
            raise InputError(Message("{asset} has no points yet.", asset=watch.asset.name))
        if watch.plan.kind is SourceKind.FOLDER:
            return FolderWatch(watch, self._surroundings)
        if watch.plan.kind is SourceKind.LOG:
            return LogWatch(watch, self._surroundings)
        return SignalWatch(watch, self._surroundings, self._signal_of(watch), turns_of(watch, self._wanted))

    def _failure_text(self, error: BaseException) -> str:
        if not isinstance(error, InputError):
            self._on_note("".join(traceback.format_exception(error)))
        reason = error.message if isinstance(error, InputError) else repr(error)
        return Message("The watch has failed, and is tried again. {reason}", reason=reason)

    def _tidy_the_disk(self) -> None:
        is_failing = self._equipment.is_faulty(DISK)
        if time.monotonic() < self._tidy_at - (TIDY_EVERY_S - 2 if is_failing else 0):
            return
        self._tidy_at, over = time.monotonic() + TIDY_EVERY_S, None
        if disk_budget.enforce(self._store).is_over:
            over = Message("The alarms' clips alone exceed the disk budget. Raise it, or delete old clips.")
        self._equipment.report(CLIPS_OVER_BUDGET, over)
        if is_failing and not self._outbox.is_failing:
            with suppress(InputError):
                check_writable(self._surroundings.clips / "probe")
                self._equipment.report(DISK, None)

    def _publish_address(self) -> None:
        if keys := self._entries.keys() - self._published:
            with suppress(InputError):  # it is tried again
                self._store.put(WATCH_ADDRESSES, dict.fromkeys(keys, self.server.address))
                self._published |= keys


def _view_of(entry: _Entry) -> WatchView:
    if running := entry.running:
        view = running.view()
        return replace(view, trouble=no_verdict(Message("Watch stuck"), _STUCK)) if running.is_stuck else view
    trouble = no_verdict(Message("Watch failed"), entry.failure) if entry.failure else None
    return WatchView(entry.watch.asset.key, trouble=trouble)


def _not_taken_text(name: str, error: OSError) -> str:
    if isinstance(error, Timeout):
        return Message(
            "Another NavDiag is watching {asset}. This one takes over when that one stops.", asset=name
        )
    return Message("{asset} cannot be watched yet ({cause}).", asset=name, cause=error)


def _what_needs_a_start(watch: AssetWatch) -> object:
    """A running watch follows any other change."""
    asset, plan = watch.asset, replace(watch.plan, settings=WatchSettings(), simulated_state=None)
    if plan.kind is SourceKind.FOLDER:
        return asset.name, plan, watched_folders(watch), setup_of_points(asset)
    if plan.kind is SourceKind.LOG and asset.points:
        first = leading_point(asset)
        own_limits = {point.channel: point.limits for point in asset.points if point.limits != first.limits}
        return (
            asset.name,
            plan,
            first.model,
            first.options,
            first.context,
            first.limits,
            own_limits,
            asset.removed_devices,
        )
    return asset.name, plan, asset.points, [point.key for point in asset.points]
