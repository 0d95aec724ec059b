"""A live signal's readings and standing findings: the instrument's, and those of a model if there is one."""

from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from datetime import timedelta

import numpy as np

from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.levels import LevelMeter
from engine.condition.state import State
from engine.core.settings import Settings
from engine.live.readings import Judged, Reading, place_of_channel
from engine.live.rounds import Rounds
from engine.live.signs import measured_sign, verdict_sign
from engine.live.sources import SignalBlock, SignalSource
from engine.live.span_judge import Round
from engine.live.span_plan import HOP_S
from engine.live.standing import StandingFindings
from engine.live.updates import Moment, Origin, Sign, Update
from engine.live.watch import Setup
from engine.live.window_judge import WindowJudge
from engine.pipelines.model_findings import condition_by_model, unwatched_by, with_model
from engine.tasks.registry import get_task


class SignalJudge:
    """A window's state is no better than what the instrument finds, as in `predict`.

    In a file that is read at once, a window waits for the spans that it overlaps. Otherwise it never waits, and
    takes the newest span's findings.
    """

    def __init__(self, source: SignalSource, setup: Setup, context: Settings, worker: Executor) -> None:
        """The instrument works on the `worker`."""
        self._source, self._setup, self._task = source, setup, get_task(setup.task_name)
        self._windows = WindowJudge(setup.model, source, context, setup.channel) if setup.model else None
        self._rounds = Rounds(source, setup, context, worker)
        # Both are by the channel's position. The model's findings are all that stood since the last span, by key.
        self._standing: dict[int, StandingFindings] = defaultdict(StandingFindings)
        self._by_model: dict[int, dict[str, Finding]] = defaultdict(dict)
        self._waiting: deque[Reading] = deque()  # the model's
        self._spans: deque[Reading] = deque()  # the instrument's, as far back as a window may need them
        self._newest = SignalBlock(np.empty((0, 0)), 0)
        # Those at a file's end wait for the model's last word, so that its verdict names the alarm.
        self._last_rounds: list[Round] = []
        self._judged_frame = 0  # the end of the newest span

    @property
    def skipped(self) -> int:
        return self._rounds.skipped + (self._windows.skipped if self._windows else 0)

    @property
    def hop_frames(self) -> float:
        """From one span to the next."""
        return self._rounds.plan.hop

    @property
    def _instrument_counts(self) -> bool:
        """A level meter with no limits finds only silence, which is left to any model, as in `predict`."""
        is_plain = isinstance(self._task.instrument, LevelMeter) and not self._setup.limits
        return self._windows is None or not is_plain

    def push(self, block: SignalBlock) -> Judged:
        """Judge the next block."""
        self._newest, windows = block, self._windows.push(block) if self._windows else []
        self._waiting += windows
        rounds = self._rounds.push(block)
        if self._windows and self._source.is_read_at_once and block.end_frame == self._source.frames:
            self._last_rounds, rounds = rounds, []
        return self._judged(rounds, has_windows=bool(windows))

    def pass_over(self, block: SignalBlock) -> Judged:
        """The instrument needs every sample, and takes none of this thread's time."""
        self._newest = block
        return self._judged(self._rounds.push(block))

    def poll(self) -> Judged:
        return self._judged(self._rounds.poll())

    def finish(self, *, source_has_ended: bool) -> Judged:
        """The watch is over: because its source has ended, or because it was stopped."""
        if self._windows:
            self._windows.finish(source_has_ended=source_has_ended)
        rounds = self._last_rounds + self._rounds.finish(source_has_ended=source_has_ended)
        return self._judged(rounds, has_windows=True, is_last=True)

    def _judged(self, rounds: list[Round], *, has_windows: bool = False, is_last: bool = False) -> Judged:
        updates, conditions = list(self._model_updates() if has_windows else ()), []
        for judged in rounds:
            measured = self._measured_updates(judged)
            updates += measured.values()
            conditions.append(self._with_what_stands(judged, measured.get(judged.worst)))
        self._spans += conditions
        return Judged(self._ready_windows(is_last=is_last), updates, conditions)

    def _moment(self, frame: int) -> Moment:
        rate_hz, newest = self._source.sample_rate_hz, self._newest
        at = newest.ends_at - timedelta(seconds=(newest.end_frame - frame) / rate_hz)
        return Moment(frame / rate_hz, at, frame)

    def _model_updates(self) -> Iterator[Update]:
        model, windows = self._setup.model, self._windows
        if not (model and windows):
            return
        # By the position at which the instrument measures them, and then by the verdict's code.
        all_signs: dict[int, dict[int, Sign]] = {}
        for position, judge in windows.judges.items():
            place, announced = place_of_channel(self._source, position), judge.new_alarms()
            by_code = all_signs.setdefault(self._measured_at(position), {})
            seen = {*announced, *windows.latest_codes.get(position, ())}
            for code in [*announced, *judge.finder.standing_codes]:
                if code not in by_code or (code in seen and not by_code[code].is_seen):
                    by_code[code] = verdict_sign(self._task, model, code, place, is_seen=code in seen)
        for position, by_code in all_signs.items():
            place, signs = place_of_channel(self._source, position), tuple(by_code.values())
            self._by_model[position] |= {sign.finding.key: sign.finding for sign in signs}
            assessment = (
                self._spans[-1].assessment if self._spans and self._spans[-1].place == place else None
            )
            yield Update(Origin.MODEL, place.channel, self._moment(self._newest.end_frame), signs, assessment)

    def _measured_at(self, position: int) -> int:
        """A model of a real signal judges the I and the Q of what the instrument takes as one channel."""
        source = self._source
        measured = source.positions(self._setup.channel, joins_iq=self._task.takes_complex)
        return next((at for at in measured if position in source.parts_of(at)), position)

    def _measured_updates(self, judged: Round) -> dict[int, Update]:
        """By the channel's position."""
        new_s = (judged.frames.stop - self._judged_frame) / self._source.sample_rate_hz
        hops, self._judged_frame = max(1, round(new_s / HOP_S)), judged.frames.stop
        updates = {}
        for position, row in judged.rows.items():
            place, found = place_of_channel(self._source, position), row.condition
            counted = found if self._instrument_counts else Condition.of([])
            standing = self._standing[position].hear(counted, hops, is_whole=judged.is_whole)
            signs = tuple(measured_sign(finding, place, is_seen=is_seen) for finding, is_seen in standing)
            updates[position] = Update(
                Origin.INSTRUMENT, place.channel, self._moment(judged.frames.stop), signs, row
            )
        return updates

    def _with_what_stands(self, judged: Round, measured: Update | None) -> Reading:
        """The span's reading, with the condition that `assess` would give for the last while."""
        lingering = [sign.finding for sign in measured.signs] if measured else []
        condition = Condition.joined([judged.rows[judged.worst].condition, Condition.of(lingering)])
        if model := self._setup.model:
            by_model = list(self._by_model[judged.worst].values())
            condition = with_model(condition, condition_by_model(model, by_model))
            judges_parts = judged.worst >= len(self._source.channels) and not model.is_complex
            condition = Condition.joined(
                [condition, unwatched_by(self._task, model, judges_parts=judges_parts)]
            )
        self._by_model.clear()
        return replace(judged.reading, standing=condition, moment=self._moment(judged.frames.stop))

    def _ready_windows(self, *, is_last: bool) -> list[Reading]:
        at_once, ready = self._source.is_read_at_once and self._windows is not None, []
        while len(self._spans) > 1 and not at_once:
            self._spans.popleft()
        while self._waiting:
            start_s, end_s = self._waiting[0].span_s
            if at_once and not is_last and (not self._spans or self._spans[-1].span_s[1] < end_s):
                break
            while len(self._spans) > 1 and self._spans[0].span_s[1] <= start_s:
                self._spans.popleft()
            ready.append(self._waiting.popleft())
            self._worsen(ready[-1], [span for span in self._spans if span.span_s[0] < end_s])
        return ready

    def _worsen(self, window: Reading, spans: list[Reading]) -> None:
        if self._instrument_counts:
            states = (each.state for each in (window, *(span for span in spans if span.columns["findings"])))
            window.columns["state"] = max(states, key=State.severity).value
