"""What is kept of a live signal: its last seconds in memory, a clip of each alarm, and a recording if asked for."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.live.recorder import Recorder, stamped, write_wav
from engine.live.ring import Ring
from engine.messages import Message

BEFORE_S = 10  # of an alarm, in its clip
AFTER_S = 5
SPARE_S = 5  # in the ring beyond one clip, for the lead that capture has over inference


@dataclass(frozen=True)
class _PendingClip:
    frame: int  # of its alarm
    path: Path


class Archive:
    """Files are written on a thread of its own, so a slow disk holds up nothing. `on_failure` is told what is lost."""

    def __init__(self, sample_rate_hz: float, channels: int, on_failure: Callable[[str], None]) -> None:
        self.ring = Ring(round((BEFORE_S + AFTER_S + SPARE_S) * sample_rate_hz), channels)
        self._rate_hz, self._channels, self._on_failure = sample_rate_hz, channels, on_failure
        self._recorder: Recorder | None = None
        self._pending: deque[_PendingClip] = deque()
        self._disk = ThreadPoolExecutor(1, "navdiag-disk")

    @property
    def is_recording(self) -> bool:
        return self._recorder is not None

    def record_to(self, folder: Path | None) -> None:
        """Record into a new file in `folder` from now on. With None, stop recording."""
        earlier = self._recorder
        self._recorder = Recorder(folder, self._rate_hz) if folder else None
        if earlier:
            self._disk.submit(earlier.close)

    def write(self, samples: np.ndarray) -> None:
        """Take in the next samples (frames, channels)."""
        self.ring.write(samples)
        if recorder := self._recorder:
            self._disk.submit(self._record, recorder, samples)

    def mark_gap(self) -> None:
        """Samples were lost. Start a new file of the recording, and skip a frame so that no window spans the gap."""
        if recorder := self._recorder:
            self.record_to(recorder.folder)
        self.ring.write(np.zeros((1, self._channels), np.float32))

    def start_clip(self, folder: Path, frame: int | None) -> Path | None:
        """Where the clip of an alarm at `frame` (None for the newest) will be. None before the first sample."""
        if not self.ring.end:
            return None
        path = stamped(folder, "_alarm")
        self._pending.append(_PendingClip(self.ring.end if frame is None else frame, path))
        return path

    def save_clips(self, *, unfinished_too: bool) -> None:
        """Write the clips whose last samples have arrived."""
        before, after = round(BEFORE_S * self._rate_hz), round(AFTER_S * self._rate_hz)
        while self._pending and (unfinished_too or self.ring.end >= self._pending[0].frame + after):
            clip = self._pending.popleft()
            self._disk.submit(
                self._write_clip, clip.path, self.ring.read(clip.frame - before, clip.frame + after)
            )

    def close(self) -> None:
        """Finish the clips and the recording, and wait for the disk."""
        self.save_clips(unfinished_too=True)
        self.record_to(None)
        self._disk.shutdown()

    def _write_clip(self, path: Path, samples: np.ndarray) -> None:
        try:
            if not len(samples):
                raise InputError(Message("Its samples were no longer in memory."), path)
            write_wav(path, samples, self._rate_hz)
        except InputError as error:
            self._on_failure(Message("A clip was lost: {reason}", reason=error.message))

    def _record(self, recorder: Recorder, samples: np.ndarray) -> None:
        try:
            recorder.write(samples)
        except (OSError, InputError) as error:
            recorder.close()
            if recorder is self._recorder:
                self._recorder = None
                reason = error.message if isinstance(error, InputError) else str(error)
                self._on_failure(Message("Recording has stopped: {reason}", reason=reason))
