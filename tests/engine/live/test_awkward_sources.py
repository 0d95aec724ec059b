from itertools import count

import numpy as np
import polars as pl
import pytest
import soundfile

from engine import api
from engine.live import growing_log
from engine.live.growing_log import GrowingLog
from engine.live.log_judge import LogJudge
from engine.live.recorder import Recorder
from engine.live.ring import Ring
from engine.live.running_lines import RunningLines
from engine.live.scope import Scope
from engine.live.sources import LogLines, Replay
from engine.live.watch import Watch
from engine.tasks.vessel.figures.lofar import lofar_row


def test_a_log_whose_times_are_an_hour_apart_may_be_quiet_for_three(trained, simulated, tmp_path):
    rows = pl.read_csv(simulated("network") / "test.csv")
    rows = rows.filter(pl.col("device") == rows["device"][0]).head(4)
    hours = pl.Series(rows.columns[0], [f"2026-01-01 0{at}:00:00" for at in range(4)])
    rows.with_columns(hours).write_csv(tmp_path / "log.csv")
    source = GrowingLog(tmp_path / "log.csv")
    LogJudge(source, Watch(trained("network"))).push(source.read())
    assert (source.read(), source.stall_s) == (None, 3 * 3600)


def test_a_pause_that_has_come_twice_is_a_logs_pace(tmp_path, monkeypatch):
    path, clock, allowed_s = tmp_path / "log.csv", count(step=600), []
    path.touch()
    source = GrowingLog(path)
    monkeypatch.setattr(growing_log, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    for _ in range(4):
        with path.open("a") as file:
            file.write("1,2\n")
        source.read()
        allowed_s.append(source.stall_s)
    assert allowed_s == [300, 300, 300, 1800]


@pytest.mark.parametrize("task", ["network", "sortie"])
def test_a_rotated_log_is_read_by_its_own_header(trained, simulated, tmp_path, task):
    rows, path = pl.read_csv(simulated(task) / "test.csv", infer_schema=False), tmp_path / "log.csv"
    rows[20:40].select(reversed(rows.columns)).write_csv(path)
    judge = LogJudge(GrowingLog(path), Watch(trained(task)))
    judge.push(LogLines(rows[:20].write_csv().encode(), True))
    readings = judge.push(LogLines(path.read_bytes(), True)).readings
    expected = api.predict(trained(task), path).table()["prediction"].to_list()
    assert ([reading.prediction for reading in readings], judge.skipped) == (pytest.approx(expected), 0)
    headless = rows[40:41].select(reversed(rows.columns)).write_csv(include_header=False)
    assert len(judge.push(LogLines(headless.encode(), True)).readings) == 1


def test_the_command_tells_of_dropped_samples(navdiag, simulated, monkeypatch):
    monkeypatch.setattr(Replay, "overflows", 3)
    path = simulated("bearing") / "recordings/train-outer-1.wav"
    assert navdiag("monitor", "bearing", "--source", path, "--fast")[2].count("dropped samples 3 times") == 1


@pytest.mark.parametrize("rate_hz", [100.26, 0.25, 48_000])
def test_a_recording_keeps_its_rate(tmp_path, rate_hz):
    samples, recorder = (
        np.random.default_rng(0).random((12, 1), np.float32),
        Recorder(tmp_path / "out", rate_hz),
    )
    recorder.write(samples[:5])
    recorder.write(samples[5:])
    recorder.close()
    (path,) = (tmp_path / "out").iterdir()
    assert api.examples("vessel", path)[0].open().sample_rate_hz == rate_hz
    assert np.array_equal(soundfile.read(path, dtype="float32")[0], samples[:, 0])


def test_only_a_signal_that_has_a_full_scale_can_clip():
    in_g, ring = 3 * np.sin(np.arange(1000) / 7), Ring(1000, 3)
    ring.write(np.column_stack([in_g, np.clip(in_g, -1, 1), in_g / 4]))
    assert Scope(ring, 1000, 0).levels().clipped.tolist() == [False, True, False]


def test_a_signal_too_slow_for_lines_gets_no_running_picture():
    ring, lines = Ring(10, 1), RunningLines(lofar_row, 0.4)
    ring.write(np.ones((5, 1), np.float32))
    lines.advance(ring, 0)
    assert lines.count == 0
