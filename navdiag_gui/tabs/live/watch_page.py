"""One watch: the commands on it, its answer, and the instruments of one of its points."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine import api
from engine.api.trends import trend_of
from engine.condition.trend.trend import Trend
from engine.controllers.analyser_sources import baseline_overlay
from engine.controllers.answer import Answer
from engine.controllers.watch_link import Focus, Seen, WatchLink
from engine.controllers.watch_tiles import answer_of, point_choices, worst_point
from engine.errors import InputError
from engine.live.ring import Ring
from engine.live.scope import Scope
from engine.messages import Message
from engine.model.task import TaskKind
from engine.tasks.calibration import stated_calibration
from engine.tasks.registry import get_task
from engine.watches.plans import AssetWatch, SourceKind
from engine.watches.views import PointDetail
from navdiag_gui.jobs import LatestLane
from navdiag_gui.tabs.live.instruments import Instruments
from navdiag_gui.tabs.task.banner import Banner
from navdiag_gui.widgets.basics import STRETCH, button, chooser, column, menu_button, row


class WatchPage(QWidget):
    change_wanted = Signal(object)  # keywords for `api.set_watch`
    edit_wanted, removal_wanted, history_wanted = Signal(), Signal(), Signal()
    asset_wanted = Signal(object)  # the name of the point to begin at, if any

    def __init__(self, link: Callable[[], WatchLink]) -> None:
        super().__init__()
        self._link, self._lane = link, LatestLane(self)
        self.banner, self.instruments = Banner(), Instruments()
        self.points, self.state = chooser(Message("Point")), chooser(Message("Simulated state"))
        self.state.setToolTip(str(Message("Switch a fault on in the simulator")))
        self.points.activated.connect(lambda: self.choose_point(self.points.currentData()))
        self.state.activated.connect(
            lambda: self.change_wanted.emit({"simulated_state": self.state.currentText()})
        )
        self.freeze = button(
            Message("Freeze"), lambda: None, Message("Hold the pictures. The watch goes on.")
        )
        self.freeze.setCheckable(True)
        self._pause = button(
            Message("Pause"), self._pause_or_resume, Message("Judge nothing until it is resumed")
        )
        edit = menu_button(
            Message("Edit…"),
            {
                Message("Its source and its alarms…"): self.edit_wanted.emit,
                Message("Its points, limits and model…"): lambda: self.asset_wanted.emit(self._shown_point),
                Message("Stop watching it…"): self.removal_wanted.emit,
            },
        )
        history = button(
            Message("History"), self.history_wanted.emit, Message("The asset's readings, in its task's tab")
        )
        tools = row(self.points, self.state, STRETCH, self.freeze, history, self._pause, edit)
        self.setLayout(column(tools, self.banner, self.instruments, grow=self.instruments))
        self.watch: AssetWatch | None = None
        self._wanted_point: str | None = None  # None follows the worst
        self._focus: Focus | None = None
        self._answer: Answer | None = None
        self._detail: PointDetail | None = None
        self._signal: tuple[Ring, float] | None = None
        self._is_cut_off = False  # so that its last samples would pass for the present
        self._past: Trend | None = None
        self._past_of: object = None  # the point, and the count of readings, that `_past` was asked for at

    @property
    def _shown_point(self) -> str | None:
        return self._focus.point if self._focus else None

    def choose_point(self, name: str | None) -> None:
        self._wanted_point = name

    def leave(self) -> None:
        """Nobody is looking, so no samples are fetched."""
        self._turn_to(None)

    def show_watch(self, seen: Seen) -> None:
        """Call it a few times a second."""
        if self.watch is None or self.watch.asset.key != seen.watch.asset.key:
            self._begin(seen.watch)
        self.watch, points = seen.watch, seen.view.points if seen.view else ()
        point = next((each for each in points if each.name == self._wanted_point), None)
        is_held = self.freeze.isChecked() and self._focus is not None
        point = point or worst_point(seen, self._shown_point)
        if not is_held and self._shown_point != (point and point.name):
            self._turn_to(Focus(seen.watch.asset.key, point.name) if point else None)
        if (
            answer := answer_of(seen, point)
        ) != self._answer:  # a banner that is restyled for nothing costs frames
            self._answer = answer
            self.banner.show_answer(answer)
        is_stream = seen.watch.plan.kind is not SourceKind.FOLDER
        self._is_cut_off = seen.view is None or (is_stream and seen.view.trouble is not None)
        self._list_points(seen)
        self._pause.setText(Message("Resume") if seen.watch.plan.is_paused else Message("Pause"))
        if self._focus and seen.view:
            self._read_the_past(seen.watch, self._focus.point, seen.view.readings)
        if self._focus and self._focus.detail is not self._detail and not is_held:
            self._detail = self._focus.detail
            self.instruments.show_detail(self._detail, self._past)

    def advance(self) -> None:
        """One frame."""
        signal = self._focus.signal if self._focus and not self._is_cut_off else None
        displays = self.instruments.displays
        if signal is not self._signal:
            self._signal = signal
            self._show_signal(signal)
        displays.advance(self.freeze.isChecked())

    def _show_signal(self, signal: tuple[Ring, float] | None) -> None:
        """With the scale, the speed and the baseline of its point."""
        displays, name = self.instruments.displays, self._shown_point
        if not (signal and self.watch and name):
            displays.show_scope(None)
            return
        (ring, rate_hz), asset = signal, self.watch.asset
        context = next((point.context for point in asset.points if point.name == name), None)
        scope = Scope(ring, rate_hz, ring.last_position, calibration=stated_calibration("", context))
        displays.show_scope(
            scope, "", f"{asset.key} {name}", baseline_overlay(self._link().store, asset, name)
        )

    def _begin(self, watch: AssetWatch) -> None:
        task = get_task(watch.asset.task)
        self._turn_to(None)
        self.freeze.setChecked(False)
        self.instruments.begin(has_signal=task.kind is TaskKind.RECORDINGS)
        self.state.clear()
        if watch.plan.kind is SourceKind.SIMULATOR:
            self.state.addItems(task.simulation.generator.states)
            self.state.setCurrentText(watch.plan.simulated_state or "")
        self.state.setVisible(self.state.count() > 0)

    def _turn_to(self, focus: Focus | None) -> None:
        if focus or self._focus:
            self._focus = self._link().focus = focus
            self._detail = self._past = self._past_of = None
            self.instruments.show_detail(None, None)

    def _list_points(self, seen: Seen) -> None:
        choices = point_choices(seen)
        if [self.points.itemData(index) for index in range(self.points.count())] != list(choices):
            self.points.clear()
            for name in choices:
                self.points.addItem("", name)
        for index, text in enumerate(choices.values()):
            if self.points.itemText(index) != str(text):
                self.points.setItemText(index, str(text))
        self.points.setCurrentIndex(
            list(choices).index(self._wanted_point) if self._wanted_point in choices else 0
        )
        self.points.setVisible(len(choices) > 2)

    def _read_the_past(self, watch: AssetWatch, point: str, readings: int) -> None:
        wanted, store = (watch.asset.key, point, readings), self._link().store

        def read(_: object) -> Trend | None:
            try:
                return trend_of(api.history(watch.asset, point, workspace=store))
            except InputError:  # a new device has no point until its first reading
                return None

        def show(past: Trend | None) -> None:
            if self._focus and (self._focus.asset_key, self._focus.point) == wanted[:2]:
                self._past, self._detail = past, None

        if wanted != self._past_of:
            self._past_of = wanted
            self._lane.request(read, show)

    def _pause_or_resume(self) -> None:
        assert self.watch
        self.change_wanted.emit({"paused": not self.watch.plan.is_paused})
