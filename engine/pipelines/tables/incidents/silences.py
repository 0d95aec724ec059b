"""Devices whose rows stop. Such a device is blamed before those that only feel its absence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.learners.departures.lapses import habitual
from engine.learners.departures.levels import DAY_S
from engine.learners.departures.norm import usual_step_s
from engine.pipelines.tables.incidents.blaming import LAPSE_STRENGTH, SCORED_LAPSE_ROWS
from engine.pipelines.tables.incidents.incident import Incident

FEWEST_STEPS = 5  # of the device's usual step, that a gap must last
FEWEST_ROWS = 10  # that show its usual step
FOLLOWING_STEPS = 5  # what begins so soon after a device's last row is put down to its silence
LEAD = 1.01  # of a silence's score over those of its followers


def gaps_in(time_s: np.ndarray, log_end_s: float) -> Iterator[tuple[int, int, float]]:
    """The rows of one device before and after each gap that is over twice its habit, and the gap's length in steps.

    If the device's rows end before the log does, the two are its last row.
    """
    step_s = usual_step_s(time_s)
    if step_s is None or len(time_s) < FEWEST_ROWS:
        return
    steps = np.diff(time_s, append=log_end_s) / step_s
    habit = habitual(steps, len(time_s) * step_s / DAY_S)
    for row in np.flatnonzero(steps > max(FEWEST_STEPS, 2 * habit)).tolist():
        yield row, min(row + 1, len(time_s) - 1), float(steps[row])


def silence(device: str, first: int, last: int, steps: float) -> Incident:
    score = LAPSE_STRENGTH * min(steps, SCORED_LAPSE_ROWS) ** 0.5
    return Incident(first, last, score, (), device, is_silence=True)


def with_followers(incidents: Sequence[Incident], time_s: np.ndarray) -> list[Incident]:
    """What begins on other devices just as one falls silent follows from that, and ranks below it."""
    incidents = list(incidents)
    starts_s = time_s[[incident.first for incident in incidents]]
    for index, cause in enumerate(incidents):
        if not cause.is_silence or cause.part or not cause.first:
            continue
        step_s = abs(time_s[cause.first] - time_s[cause.first - 1])
        is_near = (starts_s >= starts_s[index] - step_s) & (
            starts_s <= starts_s[index] + FOLLOWING_STEPS * step_s
        )
        for other in np.flatnonzero(is_near).tolist():
            effect = incidents[other]
            if effect.device != cause.device and not effect.is_silence:
                incidents[other] = replace(effect, follows=cause.device)
                score = max(incidents[index].score, LEAD * effect.score)
                incidents[index] = replace(cause, score=score, has_followers=True)
    return incidents
