"""The first link of the chain: a number that needs no model, under a key that never changes."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Quantity:
    """What can be measured."""

    key: str  # its column in exports, and its name in limits and in a history
    title: str
    unit: str = ""
    worse_when: Literal["high", "low"] | None = "high"  # None where it only describes, as a speed does

    def of(self, value: float) -> "Measurement":
        return Measurement(self, float(value))


@dataclass(frozen=True)
class BandLevels:
    """A coarse spectrum, which is small enough to keep for every recording of a history."""

    top_hz: float
    levels_db: tuple[
        float, ...
    ]  # the power in each of equal bands from 0 Hz, re 1 g² or else the file's unit squared


@dataclass(frozen=True)
class Measurement:
    quantity: Quantity
    value: float
    # It is only what the noise of so short a capture gives, and the true one is better. This is not stored.
    is_in_noise: bool = field(default=False, compare=False)

    @property
    def key(self) -> str:
        return self.quantity.key
