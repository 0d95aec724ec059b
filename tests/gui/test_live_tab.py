from PySide6.QtCore import Qt

from engine import api
from navdiag_gui.theme import THEME


def test_a_switched_on_fault_alarms_until_acknowledged_and_leaves_a_clip(user, trained, qtbot, tmp_path):
    api.save_model(trained("transmitter"), tmp_path / "model.h5")
    user.drop("transmitter", tmp_path / "model.h5")
    user.press("Go live")
    tab = user.window.current_tab
    qtbot.waitUntil(lambda: bool(tab.trial.readout.recent.verdicts))
    user.press("Record")
    qtbot.keyClick(tab.trial.controls.state, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: "▲ ALERT" in user.window.alarm_bar.text, timeout=10_000)
    assert user.pixels(tab.trial.instruments.displays.waveform, THEME.colours.accent) > 200
    user.press("Stop")
    assert tab.trial.readout.banner.verdict.text() == "Stopped"
    assert list((tmp_path / "home/workspace/recordings/trial").glob("*.wav"))

    user.restart()
    tab = user.window.show_tab("live")
    assert "▲ ALERT" in user.window.alarm_bar.text
    user.press("Acknowledge", within=tab.alarms)
    assert not user.window.alarm_log.board.unacknowledged
    user.press("Open clip")
    assert user.window.current_tab.opened.path.name.endswith("_alarm.wav")


def test_a_sortie_models_rate_moves_with_each_row_and_a_vanished_log_has_no_verdict(
    user, trained, simulated, qtbot, tmp_path
):
    api.save_model(trained("sortie"), tmp_path / "model.h5")
    tab = user.drop("live", tmp_path / "model.h5")
    qtbot.waitUntil(lambda: tab.trial.rows.cells.rows >= 2, timeout=10_000)
    assert " to " in tab.trial.readout.banner.verdict.text()
    (tmp_path / "log.csv").write_bytes((simulated("sortie") / "test.csv").read_bytes())
    user.drop("live", tmp_path / "log.csv")
    qtbot.waitUntil(lambda: tab.trial.rows.cells.rows > 30, timeout=10_000)
    (tmp_path / "log.csv").unlink()
    qtbot.waitUntil(lambda: "SOURCE LOST" in tab.trial.readout.banner.verdict.text())


def test_an_alarm_shows_although_the_disk_is_full(user, trained, qtbot, disk, monkeypatch):
    monkeypatch.setenv("NAVDIAG_WORKSPACE", str(disk.folder))
    disk.fill()
    tab = user.drop("live")
    tab.trial.attach(trained("transmitter"))
    user.wait()
    qtbot.keyClick(tab.trial.controls.state, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: "could not be logged" in user.window.alarm_bar.text, timeout=10_000)
    assert not tab.trial.monitor.wait(0.1)
