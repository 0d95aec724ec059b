import sys

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QApplication, QMessageBox

from navdiag_gui import crashes, manual


def test_an_unexpected_error_gets_a_dialog_and_a_rotating_log_and_the_console_carries_on(
    user, simulated, home, monkeypatch
):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(crashes, "LOG_BYTES", 1000)
    crashes.install(user.window)
    for _ in range(6):
        user.window.current_tab.lane.run(lambda _: 1 / 0, print)
        user.wait()
    (box,) = user.window.findChildren(QMessageBox)
    assert "ZeroDivisionError" in box.text()
    assert "ZeroDivisionError" in (home / "navdiag.log").read_text()
    assert len(list(home.glob("navdiag.log*"))) == 1 + crashes.OLD_LOGS
    user.press("OK", within=box)
    assert user.drop("signals", next(simulated("bearing").rglob("*.wav"))).opened


def test_f1_opens_the_tabs_page_of_the_manual_and_its_links_lead_on(user, qtbot):
    user.drop("sortie")
    qtbot.keyClick(user.window, Qt.Key.Key_F1)
    book = user.window.findChild(manual.Manual)
    assert "From a forecast to a briefing" in book.pages.toPlainText()
    book.pages.setSource(QUrl("network.md#missing-is-evidence"))
    assert book.contents.currentItem().text() == "Network faults"
    assert book.contents.count() == len(list((manual.ROOT / "docs").glob("*.md")))


def test_enter_and_space_press_the_button_that_has_the_focus(user, qtbot, simulated):
    view = user.drop("signals", next(simulated("bearing").rglob("*.wav"))).recording_view
    for key, selecting in ((Qt.Key.Key_Space, True), (Qt.Key.Key_Return, False)):
        view.select_button.setFocus()
        qtbot.keyClick(QApplication.focusWidget(), key)
        assert (view.select_button.isChecked(), view.playing) == (selecting, False)
