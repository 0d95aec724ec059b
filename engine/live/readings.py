"""What a live watch learns from its source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.instrument import Span
from engine.condition.state import State
from engine.live.sources import Bookmark, SignalSource
from engine.live.updates import Moment, Update

InputT = TypeVar("InputT", contravariant=True)


@dataclass(frozen=True)
class Place:
    """Where in a source that has several channels, devices or points. All are empty in one that has not."""

    channel: str = ""
    device: str = ""
    point: str = ""

    @property
    def name(self) -> str:
        return self.point or self.device or self.channel


def place_of_channel(source: SignalSource, position: int) -> Place:
    """Empty for a source's only signal, be that real or complex."""
    return Place() if source.positions(joins_iq=True) == [position] else Place(channel=source.names[position])


def position_of_place(source: SignalSource, channel: str) -> int:
    """The inverse of `place_of_channel`."""
    return source.names.index(channel) if channel else source.positions(joins_iq=True)[0]


@dataclass(frozen=True)
class Reading:
    """A model's answer for one window of a signal or one row of a log, or the condition of a span or a device."""

    columns: dict[str, Any]  # as `predict` or `assess` writes them; the values are those of a row of polars
    place: Place = field(default_factory=Place)
    not_judged: tuple[str, ...] = ()  # the channels of which the verdict says nothing
    assessment: Assessment | None = None  # of a span's worst channel, or of a device's last row
    # These belong to an assessment. What stands is its own findings, those that linger, and the model's events.
    standing: Condition | None = None
    moment: Moment | None = None  # of its end
    span: Span | None = None  # the samples, where the span is whole and of one channel

    @property
    def state(self) -> State:
        return State(self.columns["state"])

    @property
    def span_s(self) -> tuple[float, float]:
        """Of a window or a span."""
        return self.columns["start_s"], self.columns["end_s"]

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

    readings: list[Reading] = field(default_factory=list)  # the model's
    updates: list[Update] = field(default_factory=list)  # for the annunciator, in their order
    conditions: list[Reading] = field(default_factory=list)  # those with an assessment
    bookmark: Bookmark | None = None  # how far a log has now been judged

    @classmethod
    def joined(cls, parts: Sequence["Judged"]) -> "Judged":
        return cls(
            [reading for part in parts for reading in part.readings],
            [update for part in parts for update in part.updates],
            [reading for part in parts for reading in part.conditions],
        )


class Judge(Protocol[InputT]):
    """Follows one source. `SignalJudge`, `PointsJudge` and `LogJudge` are the three."""

    @property
    def skipped(self) -> int:
        """Windows and spans that there was no time for, or lines that it could not read."""

    def push(self, delivery: InputT, /) -> Judged:
        """Judge what has just arrived."""

    def pass_over(self, delivery: InputT, /) -> Judged:
        """Take what has waited too long for the model to judge it."""

    def poll(self) -> Judged:
        """What has been finished in the meantime, although nothing has arrived."""

    def finish(self, *, source_has_ended: bool) -> Judged:
        """The watch is over: because its source has ended, or because it was stopped."""
