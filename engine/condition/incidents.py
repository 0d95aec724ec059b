"""The events in a log, device by device, and how well they caught the true incidents."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.condition.events import Event, EventFinder, EventRule
from engine.data.timeline import Timeline
from engine.evaluation.verdicts import Verdicts
from engine.messages import Message

SECONDS_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Incidents:
    """The events in a log. Each covers the places from its start to its end, inclusive, in a timeline's order."""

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
        located: list[tuple[int, Event]] = []  # each with the place at which its device's rows start
        for start, stop in pairwise([*device_starts, len(codes)]):
            finder = EventFinder(rule, class_count)
            finder.push(codes[start:stop], weights[start:stop])
            finder.finish()
            located += [(start, event) for event in finder.events]
        return cls(
            np.array([start + event.first for start, event in located], int),
            np.array([start + event.last for start, event in located], int),
            np.array([start + (event.announced_at or 0) for start, event in located], int),
            np.array([event.code for _, event in located], int),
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
    detected = Incidents.find(rule, verdicts.codes[timeline.order], weights, timeline, len(healthy))

    faulty = np.flatnonzero(is_scored & ~is_labelled_healthy)
    begins = _begins_an_incident(faulty, truth, timeline)
    detection = detected.covering(faulty)  # for each faulty row
    is_hit = (detection >= 0) & (weights[faulty] > 0)
    true_incident = np.cumsum(begins) - 1  # for each faulty row
    caught, first_hits = np.unique(true_incident[is_hit], return_index=True)

    measures: dict[str, float] = {}
    if is_labelled_healthy.any():
        measures[Message("Normal rows flagged %")] = 100 * np.mean(weights[is_labelled_healthy] > 0)
    if len(faulty):
        measures[Message("Incidents")] = begins.sum()
        measures[Message("Incidents caught %")] = 100 * len(caught) / begins.sum()
    if (time_s := timeline.time_s) is not None:
        if len(caught):
            # An incident is noticed once one of its rows is flagged and the event around that row is announced.
            noticed = np.maximum(
                faulty[is_hit][first_hits], detected.announced[detection[is_hit][first_hits]]
            )
            began = faulty[begins][caught]
            measures[Message("Mean detection delay (s)")] = np.nanmean(time_s[noticed] - time_s[began])
        days = (np.nanmax(time_s) - np.nanmin(time_s)) / SECONDS_A_DAY * is_scored.mean()
        if days > 0 and is_labelled_healthy.any():
            false_alarms = len(detected) - len(np.unique(detection[detection >= 0]))
            measures[Message("False alarms a day")] = false_alarms / days
    return {name: round(float(value), 2) for name, value in measures.items()}


def _begins_an_incident(faulty: np.ndarray, truth: np.ndarray, timeline: Timeline) -> np.ndarray:
    """For each of the places `faulty`, whether a true incident begins there. `truth` is in the timeline's order."""
    follows_a_gap = np.diff(faulty, prepend=-2) > 1
    is_another_device = np.diff(timeline.first[faulty], prepend=-1) != 0
    is_another_fault = np.diff(truth[faulty], prepend=-1) != 0
    return follows_a_gap | is_another_device | is_another_fault
