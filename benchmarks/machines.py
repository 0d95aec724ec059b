"""The bearing task with no model: on the real rigs, at wrong speeds, and on simulated machines."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from benchmarks.comb_limits import SEEDS as CHOOSING_SEEDS
from benchmarks.reporting import print_table, real_data
from engine import api
from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.instrument import Span
from engine.data.examples import Example
from engine.pipelines.recordings.spans import judge_span, limits_in_force
from engine.tasks.bearing.findings.irregular_impacts import lasting_kurtosis
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.measurements.faults import FAULTS
from engine.tasks.bearing.simulator.machines import SimulatedMachine
from engine.tasks.registry import get_task

SEEDS = range(1000, 1100)  # none of these was used to choose a constant
WRONG_SPEEDS = (0.7, 1.15, 0.66, 0.8, 1.2)  # as multiples of the true one
CASES: dict[str, tuple[Mapping[str, float], Mapping[str, object]]] = {
    **{fault: ({fault: 1}, {}) for fault in (*FAULTS, "unbalance", "misalignment", "looseness")},
    "gear": ({"gear": 1}, {"teeth": 29}),
    "early outer race": ({"outer": 0.3}, {}),
    "early inner race": ({"inner": 0.3}, {}),
    "outer and inner": ({"outer": 1, "inner": 1}, {}),
    "outer and unbalance": ({"outer": 1, "unbalance": 1}, {}),
    "outer at 50 rpm": ({"outer": 1}, {"rpm": 50, "sample_rate_hz": 12_000}),
    "inner in a 50% run-up": ({"inner": 1}, {"speed_change": 0.5}),
}


def causes(condition: Condition) -> set[str]:
    return {finding.key for finding in condition.findings if finding.names_cause}


def at_speed(examples: Sequence[Example], factor: float) -> Sequence[Assessment]:
    misstated = [
        replace(e, context=e.context.changed(rpm=factor * e.context.given()["rpm"])) for e in examples
    ]
    return api.assess("bearing", misstated).rows


def real_rigs() -> Iterator[tuple[object, ...]]:
    examples = api.examples("bearing", real_data("bearing") / "all.csv")
    for factor in (1, *WRONG_SPEEDS):
        tally: Counter[str] = Counter()
        for example, row in zip(examples, at_speed(examples, factor), strict=True):
            found = causes(row.condition)
            if example.label == "normal":
                tally["false"] += bool(row.condition.findings)
            elif (found & FAULTS.keys()) - {example.label}:
                tally["wrong"] += 1
            elif found:
                tally["right" if example.label in found else "unplaced"] += 1
            else:
                tally["symptom" if row.condition.findings else "missed"] += 1
        names = ("right", "unplaced", "symptom", "missed", "wrong", "false")
        yield f"×{factor}", *(tally[name] for name in names)


def simulated(machine: SimulatedMachine, faults: Mapping[str, float], seed: int) -> Condition:
    instrument, context = get_task("bearing").instrument, Machine.parse(machine.context)
    samples = machine.record(faults, max(10, 50 / machine.shaft_hz), seed)
    span = Span(samples, machine.sample_rate_hz, context)
    return judge_span(instrument, limits_in_force(instrument, context, ()), span, 0).condition


def simulated_machines() -> Iterator[tuple[object, ...]]:
    for name, (faults, design) in CASES.items():
        machines = [(SimulatedMachine.drawn(seed, **design), seed) for seed in SEEDS]
        conditions = [simulated(machine, faults, seed) for machine, seed in machines]
        yield (
            name,
            sum(faults.keys() <= causes(condition) for condition in conditions),
            sum(bool(causes(condition) - {*faults, "bearing"}) for condition in conditions),
            sum(condition.state == "good" for condition in conditions),
            sum(simulated(machine, {}, seed).state == "good" for machine, seed in machines),
        )


def at_wrong_speeds() -> Iterator[tuple[object, ...]]:
    """Each simulated machine has one bearing fault."""
    for factor in WRONG_SPEEDS:
        places = []
        for seed in SEEDS:
            machine, fault = (
                SimulatedMachine.drawn(seed, speed_error=factor - 1),
                list(FAULTS)[seed % len(FAULTS)],
            )
            places.append((causes(simulated(machine, {fault: 1}, seed)) & FAULTS.keys()) - {fault})
        yield f"×{factor}", sum(map(bool, places))


def most_healthy_kurtosis() -> float:
    """From which the limit on irregular impacts is set."""
    recordings = (SimulatedMachine.drawn(seed).record({}, 10, seed) for seed in CHOOSING_SEEDS)
    return max(lasting_kurtosis(samples, 10) for samples in recordings)


def hard_cases() -> Iterator[tuple[object, ...]]:
    for folder in ("wind", "gearbox", "motor"):
        tally: Counter[tuple[str, str, str]] = Counter()
        for example in api.examples("bearing", real_data("machines") / folder / "all.csv"):
            worst = api.assess_one("bearing", example).worst
            tally[example.label or "", worst.state, ";".join(worst.condition.keys)] += 1
        yield from ((folder, *key, count) for key, count in tally.items())


def main() -> None:
    of_faulty = ("Placed rightly, of 22", "Place uncertain", "Irregular impacts", "Missed", "Placed wrongly")
    print_table("Real rigs", ("Stated speed", *of_faulty, "Healthy given a finding, of 6"), real_rigs())
    columns = ("Fault", "Found", "Also given another", "Called good", "Healthy twin good")
    print_table(f"{len(SEEDS)} simulated machines", columns, simulated_machines())
    print_table("The same machines at a wrong speed", ("Stated speed", "Placed wrongly"), at_wrong_speeds())
    print(
        f"\nThe most lasting kurtosis of {len(CHOOSING_SEEDS)} other healthy machines: {most_healthy_kurtosis():.2f}"
    )
    print_table("Hard cases", ("Folder", "Label", "State", "Findings", "Recordings"), hard_cases())


if __name__ == "__main__":
    main()
