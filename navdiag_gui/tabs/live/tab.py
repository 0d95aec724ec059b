"""The Live tab: a source, a model, a verdict to read across the room, and alarms."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDoubleSpinBox, QLayout, QStackedWidget

from engine import api
from engine.errors import InputError
from engine.live.alarms import Alarm
from engine.live.judges import Reading
from engine.live.monitor import RUNNING, Monitor, Watch
from engine.live.opening import SIMULATOR, open_source
from engine.live.scope import Scope
from engine.live.sources import Source, input_devices
from engine.progress import Progress
from engine.settings import Settings
from engine.tasks.model import Model
from engine.tasks.registry import get_task
from engine.tasks.sortie.views import rate_text
from engine.workspace.bench import example_folder
from engine.workspace.memory import import_choices
from engine.workspace.opening import is_model
from engine.workspace.store import default_store
from navdiag_gui.tabs.live.alarm_panel import AlarmPanel
from navdiag_gui.tabs.live.displays import Displays, Meters, RecentVerdicts
from navdiag_gui.tabs.tab import Tab
from navdiag_gui.tabs.task.dialogs import MachineDialog
from navdiag_gui.theme import THEME
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import (
    STRETCH,
    Card,
    button,
    chooser,
    column,
    holding,
    label,
    row,
    shortcut,
    split,
)
from navdiag_gui.widgets.grid_view import GridView
from navdiag_gui.widgets.messages import MessageBar
from navdiag_gui.widgets.verdict_banner import VerdictBanner

FRAME_MS, TEXT_EVERY, LISTED_ROWS = 16, 8, 200
_STATES = {"waiting": "Waiting for the source", "stalled": "⚠ STALLED", "lost": "⚠ SOURCE LOST"}


class LiveTab(Tab):
    def __init__(self) -> None:
        super().__init__()
        self.monitor: Monitor | None = None
        self.model: Model | None = None
        self.context = Settings()
        self._arrived: deque[Reading] = deque(maxlen=LISTED_ROWS)  # filled by the monitor's thread
        self._readings: deque[Reading] = deque(maxlen=LISTED_ROWS)
        self._alarmed, self._ticks = False, 0
        self.banner, self.recent, self.meters = VerdictBanner("huge"), RecentVerdicts(), Meters()
        self.displays, self.rows, self.alarms, self.standing = (
            Displays(),
            GridView(),
            AlarmPanel(),
            MessageBar(),
        )
        self._pictures = QStackedWidget()
        self._pictures.addWidget(self.displays)
        self._pictures.addWidget(Card(column(self.rows, margin=4)))
        self._levels = Card(column(label("Level", "heading"), self.meters, margin=8))
        side = holding(column(self._levels, self.alarms, grow=self.alarms))
        plots = split((self._pictures, 7), (side, 2), name="live-side")
        self.set_body(
            holding(column(self._controls(), self.standing, self.banner, self.recent, plots, grow=plots))
        )
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.alarms.clip_wanted.connect(self._open_clip)
        self.alarms.changed.connect(self._show_standing)
        shortcut(self, "Acknowledge", "Ctrl+K", self.alarms.acknowledge)
        self._show_standing()
        self._show_idle()
        QTimer.singleShot(0, self, lambda: self.saving.run_to_end(_devices, self._list_devices))

    def _controls(self) -> QLayout:
        self.source, self.channel, self.state = (
            chooser("Source"),
            chooser("Channel"),
            chooser("Simulated state"),
        )
        self.source.setMaximumWidth(220)
        self.source.addItem("Simulator", SIMULATOR)
        self.start_button = button("Start", self.toggle, primary=True)
        self.freeze = button(
            "Freeze", lambda: None, "Hold the pictures. Verdicts, alarms and recording go on."
        )
        self.record = button(
            "Record", self._toggle_recording, "Into the workspace's recordings folder, a minute to a file"
        )
        self.machine = button("Machine…", self._ask_machine, "Shaft speed and bearing")
        self.limit = QDoubleSpinBox(prefix="Alarm below ", maximum=1e9, decimals=1)
        self.limit.setSpecialValueText("No rate alarm")
        for toggle in (self.freeze, self.record):
            toggle.setCheckable(True)
        self.source.activated.connect(self._restart)
        self.channel.activated.connect(self._restart)
        self.state.activated.connect(self._switch_state)
        self.limit.editingFinished.connect(self._set_limit)
        choose = button(
            "File…",
            lambda: self.open_paths(
                file_dialogs.ask_files(self, "Replay a recording, or follow a log", several=False)
            ),
        )
        model = button(
            "Model…",
            lambda: self.open_paths(
                file_dialogs.ask_files(self, "Open a model", file_dialogs.MODELS, several=False)
            ),
        )
        example = button("Load example", self.load_example)
        left = (
            self.start_button,
            label("Source"),
            self.source,
            choose,
            self.state,
            self.channel,
            model,
            self.machine,
            self.limit,
        )
        return row(*left, STRETCH, example, self.freeze, self.record)

    def attach(self, model: Model) -> None:
        """Watch with this model. One that was trained on simulated data starts on the simulator at once."""
        if self.model is None or self.model.task != model.task:
            self.context = get_task(model.task).context()
            self.state.clear()
        self.model = model
        THEME.assign(model.classes, [name for name in model.classes if model.is_healthy(name)])
        if self.monitor or (model.simulated and self.source.currentData() == SIMULATOR):
            self.start()
        else:
            self._show_idle()

    def open_paths(self, paths: Sequence[Path]) -> None:
        def add(model: Model | None) -> None:
            if model:
                self.attach(model)
            else:
                self.source.addItem(paths[0].name, paths[0])
                self.source.setCurrentIndex(self.source.count() - 1)
                self.start()

        if paths:
            self.lane.run(lambda _: api.load_model(paths[0]) if is_model(paths[0]) else None, add, "Opening")

    def load_example(self) -> None:
        def train(progress: Progress) -> Model:
            return api.train(
                "bearing",
                example_folder(get_task("bearing"), progress.silent()) / "train.csv",
                validate=False,
                progress=progress,
            )

        self.source.setCurrentIndex(0)
        self.lane.run(train, self.attach, "Training on the simulated bearings")

    def toggle(self) -> None:
        self.shut_down() if self.monitor else self.start()

    def start(self) -> None:
        choice, channel, model = self.source.currentData(), max(0, self.channel.currentIndex()), self.model
        recording = self.record.isChecked()
        self.shut_down()
        self.messages.hide()

        def prepare(_: Progress) -> Monitor:
            options = import_choices(choice) if isinstance(choice, Path) else None
            source, context = open_source(choice, model, options, self.context)
            watch = Watch(
                model,
                min(channel, max(0, len(source.channels) - 1)),
                context,
                clips=default_store().folder / "clips",
            )
            watch.on_reading, watch.on_alarm, watch.options = (
                self._arrived.append,
                self._log,
                options or watch.options,
            )
            return Monitor(source, watch)

        self.lane.run(prepare, lambda monitor: self._run(monitor, recording), "Opening the source")

    def shut_down(self) -> None:
        self._timer.stop()
        if monitor := self.monitor:
            self.monitor = None
            monitor.stop()
            self._collect()
        self._show_idle()

    def _run(self, monitor: Monitor, recording: bool) -> None:
        self.monitor, source = monitor, monitor.source
        self._readings.clear()
        self.recent.verdicts.clear()
        self._set_limit()
        self.record.setChecked(recording and bool(source.sample_rate_hz))
        self._toggle_recording()
        self.channel.clear()
        self.channel.addItems([f"Channel {name}" for name in source.channels])
        self.channel.setCurrentIndex(monitor.watch.channel)
        self.state.clear()
        self.state.addItems(getattr(getattr(source, "generator", None), "states", ()))
        self._pictures.setCurrentIndex(int(not source.sample_rate_hz))
        self.displays.show_scope(
            Scope(monitor.ring, source.sample_rate_hz, monitor.watch.channel)
            if source.sample_rate_hz
            else None,
            source.sample_rate_hz or 2,
        )
        self._show_controls(source)
        monitor.start()
        self._timer.start()

    def _tick(self) -> None:
        monitor, self._ticks = self.monitor, self._ticks + 1
        assert monitor
        self.displays.advance(self.freeze.isChecked())
        if self._collect() or self._ticks % TEXT_EVERY == 0:
            self._show_verdict(monitor)
        if self._ticks % TEXT_EVERY == 4 and self.displays.scope:
            self.meters.show_levels(*self.displays.scope.levels())
            self.record.setChecked(monitor.recording)
        if monitor.wait(0):
            self.shut_down()
            self.strip.say("The source has ended.")
            if isinstance(monitor.error, InputError):
                self.show_error(monitor.error)
            elif monitor.error:
                raise monitor.error

    def _collect(self) -> bool:
        if self._alarmed:
            self._alarmed = False
            self.alarms.refresh()
        arrived = [self._arrived.popleft() for _ in range(len(self._arrived))]
        if arrived and self.model:
            self._readings.extendleft(arrived)
            if self.model.classes:
                self.recent.verdicts.extend(
                    (own.prediction, self.model.is_healthy(own.prediction)) for own in arrived
                )
                self.recent.update()
            if self._pictures.currentIndex() and not self.freeze.isChecked():
                names, rows = (
                    [*arrived[0].columns, "device"],
                    [[*own.columns.values(), own.asset] for own in self._readings],
                )
                self.rows.show_cells(
                    names[: None if arrived[0].asset else -1],
                    len(rows),
                    lambda line, place: rows[line][place],
                    (1,) * bool(self.model.classes),
                )
        return bool(arrived)

    def _show_verdict(self, monitor: Monitor) -> None:
        source, latest, model = monitor.source, monitor.latest, self.model
        facts = (
            source.name,
            "simulated" * source.simulated,
            f"{model.task} {model.description}" if model else "",
        )
        losses = (
            f"{monitor.skipped:,} skipped" * bool(monitor.skipped),
            f"samples dropped {source.overflows:,} times" * bool(source.overflows),
        )
        subject = "  ·  ".join(filter(None, (*losses, *facts)))
        if monitor.state != RUNNING:
            self.banner.show_text(
                _STATES.get(monitor.state, ""),
                "There is no current verdict. Reconnecting." * (monitor.state != "waiting"),
                subject,
            )
        elif model is None or latest is None:
            self.banner.show_text(
                "…" if model else "No model", "Listening." if model else "Open a model for verdicts.", subject
            )
        elif model.classes:
            # Of several devices in a log, the one in trouble is shown.
            newest = {own.asset: own for own in reversed(self._readings)}.values()
            shown = next((own for own in newest if not model.is_healthy(own.prediction)), latest)
            self.banner.show_verdict(
                shown.prediction,
                model.is_healthy(shown.prediction),
                shown.columns["confidence"] or 0,
                shown.asset,
                subject,
            )
        else:
            self.banner.show_text(
                rate_text(latest.prediction, latest.columns["lower"], latest.columns["upper"]),
                "With its 90% interval.",
                subject,
            )

    def _show_idle(self) -> None:
        model = (
            f"{self.model.task} {self.model.description}"
            if self.model
            else "No model: open one, or press Go live in a task's tab."
        )
        self.banner.show_text(
            "Stopped", "Choose a source and press Start, or drop a recording or a log here.", model
        )
        self._show_controls(None)

    def _show_controls(self, source: Source | None) -> None:
        self.start_button.setText("Stop" if source else "Start")
        self.state.setVisible(bool(source and self.state.count()))
        self.channel.setVisible(bool(source and len(source.channels) > 1))
        self.machine.setVisible(bool(type(self.context).model_fields))
        self.limit.setVisible(bool(self.model and not self.model.classes))
        self.recent.setVisible(bool(self.model and self.model.classes))
        self._levels.setVisible(bool(source and source.sample_rate_hz))
        self.record.setEnabled(source is None or bool(source.sample_rate_hz))

    def _show_standing(self) -> None:
        texts = [f"{alarm.text} ({alarm.time[11:19]})" for alarm in self.alarms.standing]
        self.standing.error(
            "ALARM: " + "; ".join(texts[:4]) if texts else "",
            ("Acknowledge", self.alarms.acknowledge),
            dismissable=False,
        )

    def _log(self, alarm: Alarm) -> None:
        default_store().log_alarm(alarm)
        self._alarmed = True

    def _list_devices(self, names: list[str]) -> None:
        for name in names:
            self.source.addItem(name, name)

    def _restart(self) -> None:
        if self.monitor:
            self.start()

    def _switch_state(self) -> None:
        if self.monitor and (generator := getattr(self.monitor.source, "generator", None)):
            generator.state = self.state.currentText()

    def _set_limit(self) -> None:
        if self.monitor and self.monitor.rule:
            self.monitor.rule.lowest_rate = self.limit.value() or None

    def _toggle_recording(self) -> None:
        folder = default_store().folder / "recordings" if self.record.isChecked() else None
        if self.monitor:
            self.monitor.record_to(folder)
            self.strip.say(f"Recording to {folder}" if folder else "")

    def _ask_machine(self) -> None:
        def apply(context: Settings) -> None:
            self.context = context
            self._restart()

        MachineDialog(self, "The machine", self.context, apply).open()

    def _open_clip(self, path: Path) -> None:
        if path.exists():
            self.signal_wanted.emit(path)
        else:
            self.messages.notice("The clip is not there yet: it is saved five seconds after its alarm.")


def _devices(_: Progress) -> list[str]:
    try:
        return input_devices()
    except InputError:
        return []
