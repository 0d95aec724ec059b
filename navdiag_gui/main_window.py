"""The main window: its tabs and its menus."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QProcess, QSize, QTimer
from PySide6.QtGui import QActionGroup, QCloseEvent
from PySide6.QtWidgets import QBoxLayout, QMainWindow, QMenu, QMessageBox, QTabWidget

from engine import __version__
from engine.condition.alarm import Alarm
from engine.controllers.tiles import badged, tally
from engine.figures.palette import THEMES
from engine.messages import Message, facts
from engine.progress import Progress
from engine.tasks.registry import TITLES, get_task
from navdiag_gui import keys, manual, preferences
from navdiag_gui.alarms.bar import AlarmBar
from navdiag_gui.alarms.disk_dialog import DiskDialog
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.alarms.menu import AlarmMenu
from navdiag_gui.jobs import Lane
from navdiag_gui.language import add_language_menu
from navdiag_gui.tabs.overview.tab import OverviewTab
from navdiag_gui.tabs.signals.tab import SignalsTab
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.theme import THEME
from navdiag_gui.watches import Watches
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import column, holding, shortcut
from navdiag_gui.widgets.dialog import FRAME

if TYPE_CHECKING:  # both load heavy libraries, and the window must appear before those do
    from engine.condition.limit import Levels
    from engine.model.model import Model
    from navdiag_gui.tabs.live.tab import LiveTab
    from navdiag_gui.tabs.task.tab import TaskTab

USUAL_SIZE = QSize(1440, 860)  # on a screen that has the room
TAB_TITLES = {
    "overview": Message("Overview"),
    "signals": Message("Signals"),
    **TITLES,
    "live": Message("Live"),
}
THEME_TITLES = {"dark": Message("&Dark theme"), "light": Message("&Light theme")}


class MainWindow(QMainWindow):
    """Each tab is built when it is first shown."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("NavDiag")
        self.alarm_log = AlarmLog(self)
        self.watches = Watches(self, self.alarm_log)
        self.alarm_bar = AlarmBar(self.alarm_log)
        self.alarm_menu = AlarmMenu(self, self.alarm_log)
        self._built: dict[str, Tab] = {}
        self._live: LiveTab | None = None
        self._tasks: dict[str, TaskTab] = {}
        self._demo = False
        self.overview = OverviewTab()
        self.overview.watcher.changed.connect(self._show_badges)
        self.overview.evidence_wanted.connect(self.show_evidence)
        self.overview.plain_files_dropped.connect(self._open_as_files)
        self._tabs = QTabWidget()
        self._tabs.setObjectName("main")
        for number, (name, title) in enumerate(TAB_TITLES.items(), 1):
            self._tabs.addTab(holding(column()), str(title))
            shortcut(self, title, f"Ctrl+{number}", partial(self.show_tab, name))
        self._tabs.currentChanged.connect(self._tab_changed)
        self.setCentralWidget(self._tabs)
        self._lane = Lane(self)
        self._lane.failed.connect(lambda error: self.current_tab.show_error(error))
        self.alarm_log.failed.connect(lambda error: self.current_tab.show_error(error))
        self.alarm_log.changed.connect(self._show_alarm_badge)
        self.alarm_log.clip_wanted.connect(self.open_clip)
        self.alarm_bar.show_wanted.connect(self.show_alarm)
        self._add_menus()
        self.resize((self.screen().availableSize() - FRAME).boundedTo(USUAL_SIZE))
        if geometry := preferences.recall("geometry"):
            self.restoreGeometry(geometry)
        self._tab_changed()
        self.alarm_log.refresh()

    @property
    def tab_names(self) -> list[str]:
        return list(TAB_TITLES)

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
            tab = self._built[name] = self._make_tab(name)
            self._page_layout(name).addWidget(tab, 1)
            tab.wanted.connect(partial(self.show_tab, name))
            tab.live_wanted.connect(self._go_live)
            tab.limits_changed.connect(self._pass_on_limits)
            if self._demo and name not in ("overview", "live"):
                tab.offer_example()
        return self._built[name]

    def show_tab(self, name: str) -> Tab:
        self._tabs.setCurrentIndex(self.tab_names.index(name))
        return self.tab(name)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Models go to their task's tab, with the files that come with them. From Signals, so do data sets."""
        if self.current_name in ("overview", "live"):
            self.current_tab.open_paths(paths)
        else:
            self._route(paths, lambda tab: tab.open_paths(paths))

    def show_evidence(self, asset_name: str, dropped: Sequence[Path] = (), notice: str = "") -> None:
        if tile := self.overview.controller.tile(asset_name):
            self.show_tab(tile.task).messages.notice(notice)
            self._tasks[tile.task].assets.show_asset(asset_name, dropped)

    def show_alarm(self, alarm: Alarm) -> None:
        self.show_tab("live")
        self.alarm_log.shown.emit(alarm)

    def open_clip(self, alarm: Alarm) -> None:
        signals = self.tab("signals")
        assert isinstance(signals, SignalsTab)
        signals.open_clip(alarm, self._lane)

    def _open_as_files(self, paths: Sequence[Path]) -> None:
        """They are no asset's, or the user has declined to make one."""
        self._route(paths, lambda tab: tab.open_as_files(paths))

    def _route(self, paths: Sequence[Path], open_on: Callable[[Tab], None]) -> None:
        current = self.current_name

        def route(_: Progress) -> str:
            from engine.workspace.opening import task_for

            return (
                task_for(paths, current if current in TITLES else None, viewing=current == "signals")
                or "signals"
            )

        if paths:
            self._lane.run(route, lambda name: open_on(self.show_tab(name)))

    def load_examples(self) -> None:
        self.overview.offer_example()
        self._demo = True  # the other tabs load theirs when they are first shown

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences.remember("geometry", self.saveGeometry())
        self.hide()
        self.stop_work()
        super().closeEvent(event)

    def stop_work(self) -> None:
        for tab in self._built.values():
            tab.shut_down()
        self.watches.shut_down()
        self.alarm_log.shut_down()
        for timer in self.findChildren(QTimer):
            timer.stop()
        lanes = self.findChildren(Lane)
        for lane in lanes:
            lane.cancel()
        for lane in lanes:
            lane.close()

    def _make_tab(self, name: str) -> Tab:
        if name == "overview":
            return self.overview
        if name == "signals":
            signals = SignalsTab()
            signals.warm_up()
            return signals
        if name == "live":
            from navdiag_gui.tabs.live.tab import LiveTab

            self._live = live = LiveTab(self.alarm_log, self.watches)
            live.history_wanted.connect(self.show_evidence)
            live.asset_wanted.connect(lambda name, point: self.overview.commands.edit(live, name, point))
            return self._live
        from navdiag_gui.tabs.task.tab import TaskTab

        self._tasks[name] = TaskTab(get_task(name), self.overview)
        return self._tasks[name]

    def _show_badges(self) -> None:
        for name, title in TITLES.items():
            tiles, index = self.overview.controller.tiles_of(name), self.tab_names.index(name)
            self._tabs.setTabText(index, str(badged(title, tiles)))
            self._tabs.setTabToolTip(index, str(facts(*(text for _, text in tally(tiles)))))

    def _show_alarm_badge(self) -> None:
        self._tabs.setTabText(self.tab_names.index("live"), str(self.alarm_log.badged(TAB_TITLES["live"])))

    def _go_live(self, task_name: str, model: "Model | None") -> None:
        self.show_tab("live")
        assert self._live
        self._live.try_task(task_name, model)

    def _pass_on_limits(self, task_name: str, limits: Mapping[str, "Levels"]) -> None:
        if self._live:
            self._live.trial.use_limits(task_name, limits)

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
        self._fill_file_menu(self.menuBar().addMenu(str(Message("&File"))))
        self._fill_view_menu(self.menuBar().addMenu(str(Message("&View"))))
        self.menuBar().addMenu(self.alarm_menu)
        self._fill_help_menu(self.menuBar().addMenu(str(Message("&Help"))))

    def _fill_file_menu(self, menu: QMenu) -> None:
        def open_files() -> None:
            self.open_paths(file_dialogs.ask_files(self, Message("Open")))

        def open_folder() -> None:
            self.open_paths(file_dialogs.ask_folder(self, Message("Open a folder")))

        menu.addAction(keys.OPEN.bind(self, open_files, Message("&Open…")))
        menu.addAction(str(Message("Open &folder…")), open_folder)
        recent = menu.addMenu(str(Message("Open &recent")))
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        menu.addAction(str(Message("Load &example")), lambda: self.current_tab.load_example())
        menu.addAction(str(Message("Open a &workspace…")), self._open_workspace)
        menu.addAction(str(Message("&Disk budget…")), lambda: DiskDialog(self).open())
        menu.addSeparator()
        menu.addAction(keys.QUIT.bind(self, self.close, Message("&Quit")))

    def _fill_view_menu(self, menu: QMenu) -> None:
        themes = QActionGroup(self)
        for name in THEMES:
            action = menu.addAction(str(THEME_TITLES[name]), partial(self._set_theme, name))
            action.setCheckable(True)
            action.setChecked(name == THEME.name)
            themes.addAction(action)
        menu.addSeparator()
        add_language_menu(menu, self)

    def _fill_help_menu(self, menu: QMenu) -> None:
        def show_manual() -> None:
            manual.Manual(self, self.current_name).show()

        def show_keys() -> None:
            QMessageBox.information(self, str(Message("Keyboard")), keys.help_text())

        def show_version() -> None:
            text = Message("NavDiag {version}\nAn offline diagnostic console.", version=__version__)
            QMessageBox.about(self, "NavDiag", str(text))

        if manual.IS_PRESENT:
            menu.addAction(keys.MANUAL.bind(self, show_manual, Message("&Manual")))
        menu.addAction(str(Message("&Keyboard")), show_keys)
        menu.addAction(str(Message("&About")), show_version)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in preferences.recent_files():
            menu.addAction(str(path).replace("&", "&&"), partial(self.open_paths, [path]))
        if menu.isEmpty():
            menu.addAction(str(Message("Nothing yet"))).setEnabled(False)

    def _open_workspace(self) -> None:
        """In a window of its own. An empty folder becomes a new workspace."""
        title = Message("Open a workspace, or an empty folder for a new one")
        for folder in file_dialogs.ask_folder(self, title):
            module = [] if getattr(sys, "frozen", False) else ["-m", "navdiag_gui"]
            QProcess.startDetached(sys.executable, [*module, "--workspace", str(folder)])

    def _set_theme(self, name: str) -> None:
        THEME.apply(name)
        preferences.remember("theme", name)
