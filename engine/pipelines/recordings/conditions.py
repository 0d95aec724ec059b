"""A recording's condition: what the instrument measures on each channel, and what a model adds to that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.condition.assessment import Assessment, Episode
from engine.condition.condition import Condition
from engine.condition.events import Event
from engine.condition.limit import Limit
from engine.core.files import Revision
from engine.data.examples import Example
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.model_findings import (
    condition_by_model,
    finding_of_verdict,
    model_not_applied,
    unwatched_by,
    with_model,
)
from engine.pipelines.pipeline import Assessed
from engine.pipelines.recordings.assessing import MeasuredChannels, measure_channels
from engine.pipelines.recordings.channels import JUDGES_PARTS
from engine.pipelines.recordings.diagnosing import (
    SPARE_INPUT,
    UNFAMILIAR_SENSOR,
    JudgedChannel,
    diagnosis_of,
    judge_channels,
)
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress

MEASURING_SHARE = 0.3  # of the progress bar, where both the instrument and a model look at a recording


def assess_recording(
    task: Task, model: Model | None, example: Example, limits: Sequence[Limit], progress: Progress
) -> Assessed[Example, Diagnosis]:
    """A model that does not suit the recording leaves the measured answer standing, with a check not made."""
    revision = Revision.of(example.path)
    measuring = progress.portion(0, MEASURING_SHARE) if model else progress
    measured = measure_channels(task, model, example, limits, measuring)
    rows, diagnosis, rated_by_model = list(measured.rows), None, set()
    model_problem = ""
    if model:
        try:
            judged, passed_over = judge_channels(task, model, example, progress.portion(MEASURING_SHARE, 1))
        except InputError as error:
            revision.check()  # a file that has changed is no fault of the model's
            model_problem = error.reason
            if model.usual:  # its ranges are of another kind of recording too
                rows = list(measure_channels(task, None, example, limits, progress.silent()).rows)
            rows = [_without_model(row, model_problem) for row in rows]
        else:
            diagnosis = diagnosis_of(task, model, example, revision, judged, passed_over, measured)
            rated = {channel.judge.name: channel for channel in judged if channel.overall}
            parts = {} if model.is_complex else measured.parts
            rows = [_with_verdicts(task, model, row, rated, passed_over, parts) for row in rows]
            rated_by_model = set(rated)
    spare = [name for name in measured.spare_inputs if name not in rated_by_model]
    return Assessed(
        example,
        tuple(row for row in rows if row.channel not in spare),
        _not_judged(measured, spare),
        diagnosis,
        revision,
        model_problem=model_problem,
    )


def _not_judged(measured: MeasuredChannels, spare: Sequence[str]) -> dict[str, str]:
    return {**measured.not_judged, **dict.fromkeys(spare, SPARE_INPUT)}


def _without_model(row: Assessment, reason: str) -> Assessment:
    return replace(row, condition=with_model(row.condition, model_not_applied(reason)))


def _with_verdicts(
    task: Task,
    model: Model,
    row: Assessment,
    rated: Mapping[str, JudgedChannel],
    passed_over: Mapping[str, str],
    parts: Mapping[str, Sequence[str]],
) -> Assessment:
    """`parts` names what the model has judged in place of each complex channel."""
    unwatched = unwatched_by(task, model, judges_parts=row.channel in parts)
    row = replace(row, condition=Condition.joined([row.condition, unwatched]))
    if row.channel in parts:
        row = replace(row, notes=(*row.notes, JUDGES_PARTS))
    for name in parts.get(str(row.channel), [str(row.channel)]):
        if name in rated:
            row = _with_events(task, model, row, rated[name])
        else:
            row = _without_model(row, passed_over.get(name, UNFAMILIAR_SENSOR))
    return row


def _with_events(task: Task, model: Model, row: Assessment, judged: JudgedChannel) -> Assessment:
    """The name of each of the model's events on the channel becomes a finding."""
    spans_s = judged.windows.spans_s
    events_by_code: dict[int, list[Event]] = defaultdict(list)
    for event in judged.judge.finder.events:
        events_by_code[event.code].append(event)
    findings, episodes = [], list(row.episodes)
    for code, events in events_by_code.items():
        stretches = [(float(spans_s[event.first, 0]), float(spans_s[event.last, 1])) for event in events]
        longest = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
        extent = Message.counted(
            "It lasts from {start_s:,.4g} s to {end_s:,.4g} s.",
            "It comes {count:,} times, for longest from {start_s:,.4g} s to {end_s:,.4g} s.",
            len(events),
            start_s=longest[0],
            end_s=longest[1],
        )
        share = sum(event.counts[code] for event in events) / len(spans_s)
        finding = replace(finding_of_verdict(task, model, code, extent), weight=share, span_s=longest)
        findings.append(finding)
        episodes += [Episode(*stretch, finding.key, finding.state) for stretch in stretches]
    return replace(
        row,
        condition=with_model(row.condition, condition_by_model(model, findings)),
        episodes=tuple(sorted(dict.fromkeys(episodes), key=lambda episode: episode.start_s)),
    )
