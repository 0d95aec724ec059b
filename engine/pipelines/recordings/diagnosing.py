"""Running a model over recordings: on every channel that holds its kind of signal, or on the one named."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.files import Revision
from engine.core.threads import in_parallel
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.evaluation.verdicts import Verdicts
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.pipeline import Failure
from engine.pipelines.recordings.channel_judge import ChannelJudge, JudgedWindows, worst_of_each_window
from engine.pipelines.recordings.channels import Candidate, choose_channels, is_named_in_training
from engine.pipelines.recordings.diagnosis import Diagnosis, WorstWindows, overall_verdict
from engine.pipelines.recordings.stream import open_stream
from engine.progress import Progress

ANOTHER_KIND_OF_SIGNAL: str = Message("It is a tachometer, or holds another kind of signal.")


@dataclass(frozen=True, eq=False)
class _JudgedChannel:
    signal: Excerpt
    judge: ChannelJudge
    windows: JudgedWindows
    overall: Verdicts | None  # None where the sensor is unfamiliar or spare, and showed no fault
    rms: float  # less the mean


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
    """The verdicts on the example's worst channel. `signal` stands in for a channel that was changed on purpose.

    Each channel's samples are cut into windows and turned into features (`open_stream`). The model gives each
    window a verdict (`ChannelJudge.push`), and the events among those give the channel's (`overall_verdict`).
    """
    revision = Revision.of(example.path)
    usable, unusable = ([signal], {}) if signal else usable_signals(model, example)
    if len(usable) == 1:
        is_trained_sensor = {0: True}
    else:
        is_trained_sensor = choose_channels(task, model, [_candidate(model, excerpt) for excerpt in usable])
    positions = list(is_trained_sensor)

    def judge_channel(position: int) -> _JudgedChannel:
        excerpt, step = usable[position], progress if position == max(positions) else progress.silent()
        judge = ChannelJudge(task, model, excerpt.channel.name, is_trained_sensor=is_trained_sensor[position])
        return _judge_channel(model, example, excerpt, judge, step)

    judged = (
        list(in_parallel(judge_channel, positions)) if len(positions) > 1 else [judge_channel(positions[0])]
    )
    worst, overall = _worst_channel(judged, model.healthy)
    others = [excerpt.channel.name for position, excerpt in enumerate(usable) if position not in positions]
    passed_over = dict.fromkeys(others, ANOTHER_KIND_OF_SIGNAL) | unusable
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
        across_channels=_across_channels(judged) if len(judged) > 1 else None,
        not_judged=(*passed_over, *unfamiliar),
        header_time=worst.signal.started_at.isoformat() if worst.signal.started_at else None,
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
    return usable, {name: error.reason for name, error in problems.items()}


def _candidate(model: Model, signal: Excerpt) -> Candidate:
    length = round(model.front_end.window_s * signal.sample_rate_hz)
    channel = signal.channel
    return Candidate(channel.name, channel.unit, channel.read(signal.start, signal.start + length))


def _judge_channel(
    model: Model, example: Example, signal: Excerpt, judge: ChannelJudge, progress: Progress
) -> _JudgedChannel:
    stream = open_stream(model.front_end, example, signal)
    batches: list[JudgedWindows] = []
    sum_of_squares = 0.0
    for block in signal.blocks(progress):
        with np.errstate(all="ignore"):
            sum_of_squares += float(np.nan_to_num(block.var(), posinf=0)) * len(block) if len(block) else 0
        batches += [judge.push(windows) for windows in stream.push(block)]
    if not batches:
        raise InputError(Message("The recording is too short: it ends before its header says."), example.path)
    judge.finder.finish()
    windows = JudgedWindows.joined(batches)
    overall = overall_verdict(windows.verdicts, model.healthy, judge.finder) if judge.is_rated else None
    rms = (sum_of_squares / (signal.stop - signal.start)) ** 0.5
    return _JudgedChannel(signal, judge, windows, overall, rms)


def _worst_channel(judged: Sequence[_JudgedChannel], healthy: np.ndarray) -> tuple[_JudgedChannel, Verdicts]:
    """The rated channel of highest rank, and its verdict. Among equals, the one that is abnormal for longest."""

    def badness(entry: tuple[_JudgedChannel, Verdicts]) -> tuple[int, float]:
        channel, overall = entry
        abnormal_share = 1 - channel.windows.verdicts.is_among(healthy).mean()
        return channel.judge.ranks(overall)[0], abnormal_share

    return max(((channel, channel.overall) for channel in judged if channel.overall), key=badness)


def _across_channels(judged: Sequence[_JudgedChannel]) -> WorstWindows:
    judges = [channel.judge for channel in judged]
    spans_s, verdicts, worst = worst_of_each_window(judges, [channel.windows for channel in judged])
    return WorstWindows(spans_s, verdicts, tuple(judge.name for judge in judges), worst)


def _channel_notes(
    model: Model, judged: Sequence[_JudgedChannel], worst: _JudgedChannel, passed_over: Mapping[str, str]
) -> Iterator[str]:
    """What the one verdict leaves unsaid about the other channels."""
    for channel in judged:
        name = channel.judge.name
        if channel.overall is None and channel.windows.verdicts.is_silent.all():
            yield Message(
                "Channel {name} is flat or blank throughout, so it is taken for a spare input and not judged.",
                name=name,
            )
        elif channel.overall is None:
            yield Message(
                "Channel {name} is not rated: the model was not trained on this sensor, and does not "
                "recognise it. To teach it, train on its healthy recordings with that channel named.",
                name=name,
            )
        elif channel is not worst and not model.is_healthy(verdict := channel.overall.prediction[0]):
            yield Message("Channel {name} is {verdict}.", name=name, verdict=verdict)
    for name, reason in passed_over.items():
        yield Message("Channel {name} is not judged. {reason}", name=name, reason=reason)
