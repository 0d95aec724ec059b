"""The rule by which the bearing task's constants are chosen, so that no rig is scored by constants that it chose.

A recording costs 1 if it is missed, and 10 if it is given a wrong answer: the aim is to miss at most 22% and to be
wrong on at most 2%. Of all the choices in a grid:

1. Keep those that cost least on the real rigs, leaving out the one that is to be scored.
2. Of those, keep all that cost within one standard error of the least on simulated machines. They are the plateau.
3. Take the middle of the plateau: the choice that is the fewest steps of the grid from all its others.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from enum import IntEnum
from itertools import product
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.reporting import print_table


class Outcome(IntEnum):
    FOUND = 0  # a fault, in its right place
    CLEARED = 1  # a healthy machine
    MISSED = 2
    WRONG = 3  # of a faulty machine
    FALSE_FAULT = 4  # of a healthy one


COSTS = np.array([0, 0, 1, 10, 10])  # of each outcome


class Grid:
    """The values that some constants of a module may take. Outcomes on it are arrays of (recordings, choices)."""

    def __init__(self, module: ModuleType, values: Mapping[str, Sequence[float]]) -> None:
        self._module, self._names = module, tuple(values)
        self.choices = np.array(list(product(*values.values())))  # (choices, constants)
        self._steps = np.array(list(product(*(range(len(each)) for each in values.values()))))  # likewise

    def in_force(self, choice: np.ndarray) -> AbstractContextManager[Any]:
        return patch.dict(vars(self._module), zip(self._names, choice.tolist(), strict=True))

    def middle_of(self, plateau: np.ndarray) -> int:
        """Step 3."""
        steps_apart = np.linalg.norm(self._steps[plateau, None] - self._steps[plateau], axis=2)
        return int(plateau[steps_apart.sum(axis=1).argmin()])

    def report(
        self,
        simulated: np.ndarray,
        rigs: Mapping[str, np.ndarray],
        without: Mapping[str, np.ndarray],
        with_all: np.ndarray,
    ) -> None:
        """Each of the `rigs` is scored by a choice on the real outcomes `without` it. That on `with_all` is used."""

        def row(
            scored_title: str, chosen_title: str, scored: np.ndarray, real: np.ndarray
        ) -> tuple[object, ...]:
            plateau = plateau_of(simulated, real)
            middle, choices = self.middle_of(plateau), self.choices[plateau]
            ranges = zip(self.choices[middle], choices.min(axis=0), choices.max(axis=0), strict=True)
            values = [f"{value:g} ({low:g} to {high:g})" for value, low, high in ranges]
            counts = Counter(scored[:, middle].tolist())
            return scored_title, chosen_title, *values, len(plateau), *(counts[each] for each in Outcome)

        rows = [
            row("all rigs", "no rig", np.vstack(list(rigs.values())), with_all[:0]),
            *(row(name, "the other rigs", rigs[name], without[name]) for name in rigs),
            row("simulated", "all rigs: these are used", simulated, with_all),
        ]
        of_outcomes = (outcome.name.replace("_", " ").capitalize() for outcome in Outcome)
        columns = ("Scored", "Chosen with", *self._names, f"Plateau, of {len(self.choices)}", *of_outcomes)
        print_table("The values that are chosen, with the plateau's range", columns, rows)


def plateau_of(simulated: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Steps 1 and 2, as positions among the choices."""
    on_rigs = COSTS[real].sum(axis=0)
    kept = np.flatnonzero(on_rigs == on_rigs.min())
    costs = COSTS[simulated[:, kept]]
    least = costs[:, costs.mean(axis=0).argmin()]
    return kept[costs.mean(axis=0) <= least.mean() + least.std() / len(least) ** 0.5]
