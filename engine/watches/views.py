"""What a running watch shows of itself. These pass from its process to a console's."""

from dataclasses import dataclass, field

import numpy as np

from engine.condition.alarm import Alarm
from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.measurement import Measurement
from engine.condition.state import State
from engine.figures.types import Figure
from engine.workspace.assets.views import NO_VERDICT


@dataclass(frozen=True)
class PointView:
    name: str
    condition: Condition | None = None  # None until it has been judged
    value: Measurement | None = None  # the one that says most about it

    @property
    def state(self) -> State | None:
        return self.condition.state if self.condition else None


@dataclass(frozen=True)
class WatchView:
    asset_key: str
    points: tuple[PointView, ...] = ()
    trouble: Finding | None = None  # why there is no current verdict
    remarks: tuple[str, ...] = ()  # such as that samples were dropped
    readings: int = 0  # how many it has added to the history
    lost: int = 0  # overflows of the device, and windows, spans or lines that were skipped
    longest_delay_s: float = 0.0  # among the latest verdicts, each from the arrival of its last sample


@dataclass(frozen=True)
class Board:
    """All the watches that one process runs."""

    watches: tuple[WatchView, ...]
    unsaved: tuple[Alarm, ...]  # the workspace could not take them yet


@dataclass(frozen=True, eq=False)
class Course:
    """A point's latest spans or rows, which come much closer together than its history's readings."""

    times_s: np.ndarray = field(default_factory=lambda: np.empty(0))  # positions on the calendar
    states: tuple[State, ...] = ()
    values: dict[str, np.ndarray] = field(default_factory=dict)  # by key; NaN where it was not measured


@dataclass(frozen=True, eq=False)
class PointDetail:
    revision: str  # changes whenever the rest does
    assessment: Assessment | None  # with no figures
    figures: tuple[Figure, ...] = ()  # the task's own displays, the most telling first
    course: Course = field(default_factory=Course)


@dataclass(frozen=True, eq=False)
class Samples:
    """Of one point."""

    origin: str  # changes when the frames count from another start
    sample_rate_hz: float
    end_frame: int
    values: np.ndarray  # complex for I/Q
    centre_hz: float = 0.0


def no_verdict(title: str, evidence: str, action: str = "") -> Finding:
    return Finding(NO_VERDICT, State.NO_SIGNAL, title, evidence, action)
