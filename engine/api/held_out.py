"""The condition of a recording that a model was trained on."""

from dataclasses import replace

from engine.api.assessing import Limits, assess_one
from engine.data.examples import Example
from engine.model.model import Model
from engine.pipelines.model_findings import condition_by_model, finding_of_verdict, with_model
from engine.pipelines.pipeline import Assessed
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress
from engine.tasks.registry import get_task


def assess_held_out(
    model: Model, diagnosis: Diagnosis, *, limits: Limits | None = None, progress: Progress | None = None
) -> Assessed[Example, Diagnosis]:
    """The condition of a recording that the model was trained on, with the verdict that validation gave it.

    Args:
        model: The trained model, whose own verdict on this recording would prove nothing.
        diagnosis: From its validation.
        limits: As `user_limits` takes them.
        progress: Follows the work, and can cancel it.
    """
    trained_on = diagnosis.example.for_one_channel(joins_iq=model.is_complex).open().channel.name
    diagnosis = replace(diagnosis, channel=trained_on)
    measured = assess_one(model.task, diagnosis.example, limits=limits, progress=progress)
    if all(row.channel != trained_on for row in measured.rows):  # it is the I of a complex channel
        diagnosis = replace(diagnosis, channel=str(measured.rows[0].channel))
    finding = finding_of_verdict(get_task(model.task), model, int(diagnosis.overall.codes[0]))
    by_model = condition_by_model(model, [] if model.is_healthy(diagnosis.prediction) else [finding])
    rows = tuple(
        replace(row, condition=with_model(row.condition, by_model))
        if row.channel == diagnosis.channel
        else row
        for row in measured.rows
    )
    return replace(measured, rows=rows, diagnosis=diagnosis)
