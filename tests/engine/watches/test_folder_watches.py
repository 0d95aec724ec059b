import json
import shutil
import signal
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
import soundfile

from engine import api
from engine.condition.state import State
from engine.tasks.bearing.simulator import BearingSimulator
from engine.tasks.network.simulator import LogSimulator


class Logger:
    """Drops a recording of one pump for each hour."""

    def __init__(self, folder):
        self.folder, self.pump, self._at = (
            folder,
            BearingSimulator("normal", 1),
            datetime.now() - timedelta(hours=20),
        )
        folder.mkdir()

    def drop(self, *states):
        for state in states:
            self.pump.state, self._at = state, self._at + timedelta(hours=1)
            soundfile.write(
                self.folder / f"{self._at:%Y%m%dT%H%M%S}.wav", self.pump.read(36_000), 12_000, "FLOAT"
            )


@pytest.fixture
def logger(tmp_path):
    logger = Logger(tmp_path / "logger")
    api.set_watch(api.new_asset("Pump", "bearing", **logger.pump.context), logger.folder)
    return logger


def readings():
    return api.asset_summary("Pump").count


def test_each_file_is_judged_once_also_if_it_came_while_it_was_down(logger, watching, until):
    with watching() as first:
        logger.drop("normal", "normal")
        until(lambda: len(first.heard) == 2)
    logger.drop("outer", "outer", "normal", "outer")
    with watching() as second:
        until(lambda: len(second.heard) == 4)
    with watching() as third:
        logger.drop("outer")
        until(lambda: third.heard)
        assert [logged.is_active for logged in api.alarms()] == [True]
        key = api.get_asset("Pump").key
        assert "nvelope" in third.running(key).detail("1", "").figures[0].title
        assert len(third.running(key).samples("1", "", 0).values) == 36_000
        logger.drop("normal", "normal", "normal")
        until(lambda: not api.alarms()[0].is_active)
    (alarm,) = [logged.alarm for logged in api.alarms()]
    assert (len(third.heard), readings(), "Outer race" in alarm.text) == (4, 10, True)
    shutil.rmtree(logger.folder)
    assert api.assess("bearing", alarm.clip, **logger.pump.context).rows[0].condition.keys[0] == "outer"


def test_a_damaged_file_and_a_vanished_folder_are_never_good(logger, watching, until):
    with watching() as watches:
        logger.drop("normal")
        until(readings)
        (logger.folder / "20260101T000000.wav").write_bytes(b"no sound" + bytes(range(256)))
        until(lambda: watches.board().watches[0].trouble)
        logger.drop("normal")
        until(lambda: readings() == 2 and not watches.board().watches[0].trouble)
        logger.folder.rename(away := logger.folder.with_name("away"))
        until(lambda: len(api.alarms()) == 2)
        assert watches.board().watches[0].trouble.state is State.NO_SIGNAL
        assert api.overview()[0].state is State.NO_SIGNAL
        away.rename(logger.folder)
    with watching() as watches:
        logger.drop("normal")
        until(lambda: readings() == 3)
    assert sorted(logged.alarm.text[:18] for logged in api.alarms()) == [
        "A file could not b",
        "The source is lost",
    ]


def test_a_file_that_was_refused_is_judged_once_its_rate_is_given(logger, watching, until):
    logger.pump.state = "outer"
    with watching():
        np.save(logger.folder / "20260101T000000.npy", logger.pump.read(36_000))
        until(api.alarms)
        api.set_watch("Pump", sample_rate_hz=12_000)
        until(lambda: any("Outer race" in logged.alarm.text for logged in api.alarms()))


def test_a_folder_of_logs_alarms_with_the_rows_of_its_incident(trained, tmp_path, watching, until):
    (folder := tmp_path / "exports").mkdir()
    api.set_watch(api.change_asset(api.new_asset("Ship", "network"), model=trained("network")), folder)
    simulator = LogSimulator("normal", 3)
    healthy, simulator.state = simulator.read(30), "signal_loss"
    with watching():
        pl.concat([healthy, simulator.read(8)]).write_csv(folder / "day1.csv")
        alarm = until(api.alarms)[0].alarm
    clip = pl.read_csv(alarm.clip)
    assert (clip["fault"][alarm.mark.row - 1], clip["device"].unique().to_list()) == (
        "signal_loss",
        [alarm.points[0]],
    )


def test_the_command_watches_an_assets_folder_until_it_is_told_to_stop(navdiag, tmp_path):
    logger = Logger(tmp_path / "pump")
    logger.drop("normal")
    assert navdiag("asset", "add", "bearing", logger.folder, "--rpm", logger.pump.context["rpm"])[0] == 0
    assert navdiag("watch")[0] == 2
    logger.drop("outer")
    command = [sys.executable, "-m", "engine.cli", "watch", "pump"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        line = json.loads(process.stdout.readline())
        process.send_signal(signal.SIGTERM)
        _, err = process.communicate()
    assert (process.returncode, line["asset"], line["findings"]) == (0, "pump", "bearing")
    assert [line.split(" ", 3)[3].split(":")[0] for line in err.splitlines() if line.startswith("ALARM")] == [
        "pump, 1 (alert)"
    ]
    assert [logged.is_active for logged in api.alarms()] == [True]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("New", "--task", "bearing"), "has no folder"),
        (("New", "--task", "bearing", "--source", "missing"), "no such file or folder"),
        (("New", "--task", "network", "--source", "simulator"), "watches a log"),
        (("New", "--task", "vessel", "--source", "device:Card", "--inputs", "3"), "from 1 to 2"),
        (("New", "--task", "vessel", "--source", "device:Card", "--inputs", "two"), "no list of inputs"),
        (("New", "--task", "vessel", "--source", "device:Card", "--sample-rate", "9"), "takes these rates"),
        (("Pump", "--source", "simulator"), "an asset of its own"),
        (("Pump", "--set", "delay_s=-1"), "delay_s cannot be"),
        (("Pump", "--task", "vessel", "--source", "simulator"), "already"),
    ],
)
def test_a_watch_that_could_not_run_is_refused_and_nothing_is_stored(
    navdiag, logger, sound_system, arguments, complaint
):
    sound_system.plug("Card (hw:1,0)")
    before = api.watches()
    status, _, err = navdiag("asset", "watch", *arguments)
    assert (status, complaint in err, api.watches(), len(api.assets())) == (2, True, before, 1), err


def test_removing_an_asset_removes_its_watch(logger, navdiag):
    assert "Pump" in navdiag("asset", "watch")[1]
    api.remove_asset("Pump", confirm=True)
    assert "No asset has a watch" in navdiag("asset", "watch")[1]
