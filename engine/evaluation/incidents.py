"""Rows of a log merged into incidents, and how well the true ones were caught."""

from dataclasses import dataclass

import numpy as np

from engine.evaluation.verdicts import Verdicts

BRIDGED_ROWS = 1  # an incident goes on across so many rows without an alarm
SECONDS_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Timeline:
    """A log's rows in the order of their asset, and then of their time."""

    order: np.ndarray  # positions in the table
    first: np.ndarray  # for each place in that order, the place where its asset starts
    time_s: np.ndarray | None  # in that order, since 1970


@dataclass(frozen=True, eq=False)
class Incidents:
    """Each is the places `starts` to `ends`, inclusive, in a timeline's order."""

    starts: np.ndarray
    ends: np.ndarray
    codes: np.ndarray  # the verdict that most of its rows have
    confidence: np.ndarray

    @classmethod
    def of(cls, verdicts: Verdicts, healthy: np.ndarray, timeline: Timeline) -> "Incidents":
        codes = verdicts.codes[timeline.order]
        places = np.flatnonzero(~np.append(healthy, [False, False])[codes])
        opens = _opens(places, timeline.first, BRIDGED_ROWS)
        members, size = np.cumsum(opens) - 1, len(verdicts.answers)
        votes = np.bincount(members * size + codes[places], minlength=opens.sum() * size).reshape(-1, size)
        named = votes.argmax(1)
        agreeing = codes[places] == named[members]
        confidence = np.bincount(
            members[agreeing], verdicts.confidence[timeline.order[places[agreeing]]], len(named)
        )
        return cls(
            places[opens],
            places[np.roll(opens, -1)],
            named,
            confidence / np.maximum(votes.max(1, initial=0), 1),
        )


def _opens(places: np.ndarray, first: np.ndarray, bridged: int) -> np.ndarray:
    return (np.diff(places, prepend=-99) > bridged + 1) | (np.diff(first[places], prepend=-1) != 0)


def incident_measures(
    truth: np.ndarray, verdicts: Verdicts, healthy: np.ndarray, timeline: Timeline
) -> dict[str, float]:
    """`truth` is −1 for rows that were not scored. A true incident is a run of rows with one fault's label."""
    sound = np.append(healthy, [False, False])
    truth, flagged = truth[timeline.order], ~sound[verdicts.codes[timeline.order]]
    faulty, quiet = (truth >= 0) & ~sound[truth], (truth >= 0) & sound[truth]
    if not healthy.any():
        return {}
    measures = {"Normal rows flagged %": 100 * flagged[quiet].mean()} if quiet.any() else {}
    places = np.flatnonzero(faulty)
    opens = _opens(places, timeline.first, 0) | (np.diff(truth[places], prepend=-1) != 0)
    caught, at = np.unique((np.cumsum(opens) - 1)[flagged[places]], return_index=True)
    if len(places):
        measures |= {"Incidents": opens.sum(), "Incidents caught %": 100 * len(caught) / opens.sum()}
    if timeline.time_s is not None:
        if len(caught):
            delays_s = timeline.time_s[places[flagged[places]][at]] - timeline.time_s[places[opens][caught]]
            measures["Mean detection delay (s)"] = np.nanmean(delays_s)
        alarms = np.flatnonzero(flagged & (truth >= 0))
        members = np.cumsum(_opens(alarms, timeline.first, BRIDGED_ROWS)) - 1
        days = (np.nanmax(timeline.time_s) - np.nanmin(timeline.time_s)) / SECONDS_A_DAY * np.mean(truth >= 0)
        if days > 0 and quiet.any():
            measures["False alarms a day"] = np.sum(np.bincount(members, faulty[alarms]) == 0) / days
    return {name: round(float(value), 2) for name, value in measures.items()}
