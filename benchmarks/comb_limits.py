"""Chooses the three limits of a clear comb, and scores each real rig by limits that were chosen without it.

`benchmarks.choosing` has the rule.
"""

from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.choosing import Grid, Outcome
from benchmarks.reporting import real_data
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
GRID = Grid(
    comb,
    {
        "CLEAR_WHITENED_SCORE": (7, 8.5, 10, 12, 14, 17, 20, 24),
        "CLEAR_DEPTH": (0.1, 0.14, 0.2, 0.28, 0.4, 0.56, 0.8, 1.1),
        "LEAST_DEPTH": (0.025, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2, 0.28),
    },
)


def judged(analysis: Analysis, fault: str | None) -> tuple[Outcome, list[comb.Comb]]:
    """The outcome under the limits in force, and every comb that was met on the way to it."""
    met = []

    def noted(*values: Any, **named: Any) -> comb.Comb:
        met.append(comb.Comb(*values, **named))
        return met[-1]

    rotation = analysis.rotation
    assert rotation, "every recording is long enough"
    with patch.object(comb_search, "Comb", noted):
        impacts = impacts_in(rotation.spectra, rotation.speeds, analysis.machine.shaft_hz, analysis.multiples)
    places = {each.place and each.place.key for each in impacts.damage if each.comb.is_clear}
    if fault is None:
        return Outcome.FALSE_FAULT if places else Outcome.CLEARED, met
    if places - {fault, None}:
        return Outcome.WRONG, met
    return Outcome.FOUND if fault in places else Outcome.MISSED, met


def outcomes(span: Span, fault: str | None) -> np.ndarray:
    """One for each of the grid's choices. The search is repeated only where it judges one of its combs differently."""

    def judgements(combs: list[comb.Comb]) -> list[tuple[bool, ...]]:
        return [(each.is_clear, each.is_of_impacts, each.outlasts_whitening) for each in combs]

    analysis, found = Analysis.of(span), []
    searches: list[tuple[Outcome, list[comb.Comb], list[tuple[bool, ...]]]] = []
    for limits in GRID.choices:
        with GRID.in_force(limits):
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


def main() -> None:
    rigs = real_outcomes()
    without = {name: np.vstack([rigs[other] for other in rigs if other != name]) for name in rigs}
    GRID.report(np.array(list(simulated_outcomes())), rigs, without, np.vstack(list(rigs.values())))


if __name__ == "__main__":
    main()
