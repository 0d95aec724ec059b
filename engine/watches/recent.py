"""The last measurements of a live point, for its trend."""

from collections import deque
from collections.abc import Mapping

import numpy as np

from engine.condition.state import State
from engine.watches.views import Course

KEPT_SPANS = 720  # half an hour or more


class Recent:
    """It takes all its memory at the start. Small records that came one by one would scatter over the heap."""

    def __init__(self) -> None:
        self._states: deque[State] = deque(maxlen=KEPT_SPANS)
        self._times_s = np.zeros(KEPT_SPANS)
        self._values: dict[str, np.ndarray] = {}
        self._count = 0

    def add(self, time_s: float, state: State, values: Mapping[str, float]) -> None:
        for key in values:
            if key not in self._values:
                self._values[key] = np.full(KEPT_SPANS, np.nan)
        place = self._count % KEPT_SPANS
        for key, column in self._values.items():
            column[place] = values.get(key, np.nan)
        self._times_s[place] = time_s
        self._states.append(state)
        self._count += 1

    def course(self) -> Course:
        """The oldest first."""
        order = np.arange(self._count - len(self._states), self._count) % KEPT_SPANS
        values = {key: column[order] for key, column in self._values.items()}
        measured = {key: column for key, column in values.items() if not np.isnan(column).all()}
        return Course(self._times_s[order], tuple(self._states), measured)
