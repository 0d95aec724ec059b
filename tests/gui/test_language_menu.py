import os

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.messages import Message, use_translations
from navdiag_gui.language import adopt_language


def test_the_menu_chooses_chinese_for_the_next_start_and_says_so_in_chinese(user, monkeypatch):
    next(action for action in user.window.findChildren(QAction) if action.text() == "简体中文").trigger()
    notice = user.window.findChild(QMessageBox)
    assert "下次启动" in notice.text()
    notice.accept()

    monkeypatch.setenv("NAVDIAG_LANGUAGE", "")
    monkeypatch.setattr("navdiag_gui.language.QT_CATALOGUES", {})  # a translator would outlast the test
    try:
        adopt_language(QApplication.instance())
        assert (str(Message("Train")), os.environ["NAVDIAG_LANGUAGE"]) == ("训练", "zh")
    finally:
        use_translations(None)
