"""Trying any source at once, with no asset: a task and perhaps a model, and a state to read across the room."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from engine import api
from engine.condition.alarm import Alarm
from engine.condition.limit import Levels
from engine.controllers.watch_tiles import WatchTile
from engine.core.settings import Settings
from engine.errors import InputError
from engine.live.monitor import Monitor
from engine.live.opening import BuiltIn
from engine.live.readings import Reading, place_of_channel
from engine.live.scope import Scope
from engine.live.sources import SignalSource
from engine.live.watch import USUAL_TASK, Watch
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.tables.conditions import PREDICTION
from engine.tasks.calibration import stated_calibration
from engine.tasks.registry import get_task
from engine.watches.following import Follower, standing_in
from engine.workspace.disk_budget import RECORDINGS
from engine.workspace.opening import is_model
from engine.workspace.store import default_store
from navdiag_gui.tabs.live.controls import Controls
from navdiag_gui.tabs.live.instruments import Instruments
from navdiag_gui.tabs.live.meters import Meters
from navdiag_gui.tabs.live.preparing import device_names, device_names_afresh, example_model, prepared_monitor
from navdiag_gui.tabs.live.readout import KEPT_READINGS, Readout
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import Card, column, label
from navdiag_gui.widgets.grid_view import GridView
from navdiag_gui.widgets.machine_dialog import MachineDialog

TRIAL = "trial"  # the key of its tile
FRAME_MS = 16  # about 60 frames a second
TEXT_EVERY = 8  # frames between changes to text and meters, which is slow enough to read


class TrialPage(QWidget):
    """Its alarms are logged. It feeds no history, and ends with the console."""

    def __init__(self, tab: Tab, log_alarm: Callable[[Alarm], None]) -> None:
        """It uses the `tab` for its jobs and messages."""
        super().__init__()
        self._tab, self._log_alarm = tab, log_alarm
        self.monitor: Monitor | None = None
        self.model: Model | None = None
        self.task = get_task(USUAL_TASK)
        self.context = self.task.context()
        self._arrived: deque[Reading] = deque(maxlen=KEPT_READINGS)  # filled by the monitor's thread
        self._follower: Follower | None = None
        self._chosen_source: Path | str | BuiltIn = BuiltIn.SIMULATOR
        self._ticks, self._revision = 0, ""
        self.controls, self.readout, self.meters, self.rows = Controls(), Readout(), Meters(), GridView()
        self._levels = Card(column(label(Message("Level"), "heading"), self.meters, margin=8))
        self.instruments, self._rows_card = Instruments(self._levels), Card(column(self.rows, margin=4))
        self.instruments.plots.insertWidget(0, self._rows_card)
        self._rows_card.hide()
        self.setLayout(column(self.controls, self.readout, self.instruments, grow=self.instruments))
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._link()
        self.stop()
        tab.saving.run_to_end(device_names, self.controls.add_devices)

    def _link(self) -> None:
        controls = self.controls
        controls.start_pressed.connect(lambda: self.stop() if self.monitor else self.start())
        controls.task_chosen.connect(self.watch_task)
        controls.files_chosen.connect(self.open_paths)
        controls.example_wanted.connect(self.load_example)
        controls.machine_wanted.connect(self._ask_machine)
        controls.recording_toggled.connect(self._set_recording)
        controls.source.activated.connect(self._source_chosen)
        controls.channel.activated.connect(self._restart)
        controls.state.activated.connect(self._switch_state)
        controls.limit.valueChanged.connect(self._set_limit)
        self._timer.timeout.connect(self._tick)

    @property
    def tile(self) -> WatchTile:
        answer, monitor = self.readout.answer, self.monitor
        detail = monitor.source.name if monitor else Message("It keeps no history")
        return WatchTile(TRIAL, Message("Try a source"), answer.state, answer.headline, detail)

    def attach(self, model: Model) -> None:
        self.watch_task(model.task, model)

    def watch_task(self, task_name: str, model: Model | None = None) -> None:
        """A model that was trained on simulated data starts on the simulator at once."""
        is_simulator = self.controls.source.currentData() is BuiltIn.SIMULATOR
        starts = self.monitor or (model and model.simulated and is_simulator)
        if task_name != self.task.name:
            self.task = get_task(task_name)
            self.context = self.task.context()
        self.model = model
        if model:
            THEME.assign(model.classes, model.healthy_classes)
        self._tab.lane.cancel()  # a source that is being opened has the earlier model
        if starts:
            self.start()
        else:
            self.stop()

    def open_paths(self, paths: Sequence[Path]) -> None:
        def add(model: Model | None) -> None:
            if model:
                self.attach(model)
            else:
                self.controls.choose_file(paths[0])
                self.start()

        if paths:
            self._tab.lane.run(
                lambda _: api.load_model(paths[0]) if is_model(paths[0]) else None, add, Message("Opening")
            )

    def load_example(self) -> None:
        self.controls.source.setCurrentIndex(0)
        self._tab.lane.run(example_model, self.attach, Message("Training on the simulated bearings"))

    def start(self) -> None:
        choice = self._chosen_source = self.controls.source.currentData()
        wanted = Watch(
            self.model,
            self.task.name,
            channel=self.controls.channel.currentData(),
            context=self.context,
            on_reading=self._arrived.append,
            on_alarm_change=self._log_alarm,
        )
        self.stop()
        self._tab.messages.hide()
        self._tab.lane.run(
            lambda _: prepared_monitor(choice, wanted), self._run, Message("Opening the source")
        )

    def use_limits(self, task_name: str, limits: Mapping[str, Levels]) -> None:
        """The user has changed a task's limits. They hold from the next span on."""
        if self.monitor and task_name == self.task.name:
            self.monitor.watch.limits = api.user_limits(task_name, limits)

    def stop(self) -> None:
        self._timer.stop()
        if monitor := self.monitor:
            self.monitor = None
            monitor.stop()
            self._collect(monitor)
        self.readout.show_stopped(self.task, self.model)
        self.controls.show_running(None, self.task, self.model)
        self.instruments.show_detail(None, None)
        self._levels.hide()

    def _run(self, monitor: Monitor) -> None:
        self.monitor, is_signal = monitor, isinstance(monitor.source, SignalSource)
        self.readout.clear()
        self.controls.show_running(monitor.source, self.task, self.model, monitor.watch.channel)
        self._set_limit()
        self._set_recording()
        self._levels.setVisible(is_signal)
        self.instruments.begin(has_signal=is_signal)
        self._rows_card.setVisible(not is_signal)
        self._follower = follower = Follower(monitor)
        monitor.watch.on_condition = lambda reading: follower.hear(reading.place.device, standing_in(reading))
        if isinstance(source := monitor.source, SignalSource):
            self._show_channel(
                monitor, source.positions(monitor.watch.channel, joins_iq=self.task.takes_complex)[0]
            )
        monitor.start()
        self._timer.start()

    def _show_channel(self, monitor: Monitor, position: int) -> None:
        """Point the plots at one channel. A log has none."""
        source = monitor.source
        if isinstance(source, SignalSource) and monitor.archive:
            unit, context = source.unit_of(position), source.context_with(monitor.watch.context)
            scope = Scope(
                monitor.archive.ring, source.sample_rate_hz, position, unit, stated_calibration(unit, context)
            )
            name = place_of_channel(source, position).channel
            self.instruments.displays.show_scope(scope, name)

    def _follow_trouble(self, monitor: Monitor, source: SignalSource, scope: Scope) -> None:
        """The plots move to a channel that is in trouble."""
        readings = filter(None, (monitor.latest, monitor.condition))
        in_trouble = [reading for reading in readings if _is_in_trouble(reading, monitor.watch.model)]
        if in_trouble and not self.controls.freeze.isChecked():
            position = source.names.index(in_trouble[0].columns["channel"])
            if position != scope.channel:
                self._show_channel(monitor, position)

    def _tick(self) -> None:
        monitor, self._ticks = self.monitor, self._ticks + 1
        assert monitor
        if self._collect(monitor) or self._ticks % TEXT_EVERY == 0:
            self.readout.show_running(monitor)
            self._show_detail(monitor)
        if isinstance(monitor.source, SignalSource) and self.instruments.displays.scope:
            self.instruments.displays.advance(self.controls.freeze.isChecked())
            if self._ticks % TEXT_EVERY == TEXT_EVERY // 2:
                self._follow_trouble(monitor, monitor.source, self.instruments.displays.scope)
                self.meters.show_levels(self.instruments.displays.scope.levels())
                self.controls.record.setChecked(monitor.recording)
        if monitor.wait(0):
            self.stop()
            self._tab.strip.say(Message("The source has ended."))
            if isinstance(monitor.error, InputError):
                self._tab.show_error(monitor.error)
            elif monitor.error:
                raise monitor.error

    def _show_detail(self, monitor: Monitor) -> None:
        """Of the worst channel or device."""
        follower, scope, span = self._follower, self.instruments.displays.scope, monitor.condition
        assert follower
        follower.advance()
        if follower.trouble:
            follower.forget_the_latest()
        if not self.isVisible() or self.controls.freeze.isChecked():
            return
        if detail := follower.detail(follower.worst_place, scope.channel if scope else 0, self._revision):
            self._revision = detail.revision
            self.instruments.show_detail(detail, None, span.place.channel if span else "")

    def _collect(self, monitor: Monitor) -> bool:
        """Show the readings that have arrived. Returns whether there were any."""
        arrived = [self._arrived.popleft() for _ in range(len(self._arrived))]
        if arrived and (model := monitor.watch.model):
            self.readout.add(arrived, model)
            if not (isinstance(monitor.source, SignalSource) or self.controls.freeze.isChecked()):
                self.readout.list_in(self.rows, model)
        return bool(arrived)

    def _source_chosen(self) -> None:
        if self.controls.source.currentData() is not None:
            self._chosen_source = self.controls.source.currentData()
            self._restart()
            return
        self.controls.show_source(self._chosen_source)
        self._tab.lane.run(device_names_afresh, self._list_devices, Message("Looking for devices"))

    def _list_devices(self, names: list[str]) -> None:
        self.controls.add_devices(names)
        self._tab.strip.say(
            Message("Sound inputs: {names}.", names=names) if names else Message("Sound inputs: none.")
        )

    def _restart(self) -> None:
        if self.monitor:
            self.start()

    def _switch_state(self) -> None:
        if self.monitor and (generator := self.monitor.source.generator):
            generator.state = self.controls.state.currentText()

    def _set_limit(self) -> None:
        if self.task.kind is TaskKind.FORECAST:
            lowest = self.controls.limit.value()
            self.use_limits(self.task.name, {PREDICTION.key: (None, lowest, None)} if lowest else {})

    def _set_recording(self) -> None:
        folder = default_store().folder / RECORDINGS / TRIAL if self.controls.record.isChecked() else None
        if self.monitor:
            self.monitor.record_to(folder)
            self._tab.strip.say(Message("Recording to {folder}", folder=folder) if folder else "")

    def _ask_machine(self) -> None:
        def apply(context: Settings) -> None:
            self.context = context
            self._restart()

        source = self.monitor.source if self.monitor else None
        stated = source.stated_context if isinstance(source, SignalSource) else Settings()
        MachineDialog(
            self,
            Message("The machine") if self.task.has_shaft else Message("The transmitter"),
            self.context,
            apply,
            stated if stated.given() else None,
        ).open()


def _is_in_trouble(reading: Reading, model: Model | None) -> bool:
    if reading.assessment:
        return bool(reading.assessment.condition.findings)
    return model is not None and not model.is_healthy(reading.verdict)
