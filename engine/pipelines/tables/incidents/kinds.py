"""Grouping incidents in which the same counters moved the same way, on whichever device."""

from collections.abc import Hashable, Sequence

import numpy as np

from engine.pipelines.tables.incidents.incident import Incident

LEAST_LIKENESS = 0.7  # the cosine between an incident and its kind
MOST_KINDS = 1000  # that an incident is compared with. Any later kind has one incident.


def kinds_of(incidents: Sequence[Incident]) -> list[int]:
    """The number of each one's kind. They count from 1, in the order in which they first occur among these.

    The strongest incidents found the kinds, since in them it is plainest what moved.
    """
    patterns = [_pattern(incident) for incident in incidents]
    axes = {key: axis for axis, key in enumerate({key for pattern in patterns for key in pattern})}
    sums = np.zeros((len(axes), min(MOST_KINDS, len(incidents))), np.float32)  # of each kind's patterns
    lengths, kinds, count = np.ones(sums.shape[1]), [0] * len(incidents), 0
    for index in sorted(range(len(incidents)), key=lambda index: -incidents[index].score):
        moved, weights = [axes[key] for key in patterns[index]], np.array([*patterns[index].values()])
        weights = weights / np.sqrt(weights @ weights)
        likeness = weights @ sums[moved, :count] / lengths[:count]
        if count and likeness.max() >= LEAST_LIKENESS:
            kind = int(likeness.argmax())
        else:
            kind, count = count, count + 1
        kinds[index] = kind
        if kind < MOST_KINDS:
            sums[moved, kind] += weights
            lengths[kind] = np.sqrt(sums[:, kind] @ sums[:, kind])
    numbers = {kind: number for number, kind in enumerate(dict.fromkeys(kinds), 1)}
    return [numbers[kind] for kind in kinds]


def _pattern(incident: Incident) -> dict[Hashable, float]:
    """The share of the blame that each change has. The part is left out of the columns' names."""
    if incident.is_silence:
        return {"silent part" if incident.part else "silent device": 1.0}
    if not incident.movements:
        return {"nothing moved": 1.0}
    return {
        (movement.column.replace(incident.part, "") if incident.part else movement.column, movement.change): (
            movement.share
        )
        for movement in incident.movements
    }
