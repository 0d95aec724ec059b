"""How alike two signatures are: by their lines at the best of many speeds, and by their timbre.

The three measures are weighed into a margin, which is roughly the log odds that two passages are of one vessel,
less what is needed to say so. docs/vessel-methods.md tells how the weights were chosen.
"""

from collections.abc import Sequence

import numpy as np

from engine.learners.geometry import unit_rows
from engine.tasks.vessel.contacts.signature import SIGNATURE_HZ, Signature
from engine.tasks.vessel.contacts.slices import BAND_HZ, HUMP_BANDS

LINES_WEIGHT, HUMPS_WEIGHT, DISTANCE_WEIGHT = 32.0, 5.0, 3.0
NEEDED = 1.5
USUAL_CROWD = 20  # vessels. Among more, a chance likeness is likelier, and more is needed in proportion.
POSSIBLE_MARGIN = -2.0  # a match that falls short by less is offered as "possibly"

# A family of lines keeps its ratios when the engine's speed changes, so all are moved together.
SPEEDS = np.linspace(-0.12, 0.12, 241)
SPEED_COSTS = np.minimum(2 * np.abs(SPEEDS), 0.1)  # of the lines' cosine
NARROW_BINS = 15  # what is wider is mostly echoes, which change as the vessel moves, and counts half
# Lines are scaled to their neighbours', so that the lowest, which are tallest, do not decide.
EVENED_BINS = 101
QUIETEST_DB = 0.7


class Library:
    """Signatures, made ready to be compared with others."""

    def __init__(self, signatures: Sequence[Signature] = ()) -> None:
        self._signatures = list(signatures)
        self._lines = [_evened_lines(signature) for signature in signatures]

    def add(self, signature: Signature) -> None:
        self._signatures.append(signature)
        self._lines.append(_evened_lines(signature))

    def margins(self, signature: Signature, crowd: int = USUAL_CROWD) -> np.ndarray:
        """For each that it holds. Above 0 it is taken for the same vessel. `crowd` counts those to choose from."""
        if not self._signatures:
            return np.empty(0)
        at_speeds = np.interp(
            SIGNATURE_HZ / (1 + SPEEDS[:, None]), SIGNATURE_HZ, _evened_lines(signature), 0, 0
        )
        cosines = unit_rows(at_speeds.astype(np.float32)) @ np.array(self._lines).T
        humps, distance_db = _compare_timbre(signature, self._signatures)
        return (
            LINES_WEIGHT * (cosines - SPEED_COSTS[:, None]).max(axis=0)
            + HUMPS_WEIGHT * humps
            - DISTANCE_WEIGHT * np.log1p(distance_db)
            - NEEDED
            - np.log(max(1, crowd / USUAL_CROWD))
        )


def score_of(margin: float) -> float:
    """From 0 to 1, and a half where a match is just good enough."""
    return round(float(1 + np.tanh(margin / 4)) / 2, 3)


def margin_of(score: float) -> float:
    """The inverse of `score_of`, as far as its rounding allows."""
    return float(4 * np.arctanh(np.clip(2 * score - 1, -0.9999, 0.9999)))


def _evened_lines(signature: Signature) -> np.ndarray:
    lines_db = signature.lines_db
    lines_db = (2 * lines_db - _running_mean(lines_db, NARROW_BINS)) * (lines_db != 0)
    evened = lines_db / np.sqrt(_running_mean(np.square(lines_db), EVENED_BINS) + QUIETEST_DB**2)
    return unit_rows((evened * np.interp(SIGNATURE_HZ, BAND_HZ, signature.audibility))[None])[0].astype(
        np.float32
    )


def _compare_timbre(signature: Signature, others: Sequence[Signature]) -> tuple[np.ndarray, np.ndarray]:
    """The correlation of their humps, and their mean distance in dB, in the bands where both are audible."""
    weights = np.square(signature.audibility * np.array([other.audibility for other in others])) + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    others_db = np.array([other.timbre_db for other in others])

    def centred(levels_db: np.ndarray) -> np.ndarray:
        return levels_db - (weights * levels_db).sum(axis=1, keepdims=True)

    def humps(levels_db: np.ndarray) -> np.ndarray:
        trend_db = _running_mean(weights * centred(levels_db), HUMP_BANDS) / _running_mean(
            weights, HUMP_BANDS
        )
        return unit_rows(centred(levels_db - trend_db) * np.sqrt(weights))

    correlation = (humps(signature.timbre_db) * humps(others_db)).sum(axis=1)
    return correlation, (weights * np.abs(centred(signature.timbre_db - others_db))).sum(axis=1)


def _running_mean(values: np.ndarray, width: int) -> np.ndarray:
    """Along the last axis, over an odd `width`."""
    padding = [(0, 0)] * (values.ndim - 1) + [(width // 2 + 1, width // 2)]
    sums = np.pad(values, padding, mode="symmetric").cumsum(axis=-1, dtype=float)
    return (sums[..., width:] - sums[..., :-width]) / width
