"""Impacts that go on and on but keep no rate, as those of a ball whose flaw leaves the track and comes back."""

from collections.abc import Mapping

import numpy as np

from engine.condition.finding import Finding
from engine.condition.levels import CREST_FACTOR, KURTOSIS
from engine.condition.limit import Limit
from engine.condition.state import State
from engine.messages import Message
from engine.tasks.bearing.findings.bearing import UNPLACED
from engine.tasks.bearing.measurements.analysis import Analysis
from engine.tasks.bearing.measurements.faults import FAULTS

# Twice the most that a healthy simulated machine shows. `benchmarks.machines` measures that.
LASTING_KURTOSIS_LIMIT = 8.5
FEWEST_SECONDS = 3  # with fewer, one stray knock decides the median


def lasting_kurtosis(samples: np.ndarray, duration_s: float) -> float:
    """The median of each second's kurtosis, which neither a stray knock nor a start or a stop raises."""
    count = int(duration_s)
    seconds = samples[: len(samples) // count * count].reshape(count, -1)
    squares = np.square(seconds - seconds.mean(axis=1, keepdims=True), dtype=float)
    return float(np.median(np.square(squares).mean(axis=1) / np.square(squares.mean(axis=1))))


def irregular_impact_findings(
    analysis: Analysis, kurtosis: float, limits: Mapping[str, Limit]
) -> list[Finding]:
    """At most one. `kurtosis` is the whole span's, and a user's limit on that takes the place of this rule."""
    duration_s = analysis.transform.duration_s
    if KURTOSIS.key in limits or kurtosis < LASTING_KURTOSIS_LIMIT or duration_s < FEWEST_SECONDS:
        return []
    lasting = lasting_kurtosis(analysis.centred, duration_s)
    if not lasting >= LASTING_KURTOSIS_LIMIT:
        return []
    evidence = Message(
        "Sharp impacts keep coming: the kurtosis is {kurtosis:.1f} or more in half of the seconds, "
        "where smooth running gives 3.",
        kurtosis=lasting,
    )
    action = Message("Listen to the bearing, check its lubrication, and look for a loose part.")
    more_exact = (*FAULTS, UNPLACED, "gear", "knock", CREST_FACTOR.key)
    return [
        Finding(
            KURTOSIS.key, State.WATCH, Message("Irregular impacts"), evidence, action, yields_to=more_exact
        )
    ]
