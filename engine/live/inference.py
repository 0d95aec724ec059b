"""Inference: judging what capture delivers, on a thread of its own, and noticing when nothing comes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty
from typing import Generic

from engine.live.annunciator import Annunciator
from engine.live.capture import Capture, ContentT, Delivery
from engine.live.readings import Judge, Judged
from engine.live.sources import SignalBlock, SignalSource
from engine.live.watch import MonitorState, Status, Watch
from engine.messages import Message

LONGEST_LAG_S = 2.0  # a delivery that has waited longer is skipped, unless its source can wait
POLL_S = 0.1  # between looks for a stall, while nothing arrives


@dataclass(frozen=True)
class Inference(Generic[ContentT]):
    capture: Capture[ContentT]
    judge: Judge[ContentT]
    status: Status
    watch: Watch
    annunciator: Annunciator

    def run(self, between_deliveries: Callable[[], None]) -> None:
        """Until capture ends or the monitor stops. `between_deliveries` is called at least every `POLL_S`."""
        status = self.status
        while not status.stopping.is_set():
            between_deliveries()
            try:
                delivery = self.capture.queue.get(timeout=POLL_S)
            except Empty:
                self._pass_on(self.judge.poll())
                self._check_for_stall()
                continue
            if delivery is None:
                break
            self._take(delivery)
        has_ended = status.source_has_ended and not status.stopping.is_set()
        self._pass_on(self.judge.finish(source_has_ended=has_ended))

    def _take(self, delivery: Delivery[ContentT]) -> None:
        is_late = time.monotonic() - delivery.arrived_at >= LONGEST_LAG_S
        if is_late and not self.capture.source.can_wait:
            self.status.latest = None
            self._pass_on(self.judge.pass_over(delivery.content))
            return
        judged = self.judge.push(delivery.content)
        self._pass_on(judged)
        self._note_delays(delivery, judged)

    def _note_delays(self, delivery: Delivery[ContentT], judged: Judged) -> None:
        block, source = delivery.content, self.capture.source
        if isinstance(block, SignalBlock) and isinstance(source, SignalSource):
            now_s = source.time_s(block.end_frame) + time.monotonic() - delivery.arrived_at
            for reading in (*judged.readings, *judged.conditions):
                self.status.note_delay(now_s - reading.span_s[1])

    def _pass_on(self, judged: Judged) -> None:
        if self.status.is_cut_off:
            return
        for reading in judged.readings:
            self.status.latest = reading if self.status.state is MonitorState.RUNNING else None
            self.watch.on_reading(reading)
        for reading in judged.conditions:
            self.status.condition = reading if self.status.state is MonitorState.RUNNING else None
            self.watch.on_condition(reading)
        for update in judged.updates:
            self.watch.on_update(update)
            self.annunciator.hear(update)
        if judged.bookmark:
            self.watch.on_bookmark(judged.bookmark)

    def _check_for_stall(self) -> None:
        stall_s = self.capture.source.stall_s
        if self.status.state is not MonitorState.LOST and time.monotonic() - self.status.heard_at > stall_s:
            text = Message("The source has stalled: nothing for {seconds:g} s", seconds=stall_s)
            self.status.interrupt(MonitorState.STALLED, text)
