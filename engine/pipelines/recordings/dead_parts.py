"""Noticing that I or Q is dead while the other carries on. What is left of the signal can still be measured."""

import numpy as np

from engine.condition.finding import Finding
from engine.condition.state import State
from engine.data.quadrature import PART_NAMES
from engine.evaluation.verdicts import NO_SIGNAL
from engine.messages import Message
from engine.pipelines.recordings.stream import has_signal

# Of the other part's power: 13 dB under it, where a working radio's parts differ by a decibel.
DEAD_SHARE = 0.05
STRETCHES = 16  # of a span, in each of which a part may be flat
SHORTEST_STRETCH = 256  # samples
BUSY_SHARE = 0.3  # of a part's greatest swing. Between bursts, both parts may rightly be flat.


def has_signal_in_a_part(windows: np.ndarray) -> np.ndarray:
    """A mask over complex windows (n, samples): whether one is finite, and its I or its Q has a signal."""
    return np.isfinite(windows).all(1) & (has_signal(windows.real) | has_signal(windows.imag))


def dead_part_findings(samples: np.ndarray) -> list[Finding]:
    """None for a real signal."""
    if not np.iscomplexobj(samples):
        return []
    in_phase, quadrature = np.ascontiguousarray(samples.real), np.ascontiguousarray(samples.imag)
    if _is_dead(quadrature, in_phase):
        return [_finding(*reversed(PART_NAMES))]
    return [_finding(*PART_NAMES)] if _is_dead(in_phase, quadrature) else []


def _is_dead(part: np.ndarray, other: np.ndarray) -> bool:
    """Faint throughout, or flat for a stretch in which the other part is busy."""
    # A carrier near the centre can leave one part large but still, and the other small but moving.
    with np.errstate(over="ignore"):
        is_faint = part.var() < DEAD_SHARE * other.var() and part @ part < DEAD_SHARE * (other @ other)
    count = int(np.clip(len(part) // SHORTEST_STRETCH, 1, STRETCHES))
    used = len(part) // count * count
    swings, other_swings = (np.ptp(each[:used].reshape(count, -1), axis=1) for each in (part, other))
    return bool(is_faint or ((swings == 0) & (other_swings > BUSY_SHARE * other_swings.max())).any())


def _finding(dead: str, alive: str) -> Finding:
    return Finding(
        NO_SIGNAL,
        State.NO_SIGNAL,
        Message("{part} is dead", part=dead),
        Message("{dead} is flat or only noise, while {alive} carries a signal.", dead=dead, alive=alive),
        Message(
            "Check the cable and the converter of {dead}. If the signal is meant to lie on {alive} alone, "
            "choose that channel.",
            dead=dead,
            alive=alive,
        ),
    )
