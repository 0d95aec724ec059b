"""Telling a recording's condition, channel by channel and span by span, with no model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from engine.condition.assessment import Assessment, Episode
from engine.condition.condition import Condition
from engine.condition.instrument import Observation, Reference, Span
from engine.condition.limit import Limit, at_its_worst
from engine.condition.measurement import Measurement, Quantity
from engine.condition.usual import NOTHING_LEARNT, Usual
from engine.core.threads import in_parallel
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.model_findings import usual_of
from engine.pipelines.recordings.channels import trained_sensors
from engine.pipelines.recordings.sensors import open_sensors
from engine.pipelines.recordings.spans import JudgedSpan, judge_span, limits_in_force, span_count, span_frames
from engine.pipelines.recordings.trends import stated_time
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class MeasuredChannels:
    """What the instrument makes of a recording."""

    rows: tuple[Assessment, ...]  # one for each channel that holds the task's kind of signal
    not_judged: Mapping[str, str]  # the other channels: why, by name
    parts: Mapping[str, tuple[str, ...]]  # the names of the I and the Q of each complex channel, by its own

    @property
    def spare_inputs(self) -> list[str]:
        """The channels that are flat throughout. If all are, none is spare: the signal is lost."""
        flat = [str(row.channel) for row in self.rows if not row.measurements]
        return flat if len(flat) < len(self.rows) else []


def measure_channels(
    task: Task, model: Model | None, example: Example, given_limits: Sequence[Limit], progress: Progress
) -> MeasuredChannels:
    """The `model` says which channels it was trained on. They are no tachometers, and are held to its usual ranges."""
    sensors = open_sensors(task, model, example)
    rows, problems = [], {}
    names = [signal.channel.name for signal in sensors.to_judge]
    trained = trained_sensors(model, names) if model else set()
    for signal, step in progress.each(sensors.to_judge):
        usual = usual_of(
            task, model if signal.channel.name in trained else None, is_complex=signal.channel.is_complex
        )
        try:
            rows.append(assess_channel(task, example, signal, sensors.references, given_limits, step, usual))
        except InputError as error:
            problems[signal.channel.name] = error.about(example.path)
    if not any(row.measurements for row in rows) and problems:
        raise next(iter(problems.values()))
    reasons = {name: error.reason for name, error in problems.items()}
    channels = (signal.channel for signal in sensors.to_judge)
    parts = {each.name: tuple(part.name for part in each.parts) for each in channels if each.parts}
    return MeasuredChannels(tuple(rows), {**sensors.not_judged, **reasons}, parts)


def assess_channel(
    task: Task,
    example: Example,
    signal: Excerpt,
    references: Sequence[Excerpt],
    given_limits: Sequence[Limit],
    progress: Progress,
    usual: Usual = NOTHING_LEARNT,
) -> Assessment:
    """`signal` is the example's channel, and `references` are the recording's tachometers and the like."""
    limits = limits_in_force(task.instrument, signal.context, given_limits)
    wanted = span_frames(task.instrument, signal.context, signal.sample_rate_hz)
    count = span_count(signal.stop - signal.start, wanted)
    edges = np.linspace(signal.start, signal.stop, count + 1).round().astype(int).tolist()

    def judge(frames: tuple[int, int]) -> JudgedSpan:
        span = _read_span(signal, references, *frames)
        return judge_span(task.instrument, limits, span, frames[0] / signal.sample_rate_hz, usual)

    shown_limits = {**usual.limits, **limits}
    tally = _Tally(shown_limits)
    spans = in_parallel(judge, pairwise(edges)) if count > 1 else map(judge, pairwise(edges))
    for done, judged in enumerate(spans, 1):
        tally.add(judged)
        progress.update(done / count)
    worst = (tally.worst and tally.worst.observation) or Observation(())
    return Assessment(
        file=example.file,
        channel=signal.channel.name,
        asset=example.asset,
        recorded_at=stated_time(example, signal.started_at),
        condition=tally.condition,
        measurements=tuple(tally.measurements()),
        limits=shown_limits,
        figures=worst.figures,
        proposals=worst.proposals,
        episodes=tuple(tally.episodes),
        notes=signal.notes,
        context=signal.context,
        span_s=(signal.start_s, signal.end_s) if example.stated_span_s else None,
        spectrum=worst.spectrum,
        speed_hz=worst.speed_hz,
        account=worst.account,
    )


def _read_span(signal: Excerpt, references: Sequence[Excerpt], start: int, stop: int) -> Span:
    def same_time(other: Excerpt) -> Reference:
        ratio = other.sample_rate_hz / signal.sample_rate_hz
        samples = other.channel.read(round(start * ratio), round(stop * ratio))
        return Reference(other.channel.name, other.channel.unit, other.sample_rate_hz, samples)

    samples, others = signal.channel.read(start, stop), tuple(map(same_time, references))
    return Span(
        samples, signal.sample_rate_hz, signal.context, others, signal.channel.centre_hz, signal.channel.unit
    )


class _Tally:
    """Sums up consecutive spans. It keeps the figures of the weightiest alone, so memory stays flat."""

    def __init__(self, limits: Mapping[str, Limit]) -> None:
        self.condition = Condition.of([])
        self.worst: JudgedSpan | None = None
        self.episodes: list[Episode] = []
        self._limits = limits
        self._values: dict[Quantity, list[float]] = {}
        self._open_episodes: dict[str, int] = {}  # the position of each that the last span belongs to, by key

    def add(self, span: JudgedSpan) -> None:
        self.condition = Condition.joined([self.condition, span.condition])
        self._extend_episodes(span)
        if span.observation:
            for measurement in span.observation.measurements:
                self._values.setdefault(measurement.quantity, []).append(measurement.value)
            if self.worst is None or span.condition.rank > self.worst.condition.rank:
                self.worst = span

    def measurements(self) -> Iterable[Measurement]:
        for quantity, values in self._values.items():
            yield at_its_worst(quantity, values, self._limits.get(quantity.key))

    def _extend_episodes(self, span: JudgedSpan) -> None:
        start_s, end_s = span.span_s
        still_open = {}
        for finding in span.condition.findings:
            at = self._open_episodes.get(finding.key)
            if at is not None and self.episodes[at].state is finding.state:
                self.episodes[at] = replace(self.episodes[at], end_s=end_s)
            else:
                at = len(self.episodes)
                self.episodes.append(Episode(start_s, end_s, finding.key, finding.state))
            still_open[finding.key] = at
        self._open_episodes = still_open
