"""What a live watch learns from its source."""

from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

InputT = TypeVar("InputT", contravariant=True)


@dataclass(frozen=True)
class Place:
    """Where in a source that has several channels or devices. Both are empty in one that has not."""

    channel: str = ""
    device: str = ""


@dataclass(frozen=True)
class Reading:
    """One window of a signal, or one row of a log."""

    columns: dict[str, Any]  # as `predict` writes them; the values are those of a row of polars
    place: Place = field(default_factory=Place)
    not_judged: tuple[str, ...] = ()  # the channels of which the verdict says nothing

    @property
    def prediction(self) -> str | float | None:
        """The answer of a model of any kind: its `verdict` or its `rate`."""
        return self.columns["prediction"]

    @property
    def verdict(self) -> str:
        """The answer of a model that has classes."""
        return self.columns["prediction"]

    @property
    def rate(self) -> float | None:
        """The answer of a model that forecasts. None for a row without values."""
        return self.columns["prediction"]


@dataclass(frozen=True)
class Judged:
    """What one delivery from a source gave."""

    readings: list[Reading] = field(default_factory=list)
    alarms: list[str] = field(default_factory=list)  # their texts
    frame: int | None = None  # of a signal, at which the alarms were raised; None for the newest


class Judge(Protocol[InputT]):
    """Follows one source with one model. `SignalJudge` and `LogJudge` are the two."""

    @property
    def skipped(self) -> int:
        """Windows that it was never given, or lines that it could not read."""

    def push(self, delivery: InputT, /) -> Judged:
        """Judge what has just arrived."""

    def finish(self, *, source_has_ended: bool) -> Judged:
        """The watch is over: because its source has ended, or because it was stopped."""
