"""Running a model over recordings: on every channel that holds its kind of signal, or on the one named."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.files import Revision
from engine.core.threads import in_parallel
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.evaluation.verdicts import Verdicts
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.pipeline import Failure
from engine.pipelines.recordings.channel_judge import ChannelJudge, JudgedWindows, worst_of_each_window
from engine.pipelines.recordings.channels import Candidate, choose_channels, is_named_in_training
from engine.pipelines.recordings.diagnosis import Diagnosis, WorstWindows, overall_verdict
from engine.pipelines.recordings.stream import open_stream
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class _JudgedChannel:
    signal: Excerpt
    judge: ChannelJudge
    windows: JudgedWindows
    overall: Verdicts | None  # None where the sensor is unfamiliar or spare, and showed no fault
    rms: float


def diagnose_all(
    task: Task, model: Model, examples: Sequence[Example], progress: Progress
) -> Iterator[Diagnosis | Failure]:
    """In input order, on all cores. A file that cannot be diagnosed does not stop the rest."""

    def attempt(example: Example) -> Diagnosis | Failure:
        try:
            return diagnose(task, model, example, progress if len(examples) == 1 else progress.silent())
        except InputError as error:
            return Failure(example, error)

    for done, result in enumerate(in_parallel(attempt, examples), 1):
        progress.update(done / len(examples))
        yield result


def diagnose(
    task: Task, model: Model, example: Example, progress: Progress, signal: Excerpt | None = None
) -> Diagnosis:
    """The verdicts on the example's worst channel. `signal` stands in for a channel that was changed on purpose."""
    revision = Revision.of(example.path)
    usable, unusable = ([signal], {}) if signal else usable_signals(model, example)
    chosen = (
        choose_channels(task, model, [_candidate(model, each) for each in usable])
        if usable[1:]
        else {0: True}
    )

    def judge_channel(at: int) -> _JudgedChannel:
        step = progress if at == max(chosen) else progress.silent()
        judge = ChannelJudge(task, model, usable[at].channel.name, is_trained_sensor=chosen[at])
        return _judge_channel(model, example, usable[at], judge, step)

    judged = list(in_parallel(judge_channel, chosen) if len(chosen) > 1 else map(judge_channel, chosen))
    worst, overall = _worst_channel(judged, model.healthy)
    others = [each.channel.name for at, each in enumerate(usable) if at not in chosen]
    passed_over = dict.fromkeys(others, "it is a tachometer, or holds another kind of signal.") | unusable
    unfamiliar = [channel.judge.name for channel in judged if channel.overall is None]
    return Diagnosis(
        example,
        worst.judge.name,
        (worst.signal.start_s, worst.signal.end_s),
        worst.windows.spans_s,
        worst.windows.verdicts,
        overall,
        task.states(model.roles),
        (*worst.signal.notes, *_channel_notes(model, judged, worst, passed_over)),
        rms=worst.rms,
        across_channels=_across_channels(judged, model.healthy) if len(judged) > 1 else None,
        not_judged=(*passed_over, *unfamiliar),
        revision=revision,
    )


def usable_signals(model: Model, example: Example) -> tuple[list[Excerpt], dict[str, str]]:
    """The channels that the model can run on, and why it cannot on each of the others, by name.

    A problem is raised if it is that of a channel that the model was trained on, or if all have one.
    """
    usable, problems = [], {}
    for channel in example.each_channel():
        try:
            signal = channel.open()
            open_stream(model.front_end, channel, signal)
            usable.append(signal)
        except InputError as error:
            problems[str(channel.options.channel)] = error
    for name, problem in problems.items():
        if not usable or is_named_in_training(model, name):
            raise problem
    return usable, {name: error.message.removeprefix(f"{example.path}: ") for name, error in problems.items()}


def _candidate(model: Model, signal: Excerpt) -> Candidate:
    length = round(model.front_end.window_s * signal.sample_rate_hz)
    channel = signal.channel
    return Candidate(channel.name, channel.unit, channel.read(signal.start, signal.start + length))


def _judge_channel(
    model: Model, example: Example, signal: Excerpt, judge: ChannelJudge, progress: Progress
) -> _JudgedChannel:
    stream = open_stream(model.front_end, example, signal)
    parts: list[JudgedWindows] = []
    squares = 0.0
    for block in signal.blocks(progress):
        with np.errstate(all="ignore"):
            squares += float(np.nan_to_num(block.var(), posinf=0)) * len(block) if len(block) else 0
        parts += map(judge.hear, stream.push(block))
    if not parts:
        raise InputError(f"{example.path}: the recording is too short: it ends before its header says.")
    judge.finder.finish()
    windows = JudgedWindows.joined(parts)
    overall = overall_verdict(windows.verdicts, model.healthy, judge.finder) if judge.is_rated else None
    return _JudgedChannel(signal, judge, windows, overall, (squares / (signal.stop - signal.start)) ** 0.5)


def _worst_channel(judged: Sequence[_JudgedChannel], healthy: np.ndarray) -> tuple[_JudgedChannel, Verdicts]:
    """Of channels that are equally bad: the trained sensor, and then the one that is abnormal for longest."""

    def badness(entry: tuple[_JudgedChannel, Verdicts]) -> tuple[int, bool, float]:
        channel, overall = entry
        abnormal_share = 1 - channel.windows.verdicts.is_among(healthy).mean()
        return overall.concern(healthy)[0], channel.judge.is_trained_sensor, abnormal_share

    return max(((channel, channel.overall) for channel in judged if channel.overall), key=badness)


def _across_channels(judged: Sequence[_JudgedChannel], healthy: np.ndarray) -> WorstWindows:
    judges = [channel.judge for channel in judged]
    spans_s, verdicts, worst = worst_of_each_window(judges, [channel.windows for channel in judged], healthy)
    return WorstWindows(spans_s, verdicts, tuple(judge.name for judge in judges), worst)


def _channel_notes(
    model: Model, judged: Sequence[_JudgedChannel], worst: _JudgedChannel, passed_over: Mapping[str, str]
) -> Iterator[str]:
    """What the one verdict leaves unsaid about the other channels."""
    for channel in judged:
        name = channel.judge.name
        if channel.overall is None and channel.windows.verdicts.is_silent.all():
            yield f"Channel {name} is flat or blank throughout, so it is taken for a spare input and not judged."
        elif channel.overall is None:
            yield (
                f"Channel {name} is not rated: the model was not trained on this sensor, and does not "
                "recognise it. To teach it, train on its healthy recordings with that channel named."
            )
        elif channel is not worst and not model.is_healthy(verdict := channel.overall.prediction[0]):
            yield f"Channel {name} is {verdict}."
    for name, reason in passed_over.items():
        yield f"Channel {name} is not judged: {reason}"
