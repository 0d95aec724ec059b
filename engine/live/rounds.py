"""Keeping the last span of a live signal, and having it judged on a thread of its own whenever one is due."""

from collections import deque
from concurrent.futures import Executor, Future

from engine.core.settings import Settings
from engine.live.sources import SignalBlock, SignalSource
from engine.live.span_judge import Round, SpanJudge
from engine.live.span_plan import SpanPlan
from engine.live.watch import Setup
from engine.pipelines.recordings.spans import FEWEST_FRAMES, span_frames
from engine.tasks.registry import get_task


class Rounds:
    """One round is under way at a time. Each method returns those that have been finished since the last call."""

    def __init__(self, source: SignalSource, setup: Setup, context: Settings, worker: Executor) -> None:
        self.skipped = 0  # spans that there was no time for, where the next could not make up for it
        self._source, self._judge = source, SpanJudge(source, setup, context)
        wanted_frames = span_frames(get_task(setup.task_name).instrument, context, source.sample_rate_hz)
        self.plan = SpanPlan.of(source, wanted_frames)
        self._worker = worker
        self._under_way: Future[Round] | None = None
        self._blocks: deque[SignalBlock] = deque()
        # The frames at which the signal began, has arrived, and has been judged in whole spans.
        self._origin = self._end_frame = self._wholly_judged_to = 0
        self._spans = self.plan.spans(0)
        self._due = next(self._spans)

    def push(self, block: SignalBlock) -> list[Round]:
        """A gap ends the spans and starts them anew. A source that cannot wait never has to."""
        finished = self.poll()
        if block.first_frame != self._end_frame:
            finished += self.poll(wait=self._source.can_wait)
            self._start_last()
            self._begin_at(block.first_frame)
        self._blocks.append(block)
        self._end_frame = block.end_frame
        while self._due.stop <= self._end_frame:
            finished += self.poll(wait=self._source.can_wait)
            if self._under_way is None:
                self._start(self._due, is_whole=len(self._due) >= self.plan.length - 1)
            self._due = next(self._spans)
        while self._blocks[0].end_frame < self._end_frame - self.plan.length - 1:
            self._blocks.popleft()
        return finished + self.poll(wait=self._source.is_read_at_once)

    def poll(self, *, wait: bool = False) -> list[Round]:
        under_way = self._under_way
        if under_way is None or not (wait or under_way.done()):
            return []
        self._under_way = None
        return [under_way.result()]

    def finish(self, *, source_has_ended: bool) -> list[Round]:
        """The end of a source is judged too."""
        finished = self.poll(wait=True)
        if source_has_ended:
            self._start_last()
            finished += self.poll(wait=True)
        return finished

    def _begin_at(self, frame: int) -> None:
        self._origin = self._end_frame = self._wholly_judged_to = frame
        self._blocks.clear()
        self._spans = self.plan.spans(frame)
        self._due = next(self._spans)

    def _start_last(self) -> None:
        """However short this span is, it is all that there will be."""
        last = range(max(self._origin, self._end_frame - round(self.plan.length)), self._end_frame)
        if self._under_way is None and self._wholly_judged_to < last.stop and len(last) >= FEWEST_FRAMES:
            self._start(last, is_whole=True)

    def _start(self, frames: range, *, is_whole: bool) -> None:
        if is_whole:
            self.skipped += frames.start > self._wholly_judged_to + 1
            self._wholly_judged_to = frames.stop
        self._under_way = self._worker.submit(
            self._judge.judge, list(self._blocks), frames, is_whole=is_whole
        )
