"""Telling a tachometer's pulses from vibration, in a channel whose name does not say."""

import numpy as np

NEAR_A_LEVEL = 0.1  # of the distance between the low and the high level
RESTING_SHARE = 0.9  # of the samples; the others are on an edge
FEWEST_PULSES = 2
UNEVEN_SPACING = 0.25  # the scatter of the time between pulses, as a share of its mean


def is_tachometer(samples: np.ndarray) -> bool:
    """Whether the samples rest on two levels and switch between them evenly.

    Impacts ring about one level. An overloaded accelerometer switches at random or, on a strong tone,
    evenly about zero.
    """
    if not (np.isfinite(samples).all() and np.ptp(samples) > 0):
        return False
    height = (samples - samples.min()) / np.ptp(samples)
    if np.mean(np.minimum(height, 1 - height) < NEAR_A_LEVEL) < RESTING_SHARE:
        return False
    is_about_zero = abs(samples.max() + samples.min()) < NEAR_A_LEVEL * np.ptp(samples)
    is_high_half_the_time = abs(height.mean() - 0.5) < NEAR_A_LEVEL
    if is_about_zero and is_high_half_the_time:
        return False
    rises = np.flatnonzero((height[:-1] < 0.5) & (height[1:] >= 0.5))
    spacing = np.diff(rises)
    return len(rises) >= FEWEST_PULSES and bool(spacing.std() < UNEVEN_SPACING * spacing.mean())
