"""The order in which a log's rows are followed."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Timeline:
    """A log's rows in the order of their asset, and then of their time."""

    # Each array has the shape (rows,). A "place" is a position in this order.
    order: np.ndarray  # for each place, the row's position in the table
    first: np.ndarray  # for each place, the place of the first row of the same asset
    time_s: np.ndarray | None  # for each place, seconds since 1970; None if the log has no times
    notes: tuple[str, ...] = ()  # on how the times were read
