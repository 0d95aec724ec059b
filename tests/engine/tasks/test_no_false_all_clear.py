"""Faults that are early, brief or on another channel, through `predict` and `monitor` alike."""

import json
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import api
from engine.tasks.network.simulator import LogSimulator
from engine.tasks.registry import get_task

HEALTHY = {"bearing": "normal", "vessel": "background", "transmitter": "normal"}
FAULTY = {"bearing": "outer", "vessel": "Oak", "transmitter": "flat_top"}
CAPTURE_S = 10_240 / 48_000


class Rig:
    """One simulated source, and a model of the task's example."""

    def __init__(self, task, model_path, folder, navdiag):
        self.task, self.model_path, self.folder, self.navdiag = task, model_path, folder, navdiag
        self.model, self.simulator = api.load_model(model_path), get_task(task).simulation.generator
        self.rate_hz = self.simulator.sample_rate_hz
        self.context = self.simulator(HEALTHY[task], 11).context

    def samples(self, seconds, bursts=(), fault=None, gain=1):
        """Healthy, except between each (start, end) of `bursts`."""
        frames = round(seconds * self.rate_hz)
        samples = self.simulator(HEALTHY[self.task], 11).read(frames)
        faulty = gain * self.simulator(fault or FAULTY[self.task], 11).read(frames * bool(bursts))
        for start_s, end_s in bursts:
            span = slice(round(start_s * self.rate_hz), round(end_s * self.rate_hz))
            samples[span] = faulty[span]
        return samples

    def judge(self, *channels, names=None):
        """The recording's row and its alarms, once the two are seen to agree."""
        self.path = self.folder / ("signal.csv" if names else "signal.wav")
        if names:
            pl.DataFrame(dict(zip(names, channels, strict=True))).write_csv(self.path)
        else:
            soundfile.write(self.path, np.column_stack(channels), self.rate_hz, "FLOAT")
        self.predictions = api.predict(self.model, self.path, sample_rate_hz=self.rate_hz, **self.context)
        (row,) = self.predictions.table("recording").to_dicts()
        machine = ["--bearing", ",".join(f"{key}={value}" for key, value in self.context.items())]
        status, out, err = self.navdiag(
            "monitor", self.model_path, "--source", self.path, "--fast", "--sample-rate", self.rate_hz,
            *(machine if self.context else []),
        )  # fmt: skip
        self.lines = [json.loads(line) for line in out.splitlines()]
        alarms = re.findall(r"(?m)^ALARM \S+ \S+ [^:]+: (.*?)\. ", err)  # between the state and the evidence
        assert status == 0
        if row["state"] == "good":
            assert alarms == []
        elif self.model.is_healthy(row["prediction"]):
            assert row["measured_findings"]
            assert alarms
        else:
            words = "The source has gone silent" if row["prediction"] == "no_signal" else row["prediction"]
            place = f" on channel {row['channel']}" if len(channels) > 1 else ""
            titles = [
                role.title for role in get_task(self.model.task).roles if role.name == row["prediction"]
            ]
            names = {name + place for name in (words, *titles)}  # the model's, and the instrument's
            assert names & {alarm.removeprefix("Vessel: ") for alarm in alarms}
        return row, alarms


@pytest.fixture(scope="module")
def example_model(made_once, simulated):
    def path_of(task):
        def train(folder):
            data = simulated(task) if task == "vessel" else folder
            if data == folder:
                api.simulate(task, folder)
            api.save_model(api.train(task, data / "train.csv", validate=False), folder / "model.h5")

        return made_once(f"example-{task}", train) / "model.h5"

    return path_of


@pytest.fixture
def rig(example_model, tmp_path, navdiag):
    return lambda task: Rig(task, example_model(task), tmp_path, navdiag)


@pytest.mark.parametrize(
    ("task", "seconds", "bursts", "fault", "gain", "expected"),
    [
        ("bearing", 8, [(0, 4)], "outer", 4, "outer"),
        ("bearing", 30, [(0, 6)], "outer", 4, "outer"),
        ("bearing", 8, [(0, 1)], "outer", 4, "outer"),
        ("bearing", 20, [(start + 2, start + 3.5) for start in range(0, 20, 5)], "outer", 4, "outer"),
        ("vessel", 40, [(0, 8)], "Oak", 1, "Oak"),
        ("vessel", 40, [(0, 8)], "Rowan", 1, "unknown"),
        ("transmitter", CAPTURE_S, [(0, 0.35 * CAPTURE_S)], "flat_top", 1, "flat_top"),
        ("transmitter", CAPTURE_S, [(0.05, 0.05 + 0.35 * CAPTURE_S)], "flat_top", 1, "flat_top"),
        ("transmitter", 1, [(0.1, 0.12)], "normal", 0, "unknown"),
        ("transmitter", 1, [(0, 0.02)], "normal", 0, "unknown"),
        ("transmitter", 1, [(2048 / 48_000, 3072 / 48_000)], "normal", 0, "no_signal"),
    ],
)
def test_an_early_recurring_or_brief_fault_decides_and_alarms(
    rig, task, seconds, bursts, fault, gain, expected
):
    source = rig(task)
    assert source.judge(source.samples(seconds, bursts, fault, gain))[0]["prediction"] == expected


@pytest.mark.parametrize("on_second_channel", [False, True])
def test_a_knock_that_keeps_coming_back_is_one_alarm(rig, on_second_channel):
    source = rig("bearing")
    healthy, knocked = source.samples(12), source.samples(12)
    knocked[7000::24_000] = 100 * healthy.std()
    row, alarms = source.judge(healthy, knocked) if on_second_channel else source.judge(knocked)
    assert (row["prediction"], row["state"], row["confidence"], len(alarms)) == ("unknown", "watch", None, 1)


@settings(max_examples=40)
@given(
    task=st.sampled_from(list(HEALTHY)),
    channels=st.integers(1, 3),
    bursts=st.lists(
        st.tuples(st.integers(0, 2), st.floats(0, 1), st.floats(0.002, 0.5), st.integers(1, 5)), max_size=2
    ),
    windows=st.integers(1, 12),
    fault=st.integers(1, 10),
    gain=st.sampled_from([0, 1, 1, 5]),
)
def test_the_verdict_and_the_alarms_agree_on_any_bursts(rig, task, channels, bursts, windows, fault, gain):
    """Each burst has a channel, a start and a length as shares of the recording, and a number of repeats."""
    source = rig(task)
    seconds, faults = windows * source.model.front_end.window_s, source.simulator.states[1:]
    spans = [[] for _ in range(channels)]
    for channel, start, length, repeats in bursts:
        for at in start + (1 - start) * np.arange(repeats) / repeats:
            spans[channel % channels].append((at * seconds, (at + length / repeats) * seconds))
    row, alarms = source.judge(
        *(source.samples(seconds, own, faults[-fault % len(faults)], gain) for own in spans)
    )
    assert bool(alarms) == (row["state"] != "good")


@pytest.mark.parametrize(("task", "seconds"), [("bearing", 6), ("vessel", 9), ("transmitter", CAPTURE_S)])
def test_the_worst_channel_is_named_in_one_row_for_each_window(rig, task, seconds):
    source = rig(task)
    row, _ = source.judge(source.samples(seconds), source.samples(seconds, [(0, seconds)]))
    windows = source.predictions.table()
    assert (row["prediction"], row["channel"]) == (FAULTY[task], "2")
    assert row["state"] == ("watch" if task == "vessel" else "alert")
    assert (windows["start_s"].is_unique().all(), set(windows["channel"])) == (True, {"2"})
    assert source.lines == [pytest.approx(line, abs=2e-3) for line in windows.to_dicts()]
    (first,) = api.predict(source.model, source.path, channel="1", **source.context).diagnoses
    assert (first.prediction, first.channel) == (HEALTHY[task], "1")


def test_a_fault_on_the_second_channel_shows_without_the_geometry_too(rig):
    source = rig("bearing")
    source.context = {}
    row, _ = source.judge(source.samples(6), source.samples(6, [(0, 6)]))
    assert (row["channel"], row["state"] != "good") == ("2", True)


@pytest.mark.parametrize("heard_s", [8, 15])
def test_a_stranger_counts_on_a_second_hydrophone(rig, heard_s):
    source = rig("vessel")
    row, alarms = source.judge(source.samples(15), source.samples(15, [(0, heard_s)], "Rowan"))
    assert (row["prediction"], alarms) == ("unknown", ["Vessel: unknown on channel 2"])


@pytest.mark.parametrize("names", [("I", "Q"), ("real", "imag"), ("I1", "Q1")])
def test_q_is_as_much_the_transmitter_as_i(rig, names):
    source = rig("transmitter")
    carrier = source.samples(CAPTURE_S)
    noise = np.random.default_rng(0).normal(0, 0.1, len(carrier))
    for q in (np.clip(carrier, -0.03, 0.03), noise, 0 * carrier):
        row, _ = source.judge(carrier, q, names=names)
        assert (row["channel"], row["state"] != "good") == (names[1], True)


def judged_beside_other_inputs(source, gain):
    """A healthy sensor beside a tachometer, a spare input, an unfamiliar sensor with this gain, and the speed."""
    healthy = source.samples(5)
    pulses = 5.0 * (np.arange(len(healthy)) % 437 < 20) + 0.01 * healthy
    unfamiliar = gain * np.convolve(np.random.default_rng(0).normal(0, 1, len(healthy)), np.ones(9), "same")
    return source.judge(
        pulses, healthy, 0 * healthy, unfamiliar, 1500 + healthy, names=("a", "b", "c", "d", "Speed")
    )


@pytest.mark.parametrize(("gain", "has_scale"), [(1, False), (5e-4, True)], ids=["no_scale", "at_0.03_g"])
def test_tachometers_spare_inputs_and_unfamiliar_sensors_are_listed_and_raise_no_alarm(rig, gain, has_scale):
    source = rig("bearing")
    if not has_scale:
        del source.context["units_per_g"]
    row, alarms = judged_beside_other_inputs(source, gain)
    assert (row["prediction"], row["channel"], row["channels_not_judged"]) == ("normal", "b", "a;Speed;c;d")
    assert (row["state"], alarms, len(source.predictions.diagnoses[0].notes)) == ("good", [], 4)
    assert source.lines[-1]["channels_not_judged"] == row["channels_not_judged"]


def test_an_unfamiliar_sensor_at_60_g_is_a_danger_whatever_the_model_makes_of_it(rig):
    row, alarms = judged_beside_other_inputs(rig("bearing"), gain=1)
    assert (row["prediction"], row["state"], row["channels_not_judged"]) == (
        "normal",
        "danger",
        "a;Speed;c;d",
    )
    assert "Velocity RMS is high on channel d" in alarms


def test_an_overloaded_sensor_is_no_tachometer(rig):
    source = rig("bearing")
    healthy = source.samples(4)
    overloaded = np.clip(50 * np.sin(2 * np.pi * 29 * np.arange(len(healthy)) / source.rate_hz), -1, 1)
    assert source.judge(overloaded, healthy)[0]["prediction"] == "unknown"


def test_a_sensor_that_dies_is_no_spare_input(rig):
    source = rig("bearing")
    healthy, dying = source.samples(12), source.samples(12, [(1.5, 12)], gain=0)
    assert [source.judge(*pair)[0]["channel"] for pair in ((0 * healthy, healthy), (healthy, dying))] == [
        "1",
        "2",
    ]


@pytest.mark.parametrize(
    ("task", "seconds"),
    [
        ("bearing", 600),
        ("vessel", 120),
        ("transmitter", 10),
        *(pytest.param(task, 600, marks=pytest.mark.long) for task in ("vessel", "transmitter")),
    ],
)
def test_health_raises_no_alarm(rig, task, seconds):
    """`benchmarks.false_alarms` runs ten minutes from several seeds."""
    source = rig(task)
    assert source.judge(source.samples(seconds))[0]["state"] == "good"


def test_a_logs_incidents_are_its_alarms(navdiag, trained, simulated, tmp_path):
    api.save_model(trained("network"), tmp_path / "model.h5")
    LogSimulator("normal", 3).read(10).write_csv(tmp_path / "healthy.csv")
    for log, least in ((simulated("network") / "test.csv", 20), (tmp_path / "healthy.csv", 0)):
        (outcome,) = api.predict(trained("network"), log).diagnoses
        starts = outcome.rows.timeline.order[outcome.incidents.starts]
        incidents = {
            f"{outcome.answers.answers[code]} on {outcome.table.text('device')[int(row)]}"
            for code, row in zip(outcome.incidents.codes, starts, strict=True)
        }
        err = navdiag("monitor", tmp_path / "model.h5", "--source", log, "--fast")[2]
        alarms = [line.split(" ", 3)[3] for line in err.splitlines()]
        assert incidents <= set(alarms)
        assert (len(outcome.incidents) >= least, bool(alarms)) == (True, bool(least))


def test_pieces_of_one_recording_are_not_validated_against_each_other(simulated, tmp_path):
    examples = api.examples("bearing", simulated("bearing") / "train.csv")
    pieces = []
    for example in {example.label: example for example in examples}.values():
        samples, rate_hz = soundfile.read(example.path)
        for piece in np.split(samples, 4):
            soundfile.write(path := tmp_path / f"{len(pieces) * 7 % 16}.wav", piece, rate_hz, "FLOAT")
            pieces.append(replace(example, path=path, simulated=False))
    validation = api.train("bearing", pieces, settings={"trees": 5}).validation
    assert validation.split.startswith("same recording")
    assert "16 count as 4" in " ".join(validation.notes)
    separate = api.train("bearing", [replace(e, simulated=False) for e in examples], settings={"trees": 5})
    assert "(8 groups)" in separate.validation.split
