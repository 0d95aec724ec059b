"""The timeline of a log: a lane for each device, with its incidents along it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.condition.state import State
from engine.figures.types import Axis, Chart, Series
from engine.messages import Message
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.ordering import time_at

MOST_LANES = 8  # that can be told apart. They are those with the strongest incidents.
MOST_BLOCKS = 4000  # more than a screen has pixels across
MOST_IN_LEGEND = 10
LANE_MARGIN = 0.6  # above the top lane and below the bottom one, in lanes
LONGEST_LANE_NAME = 24  # characters
WHOLE_LOG = Message("whole log")


def positions_of(log: IncidentLog) -> tuple[np.ndarray, Axis]:
    """Where each place lies along the horizontal axis, and that axis."""
    timeline = log.timeline
    if timeline.time_s is None:
        return timeline.order + 1.0, Axis(Message("Row"))
    if time_at(timeline, 0):
        return timeline.time_s, Axis(Message("Time"), is_calendar=True)
    return timeline.time_s, Axis(Message("Time"), "s")


@dataclass(frozen=True, eq=False)
class TimelineFigure:
    """The chart, and what lies behind each point of it. A log of one device has a lane for each of its parts."""

    log: IncidentLog

    @cached_property
    def lanes(self) -> list[str]:
        """Their names, from the bottom up."""
        devices = [lane.name for lane in self.log.search.lanes]
        by_rank = dict.fromkeys(
            [*map(self._lane_name, self.log.ranked), *(devices if self._is_by_device else [])]
        )
        return sorted([*by_rank][:MOST_LANES] or devices, reverse=True)

    @cached_property
    def chart(self) -> Chart:
        positions, time_axis = self._positions
        names = tuple(_shortened(name) or WHOLE_LOG for name in self.lanes)
        lanes = Axis("", limits=(-LANE_MARGIN, len(names) - 1 + LANE_MARGIN), ticks=names)
        title = Message("Timeline")
        if self._is_by_device and len(self.log.search.lanes) > len(names):
            title = Message(
                "Timeline: the {shown} devices with the strongest incidents, of {total:,}",
                shown=len(names),
                total=len(self.log.search.lanes),
            )
        extents = [
            (positions[places].min(), positions[places].max()) for places in map(self._places_of, self.lanes)
        ]
        logged = Series(
            "",
            np.ravel([(start, end, end) for start, end in extents]),
            np.ravel([(lane, lane, np.nan) for lane in range(len(names))]),
            "faint",
        )
        return Chart(title, time_axis, lanes, (logged, *self._blocks()), legend="beside")

    def extent_of(self, incident: Incident) -> tuple[float, float]:
        positions = self._positions[0]
        return float(positions[incident.first]), float(positions[self.log.last_place_of(incident)])

    def lane_of(self, incident: Incident) -> int | None:
        """None if its device has no lane."""
        name = self._lane_name(incident)
        return self.lanes.index(name) if name in self.lanes else None

    def incident_near(self, x: float, y: float, reach: float) -> Incident | None:
        """The nearest in the lane at `y`, if it lies within `reach` of `x`."""
        lane = self._lane_at(y)

        def distance(incident: Incident) -> float:
            start, end = self.extent_of(incident)
            return max(start - x, x - end, 0)

        in_lane = [incident for incident in self.log.ranked if self._lane_name(incident) == lane]
        nearest = min(in_lane, key=distance, default=None)
        return nearest if nearest and distance(nearest) <= reach else None

    def places_between(self, start: float, end: float, y: float) -> np.ndarray:
        """Those of the device whose lane is at `y`. If none lies between, it is the nearest one."""
        places = self._places_of(self._lane_at(y))
        positions = self._positions[0][places]
        between = np.flatnonzero((positions >= min(start, end)) & (positions <= max(start, end)))
        return places.start + (between if len(between) else np.abs(positions - start).argmin(keepdims=True))

    @cached_property
    def _positions(self) -> tuple[np.ndarray, Axis]:
        return positions_of(self.log)

    @property
    def _is_by_device(self) -> bool:
        return len(self.log.search.lanes) > 1

    def _lane_name(self, incident: Incident) -> str:
        return incident.device if self._is_by_device else incident.part or incident.device

    def _lane_at(self, y: float) -> str:
        return self.lanes[int(np.clip(round(y), 0, len(self.lanes) - 1))]

    def _places_of(self, lane_name: str) -> slice:
        lanes = self.log.search.lanes
        lane = next((lane for lane in lanes if lane.name == lane_name), lanes[0])
        return slice(lane.start, lane.stop)

    def _blocks(self) -> list[Series]:
        """Named incidents have the colour of their name, and the others that of their state."""
        lane_of = {name: lane for lane, name in enumerate(self.lanes)}
        by_name: dict[str, list[Incident]] = defaultdict(list)
        for incident in [each for each in self.log.ranked if self._lane_name(each) in lane_of][:MOST_BLOCKS]:
            by_name[incident.name].append(incident)
        counts = Counter({name: len(incidents) for name, incidents in by_name.items() if name})
        in_legend = dict(counts.most_common(MOST_IN_LEGEND))
        return [
            Series(
                (name if name in in_legend else "") if name else Message("not named"),
                np.ravel([self.extent_of(incident) for incident in incidents]),
                np.repeat([lane_of[self._lane_name(incident)] for incident in incidents], 2),
                "blocks",
                label=name or None,
                state=None if name else State.WATCH,
            )
            for name, incidents in sorted(by_name.items())
        ]


def _shortened(name: str) -> str:
    """Names of ports and hosts differ at their ends."""
    return name if len(name) <= LONGEST_LANE_NAME else f"…{name[1 - LONGEST_LANE_NAME :]}"
