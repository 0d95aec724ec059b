"""A comb: the lines that regular impacts leave in an envelope spectrum, at their rate and at its harmonics."""

from dataclasses import dataclass

import numpy as np

from engine.dsp.lines import LINE_POINTS
from engine.tasks.bearing.measurements.beats import Beat
from engine.tasks.bearing.measurements.spectra import Spectra

HARMONICS = np.arange(1, 6)
SIDEBAND_HARMONICS = HARMONICS[:3]  # those around which sidebands are measured
VISIBLE_LINE = 3.5  # as a z-score
# Noise alone scores up to about 6, as the best of all frequencies and bands. Three times this is beyond doubt.
SIGNIFICANT = 7.0
STRONG_SCORE = 3 * SIGNIFICANT
# Healthy bearings show faint combs too. One is clear if it has this score once the band is whitened, or if it
# modulates a band this deeply. `benchmarks.comb_limits` chooses these three limits.
CLEAR_WHITENED_SCORE = 10.0
CLEAR_DEPTH = 0.56
# In a long span, even shallower ones than this score highly. They are traces of other things.
LEAST_DEPTH = 0.05
# Impacts that modulate a band this deeply hold two thirds of its power.
KNOCK_DEPTH = 1.3
# No race or ball of any usual bearing is struck less often in a turn.
LOWEST_IMPACT_ORDER = 1.8
# Lines closer together than this are not told apart.
LEAST_SPACING_POINTS = 2 * LINE_POINTS


@dataclass(frozen=True)
class Comb:
    frequency_hz: float  # of its fundamental
    band: int  # the one that shows it best
    score: float  # there, as a z-score
    lines: int  # how many of its `HARMONICS` are visible there
    whitened_score: float  # the best in any whitened band
    # How much its second-strongest harmonic modulates the power of a band, at most. A full sine gives 1, and the
    # sharpest impacts 2.
    depth: float
    beat: Beat

    @property
    def clarity(self) -> float:
        """Its strength as a multiple of the most that a healthy bearing shows."""
        when_whitened = min(self.whitened_score / CLEAR_WHITENED_SCORE, self.depth / LEAST_DEPTH)
        return max(when_whitened, self.depth / CLEAR_DEPTH)

    @property
    def is_clear(self) -> bool:
        return self.clarity >= 1

    @property
    def outlasts_whitening(self) -> bool:
        return self.whitened_score >= CLEAR_WHITENED_SCORE

    @property
    def is_of_impacts(self) -> bool:
        """Whether it is clear on both counts, which tones that beat are not."""
        return self.outlasts_whitening and self.depth >= CLEAR_DEPTH

    @property
    def is_a_knock(self) -> bool:
        return self.is_of_impacts and self.depth >= KNOCK_DEPTH


def comb_scores(lines: np.ndarray) -> np.ndarray:
    """The z-score of the sum of `lines` (..., harmonics, candidates), for each candidate.

    The tallest line counts only as much as the second tallest, because one line alone is no comb.
    """
    first, *others = np.moveaxis(lines, -2, 0)
    total, tallest, second = first.copy(), first, np.full_like(first, -np.inf)
    for line in others:
        tallest, second = np.maximum(tallest, line), np.maximum(second, np.minimum(tallest, line))
        total += line
    return (total - tallest + second) / np.float32(np.sqrt(lines.shape[-2]))


def sideband_score(spectra: Spectra, comb: Comb, spacing_hz: float, tolerance: float = 0.0) -> float:
    """The z-score of the lines at this distance, give or take a share `tolerance`, from the comb's low harmonics."""
    envelopes = spectra.envelopes
    if not LEAST_SPACING_POINTS * envelopes.step_hz < spacing_hz < comb.frequency_hz / LOWEST_IMPACT_ORDER:
        return 0.0
    steps = int(tolerance * spacing_hz / envelopes.step_hz)
    spacings_hz = spacing_hz + envelopes.step_hz * np.arange(-steps, steps + 1)
    centres_hz = comb.frequency_hz * SIDEBAND_HARMONICS[:, None]
    sidebands_hz = np.vstack([centres_hz - spacings_hz, centres_hz + spacings_hz])
    return float(comb_scores(envelopes.at(envelopes.z[comb.band], sidebands_hz)).max())
