"""How strongly averaged envelope spectra show each bearing fault.

A damaged bearing is struck at a steady rate, which shows in the envelope spectrum as a comb: lines at
that rate and its harmonics. The spectra here are z-scores against their noise floor, with a row for each
carrier band. A point is one step along their frequency axis.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.dsp.envelope import TINY, z_scores

HARMONICS = np.arange(1, 6)
# Sidebands are looked for around these.
LOW_HARMONICS = HARMONICS[:3]
# Stated speeds can be 6% low, so the true one is over 6% higher.
SPEED_ERROR = 0.075
# Rolling elements slip by a further 1 or 2%.
SLIP = 0.015
# Some faults lie only 6% apart, so a comb at the edge of the search yields to one at its centre.
EDGE_DISCOUNT = 0.4
# Sidebands confirm a comb; they never make one.
SIDEBAND_WEIGHT = 0.3
# Noise alone scores about 3, as the best of many frequencies and bands.
SIGNIFICANT = 4.5
# Twice that is beyond what noise, and most healthy bearings, ever score.
CLEAR = 9.0
# One line of a comb counts as visible above this z-score.
VISIBLE_LINE = 3.5
# Hum lies at multiples of these, and its modulation at multiples of twice these.
MAINS_HZ = (50.0, 60.0)
# A line this near a shaft or mains harmonic is that harmonic; a 6203's BPFI is 1% from one.
SYNCHRONOUS_SHARE = 0.0015
# A peak's position is rounded to a point, so it may lie this much further off.
ROUNDING_POINTS = 0.7
# Half the width of a Hann-windowed line, in points.
LINE_POINTS = 3
# Where most bearings' impact rates lie, for the search that needs no speed.
BLIND_SEARCH_HZ = (30.0, 400.0)
BLIND_STEP_POINTS = 1 / 3
# A search around a stated frequency tries at least this many on each side of it.
FEWEST_STEPS = 64


@dataclass(frozen=True)
class Fault:
    """Where a fault shows. Multiples are named as in `Machine.multiples`."""

    symbol: str  # as analysts write its frequency
    multiple: str  # the one that times its impacts
    impacts_per_cycle: int = 1
    sideband_multiple: str | None = None  # the one that spaces its sidebands, or "shaft"

    def order(self, multiples: Mapping[str, float]) -> float:
        """Its impacts in one turn of the shaft; 0 if its multiple is not known."""
        return self.impacts_per_cycle * multiples.get(self.multiple, 0)

    def sideband_order(self, multiples: Mapping[str, float]) -> float:
        """The spacing of its sidebands over the shaft's frequency; 0 if it has none, or that is not known."""
        return {**multiples, "shaft": 1.0}.get(self.sideband_multiple or "", 0)


# By role. Stored models depend on this order.
FAULTS = {
    "outer": Fault("BPFO", "bpfo"),
    "inner": Fault("BPFI", "bpfi", sideband_multiple="shaft"),
    "ball": Fault("2×BSF", "bsf", impacts_per_cycle=2, sideband_multiple="ftf"),
    "cage": Fault("FTF", "ftf"),
}


@dataclass(frozen=True)
class Comb:
    """The best-fitting set of harmonics in one search."""

    score: float = 0.0  # a z-score; 0 where nothing could be searched
    frequency_hz: float = 0.0  # of its fundamental
    band: int = 0  # the carrier band that shows it best
    harmonics: int = 0  # how many of its lines are visible


@dataclass(frozen=True)
class Signature:
    """All the combs in one averaged spectrum."""

    faults: dict[str, Comb]  # by role, for the faults whose multiples are known
    shaft_hz: float | None  # as measured, or as stated where the shaft does not show
    shaft: Comb
    strongest: Comb  # at any frequency; the same with or without a speed
    asynchronous: Comb  # the strongest once the shaft's harmonics are removed


def signature(
    envelopes: np.ndarray,
    lines: np.ndarray,
    averaged: int,
    step_hz: float,
    stated_shaft_hz: float | None,
    multiples: Mapping[str, float],
) -> Signature:
    """Search for the combs of the shaft and of each fault.

    `envelopes` (bands, points) are envelope spectra and `lines` (points,) is the vibration's own spectrum.
    Both are means over `averaged` windows, with `step_hz` between points. `multiples` are the machine's.
    """
    z = _without_mains(z_scores(envelopes, averaged), step_hz, multiple=2)
    strongest = _strongest_comb(z, step_hz)
    if not stated_shaft_hz:
        return Signature({}, stated_shaft_hz, Comb(), strongest, strongest)

    shaft = _shaft_comb(z, z_scores(lines[None], averaged), step_hz, stated_shaft_hz)
    shaft_hz, speed_ratio = stated_shaft_hz, None
    if shaft.score > SIGNIFICANT:
        shaft_hz, speed_ratio = shaft.frequency_hz, shaft.frequency_hz / stated_shaft_hz
        z = _without_harmonics(z, shaft_hz / step_hz)
    faults = {}
    for role, fault in FAULTS.items():
        if order := fault.order(multiples):
            sideband_share = fault.sideband_order(multiples) / order
            faults[role] = _fault_comb(z, step_hz, order * stated_shaft_hz, speed_ratio, sideband_share)
    return Signature(faults, shaft_hz, shaft, strongest, _strongest_comb(z, step_hz))


def _strongest_comb(z: np.ndarray, step_hz: float) -> Comb:
    low_hz, high_hz = BLIND_SEARCH_HZ
    candidates = np.arange(low_hz / step_hz, high_hz / step_hz, BLIND_STEP_POINTS)
    return _best_comb(z, step_hz, candidates, _comb_scores(z, candidates))


def _shaft_comb(envelope_z: np.ndarray, line_z: np.ndarray, step_hz: float, stated_hz: float) -> Comb:
    """The shaft's harmonics, near the stated speed.

    The vibration's own lines are preferred, because in the envelope a fault's sidebands can pass for the
    shaft. Mains lines count half in placing the comb, as a motor's harmonics may coincide with them, and
    not at all in its score.
    """
    candidates = _candidates(stated_hz / step_hz, SPEED_ERROR)

    def best_in(z: np.ndarray) -> Comb:
        return _best_comb(z, step_hz, candidates, _comb_scores(z, candidates))

    humless_z = _without_mains(line_z, step_hz, multiple=1)
    without_hum, in_envelope = best_in(humless_z), best_in(envelope_z)
    if without_hum.score > min(CLEAR, in_envelope.score):
        comb, z = best_in((line_z + humless_z) / 2), line_z
    else:
        comb, z = in_envelope, envelope_z
    refined_hz = _refined_spacing(z[comb.band], comb.frequency_hz / step_hz) * step_hz
    return replace(comb, score=max(without_hum.score, in_envelope.score), frequency_hz=refined_hz)


def _refined_spacing(z: np.ndarray, spacing: float) -> float:
    """A comb's spacing, to a fraction of a point.

    A parabola through the top of each harmonic gives one estimate. The result is their median, weighted
    by the harmonics' heights.
    """
    nearest = np.clip(np.rint(HARMONICS * spacing).astype(np.intp), 2, len(z) - 3)
    peaks = nearest - 1 + z[nearest[:, None] + [-1, 0, 1]].argmax(axis=1)
    left, top, right = z[peaks - 1], z[peaks], z[peaks + 1]
    shift = np.clip((right - left) / (2 * np.maximum(2 * top - left - right, TINY)), -0.5, 0.5)
    estimates = (peaks + shift) / HARMONICS
    order = estimates.argsort()
    cumulative_height = np.maximum(top, TINY)[order].cumsum()
    return float(estimates[order][np.searchsorted(cumulative_height, cumulative_height[-1] / 2)])


def _fault_comb(
    z: np.ndarray, step_hz: float, stated_hz: float, speed_ratio: float | None, sideband_share: float
) -> Comb:
    """One fault's comb, near the frequency `stated_hz` that the stated speed gives it.

    `speed_ratio` is the measured speed over the stated one, if the shaft shows. The whole range of speeds is
    searched even then, as that measurement may be wrong. `sideband_share` is the sidebands' spacing over
    the fault's frequency.
    """
    candidates = _candidates(stated_hz / step_hz, SPEED_ERROR + SLIP)
    scores = _comb_scores(z, candidates)
    if sideband_share:
        orders = np.add.outer(LOW_HARMONICS, [-sideband_share, sideband_share]).ravel()
        sidebands = _comb_scores(z, candidates, orders)
        scores += SIDEBAND_WEIGHT * np.maximum(np.minimum(sidebands, scores) - SIGNIFICANT, 0)
    error = candidates * step_hz / (stated_hz * (speed_ratio or 1)) - 1
    edge = 2 * SLIP if speed_ratio else SPEED_ERROR + SLIP
    return _best_comb(z, step_hz, candidates, scores / (1 + EDGE_DISCOUNT * (error / edge) ** 2))


def _candidates(centre: float, error: float) -> np.ndarray:
    """Fundamentals within the share `error` of `centre`, in points.

    They are so close that the highest harmonic moves by at most half a point from one to the next.
    """
    steps = max(int(2 * error * centre * len(HARMONICS)), FEWEST_STEPS)
    return centre * (1 + np.linspace(-error, error, 2 * steps + 1))


def _comb_scores(z: np.ndarray, candidates: np.ndarray, orders: np.ndarray = HARMONICS) -> np.ndarray:
    """The z-score (bands, candidates) of the sum of each candidate's lines at these `orders`.

    The tallest line counts only as much as the second tallest, because one line alone is no comb.
    """
    tallest = second = np.full((len(z), len(candidates)), -np.inf, np.float32)
    total = np.zeros_like(tallest)
    for line in _interpolated(z, np.outer(orders, candidates)).swapaxes(0, 1):
        tallest, second = np.maximum(tallest, line), np.maximum(second, np.minimum(tallest, line))
        total += line
    return (total - tallest + second) / np.float32(np.sqrt(len(orders)))


def _best_comb(z: np.ndarray, step_hz: float, candidates: np.ndarray, scores: np.ndarray) -> Comb:
    band, index = np.unravel_index(scores.argmax(), scores.shape)
    visible = int((_interpolated(z, HARMONICS * candidates[index])[band] > VISIBLE_LINE).sum())
    return Comb(float(scores[band, index]), float(candidates[index] * step_hz), int(band), visible)


def _interpolated(z: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Each band's values at fractional points; 0 past the end of the spectrum."""
    below = np.minimum(positions.astype(np.intp), z.shape[1] - 2)
    share = (positions - below).astype(np.float32)
    inside = share <= 1
    return z.take(below, axis=1) * (inside * (1 - share)) + z.take(below + 1, axis=1) * (inside * share)


def _without_mains(z: np.ndarray, step_hz: float, multiple: int) -> np.ndarray:
    """Flatten the harmonics of `multiple` times either mains frequency."""
    for mains_hz in MAINS_HZ:
        z = _without_harmonics(z, multiple * mains_hz / step_hz)
    return z


def _without_harmonics(z: np.ndarray, spacing: float) -> np.ndarray:
    """Flatten the lines that peak on a multiple of `spacing` points, and spare those merely close to one."""
    harmonics = np.arange(spacing, z.shape[1] - LINE_POINTS - 1, spacing)
    harmonics = harmonics[harmonics >= LINE_POINTS]
    around = np.rint(harmonics).astype(np.intp)[:, None] + np.arange(-LINE_POINTS, LINE_POINTS + 1)
    heights = z.max(axis=0)[around]
    peaks = around[np.arange(len(around)), heights.argmax(axis=1)]
    lines = around[np.abs(peaks - harmonics) <= ROUNDING_POINTS + SYNCHRONOUS_SHARE * harmonics].ravel()
    z = z.copy()
    z[:, lines] = np.minimum(z[:, lines], 0)
    return z
