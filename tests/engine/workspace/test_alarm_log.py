import subprocess
import sys
from dataclasses import replace

import pytest

from engine.condition.state import State
from engine.messages import Message
from engine.workspace.alarms import log
from engine.workspace.store import DATABASE, Store
from tests.alarms import cleared, pump_alarm

MONITOR = """
import sys
from pathlib import Path
from engine.condition.alarm import Alarm
from engine.workspace.alarms.log import save
from engine.workspace.store import Store

save(Store(Path(sys.argv[1])), [Alarm("trial", "-", "none"), Alarm("disk full", "-", "none", asset_key="")])
print("saved", flush=True)
input()
"""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "workspace")


def test_an_active_alarm_comes_back_with_every_field_after_the_workspace_has_moved(store, tmp_path):
    assert log.active(store) == []
    alarm = pump_alarm(clip=store.folder / "clips" / "\udcff.wav", source="\udcff.wav")
    log.save(store, [alarm, cleared(pump_alarm())], {"bookmarks": {"pump": 3}})
    moved = Store(store.folder.rename(tmp_path / "moved"))
    (restored,) = log.active(moved)
    assert restored == replace(alarm, clip=moved.folder / "clips" / "\udcff.wav")
    assert isinstance(restored.text, Message)
    assert isinstance(restored.value.quantity.title, Message)
    assert moved.section("bookmarks") == {"pump": 3}


def test_an_alarm_is_updated_by_its_key_and_saving_it_twice_changes_nothing(store):
    alarm = pump_alarm()
    worse = replace(alarm, state=State.DANGER)
    log.save(store, [alarm, worse])
    before = (store.folder / DATABASE).read_bytes()
    log.save(store, [worse])
    assert (log.active(store), (store.folder / DATABASE).read_bytes()) == ([worse], before)
    log.save(store, [cleared(worse)])
    assert log.active(store) == []


def test_alarms_and_entries_are_saved_together_or_not_at_all(store):
    with pytest.raises(TypeError):
        log.save(store, [pump_alarm()], {"bookmarks": {"pump": object()}})
    assert log.active(store) == []


def test_the_alarm_of_a_killed_monitor_ends_with_it_and_that_of_the_watches_does_not(store):
    command = [sys.executable, "-c", MONITOR, store.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as monitor:
        assert monitor.stdout.readline() == "saved\n"
        log.save(store, [pump_alarm(text="ours", asset_key=None)])
        assert [alarm.text for alarm in log.active(store)] == ["trial", "disk full", "ours"]
        monitor.kill()
    assert [alarm.text for alarm in log.active(store)] == ["disk full", "ours"]
