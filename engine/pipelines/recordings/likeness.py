"""Telling that files are pieces of one recording, so that validation keeps them on one side.

The start and the end of a file show how much its own spectrum varies. Two files that differ no more than that
cannot be told apart, and testing on one says nothing new of a model that was trained on the other.
"""

from collections.abc import Sequence

import numpy as np

from engine.data.examples import Excerpt
from engine.dsp.spectrum import decibels, welch
from engine.learners.geometry import squared_distances

LONGEST_EXCERPT = 1 << 16  # samples, from each end
FRAMES_AN_EXCERPT = 8  # without their overlap
SHORTEST_FRAME = 64  # samples; fewer give too few bins to tell files apart
# Two estimates of one spectrum lie a little nearer or further apart by chance.
CHANCE_MARGIN = 1.15
COMPARED_AT_ONCE = 1000  # files; beyond, pieces are looked for among neighbours in the list


def end_spectra(signal: Excerpt) -> np.ndarray | None:
    """(2, bins): the spectra in dB of the signal's start and of its end. None if it is too short or not finite."""
    half = min((signal.stop - signal.start) // 2, LONGEST_EXCERPT)
    if half < FRAMES_AN_EXCERPT * SHORTEST_FRAME:
        return None
    length = 1 << (half.bit_length() - 1)  # so that pieces of slightly different lengths compare
    ends = [signal.channel.read(start, start + length) for start in (signal.start, signal.stop - length)]
    if any(len(end) < length or not np.isfinite(end).all() for end in ends):
        return None
    with np.errstate(all="ignore"):
        spectra = decibels(welch(np.array(ends), 1.0, length // FRAMES_AN_EXCERPT))
    return spectra.astype(np.float32) if np.isfinite(spectra).all() else None


def same_recordings(spectra: Sequence[np.ndarray]) -> np.ndarray:
    """For each file, the first of those that it cannot be told from. Their `end_spectra` are of one size."""
    from scipy.sparse.csgraph import connected_components

    firsts = []
    for start in range(0, len(spectra), COMPARED_AT_ONCE):
        ends = np.array(spectra[start : start + COMPARED_AT_ONCE])  # (files, 2, bins)
        ends -= ends.mean(axis=(0, 1))
        rows = ends.reshape(2 * len(ends), -1)
        # Squared distances: from a file's start to its end, and between the nearest ends of each two files.
        within = np.square(ends[:, 0] - ends[:, 1]).sum(axis=1)
        between = squared_distances(rows, rows).reshape(len(ends), 2, len(ends), 2).min(axis=(1, 3))
        alike = between <= CHANCE_MARGIN**2 * np.minimum.outer(within, within)
        components = connected_components(alike, directed=False)[1]
        firsts.append(start + np.unique(components, return_index=True)[1][components])
    return np.concatenate(firsts)
