"""How strongly each slice speaks for a vessel.

Wind, rain and a louder sea have smooth spectra, whose ripples are new in every slice. A vessel's lines, the
pattern of its echoes and the beat of its propeller stay. So each slice is correlated with its neighbours in
time, band by band, which needs no model and no known background. Less is asked of a sound that also rises and
falls, as a vessel does that passes.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.tasks.vessel.contacts.site import Site
from engine.tasks.vessel.contacts.slices import BAND_HZ, BEAT_HZ, HUMP_BANDS, LINE_HZ, Slices
from engine.tasks.vessel.features import LOWEST_HZ, USUAL_BAND_HZ
from engine.tasks.vessel.measurements import CAVITATION_HZ, FLOOR_BINS, SLOWEST_SURE_BEAT_HZ

NEIGHBOURS = 6  # slices on either side
ECHO_QUANTILE = 0.3  # of the zones
# More than so many add nothing to a passing sound, or a long squall would prove the faintest likeness.
PASSING_NEIGHBOURS = 6
AMBIENT_SLICES = 45  # the ambient level is the median of so many
RISE_DB = 3.0  # above it, a band holds a passing sound
# The correlation that is evidence, in deviations of what noise gives.
NEEDED_IF_PASSING, NEEDED_IF_STEADY = 3.0, 9.0
# Only the strongest count. All of them would add up faint likenesses, such as those of a recorder's filter.
COUNTED_ZONES = 3

# The deviation of a slice's noise: that of three overlapping periodograms for lines, and of one for beats.
LINE_NOISE_DB, BEAT_NOISE_DB = 2.8, 5.6
HUMP_NOISE_DB = 0.5
NOISE_FACTOR = 1.56  # the taper makes neighbouring bins alike, and a median varies more than a mean

# The zones that are correlated one by one. The beats are one more, and the humps are the last.
# Below the first, the running median has no neighbours on one side, and any steep slope looks like a line.
ZONE_EDGES_HZ = np.array([FLOOR_BINS // 2 + 1, 125, *range(250, USUAL_BAND_HZ + 1, 250)])
_ZONE_STARTS = np.append(ZONE_EDGES_HZ - LOWEST_HZ, len(LINE_HZ) + len(BEAT_HZ))  # as columns
_IN_ZONE = np.vstack(
    [
        (ZONE_EDGES_HZ[:-1, None] < BAND_HZ) & (ZONE_EDGES_HZ[1:, None] >= BAND_HZ),
        CAVITATION_HZ[0] < BAND_HZ,
        BAND_HZ > 0,
    ]
)


def patterns_of(slices: Slices, site: Site) -> np.ndarray:
    """(slices, columns): the lines and the beats that are not the site's, in deviations of their noise."""
    counted_lines = (ZONE_EDGES_HZ[0] <= LINE_HZ) & ~site.lines
    counted_beats = (BEAT_HZ >= SLOWEST_SURE_BEAT_HZ) & ~site.beats
    counted = np.append(counted_lines, counted_beats)
    patterns = np.hstack([slices.lines_db / LINE_NOISE_DB, slices.beats_db / BEAT_NOISE_DB]) * counted
    # A strong line lifts the floor around it, and so pushes its whole zone down.
    for start, stop in pairwise(_ZONE_STARTS):
        zone, is_counted = patterns[:, start:stop], counted[start:stop]
        zone -= zone.sum(axis=1, keepdims=True) * np.float32(is_counted / max(1, is_counted.sum()))
    return patterns


def zone_levels_db(bands_db: np.ndarray) -> np.ndarray:
    """From (..., bands) to (..., zones)."""
    return bands_db @ (_IN_ZONE / _IN_ZONE.sum(axis=1, keepdims=True)).T


def persistence(patterns: np.ndarray, bands_db: np.ndarray) -> np.ndarray:
    """(slices, zones): the correlation with the neighbouring slices, as a multiple of what is evidence."""
    rise_db = bands_db - _ambient_db(bands_db)
    has_risen = zone_levels_db(rise_db) > RISE_DB
    has_risen[:, -1] = has_risen.any(axis=1)
    # A hump must be in the sound itself, and new. A shower that drowns a hump of the site leaves none.
    in_sound_db = _humps_db(bands_db)
    humps = _humps_db(rise_db).clip(np.minimum(in_sound_db, 0), np.maximum(in_sound_db, 0)) / HUMP_NOISE_DB
    correlations = _correlations(np.hstack([patterns, humps.astype(np.float32)]))
    steady = _typical(correlations, correlations != 0) / NEEDED_IF_STEADY
    steady[:, -1] = 0  # humps are measured against the ambient, so only a sound that has risen has any
    both_risen = has_risen[:, :, None] & _neighbours_of(has_risen)
    passing = _typical(correlations, both_risen, PASSING_NEIGHBOURS) / NEEDED_IF_PASSING
    return np.maximum(steady, passing)


def _humps_db(bands_db: np.ndarray) -> np.ndarray:
    padded = np.pad(bands_db, ((0, 0), (HUMP_BANDS // 2,) * 2), mode="edge")
    return bands_db - np.median(sliding_window_view(padded, HUMP_BANDS, axis=1), axis=2)


def strength(by_zone: np.ndarray) -> np.ndarray:
    """One figure for each slice, from its `persistence`. It speaks for a vessel from 1 up."""
    return np.linalg.norm(np.sort(by_zone, axis=1)[:, -COUNTED_ZONES:], axis=1)


def _correlations(patterns: np.ndarray) -> np.ndarray:
    """(slices, zones, neighbours), in the order of `_neighbours_of`. It is 0 where there is no neighbour."""
    noise = NOISE_FACTOR * np.sqrt(np.add.reduceat(patterns.any(axis=0), _ZONE_STARTS).clip(1))
    correlations = np.zeros((len(patterns), len(_ZONE_STARTS), 2 * NEIGHBOURS), np.float32)
    for lag in range(1, min(NEIGHBOURS + 1, len(patterns))):
        products = np.add.reduceat(patterns[lag:] * patterns[:-lag], _ZONE_STARTS, axis=1) / noise
        # An echo, or a buffer that was written twice, is alike in all zones. A vessel shows in some.
        products -= np.quantile(products / noise, ECHO_QUANTILE, axis=1, keepdims=True).clip(0) * noise
        correlations[lag:, :, NEIGHBOURS - lag] = correlations[:-lag, :, NEIGHBOURS + lag - 1] = products
    return correlations


def _neighbours_of(values: np.ndarray) -> np.ndarray:
    """(slices, zones, neighbours), the earliest first."""
    padded = np.pad(values, ((NEIGHBOURS, NEIGHBOURS), (0, 0)))
    return np.delete(sliding_window_view(padded, 2 * NEIGHBOURS + 1, axis=0), NEIGHBOURS, axis=2)


def _ambient_db(levels_db: np.ndarray) -> np.ndarray:
    """Near either end it is that of the nearest whole stretch, so a sound that is still rising stands above it."""
    span = min(AMBIENT_SLICES, len(levels_db))
    medians = np.median(sliding_window_view(levels_db, span, axis=0), axis=2)
    return np.pad(medians, ((span // 2, (span - 1) // 2), (0, 0)), mode="edge")


def _typical(correlations: np.ndarray, counted: np.ndarray, most: int = 2 * NEIGHBOURS) -> np.ndarray:
    """The median of those that are `counted`, in its own deviations. So one echo or repeat proves nothing."""
    ordered, count = np.sort(np.where(counted, correlations, np.inf), axis=2), counted.sum(axis=2)
    middle = np.stack([(count - 1) // 2, count // 2], axis=2)
    has_the_next = counted[:, :, NEIGHBOURS - 1 : NEIGHBOURS + 1].any(axis=2)  # then one alone will do
    median = np.where((count > 1) | has_the_next, np.take_along_axis(ordered, middle, axis=2).mean(axis=2), 0)
    return np.maximum(median, 0) * np.sqrt(count.clip(max=most))
