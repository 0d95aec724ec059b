"""I/Q through the pipelines, the assets and live input: as one signal where that can be, and else as I and Q."""

import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from engine import api
from engine.condition.state import State
from engine.data.options import ImportOptions
from engine.data.quadrature import as_columns
from engine.data.recording import open_recording
from engine.errors import InputError
from engine.pipelines.recordings.channels import JUDGES_PARTS, NEEDS_COMPLEX
from engine.pipelines.recordings.dead_parts import dead_part_findings
from engine.progress import Progress
from engine.simulation.generator import Generator, Take, write_takes

RATE_HZ, CENTRE_HZ, FRAMES = 48_000, 145e6, 24_000
LOOSE_LIMIT = {"papr_db": (None, None, 100)}  # so that a capture with nothing wrong is `good`


class Carrier(Generator):
    """2 kHz off its centre. Its image has the same frequency in I alone, or in Q alone."""

    sample_rate_hz, states, is_complex, centre_hz = RATE_HZ, ("normal", "image"), True, CENTRE_HZ

    def synthesise(self, time_s):
        tone = np.exp(2j * np.pi * 2000 * time_s)
        noise = self.rng.normal(0, 0.01, 2 * len(time_s)).view(complex)
        return 0.12 * (tone + noise + (0.15 * tone.conj() if self.state == "image" else 0))


@pytest.fixture(scope="module")
def captures(made_once):
    takes = [
        Take(manifest, f"{manifest}-{state}-{seed}", state, Carrier(state, [seed, len(manifest)]), FRAMES)
        for manifest in ("train", "test")
        for state in Carrier.states
        for seed in range(2)
    ]
    return made_once("iq-captures", lambda folder: write_takes(folder, takes, Progress()))


@pytest.fixture(scope="module")
def models(captures):
    """By whether they are complex."""
    return {
        channel is None: api.train("transmitter", captures / "train.csv", validate=False, channel=channel)
        for channel in (None, "1")
    }


def saved(path, **signals):
    np.savez(path, fs=RATE_HZ, **signals)
    return path


def test_simulated_iq_opens_as_one_channel_and_trains_a_complex_model(captures, models, tmp_path):
    (whole,) = open_recording(captures / "recordings/test-image-0.wav", ImportOptions()).whole_channels
    assert (whole.name, whole.centre_hz) == ("I/Q", CENTRE_HZ)
    assert whole.read(0, FRAMES) == pytest.approx(Carrier("image", [0, 4]).read(FRAMES), abs=1e-6)
    api.save_model(models[True], tmp_path / "model.h5")
    model = api.load_model(tmp_path / "model.h5")
    table = api.predict(model, captures / "test.csv").table("recording")
    assert (model.is_complex, models[False].is_complex, set(table["channel"])) == (True, False, {"I/Q"})
    assert table["prediction"].to_list() == ["normal", "normal", "image", "image"]


@pytest.mark.parametrize("kind", ["flat", "noise", "flat for a while"])
@pytest.mark.parametrize("part", ["I", "Q"])
def test_a_dead_part_is_never_good_even_beside_a_healthy_channel(tmp_path, models, part, kind):
    healthy = Carrier("normal", 7).read(FRAMES)
    broken = healthy.copy()
    dead = broken.real if part == "I" else broken.imag
    dead[: FRAMES // 4 if kind == "flat for a while" else FRAMES] = 0
    dead += np.random.default_rng(0).normal(0, 0.01, FRAMES) if kind == "noise" else 0
    path = saved(tmp_path / "two.npz", a=healthy, b=broken)
    first, second = api.assess_one(
        "transmitter", api.examples("transmitter", path)[0], limits=LOOSE_LIMIT
    ).rows
    assert (first.state, second.state is State.GOOD) == (State.GOOD, False)
    assert f"{part} is dead" in [finding.title for finding in second.condition.findings]
    for model in models.values():
        assert api.predict(model, path).table("recording")["state"].item() != "good"


def test_bursts_and_a_carrier_near_the_centre_have_no_dead_part():
    time = np.arange(FRAMES) / FRAMES
    noise = np.random.default_rng(0).normal(0, 1e-3, 2 * FRAMES).view(complex)
    bursts = np.round(100 * Carrier("normal", 0).read(FRAMES) * (time % 0.5 < 0.1) + 200 * noise.real)
    for samples in (bursts, 1 + noise, np.exp(0.3j * time) + noise):
        assert not dead_part_findings(samples)


def test_a_real_model_judges_i_and_q_and_says_so(captures, models):
    example = api.examples("transmitter", captures / "recordings/test-normal-0.wav")[0]
    for channel in (None, "I/Q"):
        assessed = api.assess_one("transmitter", example.edited(channel=channel), models[False])
        (row,) = assessed.rows
        assert (row.channel, JUDGES_PARTS in row.notes) == ("I/Q", True)
        assert ("the model" in row.condition.compared_with, assessed.diagnosis.channel in ("1", "2")) == (
            True,
            True,
        )
    assert JUDGES_PARTS in api.predict(models[False], example.path).diagnoses[0].notes


def test_a_complex_model_refuses_a_real_signal_and_leaves_its_measurements(captures, models):
    example = api.examples("transmitter", captures / "recordings/test-normal-0.wav", channel="1")[0]
    assessed = api.assess_one("transmitter", example, models[True])
    assert (assessed.model_problem, bool(assessed.rows[0].measurements)) == (NEEDS_COMPLEX, True)
    with pytest.raises(InputError, match="trained on I/Q"):
        api.monitor(models[True], example.path, fast=True, channel="1")


def test_a_mixture_of_real_and_complex_files_trains_on_i(captures, tmp_path):
    soundfile.write(real := tmp_path / "real.wav", Carrier("normal", 3).read(FRAMES).real, RATE_HZ)
    data = [captures / "recordings/test-normal-0.wav", real]
    assert not api.train("transmitter", data, validate=False, label="normal").is_complex


@pytest.mark.parametrize("task", ["bearing", "vessel"])
def test_other_tasks_take_i_and_q_as_two_channels(captures, task):
    example = api.examples(task, captures / "recordings/test-normal-0.wav")[0]
    for channel in (None, "I/Q"):
        assert [row.channel for row in api.assess_one(task, example.edited(channel=channel)).rows] == [
            "1",
            "2",
        ]


@pytest.mark.parametrize("is_complex", [True, False])
def test_a_replay_gives_the_windows_of_predict(captures, models, is_complex):
    path, readings = captures / "recordings/test-image-1.wav", []
    api.monitor(models[is_complex], path, fast=True, on_reading=readings.append)
    table = api.predict(models[is_complex], path).table("window")
    live = [(each.columns["channel"], each.verdict, each.columns["state"]) for each in readings]
    assert live == table.select("channel", "prediction", "state").rows()


def test_standard_input_is_judged_and_recorded_as_one_signal(tmp_path, monkeypatch, models):
    samples, readings, alarms = Carrier("image", 5).read(3 * RATE_HZ), [], []
    samples.tofile(tmp_path / "pipe")
    with (tmp_path / "pipe").open() as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        choices = {"pcm": "f32le", "sample_rate_hz": RATE_HZ, "iq": "yes", "centre_hz": CENTRE_HZ}
        heard = {"on_reading": readings.append, "on_alarm": alarms.append}
        api.monitor(models[True], "-", record=tmp_path / "kept", **heard, **choices)
    assert ({each.columns["channel"] for each in readings}, alarms[0].mark.channel) == ({"I/Q"}, "I/Q")
    kept = sorted((tmp_path / "kept").iterdir())
    assert alarms[0].clip in kept[1:]
    for path in kept:
        (whole,) = open_recording(path, ImportOptions()).whole_channels
        assert (whole.centre_hz, np.array_equal(whole.read(0, len(samples)), samples)) == (CENTRE_HZ, True)


def test_an_asset_has_one_point_and_points_on_i_and_q_stay(tmp_path):
    (folder := tmp_path / "radio").mkdir()
    for day in (1, 2):
        columns = as_columns(Carrier("normal", day).read(FRAMES))
        saved(folder / f"2026-01-0{day}_00-00-00.npz", I=columns[:, 0], Q=columns[:, 1])
    (proposal,) = api.propose_assets("transmitter", folder)
    (point,) = proposal.asset.points
    assert point.channel == "I/Q"
    on_parts = tuple(replace(point, name=name, channel=name, key=name) for name in "IQ")
    api.record(api.save_asset(replace(proposal.asset, points=on_parts)))
    assert [point.channel for point in api.get_asset("radio").points] == ["I", "Q"]
    assert [len(api.history("radio", name).numbers) for name in "IQ"] == [2, 2]
