"""A rotating machine's condition with no model: against analytic values, simulated machines and real rigs."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import welch

from engine import api
from engine.tasks.bearing.measurements.faults import FAULTS
from engine.tasks.bearing.simulator import MULTIPLES, BearingSimulator
from engine.tasks.bearing.simulator.example import SHAFT_LINES_G
from engine.tasks.bearing.simulator.machines import SimulatedMachine

RATE_HZ = 12_000
MM_S2_PER_G = 9806.65


@pytest.fixture
def assess(tmp_path):
    def assessment(samples, rate_hz=RATE_HZ, model=None, **machine):
        soundfile.write(tmp_path / "machine.wav", samples, rate_hz, "FLOAT")
        return api.assess("bearing", tmp_path / "machine.wav", model, **machine).worst

    return assessment


def causes(assessment):
    return {finding.key for finding in assessment.condition.findings if finding.names_cause}


def tone_g(velocity_mm_s, frequency_hz, frames, rate_hz=RATE_HZ):
    """The acceleration of a sine with this RMS velocity."""
    angular_hz = 2 * np.pi * frequency_hz
    return (
        velocity_mm_s * 2**0.5 * angular_hz / MM_S2_PER_G * np.sin(angular_hz * np.arange(frames) / rate_hz)
    )


@settings(max_examples=15)
@given(st.floats(0.2, 30), st.floats(30, 900), st.sampled_from([0.1, 1, 3.3]))
def test_the_levels_of_a_sine_are_analytic_however_short_it_is(assess, velocity_mm_s, frequency_hz, seconds):
    frequency_hz = round(frequency_hz * seconds + 2) / seconds
    samples = tone_g(velocity_mm_s, frequency_hz, round(seconds * RATE_HZ))
    values = assess(9.80665 * samples, unit="m/s²").values
    assert values["velocity_rms_mm_s"] == pytest.approx(velocity_mm_s, rel=0.03 if seconds < 1 else 2e-3)
    assert values["acceleration_rms_g"] == pytest.approx(samples.std(), rel=1e-4)
    assert values["crest_factor"] == pytest.approx(
        np.abs(samples - samples.mean()).max() / samples.std(), rel=1e-4
    )


@pytest.mark.parametrize(("shaft_line_g", "states"), [(0.04, {"good"}), (0.05, {"good", "watch"})])
def test_the_healthy_example_is_good_unless_its_shaft_line_reaches_zone_c(
    assess, monkeypatch, shaft_line_g, states
):
    """At 0.05 g and 1,450 rpm, the shaft's line alone can be 2.97 mm/s, where zone C begins at 2.8."""
    monkeypatch.setitem(SHAFT_LINES_G, 1, shaft_line_g)
    machines = [BearingSimulator("normal", seed) for seed in range(20)]
    recordings = [machine.read(6 * RATE_HZ) for machine in machines]
    rows = [assess(samples, **machine.context) for machine, samples in zip(machines, recordings, strict=True)]
    assert {row.state for row in rows} == states
    for machine, samples, row in zip(machines, recordings, rows, strict=True):
        hz, density = welch(samples / machine.context["units_per_g"], RATE_HZ, nperseg=RATE_HZ)
        velocity_mm_s = MM_S2_PER_G * np.sqrt(np.sum(density[10:1001] / (2 * np.pi * hz[10:1001]) ** 2))
        assert row.state == ("watch" if velocity_mm_s >= 2.8 else "good")
        assert not causes(row) & FAULTS.keys()


def test_the_envelope_level_of_a_carrier_is_its_amplitude(assess):
    samples = 0.3 * np.sin(2 * np.pi * 3001 * np.arange(RATE_HZ) / RATE_HZ) + tone_g(1, 30, RATE_HZ)
    assert assess(samples, unit="g").values["envelope_rms_g"] == pytest.approx(0.3, rel=1e-3)


@pytest.mark.parametrize(
    ("machine", "levels"),
    [
        ({}, (2.8, 7.1, 11)),
        ({"machine_group": "medium", "support": "rigid"}, (2.8, 3.65, 4.5)),
        ({"machine_group": "medium", "support": "flexible"}, (4.5, 5.8, 7.1)),
        ({"machine_group": "large", "support": "rigid"}, (4.5, 5.8, 7.1)),
        ({"machine_group": "large", "support": "flexible"}, (7.1, 9.05, 11)),
    ],
)
def test_the_velocity_is_held_against_the_zones_of_the_machines_group(assess, machine, levels):
    velocities = [0.98 * levels[0], *(1.02 * level for level in levels)]
    rows = [assess(tone_g(velocity, 25, RATE_HZ), unit="g", **machine) for velocity in velocities]
    assert [row.state for row in rows] == ["good", "watch", "alert", "danger"]
    assert any("group" in sentence for sentence in rows[0].condition.unchecked) == (not machine)


def test_a_slow_machines_velocity_includes_its_shaft(assess):
    samples = tone_g(9, 5, 20 * RATE_HZ) + np.random.default_rng(0).normal(0, 0.01, 20 * RATE_HZ)
    row = assess(samples, unit="g", rpm=300)
    assert (row.state, causes(row), row.values["rpm"]) == (
        "alert",
        {"unbalance"},
        pytest.approx(300, rel=1e-3),
    )


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("faults", "design"),
    [
        *(({fault: 1}, {}) for fault in (*FAULTS, "unbalance", "misalignment", "looseness")),
        ({"gear": 1}, {"teeth": 29}),
        ({"outer": 1, "inner": 1}, {}),
        ({"inner": 1, "misalignment": 1}, {}),
        ({"outer": 1}, {"rpm": 50}),
        ({"outer": 1}, {"speed_change": 0.5}),
        ({"inner": 1}, {"speed_change": 0.5}),
    ],
    ids=lambda values: "+".join(values),
)
def test_each_simulated_fault_gets_its_finding_and_its_healthy_twin_is_good(assess, faults, design, seed):
    machine = SimulatedMachine.drawn(seed, **{"sample_rate_hz": RATE_HZ, "rpm": 1480} | design)
    faulty, twin = (machine.record(each, max(6, 50 / machine.shaft_hz)) for each in (faults, {}))
    row = assess(faulty, **machine.context)
    assert causes(row) == faults.keys()
    assert all(finding.figures and finding.action for finding in row.condition.findings)
    assert row.values["rpm"] == pytest.approx(machine.rpm, rel=0.02)
    assert assess(twin, **machine.context).state == "good"


def test_a_tachometer_gives_the_speed_of_a_run_up_with_none_stated(assess):
    machine = SimulatedMachine.drawn(1, sample_rate_hz=RATE_HZ, rpm=1200, speed_change=0.5)
    channels = np.column_stack([machine.record({"inner": 1}, 8), machine.tachometer(8)])
    row = assess(channels, **machine.context | {"rpm": None, "pulses_per_turn": 1})
    assert (row.channel, causes(row)) == ("1", {"inner"})
    assert (row.values["rpm"], row.values["speed_change_percent"]) == pytest.approx((1200, 40), rel=0.05)


@pytest.mark.parametrize("fault", ["outer", "inner", "ball"])
@pytest.mark.parametrize("factor", [0.66, 0.7, 0.8, 1.12, 1.15, 1.2, None])
def test_at_a_wrong_speed_no_place_is_named_and_the_first_speed_on_offer_names_it(assess, fault, factor):
    bearing = BearingSimulator(fault, 3)
    samples = bearing.read(3 * RATE_HZ)
    row = assess(samples, **bearing.context | {"rpm": factor and factor * bearing.rpm})
    assert (causes(row), "rpm" in row.values) == ({"bearing"}, False)
    assert causes(assess(samples, **bearing.context | row.proposals[0].values)) == {fault}


def test_without_a_scale_a_machine_in_which_nothing_is_found_is_unrated(assess):
    bearing = BearingSimulator("normal", 3)
    row = assess(bearing.read(3 * RATE_HZ), rpm=bearing.rpm, **MULTIPLES)
    assert row.state == "unrated"
    assert "scale" in " ".join(row.condition.unchecked)


def test_a_stopped_machine_is_told_from_a_dead_sensor(assess):
    noise = np.random.default_rng(0).normal(0, 0.001, 2 * RATE_HZ)
    rows = [
        assess(samples, rpm=1500, **scale) for scale in ({"unit": "g"}, {}) for samples in (noise, 0 * noise)
    ]
    assert [(row.state, row.condition.keys) for row in rows] == 2 * [
        ("no_signal", ("stopped",)),
        ("no_signal", ("no_signal",)),
    ]


def test_clipping_and_knocks_are_never_good(assess):
    bearing = BearingSimulator("normal", 3)
    healthy = bearing.read(4 * RATE_HZ)
    knocked = healthy.copy()
    knocked[7000::24_000] = 100 * healthy.std()
    clipped = np.clip(healthy, -2 * healthy.std(), 2 * healthy.std())
    assert assess(knocked, **bearing.context).condition.keys == ("crest_factor",)
    assert assess(clipped, **bearing.context).condition.keys == ("clipped",)


@pytest.mark.parametrize("method", ["auto", "dae"])
def test_the_scale_reaches_a_model(simulated, tmp_path, method):
    examples = api.examples("bearing", simulated("bearing") / "train.csv")
    model = api.train("bearing", examples, method, {"trees": 10} if method == "auto" else {}, validate=False)
    samples, rate_hz = soundfile.read(examples[-1].path)
    soundfile.write(tmp_path / "si.wav", samples / 0.05 * 9.80665, rate_hz, "FLOAT")
    in_si = replace(examples[-1], path=tmp_path / "si.wav", context=examples[-1].context.changed(unit="m/s²"))
    as_trained, rescaled = api.predict(model, [examples[-1], in_si]).diagnoses
    assert rescaled.windows.novelty == pytest.approx(as_trained.windows.novelty, rel=1e-2)


@pytest.fixture(scope="module")
def real(shared):
    return api.examples("bearing", shared / "bearing/all.csv")


def test_real_faults_are_placed_and_healthy_bearings_given_none(real):
    rows = list(zip(real, api.assess("bearing", real).rows, strict=True))
    assert all(causes(row) <= {example.label} and row.state != "good" for example, row in rows)
    assert sum(causes(row) == {example.label} for example, row in rows) >= 17


@pytest.mark.parametrize("factor", [0.7, 1.15])
def test_real_faults_are_not_misplaced_at_a_wrong_speed(real, factor):
    misstated = [replace(e, context=e.context.changed(rpm=factor * e.context.rpm)) for e in real]
    found = [causes(row) for row in api.assess("bearing", misstated).rows]
    assert all(
        keys <= {e.label} | ({"bearing"} if e.label != "normal" else set())
        for e, keys in zip(real, found, strict=True)
    )


@pytest.mark.parametrize("seed", [4002, 4020], ids=["bpfo_is_twice_bsf", "speed_is_3_percent_off"])
def test_with_no_shaft_in_sight_the_lack_of_sidebands_singles_out_the_outer_race(assess, seed):
    machine = SimulatedMachine.drawn(seed)
    assert causes(
        assess(machine.record({"outer": 1}, 6, seed), machine.sample_rate_hz, **machine.context)
    ) == {"outer"}


def test_the_stopped_rig_is_stopped(shared):
    stopped = shared / "bearing/ims_test2/2004.02.19.06.22.39"
    rows = api.assess("bearing", stopped, sample_rate_hz=20_480, rpm=2000).rows
    assert {row.condition.keys for row in rows} == {("stopped",)}


def test_a_model_of_real_bearings_never_calls_a_shaking_machine_normal(real, assess, tmp_path):
    model, healthy = api.train("bearing", real, validate=False), real[0].open()
    samples, machine = healthy.channel.read(0, healthy.stop), real[0].context.given()

    def judged(samples, **scale):
        row = assess(samples, 48_000, model, **machine, **scale)
        (diagnosis,) = api.predict(model, tmp_path / "machine.wav", **machine, **scale).diagnoses
        return diagnosis.prediction, row.state, causes(row)

    shaft_hz = machine["rpm"] / 60
    assert judged(9.80665 * samples, unit="m/s²") == ("normal", "good", set())
    assert judged(samples + tone_g(12, shaft_hz, len(samples), 48_000), unit="g") == (
        "unknown",
        "danger",
        {"unbalance"},
    )
    assert judged(samples + tone_g(8, 2 * shaft_hz, len(samples), 48_000), unit="g") == (
        "unknown",
        "alert",
        {"misalignment"},
    )
    assert {judged(gain * samples)[0] for gain in (4, 30, 1000)} == {"unknown"}
