"""The row of controls at the top of the Live tab."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from engine.live.opening import BuiltIn
from engine.live.sources import SignalSource, Source
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.tasks.registry import TITLES, get_task
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, button, chooser, label, row
from navdiag_gui.widgets.machine_dialog import dialog_button_text, dialog_button_tip

WIDEST_SOURCE = 220  # pixels, so that a long name does not push the buttons out of the window
HIGHEST_LIMIT = 1e9


class Controls(QWidget):
    start_pressed, machine_wanted, example_wanted, recording_toggled = Signal(), Signal(), Signal(), Signal()
    files_chosen = Signal(list)
    task_chosen = Signal(str)  # its name, to be watched with no model

    def __init__(self) -> None:
        super().__init__()
        self.task = chooser(Message("Task"))
        self.task.setToolTip(str(Message("What the signal is. Choosing one puts the model away.")))
        for name in TITLES:
            if get_task(name).kind is TaskKind.RECORDINGS:
                self.task.addItem(str(TITLES[name]), name)
        self._task_count = self.task.count()  # an entry after these stands for the model
        self.task.activated.connect(self._choose_task)
        self.source = chooser(Message("Source"))
        self.source.setMaximumWidth(WIDEST_SOURCE)
        self.source.addItem(str(Message("Simulator")), BuiltIn.SIMULATOR)
        self.source.addItem(str(Message("Look for devices…")), None)  # stays last
        self.channel = chooser(Message("Channel"))
        self.state = chooser(Message("Simulated state"))
        self.state.setToolTip(str(Message("Switch a fault on in the simulator")))
        self.limit = QDoubleSpinBox(prefix=str(Message("Alarm below ")), maximum=HIGHEST_LIMIT, decimals=1)
        self.limit.setSpecialValueText(str(Message("No rate alarm")))
        self.limit.setKeyboardTracking(False)  # a half-typed limit must not raise an alarm
        self._start = button(Message("Start"), self.start_pressed.emit, primary=True)
        self._machine = button(
            Message("Machine…"), self.machine_wanted.emit, Message("Shaft speed and bearing")
        )
        self.freeze = button(
            Message("Freeze"),
            lambda: None,
            Message("Hold the pictures. Verdicts, alarms and recording go on."),
        )
        self.record = button(
            Message("Record"),
            self.recording_toggled.emit,
            Message("Into the workspace's recordings folder, a minute to a file"),
        )
        for toggle in (self.freeze, self.record):
            toggle.setCheckable(True)
        file = button(
            Message("File…"),
            lambda: self._ask(Message("Replay a recording, or follow a log"), file_dialogs.ANY_FILE),
        )
        model = button(Message("Model…"), lambda: self._ask(Message("Open a model"), file_dialogs.MODELS))
        source = label(Message("Source")), self.source, file, self.state, self.channel
        right = button(Message("Load example"), self.example_wanted.emit), self.freeze, self.record
        self.setLayout(
            row(self._start, *source, self.task, model, self._machine, self.limit, STRETCH, *right)
        )

    def add_devices(self, names: list[str]) -> None:
        for name in names:
            if self.source.findData(name) < 0:
                self.source.insertItem(self.source.count() - 1, name, name)

    def show_source(self, choice: Path | str | BuiltIn) -> None:
        self.source.setCurrentIndex(
            [self.source.itemData(at) for at in range(self.source.count())].index(choice)
        )

    def choose_file(self, path: Path) -> None:
        self.source.insertItem(place := self.source.count() - 1, path.name, path)
        self.source.setCurrentIndex(place)

    def show_running(
        self, source: Source | None, task: Task, model: Model | None, channel: int | None = None
    ) -> None:
        """Only the controls that mean something for this source, which is None when stopped."""
        self._show_task(task, model)
        channels = source.names if isinstance(source, SignalSource) else ()
        self._start.setText(str(Message("Stop") if source else Message("Start")))
        self.state.clear()
        if source and source.generator:
            self.state.addItems(source.generator.states)
        if source:  # the choice of channel outlasts a stop
            self._list_channels(channels, channel)
        self.state.setVisible(self.state.count() > 0)
        self.channel.setVisible(len(channels) > 1)
        self._machine.setText(dialog_button_text(task.context))
        self._machine.setToolTip(dialog_button_tip(task.context))
        self._machine.setVisible(bool(task.context.model_fields))
        self.limit.setVisible(task.kind is TaskKind.FORECAST)
        self.record.setEnabled(source is None or isinstance(source, SignalSource))
        self.record.setChecked(self.record.isChecked() and self.record.isEnabled())

    def _show_task(self, task: Task, model: Model | None) -> None:
        self.task.removeItem(self._task_count)
        if model:
            self.task.addItem(str(Message("{task}, with a model", task=TITLES[task.name])))
        self.task.setCurrentIndex(self._task_count if model else self.task.findData(task.name))

    def _choose_task(self) -> None:
        if name := self.task.currentData():
            self.task_chosen.emit(name)

    def _list_channels(self, names: tuple[str, ...], chosen: int | None) -> None:
        self.channel.clear()
        self.channel.addItem(str(Message("All channels")), None)
        for position, name in enumerate(names):
            self.channel.addItem(str(Message("Channel {name}", name=name)), position)
        self.channel.setCurrentIndex(0 if chosen is None else chosen + 1)

    def _ask(self, title: str, kinds: str) -> None:
        self.files_chosen.emit(file_dialogs.ask_files(self, title, kinds, several=False))
