"""What a live watch learns from its source."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Reading:
    """One window of a signal, or one row of a log."""

    columns: dict[str, Any]  # as `predict` writes them
    place: str = ""  # its device or its channel, where the source has several

    @property
    def prediction(self) -> Any:
        return self.columns["prediction"]


@dataclass(frozen=True)
class Judged:
    """What one delivery from a source gave."""

    readings: list[Reading] = field(default_factory=list)
    alarms: list[str] = field(default_factory=list)  # their texts
