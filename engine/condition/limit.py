"""Watch, alert and danger levels on one measurement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from engine.condition.finding import Finding
from engine.condition.measurement import Measurement, Quantity
from engine.condition.state import State
from engine.core.formatting import USUAL_DIGITS, digits_to_tell, number_text
from engine.errors import InputError
from engine.messages import Message

LEVEL_STATES = (State.WATCH, State.ALERT, State.DANGER)
Edges = tuple[float | None, float | None, float | None]  # in that order; None where there is no such level
# A level as a user gives it: a number, or the lowest and the highest value allowed.
Level = float | tuple[float, float] | None
Levels = tuple[Level, Level, Level]

_PASSED = {
    State.WATCH: Message("watch level"),
    State.ALERT: Message("alert level"),
    State.DANGER: Message("danger level"),
}
ACTIONS = {
    State.WATCH: Message("Measure it more often, and look for the cause."),
    State.ALERT: Message("Find the cause, and plan the work."),
    State.DANGER: Message("Act now: stop it, or take load off it, and find the cause."),
}


class Origin(StrEnum):
    """Where a limit comes from."""

    USER = "user"
    STANDARD = "standard"
    BASELINE = "baseline"
    RULE_OF_THUMB = "rule_of_thumb"  # passing it is a finding, but keeping within it is no proof of health


@dataclass(frozen=True)
class Limit:
    quantity: Quantity
    levels: Edges
    origin: Origin
    title: str  # says whose limit it is, such as "ISO 20816-3, group 2, rigid"
    floors: Edges | None = None  # of a two-sided limit, whose `levels` are then its ceilings

    @classmethod
    def from_user(cls, quantity: Quantity, levels: Sequence[Level]) -> "Limit":
        """Raises `InputError` unless there are three levels, at least one is given, and each is worse than the last."""
        given = [level for level in levels if level is not None]
        if (
            len(levels) != len(LEVEL_STATES)
            or not given
            or not all(np.isfinite(each).all() for each in given)
        ):
            raise InputError(
                Message(
                    "The limit on {key} needs three levels, for watch, alert and danger. One or two may be empty.",
                    key=quantity.key,
                )
            )
        if {np.shape(each) for each in given} not in ({()}, {(2,)}):
            raise InputError(
                Message(
                    "The levels of {key} must all be numbers, or all be ranges LOW:HIGH.", key=quantity.key
                )
            )
        limit = cls.of(quantity, levels_from(levels), Origin.USER, Message("your limit"))
        edges = _given(limit.levels)
        if limit.floors:
            edges = [*reversed(_given(limit.floors)), *edges]
        if edges != sorted(edges, reverse=limit.is_floor) or (limit.floors and edges[0] == edges[-1]):
            raise InputError(
                Message(
                    "The levels of {key} are out of order: from watch to alert to danger, each must be worse.",
                    key=quantity.key,
                )
            )
        return limit

    @classmethod
    def of(cls, quantity: Quantity, levels: Levels, origin: Origin, title: str) -> "Limit":
        """The inverse of `written`."""

        def edges(end: int) -> Edges:
            watch, alert, danger = (each[end] if isinstance(each, tuple) else each for each in levels)
            return watch, alert, danger

        is_two_sided = any(isinstance(level, tuple) for level in levels)
        return cls(quantity, edges(1), origin, title, edges(0) if is_two_sided else None)

    @property
    def written(self) -> Levels:
        """The levels as a user gives them, and as they are stored."""
        if self.floors is None:
            return self.levels
        pairs = zip(self.floors, self.levels, strict=True)
        watch, alert, danger = (None if low is None or high is None else (low, high) for low, high in pairs)
        return watch, alert, danger

    @property
    def key(self) -> str:
        return self.quantity.key

    @property
    def is_floor(self) -> bool:
        """Whether it is passed by falling. Where the quantity does not say, falling levels do."""
        if self.floors:
            return False
        given = _given(self.levels)
        return self.quantity.worse_when == "low" or (not self.quantity.worse_when and given[0] > given[-1])

    def side_of(self, value: float) -> "Limit":
        """The one-sided limit that the value is nearest to."""
        if self.floors is None:
            return self
        if 2 * value < _given(self.floors)[0] + _given(self.levels)[0]:
            return Limit(replace(self.quantity, worse_when="low"), self.floors, self.origin, self.title)
        return Limit(replace(self.quantity, worse_when="high"), self.levels, self.origin, self.title)

    def margin_of(self, value: float) -> float:
        """How far the value is from the first level, in its own unit. Zero or less once it has reached that."""
        side = self.side_of(value)
        first_level = _given(side.levels)[0]
        return value - first_level if side.is_floor else first_level - value

    def dead_band(self, share: float) -> float:
        """So much of the first level; or of half the range, if it is two-sided. Decibels count as an amplitude."""
        first_level = _given(self.levels)[0]
        if self.floors:
            return share * (first_level - _given(self.floors)[0]) / 2
        return (
            float(20 * np.log10(1 + share))
            if self.quantity.unit.startswith("dB")
            else share * abs(first_level)
        )

    def level_of(self, state: State) -> float | None:
        return self.levels[LEVEL_STATES.index(state)]

    def state_of(self, value: float) -> State:
        """That of the worst level which the value has reached, or else `good`."""
        if self.floors:
            return self.side_of(value).state_of(value)
        sign = -1 if self.is_floor else 1
        reached = [
            state
            for state, level in zip(LEVEL_STATES, self.levels, strict=True)
            if level is not None and sign * value >= sign * level
        ]
        return reached[-1] if reached else State.GOOD

    def finding_in(self, measurement: Measurement) -> Finding | None:
        """None while the measurement keeps within the limit."""
        if self.floors:
            return self.side_of(measurement.value).finding_in(measurement)
        state = self.state_of(measurement.value)
        if state is State.GOOD:
            return None
        level = self.level_of(state) or 0
        if measurement.is_in_noise:
            return self._hidden_by_noise(measurement)
        digits = digits_to_tell(measurement.value, level)
        evidence = Message(
            "{quantity} is {value}, past the {level_name} of {level} ({limit}).",
            quantity=self.quantity.title,
            value=amount(measurement.value, self.quantity.unit, digits),
            level_name=_PASSED[state],
            level=amount(level, self.quantity.unit, digits),
            limit=self.title,
        )
        excess = abs(measurement.value - level) / (abs(level) or 1)
        if self.is_floor:
            title = Message("{quantity} is low", quantity=self.quantity.title)
        else:
            title = Message("{quantity} is high", quantity=self.quantity.title)
        return Finding(self.key, state, title, evidence, ACTIONS[state], weight=excess)

    def _hidden_by_noise(self, measurement: Measurement) -> Finding:
        title, floor = self.quantity.title, amount(measurement.value, self.quantity.unit)
        evidence = Message(
            "{quantity} is lost in noise of {floor}, which is past its limit ({limit}).",
            quantity=title,
            floor=floor,
            limit=self.title,
        )
        action = Message("Record for longer, or with less noise.")
        return Finding(
            self.key, State.WATCH, Message("{quantity} not tested", quantity=title), evidence, action
        )


def at_its_worst(
    quantity: Quantity, values: Sequence[float] | np.ndarray, limit: Limit | None
) -> Measurement:
    """One measurement for many, which agrees with their findings. One that only describes is at its median."""
    if limit and limit.floors:
        furthest = min(values, key=limit.margin_of)
        if limit.state_of(furthest) is not State.GOOD:
            return quantity.of(furthest)
        limit = None
    if limit is None and quantity.worse_when is None:
        return quantity.of(float(np.median(values)))
    is_worse_when_low = limit.is_floor if limit else quantity.worse_when == "low"
    return quantity.of(np.min(values) if is_worse_when_low else np.max(values))


def no_such_measurement(key: str, keys: Sequence[str]) -> InputError:
    """The error for a limit on something that is not among the `keys` that can have one."""
    return InputError(
        Message(
            "There is no measurement '{key}' to set a limit on. There are: {keys}.", key=key, keys=tuple(keys)
        )
    )


def amount(value: float, unit: str, digits: int = USUAL_DIGITS) -> str:
    """A number with its unit, if it has one."""
    number = number_text(value, digits)
    return Message("{number} {unit}", number=number, unit=unit) if unit else number


def levels_from(stored: Sequence[Level | Sequence[float]]) -> Levels:
    """From JSON or from a caller, where a range may be a list."""

    def level_from(each: Level | Sequence[float]) -> Level:
        if isinstance(each, list | tuple):
            low, high = each
            return float(low), float(high)
        return None if each is None else float(np.asarray(each))

    watch, alert, danger = map(level_from, stored)
    return watch, alert, danger


def parse_level(text: str) -> Level:
    """A number, a range LOW:HIGH or MIDDLE±TOLERANCE, or nothing. Raises `ValueError`.

    Args:
        text: One level of a limit, as a user types it.
    """
    text = text.strip().replace("−", "-")
    if ":" in text:
        low, high = map(float, text.split(":"))
        return low, high
    if "±" in text:
        middle, tolerance = map(float, text.split("±"))
        return middle - tolerance, middle + tolerance
    return float(text) if text else None


def typed_level(level: Level) -> str:
    """As `parse_level` takes it."""
    if isinstance(level, tuple):
        return f"{level[0]:.12g}:{level[1]:.12g}"
    return "" if level is None else f"{level:.12g}"


def level_text(level: Level) -> str:
    """As it is read."""
    if isinstance(level, tuple):
        low, high = (number_text(each, digits_to_tell(*level)) for each in level)
        return Message("{low} to {high}", low=low, high=high)
    return "–" if level is None else number_text(level)


def _given(edges: Edges) -> list[float]:
    return [level for level in edges if level is not None]
