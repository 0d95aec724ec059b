"""The live pipeline. Capture, the disk and inference each have a thread, so that none can hold up another."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from engine.core.settings import Settings
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.live.alarms import SILENCE, Alarm, RateLimit
from engine.live.log_judge import LogJudge
from engine.live.readings import Judged, Reading
from engine.live.recorder import Recorder, Ring, stamped, write_wav
from engine.live.signal_judge import SignalJudge
from engine.live.sources import Source, SourceLost
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.tasks.registry import get_task

BEFORE_S, AFTER_S = 10, 5  # of an alarm, in its clip
LONGEST_LAG_S, RETRY_S, SILENT_S = 2.0, 1.0, 3.0
# A source that can wait runs at most this far ahead of inference, in blocks of this length. The ring holds a
# clip and that lead, so that a clip's samples are still there when its alarm is raised.
LEAD_BLOCKS, LEAD_BLOCK_S = 4, 0.5
RING_S = BEFORE_S + AFTER_S + 5
WAITING, RUNNING, STALLED, LOST, ENDED = "waiting", "running", "stalled", "lost", "ended"


@dataclass
class Watch:
    """What to do with a source. `on_reading` and `on_alarm` are called on the monitor's threads."""

    model: Model | None = None
    channel: int | None = None  # None for all that hold the model's kind of signal
    context: Settings = field(default_factory=Settings)
    options: ImportOptions = field(default_factory=ImportOptions)
    lowest_rate: float | None = None
    clips: Path | None = None
    on_reading: Callable[[Reading], None] = lambda reading: None
    on_alarm: Callable[[Alarm], None] = lambda alarm: None


class Monitor:
    def __init__(self, source: Source, watch: Watch) -> None:
        self.source, self.watch = source, watch
        self.state = WAITING
        self.latest: Reading | None = None  # None whenever it would not be current
        self.delay_s = 0.0  # from the arrival of a window's last sample to its verdict
        self.error: BaseException | None = None
        self.ring = Ring(round(RING_S * source.sample_rate_hz), max(1, len(source.channels)))
        self.rate_limit = RateLimit(watch.lowest_rate)
        self._judge = _judge_for(source, watch, self.rate_limit)
        self._has_ended = False  # whether the source itself did
        self._recorder: Recorder | None = None
        self._clips: list[tuple[int, Path]] = []
        self._inbox: SimpleQueue[tuple[Any, int, float] | None] = SimpleQueue()
        self._stopping, self._heard, self._sounded = threading.Event(), time.monotonic(), 0
        self._disk = ThreadPoolExecutor(1, "navdiag-disk")
        # Capture may sit in a read that nothing can interrupt, so it must not keep the process alive.
        self._threads = [
            threading.Thread(target=self._guarded, args=(work,), daemon=True)
            for work in (self._capture, self._infer)
        ]

    @property
    def skipped(self) -> int:
        """Windows that inference had no time for, or lines of a log that could not be read."""
        return self._judge.skipped if self._judge else 0

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def record_to(self, folder: Path | None) -> None:
        earlier = self._recorder
        self._recorder = Recorder(folder, self.source.sample_rate_hz) if folder else None
        if earlier:
            self._disk.submit(earlier.close)

    @property
    def recording(self) -> bool:
        return self._recorder is not None

    def wait(self, timeout_s: float | None = None) -> bool:
        """Whether the source has ended and all of it has been judged."""
        self._threads[1].join(timeout_s)
        return not self._threads[1].is_alive()

    def stop(self) -> None:
        """Finishes the clips and the recording."""
        self._stopping.set()
        self._inbox.put(None)
        for thread in self._threads:
            thread.join(2)
        self._save_clips(everything=True)
        self.record_to(None)
        self._disk.shutdown()
        self.state, self.latest = ENDED, None

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            self.error, self.latest = error, None
            self._stopping.set()
        finally:
            self._inbox.put(None)

    def _capture(self) -> None:
        while not self._stopping.is_set():
            try:
                self.source.open()
                opened = time.monotonic()
                while not self._stopping.is_set():
                    if (arrived := self.source.read()) is not None:
                        for block in self._in_blocks(arrived):
                            self._take(block)
                    elif (
                        not self.source.patient
                        and time.monotonic() - max(opened, self._heard) > 2 * self.source.stall_s
                    ):
                        raise SourceLost("it sends nothing")
            except SourceLost as loss:
                self._fall_to(LOST, f"The source is lost: {loss}")
            except EOFError:
                self._has_ended = True
                return
            finally:
                self.source.close()
            self._stopping.wait(RETRY_S)

    def _in_blocks(self, arrived: Any) -> list[Any]:
        if not (self.source.patient and self.source.sample_rate_hz and self.watch.clips):
            return [arrived]
        frames = max(1, round(LEAD_BLOCK_S * self.source.sample_rate_hz))
        return np.split(arrived, range(frames, len(arrived), frames))

    def _take(self, arrived: Any) -> None:
        first = self.ring.end
        if self.source.sample_rate_hz:
            if self.state in (LOST, STALLED):  # nothing may span the gap: not a window, and not a segment
                self.record_to(self._recorder.folder if self._recorder else None)
                self.ring.write(np.zeros((1, arrived.shape[1]), np.float32))
                first += 1
            self.ring.write(arrived)
            if self._recorder:
                self._disk.submit(self._record, self._recorder, arrived)
            self._listen_for_silence(arrived[:, self.watch.channel or 0])
        self.state, self._heard = RUNNING, time.monotonic()
        self._inbox.put((arrived, first, self._heard))
        while self.source.patient and self._inbox.qsize() > LEAD_BLOCKS and not self._stopping.wait(0.002):
            self._heard = time.monotonic()

    def _listen_for_silence(self, samples: np.ndarray) -> None:
        """Without a model, nothing else would notice."""
        quiet = self.ring.end - len(samples) - self._sounded
        if len(samples) and (samples != samples[0]).any():
            self._sounded = self.ring.end
        elif not self._judge and quiet < SILENT_S * self.source.sample_rate_hz <= quiet + len(samples):
            self._raise(SILENCE)

    def _infer(self) -> None:
        while not self._stopping.is_set():
            self._save_clips()
            try:
                item = self._inbox.get(timeout=0.1)
            except Empty:
                if self.state != LOST and time.monotonic() - self._heard > self.source.stall_s:
                    self._fall_to(STALLED, f"The source has stalled: nothing for {self.source.stall_s:g} s")
                continue
            if item is None:
                break
            arrived, first, heard = item
            if self._judge and (self.source.patient or time.monotonic() - heard < LONGEST_LAG_S):
                judged = self._judge.push(arrived, first)
                if judged.readings:
                    self.delay_s = time.monotonic() - heard
                self._pass_on(judged, first + len(arrived))
            else:
                self.latest = None
        if self._judge:
            self._pass_on(
                self._judge.finish(source_has_ended=self._has_ended and not self._stopping.is_set()),
                self.ring.end,
            )

    def _pass_on(self, judged: Judged, frame: int) -> None:
        for reading in judged.readings:
            self.latest = reading if self.state == RUNNING else None
            self.watch.on_reading(reading)
        for text in judged.alarms:
            self._raise(text, frame)

    def _fall_to(self, state: str, text: str) -> None:
        was, self.state, self.latest = self.state, state, None
        if was not in (STALLED, LOST):
            self._raise(text)

    def _raise(self, text: str, frame: int | None = None) -> None:
        clip, model = None, self.watch.model
        if self.watch.clips and self.source.sample_rate_hz and self.ring.end:
            clip = stamped(self.watch.clips, "_alarm")
            self._clips.append((self.ring.end if frame is None else frame, clip))
        described = f"{model.task} {model.description} [{model.fingerprint[:8]}]" if model else "none"
        self.watch.on_alarm(Alarm(text, self.source.name, described, clip))

    def _save_clips(self, everything: bool = False) -> None:
        rate_hz = self.source.sample_rate_hz
        while self._clips and (
            everything or self.state != RUNNING or self.ring.end >= self._clips[0][0] + AFTER_S * rate_hz
        ):
            frame, path = self._clips.pop(0)
            samples = self.ring.read(frame - round(BEFORE_S * rate_hz), frame + round(AFTER_S * rate_hz))
            self._disk.submit(self._write_clip, path, samples)

    def _write_clip(self, path: Path, samples: np.ndarray) -> None:
        try:
            if not len(samples):
                raise InputError(f"{path}: its samples were no longer in memory.")
            write_wav(path, samples, self.source.sample_rate_hz)
        except InputError as error:
            self.watch.on_alarm(Alarm(f"A clip was lost: {error}", self.source.name, "none"))

    def _record(self, recorder: Recorder, block: np.ndarray) -> None:
        try:
            recorder.write(block)
        except (OSError, InputError) as error:
            recorder.close()
            if recorder is self._recorder:
                self._recorder = None
                self.watch.on_alarm(Alarm(f"Recording has stopped: {error}", self.source.name, "none"))


def _judge_for(source: Source, watch: Watch, rate_limit: RateLimit) -> SignalJudge | LogJudge | None:
    if watch.model is None:
        if not source.sample_rate_hz:
            raise InputError("Watching a log needs a model. Open one first.")
        return None
    if (get_task(watch.model.task).kind is TaskKind.RECORDINGS) != bool(source.sample_rate_hz):
        raise InputError(
            f"A {watch.model.task} model cannot watch {'a signal' if source.sample_rate_hz else 'a log'}."
        )
    return (
        SignalJudge(watch.model, source, watch.context, watch.channel)
        if source.sample_rate_hz
        else LogJudge(watch.model, source, watch.options, rate_limit)
    )
