"""The least change to some levers with which a day reaches a rate.

A change is measured in each lever's standard deviations, added up, so a plan pulls few levers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from engine.data.names import match_key
from engine.errors import InputError
from engine.evaluation.estimates import LEVELS
from engine.messages import Message
from engine.pipelines.tables.encoder import VALUE_SERIES
from engine.progress import Progress
from engine.tasks.sortie.planning.day import Change, Day

EVEN_CHANCE = 0.5
GRID_POINTS = 17  # along one lever
RANDOM_PLANS, ROUNDS = 120, 5
FIRST_SCATTER = 0.2  # of a lever's range, around the best plan so far. It halves with each round.
MOST_TRIED_IN_FULL = 1000
MOST_LEVERS = 30


@dataclass(frozen=True)
class Lever:
    """A column of numbers that the planner can set, from `low` to `high`."""

    column: str
    low: float
    high: float

    @classmethod
    def of(cls, day: Day, name: str, span: tuple[float, float] | None = None) -> "Lever":
        """With no `span`, it moves within the day's training range."""
        encoder = day.encoder
        column = next(
            (index for index, each in enumerate(encoder.numbers) if match_key(each) == match_key(name)), None
        )
        if column is None:
            raise InputError(
                Message("The model has no column of numbers '{name}' to use as a lever.", name=name)
            )
        low, high = span or day.training_range[:, column].tolist()
        if not (np.isfinite([low, high]).all() and low <= high):
            raise InputError(Message("The range of the lever '{name}' must run from low to high.", name=name))
        return cls(encoder.numbers[column], low, high)


@dataclass(frozen=True)
class Goal:
    rate: float
    chance: float = EVEN_CHANCE  # of reaching it. Whatever this is, the prediction itself must reach it.

    def __post_init__(self) -> None:
        if not np.isfinite(self.rate):
            raise InputError(Message("The rate to reach must be a number."))
        if not EVEN_CHANCE <= self.chance <= LEVELS[-1]:
            raise InputError(Message("The chance must be from 50 to 99%."))


@dataclass(frozen=True, eq=False)
class Plan:
    goal: Goal
    levers: tuple[Lever, ...]
    start: Day
    day: Day  # the least change that reaches the goal; or, if none does, the day that comes nearest
    reaches: bool

    @property
    def changes(self) -> list[Change]:
        """The levers', and then those that follow from them."""
        return self.day.changes_from(self.start, [lever.column for lever in self.levers])

    @property
    def chance(self) -> float:
        return float(self.day.estimate.chance_of_reaching(self.goal.rate)[0])


def find_plan(start: Day, goal: Goal, levers: Sequence[Lever], progress: Progress) -> Plan:
    """The same day and levers always give the same plan. A lever whose value is unknown starts at a typical one."""
    if len(levers) > MOST_LEVERS:
        raise InputError(Message("A plan takes at most {most} levers.", most=MOST_LEVERS))
    search = _Search(start, goal, [lever for lever in levers if start.values[lever.column] is not None])
    if search.shortfall > 0 and len(search.levers) < len(levers):
        search = _Search(_with_typical_levers(start, levers), goal, levers)
    if search.levers and search.shortfall > 0 and not search.try_all_if_few():
        rng = np.random.default_rng(0)
        search.try_random(rng)
        for number, _ in progress.each(range(ROUNDS)):
            search.try_each_lever()
            search.try_near_the_best(rng, FIRST_SCATTER / 2**number)
        search.try_each_lever()
    day = replace(start, numbers=search.days_with(search.best[None])[0])
    return Plan(goal, tuple(levers), start, day, reaches=search.shortfall <= 0)


def _with_typical_levers(day: Day, levers: Sequence[Lever]) -> Day:
    """Those that are unknown get their median, or as near to it as their range allows."""
    medians = dict(zip(day.encoder.numbers, day.encoder.reference_range.median.tolist(), strict=True))
    for lever in levers:
        if day.values[lever.column] is None:
            day = day.changed(lever.column, min(max(medians[lever.column], lever.low), lever.high))
    return day


class _Search:
    """It keeps the best setting so far: the one with the least shortfall, and then with the least change.

    A setting has a value for each lever. One that stays at the start may lie outside its lever's range.
    """

    def __init__(self, start: Day, goal: Goal, levers: Sequence[Lever]) -> None:
        self.levers, self._start, self._goal, self._rules = levers, start, goal, start.rules
        self._columns = [start.encoder.numbers.index(lever.column) for lever in levers]
        self._lows, self._highs = np.array(
            [[lever.low for lever in levers], [lever.high for lever in levers]]
        )
        self._spreads = start.encoder.spreads[VALUE_SERIES, self._columns]
        self._origin = self.best = start.numbers[self._columns]
        self.shortfall, self._change = np.inf, 0.0
        self._try(self._origin[None])

    def days_with(self, settings: np.ndarray) -> np.ndarray:
        """(settings, the model's numbers). Each lever that has been pulled stays put while the next is."""
        days = np.tile(self._start.numbers, (len(settings), 1))
        is_pulled = settings != self._origin
        for pattern in np.unique(is_pulled, axis=0):
            alike, pulled = (is_pulled == pattern).all(1), np.flatnonzero(pattern).tolist()
            for turn, lever in enumerate(pulled):
                held = [self._columns[earlier] for earlier in pulled[:turn]]
                days[alike] = self._rules.changed(
                    days[alike], self._columns[lever], settings[alike, lever], held
                )
        return days

    def try_all_if_few(self) -> bool:
        """Whether the levers are whole numbers with so few settings that every one has now been tried."""
        counts = np.floor(self._highs) - np.ceil(self._lows) + 2  # with both ends, and the start
        if self._rules.decimals[self._columns].any() or np.prod(counts) > MOST_TRIED_IN_FULL:
            return False
        ranges = zip(self._origin, np.ceil(self._lows), np.floor(self._highs), strict=True)
        self._try(np.array([*product(*([start, *np.arange(low, high + 1)] for start, low, high in ranges))]))
        return True

    def try_random(self, rng: np.random.Generator) -> None:
        """Each pulls some of the levers, some of the way."""
        shape = RANDOM_PLANS, len(self.levers)
        is_pulled = rng.random(shape) < rng.random((RANDOM_PLANS, 1))
        self._try(np.where(is_pulled, rng.uniform(self._lows, self._highs, shape), self._origin))

    def try_near_the_best(self, rng: np.random.Generator, scatter: float) -> None:
        shape = RANDOM_PLANS, len(self.levers)
        moved = self.best + scatter * (self._highs - self._lows) * rng.standard_normal(shape)
        stays = rng.random(shape) < 0.5
        self._try(np.where(stays, self.best, moved))

    def try_each_lever(self) -> None:
        """Over its whole range while the goal is out of reach, and after that back towards its start."""
        for lever in range(len(self.levers)):
            if self.shortfall > 0:
                values = np.linspace(self._lows[lever], self._highs[lever], GRID_POINTS)
            elif self.best[lever] != self._origin[lever]:
                values = np.linspace(self._origin[lever], self.best[lever], GRID_POINTS)
            else:
                continue
            settings = np.tile(self.best, (GRID_POINTS, 1))
            settings[:, lever] = values
            self._try(settings)

    def _try(self, settings: np.ndarray) -> None:
        settings = np.unique(self._allowed(settings), axis=0)
        days = self.days_with(settings)
        estimates, goal = self._start.estimates_with(days), self._goal
        assured = estimates.prediction
        if goal.chance > EVEN_CHANCE:
            assured = np.minimum(
                assured, [np.interp(1 - goal.chance, LEVELS, each) for each in estimates.quantiles]
            )
        shortfalls = np.nan_to_num(np.maximum(goal.rate - assured, 0), nan=np.inf)
        # One lever may have pushed another, as a part does its total.
        reached = days[:, self._columns]
        is_in_range = (reached == self._origin) | ((self._lows <= reached) & (reached <= self._highs))
        shortfalls[~is_in_range.all(1)] = np.inf
        changes = (np.abs(settings - self._origin) / self._spreads).sum(1)
        best = np.lexsort((changes, shortfalls))[0]
        if (shortfalls[best], changes[best]) < (self.shortfall, self._change):
            self.best, self.shortfall, self._change = settings[best], shortfalls[best], changes[best]

    def _allowed(self, settings: np.ndarray) -> np.ndarray:
        within = np.clip(settings, self._lows, self._highs)
        for lever, column in enumerate(self._columns):
            within[:, lever] = self._rules.rounded(within[:, lever], column)
        return np.where(settings == self._origin, settings, within)
