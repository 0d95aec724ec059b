"""Everything that the window shows of one recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.core.files import quick_digest
from engine.data.examples import Example, Excerpt
from engine.figures.signals import ChannelView
from engine.figures.types import Evidence
from engine.messages import Message, facts
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.diagnosing import diagnose
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress
from engine.tasks.registry import get_recording_pipeline


@dataclass(frozen=True)
class EarlierDiagnosis:
    """One that need not be made again, as long as the file still holds what was diagnosed."""

    diagnosis: Diagnosis
    is_held_out: bool  # it comes from validation, by a model that had not seen this example
    digests: Sequence[str] = ()  # if so, the file had one of these when the model was trained

    def still_holds(self) -> bool:
        """It looks at the file."""
        if revision := self.diagnosis.revision:
            return revision.is_current()
        return quick_digest(self.diagnosis.example.path) in self.digests


@dataclass(frozen=True)
class Inspection:
    diagnosis: Diagnosis | None  # there is none without a model
    evidence: Evidence
    subject: str  # what was judged, and what to bear in mind about it
    was_replaced: bool  # an earlier diagnosis was of other contents, and has been made anew


def inspect(
    task: Task,
    example: Example,
    model: Model | None,
    earlier: EarlierDiagnosis | None,
    show_signal: Callable[[ChannelView], None],
    progress: Progress,
) -> Inspection:
    """`show_signal` gets a channel as soon as the file is open, and then the worst one if that is another."""

    def show(shown: Example) -> Excerpt:
        excerpt = shown.open()
        show_signal(ChannelView(excerpt.channel, excerpt.sample_rate_hz))
        return excerpt

    was_replaced = earlier is not None and not earlier.still_holds()
    if was_replaced:
        earlier = None
    is_held_out = earlier is not None and earlier.is_held_out
    diagnosis = earlier.diagnosis if earlier else None
    excerpt = show(diagnosis.reported_example if diagnosis else example)
    if model and not diagnosis:
        diagnosis = diagnose(task, model, example, progress)
        if diagnosis.channel != excerpt.channel.name:
            show(diagnosis.reported_example)
    if diagnosis:
        example = diagnosis.reported_example
    notes = dict.fromkeys((*excerpt.notes, *(diagnosis.notes if diagnosis else ())))
    subject = facts(*_facts_about(example, model, diagnosis, is_held_out), *notes)
    explain = get_recording_pipeline(task.name).explain
    evidence = explain(example, None if is_held_out else model, diagnosis, progress)
    return Inspection(diagnosis, evidence, subject, was_replaced)


def _facts_about(
    example: Example, model: Model | None, diagnosis: Diagnosis | None, is_held_out: bool
) -> list[str]:
    stated = [example.name]
    if diagnosis and diagnosis.has_other_channels:
        stated = [Message("{name}, channel {channel}", name=example.name, channel=diagnosis.channel_text)]
    if example.simulated:
        stated.append(Message("simulated"))
    elif model and model.simulated:
        stated.append(Message("model trained on simulated data"))
    if example.label:
        stated.append(Message("labelled {label}", label=example.label))
    if is_held_out:
        stated.append(Message("verdict from validation, with this recording held out"))
    elif model and quick_digest(example.path) in model.digests:
        stated.append(Message("the model was trained on this same recording"))
    if diagnosis and len(diagnosis.shares) > 1:
        stated.append(diagnosis.shares_text)
    return stated
