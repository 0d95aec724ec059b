"""What a report knows of one asset, whether it comes from the register or from a batch."""

from dataclasses import dataclass

from engine.condition.assessment import Assessment
from engine.condition.latest import JudgedByLatest, with_least_time_left
from engine.condition.note import Note
from engine.condition.trend.trend import Trend

MOST_DRAWN_POINTS = 4  # of one asset, on its chart and in its annex


@dataclass(frozen=True)
class PointCase(JudgedByLatest):
    name: str
    latest: Assessment | None  # None while it has no reading
    count: int  # of its readings
    trend: Trend | None = None  # only where it may be drawn
    is_overdue: bool = False


@dataclass(frozen=True)
class Case:
    name: str
    points: tuple[PointCase, ...]  # the worst first
    place: str = ""
    is_simulated: bool = False
    notes: tuple[Note, ...] = ()  # the oldest first
    has_pass_or_fail: bool = False  # as its task has

    @property
    def worst(self) -> PointCase:
        return self.points[0] if self.points else PointCase("", None, 0)

    @property
    def trends(self) -> list[Trend]:
        return [point.trend for point in self.points[:MOST_DRAWN_POINTS] if point.trend]

    @property
    def soonest(self) -> PointCase:
        """The point with the least time left, which need not be the worst yet. With no estimate, it is the worst."""
        return with_least_time_left(self.points) or self.worst
