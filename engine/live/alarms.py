"""Alarms, and their words. When a classifier raises one is decided in `engine.condition.events`."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from engine.condition.state import State
from engine.core.formatting import number_text
from engine.evaluation.verdicts import NO_SIGNAL, answers_of
from engine.model.model import Model

SILENCE = "The source has gone silent"
RECOVERY = 0.02  # a rate must climb this far past its limit before it can alarm again


@dataclass(frozen=True)
class Alarm:
    text: str
    source: str
    model: str
    clip: Path | None = None  # written once the seconds after the alarm have passed
    time: datetime = field(default_factory=lambda: datetime.now().astimezone())


def event_text(model: Model, code: int, place: str) -> str:
    """The alarm for an event whose verdict has this code. `place` is its device or channel, if there are several."""
    verdict = answers_of(model.classes)[code]
    if verdict == NO_SIGNAL:
        return _placed(SILENCE, place)
    return _placed(f"Vessel: {verdict}" if model.task == "vessel" else verdict, place)


class RateLimit:
    """The lowest acceptable sortie rate. Each asset alarms once when it falls below, until it has recovered."""

    def __init__(self, lowest: float | None = None) -> None:
        self.lowest = lowest
        self._low_assets: set[str] = set()

    def state_of(self, rate: float | None) -> State:
        if rate is None:
            return State.NO_SIGNAL
        if self.lowest is None:
            return State.UNRATED
        return State.ALERT if rate < self.lowest else State.GOOD

    def hear(self, rate: float | None, asset: str) -> str | None:
        """The text of the alarm that this rate raises, if any."""
        lowest = self.lowest
        if lowest is None or rate is None:
            return None
        if rate >= lowest + RECOVERY * abs(lowest):
            self._low_assets.discard(asset)
        if rate >= lowest or asset in self._low_assets:
            return None
        self._low_assets.add(asset)
        return _placed(f"The rate, {number_text(rate)}, is below {number_text(lowest)}", asset)


def _placed(text: str, place: str) -> str:
    return f"{text} on {place}" if place else text
