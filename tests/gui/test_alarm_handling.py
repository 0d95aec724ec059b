"""Alarms in the real window. Most are saved straight into the workspace, as the watches' own process saves them."""

import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QTabWidget

from engine import api
from engine.condition.alarm import Mark
from engine.condition.state import State
from engine.errors import InputError
from engine.live.clips import Clip
from engine.messages import Message
from engine.workspace.alarms import actions, log
from engine.workspace.store import default_store
from navdiag_gui.alarms import sound
from navdiag_gui.alarms.panel import AlarmPanel
from navdiag_gui.theme import THEME
from tests.alarms import NEW_YEAR, cleared, kept_file, pump_alarm
from tests.gui.test_every_text_is_a_message import bare, texts_in

LONG_AGO = NEW_YEAR - timedelta(days=999)


def arrive(user, *alarms):
    """The window must notice within a second."""
    with user.qtbot.waitSignal(user.window.alarm_log.changed, timeout=1000):
        log.save(default_store(), alarms)
    user.wait()
    return alarms[0]


def panel_of(user):
    return user.window.show_tab("live").findChild(AlarmPanel)


def dialog_of(user):
    user.wait()
    return [dialog for dialog in user.window.findChildren(QDialog) if dialog.isVisible()][-1]


def control(user, key):
    user.qtbot.keyClick(user.window, key, Qt.KeyboardModifier.ControlModifier)
    user.wait()


def badge(user):
    return user.window.findChild(QTabWidget, "main").tabText(user.window.tab_names.index("live"))


def test_the_window_appears_before_numpy_loads():
    script = "import sys, navdiag_gui.main_window; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_an_alarm_is_followed_from_raising_to_clearing(user):
    bar = user.window.alarm_bar
    alarm = arrive(user, pump_alarm(text="outer race"))
    assert bar.text.startswith("▲ ALERT Fire pump 2, drive end: outer race since ")
    assert (badge(user), user.pixels(bar, THEME.colours.alert) > 200) == ("Live ▲1", True)
    height = bar.height()
    user.press("Acknowledge", within=bar)
    assert bar.text.endswith(", acknowledged")
    assert (panel_of(user).heading.text(), bar.height()) == ("Alarms: 1 active", height)
    worse = arrive(user, replace(alarm, state=State.DANGER))
    assert (bar.text.startswith("■ DANGER"), "acknowledged" in bar.text) == (True, False)
    arrive(user, cleared(worse))
    assert ", cleared " in bar.text
    control(user, Qt.Key.Key_K)
    assert (bar.text, badge(user), panel_of(user).heading.text()) == ("", "Live", "Alarms: none active")


def test_the_bar_shows_and_acknowledges_the_worst_alone(user, qtbot):
    bar = user.window.alarm_bar
    worst = arrive(user, pump_alarm(text="worst", state=State.DANGER), pump_alarm(text="newer"))
    assert ("worst" in bar.text, bar.text.endswith("+1 more")) == (True, True)
    with qtbot.waitSignal(user.window.alarm_log.shown) as shown:
        user.press("Show", within=bar)
    assert (shown.args, user.window.current_name) == ([worst], "live")
    user.press("Acknowledge", within=bar)
    assert "newer" in bar.text
    assert [logged.alarm for logged in panel_of(user).table.selected] == [worst]


def test_the_sound_repeats_until_silenced_and_returns_for_anything_new_or_worse(
    user, qtbot, sounds, monkeypatch
):
    monkeypatch.setattr(sound, "REPEAT_MS", 20)
    user.restart()
    horn, alarm = user.window.alarm_log.sound, arrive(user, pump_alarm())
    qtbot.waitUntil(lambda: sounds.count(State.ALERT) > 2)
    user.press("Silence")
    arrive(user, replace(alarm, points=("drive end", "fan end")))
    assert not horn.is_sounding
    arrive(user, replace(alarm, state=State.DANGER))
    assert sounds[-1] is State.DANGER
    control(user, Qt.Key.Key_M)
    arrive(user, pump_alarm(state=State.WATCH))
    assert sounds[-1] is State.WATCH
    control(user, Qt.Key.Key_K)
    assert not horn.is_sounding


def test_a_sound_that_is_switched_off_stays_off_and_says_so(user, sounds):
    assert not user.window.alarm_menu.sound_off_notice.isVisible()
    user.window.alarm_menu.sound_action.trigger()
    user.restart()
    arrive(user, pump_alarm())
    assert sounds == []
    user.press("⊘ Alarm sound is off")
    assert sounds == [State.ALERT]


def test_with_no_loudspeaker_the_system_beeps(user, monkeypatch):
    def refuse(state):
        raise InputError(Message("There is no loudspeaker."))

    beeps = []
    monkeypatch.setattr(sound, "play", refuse)
    monkeypatch.setattr(QApplication, "beep", lambda: beeps.append(True))
    arrive(user, pump_alarm())
    assert beeps


def test_another_processs_unsaved_alarm_is_shown_and_only_its_acknowledgement_is_written(user, sounds):
    alarm, bar = pump_alarm(), user.window.alarm_bar
    user.window.alarm_log.show_unsaved([alarm])
    user.wait()
    assert ("[could not be logged]" in bar.text, sounds) == (True, [State.ALERT])
    user.press("Acknowledge", within=bar)
    assert (api.alarms(), bar.text.endswith(", acknowledged")) == ([], True)
    log.save(default_store(), [alarm])
    user.window.alarm_log.show_unsaved([])
    assert (bar.text.endswith(", acknowledged"), "could not" in bar.text) == (True, False)
    user.restart()
    assert (api.alarms()[0].standing, sounds) == ("active_acknowledged", [State.ALERT])


def test_a_note_keeps_its_author_and_swallows_no_worsening(user, qtbot):
    alarm = arrive(user, pump_alarm())
    user.press("Note…", within=panel_of(user))
    dialog = dialog_of(user)
    qtbot.keyClicks(dialog.note, "greased")
    dialog.name.setText("李")
    arrive(user, replace(alarm, state=State.DANGER))
    user.press("Save", within=dialog)
    user.restart()
    (logged,) = api.alarms()
    assert (logged.standing, logged.notes, logged.actions[0].who) == (
        "active_unacknowledged",
        ("greased",),
        "李",
    )
    assert user.window.alarm_log.operator == "李"


def test_a_shelved_alarm_and_its_repeat_leave_the_bar_and_come_back(user, qtbot, monkeypatch):
    alarm, panel, bar = arrive(user, pump_alarm()), panel_of(user), user.window.alarm_bar
    user.press("Silence")
    user.press("Shelve…", within=panel)
    user.press("Shelve", within=dialog_of(user))
    arrive(user, cleared(alarm), pump_alarm())
    assert (bar.text, panel.heading.text()) == ("", "Alarms: 2 shelved")
    later = actions.now() + timedelta(minutes=61)
    monkeypatch.setattr(actions, "now", lambda: later)
    qtbot.waitUntil(lambda: bar.text.endswith("+1 more"), timeout=1000)
    assert len(user.window.alarm_log.board.sounding) == 2


def test_the_panel_acknowledges_the_selected_alarm_though_the_rows_have_moved(user):
    arrive(user, pump_alarm(text="older"), pump_alarm(text="chosen"))
    panel = panel_of(user)
    user.click_cell(panel.table, 0)
    arrive(user, pump_alarm(text="worst", state=State.DANGER))
    user.press("Acknowledge", within=panel)
    assert [logged.alarm.text for logged in api.alarms(standing="active_acknowledged")] == ["chosen"]


def test_the_log_finds_an_old_alarm_and_exports_what_it_lists(user, qtbot, tmp_path):
    old = cleared(pump_alarm(text="<b>leak", asset="Fan", time=LONG_AGO))
    log.save(default_store(), [old, *(cleared(pump_alarm()) for _ in range(1001))])
    api.acknowledge(api.alarms(), by="Li")
    arrive(user, pump_alarm(text="leak"))
    control(user, Qt.Key.Key_L)
    full = dialog_of(user)
    assert full.count.text() == "1,001 of 1,003 alarms are listed."
    qtbot.keyClicks(full.filters.text, "leak")
    qtbot.keyClick(full.filters.text, Qt.Key.Key_Return)
    user.wait()
    assert [each.standing for each in full.table.alarms] == ["active_unacknowledged", "cleared_acknowledged"]
    full.filters.asset.setCurrentText("Fan")
    user.wait()
    user.click_cell(full.table, 0)
    assert all(words in full.story.toPlainText() for words in ("<b>leak", "Acknowledged as ▲ Alert  ·  Li"))
    user.press("Export…", tmp_path / "out.csv", within=full)
    assert pl.read_csv(tmp_path / "out.csv")["text"].to_list() == ["<b>leak"]
    for period in ("Last 30 days", "Between dates"):
        full.filters.period.setCurrentText(period)
        user.wait()
        assert full.count.text() == "0 alarms"


@pytest.mark.parametrize(
    "channels", [("1", "2"), ("drive end", "fan end"), ("2", "1"), ("a", "run.Y/x"), ("pump",)]
)
def test_a_signals_clip_opens_on_its_channel_with_the_moment_marked(user, tmp_path, channels):
    samples = np.random.default_rng(0).normal(0, 0.1, (16_000, len(channels))).astype(np.float32)
    clip = Clip(samples, 8000, channels, ("",) * len(channels), NEW_YEAR.replace(tzinfo=None))
    clip.write(path := clip.path_in(tmp_path, "_alarm"))
    channel = clip.name_in_file(len(channels) - 1)
    arrive(user, pump_alarm(clip=path, mark=Mark(channel, 1.5)))
    user.press("Open clip", within=panel_of(user))
    view = user.window.current_tab.recording_view
    assert (view.channels.currentText(), view.alarm_mark.line.value()) == (channel, 1.5)
    assert user.pixels(view.waveform, THEME.colours.alert) > 100
    assert user.drop("signals", path).recording_view.alarm_mark.line is None


def test_a_logs_clip_opens_at_its_row(user, tmp_path):
    pl.DataFrame({"errors": np.arange(200.0)}).write_csv(tmp_path / "clip.csv")
    arrive(user, pump_alarm(clip=tmp_path / "clip.csv", mark=Mark(row=150)))
    user.press("Open clip", within=panel_of(user))
    rows = user.window.current_tab.table_view.rows
    assert rows.selected_rows() == [149]
    assert rows.viewport().rect().contains(rows.visualRect(rows.model().index(149, 0)).center())


@pytest.mark.parametrize(
    ("changes", "words"), [({}, "not there yet"), ({"time": LONG_AGO}, "has been deleted")]
)
def test_a_missing_clip_says_why(user, tmp_path, changes, words):
    arrive(user, pump_alarm(clip=tmp_path / "clip.wav", **changes))
    user.press("Open clip", within=panel_of(user))
    assert (user.window.current_name, words in user.window.current_tab.messages.text) == ("live", True)


def open_disk_dialog(user):
    file_menu = user.window.menuBar().actions()[0].menu()
    next(action for action in file_menu.actions() if "Disk budget" in action.text()).trigger()
    return dialog_of(user)


def test_the_disk_dialog_sets_the_budget_and_deletes_clips_only_when_confirmed(user):
    clip = kept_file(default_store().folder / "clips", 100, "_alarm.wav", size=2_000_000)
    dialog = open_disk_dialog(user)
    assert dialog.summary.text() == "2.0 MB of 10.0 GB used."
    user.press("Delete…", within=dialog)
    assert (dialog.messages.text, clip.exists()) == ("Delete 1 clip (2.0 MB) for good?", True)
    user.press("Delete clips", within=dialog)
    assert (dialog.summary.text(), clip.exists()) == ("0.0 MB of 10.0 GB used.", False)
    dialog.budget.setValue(2.5)
    user.press("Save", within=dialog)
    assert api.disk_usage().budget_bytes == 2_500_000_000


def test_every_text_about_alarms_is_a_message(marked_language, user):
    arrive(user, pump_alarm(text="outer", asset="pump", points=("DE",)))
    panel = panel_of(user)
    texts = {*texts_in(panel), *texts_in(user.window.alarm_bar)}
    for title in ("«Note…»", "«Shelve…»", "«Log…»"):
        user.press(title, within=panel)
        texts.update(texts_in(dialog_of(user)))
        dialog_of(user).reject()
    assert bare({*texts, *texts_in(open_disk_dialog(user))}) == set()
