"""One incident in a log: where, when, and which counters moved."""

from dataclasses import dataclass
from enum import StrEnum


class Change(StrEnum):
    ROSE = "rose"
    FELL = "fell"
    BLANK = "blank"
    ZEROED = "zeroed"
    FROZEN = "frozen"
    UNSEEN = "unseen"  # a column of text holds a value that it seldom or never does


@dataclass(frozen=True, slots=True)
class Movement:
    """What one counter did."""

    column: str
    counter: int  # its index among its device's
    change: Change
    share: float  # of the blame for the incident
    value: float | str  # the furthest that it went
    usual: float
    is_rate: bool = False


@dataclass(frozen=True, slots=True)
class Incident:
    """It covers the places from `first` to `last`, inclusive, in its log's timeline."""

    first: int
    last: int
    score: float  # how far it departs, over all its rows. One row that only just departs scores 1.
    movements: tuple[Movement, ...]  # the weightiest first
    device: str = ""  # as the log's column of devices has it
    part: str = ""  # as the names of its columns have it
    is_silence: bool = False  # no rows came between `first` and `last`, or the part's columns were blank
    verdict: int | None = None  # a model's, as an index into `Verdicts.answers`
    follows: str = ""  # another device, which was silent when this began, and is the likelier cause
    has_followers: bool = False
    stands_until: int | None = (
        None  # the last place at which its counter has not come back, if later than `last`
    )
    kind: int = 0  # from 1; similar incidents have the same
    name: str = ""  # from the user's labels, or else from a model

    @property
    def asset(self) -> str:
        """What is blamed, as an export names it."""
        return self.device or self.part

    @property
    def location(self) -> str:
        """What is blamed, in full."""
        return " ".join(filter(None, (self.device, self.part)))

    @property
    def has_no_rows(self) -> bool:
        """Whether the whole device was silent. Its `first` and `last` are then the healthy rows on either side."""
        return self.is_silence and not self.part

    @property
    def kind_name(self) -> str:
        return f"K{self.kind}"

    @property
    def name_or_kind(self) -> str:
        return self.name or self.kind_name

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(movement.column for movement in self.movements)
