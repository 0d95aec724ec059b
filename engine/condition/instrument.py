"""What each task on recordings provides, to tell a signal's condition with no model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.condition.finding import Finding
from engine.condition.limit import Limit
from engine.condition.measurement import BandLevels, Measurement, Quantity
from engine.condition.usual import Tolerance
from engine.core.settings import Settings
from engine.figures.types import Evidence, Figure


@dataclass(frozen=True, eq=False)
class Reference:
    """Another channel of the same recording that times the signal, such as a tachometer."""

    name: str
    unit: str
    sample_rate_hz: float
    samples: np.ndarray  # they cover the same time as the span's


@dataclass(frozen=True, eq=False)
class Span:
    """As much of one channel as an instrument looks at in one go. It holds a signal throughout."""

    samples: np.ndarray  # finite; complex for I/Q
    sample_rate_hz: float
    context: Settings  # the task's
    references: tuple[Reference, ...] = ()
    centre_hz: float = 0.0  # the frequency that 0 Hz of complex samples stands for; 0.0 where none is stated
    unit: str = ""  # as the file or the source states it


@dataclass(frozen=True)
class Proposal:
    """Values for the context that the signal speaks for, such as another speed, which a user may accept."""

    values: Mapping[str, float]  # by the name of the setting
    title: str  # short enough for a button, such as "1,797 rpm"
    reason: str


@dataclass(frozen=True)
class Observation:
    """What an instrument makes of one span. Limits are applied to its measurements afterwards."""

    measurements: tuple[Measurement, ...]
    findings: tuple[Finding, ...] = ()
    unchecked: tuple[str, ...] = ()
    figures: tuple[
        Figure, ...
    ] = ()  # to show beside a finding that has none of its own, or when there is none
    proposals: tuple[Proposal, ...] = ()  # the likeliest first
    spectrum: BandLevels | None = None
    speed_hz: float | None = None  # of what is measured, where its levels depend on that
    account: Evidence | None = None  # the signal in a sentence, and details that are no measurements


@dataclass(frozen=True)
class Symptom:
    """A measurement that is zero or small until one fault begins, so that its growth names that fault."""

    quantity: Quantity
    least: float  # below this it is no finding, however it has grown
    finding: Finding  # its evidence is filled in


@dataclass(frozen=True)
class Watched:
    """What is held against a baseline, beside the spectrum."""

    # Amplitudes, which get learnt limits. Each is given in all the units that it may be measured in, the best first.
    levels: tuple[tuple[Quantity, ...], ...]
    symptoms: tuple[Symptom, ...] = ()
    # These measure much the same thing, so a user's danger level on one takes the place of those learnt for all.
    overlapping: tuple[Quantity, ...] = ()
    # These should stay as they were. A model learns their usual ranges too.
    tolerances: tuple[Tolerance, ...] = ()

    def applies_to(self, keys: Collection[str]) -> bool:
        """False for a reading that was stored before any of the `tolerances` was measured."""
        return bool(self.levels) or any(each.quantity.key in keys for each in self.tolerances)

    def levels_among(self, keys: Collection[str]) -> tuple[Quantity, ...]:
        """Each level in the best of its units that has one of these keys."""
        measured = ([quantity for quantity in level if quantity.key in keys] for level in self.levels)
        return tuple(quantities[0] for quantities in measured if quantities)


class Instrument(Protocol):
    """It keeps no state, so spans may be observed in any order, and on any thread."""

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        """All that it can measure, in the order in which they are shown."""

    @property
    def watched(self) -> Watched | None:
        """None where a change from a baseline means nothing."""

    def span_s(self, context: Settings) -> float:
        """How much signal it wants at a time. It makes what it can of less."""

    def limits(self, context: Settings) -> tuple[Limit, ...]:
        """Those that hold until the user gives others."""

    def observe(self, span: Span, limits: Mapping[str, Limit]) -> Observation:
        """`limits` are those in force, by key, since some findings only explain a level that is too high."""
