"""Running a model over recordings: on every channel that holds its kind of signal, or on the one named."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.condition.levels import LevelMeter
from engine.core.files import Revision
from engine.core.threads import in_parallel
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.evaluation.verdicts import Verdicts
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.model_findings import unwatched_by
from engine.pipelines.pipeline import Failure, attempt_each, not_judged_text
from engine.pipelines.recordings.assessing import MeasuredChannels, measure_channels
from engine.pipelines.recordings.channel_judge import ChannelJudge, JudgedWindows, worst_of_each_window
from engine.pipelines.recordings.channels import (
    JUDGES_PARTS,
    NEEDS_COMPLEX,
    PAIRING_OPTION,
    Candidate,
    choose_channels,
    is_named_in_training,
)
from engine.pipelines.recordings.diagnosis import Diagnosis, MeasuredFindings, WorstWindows, overall_verdict
from engine.pipelines.recordings.sensors import ANOTHER_KIND_OF_SIGNAL
from engine.pipelines.recordings.stream import open_stream
from engine.progress import Progress

SPARE_INPUT: str = Message("It is flat or blank throughout, so it is taken for a spare input.")
UNFAMILIAR_SENSOR: str = Message(
    "The model was not trained on this sensor, and does not recognise it. "
    "To teach it, train on this sensor's healthy recordings with its channel named."
)


@dataclass(frozen=True, eq=False)
class JudgedChannel:
    """A model's verdicts on one channel."""

    signal: Excerpt
    judge: ChannelJudge
    windows: JudgedWindows
    overall: Verdicts | None  # None where the sensor is unfamiliar or spare, and showed no fault
    rms: float  # less the mean


def diagnose_all(
    task: Task, model: Model, examples: Sequence[Example], progress: Progress
) -> Iterator[Diagnosis | Failure]:
    """In input order, on all cores. A file that cannot be diagnosed does not stop the rest."""
    return attempt_each(partial(diagnose, task, model), examples, progress)


def diagnose(
    task: Task,
    model: Model,
    example: Example,
    progress: Progress,
    signal: Excerpt | None = None,
    *,
    measure: bool = True,
) -> Diagnosis:
    """The verdicts on the example's worst channel. `signal` stands in for a channel that was changed on purpose.

    Where the task's instrument makes findings of its own, the state takes them in, so that it is never `good`
    beside one. Scoring a model needs only its verdicts, and passes `measure=False`.
    """
    revision = Revision.of(example.path)
    if not measure or signal or isinstance(task.instrument, LevelMeter):
        return diagnosis_of(
            task, model, example, revision, *judge_channels(task, model, example, progress, signal), None
        )
    # A model follows each channel on one core, so the instrument works beside it.
    with ThreadPoolExecutor(1) as beside:
        measuring = beside.submit(measure_channels, task, model, example, (), progress.silent())
        judged, passed_over = judge_channels(task, model, example, progress)
    return diagnosis_of(task, model, example, revision, judged, passed_over, measuring.result())


def judge_channels(
    task: Task, model: Model, example: Example, progress: Progress, signal: Excerpt | None = None
) -> tuple[list[JudgedChannel], dict[str, str]]:
    """The verdicts on each channel that the model judges; and why it passes over each of the others, by name.

    Each channel's samples are cut into windows and turned into features (`open_stream`). The model gives each
    window a verdict (`ChannelJudge.push`), and the events among those give the channel's (`overall_verdict`).
    """
    usable, unusable = ([signal], {}) if signal else usable_signals(model, example)
    if len(usable) == 1:
        is_trained_sensor = {0: True}
    else:
        is_trained_sensor = choose_channels(task, model, [Candidate.of(excerpt) for excerpt in usable])
    positions = list(is_trained_sensor)

    def judge_channel(position: int) -> JudgedChannel:
        excerpt, step = usable[position], progress if position == max(positions) else progress.silent()
        judge = ChannelJudge(task, model, excerpt.channel.name, is_trained_sensor=is_trained_sensor[position])
        return _judge_channel(model, example, excerpt, judge, step)

    judged = (
        list(in_parallel(judge_channel, positions)) if len(positions) > 1 else [judge_channel(positions[0])]
    )
    others = [excerpt.channel.name for position, excerpt in enumerate(usable) if position not in positions]
    return judged, dict.fromkeys(others, ANOTHER_KIND_OF_SIGNAL) | unusable


def diagnosis_of(
    task: Task,
    model: Model,
    example: Example,
    revision: Revision,
    judged: Sequence[JudgedChannel],
    passed_over: Mapping[str, str],
    measured: MeasuredChannels | None,
) -> Diagnosis:
    """From what `judge_channels` gave, and what the instrument made of the same recording."""
    with_findings = []
    if measured:
        with_findings = [
            row
            for row in measured.rows
            if row.condition.findings and row.channel not in measured.spare_inputs
        ]
    worst, overall = _worst_channel(judged, model.healthy, with_findings)
    judges_parts = bool(measured and measured.parts and not model.is_complex)
    unfamiliar = [channel.judge.name for channel in judged if channel.overall is None]
    return Diagnosis(
        example,
        worst.judge.name,
        (worst.signal.start_s, worst.signal.end_s),
        worst.windows.spans_s,
        worst.windows.verdicts,
        overall,
        task.states(model.roles),
        (
            *worst.signal.notes,
            *([JUDGES_PARTS] if judges_parts else []),
            *_channel_notes(model, judged, worst, passed_over),
            *map(_finding_note, with_findings),
            *unwatched_by(task, model, judges_parts=judges_parts).unchecked,
        ),
        rms=worst.rms,
        across_channels=_across_channels(judged) if len(judged) > 1 else None,
        not_judged=(*passed_over, *unfamiliar),
        header_time=worst.signal.started_at.isoformat() if worst.signal.started_at else None,
        revision=revision,
        measured=MeasuredFindings.of(with_findings) if with_findings else None,
    )


def usable_signals(model: Model, example: Example) -> tuple[list[Excerpt], dict[str, str]]:
    """The channels that the model can run on, and why it cannot on each of the others, by name.

    A problem is raised if it is that of a channel that the model was trained on, or if all have one.
    """
    usable, problems = [], {}
    for channel in example.each_channel(joins_iq=model.is_complex):
        try:
            signal = channel.open()
            if model.is_complex and not signal.channel.is_complex:
                raise InputError(NEEDS_COMPLEX, example.path, option=PAIRING_OPTION)
            open_stream(model.front_end, channel, signal)
            usable.append(signal)
        except InputError as error:
            problems[str(channel.options.channel)] = error
    for name, problem in problems.items():
        if not usable or is_named_in_training(model, name):
            raise problem
    return usable, {name: error.reason for name, error in problems.items()}


def _judge_channel(
    model: Model, example: Example, signal: Excerpt, judge: ChannelJudge, progress: Progress
) -> JudgedChannel:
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
    return JudgedChannel(signal, judge, windows, overall, rms)


def _worst_channel(
    judged: Sequence[JudgedChannel], healthy: np.ndarray, with_findings: Sequence[Assessment]
) -> tuple[JudgedChannel, Verdicts]:
    """The rated channel of highest rank, and its verdict. Among equals, the one that is abnormal for longest.

    Where the model finds all healthy, it is the one with the worst of the instrument's findings.
    """
    measured = {row.channel: row.state.severity() for row in with_findings}

    def badness(entry: tuple[JudgedChannel, Verdicts]) -> tuple[bool, int, int, float]:
        channel, overall = entry
        abnormal_share = 1 - channel.windows.verdicts.is_among(healthy).mean()
        is_healthy = bool(overall.is_among(healthy)[0])
        if_healthy = measured.get(channel.judge.name, 0) if is_healthy else 0
        return not is_healthy, if_healthy, channel.judge.ranks(overall)[0], abnormal_share

    return max(((channel, channel.overall) for channel in judged if channel.overall), key=badness)


def _across_channels(judged: Sequence[JudgedChannel]) -> WorstWindows:
    judges = [channel.judge for channel in judged]
    spans_s, verdicts, worst = worst_of_each_window(judges, [channel.windows for channel in judged])
    return WorstWindows(spans_s, verdicts, tuple(judge.name for judge in judges), worst)


def _finding_note(row: Assessment) -> str:
    return Message(
        "Measured on channel {name}: {state}. {findings}.",
        name=row.channel,
        state=wording.TITLES[row.state],
        findings=wording.headline(row.condition),
    )


def _channel_notes(
    model: Model, judged: Sequence[JudgedChannel], worst: JudgedChannel, passed_over: Mapping[str, str]
) -> Iterator[str]:
    """What the one verdict leaves unsaid about the other channels."""
    for channel in judged:
        name = channel.judge.name
        if channel.overall is None:
            is_spare = channel.windows.verdicts.is_silent.all()
            yield not_judged_text(name, SPARE_INPUT if is_spare else UNFAMILIAR_SENSOR)
        elif channel is not worst and not model.is_healthy(verdict := channel.overall.prediction[0]):
            yield Message("Channel {name} is {verdict}.", name=name, verdict=verdict)
    for name, reason in passed_over.items():
        yield not_judged_text(name, reason)
