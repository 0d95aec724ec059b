"""The live pipeline. Capture, inference, the instrument and the disk each have a thread, so none holds up another.

source -> capture -> inference -> readings and alarms
             |            \\<-> the instrument (of a signal)
             \\-> archive -> clips and recordings (of a signal)
"""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from engine.condition.alarm import Alarm
from engine.errors import InputError
from engine.live.alarms import NO_MODEL, RateLimit, model_text
from engine.live.archive import Archive
from engine.live.capture import LogCapture, SignalCapture
from engine.live.inference import Inference
from engine.live.log_judge import LogJudge
from engine.live.readings import Reading
from engine.live.signal_judge import SignalJudge
from engine.live.sources import LogLines, LogSource, SignalBlock, SignalSource, Source
from engine.live.watch import MonitorState, Status, Watch
from engine.messages import Message
from engine.model.task import TaskKind
from engine.tasks.registry import get_task

STOP_WAIT_S = 2  # for each thread to end


class Monitor:
    """Carries out a `watch` on a `source`, from `start` until `stop`."""

    def __init__(self, source: Source, watch: Watch) -> None:
        self.source, self.watch = source, watch
        self.rate_limit = RateLimit(watch.lowest_rate)
        self.error: BaseException | None = None  # what ended the watch, if anything did
        self.archive: Archive | None = None  # only a signal has one
        self._status = Status(self._raise_alarm)
        self._inference: Inference[SignalBlock] | Inference[LogLines] = (
            self._for_signal(source) if isinstance(source, SignalSource) else self._for_log(source)
        )
        self._capture_thread = self._thread_for(self._inference.capture.run)
        self._inference_thread = self._thread_for(partial(self._inference.run, self._save_clips))

    @property
    def state(self) -> MonitorState:
        return self._status.state

    @property
    def latest(self) -> Reading | None:
        """The model's newest reading, or None whenever it would not be current."""
        return self._status.latest

    @property
    def condition(self) -> Reading | None:
        """The instrument's newest reading of a signal, or None whenever it would not be current."""
        return self._status.condition

    @property
    def delay_s(self) -> float:
        """From the arrival of the newest window's last sample to its verdict."""
        return self._status.delay_s

    @property
    def skipped(self) -> int:
        """Windows and spans that there was no time for, or lines of a log that could not be read."""
        return self._inference.judge.skipped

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
        """Also finishes the clips and the recording."""
        self._status.stopping.set()
        self._inference.capture.queue.put(None)
        for thread in (self._capture_thread, self._inference_thread):
            thread.join(STOP_WAIT_S)
        if self.archive:
            self.archive.close()
        self._status.state, self._status.latest, self._status.condition = MonitorState.ENDED, None, None

    def _for_signal(self, source: SignalSource) -> Inference[SignalBlock]:
        watch = self.watch
        task = get_task(watch.task_name)
        if task.kind is not TaskKind.RECORDINGS:
            raise InputError(Message("A {task} model cannot watch a signal.", task=task.name))
        stated = source.stated_context
        context = stated.changed(**watch.context.given()) if stated.given() else watch.context
        judge = SignalJudge(source, watch, context if context.given() else task.context())
        self.archive = Archive(source.sample_rate_hz, len(source.channels), self._report_disk_failure)
        capture = SignalCapture(source, self._status, watch, self.archive)
        return Inference(capture, judge, self._status, watch, self._raise_alarm)

    def _for_log(self, source: LogSource) -> Inference[LogLines]:
        model = self.watch.model
        if model is None:
            raise InputError(Message("Watching a log needs a model. Open one first."))
        if get_task(model.task).kind is TaskKind.RECORDINGS:
            raise InputError(Message("A {task} model cannot watch a log.", task=model.task))
        judge = LogJudge(model, source, self.watch.options, self.rate_limit)
        return Inference(LogCapture(source, self._status), judge, self._status, self.watch, self._raise_alarm)

    def _thread_for(self, work: Callable[[], None]) -> threading.Thread:
        """An error on either thread ends both."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.error, self._status.latest, self._status.condition = error, None, None
                self._status.stopping.set()
            finally:
                self._inference.capture.queue.put(None)

        # Capture may sit in a read that nothing can interrupt, so it must not keep the process alive.
        return threading.Thread(target=guarded, daemon=True)

    def _raise_alarm(self, text: str, frame: int | None = None) -> None:
        clip = self.archive.start_clip(self.watch.clips, frame) if self.archive and self.watch.clips else None
        self.watch.on_alarm(Alarm(text, self.source.name, model_text(self.watch.model), clip))

    def _report_disk_failure(self, text: str) -> None:
        self.watch.on_alarm(Alarm(text, self.source.name, NO_MODEL))

    def _save_clips(self) -> None:
        """While the source is interrupted, the rest of a clip may never come."""
        if self.archive:
            self.archive.save_clips(unfinished_too=self.state is not MonitorState.RUNNING)
