"""The Live tab: a wall of the watches, the chosen one in full, and the alarms. One tile is for trying any source."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from engine import api
from engine.condition.alarm import Alarm
from engine.controllers.watch_tiles import tiles_of
from engine.messages import Message
from engine.model.model import Model
from engine.progress import Progress
from engine.watches.plans import AssetWatch
from navdiag_gui.alarms.log import AlarmLog
from navdiag_gui.alarms.panel import AlarmPanel
from navdiag_gui.tabs.live.trial_page import TRIAL, TrialPage
from navdiag_gui.tabs.live.wall import Wall
from navdiag_gui.tabs.live.watch_dialog import WatchDialog
from navdiag_gui.tabs.live.watch_page import WatchPage
from navdiag_gui.tabs.overview.small_dialogs import RemovalDialog
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.watches import Watches
from navdiag_gui.widgets.basics import button, column, holding, split

FRAME_MS = 16  # about 60 frames a second
TEXT_EVERY = 8  # frames between changes to text, which is slow enough to read


class LiveTab(Tab):
    asset_wanted = Signal(str, object)  # to edit: its name, and that of the point to begin at
    history_wanted = Signal(str)  # an asset's name

    def __init__(self, alarm_log: AlarmLog, watches: Watches) -> None:
        super().__init__()
        self._watches, self._frame = watches, 0
        self._chosen: str | None = None  # a tile's key. Until the user chooses, it is the first.
        self.wall, self.alarms = Wall(), AlarmPanel(alarm_log)
        self.trial, self.page = TrialPage(self, alarm_log.add), WatchPage(lambda: watches.link)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.trial)
        self._pages.addWidget(self.page)
        tip = Message("Keep watch over an asset: on a sound device, a folder or a log")
        left = holding(
            column(button(Message("Add a watch…"), self.add_watch, tip), self.wall, grow=self.wall)
        )
        right = split((self._pages, 4), (self.alarms, 1), vertical=True, name="live-alarms")
        self.set_body(split((left, 2), (right, 11), name="live-wall"))
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._link(alarm_log)
        self._refresh()

    def _link(self, alarm_log: AlarmLog) -> None:
        page = self.page
        self._timer.timeout.connect(self._tick)
        self.wall.chosen.connect(self.choose)
        alarm_log.shown.connect(self._show_alarm)
        page.change_wanted.connect(self._change)
        page.edit_wanted.connect(lambda: WatchDialog(self, page.watch, self._show_saved).open())
        page.removal_wanted.connect(self._ask_removal)
        page.asset_wanted.connect(lambda point: self.asset_wanted.emit(self._watch.asset.name, point))
        page.history_wanted.connect(lambda: self.history_wanted.emit(self._watch.asset.name))

    @property
    def _watch(self) -> AssetWatch:
        assert self.page.watch
        return self.page.watch

    def choose(self, key: str, point: str | None = None) -> None:
        """Show the tile with this key, as soon as it is there."""
        self._chosen = key
        self.page.choose_point(point)
        self._refresh()

    def add_watch(self, path: Path | None = None) -> None:
        WatchDialog(self, None, self._show_saved, path).open()

    def try_task(self, task_name: str, model: Model | None) -> None:
        self.choose(TRIAL)
        self.trial.watch_task(task_name, model)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A folder is to be watched. A file or a model is to be tried."""
        if paths and paths[0].is_dir():
            self.add_watch(paths[0])
        elif paths:
            self.choose(TRIAL)
            self.trial.open_paths(paths)

    def load_example(self) -> None:
        self.choose(TRIAL)
        self.trial.load_example()

    def shut_down(self) -> None:
        self._timer.stop()
        self.trial.stop()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self.page.leave()
        super().hideEvent(event)

    def _tick(self) -> None:
        self._frame += 1
        if self._frame % TEXT_EVERY == 0:
            self._refresh()
        if self.page.isVisible():
            self.page.advance()

    def _refresh(self) -> None:
        seen = {each.watch.asset.key: each for each in self._watches.seen}
        tiles = [
            *tiles_of(seen.values(), [logged.alarm for logged in self.alarms.log.board.up]),
            self.trial.tile,
        ]
        key = self._chosen if self._chosen in (*seen, TRIAL) else tiles[0].key
        self.wall.show_tiles(tiles, key)
        self._pages.setCurrentWidget(self.page if key in seen else self.trial)
        if key in seen and self.isVisible():
            self.page.show_watch(seen[key])
        else:
            self.page.leave()

    def _show_alarm(self, alarm: Alarm) -> None:
        watched = (each.watch.asset.key for each in self._watches.seen)
        if key := next((key for key in watched if key in alarm.asset_keys), None):
            self.choose(key, next(iter(alarm.points), None))
        elif self.trial.monitor:
            self.choose(TRIAL)

    def _show_saved(self, watch: AssetWatch) -> None:
        self._watches.link.look_again()
        self.choose(watch.asset.key)

    def _change(self, changes: Mapping[str, object]) -> None:
        name = self._watch.asset.name
        self._save(lambda _: api.set_watch(name, **changes))  # type: ignore[arg-type]

    def _ask_removal(self) -> None:
        asset = self._watch.asset
        warning = Message(
            "{asset} will no longer be watched, and its active alarms end. Its history and its past alarms stay.",
            asset=asset.name,
        )
        title = Message("Stop watching {asset}", asset=asset.name)
        RemovalDialog(self, title, warning, lambda: self._save(lambda _: api.remove_watch(asset))).open()

    def _save(self, change: Callable[[Progress], object]) -> None:
        self.saving.run_to_end(change, lambda _: self._watches.link.look_again())
