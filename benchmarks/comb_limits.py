"""Chooses the three limits of a clear comb, and scores each real rig by limits that were chosen without it.

A recording costs 1 if its fault is not placed, and 10 if it is given a fault that it does not have: the aim is to miss
at most 22% and to be wrong on at most 2%. Of all the limits in `GRID`:

1. Keep those that cost least on the real rigs, leaving out the one that is to be scored.
2. Of those, keep all that cost within one standard error of the least on simulated machines. They are the plateau.
3. Take the middle of the plateau: the limits that are the fewest steps of the grid from all its others.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager
from enum import IntEnum
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.reporting import print_table, real_data
from engine import api
from engine.condition.instrument import Span
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.measurements import comb, comb_search
from engine.tasks.bearing.measurements.analysis import Analysis
from engine.tasks.bearing.measurements.damage import impacts_in
from engine.tasks.bearing.measurements.faults import FAULTS
from engine.tasks.bearing.simulator.machines import SimulatedMachine

SEEDS = range(2000, 2300)  # `benchmarks.machines` reports on others
SEVERITIES = (0.1, 1)  # from an early fault to a developed one
SECONDS = (2, 10)  # from a model's first windows to a whole span
# Each runs from about what noise gives to three or more times that, in even ratios.
GRID = {
    "CLEAR_WHITENED_SCORE": (7, 8.5, 10, 12, 14, 17, 20, 24),
    "CLEAR_DEPTH": (0.1, 0.14, 0.2, 0.28, 0.4, 0.56, 0.8, 1.1),
    "LEAST_DEPTH": (0.025, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2, 0.28),
}
LIMITS = np.array(list(product(*GRID.values())))  # (choices, 3)
STEPS = np.array(list(product(*(range(len(values)) for values in GRID.values()))))  # likewise


class Outcome(IntEnum):
    PLACED = 0
    CLEARED = 1
    NOT_PLACED = 2
    MISPLACED = 3
    FALSE_FAULT = 4


COSTS = np.array([0, 0, 1, 10, 10])  # of each outcome


def in_force(limits: np.ndarray) -> AbstractContextManager[Any]:
    return patch.dict(vars(comb), zip(GRID, limits.tolist(), strict=True))


def judged(analysis: Analysis, fault: str | None) -> tuple[Outcome, list[comb.Comb]]:
    """The outcome under the limits in force, and every comb that was met on the way to it."""
    met = []

    def noted(*values: Any, **named: Any) -> comb.Comb:
        met.append(comb.Comb(*values, **named))
        return met[-1]

    rotation = analysis.rotation
    with patch.object(comb_search, "Comb", noted):
        impacts = impacts_in(rotation.spectra, rotation.speeds, analysis.machine.shaft_hz, analysis.multiples)
    places = {each.place and each.place.key for each in impacts.damage if each.comb.is_clear}
    if fault is None:
        return Outcome.FALSE_FAULT if places else Outcome.CLEARED, met
    if places - {fault, None}:
        return Outcome.MISPLACED, met
    return Outcome.PLACED if fault in places else Outcome.NOT_PLACED, met


def outcomes(span: Span, fault: str | None) -> np.ndarray:
    """One for each of `LIMITS`. The search is repeated only where they judge one of its combs differently."""

    def judgements(combs: list[comb.Comb]) -> list[tuple[bool, ...]]:
        return [(each.is_clear, each.is_of_impacts, each.outlasts_whitening) for each in combs]

    analysis, searches, found = Analysis.of(span), [], []
    for limits in LIMITS:
        with in_force(limits):
            outcome = next((known for known, combs, then in searches if judgements(combs) == then), None)
            if outcome is None:
                outcome, combs = judged(analysis, fault)
                searches.append((outcome, combs, judgements(combs)))
        found.append(outcome)
    return np.array(found)


def simulated_outcomes() -> Iterator[np.ndarray]:
    """Each machine is recorded healthy, and with one bearing fault."""
    for seed in SEEDS:
        machine, rng = SimulatedMachine.drawn(seed), np.random.default_rng([seed, 1])
        severity, seconds = (np.exp(rng.uniform(*np.log(ends))) for ends in (SEVERITIES, SECONDS))
        for fault in (None, list(FAULTS)[seed % len(FAULTS)]):
            samples = machine.record({fault: severity} if fault else {}, seconds, seed)
            yield outcomes(Span(samples, machine.sample_rate_hz, Machine.parse(machine.context)), fault)


def real_outcomes() -> dict[str, np.ndarray]:
    """By rig: (recordings, choices)."""
    rigs: dict[str, list[np.ndarray]] = {}
    for example in api.examples("bearing", real_data("bearing") / "all.csv"):
        signal = example.open()
        span = Span(signal.channel.read(signal.start, signal.stop), signal.sample_rate_hz, signal.context)
        fault = example.label if example.label in FAULTS else None
        rigs.setdefault(example.path.parent.name, []).append(outcomes(span, fault))
    return {rig: np.array(rows) for rig, rows in rigs.items()}


def plateau_of(simulated: np.ndarray, rigs: list[np.ndarray]) -> np.ndarray:
    """Steps 1 and 2, as positions in `LIMITS`."""
    on_rigs = sum((COSTS[rig].sum(axis=0) for rig in rigs), np.zeros(len(LIMITS)))
    kept = np.flatnonzero(on_rigs == on_rigs.min())
    costs = COSTS[simulated[:, kept]]
    least = costs[:, costs.mean(axis=0).argmin()]
    return kept[costs.mean(axis=0) <= least.mean() + least.std() / len(least) ** 0.5]


def middle_of(plateau: np.ndarray) -> int:
    """Step 3."""
    steps_apart = np.linalg.norm(STEPS[plateau, None] - STEPS[plateau], axis=2)
    return int(plateau[steps_apart.sum(axis=1).argmin()])


def report(simulated: np.ndarray, rigs: dict[str, np.ndarray]) -> None:
    def row(title: str, chosen_on: list[np.ndarray], scored: np.ndarray) -> tuple[object, ...]:
        plateau = plateau_of(simulated, chosen_on)
        middle, lows, highs = middle_of(plateau), LIMITS[plateau].min(axis=0), LIMITS[plateau].max(axis=0)
        limits = [
            "{:g} ({:g} to {:g})".format(*each) for each in zip(LIMITS[middle], lows, highs, strict=True)
        ]
        counts = Counter(scored[:, middle].tolist())
        return title, *limits, len(plateau), *(counts[outcome] for outcome in Outcome)

    rows = [row("all rigs, by simulation alone", [], np.vstack(list(rigs.values())))]
    rows += [
        row(f"{name}, by the other rigs", [other for other in rigs.values() if other is not rig], rig)
        for name, rig in rigs.items()
    ]
    rows += [row("simulated, by all rigs: these limits are used", list(rigs.values()), simulated)]
    of_outcomes = (outcome.name.replace("_", " ").capitalize() for outcome in Outcome)
    columns = ("Scored", *GRID, f"Plateau, of {len(LIMITS)}", *of_outcomes)
    print_table("The limits that are chosen, with the plateau's range", columns, rows)


def main() -> None:
    report(np.array(list(simulated_outcomes())), real_outcomes())


if __name__ == "__main__":
    main()
