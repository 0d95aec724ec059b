"""The condition of one channel of a recording, or of one device in a log, with all that it rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from engine.condition.condition import Condition
from engine.condition.instrument import Proposal
from engine.condition.limit import Limit
from engine.condition.measurement import BandLevels, Measurement
from engine.condition.outlook import TimeLeft
from engine.condition.state import State
from engine.core.settings import Settings
from engine.figures.types import Evidence, Figure


@dataclass(frozen=True)
class Episode:
    """A stretch of a recording in which a finding holds."""

    start_s: float
    end_s: float
    key: str
    state: State


@dataclass(frozen=True)
class Assessment:
    """One row of `navdiag assess`."""

    file: str
    channel: str | None  # None for a table
    asset: str | None
    recorded_at: datetime | None
    condition: Condition
    measurements: tuple[Measurement, ...] = ()  # each at its worst
    limits: Mapping[str, Limit] = field(default_factory=dict)  # those in force, by key
    figures: tuple[Figure, ...] = ()  # of the worst span, for findings that have none of their own
    proposals: tuple[Proposal, ...] = ()
    episodes: tuple[Episode, ...] = ()
    notes: tuple[str, ...] = ()  # on how the file was read
    context: Settings = field(default_factory=Settings)  # the equipment, as the user or the file describes it
    span_s: tuple[float, float] | None = None  # the part of the recording, if only a part was asked for
    spectrum: BandLevels | None = None
    speed_hz: float | None = None  # as measured, or else as stated. A baseline is kept for each speed.
    account: Evidence | None = None  # the instrument's, of the worst span. It is kept as long as the figures.
    # These two come from the history that it belongs to.
    onset_at: datetime | None = None  # since when it has not been well
    time_left: TimeLeft | None = None

    @property
    def state(self) -> State:
        return self.condition.state

    @property
    def values(self) -> dict[str, float]:
        """The measurements, by key."""
        return {measurement.key: measurement.value for measurement in self.measurements}

    def without_figures(self) -> "Assessment":
        """A copy that takes little memory."""
        findings = tuple(replace(finding, figures=()) for finding in self.condition.findings)
        return replace(self, condition=replace(self.condition, findings=findings), figures=(), account=None)
