"""Everything that the window shows of one example."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.files import quick_digest
from engine.data.examples import Example, Excerpt
from engine.figures.signals import ChannelView
from engine.figures.types import Evidence
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.diagnosing import diagnose
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress
from engine.tasks.registry import get_recording_pipeline


@dataclass(frozen=True)
class Known:
    """A diagnosis that need not be made again."""

    diagnosis: Diagnosis
    held_out: bool  # it comes from validation, by a model that had not seen this example


@dataclass(frozen=True)
class Inspection:
    diagnosis: Diagnosis | None
    evidence: Evidence
    subject: str


def inspect(
    task: Task,
    example: Example,
    model: Model | None,
    known: Known | None,
    show_signal: Callable[[ChannelView], None],
    progress: Progress,
) -> Inspection:
    """`show_signal` gets a channel as soon as the file is open, and then the worst one if that is another."""

    def show(shown: Example) -> Excerpt:
        signal = shown.open()
        show_signal(ChannelView(signal.channel, signal.sample_rate_hz))
        return signal

    held_out = bool(known and known.held_out)
    diagnosis = known.diagnosis if known else None
    signal = show(diagnosis.reported_example if diagnosis else example)
    if model and not diagnosis:
        diagnosis = diagnose(task, model, example, progress)
        if diagnosis.channel != signal.channel.name:
            show(diagnosis.reported_example)
    if diagnosis:
        example = diagnosis.reported_example
    facts = (
        f"{example.name}, channel {diagnosis.channel_text}"
        if diagnosis and diagnosis.has_other_channels
        else example.name,
        "simulated" * example.simulated,
        "model trained on simulated data" * bool(model and model.simulated and not example.simulated),
        f"labelled {example.label}" * bool(example.label),
        "verdict from validation, with this recording held out" * held_out,
        "the model was trained on this same recording"
        * bool(model and not held_out and quick_digest(example.path) in model.digests),
        diagnosis.shares_text if diagnosis and len(diagnosis.shares) > 1 else "",
        *dict.fromkeys((*signal.notes, *(diagnosis.notes if diagnosis else ()))),
    )
    evidence = get_recording_pipeline(task.name).explain(
        example, None if held_out else model, diagnosis, progress
    )
    return Inspection(diagnosis, evidence, "  ·  ".join(filter(None, facts)))
