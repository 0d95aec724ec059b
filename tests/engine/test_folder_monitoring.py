"""`monitor` on a folder judges each file once, when it is whole, and raises one alarm for a fault that goes on."""

import _thread
import json
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

import polars as pl
import pytest
import soundfile

from engine import api
from engine.api import folder_monitoring
from engine.errors import InputError
from engine.live import arrivals
from engine.tasks.network.simulator import LogSimulator
from engine.tasks.registry import get_task
from engine.workspace import judged_files
from engine.workspace.alarms import log
from engine.workspace.store import default_store


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """The tests that run the command in a process of its own have the real ones."""
    monkeypatch.setattr(arrivals, "SETTLE_S", 0.05)
    monkeypatch.setattr(folder_monitoring, "POLL_S", 0.02)


@pytest.fixture
def drop(tmp_path):
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


def machine():
    return get_task("bearing").simulation.generator("normal", 0).context


def record(path, state, seed=0):
    simulator = get_task("bearing").simulation.generator(state, seed)
    soundfile.write(path, simulator.read(3 * simulator.sample_rate_hz), simulator.sample_rate_hz, "FLOAT")
    return path


class Run:
    def __init__(self, model, source, fast=True, **options):
        self.lines, self.alarms, self.notes = [], [], []
        callbacks = {
            "on_reading": lambda reading: self.lines.append(reading.columns),
            "on_alarm": self.alarms.append,
            "on_note": self.notes.append,
        }
        self.refused = api.monitor(model, source, fast=fast, **callbacks | options)

    @property
    def files(self):
        return list(dict.fromkeys(Path(line["file"]).name for line in self.lines))


def logged():
    """Whether each alarm in the workspace's log is active."""
    with default_store().transaction() as database:
        return [
            bool(active) for (active,) in database.execute("SELECT is_active FROM alarm_log ORDER BY number")
        ]


@pytest.mark.parametrize("has_model", [True, False])
def test_a_folder_gives_the_lines_of_its_files(trained, drop, has_model):
    model = trained("bearing") if has_model else "bearing"
    files = [record(drop / "a.wav", "normal"), record(drop / "b.wav", "outer")]
    expected = [line for file in files for line in Run(model, file, **machine()).lines]
    assert json.dumps(Run(model, drop, **machine()).lines) == json.dumps(expected)


def test_a_file_is_judged_once_by_each_model_unless_it_is_replaced(trained, drop):
    record(drop / "a.wav", "normal")
    record(drop / "b.wav", "normal", 1)
    assert Run("bearing", drop).files == ["a.wav", "b.wav"]
    (drop / "a.wav").rename(drop / "kept.wav")
    (drop / "b.wav").chmod(0o600)
    assert Run("bearing", drop).files == []
    record(drop / "b.wav", "normal", 2)
    assert Run("bearing", drop).files == ["b.wav"]
    assert Run(trained("bearing"), drop, **machine()).files == ["kept.wav", "b.wav"]


def test_a_fault_in_many_files_is_one_alarm_across_restarts_and_clears(drop):
    def run(*states):
        for state in states:
            number = len(list(drop.iterdir()))
            record(drop / f"{number:02}.wav", state, number)
        return Run("bearing", drop, **machine()).alarms

    (alarm,) = run("normal", "outer", "outer", "normal", "outer")
    assert alarm.clip == drop / "01.wav"
    assert "outer" in [trouble.key for trouble in alarm.troubles]
    assert run("outer", "normal", "normal") == []
    assert [each.key for each in log.active(default_store())] == [alarm.key]
    assert run("normal") == []
    assert logged() == [False]
    assert len(run("outer", "normal", "normal", "normal", "outer")) == 2


def test_a_logs_fault_goes_on_from_file_to_file(trained, drop):
    simulator = LogSimulator("normal", 3)
    for number, state in enumerate(["normal", "router", "router", "router", "normal"]):
        simulator.state = state
        simulator.read(30).filter(device="switch-1").write_csv(drop / f"{number}.csv")
    expected = [line for file in sorted(drop.iterdir()) for line in Run(trained("network"), file).lines]
    run = Run(trained("network"), drop)
    assert json.dumps(run.lines) == json.dumps(expected)
    (alarm,) = run.alarms
    (alone, *_) = Run(trained("network"), drop / "1.csv").alarms
    assert (alarm.clip, alarm.source_time) == (drop / "1.csv", alone.source_time)
    assert pl.read_csv(alarm.clip, try_parse_dates=True)["time"][alarm.mark.row - 1] == (
        alarm.worsened_at or alarm.source_time
    )
    assert alarm.key not in [each.key for each in log.active(default_store())]


def test_of_a_log_that_has_grown_only_the_new_rows_are_reported(trained, simulated, drop):
    rows = pl.read_csv(simulated("network") / "test.csv")
    rows.head(40).write_csv(drop / "today.csv")
    assert len(Run(trained("network"), drop).lines) == 40
    rows.head(48).write_csv(drop / "today.csv")
    assert [line["row"] for line in Run(trained("network"), drop).lines] == list(range(41, 49))
    rows.tail(60).write_csv(drop / "today.csv")
    assert len(Run(trained("network"), drop).lines) == 60


def test_a_forecast_alarms_below_its_limit(trained, simulated, drop):
    for name in "ab":
        pl.read_csv(simulated("sortie") / "test.csv").head(5).write_csv(drop / f"{name}.csv")
    run = Run(trained("sortie"), drop, below=1e6)
    assert (len(run.lines), len(run.alarms)) == (10, 1)


def test_unreadable_files_are_named_and_tried_again_only_with_other_options(navdiag, drop):
    samples, _ = soundfile.read(record(drop / "c.wav", "normal"))
    (drop / "a.wav").write_text("This is no sound.\n")
    (drop / "b.txt").write_text("".join(f"{sample:.5f}\n" for sample in samples))
    status, out, err = navdiag("monitor", "bearing", "--source", drop, "--fast")
    assert (status, "c.wav" in out, "a.wav" in err, "b.txt" in err) == (1, True, True, True)
    assert err.count("ALARM") == 1
    assert navdiag("monitor", "bearing", "--source", drop, "--fast") == (0, "", "")
    assert Run("bearing", drop, sample_rate_hz=12_000).files == ["b.txt"]


def test_a_half_written_file_is_left_for_the_next_run(drop):
    whole = record(drop / "a.wav", "normal").read_bytes()
    (drop / "a.wav").write_bytes(whole[: len(whole) // 2])
    run = Run("bearing", drop)
    assert (run.files, "a.wav is not whole yet" in run.notes[0]) == ([], True)
    (drop / "a.wav").write_bytes(whole)
    assert Run("bearing", drop).files == ["a.wav"]


def test_a_vanished_folder_alarms_once_and_the_watch_resumes(drop, tmp_path):
    record(drop / "a.wav", "normal")
    away, files, alarms = tmp_path / "away", [], []

    def unmount_for_a_while():
        drop.rename(away)
        record(away / "b.wav", "normal", 1)
        time.sleep(0.3)
        away.rename(drop)

    unmounting = threading.Timer(0.3, unmount_for_a_while)

    def hear(reading):
        files.append(Path(reading.columns["file"]).name)
        if files == ["a.wav"]:
            unmounting.start()
        if files[-1] == "b.wav":
            _thread.interrupt_main()

    api.monitor("bearing", drop, on_reading=hear, on_alarm=alarms.append)
    unmounting.join()
    assert files == ["a.wav", "b.wav"]
    assert ["is lost" in alarm.text for alarm in alarms] == [True]


def test_a_full_disk_only_puts_off_what_is_to_be_remembered(drop, monkeypatch):
    record(drop / "a.wav", "outer")
    record(drop / "b.wav", "outer", 1)
    failures, save = [InputError("full")] * 2, log.save

    def save_when_there_is_room(*arguments):
        if failures:
            raise failures.pop()
        save(*arguments)

    monkeypatch.setattr(judged_files.log, "save", save_when_there_is_room)
    run = Run("bearing", drop, **machine())
    assert (run.files, len(run.alarms), len(run.notes)) == (["a.wav", "b.wav"], 1, 1)
    assert (logged(), Run("bearing", drop, **machine()).files) == ([True], [])


def test_deleted_files_are_forgotten(drop):
    record(drop / "a.wav", "normal")
    record(drop / "b.wav", "normal", 1)
    Run("bearing", drop)
    (drop / "a.wav").unlink()
    Run("bearing", drop)
    with default_store().transaction() as database:
        assert database.execute("SELECT key FROM entries WHERE shelf LIKE 'judged%'").fetchall() == [
            ("b.wav",)
        ]


@pytest.mark.parametrize(
    "arguments", [["sortie"], ["bearing", "--record", "archive"], ["bearing", "--rpm", "-5"]], ids=str
)
def test_what_can_suit_no_file_is_refused_at_once(navdiag, drop, arguments):
    assert navdiag("monitor", *arguments, "--source", drop, "--fast")[0] == 2


def test_a_manifest_of_one_recording_is_still_replayed(drop):
    record(drop / "a.wav", "normal")
    (drop / "list.csv").write_text("file,label\na.wav,normal\n")
    assert Run("bearing", drop / "list.csv").files == Run("bearing", drop / "list.csv").files == ["a.wav"]


def test_a_slow_writer_and_a_kill_lose_and_repeat_nothing(navdiag, drop, tmp_path):
    content = record(tmp_path / "whole.wav", "normal").read_bytes()
    command = [sys.executable, "-m", "engine.cli", "monitor", "bearing", "--source", str(drop)]
    lines = queue.Queue()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        reader = threading.Thread(target=lambda: [lines.put(line) for line in process.stdout])
        reader.start()
        try:
            with (drop / "a.wav").open("wb", buffering=0) as file:
                third = len(content) // 3 + 1
                for start in range(0, len(content), third):
                    time.sleep(1.5)
                    assert lines.empty()
                    file.write(content[start : start + third])
            assert json.loads(lines.get(timeout=10))["end_s"] == 3
            deadline = time.monotonic() + 10
            while not judged_files.JudgedFiles(default_store(), drop, "bearing", "").has(drop / "a.wav"):
                assert time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            process.kill()
            reader.join()
    record(drop / "b.wav", "normal", 1)
    _, out, _ = navdiag("monitor", "bearing", "--source", drop, "--fast")
    assert [Path(json.loads(line)["file"]).name for line in out.splitlines()] == ["b.wav"]
