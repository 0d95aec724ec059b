"""A watch on a growing log: each row is judged as it comes, and the file is added to the history now and then."""

import time
from collections import defaultdict
from dataclasses import replace

from engine.condition.alarm import Alarm
from engine.live.growing_log import GrowingLog, end_of
from engine.live.log_judge import LogJudge
from engine.live.monitor import Monitor
from engine.live.readings import Reading
from engine.live.sources import Bookmark
from engine.live.updates import Origin
from engine.live.watch import Setup, Watch
from engine.model.task import TaskKind
from engine.tasks.registry import get_task
from engine.watches.following import Follower, standing_in
from engine.watches.log_history import record_log
from engine.watches.plans import AssetWatch
from engine.watches.running import RunningWatch, Surroundings
from engine.watches.schedule import ReadingSchedule
from engine.watches.views import PointDetail, WatchView
from engine.workspace.assets import kept_models, live_readings
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.assets.measuring import WHOLE_TABLE
from engine.workspace.merging import Record

REST_PER_WORK = 10  # adding to the history reads the whole file, so it then rests so many times as long


class LogWatch(RunningWatch):
    """Rows that were there when it was set up go into the history, and raise no alarms. Later ones always do."""

    def __init__(self, watch: AssetWatch, surroundings: Surroundings) -> None:
        super().__init__(watch, surroundings)
        asset, path, first = watch.asset, watch.plan.path, leading_point(watch.asset)
        assert path
        self._path, self._header = path, b""
        self._source, bookmark = self._source_as_it_was_left()
        self._changes: list[Alarm] = []  # since the last bookmark
        self._post(bookmark)
        wanted = Watch(
            kept_models.load(self._store, asset.task, first.model),
            asset.task,
            self._limits_of(first),
            context=first.context,
            asset=watch.title,
            asset_key=asset.key,
            points={point.channel or "": Setup(limits=self._limits_of(point)) for point in asset.points},
            left_out=[device for device in asset.removed_devices if device],
            options=first.options,
            clips=surroundings.clips,
            on_condition=self._hear,
            on_alarm=surroundings.on_alarm,
            on_alarm_change=self._changes.append,
            on_bookmark=self._note_progress,
        )
        self.monitor = Monitor(self._source, wanted, surroundings.equipment)
        self.annunciator, self._follower = self.monitor.annunciator, Follower(self.monitor)
        assert isinstance(self.monitor.judge, LogJudge)
        self._judge = self.monitor.judge
        self._schedules: dict[str, ReadingSchedule] = defaultdict(ReadingSchedule)  # by device
        self._is_due, self._may_record_at = False, 0.0
        self._problems: tuple[str, ...] = ()  # of the last attempt to add to the history

    @property
    def error(self) -> BaseException | None:
        return self.monitor.error or super().error

    def stop(self) -> None:
        self.monitor.stop()
        self._is_due, self._may_record_at = True, 0.0
        super().stop()

    def clear_alarms(self) -> None:
        self.annunciator.forget()
        self._surroundings.outbox.post(self._changes)

    def view(self) -> WatchView:
        follower, names = self._follower, self._names()
        points = tuple(follower.point_view(device, name) for device, name in names.items())
        remarks = (*follower.remarks, *self._problems)
        return WatchView(
            self.asset.key, points, follower.trouble, remarks, self._readings_added, self.monitor.skipped
        )

    def detail(self, point: str, known_revision: str) -> PointDetail | None:
        device = next((device for device, name in self._names().items() if name == point), point)
        return self._follower.detail(device, 0, known_revision)

    def _names(self) -> dict[str, str]:
        """Of the points, by the devices that the log has shown and the user has not removed."""
        named = {point.channel or "": point.name for point in self.asset.points}
        return {device: named.get(device) or device or WHOLE_TABLE for device in self._follower.places}

    def _will_report(self, origin: Origin, place: str) -> bool:
        wanted = self.monitor.watch
        has_classes, has_limits = bool(wanted.model and wanted.model.classes), bool(wanted.all_limits)
        reports = {Origin.MODEL: has_classes, Origin.INSTRUMENT: has_limits, Origin.PACE: True}
        reports[Origin.SEARCH] = get_task(self.asset.task).kind is TaskKind.LOG
        return reports.get(origin, False) and place not in wanted.left_out

    def _begin(self) -> None:
        self.monitor.start()

    def _hear(self, reading: Reading) -> None:
        """On the monitor's thread."""
        device, row = reading.place.device, replace(standing_in(reading), asset=self.asset.name)
        assert reading.moment
        self._follower.hear(device, row)
        self._surroundings.on_condition(device or WHOLE_TABLE, row)
        interval_s = 60 * self.watch.plan.settings.reading_every_min
        if self._schedules[device].is_due(row.condition, reading.moment.time_s, interval_s):
            self._is_due = True

    def _source_as_it_was_left(self) -> tuple[GrowingLog, Bookmark]:
        record = self._surroundings.outbox.bookmark(self.asset.key) or {}
        if record.get("log") == self._store.reference(self._path):
            bookmark, rotated = _bookmark_from(record), record.get("rotated", [])
            self._header = bytes.fromhex(record.get("header", ""))
        else:
            bookmark, rotated = end_of(self._path), []
        return GrowingLog(
            self._path, after=bookmark, rotated=map(_bookmark_from, rotated), header=self._header
        ), bookmark

    def _note_progress(self, bookmark: Bookmark) -> None:
        self._header = self._judge.header
        self._post(bookmark)

    def _post(self, bookmark: Bookmark) -> None:
        """With it go the rotated files that are not yet in the history, lest a crash leave their last rows out."""
        changes = [self._changes.pop(0) for _ in range(len(self._changes))]
        rotated = [_record_of(each) for each in list(self._source.rotated)]
        record = _record_of(bookmark) | {
            "log": self._store.reference(self._path),
            "rotated": rotated,
            "header": self._header.hex(),
        }
        self._surroundings.outbox.post(changes, {self.asset.key: record})

    def _do_chores(self) -> None:
        started = time.monotonic()
        if not self._is_due or started < self._may_record_at:
            return
        self._is_due, listed = False, self._source.files_read()
        files = list(dict.fromkeys(filter(None, listed.values())))
        try:
            done = (
                record_log(self._store, self.asset, files, self._judge.options, self._progress)
                if files
                else None
            )
        except BaseException:
            self._is_due = True
            raise
        finally:
            self._may_record_at = time.monotonic() + REST_PER_WORK * (time.monotonic() - started)
        if done:
            live_readings.drop_placeholder(self._store, done.asset)
            self._source.forget(listed)
            self._readings_added += done.added
            self._problems = tuple(failure.error.message for failure in done.failures[:1])


def leading_point(asset: Asset) -> Point:
    """The one whose model and reading options serve the whole log: the first that has a model, or else the first."""
    return next((point for point in asset.points if point.model), asset.points[0])


def _record_of(bookmark: Bookmark) -> Record:
    return {"inode": bookmark.inode, "offset": bookmark.offset, "last_bytes": bookmark.last_bytes.hex()}


def _bookmark_from(record: Record) -> Bookmark:
    return Bookmark(record["inode"], record["offset"], bytes.fromhex(record["last_bytes"]))
