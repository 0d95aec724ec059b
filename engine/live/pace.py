"""How often a source usually sends something, and so how long it may be quiet."""

from collections import deque

MISSED_INTERVALS = 3  # a source has stalled when it has been quiet for so many of its usual intervals
REMEMBERED_PAUSES = 100


class Pace:
    """Learns a source's usual interval from the moments at which something came."""

    def __init__(self) -> None:
        self._came_at_s: float | None = None
        self._pauses_s: deque[float] = deque(maxlen=REMEMBERED_PAUSES)

    def came(self, at_s: float) -> None:
        """Something came at this moment, on any one clock."""
        if self._came_at_s is not None:
            self.paused(at_s - self._came_at_s)
        self._came_at_s = at_s

    def paused(self, pause_s: float) -> None:
        """Learn of a pause that was measured in another way."""
        self._pauses_s.append(pause_s)

    @property
    def usual_s(self) -> float:
        """The longest pause that has come twice, because once may be an outage. It is 0 until there is one."""
        return sorted([0.0, 0.0, *self._pauses_s])[-2]

    def stall_s(self, least_s: float, stated_interval_s: float = 0.0) -> float:
        """How long the source may be quiet. `stated_interval_s` is its pace by its own times, if it has any."""
        return max(least_s, MISSED_INTERVALS * max(stated_interval_s, self.usual_s))
