"""Predicted rates, chances, bounds and plans in words."""

from collections.abc import Sequence

import numpy as np

from engine.evaluation.estimates import LEVELS, Estimates
from engine.messages import Message, facts, sentences
from engine.tasks.sortie.planning.day import Change, Value
from engine.tasks.sortie.planning.search import EVEN_CHANCE, Goal, Plan

MOST_DECIMALS = 8
NARROWEST_INTERVAL = 1e-12  # stands in for one of no width, which has no logarithm
VALUE_DIGITS = 5
ASSOCIATION = Message(
    "This rests on what went together on past days, which does not show that a change will cause it."
)


def rate_text(value: float | None, low: float, high: float) -> str:
    """A prediction with its interval from `low` to `high`, to the second digit of the interval's half-width."""
    if value is None or np.isnan(value):
        return Message("∅ No values")
    rate, lower, upper = (f"{number:,.{_decimals(low, high)}f}" for number in (value, low, high))
    return Message("{rate}  ({lower} to {upper})", rate=rate, lower=lower, upper=upper)


def estimate_text(estimate: Estimates) -> str:
    """Of one row."""
    return rate_text(float(estimate.prediction[0]), float(estimate.lower[0]), float(estimate.upper[0]))


def difference_text(difference: float, estimate: Estimates) -> str:
    """With its sign, and to the decimals of this one-row estimate."""
    if np.isnan(difference):
        return ""
    return f"{difference:+z,.{_decimals(estimate.lower[0], estimate.upper[0])}f}".replace("-", "−")


def _decimals(low: float, high: float) -> int:
    half_width = max(high - low, NARROWEST_INTERVAL) / 2
    return (
        0 if high == low == round(low) else int(np.clip(1 - np.floor(np.log10(half_width)), 0, MOST_DECIMALS))
    )


def chance_text(chance: float) -> str:
    if np.isnan(chance):
        return ""
    if np.isclose(chance, LEVELS[0]):
        return Message("1% or less")
    return Message("99% or more") if np.isclose(chance, LEVELS[-1]) else f"{chance:.0%}"


def value_text(value: Value) -> str:
    if value is None:
        return Message("unknown")
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if abs(value) >= 10**VALUE_DIGITS else f"{value:,.{VALUE_DIGITS}g}"


def changes_text(changes: Sequence[Change]) -> str:
    return facts(
        *(
            Message(
                "{column} {before} → {after}",
                column=each.column,
                before=value_text(each.before),
                after=value_text(each.after),
            )
            for each in changes
        )
    )


def goal_text(goal: Goal) -> str:
    if goal.chance <= EVEN_CHANCE:
        return value_text(goal.rate)
    return Message("{rate} with a chance of {chance:.0%}", rate=value_text(goal.rate), chance=goal.chance)


def plan_text(plan: Plan) -> str:
    """What it would take, or that nothing would do."""
    rate, chance, changes = value_text(plan.goal.rate), chance_text(plan.chance), changes_text(plan.changes)
    if not plan.reaches:
        nearest = Message(
            "The nearest is {changes}, with a chance of {chance}.", changes=changes, chance=chance
        )
        return sentences(
            Message("No setting of these levers reaches {rate}.", rate=goal_text(plan.goal)),
            nearest if plan.changes else "",
        )
    if not plan.changes:
        return Message(
            "The day reaches {rate} as it stands, with a chance of {chance}.", rate=rate, chance=chance
        )
    return Message(
        "To reach {rate}: {changes}. The chance is then {chance}.", rate=rate, changes=changes, chance=chance
    )
