import gc
import threading
from datetime import datetime, timedelta

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QAbstractButton, QApplication

from navdiag_gui.alarms import sound
from navdiag_gui.app import prepare
from navdiag_gui.main_window import MainWindow
from navdiag_gui.widgets import file_dialogs

LONGEST_AWAITED_MS = 1000  # a longer timer retries something, and delays no redrawing


class User:
    """Drives the real window by clicks and keys. Only the system's file dialogs are stood in for."""

    def __init__(self, qtbot):
        self.qtbot, self.paths, self.window = qtbot, [], None
        self.destination = None  # for every file that is saved, in place of `paths`
        self.restart()

    def restart(self):
        self.leave()
        self.window = MainWindow()
        self.window.resize(1366, 740)
        self.window.show()
        self.window.activateWindow()
        self.wait()

    def leave(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None

    def wait(self):
        """Until the window has nothing left to do: one job often starts the next, directly or by a timer."""
        self.qtbot.waitUntil(self._is_idle, timeout=90_000)

    def _is_idle(self):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if self.window.busy:
            return False
        delays = (timer for timer in self.window.findChildren(QTimer) if timer.isSingleShot())
        return not any(timer.isActive() and timer.interval() < LONGEST_AWAITED_MS for timer in delays)

    def press(self, text, *paths, within=None, wait=True):
        """Click the visible button with this text, and answer its file dialog with `paths`."""
        self.paths = list(paths)
        QApplication.processEvents()
        buttons = (within or self.window).findChildren(QAbstractButton)
        found = [button for button in buttons if button.text() == text and button.isVisible()]
        assert found, f"no button '{text}' is showing"
        assert found[0].isEnabled(), f"'{text}' is disabled"
        self.qtbot.mouseClick(found[0], Qt.MouseButton.LeftButton)
        if wait:
            self.wait()

    def turn_to(self, title):
        """Click the tab of one of the current task's pages."""
        bar = self.window.current_tab.pages.tabBar()
        index = [bar.tabText(index) for index in range(bar.count())].index(title)
        self.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
        self.wait()

    def click_cell(self, view, row, column=0, double=False):
        place = view.visualRect(view.model().index(row, column)).center()
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
        if double:
            self.qtbot.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
        self.wait()

    def drop(self, tab, *paths):
        self.window.show_tab(tab).open_paths(paths)
        self.wait()
        return self.window.current_tab

    def hurried(self, task):
        """The task's tab, set to train in a moment."""
        tab = self.window.show_tab(task)
        for form in tab.model_panel.forms.values():
            for name, field in form.fields.items():
                if name.endswith(("steps", "trees")):
                    field.setText("4")
        return tab

    @staticmethod
    def column(view, heading):
        """The cells under this heading, in the table that a `FigureView` shows."""
        grid = view.figure()
        return [row[grid.columns.index(heading)] for row in grid.rows]

    @staticmethod
    def pixels(widget, colour):
        """How many of the widget's pixels have about this colour."""
        image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
        found = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4).astype(int)
        return int(np.sum(np.abs(found - QColor(colour).getRgb()).max(1) < 30))


@pytest.fixture
def make_history():
    """Writes a recording a day, with the date in its name. The last channel's outer race fails on one of the days."""
    rate_hz, impacts_hz = 12_000, 1797 / 60 * 3.5848  # a 6205 at 1797 rpm

    def make(folder, count=18, *, fails_on=None, channels=1, days_ago=0):
        folder.mkdir(parents=True, exist_ok=True)
        time_s = np.arange(rate_hz) / rate_hz
        since_impact_s = time_s % (1 / impacts_hz)
        ringing = np.exp(-900 * since_impact_s) * np.sin(2 * np.pi * 3000 * since_impact_s)
        last = datetime.now().replace(minute=0, second=0) - timedelta(days=days_ago)
        for day in range(count):
            samples = np.random.default_rng([day, days_ago]).normal(0, 0.02, (rate_hz, channels))
            samples += 0.02 * np.sin(2 * np.pi * 1797 / 60 * time_s)[:, None]  # the shaft turns
            if fails_on is not None and day >= fails_on:
                samples[:, -1] += 0.3 * ringing
            name = f"{last - timedelta(days=count - 1 - day):%Y%m%dT%H%M%S}.wav"
            soundfile.write(folder / name, samples, rate_hz)
        return folder

    return make


@pytest.fixture(autouse=True)
def sounds(monkeypatch):
    """The priority of each alarm sound that was due. None is played."""
    played = []
    monkeypatch.setattr(sound, "play", played.append)
    return played


@pytest.fixture(scope="session")
def application(qapp, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NAVDIAG_HOME", str(tmp_path_factory.mktemp("home")))
        prepare(qapp)
    return qapp


@pytest.fixture
def user(application, qtbot, monkeypatch):
    """Fails a test that leaks a thread. pytest-qt fails one that raises inside a slot."""
    gc.disable()
    threads = set(threading.enumerate())
    person = User(qtbot)
    for name in ("ask_files", "ask_folder"):
        monkeypatch.setattr(file_dialogs, name, lambda *_, **__: person.paths)
    monkeypatch.setattr(
        file_dialogs, "ask_destination", lambda *_: person.destination or next(iter(person.paths), None)
    )
    yield person
    person.leave()
    gc.collect()
    gc.enable()
    assert {thread for thread in threading.enumerate() if not thread.daemon} <= threads
