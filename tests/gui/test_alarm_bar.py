import sqlite3
import threading
from contextlib import closing, contextmanager
from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from engine import api
from engine.condition.alarm import Alarm
from engine.workspace.alarms import log
from engine.workspace.store import DATABASE, Store, default_store
from navdiag_gui.alarms.panel import AlarmPanel


def raise_alarm(user, text):
    """From another thread, as a watch does."""
    watch = threading.Thread(target=user.window.alarm_log.add, args=[Alarm(text, "pump 2", "none")])
    watch.start()
    watch.join()


@contextmanager
def locked_workspace():
    default_store().put("made", {})
    with closing(sqlite3.connect(default_store().folder / DATABASE)) as database:
        database.execute("BEGIN EXCLUSIVE")
        yield


def stored():
    return [(logged.alarm.text, bool(logged.acknowledgement)) for logged in api.alarms()]


def test_a_live_alarm_shows_on_every_tab_until_it_is_acknowledged(user, trained, qtbot, tmp_path):
    api.save_model(trained("transmitter"), tmp_path / "model.h5")
    live, bar = user.drop("live", tmp_path / "model.h5"), user.window.alarm_bar
    qtbot.keyClick(live.trial.controls.state, Qt.Key.Key_Down)
    user.window.show_tab("signals")
    qtbot.waitUntil(lambda: "▲ ALERT" in bar.text, timeout=10_000)
    live.shut_down()
    for name in reversed(user.window.tab_names):
        user.window.show_tab(name)
        assert bar.text.startswith("▲")
    user.press("Show", within=bar)
    assert user.window.current_name == "live"
    user.window.show_tab("vessel")
    user.press("Acknowledge", within=bar)
    user.window.show_tab("signals")
    assert not user.window.alarm_log.board.unacknowledged
    assert {acknowledged for _, acknowledged in stored()} == {True}


def test_an_alarm_from_before_a_restart_shows_as_plain_text_with_its_date(user, qtbot):
    raised = datetime(2020, 3, 4, 14, 2).astimezone()
    log.save(default_store(), [Alarm("<b>outer", "pump 2", "none", time=raised)])
    user.restart()
    bar = user.window.alarm_bar
    assert bar.text == "▲ ALERT pump 2: <b>outer since 2020-03-04 14:02"
    assert {text.textFormat() for text in bar.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    qtbot.keyClick(user.window, Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier)
    user.restart()
    assert user.window.alarm_bar.text.endswith("14:02, acknowledged")


def test_each_alarm_names_its_source_in_short(user):
    for source in ("/data/aft/pump.wav", r"D:\logs\core.csv", "USB Audio/Line (hw:1,0)", "-"):
        log.save(default_store(), [Alarm("outer on channel 2", source, "none")])
    user.restart()
    bar, names = user.window.alarm_bar, []
    for _ in range(4):
        names.append(bar.text.removeprefix("▲ ALERT ").partition(": outer on channel 2 since ")[0])
        user.press("Acknowledge", within=bar)
    assert names == ["standard input", "USB Audio/Line (hw:1,0)", "core.csv", "pump.wav"]


def test_a_locked_database_holds_up_neither_an_alarm_nor_its_acknowledgement(user, qtbot):
    bar = user.window.alarm_bar
    with locked_workspace():
        raise_alarm(user, "outer")
        qtbot.waitUntil(lambda: "outer" in bar.text)
        assert user.window.show_tab("live").findChild(AlarmPanel).table.cells.rows == 1
        user.press("Acknowledge", within=bar, wait=False)
        assert bar.text.endswith(", acknowledged")
        raise_alarm(user, "inner")
        qtbot.waitUntil(lambda: bar.text.startswith("▲ ALERT pump 2: inner since"))
    user.wait()
    assert stored() == [("inner", False), ("outer", True)]
    assert bar.text.startswith("▲ ALERT pump 2: inner since")


def test_an_alarm_raised_as_the_window_closes_is_kept(user):
    raise_alarm(user, "outer")
    user.leave()
    assert stored() == [("outer", False)]


def test_an_alarm_that_a_full_disk_refused_shows_and_is_logged_later(user, disk, monkeypatch):
    monkeypatch.setenv("NAVDIAG_WORKSPACE", str(disk.folder))
    disk.fill()
    raise_alarm(user, "outer")
    user.wait()
    assert "outer [could not be logged]" in user.window.alarm_bar.text
    (disk.folder / "filler").unlink()
    user.restart()
    assert user.window.alarm_bar.text.startswith("▲ ALERT pump 2: outer since")


def test_the_windows_thread_never_opens_the_alarm_log(user, monkeypatch):
    threads, transaction = set(), Store.transaction
    monkeypatch.setattr(
        Store, "transaction", lambda store: threads.add(threading.current_thread()) or transaction(store)
    )
    raise_alarm(user, "outer")
    user.restart()
    user.window.show_tab("live")
    user.press("Acknowledge")
    assert threads
    assert threading.main_thread() not in threads
