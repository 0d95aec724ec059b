"""What the judges of a live source tell the annunciator: the findings that stand at one place, at one moment."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from engine.condition.assessment import Assessment
from engine.condition.finding import Finding


class Origin(StrEnum):
    """What makes findings. The values are stored with alarms."""

    INSTRUMENT = "instrument"
    MODEL = "model"
    HISTORY = "history"
    CONTACTS = "contacts"  # the vessels that pass
    SEARCH = "search"  # for incidents in a log, which needs no model
    PACE = "pace"  # of a device's rows
    EQUIPMENT = "equipment"  # the watch on the source itself, and on the disk


@dataclass(frozen=True)
class Moment:
    time_s: float  # on a clock that is only for durations
    at: datetime | None = None  # on the source's own clock, if it has one
    position: int | None = None  # the frame of a signal, or the row of a log

    @property
    def or_now(self) -> datetime:
        """`at`, or else the time on this computer's clock."""
        return self.at or datetime.now()


@dataclass(frozen=True)
class Sign:
    """A finding that stands by the event rule."""

    finding: Finding
    text: str  # of an alarm for it
    is_seen: bool = True  # false while it only lingers


@dataclass(frozen=True)
class Excerpt:
    """Some rows of a log, under its header."""

    text: bytes
    row: int  # the one that it is about, counted from 1


@dataclass(frozen=True)
class Update:
    """Whatever this origin found at this place before, and does not list here, no longer stands."""

    origin: Origin
    place: str  # a channel or a device; empty in a source that has only one
    moment: Moment
    signs: tuple[Sign, ...] = ()
    assessment: Assessment | None = None  # for its measurements and limits
    excerpt: Callable[[], Excerpt] | None = None  # of a log, around this moment
