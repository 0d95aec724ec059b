"""Devices whose rows stop. Such a device is blamed before those that only feel its absence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.learners.departures.lapses import unusual_length
from engine.learners.departures.levels import DAY_S
from engine.learners.departures.norm import usual_step_s
from engine.pipelines.tables.incidents.blaming import LAPSE_STRENGTH, SCORED_LAPSE_ROWS
from engine.pipelines.tables.incidents.incident import Incident

FEWEST_STEPS = 5  # of the device's usual step, that a gap must last
FEWEST_STEP_ROWS = 10  # that show its usual step
FOLLOWING_STEPS = 5  # what begins so soon after a device's last row is put down to its silence
LEAD = 1.01  # of a silence's score over those of its followers


@dataclass(frozen=True)
class Gap:
    """Between two rows of one device. If its rows end before the log does, both are its last."""

    before: int
    after: int
    step_s: float  # the device's usual one
    unusual_s: float  # for this device, a gap is unusual if it is longer


def gaps_in(time_s: np.ndarray, log_end_s: float) -> Iterator[Gap]:
    """The unusual ones among one device's times."""
    step_s = usual_step_s(time_s)
    if step_s is None or len(time_s) < FEWEST_STEP_ROWS:
        return
    steps = np.diff(time_s, append=log_end_s) / step_s
    least_steps = max(FEWEST_STEPS, unusual_length(steps, len(time_s) * step_s / DAY_S))
    for row in np.flatnonzero(steps > least_steps).tolist():
        yield Gap(row, min(row + 1, len(time_s) - 1), step_s, least_steps * step_s)


def silence(device: str, first: int, last: int, steps: float) -> Incident:
    score = LAPSE_STRENGTH * min(steps, SCORED_LAPSE_ROWS) ** 0.5
    return Incident(first, last, score, (), device, is_silence=True)


def with_followers(
    incidents: Sequence[Incident], time_s: np.ndarray, steps_s: Mapping[str, float]
) -> list[Incident]:
    """What begins on other devices just as one falls silent follows from that, and ranks below it.

    `steps_s` has the usual step of each device that fell silent.
    """
    incidents = list(incidents)
    starts_s = time_s[[incident.first for incident in incidents]]
    for index, cause in enumerate(incidents):
        if not cause.has_no_rows:
            continue
        step_s = steps_s[cause.device]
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
