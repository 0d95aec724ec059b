"""Columns from which a number to predict can all but be worked out, and which may not be known beforehand."""

from collections.abc import Sequence

import numpy as np

from engine.messages import Message
from engine.pipelines.tables.required_columns import quoted
from engine.pipelines.tables.thinning import thinned

FEWEST_ROWS, SURVEYED_ROWS = 30, 2000
# The share of the target's variance that may be left unexplained by one column, by two and by three.
UNEXPLAINED_SHARES = (0.02, 0.002, 1e-6)


def giveaway_notes(names: Sequence[str], numbers: np.ndarray, targets: np.ndarray) -> tuple[str, ...]:
    """Columns are taken one at a time, each for what it adds to a straight-line fit. Blanks count as the mean."""
    if len(targets) < FEWEST_ROWS or not names or not np.ptp(targets):
        return ()
    numbers, targets = thinned(numbers, SURVEYED_ROWS), thinned(targets, SURVEYED_ROWS)
    is_known = np.abs(numbers) < 1e100  # so that squares stay finite
    means = np.where(is_known, numbers, 0).sum(0) / np.maximum(is_known.sum(0), 1)
    columns, unexplained = np.where(is_known, numbers - means, 0), targets - targets.mean()
    total, sizes, taken = unexplained @ unexplained, np.square(columns).sum(0), []
    for share in UNEXPLAINED_SHARES:
        lengths = np.square(columns).sum(0)
        gains = np.divide(
            np.square(unexplained @ columns), lengths, out=np.zeros(len(names)), where=lengths > 1e-12 * sizes
        )
        if not gains.any():
            break
        taken.append(int(gains.argmax()))
        direction = columns[:, taken[-1]] / np.sqrt(lengths[taken[-1]])
        unexplained = unexplained - direction * (direction @ unexplained)
        columns = columns - np.outer(direction, direction @ columns)
        if unexplained @ unexplained <= share * total:
            note = Message(
                "The target can all but be worked out from {names}. "
                "Leave out whatever is not known before the day is flown, or the scores will flatter.",
                names=quoted([names[column] for column in taken]),
            )
            return (note,)
    return ()
