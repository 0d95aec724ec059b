"""Findings with the words of their alarms. When one is raised is decided in `annunciator.py`."""

from engine.condition.finding import Finding
from engine.condition.state import State
from engine.condition.wording import TITLES
from engine.evaluation.verdicts import NO_SIGNAL, answers_of
from engine.live.readings import Place
from engine.live.updates import Sign
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.model_findings import finding_of_verdict

SILENCE = Message("The source has gone silent")
NO_MODEL = Message("none")  # the `model` of an alarm that no model raised
FINGERPRINT_DIGITS = 8  # enough to tell a task's models apart


def model_text(model: Model | None) -> Message:
    """How an alarm names the model that was watching."""
    if model is None:
        return NO_MODEL
    return Message(
        "{task} {description} [{fingerprint}]",
        task=model.task,
        description=model.description,
        fingerprint=model.fingerprint[:FINGERPRINT_DIGITS],
    )


def measured_sign(finding: Finding, place: Place, *, is_seen: bool = True) -> Sign:
    """For a finding that has a title of its own, as those of an instrument, a limit or a history have."""
    what = _silence_text(place) if finding.key == NO_SIGNAL else _placed(finding.title, place)
    return Sign(finding, _text(finding, what), is_seen)


def verdict_sign(task: Task, model: Model, code: int, place: Place, *, is_seen: bool) -> Sign:
    """For an event whose verdict has this `code` among the model's answers."""
    finding, verdict = finding_of_verdict(task, model, code), answers_of(model.classes)[code]
    if verdict == NO_SIGNAL:
        what: str = _silence_text(place)
    elif task.named_state is State.WATCH:  # its classes are contacts to watch, and not faults
        what = _placed(Message("Vessel: {name}", name=verdict), place)
    else:
        what = _placed(verdict, place)
    return Sign(finding, _text(finding, what) if task.kind is TaskKind.RECORDINGS else what, is_seen)


def _text(finding: Finding, what: str) -> Message:
    return Message(
        "{state}: {what}. {evidence}", state=TITLES[finding.state], what=what, evidence=finding.evidence
    )


def _placed(what: str, place: Place) -> str:
    if place.channel:
        return Message("{finding} on channel {channel}", finding=what, channel=place.channel)
    return Message("{finding} on {device}", finding=what, device=place.device) if place.device else what


def _silence_text(place: Place) -> str:
    return _placed(SILENCE, place)
