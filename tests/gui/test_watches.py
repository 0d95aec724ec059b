import subprocess
import sys
from datetime import timedelta

import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine import api
from engine.tasks.bearing.simulator import BearingSimulator
from navdiag_gui.tabs.live.watch_dialog import WatchDialog
from navdiag_gui.theme import THEME

PATIENCE_MS = 60_000
HEADER = "time,device,cpu\n"


def append(path, minute, cpu):
    with path.open("a") as file:
        file.write(f"2026-03-01 00:{minute:02}:00,r1,{cpu}\n")


def tile(user, name):
    return next((each for each in user.window.tab("live").wall.tiles if each.name == name), None)


def wait_for_tile(user, name, words):
    user.qtbot.waitUntil(
        lambda: bool(tile(user, name)) and words in tile(user, name).headline, timeout=PATIENCE_MS
    )


def begin_a_watch(user, name, task):
    user.press("Add a watch…")
    dialog = user.window.current_tab.findChild(WatchDialog)
    user.qtbot.keyClicks(dialog.asset, name)
    user.qtbot.keyClicks(dialog.task, task)
    return dialog


@pytest.fixture
def core_log(tmp_path):
    (path := tmp_path / "core.csv").write_text(HEADER)
    append(path, 0, 10)
    return path


@pytest.fixture
def watched_log(core_log):
    api.set_watch(
        api.change_asset(api.new_asset("Core", "network"), limits={"cpu": (None, None, 90)}), core_log
    )
    return core_log


def test_two_watches_outlast_a_restart_and_an_alarm_is_found_again_with_its_clip(
    user, qtbot, sound_system, core_log
):
    healthy, faulty = BearingSimulator("normal", 1), BearingSimulator("outer", 1)
    signal = np.column_stack([healthy.read(240_000), faulty.read(240_000)])
    cable = sound_system.plug("Interface (hw:1,0)", 2, [12_000], signal=signal, speed=4)
    user.drop("live")
    dialog = begin_a_watch(user, "Core", "Network")
    user.press("Choose…", core_log, within=dialog)
    user.press("Start watching", within=dialog)
    dialog = begin_a_watch(user, "Fire pump", "Bearing")
    qtbot.keyClicks(dialog.machine.form.fields["rpm"], str(faulty.context["rpm"]))
    qtbot.keyClicks(dialog.source.inputs, "3")
    user.press("Start watching", within=dialog)
    assert "from 1 to 2" in dialog.messages.text
    dialog.source.inputs.clear()
    qtbot.keyClicks(dialog.settings.fields["delay_s"], "3600")
    user.press("Start watching", within=dialog)
    wait_for_tile(user, "Fire pump", "Bearing damage")
    assert (user.window.alarm_bar.text, len(cable.opened_by)) == ("", 1)

    user.leave()
    api.set_watch("Fire pump", settings={"delay_s": 0})
    user.restart()
    assert user.window.current_name == "overview"
    qtbot.waitUntil(lambda: "Fire pump" in user.window.alarm_bar.text, timeout=PATIENCE_MS)
    user.press("Show")
    page = user.window.current_tab.page
    qtbot.waitUntil(lambda: page.instruments.trend.figure() is not None, timeout=PATIENCE_MS)
    qtbot.waitUntil(lambda: user.pixels(page.instruments.displays.waveform, THEME.colours.accent) > 200)
    assert (
        "channel 2" in page.banner.subject.text(),
        "nvelope" in page.instruments.choice.currentText(),
    ) == (True, True)
    wait_for_tile(user, "Core", "Nothing found")
    user.press("Acknowledge", within=user.window.alarm_bar)

    user.leave()
    api.set_watch("Fire pump", paused=True)
    user.restart()
    tab = user.drop("live")
    qtbot.waitUntil(lambda: tab.alarms.table.cells.rows == 1)
    (logged,) = api.alarms()
    assert logged.acknowledgement.time - logged.alarm.time < timedelta(minutes=1)
    user.press("Open clip")
    assert (user.window.current_tab.opened.path, logged.alarm.mark.channel) == (logged.alarm.clip, "2")


def test_a_console_shows_the_watches_of_the_command_and_takes_over_when_it_is_killed(
    user, qtbot, watched_log
):
    user.leave()
    with subprocess.Popen([sys.executable, "-m", "engine.cli", "watch"], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            user.restart()
            page = user.drop("live").page
            append(watched_log, 1, 95)
            wait_for_tile(user, "Core", "cpu is high")
            assert b'"state": "danger"' in process.stdout.readline()
            qtbot.waitUntil(lambda: page.instruments.counters.figure() is not None)
            qtbot.waitUntil(lambda: "DANGER" in user.window.alarm_bar.text)
        finally:
            process.kill()
    for minute, cpu in enumerate([96, 10, 10, 10], 2):
        append(watched_log, minute, cpu)
    wait_for_tile(user, "Core", "Nothing found")
    qtbot.waitUntil(lambda: [logged.is_active for logged in api.alarms()] == [False])


def test_a_paused_watch_is_never_good_and_a_removed_one_keeps_its_history(user, qtbot, watched_log):
    tab = user.drop("live")
    wait_for_tile(user, "Core", "Nothing found")
    qtbot.waitUntil(lambda: api.asset_summary("Core").count > 0)
    user.press("Pause")
    qtbot.waitUntil(lambda: "NO SIGNAL" in tab.page.banner.state.text())
    assert api.overview()[0].finding.title == "Watch paused"
    user.press("Resume")
    qtbot.waitUntil(lambda: "GOOD" in tab.page.banner.state.text(), timeout=PATIENCE_MS)
    tab.page.removal_wanted.emit()
    user.press("Remove")
    qtbot.waitUntil(lambda: tile(user, "Core") is None)
    assert (tab.trial.isVisible(), api.asset_summary("Core").count) == (True, 1)


def test_a_simulated_watch_says_so_and_its_fault_can_be_switched_on(user, qtbot):
    tab = user.drop("live")
    dialog = begin_a_watch(user, "Demo", "Bearing")
    qtbot.keyClick(dialog.source.kinds, Qt.Key.Key_End)
    user.press("Start watching", within=dialog)
    wait_for_tile(user, "Demo (simulated)", "Nothing found")
    qtbot.keyClicks(tab.page.state, "outer")
    qtbot.waitUntil(lambda: "Outer race" in user.window.alarm_bar.text, timeout=PATIENCE_MS)
    assert "simulated" in user.window.alarm_bar.text
