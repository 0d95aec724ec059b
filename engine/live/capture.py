"""Capture: reading a source on a thread of its own, and opening it again whenever it is lost."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Generic, TypeVar

import numpy as np

from engine.live.archive import Archive
from engine.live.sources import BaseSource, LogLines, LogSource, SignalBlock, SignalSource, SourceLost
from engine.live.watch import MonitorState, Status, Watch
from engine.messages import Message

ContentT = TypeVar("ContentT")

RETRY_S = 1.0  # between attempts to open a source that is lost
STALLS_UNTIL_LOST = 2  # a source that sends nothing for this many times its `stall_s` is opened again
# A source that can wait runs at most this many blocks ahead of inference, and they are cut to this length. The
# archive's ring has room for that lead, so a clip's samples are still there when its alarm is raised.
LEAD_BLOCKS = 4
LEAD_BLOCK_S = 0.5
LEAD_POLL_S = 0.002  # between looks at whether inference has caught up


@dataclass(frozen=True)
class Delivery(Generic[ContentT]):
    content: ContentT
    arrived_at: float  # on the monotonic clock


class Capture(ABC, Generic[ContentT]):
    """Puts what a source sends into the `queue`, from which inference takes it. None there marks the end."""

    def __init__(self, source: BaseSource, status: Status) -> None:
        self.source, self._status = source, status
        self.queue: SimpleQueue[Delivery[ContentT] | None] = SimpleQueue()

    def run(self) -> None:
        """Until the source ends or the monitor stops."""
        while not self._status.stopping.is_set():
            try:
                self.source.open()
                self._follow()
            except SourceLost as loss:
                text = Message("The source is lost: {reason}", reason=loss.reason)
                self._status.interrupt(MonitorState.LOST, text)
            except EOFError:
                self._status.source_has_ended = True
                return
            finally:
                self.source.close()
            self._status.stopping.wait(RETRY_S)

    @abstractmethod
    def _read(self) -> bool:
        """Read the source once, and `_deliver` what has arrived. Returns whether anything had."""

    def _follow(self) -> None:
        opened_at = time.monotonic()
        while not self._status.stopping.is_set():
            if not self._read() and not self.source.can_wait:
                idle_s = time.monotonic() - max(opened_at, self._status.heard_at)
                if idle_s > STALLS_UNTIL_LOST * self.source.stall_s:
                    raise SourceLost(Message("it sends nothing"))

    def _deliver(self, content: ContentT) -> None:
        status = self._status
        status.hear()
        self.queue.put(Delivery(content, status.heard_at))
        while (
            self.source.can_wait
            and self.queue.qsize() > LEAD_BLOCKS
            and not status.stopping.wait(LEAD_POLL_S)
        ):
            status.heard_at = time.monotonic()  # waiting for inference is no stall


class LogCapture(Capture[LogLines]):
    source: LogSource

    def _read(self) -> bool:
        lines = self.source.read()
        if lines is not None:
            self._deliver(lines)
        return lines is not None


class SignalCapture(Capture[SignalBlock]):
    """Every sample also goes to the `archive`, whether or not inference has time for it."""

    source: SignalSource

    def __init__(self, source: SignalSource, status: Status, watch: Watch, archive: Archive) -> None:
        super().__init__(source, status)
        self._watch, self._archive = watch, archive

    def _read(self) -> bool:
        samples = self.source.read()
        if samples is None:
            return False
        for block in self._in_blocks(samples):
            if self._status.is_interrupted:
                self._archive.mark_gap()
            first_frame = self._archive.ring.end
            self._archive.write(block)
            self._deliver(SignalBlock(block, first_frame, self.source.clock_at(self._archive.ring.end)))
        return True

    def _in_blocks(self, samples: np.ndarray) -> list[np.ndarray]:
        if not (self.source.can_wait and self._watch.clips):
            return [samples]
        frames = max(1, round(LEAD_BLOCK_S * self.source.sample_rate_hz))
        return np.split(samples, range(frames, len(samples), frames))
