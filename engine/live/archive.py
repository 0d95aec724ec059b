"""What is kept of a live signal: its last seconds in memory, a clip of each alarm, and a recording if asked for."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.live.clip_writer import ClipWriter
from engine.live.clips import Clip
from engine.live.recorder import Recorder
from engine.live.ring import Ring
from engine.live.sources import SignalSource
from engine.messages import Message

BEFORE_S = 10  # of an alarm, in its clip
AFTER_S = 5
MOST_UNWRITTEN_BYTES = 1 << 28  # of a recording, while the disk hangs
SPARE_S = 5  # in the ring beyond one clip, for the lead that capture has over inference


@dataclass(frozen=True)
class _PendingClip:
    path: Path
    so_far: Clip
    rest: range  # the frames that are yet to come


class Archive:
    """Files are written on a thread of its own, so a slow disk holds up nothing.

    `on_disk` is told what is lost, and is given None when a file has been written.
    """

    def __init__(self, source: SignalSource, on_disk: Callable[[str | None], None]) -> None:
        self._source, self._rate_hz, self._on_disk = source, source.sample_rate_hz, on_disk
        self.ring = Ring(
            round((BEFORE_S + AFTER_S + SPARE_S) * self._rate_hz), len(source.channels), source.pairs
        )
        self._recorder: Recorder | None = None
        self._queued_bytes = self._written_bytes = 0  # ever; each is counted by one thread
        self._pending: deque[_PendingClip] = deque()
        self._clip_writer = ClipWriter(on_disk)
        self._disk = ThreadPoolExecutor(1, "navdiag-disk")

    @property
    def is_recording(self) -> bool:
        return self._recorder is not None

    def record_to(self, folder: Path | None) -> None:
        """Record into a new file in `folder` from now on. With None, stop recording."""
        earlier = self._recorder
        self._recorder = Recorder(folder, self._rate_hz, self._source.pairs) if folder else None
        if earlier:
            self._disk.submit(earlier.close)

    def write(self, samples: np.ndarray) -> None:
        """Take in the next samples (frames, channels)."""
        self.ring.write(samples)
        if recorder := self._recorder:
            self._queued_bytes += samples.nbytes
            self._disk.submit(self._record, recorder, samples)
            if self._queued_bytes - self._written_bytes > MOST_UNWRITTEN_BYTES and not self._source.can_wait:
                self.record_to(None)
                self._on_disk(
                    Message("Recording has stopped: {reason}", reason=Message("the disk is too slow"))
                )

    def mark_gap(self) -> None:
        """Samples were lost. Start a new file of the recording, and skip a frame so that no window spans the gap."""
        if recorder := self._recorder:
            self.record_to(recorder.folder)
        self.ring.write(np.zeros((1, len(self._source.channels)), np.float32))

    def start_clip(self, folder: Path, frame: int, at: datetime) -> tuple[Path, Clip]:
        """The clip of an alarm at this frame and time, so far. That is written at once, lest a crash lose it."""
        before = self.ring.read(frame - round(BEFORE_S * self._rate_hz), frame)
        clip = Clip.of(self._source, before, at - timedelta(seconds=len(before) / self._rate_hz))
        path, after = clip.path_in(folder, "_alarm"), min(round(AFTER_S * self._rate_hz), self.ring.size // 2)
        self._pending.append(_PendingClip(path, clip, range(frame, frame + after)))
        self._disk.submit(self._write_clip, path, clip)
        return path, clip

    def save_clips(self, *, unfinished_too: bool) -> None:
        """Write the clips whose last samples have arrived, and those that the disk has refused."""
        if self._clip_writer.claim_retry():
            self._disk.submit(self._clip_writer.retry)
        while self._pending and (unfinished_too or self.ring.end >= self._pending[0].rest.stop):
            pending = self._pending.popleft()
            if self.ring.end - self.ring.size <= pending.rest.start:  # else they would not join up
                self._disk.submit(
                    self._finish_clip, pending, self.ring.read(pending.rest.start, pending.rest.stop)
                )

    def close(self) -> None:
        """Finish the clips and the recording, and wait for the disk."""
        self.save_clips(unfinished_too=True)
        self.record_to(None)
        self._disk.submit(self._clip_writer.retry)
        self._disk.shutdown()

    def _finish_clip(self, pending: _PendingClip, rest: np.ndarray) -> None:
        samples = np.concatenate([pending.so_far.samples, rest])
        self._write_clip(pending.path, replace(pending.so_far, samples=samples))

    def _write_clip(self, path: Path, clip: Clip) -> None:
        if len(clip.samples):
            self._clip_writer.save(path, clip.write, clip.samples.nbytes)
            return
        error = InputError(Message("Its samples were no longer in memory."), path)
        self._on_disk(Message("A clip was lost: {reason}", reason=error.message))

    def _record(self, recorder: Recorder, samples: np.ndarray) -> None:
        self._written_bytes += samples.nbytes
        try:
            recorder.write(samples)
        except (OSError, InputError) as error:
            recorder.close()
            if recorder is self._recorder:
                self._recorder = None
                reason = error.message if isinstance(error, InputError) else str(error)
                self._on_disk(Message("Recording has stopped: {reason}", reason=reason))
