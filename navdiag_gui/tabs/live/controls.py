"""The row of controls at the top of the Live tab."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from engine.live.opening import SIMULATOR
from engine.live.sources import Source
from engine.model.model import Model
from engine.tasks.registry import get_task
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, button, chooser, label, row


class Controls(QWidget):
    start_pressed, machine_wanted, example_wanted, recording_toggled = Signal(), Signal(), Signal(), Signal()
    files_chosen = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.source = chooser("Source")
        self.channel = chooser("Channel")
        self.state = chooser("Simulated state")
        self.source.setMaximumWidth(220)
        self.source.addItem("Simulator", SIMULATOR)
        self.source.addItem("Look for devices…", None)
        self.state.setToolTip("Switch a fault on in the simulator")
        self._start = button("Start", self.start_pressed.emit, primary=True)
        self._machine = button("Machine…", self.machine_wanted.emit, "Shaft speed and bearing")
        self.limit = QDoubleSpinBox(prefix="Alarm below ", maximum=1e9, decimals=1)
        self.limit.setSpecialValueText("No rate alarm")
        self.freeze = button(
            "Freeze", lambda: None, "Hold the pictures. Verdicts, alarms and recording go on."
        )
        self.record = button(
            "Record",
            self.recording_toggled.emit,
            "Into the workspace's recordings folder, a minute to a file",
        )
        for toggle in (self.freeze, self.record):
            toggle.setCheckable(True)
        file = button(
            "File…", lambda: self._ask("Replay a recording, or follow a log", file_dialogs.ANY_FILE)
        )
        model = button("Model…", lambda: self._ask("Open a model", file_dialogs.MODELS))
        source = label("Source"), self.source, file, self.state, self.channel
        right = button("Load example", self.example_wanted.emit), self.freeze, self.record
        self.setLayout(row(self._start, *source, model, self._machine, self.limit, STRETCH, *right))

    def add_devices(self, names: list[str]) -> None:
        for name in names:
            if self.source.findData(name) < 0:
                self.source.insertItem(self.source.count() - 1, name, name)

    def choose_file(self, path: Path) -> None:
        self.source.insertItem(place := self.source.count() - 1, path.name, path)
        self.source.setCurrentIndex(place)

    def show_running(self, source: Source | None, model: Model | None, channel: int | None = None) -> None:
        """Only the controls that mean something for this source, which is None when stopped."""
        self._start.setText("Stop" if source else "Start")
        self.state.clear()
        if source:
            self.state.addItems(source.generator.states if source.generator else ())
            self.channel.clear()
            self.channel.addItem("All channels", None)
            for position, name in enumerate(source.channels):
                self.channel.addItem(f"Channel {name}", position)
            self.channel.setCurrentIndex(0 if channel is None else channel + 1)
        self.state.setVisible(self.state.count() > 0)
        self.channel.setVisible(bool(source and len(source.channels) > 1))
        self._machine.setVisible(bool(model and get_task(model.task).context.model_fields))
        self.limit.setVisible(bool(model and not model.classes))
        self.record.setEnabled(source is None or bool(source.sample_rate_hz))
        self.record.setChecked(self.record.isChecked() and self.record.isEnabled())

    def _ask(self, title: str, kinds: str) -> None:
        self.files_chosen.emit(file_dialogs.ask_files(self, title, kinds, several=False))
