"""A watch on a folder: each file that arrives is added to the history, and alarms come from the history's readings."""

import json
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.condition.alarm import Alarm
from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.calendar import position_of
from engine.live.annunciator import Annunciator
from engine.live.arrivals import Arrivals
from engine.live.causes import Kinship
from engine.live.readings import Place
from engine.live.signs import measured_sign, model_text
from engine.live.silent_devices import SilentDevices
from engine.live.standing import HOPS_A_FILE, HOPS_TO_CLEAR, StandingFindings
from engine.live.updates import Moment, Origin, Sign, Update
from engine.messages import Message, printable
from engine.model.task import TaskKind
from engine.progress import Cancelled
from engine.tasks.registry import get_task
from engine.watches import file_evidence
from engine.watches.following import shown_frames, view_of
from engine.watches.plans import AssetWatch
from engine.watches.running import RunningWatch, Surroundings
from engine.watches.views import PointDetail, Samples, WatchView, no_verdict
from engine.workspace.assets import kept_models, known_files, live_readings, queries, recording
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.belonging import folders_of
from engine.workspace.assets.views import PointSummary, Reading
from engine.workspace.records import key_of

GROWING_S = 10.0  # a table that grows without a pause is read so often
FILES_AT_ONCE = 20  # of a backlog, so that its alarms do not wait for its end
REMEMBERED_FAILURES = 1000


class FolderWatch(RunningWatch):
    """Its bookmark is the number of the last reading that the annunciator has heard, with the unreadable files."""

    chores_slower_by = 4

    def __init__(self, watch: AssetWatch, surroundings: Surroundings) -> None:
        super().__init__(watch, surroundings)
        asset, self._name = watch.asset, watch.plan.source_name
        self._has_tables = get_task(asset.task).kind is not TaskKind.RECORDINGS
        bookmark = surroundings.outbox.bookmark(asset.key) or {}
        self._heard_to: int = bookmark.get("reading", live_readings.newest_number(self._store))
        self._setup = setup_of_points(asset)
        self._unreadable: dict[str, str] = bookmark.get("unreadable", {})  # each one's stamp, by its path
        if bookmark.get("setup") != self._setup:  # other settings may make them readable
            self._unreadable = {}
        known = live_readings.stamps_of_files(self._store, asset) | self._unreadable
        self._arrivals = Arrivals(
            watched_folders(watch),
            are_tables=self._has_tables,
            is_known=lambda path: known.pop(self._store.reference(path), None) == known_files.stamp_of(path),
        )
        self._changes: list[Alarm] = []  # since the last bookmark
        self.annunciator = Annunciator(
            self._begin_alarm, self._tell, kinship=Kinship.of(get_task(asset.task), is_one_asset=True)
        )
        self._standing: dict[str, StandingFindings] = defaultdict(StandingFindings)  # by the point's name
        self._summaries: dict[str, PointSummary] = {}  # likewise
        self._latest_numbers: dict[str, int] = {}  # of the readings, likewise
        self._waiting: list[Path] = []
        self._hearing: Reading | None = None
        self._fault: str | None = None  # of the folder
        self._last_failure: str | None = None  # of the newest file
        self._is_outdated = True  # the summaries, since the asset has changed
        self._silence = SilentDevices()  # of the points, on the clock of their readings
        self._growing_since: dict[Path, float] = {}  # of the tables that have not settled

    def stop(self) -> None:
        self._progress.cancel()
        super().stop()

    def clear_alarms(self) -> None:
        self.annunciator.forget()
        self._surroundings.outbox.post(self._changes)

    def view(self) -> WatchView:
        points = tuple(view_of(name, summary.latest) for name, summary in self._summaries.items())
        trouble = None
        if self._fault:
            trouble = no_verdict(
                Message("No new files"),
                Message("{fault}.", fault=self._fault),
                Message("Check the logger, and the folder."),
            )
        elif self._last_failure:
            trouble = no_verdict(Message("File not judged"), self._last_failure)
        return WatchView(self.asset.key, points, trouble, (), self._readings_added)

    def detail(self, point: str, known_revision: str) -> PointDetail | None:
        summary, number = self._summaries.get(point), self._latest_numbers.get(point)
        if (
            revision := f"{point} {number} {summary and summary.latest and summary.latest.condition.keys}"
        ) == known_revision:
            return None
        if summary is None or number is None:
            return PointDetail(revision, None)
        return PointDetail(revision, summary.latest, file_evidence.figures(self._store, number))

    def samples(self, point: str, origin: str, since_frame: int) -> Samples | None:
        """The end of the point's latest file."""
        number = self._latest_numbers.get(point)
        if number is None or self._has_tables:
            return None
        if origin == str(number):
            return Samples(origin, 0, since_frame, np.empty(0))
        with suppress(InputError):
            source = queries.reading(self._store, number).source
            assert isinstance(source, Example)
            signal = source.for_one_channel(joins_iq=get_task(self.asset.task).takes_complex).open()
            start = max(signal.start, signal.stop - shown_frames(signal.sample_rate_hz))
            values = signal.channel.read(start, signal.stop)
            return Samples(str(number), signal.sample_rate_hz, len(values), values, signal.channel.centre_hz)
        return Samples(str(number), 0, 0, np.empty(0))

    def _will_report(self, origin: Origin, place: str) -> bool:
        return origin in (Origin.HISTORY, Origin.PACE) and place in {
            point.name for point in self.asset.points
        }

    def _begin(self) -> None:
        """What the latest readings show stands, also if they are from before the watch."""
        self._sum_up()
        for number in sorted(self._latest_numbers.values()):
            if number <= self._heard_to:
                self._hear(queries.reading(self._store, number))
        self._post()

    def follow(self, watch: AssetWatch) -> None:
        super().follow(watch)
        self._is_outdated = True
        self.annunciator.forget(lambda origin, place: not self._will_report(Origin(origin), place))

    def _do_chores(self) -> None:
        if not self._stopping.is_set():
            self._look()
            self._record(self._waiting[:FILES_AT_ONCE])
        numbers = live_readings.numbers_after(self._store, self.asset, self._heard_to)
        if numbers or self._is_outdated:
            self._sum_up()
        for number in numbers:
            self._hear(reading := queries.reading(self._store, number))
            self._surroundings.on_condition(reading.point.name, reading.assessment)
        if numbers:
            self._hear_silences(reading)
            self._heard_to, self._readings_added = max(numbers), self._readings_added + len(numbers)
            self._post()

    def _look(self) -> None:
        paths, self._fault = self._arrivals.look()
        self._waiting += [
            path for path in (*paths, *self._growing_tables()) if path not in self._waiting[:FILES_AT_ONCE]
        ]
        self._surroundings.equipment.report(self._name, self._fault, self.asset.key)

    def _growing_tables(self) -> list[Path]:
        """Those that are due. They would never settle, and their later rows only supersede their last period."""
        now, settling = time.monotonic(), self._arrivals.settling if self._has_tables else []
        since = {path: self._growing_since.get(path, now) for path in settling}
        due = [path for path, since_s in since.items() if now - since_s > GROWING_S]
        self._growing_since = since | dict.fromkeys(due, now)
        return due

    def _record(self, paths: list[Path]) -> None:
        if not paths:
            return
        try:
            done = recording.record_arrivals(self._store, self.asset, paths, self._progress)
        except Cancelled:
            return
        del self._waiting[: len(paths)]
        self.watch = replace(self.watch, asset=live_readings.drop_placeholder(self._store, done.asset))
        failed = {failure.source.path: failure.error.about(failure.source.path) for failure in done.failures}
        name = Message("files in {folder}", folder=self._name)
        for path in paths:
            if error := failed.get(path):
                self._unreadable[self._store.reference(path)] = known_files.stamp_of(path)
                self._last_failure = Message("A file could not be judged. {problem}", problem=error.message)
            elif done.added:
                self._last_failure = None
            self._surroundings.equipment.report(name, self._last_failure, self.asset.key)
        self._unreadable = dict(list(self._unreadable.items())[-REMEMBERED_FAILURES:])
        self._post()

    def _sum_up(self) -> None:
        self._is_outdated = False
        summary = queries.summary(self._store, self.asset)
        by_name = {each.point.name: each for each in summary.points}
        self._summaries = {point.name: by_name[point.name] for point in summary.asset.points}
        self._latest_numbers = live_readings.latest_numbers(self._store, summary.asset)

    def _hear(self, reading: Reading) -> None:
        row, name, self._hearing = reading.assessment, reading.point.name, reading
        assert row.recorded_at
        self._silence.came(name, position_of(row.recorded_at))
        hops = HOPS_TO_CLEAR if self._has_tables else HOPS_A_FILE  # a period of a log holds many rows
        standing = self._standing[name].hear(row.condition, hops)
        signs = tuple(measured_sign(finding, Place(), is_seen=is_seen) for finding, is_seen in standing)
        moment = Moment(position_of(row.recorded_at), row.recorded_at)
        self.annunciator.hear(Update(Origin.HISTORY, name, moment, signs, row))

    def _hear_silences(self, latest: Reading) -> None:
        """The files of one sensor may stop while those of the others go on."""
        assert latest.assessment.recorded_at
        now = Moment(position_of(latest.assessment.recorded_at), latest.assessment.recorded_at)
        for name in self._standing.keys() & self._summaries.keys():
            finding = self._silence.finding_on(name, now.time_s)
            self.annunciator.hear(
                Update(Origin.PACE, name, now, (measured_sign(finding, Place()),) if finding else ())
            )

    def _begin_alarm(self, update: Update, sign: Sign) -> Alarm:
        if update.origin is Origin.PACE:
            return Alarm("", self._name, model_text(None), asset=self.watch.title, asset_key=self.asset.key)
        reading, asset = self._hearing, self.asset
        assert reading
        model = kept_models.load(self._store, asset.task, reading.point.model)
        clip, mark = file_evidence.clip_of(reading, sign.finding, model, self._surroundings.clips)
        source = printable(str(reading.source.path))
        return Alarm(
            "", source, model_text(model), clip, asset=self.watch.title, asset_key=asset.key, mark=mark
        )

    def _tell(self, alarm: Alarm, is_news: bool) -> None:
        self._changes.append(alarm)
        if is_news:
            self._surroundings.on_alarm(alarm)

    def _post(self) -> None:
        changes, self._changes = self._changes, []
        bookmark = {"reading": self._heard_to, "unreadable": dict(self._unreadable), "setup": self._setup}
        self._surroundings.outbox.post(changes, {self.asset.key: bookmark})


def setup_of_points(asset: Asset) -> str:
    """Changes with how the asset's files are read, and not when a point is added that is like the others."""
    return key_of(
        sorted(
            {json.dumps([each.options.given(), each.context.given(), each.model]) for each in asset.points}
        )
    )


def watched_folders(watch: AssetWatch) -> list[Path]:
    asset = watch.asset
    if watch.plan.path:
        return [watch.plan.path]
    return [*folders_of(asset), *asset.shared_folders] or [manifest.parent for manifest in asset.manifests]
