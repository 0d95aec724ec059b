"""Watching a folder with no window: each file that arrives is judged once, also if it came while nobody watched."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from engine.condition.alarm import Alarm
from engine.errors import InputError
from engine.live.arrivals import Arrivals
from engine.live.equipment import Equipment
from engine.live.folder_alarms import FolderAlarms
from engine.live.readings import Reading
from engine.live.updates import Update
from engine.live.watch import Watch
from engine.messages import Message, printable
from engine.model.task import TaskKind
from engine.tasks.registry import get_task
from engine.workspace.judged_files import JudgedFile, JudgedFiles

POLL_S = 0.5  # between looks at the folder
FORGET_EVERY_S = 3600.0  # between looks for judged files that have been deleted


class FolderMonitor:
    """Each file is judged by itself, as `monitor` judges one with `fast`. Only the alarms span files.

    Args:
        folder: Where the files arrive.
        watch: The model or the task, and the callbacks for the whole folder.
        judged: What is remembered of earlier runs.
        judge: Reads a file to its end under a watch. Raises `InputError` if it cannot.
        on_note: Is called with what else the user should know.
    """

    def __init__(
        self,
        folder: Path,
        watch: Watch,
        judged: JudgedFiles,
        judge: Callable[[Path, Watch], None],
        on_note: Callable[[str], None],
    ) -> None:
        self.refused = 0  # files that could not be judged
        self._folder, self._watch, self._judged, self._judge = folder, watch, judged, judge
        self._on_note, self._name = on_note, printable(str(folder))
        task = get_task(watch.task_name)
        self._are_logs = task.kind is not TaskKind.RECORDINGS
        self._arrivals = Arrivals([folder], are_tables=self._are_logs, is_known=judged.has)
        self._queue: deque[Path] = deque()
        self._changed: dict[str, Alarm] = {}  # since they were last passed on, by key
        self._news: set[str] = set()  # the keys of those that were raised or got worse
        self._alarms = FolderAlarms(folder, task, watch.model, self._note_change)
        self._equipment = Equipment(self._note_change)
        self._forget_at_s = 0.0
        self._is_save_failing = False

    def run(self, *, only_what_waits: bool) -> None:
        """Until `KeyboardInterrupt` or, with `only_what_waits`, until the files that are there are judged."""
        resumed, quiet = self._judged.active_alarms()
        self._alarms.resume(resumed, quiet)
        self._changed |= {alarm.key: alarm for alarm in resumed}  # so that the log has them as active again
        try:
            if only_what_waits:
                self._judge_what_waits()
            else:
                while True:
                    self._step()
        finally:
            self._equipment.release("")
            self._pass_on_and_save()

    def _judge_what_waits(self) -> None:
        """A file that is still being written when the others are done is left for the next run."""
        while self._step():
            if not (self._queue or self._arrivals.has_backlog):
                break
        else:
            raise InputError(Message("The folder is missing or cannot be read."), self._folder)
        for path in (*self._arrivals.settling, *self._arrivals.unfinished):
            self._on_note(Message("{path} is not whole yet, and is left for the next run.", path=path))

    def _step(self) -> bool:
        """Look at the folder, and judge files for a while or else wait. Returns whether the folder is there."""
        next_look_s = time.monotonic() + POLL_S
        is_there = self._look()
        while is_there and self._queue and time.monotonic() < next_look_s and self._take(self._queue[0]):
            self._queue.popleft()
            self._pass_on_and_save()
        if is_there and not (self._queue or self._arrivals.settling) and time.monotonic() > self._forget_at_s:
            self._judged.forget_deleted()
            self._forget_at_s = time.monotonic() + FORGET_EVERY_S
        self._pass_on_and_save()
        time.sleep(max(0.0, next_look_s - time.monotonic()))
        return is_there

    def _look(self) -> bool:
        paths, fault = self._arrivals.look()
        self._queue += paths
        self._equipment.report(self._name, fault)
        self._equipment.review()
        return not self._arrivals.is_lost

    def _take(self, path: Path) -> bool:
        """Deal with one file. Returns False if that must wait, because the folder has gone."""
        try:
            file = JudgedFile.of(path, is_log=self._are_logs)
            if earlier := self._judged.same_as(path, file):
                self._judged.add(path, replace(file, rows=earlier.rows))
            else:
                self._judge_and_remember(path, file)
        except OSError:
            if not self._folder.is_dir():
                return False
            self._on_note(Message("{path} was removed before it could be judged.", path=path))
        return True

    def _judge_and_remember(self, path: Path, file: JudgedFile) -> None:
        """Of a log that has grown, only the new rows are passed on."""
        rows = rows_before = self._judged.rows_before(path, file)
        updates: list[Update] = []

        def is_new(row: int | None) -> bool:
            nonlocal rows
            if not self._are_logs or row is None:
                return True
            rows = max(rows, row)
            return row > rows_before

        def pass_on(reading: Reading) -> None:
            if is_new(reading.columns.get("row")):
                self._watch.on_reading(reading)

        def keep(update: Update) -> None:
            if is_new(update.moment.position):
                updates.append(update)

        try:
            self._judge(
                path, replace(self._watch, on_reading=pass_on, on_update=keep, on_alarm=lambda alarm: None)
            )
        except InputError as error:
            path.stat()  # raises if it has gone, which is no fault of the file's
            if file.is_unchanged(path):  # else it will come again
                self._refuse(path, file, error)
            return
        self._alarms.hear(path, updates)
        self._equipment.report(self._unreadable, None)
        self._judged.add(path, replace(file, rows=rows))

    @property
    def _unreadable(self) -> str:
        """The name under which files that cannot be read are reported. A run of them is one alarm."""
        return f"{self._name}/*"

    def _refuse(self, path: Path, file: JudgedFile, error: InputError) -> None:
        self.refused += 1
        self._on_note(str(error.about(path)))
        text = Message("A file could not be judged. {reason}", reason=error.about(path).message)
        self._equipment.report(self._unreadable, text)
        self._judged.add(path, replace(file, refused_with=self._judged.options))

    def _note_change(self, alarm: Alarm, is_news: bool) -> None:
        self._changed[alarm.key] = alarm
        if is_news:
            self._news.add(alarm.key)

    def _pass_on_and_save(self) -> None:
        """In that order, so that a kill between the two repeats a file, and never loses its alarm."""
        changed, news, self._changed, self._news = list(self._changed.values()), self._news, {}, set()
        for alarm in changed:
            if alarm.key in news:
                self._watch.on_alarm(alarm)
        try:
            self._judged.save(changed, self._alarms.active, self._alarms.quiet)
            self._is_save_failing = False
        except InputError as error:  # a full disk must not end the watch
            if not self._is_save_failing:
                self._on_note(
                    Message("Alarms and judged files are not saved. {reason}", reason=error.message)
                )
            self._is_save_failing = True
