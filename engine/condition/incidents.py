"""The events in a log, device by device, and how well they caught the true incidents."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.condition.events import Event, EventFinder, EventRule
from engine.data.timeline import Timeline
from engine.evaluation.verdicts import Verdicts

SECONDS_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Incidents:
    """Each is the places `starts` to `ends`, inclusive, in a timeline's order."""

    starts: np.ndarray
    ends: np.ndarray
    announced: np.ndarray  # the place at which a live watch would have raised its alarm
    codes: np.ndarray  # its name, as an index into `Verdicts.answers`

    @classmethod
    def find(
        cls, rule: EventRule, codes: np.ndarray, weights: np.ndarray, timeline: Timeline, class_count: int
    ) -> "Incidents":
        """From each row's verdict and `EventRule.weights`, both in the timeline's order."""
        device_starts = np.flatnonzero(timeline.first == np.arange(len(codes))).tolist()
        found: list[tuple[int, Event]] = []
        for start, stop in pairwise([*device_starts, len(codes)]):
            finder = EventFinder(rule, class_count)
            finder.push(codes[start:stop], weights[start:stop])
            finder.finish()
            found += [(start, event) for event in finder.events]
        return cls(
            np.array([start + event.first for start, event in found], int),
            np.array([start + event.last for start, event in found], int),
            np.array([start + (event.announced_at or 0) for start, event in found], int),
            np.array([event.code for _, event in found], int),
        )

    @classmethod
    def of(cls, rule: EventRule, verdicts: Verdicts, healthy: np.ndarray, timeline: Timeline) -> "Incidents":
        """From verdicts in the table's order."""
        codes, weights = verdicts.codes[timeline.order], rule.weights(verdicts, healthy)[timeline.order]
        return cls.find(rule, codes, weights, timeline, len(healthy))

    def __len__(self) -> int:
        return len(self.starts)

    def covering(self, places: np.ndarray) -> np.ndarray:
        """The incident that each place lies in, or −1."""
        latest = np.searchsorted(self.starts, places, "right") - 1
        return np.where(places <= np.append(self.ends, -1)[latest], latest, -1)


def incident_measures(
    rule: EventRule, truth: np.ndarray, verdicts: Verdicts, healthy: np.ndarray, timeline: Timeline
) -> dict[str, float]:
    """How the incidents that were found compare with the true ones.

    A true incident is a run of rows with one fault's label. It is caught if one of its rows is flagged within
    an event. `truth` is −1 for rows that were not scored, and like `verdicts` is in the table's order.
    """
    if not healthy.any():
        return {}
    truth = truth[timeline.order]
    is_scored, is_labelled_healthy = truth >= 0, np.isin(truth, np.flatnonzero(healthy))
    weights = rule.weights(verdicts, healthy)[timeline.order] * is_scored
    found = Incidents.find(rule, verdicts.codes[timeline.order], weights, timeline, len(healthy))

    faulty = np.flatnonzero(is_scored & ~is_labelled_healthy)
    begins = (
        (np.diff(faulty, prepend=-2) > 1)
        | (np.diff(timeline.first[faulty], prepend=-1) != 0)
        | (np.diff(truth[faulty], prepend=-1) != 0)
    )
    events = found.covering(faulty)
    is_hit = (events >= 0) & (weights[faulty] > 0)
    caught, first_hits = np.unique((np.cumsum(begins) - 1)[is_hit], return_index=True)

    measures = {}
    if is_labelled_healthy.any():
        measures["Normal rows flagged %"] = 100 * np.mean(weights[is_labelled_healthy] > 0)
    if len(faulty):
        measures |= {"Incidents": begins.sum(), "Incidents caught %": 100 * len(caught) / begins.sum()}
    if (time_s := timeline.time_s) is not None:
        if len(caught):
            noticed = np.maximum(faulty[is_hit][first_hits], found.announced[events[is_hit][first_hits]])
            measures["Mean detection delay (s)"] = np.nanmean(
                time_s[noticed] - time_s[faulty[begins][caught]]
            )
        days = (np.nanmax(time_s) - np.nanmin(time_s)) / SECONDS_A_DAY * is_scored.mean()
        if days > 0 and is_labelled_healthy.any():
            measures["False alarms a day"] = (len(found) - len(np.unique(events[events >= 0]))) / days
    return {name: round(float(value), 2) for name, value in measures.items()}
