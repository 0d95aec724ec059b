"""What a model's passages show of the site, and whether a window holds anything beyond that and the weather."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.tasks.vessel.auto.passage import Passage, new_line_score
from engine.tasks.vessel.auto.rules import Rules
from engine.tasks.vessel.features import Features, line_frequencies_hz
from engine.tasks.vessel.hum import is_mains, widened
from engine.tasks.vessel.measurements import FLOOR_BINS

ROUGHNESS_EDGES_HZ = (
    FLOOR_BINS // 2,
    250,
    600,
    1200,
)  # each band is measured by itself, and the last is open
FEWEST_BINS = 50  # of such a band
# The variance of noise in dB is this, over the number of frames: those of one window, and those that each more adds.
NOISE_VARIANCE_DB, FIRST_FRAMES, FURTHER_FRAMES = 18.9, 5, 3


def site_lines_of(passages: Sequence[Passage], background: Sequence[bool], rules: Rules) -> np.ndarray:
    """A mask of the lines that the background shows, or that most vessels have in common.

    One or two vessels cannot show what is common to all, so of theirs only the mains are taken.
    """
    labels = np.array([passage.label for passage in passages])
    is_standing = np.array([widened(passage.lines > rules.site_line_db) for passage in passages])
    of_site = is_standing[np.array(background)[labels]].any(0)
    by_vessel = [is_standing[labels == label].any(0) for label in set(labels) if not background[label]]
    if not by_vessel:
        return of_site
    is_common = np.mean(by_vessel, axis=0) >= rules.site_share
    if len(by_vessel) < rules.site_vessels:
        is_common &= is_mains(line_frequencies_hz(len(is_common)))
    return of_site | is_common


def roughness(features: Features, site_lines: np.ndarray, rules: Rules) -> np.ndarray:
    """For each window, about 1 for weather: how far its lines and ripples exceed those of noise."""
    frequency_hz = line_frequencies_hz(len(site_lines))
    bands = np.digitize(frequency_hz, ROUGHNESS_EDGES_HZ, right=True) * ~(site_lines | is_mains(frequency_hz))
    counted = [bands == band for band in range(1, len(ROUGHNESS_EDGES_HZ) + 1)]
    variances = [features.lines_db[:, bins].var(axis=1) for bins in counted if bins.sum() >= FEWEST_BINS]
    frames = FIRST_FRAMES + FURTHER_FRAMES * (features.averaged - 1)
    of_ripples = np.sqrt(np.max([np.zeros(len(frames)), *variances], axis=0) * frames / NOISE_VARIANCE_DB)
    of_lines = new_line_score(replace(features, lines_db=features.lines_db * (bands > 0)), rules)
    return np.maximum(of_ripples, of_lines / rules.noise_line_score)
