"""The live pipeline. Capture, inference, the instrument and the disk each have a thread, so none holds up another.

source -> capture -> inference -> readings, and the annunciator's alarms
             |            \\<-> the instrument (of a signal)
             \\-> archive -> clips and recordings (of a signal)
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.condition.alarm import Alarm, Mark
from engine.errors import InputError
from engine.live.annunciator import Annunciator
from engine.live.archive import Archive
from engine.live.capture import LogCapture, SignalCapture
from engine.live.causes import Kinship
from engine.live.clip_writer import ClipWriter
from engine.live.clips import path_for_rows, write_rows
from engine.live.equipment import DISK, Equipment
from engine.live.inference import Inference
from engine.live.log_judge import LogJudge
from engine.live.points_judge import PointsJudge
from engine.live.readings import Judge, Reading, position_of_place
from engine.live.signal_judge import SignalJudge
from engine.live.signs import model_text
from engine.live.sources import LogLines, LogSource, SignalBlock, SignalSource, Source
from engine.live.updates import Excerpt, Sign, Update
from engine.live.watch import MonitorState, Status, Watch
from engine.messages import Message
from engine.model.task import TaskKind
from engine.tasks.registry import get_task

STOP_WAIT_S = 2  # for each thread to end


def check_judges_a_log(watch: Watch) -> None:
    """Raises unless the watch has something to judge a log's rows by."""
    kind = get_task(watch.task_name).kind
    if watch.model is None and kind is not TaskKind.LOG and not (watch.limits or watch.asset):
        raise InputError(Message("Watching this log needs a model, or a limit on a column."))
    if kind is TaskKind.RECORDINGS:
        raise InputError(Message("A {task} model cannot watch a log.", task=watch.task_name))


class Monitor:
    """Carries out a `watch` on a `source`, from `start` until `stop`."""

    def __init__(self, source: Source, watch: Watch, equipment: Equipment | None = None) -> None:
        """Faults of the source and the disk go to the `equipment`, if several monitors share one."""
        self.source, self.watch = source, watch
        self.error: BaseException | None = None  # what ended the watch, if anything did
        self.archive: Archive | None = None  # only a signal has one
        kinship = Kinship.of(get_task(watch.task_name), is_one_asset=watch.asset is not None)
        self.annunciator = Annunciator(self._begin_alarm, watch.tell, kinship=kinship)
        self.equipment = equipment or Equipment(watch.tell)
        self.status = Status(partial(self.equipment.report, source.name, asset_key=watch.asset_key or ""))
        self._row_clips = ClipWriter(partial(self.equipment.report, DISK))
        self._instrument_thread = ThreadPoolExecutor(1, "navdiag-instrument")
        self._inference: Inference[SignalBlock] | Inference[LogLines] = (
            self._for_signal(source) if isinstance(source, SignalSource) else self._for_log(source)
        )
        self._capture_thread = self._thread_for(self._inference.capture.run)
        self._inference_thread = self._thread_for(partial(self._inference.run, self._between_deliveries))

    @property
    def state(self) -> MonitorState:
        return self.status.state

    @property
    def judge(self) -> Judge[SignalBlock] | Judge[LogLines]:
        return self._inference.judge

    @property
    def latest(self) -> Reading | None:
        """The model's newest reading, or None whenever it would not be current."""
        return self.status.latest

    @property
    def condition(self) -> Reading | None:
        """The newest reading of a span or of a device, or None whenever it would not be current."""
        return self.status.condition

    @property
    def skipped(self) -> int:
        """Windows and spans that there was no time for, or lines of a log that could not be read."""
        return self.judge.skipped

    @property
    def unreadable(self) -> str | None:
        """Why a log's rows go unjudged although they come, if they do."""
        return self.judge.unreadable if isinstance(self.judge, LogJudge) else None

    @property
    def overflows(self) -> int:
        """How often a device has dropped samples."""
        return self.source.overflows if isinstance(self.source, SignalSource) else 0

    @property
    def recording(self) -> bool:
        return self.archive is not None and self.archive.is_recording

    def start(self) -> None:
        self._capture_thread.start()
        self._inference_thread.start()

    def record_to(self, folder: Path | None) -> None:
        """Record a signal into `folder` from now on. With None, stop recording."""
        if self.archive:
            self.archive.record_to(folder)

    def wait(self, timeout_s: float | None = None) -> bool:
        """Whether the source has ended and all of it has been judged, after waiting so long for that."""
        self._inference_thread.join(timeout_s)
        return not self._inference_thread.is_alive()

    def stop(self) -> None:
        """Also finishes the clips and the recording. Alarms clear, but an asset's stay active for its next watch."""
        self.status.stopping.set()
        self._inference.capture.queue.put(None)
        for thread in (self._capture_thread, self._inference_thread):
            thread.join(STOP_WAIT_S)
        self.status.is_cut_off = True
        self._instrument_thread.shutdown(wait=False)
        if self.archive:
            self.archive.close()
        if self.watch.asset is None:
            self.annunciator.forget()
            self.equipment.release("")
        self.status.state, self.status.latest, self.status.condition = MonitorState.ENDED, None, None

    def _for_signal(self, source: SignalSource) -> Inference[SignalBlock]:
        watch, task = self.watch, get_task(self.watch.task_name)
        if task.kind is not TaskKind.RECORDINGS:
            raise InputError(Message("A {task} model cannot watch a signal.", task=task.name))
        judge: Judge[SignalBlock]
        if watch.points:
            judge = PointsJudge(source, watch.points, watch.turns, self._instrument_thread)
        else:
            context = source.context_with(watch.context)
            judge = SignalJudge(
                source, watch, context if context.given() else task.context(), self._instrument_thread
            )
        self.archive = Archive(source, partial(self.equipment.report, DISK))
        capture = SignalCapture(source, self.status, watch, self.archive)
        return Inference(capture, judge, self.status, watch, self.annunciator)

    def _for_log(self, source: LogSource) -> Inference[LogLines]:
        watch = self.watch
        check_judges_a_log(watch)
        return Inference(
            LogCapture(source, self.status), LogJudge(source, watch), self.status, watch, self.annunciator
        )

    def _thread_for(self, work: Callable[[], None]) -> threading.Thread:
        """An error on either thread ends both."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.error, self.status.latest, self.status.condition = error, None, None
                self.status.stopping.set()
            finally:
                self._inference.capture.queue.put(None)

        # Capture may sit in a read that nothing can interrupt, so it must not keep the process alive.
        return threading.Thread(target=guarded, daemon=True)

    def _begin_alarm(self, update: Update, _: Sign) -> Alarm:
        watch, moment, setup = self.watch, update.moment, self.watch.points.get(update.place)
        model = model_text(setup.model if setup and setup.model else watch.model)
        alarm = Alarm("", self.source.name, model, asset=watch.asset, asset_key=watch.asset_key)
        if watch.clips and update.excerpt:
            return self._with_rows(alarm, watch.clips, update.excerpt())
        if not (watch.clips and self.archive and moment.at and moment.position is not None):
            return alarm
        path, clip = self.archive.start_clip(watch.clips, moment.position, moment.at)
        assert isinstance(self.source, SignalSource)
        position = setup.channel if setup else position_of_place(self.source, update.place)
        return replace(alarm, clip=path, mark=Mark(clip.name_in_file(position or 0), clip.duration_s))

    def _with_rows(self, alarm: Alarm, folder: Path, excerpt: Excerpt) -> Alarm:
        path = path_for_rows(folder)
        self._row_clips.save(path, partial(write_rows, excerpt), len(excerpt.text))
        return replace(alarm, clip=path, mark=Mark(row=excerpt.row))

    def _between_deliveries(self) -> None:
        """While the source is interrupted, the rest of a clip may never come."""
        rows = Message("rows of {source}", source=self.source.name)
        self.equipment.report(rows, self.unreadable, self.watch.asset_key or "")
        self.equipment.review()
        if self._row_clips.claim_retry():
            self._row_clips.retry()
        if self.archive:
            self.archive.save_clips(unfinished_too=self.state is not MonitorState.RUNNING)
