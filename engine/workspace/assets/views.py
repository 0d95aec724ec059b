"""What the register tells of its assets. All times are on the equipment's own clock, with no time zone."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.finding import Finding
from engine.condition.latest import JudgedByLatest, with_least_time_left
from engine.condition.measurement import Quantity
from engine.condition.note import Note
from engine.condition.outlook import TimeLeft
from engine.condition.state import State
from engine.pipelines.pipeline import Failure, Source
from engine.workspace.assets.asset import Asset, Point

OVERDUE = "overdue"  # the key of the finding that a point's readings have stopped
NO_VERDICT = "no_verdict"  # and of the finding that its watch is not judging it just now


@dataclass(frozen=True, eq=False)
class Sparkline:
    """The latest readings of the measurement that says most about a point."""

    quantity: Quantity
    times_s: np.ndarray  # as `History.times_s`
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class PointSummary(JudgedByLatest):
    point: Point
    count: int = 0  # of its readings
    latest: Assessment | None = None  # as judged from its past, and found overdue if it is; it has no figures
    sparkline: Sparkline | None = None
    notes: tuple[Note, ...] = ()  # its own and its asset's, the oldest first
    state_when_measured: State | None = None  # only if it is overdue

    @property
    def is_overdue(self) -> bool:
        return self.state_when_measured is not None


@dataclass(frozen=True, eq=False)
class AssetSummary:
    """A tile of the Overview. The state, finding, onset and sparkline are those of its worst point."""

    asset: Asset
    points: tuple[PointSummary, ...]  # the worst first
    notes: tuple[Note, ...] = ()  # on the asset and on any of its points, the oldest first

    @property
    def worst(self) -> PointSummary | None:
        return self.points[0] if self.points else None

    @property
    def latest(self) -> Assessment | None:
        return self.worst.latest if self.worst else None

    @property
    def state(self) -> State:
        return self.worst.state if self.worst else State.UNRATED

    @property
    def rank(self) -> tuple[int, float]:
        """Higher for the worse condition."""
        return self.worst.rank if self.worst else (State.UNRATED.severity(), 0.0)

    @property
    def finding(self) -> Finding | None:
        """The weightiest."""
        return self.latest.condition.findings[0] if self.latest and self.latest.condition.findings else None

    @property
    def onset_at(self) -> datetime | None:
        return self.latest.onset_at if self.latest else None

    @property
    def time_left(self) -> TimeLeft | None:
        """The shortest of any point, from that point's last reading."""
        soonest = with_least_time_left(self.points)
        return soonest.latest.time_left if soonest and soonest.latest else None

    @property
    def sparkline(self) -> Sparkline | None:
        return self.worst.sparkline if self.worst else None

    @property
    def last_reading_at(self) -> datetime | None:
        times = [each.latest.recorded_at for each in self.points if each.latest and each.latest.recorded_at]
        return max(times, default=None)

    @property
    def count(self) -> int:
        """Of the readings of all its points."""
        return sum(each.count for each in self.points)


@dataclass(frozen=True, eq=False)
class History:
    """All the readings of one point, the oldest first. Each array and tuple has an entry for each reading."""

    asset: Asset
    point: Point
    numbers: np.ndarray  # `api.reading` takes one, and gives its findings and the source to open
    # Seconds since 1970, counted as if the equipment's clock showed UTC. So draw them with no offset.
    times_s: np.ndarray
    states: tuple[State, ...]  # each as judged from its own past
    files: tuple[str, ...]  # their paths when they were recorded
    digests: tuple[str, ...]  # the SHA-256 of each file, likewise
    quantities: Mapping[str, Quantity]  # by key
    values: Mapping[str, np.ndarray]  # by key; NaN where it was not measured
    spectra_db: np.ndarray  # readings by bands, as `BandLevels`; NaN where there is none
    spectra_top_hz: np.ndarray
    notes: tuple[Note, ...]  # the point's and its asset's, the oldest first
    latest: (
        Assessment | None
    )  # as judged: it has the limits in force, the onset, and the time left with its fan
    leading_key: str | None  # of the measurement to show first, which is the sparkline's


@dataclass(frozen=True, eq=False)
class Reading:
    """One entry of a history."""

    asset: Asset
    point: Point
    assessment: Assessment  # as judged from its past; it has no figures
    source: Source  # an `Example` with its channel and context, or a `TableSource`: for `api.assess_one`
    is_available: bool  # whether that file is still there, and holds what was measured


@dataclass(frozen=True)
class WithdrawnReading:
    """It is kept, but its history is judged without it."""

    number: int
    point: str  # its name
    recorded_at: datetime
    file: str


@dataclass(frozen=True)
class AssetProposal:
    """An asset that some files speak for. Nothing is stored until it is saved."""

    asset: Asset
    count: int  # of its files
    first_at: datetime | None
    last_at: datetime | None
    notes: tuple[str, ...] = ()  # what the user should know first, such as where the dates come from
    is_known: bool = False  # the register has it already, so its files only need recording
    is_dated: bool = True  # false if the only dates are the times at which the files were last changed
    channels: tuple[str, ...] = ()  # in use in its files. One that is saved with no point stays left out.


@dataclass(frozen=True)
class Recorded:
    """What came of adding files to an asset's history."""

    asset: Asset
    added: int = 0  # readings
    known: int = 0  # files that the history had already
    failures: tuple[Failure[Source], ...] = ()
    notes: tuple[str, ...] = ()
    worst_added: State | None = None  # of the readings that `record` added, wherever in the history they lie
