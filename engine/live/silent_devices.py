"""Devices whose rows have stopped, or sensors whose files have, while those of the others go on."""

from collections import defaultdict

from engine.condition.finding import Finding
from engine.condition.state import State
from engine.condition.trend.wording import duration_text
from engine.live.growing_log import LEAST_STALL_S
from engine.live.pace import Pace
from engine.messages import Message
from engine.pipelines.tables.incidents.wording import SILENT_DEVICE


class SilentDevices:
    """All times are on the log's own clock."""

    def __init__(self) -> None:
        # Both are by device.
        self._paces: dict[str, Pace] = defaultdict(Pace)
        self._last_row_s: dict[str, float] = {}

    def came(self, device: str, time_s: float) -> None:
        self._paces[device].came(time_s)
        self._last_row_s[device] = time_s

    def finding_on(self, device: str, now_s: float) -> Finding | None:
        """None while its next row is not overdue, or while it has shown no pace."""
        pace = self._paces[device]
        allowed_s = pace.stall_s(LEAST_STALL_S)
        if not pace.usual_s or now_s - self._last_row_s[device] <= allowed_s:
            return None
        evidence = Message(
            "The others go on, and nothing has come from this one for over {duration}.",
            duration=duration_text(allowed_s),
        )
        action = Message("Check it. If it is gone for good, remove its point.")
        return Finding(SILENT_DEVICE, State.NO_SIGNAL, Message("Fallen silent"), evidence, action)
