import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import polars as pl
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import api
from engine.live import capture, inference
from engine.live.growing_log import GrowingLog
from engine.live.log_judge import LogJudge
from engine.live.monitor import Monitor, Watch
from engine.live.sources import LogLines, Replay, SignalSource, SourceLost
from engine.live.watch import MonitorState

COMMAND = [sys.executable, "-m", "engine.cli", "monitor"]


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_same(found, expected):
    assert len(found) == len(expected)
    for own, row in zip(found, expected, strict=True):
        assert own == pytest.approx({name: row[name] for name in own}, abs=2e-3)


@pytest.fixture
def saved(trained, tmp_path):
    def save(task):
        api.save_model(trained(task), tmp_path / "model.h5")
        return tmp_path / "model.h5"

    return save


@pytest.mark.parametrize("task", ["bearing", "vessel", "transmitter", "network", "sortie"])
def test_the_command_prints_what_predict_gives(navdiag, saved, trained, simulated, task):
    path = api.examples(task, simulated(task) / "test.csv")[0].path
    status, out, _ = navdiag("monitor", saved(task), "--source", path, "--fast")
    assert status == 0
    assert_same(
        [json.loads(line) for line in out.splitlines()], api.predict(trained(task), path).table().to_dicts()
    )


@settings(max_examples=5)
@given(cuts=st.lists(st.integers(0, 160), max_size=12))
def test_a_log_in_any_batches_gives_the_verdicts_of_predict(trained, simulated, tmp_path, cuts):
    lines = (simulated("network") / "test.csv").read_bytes().splitlines(keepends=True)[:161]
    (tmp_path / "log.csv").write_bytes(b"".join(lines))
    judge = LogJudge(GrowingLog(tmp_path / "log.csv"), Watch(trained("network")))
    edges = [0, *sorted(cuts), 161]
    found = [
        own.columns
        for at in range(len(edges) - 1)
        for own in judge.push(LogLines(b"".join(lines[edges[at] : edges[at + 1]]), at == 0)).readings
    ]
    assert_same(found, api.predict(trained("network"), tmp_path / "log.csv").table().to_dicts())


def test_a_growing_log_is_followed_through_partial_lines_garbage_and_rotation(trained, simulated, tmp_path):
    header, *lines = (simulated("sortie") / "test.csv").read_bytes().splitlines(keepends=True)
    path, readings = tmp_path / "log.csv", []
    path.write_bytes(header + lines[0] + lines[1][:20])
    monitor = Monitor(GrowingLog(path), Watch(trained("sortie"), on_reading=readings.append))
    monitor.start()
    until(lambda: len(readings) == 1)
    with path.open("ab") as file:
        file.write(lines[1][20:] + b"x," * 99 + b"\n" + lines[2])
    path.rename(tmp_path / "log.csv.1")
    path.write_bytes(header + lines[3])
    until(lambda: len(readings) == 4)
    monitor.stop()
    expected = api.predict(trained("sortie"), simulated("sortie") / "test.csv").table()["prediction"][:4]
    assert ([reading.rate for reading in readings], monitor.skipped) == (
        pytest.approx(expected.to_list()),
        1,
    )


def test_raw_samples_on_stdin_raise_one_logged_alarm_with_a_clip(saved, simulated):
    (example,) = [e for e in api.examples("bearing", simulated("bearing") / "test.csv") if e.label == "outer"]
    samples = np.tile(soundfile.read(example.path, dtype="int16")[0], 2)
    arguments = [
        saved("bearing"),
        "--source",
        "-",
        "--sample-rate",
        "12000",
        "--rpm",
        str(example.context.rpm),
        "--bearing",
        "bpfo=3.585",
    ]
    result = subprocess.run([*COMMAND, *arguments], input=samples.tobytes(), capture_output=True)
    (logged,) = api.alarms()
    alarm = logged.alarm
    assert (result.returncode, len(result.stdout.splitlines()), result.stderr.count(b"ALARM")) == (0, 23, 1)
    assert (logged.acknowledgement, "bearing auto" in alarm.model) == (None, True)
    assert alarm.text.lower().startswith("alert: outer")
    assert soundfile.info(alarm.clip).duration > 5


def test_a_clip_holds_its_alarm_however_fast_the_samples_come(saved, simulated, tmp_path):
    examples = {e.label: e for e in api.examples("bearing", simulated("bearing") / "train.csv")}
    healthy, faulty = (soundfile.read(examples[name].path, dtype="int16")[0] for name in ("normal", "outer"))
    (tmp_path / "samples.raw").write_bytes(np.concatenate([faulty, *[healthy] * 20]).tobytes())
    with (tmp_path / "samples.raw").open("rb") as samples:
        arguments = ["--source", "-", "--sample-rate", "12000", "--record", tmp_path / "arc"]
        subprocess.run(
            [*COMMAND, saved("bearing"), *arguments], stdin=samples, capture_output=True, check=True
        )
    alarms = sorted((logged.alarm for logged in api.alarms()), key=lambda alarm: alarm.time, reverse=True)
    assert all(alarm.clip.exists() for alarm in alarms)
    assert np.array_equal(np.rint(32_768 * soundfile.read(alarms[-1].clip)[0][: len(faulty)]), faulty)


@pytest.mark.parametrize("option", [("--record", "archive"), ("--below", "80")])
def test_an_option_that_cannot_apply_is_refused(navdiag, saved, simulated, option):
    log = simulated("network") / "test.csv"
    status, out, err = navdiag("monitor", saved("network"), "--source", log, "--fast", *option)
    assert (status, out, option[0] in err) == (2, "", True)


def test_a_rate_is_rated_by_its_limit(trained, simulated):
    rows, alarms = [], []
    rates = api.predict(trained("sortie"), simulated("sortie") / "test.csv").table()["prediction"]
    arguments = {
        "fast": True,
        "below": rates.median() + 1e-3,
        "on_reading": rows.append,
        "on_alarm": alarms.append,
    }
    api.monitor(trained("sortie"), simulated("sortie") / "test.csv", **arguments)
    assert [row.state for row in rows] == ["alert" if rate < arguments["below"] else "good" for rate in rates]
    assert 0 < len(alarms) <= ((rates < arguments["below"]).cast(int).diff().fill_null(1) == 1).sum()


def test_a_blank_rate_is_no_signal(trained, simulated, tmp_path):
    table, rows = pl.read_csv(simulated("sortie") / "test.csv").head(3), []
    blank = table.tail(1).with_columns(pl.col(pl.Int64, pl.Float64) * None)
    pl.concat([table, blank], how="vertical_relaxed").write_csv(tmp_path / "days.csv")
    api.monitor(trained("sortie"), tmp_path / "days.csv", fast=True, below=0.001, on_reading=rows.append)
    assert [row.state for row in rows] == ["good", "good", "good", "no_signal"]


def test_slow_inference_skips_windows_but_the_recording_is_whole(trained, simulated, tmp_path, monkeypatch):
    monkeypatch.setattr(inference, "LONGEST_LAG_S", 0.05)
    samples = np.tile(
        soundfile.read(
            api.examples("transmitter", simulated("transmitter") / "test.csv")[0].path, dtype="float32"
        )[0],
        8,
    )
    soundfile.write(tmp_path / "long.wav", samples, 48_000, "FLOAT")

    def hold_up_inference(_):
        until(lambda: monitor.archive.ring.end == len(samples))

    monitor = Monitor(
        Replay(api.examples("transmitter", tmp_path / "long.wav")[0]),
        Watch(trained("transmitter"), on_reading=hold_up_inference),
    )
    monitor.record_to(tmp_path / "out")
    monitor.start()
    monitor.wait()
    monitor.stop()
    assert monitor.skipped > 10
    assert np.array_equal(soundfile.read(next((tmp_path / "out").iterdir()), dtype="float32")[0], samples)


def test_a_kill_while_recording_leaves_everything_that_was_judged(saved, simulated, tmp_path):
    path = api.examples("bearing", simulated("bearing") / "test.csv")[0].path
    with subprocess.Popen(
        [*COMMAND, saved("bearing"), "--source", path, "--record", tmp_path / "out"], stdout=subprocess.PIPE
    ) as process:
        judged_s = [json.loads(process.stdout.readline())["end_s"] for _ in range(3)][-1]
        process.kill()
    (segment,) = (tmp_path / "out").glob("2*.wav")
    kept = soundfile.read(segment)[0]
    assert len(kept) / 12_000 > judged_s - 1
    assert kept == pytest.approx(soundfile.read(path)[0][: len(kept)])


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="PulseAudio is not installed")
def test_a_real_device_is_captured_lost_and_found_again(saved, simulated, tmp_path):
    environment = os.environ | {
        "HOME": str(tmp_path),
        "PULSE_RUNTIME_PATH": str(tmp_path / "p"),
        "PULSE_SERVER": f"unix:{tmp_path}/socket",
    }
    modules = [
        f"module-native-protocol-unix socket={tmp_path}/socket auth-anonymous=1",
        "module-null-sink sink_name=sea",
    ]
    server_command = [
        "pulseaudio",
        "-n",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        *(f"--load={module}" for module in modules),
    ]
    output, running = tmp_path / "out.jsonl", []

    def start(*command, **streams):
        running.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL, **streams))
        return running[-1]

    def plug_in():
        server = start(*server_command)
        until(lambda: subprocess.run(["pactl", "info"], env=environment, capture_output=True).returncode == 0)
        start("paplay", simulated("vessel") / "recordings" / "test-oak-1.wav")
        return server

    try:
        server = plug_in()
        with output.open("wb") as file:
            start(*COMMAND, saved("vessel"), "--source", "device:pulse", "--channels", "1", stdout=file)
        until(lambda: '"prediction": "Oak"' in output.read_text())
        server.terminate()
        until(lambda: any("lost" in each.alarm.text or "stalled" in each.alarm.text for each in api.alarms()))
        server.wait()
        before = len(output.read_text().splitlines())
        plug_in()
        until(lambda: len(output.read_text().splitlines()) > before)
    finally:
        for process in running:
            process.kill()
            process.wait()


class Scripted(SignalSource):
    """Gives these blocks, or raises these errors, and then ends."""

    name, sample_rate_hz, channels, can_wait = "script", 100.0, ("1",), True

    def __init__(self, *steps):
        self._steps = iter(steps)

    def read(self):
        step = next(self._steps, EOFError())
        if isinstance(step, Exception):
            raise step
        return step


def test_without_a_model_silence_and_a_lost_source_each_alarm_once(tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "RETRY_S", 0)
    moving, flat, lost = np.arange(100.0)[:, None], np.zeros((100, 1)), SourceLost("unplugged")
    alarms = []
    monitor = Monitor(
        Scripted(moving, *[flat] * 5, lost, lost, moving), Watch(task="vessel", on_alarm=alarms.append)
    )
    monitor.record_to(tmp_path / "out")
    monitor.start()
    assert monitor.wait(30)
    monitor.stop()
    assert sorted(alarm.text.split(".")[0] for alarm in alarms) == [
        "No signal: The source has gone silent",
        "The source is lost: unplugged",
    ]
    assert [soundfile.info(path).frames for path in sorted((tmp_path / "out").iterdir())] == [600, 100]
    assert (monitor.state, monitor.error) == (MonitorState.ENDED, None)
