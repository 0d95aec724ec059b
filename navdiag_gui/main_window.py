"""The main window: its tabs and its menus."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QProcess, QSize, QTimer
from PySide6.QtGui import QActionGroup, QCloseEvent
from PySide6.QtWidgets import QBoxLayout, QMainWindow, QMenu, QMessageBox, QTabWidget

from engine import __version__
from engine.figures.palette import THEMES
from engine.progress import Progress
from engine.tasks.registry import TITLES, get_task
from navdiag_gui import manual, preferences
from navdiag_gui.alarm_log import AlarmLog
from navdiag_gui.jobs import Lane
from navdiag_gui.tabs.signals.tab import SignalsTab
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.theme import THEME
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.alarm_bar import AlarmBar
from navdiag_gui.widgets.basics import column, holding, shortcut

KEYS = """Ctrl+O\tOpen files
Ctrl+1, 2, …\tSwitch tab
Ctrl+PgUp, PgDn\tSwitch page
Ctrl+T\tTrain
Ctrl+D\tDiagnose
Ctrl+S\tSave the model
Ctrl+E\tExport the results
Ctrl+R\tWrite a report
Ctrl+Z, Ctrl+Y\tUndo and redo
1 to 9, 0\tLabel the selection, or unlabel it
S, Shift+S\tSort the results; reverse them
Ctrl+K\tAcknowledge alarms
Esc\tCancel the running job
F1\tThe manual

On a waveform
Space\tPlay or pause
+ and −\tZoom (or the wheel)
← and →\tPan (or drag)
Home\tShow all
R\tSelect a region (or Shift and drag)

Double-click a plot to reset its zoom."""


def _task_tab(name: str) -> Tab:
    """A task without panels of its own gets the shared tab for its kind of input."""
    module = name if name in ("vessel", "network", "sortie") else "recording"
    kind = getattr(import_module(f"navdiag_gui.tabs.task.{module}_tab"), f"{module.title()}Tab")
    return kind(get_task(name))


def _live_tab(alarm_log: AlarmLog) -> Tab:
    from navdiag_gui.tabs.live.tab import LiveTab

    return LiveTab(alarm_log)


class MainWindow(QMainWindow):
    """Each tab is built when it is first shown."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("NavDiag")
        self.alarm_log = AlarmLog(self)
        self.alarm_bar = AlarmBar(self.alarm_log, partial(self.show_tab, "live"))
        self._makers: dict[str, Callable[[], Tab]] = {"signals": SignalsTab}
        self._makers |= {name: partial(_task_tab, name) for name in TITLES}
        self._makers["live"] = partial(_live_tab, self.alarm_log)
        self._built: dict[str, Tab] = {}
        self._demo = False
        self._tabs = QTabWidget()
        self._tabs.setObjectName("main")
        for number, name in enumerate(self._makers, 1):
            self._tabs.addTab(holding(column()), TITLES.get(name, name.title()))
            shortcut(self, name, f"Ctrl+{number}", partial(self.show_tab, name))
        self._tabs.currentChanged.connect(self._tab_changed)
        self.setCentralWidget(self._tabs)
        self._lane = Lane(self)
        self._lane.failed.connect(lambda error: self.current_tab.show_error(error))
        self.alarm_log.failed.connect(lambda error: self.current_tab.show_error(error))
        shortcut(self, "Acknowledge", "Ctrl+K", self.alarm_log.acknowledge)
        self._add_menus()
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 860)))
        if geometry := preferences.recall("geometry"):
            self.restoreGeometry(geometry)
        self._tab_changed()
        self.alarm_log.refresh()

    @property
    def tab_names(self) -> list[str]:
        return list(self._makers)

    @property
    def current_name(self) -> str:
        return self.tab_names[self._tabs.currentIndex()]

    @property
    def current_tab(self) -> Tab:
        return self.tab(self.current_name)

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in self.findChildren(Lane))

    def tab(self, name: str) -> Tab:
        if name not in self._built:
            tab = self._built[name] = self._makers[name]()
            self._page_layout(name).addWidget(tab, 1)
            tab.live_wanted.connect(lambda model: cast(Any, self.show_tab("live")).attach(model))
            tab.signal_wanted.connect(lambda path: self.show_tab("signals").open_paths([path]))
            if self._demo and name in TITLES:
                tab.offer_example()
        return self._built[name]

    def show_tab(self, name: str) -> Tab:
        self._tabs.setCurrentIndex(self.tab_names.index(name))
        return self.tab(name)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Models go to their task's tab, with the files that come with them. From Signals, so do data sets."""
        current = self.current_name

        def route(_: Progress) -> str:
            from engine.workspace.opening import task_for

            return task_for(paths, current if current in TITLES else None) or "signals"

        if current == "live":
            self.current_tab.open_paths(paths)
        elif paths:
            self._lane.run(route, lambda name: self.show_tab(name).open_paths(paths))

    def load_examples(self) -> None:
        self.tab("signals").load_example()
        self.show_tab("bearing").offer_example()
        self._demo = True  # the other tasks load theirs when they are first shown

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences.remember("geometry", self.saveGeometry())
        self.hide()
        self.stop_work()
        super().closeEvent(event)

    def stop_work(self) -> None:
        for tab in self._built.values():
            tab.shut_down()
        self.alarm_log.shut_down()
        for timer in self.findChildren(QTimer):
            timer.stop()
        lanes = self.findChildren(Lane)
        for lane in lanes:
            lane.cancel()
        for lane in lanes:
            lane.close()

    def _page_layout(self, name: str) -> QBoxLayout:
        page = self._tabs.widget(self.tab_names.index(name))
        layout = page.layout() if page else None
        assert isinstance(layout, QBoxLayout)
        return layout

    def _tab_changed(self) -> None:
        """Build the tab that has come to the front, and move the alarm bar to the top of it."""
        self.tab(self.current_name)
        self._page_layout(self.current_name).insertWidget(0, self.alarm_bar)
        self.alarm_bar.refresh()

    def _add_menus(self) -> None:
        file = self.menuBar().addMenu("&File")
        file.addAction(
            shortcut(self, "&Open…", "Ctrl+O", lambda: self.open_paths(file_dialogs.ask_files(self, "Open")))
        )
        file.addAction(
            "Open &folder…", lambda: self.open_paths(file_dialogs.ask_folder(self, "Open a folder"))
        )
        recent = file.addMenu("Open &recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        file.addAction("Load &example", lambda: self.current_tab.load_example())
        file.addAction("Open a &workspace…", self._open_workspace)
        file.addSeparator()
        file.addAction(shortcut(self, "&Quit", "Ctrl+Q", self.close))
        view, themes = self.menuBar().addMenu("&View"), QActionGroup(self)
        for name in THEMES:
            action = view.addAction(f"&{name.title()} theme", partial(self._set_theme, name))
            action.setCheckable(True)
            action.setChecked(name == THEME.name)
            themes.addAction(action)
        about = self.menuBar().addMenu("&Help")
        if manual.IS_PRESENT:
            about.addAction(
                shortcut(self, "&Manual", "F1", lambda: manual.Manual(self, self.current_name).show())
            )
        about.addAction("&Keyboard", lambda: QMessageBox.information(self, "Keyboard", KEYS))
        about.addAction(
            "&About",
            lambda: QMessageBox.about(
                self, "NavDiag", f"NavDiag {__version__}\nAn offline diagnostic console."
            ),
        )

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in preferences.recent_files():
            menu.addAction(str(path).replace("&", "&&"), partial(self.open_paths, [path]))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _open_workspace(self) -> None:
        """In a window of its own. An empty folder becomes a new workspace."""
        for folder in file_dialogs.ask_folder(self, "Open a workspace, or an empty folder for a new one"):
            module = [] if getattr(sys, "frozen", False) else ["-m", "navdiag_gui"]
            QProcess.startDetached(sys.executable, [*module, "--workspace", str(folder)])

    def _set_theme(self, name: str) -> None:
        THEME.apply(name)
        preferences.remember("theme", name)
