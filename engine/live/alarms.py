"""Alarms, and their words. When one is raised is decided in `engine.condition.events`."""

from engine.condition.finding import Finding
from engine.condition.state import State
from engine.condition.wording import TITLES
from engine.core.formatting import number_text
from engine.evaluation.verdicts import NO_SIGNAL, answers_of
from engine.live.readings import Place
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task

SILENCE = Message("The source has gone silent")
NO_MODEL = Message("none")  # the `model` of an alarm that no model raised
RECOVERY = 0.02  # the share of its limit by which a rate must climb past it, before it can alarm again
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


def finding_text(finding: Finding, what: str) -> Message:
    """The alarm for a finding on a signal. `what` names it, and its channel."""
    return Message(
        "{state}: {what}. {evidence}", state=TITLES[finding.state], what=what, evidence=finding.evidence
    )


def measured_text(finding: Finding, place: Place) -> Message:
    """The alarm for one of the instrument's findings."""
    if finding.key == NO_SIGNAL:
        return finding_text(finding, _silence_text(place))
    if not place.channel:
        return finding_text(finding, finding.title)
    what = Message("{finding} on channel {channel}", finding=finding.title, channel=place.channel)
    return finding_text(finding, what)


def event_text(task: Task, model: Model, code: int, place: Place) -> str:
    """The alarm for an event whose verdict has this `code` among the model's answers."""
    verdict = answers_of(model.classes)[code]
    if verdict == NO_SIGNAL:
        return _silence_text(place)
    if task.named_state is State.WATCH:  # its classes are contacts to watch, and not faults
        return _vessel_text(verdict, place)
    if place.channel:
        return Message("{verdict} on channel {channel}", verdict=verdict, channel=place.channel)
    if place.device:
        return Message("{verdict} on {device}", verdict=verdict, device=place.device)
    return verdict


def _silence_text(place: Place) -> Message:
    if place.channel:
        return Message("The source has gone silent on channel {channel}", channel=place.channel)
    if place.device:
        return Message("The source has gone silent on {device}", device=place.device)
    return SILENCE


def _vessel_text(name: str, place: Place) -> Message:
    if place.channel:
        return Message("Vessel: {name} on channel {channel}", name=name, channel=place.channel)
    return Message("Vessel: {name}", name=name)


class RateLimit:
    """The lowest acceptable sortie rate. Each asset alarms once when it falls below, until it has recovered."""

    def __init__(self, lowest: float | None = None) -> None:
        self.lowest = lowest  # another thread may change it at any time
        self._low_assets: set[str] = set()

    def state_of(self, rate: float | None) -> State:
        lowest = self.lowest
        if rate is None:
            return State.NO_SIGNAL
        if lowest is None:
            return State.UNRATED
        return State.ALERT if rate < lowest else State.GOOD

    def push(self, rate: float | None, asset: str) -> Message | None:
        """The text of the alarm that this rate raises, if any. `asset` is empty in a log of only one."""
        lowest = self.lowest
        if lowest is None or rate is None:
            return None
        if rate >= lowest + RECOVERY * abs(lowest):
            self._low_assets.discard(asset)
        if rate >= lowest or asset in self._low_assets:
            return None
        self._low_assets.add(asset)
        numbers = {"rate": number_text(rate), "limit": number_text(lowest)}
        if asset:
            return Message("The rate, {rate}, is below {limit} on {asset}", asset=asset, **numbers)
        return Message("The rate, {rate}, is below {limit}", **numbers)
