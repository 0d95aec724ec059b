from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from engine import api
from engine.data.examples import Example
from engine.tasks.transmitter.measurements import SECOND_ORDER, THIRD_ORDER, averaged_cycle, measure

TIME = np.arange(10_240)


def decibels(ratio):
    return pytest.approx(10 * np.log10(ratio), abs=0.2)


@given(frequency=st.floats(0.003, 0.04), phase=st.floats(0, 6), gain=st.floats(1e-4, 1e3))
def test_one_tone_measures_as_calculated(frequency, phase, gain):
    angle, noise = 2 * np.pi * frequency * TIME + phase, np.random.default_rng(0).normal(size=len(TIME))
    samples = (
        5 + np.sin(angle) + 0.03 * np.cos(2 * angle) + 0.04 * np.sin(3 * angle) + 0.01 * noise / noise.std()
    )
    measured = measure(gain * samples, 1e6)
    assert (measured.tones, measured.lines_hz[0]) == (1, pytest.approx(1e6 * frequency, rel=1e-4))
    assert (measured.thd_db, measured.sfdr_db) == (decibels(0.05**2), decibels(1 / 0.04**2))
    assert (measured.snr_db, measured.sinad_db) == (
        decibels(0.5 / 1e-4),
        decibels(0.5 / (1e-4 + 0.05**2 / 2)),
    )


def test_a_spur_sets_the_sfdr_and_a_sine_has_a_crest_factor_of_3_db():
    measured = measure(np.sin(0.31 * TIME) + 1e-3 * np.sin(0.777 * TIME), 2 * np.pi)
    assert (measured.sfdr_db, measured.spur_hz, measured.crest_factor_db) == (
        decibels(1e6),
        pytest.approx(0.777),
        decibels(2),
    )


def test_two_tones_through_a_polynomial_give_the_textbook_products():
    drive = np.sin(0.30 * TIME) + np.sin(0.33 * TIME + 1)
    measured, tone = measure(drive + 0.02 * drive**2 - 0.01 * drive**3, 1.0), 1 - 0.01 * 9 / 4
    assert measured.tones == 2
    assert measured.intermodulation_db(THIRD_ORDER) == decibels((0.01 * 3 / 4 / tone) ** 2)
    assert measured.intermodulation_db(SECOND_ORDER) == decibels((0.02 / tone) ** 2)


def test_the_averaged_cycle_shows_a_flat_top_under_noise():
    samples = np.clip(np.sin(0.31 * TIME), -0.85, 0.85) + np.random.default_rng(0).normal(0, 0.2, len(TIME))
    cycle = averaged_cycle(samples, 1, measure(samples, 1))
    top = np.abs(cycle.degrees - 90) < 20
    assert cycle.mean[top] == pytest.approx(0.85, abs=0.04)
    assert cycle.sine[top].max() > 0.92


@pytest.fixture(scope="module")
def drifting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drifting")
    api.simulate("transmitter", folder, 9, settings={"snr_db": 10})
    return [api.examples("transmitter", folder / f"{part}.csv") for part in ("train", "test")]


@pytest.mark.parametrize("hidden", ["flat_top", "interference", "image"])
def test_taught_states_are_named_and_an_untaught_one_is_unknown(drifting, hidden):
    model = api.train(
        "transmitter", [example for example in drifting[0] if example.label != hidden], validate=False
    )
    scores = api.evaluate(model, drifting[1]).levels[-1]
    right, taught = scores.truth == scores.verdicts.codes, scores.truth < len(model.classes)
    assert right[taught].mean() >= 0.97
    assert right[~taught].mean() >= 0.90


def test_the_verdict_names_the_measurement_at_any_sample_rate(drifting, tmp_path):
    model = api.train("transmitter", drifting[0], validate=False)
    for example, words in zip(drifting[1], ("THD is", "The largest spur is"), strict=False):
        soundfile.write(
            tmp_path / example.path.name,
            soxr.resample(soundfile.read(example.path)[0], 48_000, 100_000),
            100_000,
            "FLOAT",
        )
        diagnosis, evidence = api.explain(
            "transmitter", replace(example, path=tmp_path / example.path.name), model
        )
        assert (diagnosis.prediction, evidence.summary.startswith(words)) == (example.label, True)


def two_tones(rng):
    first = rng.uniform(0.27, 0.33)
    return np.sin(first * TIME + rng.uniform(0, 6)) + np.sin(first * rng.uniform(1.08, 1.12) * TIME)


def modulated(rng):
    baseband = signal.sosfilt(
        signal.butter(8, 0.05, output="sos"), rng.normal(size=len(TIME)) + 1j * rng.normal(size=len(TIME))
    )
    return (baseband * np.exp(0.8j * TIME)).real / baseband.real.std()


@pytest.mark.parametrize("drive", [two_tones, modulated])
def test_compression_is_learnt_from_signals_with_no_single_tone(drive, tmp_path):
    rng, examples = np.random.default_rng(0), []
    for number, label in enumerate(["clean", "compressed"] * 12):
        clean = drive(rng)
        output = (clean if label == "clean" else 2.5 * np.tanh(clean / 2.5)) + rng.normal(0, 0.05, len(TIME))
        soundfile.write(tmp_path / f"{number}.wav", output * rng.uniform(0.05, 0.15), 48_000, "FLOAT")
        examples.append(Example(tmp_path / f"{number}.wav", "", label=label))
    assert (
        api.evaluate(api.train("transmitter", examples[:12], validate=False), examples[12:])
        .levels[-1]
        .accuracy
        >= 0.95
    )


def test_the_real_amplifier_is_judged_by_its_distortion_and_not_its_level(shared, tmp_path):
    model = api.train("transmitter", shared / "transmitter/train.csv")
    examples = api.examples("transmitter", shared / "transmitter/test.csv")
    levelled = [replace(example, path=tmp_path / example.path.name) for example in examples]
    for example, copy in zip(examples, levelled, strict=True):
        samples = np.loadtxt(example.path, delimiter=",", skiprows=1)
        np.savetxt(copy.path, samples / samples.std(), delimiter=",", header="I,Q", comments="")
    assert min(api.evaluate(model, data).levels[-1].accuracy for data in (examples, levelled)) >= 0.95


def test_compare_repeats_over_seeds_and_shows_the_spread(navdiag, simulated):
    arguments = ("--method", "bp", "--method", "softmax", "--runs", 2, "--set", "steps=20")
    out = navdiag("compare", "transmitter", simulated("transmitter") / "train.csv", *arguments)[1]
    assert all("–" in line for line in out.splitlines()[-2:])
