"""A model as one source of findings: it can add to them, and never hides one."""

from dataclasses import replace

from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.levels import CREST_FACTOR, KURTOSIS
from engine.condition.state import State
from engine.condition.usual import NOTHING_LEARNT, Usual
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN, silent_code, unknown_code
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.model.task import Task


def finding_of_verdict(task: Task, model: Model, code: int, extent: str = "") -> Finding:
    """What an event with this verdict code stands for. It gives no confidence, which would read as assurance.

    `extent` is a sentence on where and for how long the model gave the verdict.
    """
    state = task.states(model.roles)[code]
    if code == silent_code(len(model.classes)):
        evidence = sentences(Message("The input is flat or blank."), extent)
        action = Message("Check the source of the data, and its connection.")
        return Finding(NO_SIGNAL, state, Message("Signal lost"), evidence, action)
    if code == unknown_code(len(model.classes)):
        evidence = sentences(Message("This is unlike anything that the model was trained on."), extent)
        action = Message("Find out what has changed. If all is well, label it and train again.")
        knocks = CREST_FACTOR.key, KURTOSIS.key  # they say more exactly what the model does not know
        return Finding(UNKNOWN, state, Message("Unknown to the model"), evidence, action, yields_to=knocks)
    label, role = model.classes[code], model.roles[code]
    title = next((known.title for known in task.roles if known.name == role), _title_of(label, state))
    evidence = sentences(Message("The model recognises its class '{label}'.", label=label), extent)
    if state is State.WATCH:
        action = Message("Look at the evidence, and keep watching.")
    else:
        action = Message("Confirm it from the evidence, and plan the work.")
    return Finding(role or label, state, title, evidence, action, names_cause=True)


def _title_of(label: str, state: State) -> str:
    """Of a class that has no role. A bare label does not say whether it is a fault, or only something to note."""
    if state is State.GOOD:
        return label
    if state is State.WATCH:
        return Message("Recognised '{label}'", label=label)
    return Message("Fault '{label}'", label=label)


def usual_of(task: Task, model: Model | None, *, is_complex: bool) -> Usual:
    """The ranges that the model has learnt beside its classifier, which ignores such things as level.

    `is_complex` is said of the signal. The ranges of a real one do not hold for I/Q.
    """
    if not (model and model.usual and task.watched and model.is_complex == is_complex):
        return NOTHING_LEARNT
    return Usual.of(task.watched.tolerances, model.usual, Message("the training data"))


def unwatched_by(task: Task, model: Model, *, judges_parts: bool) -> Condition:
    """What the model cannot check for want of usual ranges. It `judges_parts` if it takes I and Q one at a time."""
    if not (task.watched and task.watched.tolerances):
        return Condition.of([])
    remarks = []
    if model.usual is None:
        remarks.append(
            Message(
                "This model is from an earlier release, and does not check power, frequency or offset. "
                "Train it again, or set limits on them."
            )
        )
    elif judges_parts:
        remarks.append(
            Message(
                "This model knows a real signal, and does not check the power or frequency of I/Q. "
                "Train it on I/Q, or name one channel."
            )
        )
    return Condition.of([], unchecked=remarks)


def condition_by_model(model: Model, findings: list[Finding]) -> Condition:
    """Of a channel or a device that the model has rated. Only a model that knows health can vouch for it."""
    return Condition.of(findings, [Message("the model")] if model.healthy.any() else [])


def model_not_applied(reason: str) -> Condition:
    """Of input that the model does not suit."""
    return Condition.of([], unchecked=[Message("The model was not applied. {reason}", reason=reason)])


def with_model(measured: Condition, by_model: Condition) -> Condition:
    """All that was `measured`, and what the model adds to it.

    A finding that both make is one, with the measured evidence and the worse state. `unknown` gives way to any
    finding as bad that names a cause, and to knocks.
    """
    added = {finding.key: finding for finding in by_model.findings}
    findings = [_confirmed(finding, added.pop(finding.key, None)) for finding in measured.findings]
    causes = tuple(finding.key for finding in (*findings, *added.values()) if finding.names_cause)
    findings += [
        replace(new, yields_to=(*new.yields_to, *causes)) if new.key == UNKNOWN else new
        for new in added.values()
    ]
    both = Condition.of(
        findings,
        (*measured.compared_with, *by_model.compared_with),
        (*measured.unchecked, *by_model.unchecked),
    )
    return both.without_blind_spots() if by_model.compared_with else both


def _confirmed(measured: Finding, by_model: Finding | None) -> Finding:
    """A measured "place uncertain" is kept even if the model names a place, so it yields to nothing."""
    measured = replace(measured, yields_to=())
    if by_model is None or by_model.key == NO_SIGNAL:
        return measured
    worse = max(measured, by_model, key=lambda finding: finding.state.severity())
    evidence = sentences(measured.evidence, by_model.evidence)
    return replace(measured, state=worse.state, action=worse.action, evidence=evidence)
