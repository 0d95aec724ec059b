"""Bounding the work that a long table takes."""

import numpy as np


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """Evenly spaced rows, no more than `most` of them, so that every stretch of a log is still represented."""
    return rows[:: 1 + len(rows) // most]
