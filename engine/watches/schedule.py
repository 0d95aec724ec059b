"""When a point that is watched without a break adds a reading to its history."""

from dataclasses import dataclass

from engine.condition.condition import Condition

RECOVERED_S = 30.0  # so long it must have been better, so that a finding which flickers adds few readings


@dataclass
class ReadingSchedule:
    """One reading in each interval; at once for a new finding or a worse state; and soon for a better one."""

    _kept: Condition | None = None  # that of the last reading
    _kept_s: float = 0.0
    _better_since_s: float | None = None

    def is_due(self, condition: Condition, time_s: float, interval_s: float) -> bool:
        """If it is, it counts as kept."""
        kept = self._kept
        if kept is not None and abs(time_s - self._kept_s) < interval_s and not _is_news(condition, kept):
            if (condition.state, set(condition.keys)) == (kept.state, set(kept.keys)):
                self._better_since_s = None
                return False
            if self._better_since_s is None:
                self._better_since_s = time_s
            if time_s - self._better_since_s < RECOVERED_S:
                return False
        self._kept, self._kept_s, self._better_since_s = condition, time_s, None
        return True


def _is_news(condition: Condition, kept: Condition) -> bool:
    return condition.state.severity() > kept.state.severity() or not set(condition.keys) <= set(kept.keys)
