"""Places for a plot's labels in which they touch neither each other nor a curve. All is in pixels, y downwards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

GAP = 3  # around each label
CLEARANCE = 6  # above a curve, which leaves room for a cursor's dot


class Wanted(NamedTuple):
    x: float  # of its middle
    width: float
    hangs: bool = False  # from the top of the plot; otherwise it stands just above the curves


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def touches(self, other: "Box") -> bool:
        is_beside = self.left >= other.left + other.width + GAP or other.left >= self.left + self.width + GAP
        return not is_beside and abs(self.top - other.top) < self.height


def skyline(outlines: Sequence[tuple[np.ndarray, np.ndarray]], width: int, height: float) -> np.ndarray:
    """The top of the curves, each given as its x and its y, in every column of the plot."""
    tops = np.full(width, height, float)
    for x, y in outlines:
        if len(x):
            tops = np.fmin(tops, np.interp(np.arange(width), x, y, left=height, right=height))
            is_inside = (x >= 0) & (x < width)
            np.fmin.at(tops, x[is_inside].astype(int), y[is_inside])
    return tops


def place(labels: Sequence[Wanted], tops: np.ndarray, line_height: float) -> list[Box | None]:
    """A box for each label under the `skyline`'s `tops`, or None where there is no room. Earlier ones come first."""
    boxes: list[Box | None] = []
    for label in labels:
        if label.width > len(tops):
            boxes.append(None)
            continue
        left = min(max(label.x - label.width / 2, 0), len(tops) - label.width)
        beneath = tops[max(0, int(left) - 1) : int(left + label.width) + 2]
        lowest = float(beneath.min()) - CLEARANCE - line_height
        rows = np.arange(0, lowest + 1e-9, line_height + 1)
        free = (
            Box(left, top, label.width, line_height)
            for top in (rows if label.hangs else lowest - rows).tolist()
        )
        boxes.append(
            next((box for box in free if not any(box.touches(other) for other in boxes if other)), None)
        )
    return boxes
