"""Every task's tab: the data on the left, which folds away, and the banner and the pages on the right."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from engine.controllers.answer import Answer
from engine.controllers.job import JobKind, OpaqueJob
from engine.controllers.outcomes import Restored
from engine.controllers.recordings import RecordingController
from engine.errors import ChoiceNeeded, InputError
from engine.messages import Message
from engine.model.task import Task
from engine.tasks.registry import TITLES
from navdiag_gui import keys
from navdiag_gui.jobs import Lane
from navdiag_gui.tabs.overview.tab import OverviewTab
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.tabs.task.asset_evidence import AssetEvidence
from navdiag_gui.tabs.task.banner import Banner
from navdiag_gui.tabs.task.buttons import TaskButtons
from navdiag_gui.tabs.task.commands import TaskCommands
from navdiag_gui.tabs.task.layout import Page
from navdiag_gui.tabs.task.layouts import layout_for
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import button, column, holding, row, split
from navdiag_gui.widgets.messages import Invitation, Remedy

ASSET_PAGES = ("signal", "trend")


class TaskTab(Tab):
    """It places the parts that `layout_for` chooses, runs their jobs, and shows their messages."""

    def __init__(self, task: Task, overview: OverviewTab) -> None:
        """The `overview` keeps the assets, and does all the work on them."""
        super().__init__()
        self._overview = overview
        self.signals, self.banner, self.pages = TaskSignals(self), Banner(), QTabWidget()
        layout = layout_for(task, self.signals)
        self.controller, self.data, self.model_panel = (
            layout.controller,
            layout.data_panel,
            layout.model_panel,
        )
        self.assets = AssetEvidence(self, task, self.signals, overview.watcher, layout.show_reading)
        self._pages = [layout.pages[0], Page("trend", Message("Trend"), self.assets.trend), *layout.pages[1:]]
        self.commands = TaskCommands(
            layout, self.signals, self.lane.reporter(self.signals.result_arrived.emit)
        )
        self.buttons = TaskButtons(layout, self.commands, self._report, self._go_live)
        self._below_banner = QStackedWidget()
        self._left = holding(
            column(self.assets.list, self.data, row(*self.buttons.on_selection), grow=self.data)
        )
        self.fold_button = button(
            "", self._fold, Message("Hide or show the data ({keys})", keys=keys.FOLD.name)
        )
        self._job_kind = JobKind.OTHER  # of the last that was started
        self._restorer, self._checker = Lane(self), Lane(self)
        self._restored: Restored | None = None
        self._is_example_offered = self._has_shown_error = False
        self._place_parts(task)
        self._connect()
        self.assets.follow_tiles()
        self.controller.changed.emit()  # every part draws the empty controller
        restoring = self.controller.restore().then(self._resume)
        self._restorer.run(restoring.work, restoring.land)

    def page(self, key: str) -> QWidget:
        return next(page.widget for page in self._pages if page.key == key)

    def show_page(self, widget: QWidget) -> None:
        """Turn to the page that is this widget, or that holds it."""
        for index, page in enumerate(self._pages):
            if page.widget is widget or page.widget.isAncestorOf(widget):
                self.pages.setCurrentIndex(index)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """What belongs to an asset joins its history, and dated folders are offered as assets."""
        self._overview.commands.receive(self, paths, self.controller.task.name, self.open_as_files)

    def open_as_files(self, paths: Sequence[Path]) -> None:
        self.signals.leave_asset()
        self.commands.open_paths(paths)

    def asset_edited(self, name: str) -> None:
        self.assets.show_asset(name)

    def load_example(self) -> None:
        self.signals.leave_asset()
        self.commands.load_example()

    def offer_example(self) -> None:
        """Whether the workspace has something to show is known only once it has been read."""
        self._is_example_offered = True
        if self._restored and not self._restored.problems and self.controller.is_empty:
            self.commands.load_example()

    def show_error(self, error: InputError) -> None:
        self.signals.error.emit(error.message, None)
        self.signals.status.emit("")  # it may say that the work which failed is under way
        if isinstance(error, ChoiceNeeded) and self.controller.can_reopen(error.path):
            self.offer_import_options(error, partial(self.open_as_files, [error.path]))
        self.signals.failure_shown.emit(error)

    def _place_parts(self, task: Task) -> None:
        for page in self._pages:
            padded = holding(column(page.widget))
            padded.setContentsMargins(0, 6, 0, 0)
            self.pages.addTab(padded, str(page.title))
        self.pages.setCornerWidget(holding(row(self.buttons["live"], self.buttons["report"])))
        starters = (
            button(Message("Open data…"), self._ask_data, primary=True),
            button(Message("Open a model…"), self.commands.ask_model),
            button(Message("Load example"), self.load_example),
            *(
                button(page.starter, partial(self.show_page, page.widget))
                for page in self._pages
                if page.starter
            ),
        )
        self._below_banner.addWidget(Invitation(TITLES[task.name], task.invitation, *starters))
        self._below_banner.addWidget(self.pages)
        self.fold_button.setStyleSheet("padding: 3px 8px")
        self.pages.setCornerWidget(holding(row(self.fold_button)), Qt.Corner.TopLeftCorner)
        commands = column(self.buttons["train"], self.buttons["diagnose"])
        top = row(self.banner, commands, grow=self.banner)
        right = holding(column(top, self._below_banner, grow=self._below_banner))
        self.set_body(split((self._left, 7), (right, 20), name="instrument"))
        self._show_data(is_shown=True)
        self.buttons.bind_keys(self)
        keys.FOLD.bind(self, self._fold)
        keys.NEXT_PAGE.bind(self, partial(self._turn_page, 1))
        keys.PREVIOUS_PAGE.bind(self, partial(self._turn_page, -1))
        keys.UNDO.bind(self, self.controller.history.undo)
        keys.REDO.bind(self, self.controller.history.redo)

    def _connect(self) -> None:
        signals, controller = self.signals, self.controller
        controller.limits_changed.connect(signals.update_wanted.emit)
        if isinstance(controller, RecordingController):
            controller.limits_changed.connect(
                lambda: self.limits_changed.emit(controller.task.name, controller.limits)
            )
        controller.changed.connect(self._refresh)
        controller.saving_needed.connect(self._start)
        controller.noticed.connect(lambda text: signals.notice.emit(text, None))
        self.lane.busy_changed.connect(self._refresh)
        self.lane.loss.connect(lambda stage, curve, value: signals.loss_reported.emit(stage, curve, value))
        for failed in (self._restorer.failed, self._checker.failed):
            failed.connect(self.show_error)
        signals.cancel_wanted.connect(self.lane.cancel)
        signals.train_wanted.connect(self.buttons["train"].click)  # which does nothing while it is disabled
        signals.update_wanted.connect(self._update_results)
        signals.verdict_viewed.connect(self._check_results)
        signals.page_wanted.connect(self._show_files_page)
        signals.asset_page_wanted.connect(self._show_asset_page)
        signals.point_wanted.connect(self._edit_point)
        signals.data_wanted.connect(lambda *_: signals.leave_asset())
        signals.asset_left.connect(self._refresh)
        for key in ("train", "diagnose", "baseline"):
            self.buttons[key].clicked.connect(signals.leave_asset)
        self._overview.watcher.changed.connect(self._refresh)
        self.pages.currentChanged.connect(self._page_turned)
        signals.job_wanted.connect(self._start)
        signals.failed.connect(self.show_error)
        signals.error.connect(self._show_error_text)
        signals.notice.connect(self.messages.notice)
        signals.question.connect(self.messages.ask)
        signals.message_withdrawn.connect(self.messages.hide)
        signals.status.connect(self.strip.say)
        signals.answered.connect(self.banner.show_answer)

    @property
    def _is_on_trend(self) -> bool:
        return self._pages[self.pages.currentIndex()].widget is self.assets.trend

    def _refresh(self) -> None:
        has_assets = bool(self.assets.list.tiles)
        needs_data = not self._pages[self.pages.currentIndex()].starter
        is_empty = self.controller.is_empty and needs_data and not has_assets
        self._below_banner.setCurrentIndex(0 if is_empty else 1)
        if is_empty:
            self._show_data(is_shown=True)  # the button that would bring it back is out of sight
            self.banner.show_answer(
                Answer(Message("No data yet"), Message("Drop files anywhere on this tab."))
            )
        elif self.controller.is_empty and needs_data and not (self.signals.asset_shown or self._is_on_trend):
            self.banner.show_answer(
                Answer(Message("Choose an asset at the left"), Message("Or drop files anywhere on this tab."))
            )
        self.buttons.refresh(is_idle=not self.lane.busy or self._job_kind is JobKind.MEASURING)
        if self._pages[self.pages.currentIndex()].write_report:
            self.buttons["report"].setEnabled(True)
        elif self.signals.asset_shown or self._is_on_trend:
            self.buttons["report"].setEnabled(has_assets)

    def _show_files_page(self, page: QWidget) -> None:
        if not self.signals.asset_shown:
            self.show_page(page)

    def _show_asset_page(self, page: QWidget) -> None:
        self.show_page(page)
        self._refresh()

    def _page_turned(self, index: int) -> None:
        """The other pages are about the tab's files, so the banner must be too."""
        if self._pages[index].key not in ASSET_PAGES and not self.controller.is_empty:
            self.signals.leave_asset()
        elif self._pages[index].key == "signal" and not self.assets.is_turning:
            self.assets.follow_trend()
        self._refresh()

    def _fold(self) -> None:
        self._show_data(self._left.isHidden())

    def _show_data(self, is_shown: bool) -> None:
        self._left.setVisible(is_shown)
        self.fold_button.setText(Message("◂ Data") if is_shown else Message("▸ Data"))

    def _show_error_text(self, text: str, remedy: Remedy | None) -> None:
        self._has_shown_error = True
        self.messages.error(text, remedy)

    def _start(self, job: OpaqueJob) -> None:
        if job.kind is JobKind.SAVING:
            self.saving.run_to_end(job.work, job.land)
        else:
            self._job_kind = job.kind
            self.lane.run(job.work, job.land, job.title, self.signals.job_abandoned.emit)
            self.signals.job_started.emit(job.kind)

    def _update_results(self) -> None:
        """In place of a diagnosis that is under way. Opening and training go on, and end with one anyway."""
        if not self.lane.busy or self._job_kind in (JobKind.DIAGNOSING, JobKind.MEASURING):
            self.commands.diagnose_again(turns_page=False)

    def _check_results(self) -> None:
        """Beside whatever else is running, which a mere click on a verdict must not cancel."""
        if self.controller.has_results and not self._checker.busy:
            job = self.controller.update_results()
            self._checker.run(job.work, job.land)

    def _resume(self, restored: Restored) -> None:
        self._restored = restored
        tiles, is_unused = (
            self.assets.list.tiles,
            self.controller.is_empty and not (self.lane.busy or self._is_example_offered),
        )
        if tiles and is_unused and not self.signals.asset_shown:
            self.assets.show_asset(tiles[0].name)
        for problem in restored.problems:
            self.show_error(problem)
        # Diagnosing would cancel a running job, and hide an error that is on show.
        if not (self.lane.busy or self._has_shown_error):
            self.commands.diagnose_again()  # the workspace holds the results, so this only finishes what was left
            if self._is_example_offered:
                self.offer_example()

    def _report(self) -> None:
        page = self._pages[self.pages.currentIndex()]
        if page.write_report:
            page.write_report()
        elif self._is_on_trend or self.signals.asset_shown:
            self.assets.trend.report()
        else:
            self.commands.report(page.report_subject())

    def _ask_data(self) -> None:
        self.open_paths(file_dialogs.ask_files(self, Message("Open data")))

    def _edit_point(self, name: str) -> None:
        self._overview.commands.edit(self, name, self.assets.trend.controller.overlay.point)

    def _go_live(self) -> None:
        self.live_wanted.emit(self.controller.task.name, self.controller.model)

    def _turn_page(self, step: int) -> None:
        self.pages.setCurrentIndex((self.pages.currentIndex() + step) % self.pages.count())
        self.pages.tabBar().setFocus()
