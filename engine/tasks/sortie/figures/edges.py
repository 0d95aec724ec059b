"""The lines of a picture of a graph."""

import numpy as np

from engine.figures.types import Series


def edge_series(starts: np.ndarray, ends: np.ndarray) -> Series:
    """A faint line from each of `starts` to its entry in `ends`, both (edges, 2). NaN lifts the pen between them."""
    points = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)
    return Series("", points[:, 0], points[:, 1], "faint")
