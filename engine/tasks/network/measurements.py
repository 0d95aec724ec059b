"""Numbers about a log that need no model: how regularly it was written, and how long its faults last."""

import numpy as np

from engine.data.timeline import Timeline

STEP_TOLERANCE = 0.25  # a step within this share of the median step is a regular one


def time_steps_s(timeline: Timeline) -> np.ndarray:
    """The time from each row to the next of the same device. Empty for a log without times."""
    if timeline.time_s is None:
        return np.empty(0)
    return np.diff(timeline.time_s)[np.diff(timeline.first) == 0]


def regular_share(steps_s: np.ndarray) -> float:
    """The share of these `time_steps_s` that are close to their median."""
    median_s = np.median(steps_s)
    return float(np.mean(np.abs(steps_s - median_s) < STEP_TOLERANCE * median_s))


def median_fault_rows(places: np.ndarray, codes: np.ndarray) -> float:
    """The median length of a run of consecutive rows with one fault, or 0 where there is no fault.

    `places` are those of the faulty rows, in the timeline's order, and `codes` are their classes.
    """
    run_ends = np.flatnonzero((np.diff(places) > 1) | (np.diff(codes) != 0))
    return float(np.median(np.diff([-1, *run_ends, len(places) - 1])))


def whole_fault_rows(places: np.ndarray, is_healthy: np.ndarray, timeline: Timeline) -> np.ndarray:
    """The length of each faulty stretch that is labelled throughout, with a healthy row on either side.

    `places` are those of the labelled rows, in the timeline's order. A few scattered labels show no length.
    """
    healthy = np.flatnonzero(is_healthy)
    rows_between, labelled_between = np.diff(places[healthy]) - 1, np.diff(healthy) - 1
    is_one_device = np.diff(timeline.first[places[healthy]]) == 0
    return rows_between[(rows_between > 0) & (rows_between == labelled_between) & is_one_device]
