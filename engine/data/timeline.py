"""The order in which a log's rows are followed."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Timeline:
    """A log's rows in the order of their asset, and then of their time."""

    order: np.ndarray  # positions in the table
    first: np.ndarray  # for each place in that order, the place where its asset starts
    time_s: np.ndarray | None  # in that order, since 1970
