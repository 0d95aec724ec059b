"""The evidence in recordings, with or without a model."""

from dataclasses import dataclass
from typing import Any

from engine.api.assessing import require_model_of
from engine.api.sources import Data, examples
from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.types import Evidence
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.recordings.diagnosing import diagnose
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress
from engine.tasks.registry import get_recording_pipeline, get_task

DIAGNOSING_SHARE = 0.8  # of the progress bar; finding the evidence is the rest


@dataclass(frozen=True, eq=False)
class Inspection:
    """What one recording shows."""

    example: Example
    prediction: str | None  # None without a model
    evidence: Evidence


def explain(
    task: str,
    example: Example,
    model: Model | None = None,
    *,
    diagnosis: Diagnosis | None = None,
    progress: Progress | None = None,
) -> tuple[Diagnosis | None, Evidence]:
    """The model's diagnosis of one recording, or None without a model; and the evidence in that recording.

    Args:
        task: The name of a task whose input is recordings.
        example: One of those that `examples` gives.
        model: If it is given, the evidence is that of its verdict, on the channel that it reports.
        diagnosis: One that was made of this example already, as by `assess_one`, and need not be made again.
        progress: Follows the work, and can cancel it.
    """
    pipeline, progress = get_recording_pipeline(task), progress or Progress()
    require_model_of(task, model)
    if model and not diagnosis:
        diagnosis = diagnose(pipeline.task, model, example, progress.portion(0, DIAGNOSING_SHARE))
    if diagnosis:
        example = diagnosis.reported_example
    example = example.for_one_channel(joins_iq=model.is_complex if model else pipeline.task.takes_complex)
    return diagnosis, pipeline.explain(example, model, diagnosis, progress.portion(DIAGNOSING_SHARE, 1))


def inspect(
    task: str, data: Data, model: Model | None = None, *, progress: Progress | None = None, **choices: Any
) -> list[Inspection]:
    """`explain` every recording in `data`.

    Args:
        task: The name of a task whose input is recordings.
        data: Recordings; see `engine.api`.
        model: If it is given, each recording gets its verdict too.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    if get_task(task).kind is not TaskKind.RECORDINGS:
        raise InputError(
            Message("Inspecting is for recordings, and the {task} task takes tables.", task=task),
            option="navdiag info | navdiag predict",
        )
    inspections = []
    for example, step in (progress or Progress()).each(examples(task, data, **choices)):
        diagnosis, evidence = explain(task, example, model, progress=step)
        inspections.append(Inspection(example, diagnosis.prediction if diagnosis else None, evidence))
    return inspections
