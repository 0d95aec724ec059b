"""The part of the watch's dialog that says where its data comes from."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from engine.controllers.watch_form import SourceEntries, usual_inputs, usual_rate_hz
from engine.data.options import ImportOptions
from engine.live.devices import InputDevice
from engine.messages import Message
from engine.model.task import Task, TaskKind
from engine.watches.device_inputs import MOST_INPUTS
from engine.watches.plans import AssetWatch, SourceKind
from engine.workspace.assets.asset import Asset
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import button, chooser, holding, label, row

KIND_TITLES = {
    SourceKind.DEVICE: Message("A sound card, interface or hydrophone"),
    SourceKind.FOLDER: Message("A folder in which files arrive"),
    SourceKind.LOG: Message("A log that is being written"),
    SourceKind.SIMULATOR: Message("The simulator"),
}
FOR_SIGNALS = (SourceKind.DEVICE, SourceKind.FOLDER, SourceKind.SIMULATOR)
FOR_TABLES = (SourceKind.LOG, SourceKind.FOLDER)


class SourceFields(QWidget):
    changed, search_wanted = Signal(), Signal()

    def __init__(self, watch: AssetWatch | None, path: Path | None) -> None:
        """It begins with the source of the `watch`, or else with the folder at `path`."""
        super().__init__()
        self._plan = plan = watch.plan if watch else None
        self._devices: Mapping[str, InputDevice] = {}
        self._shown_for: tuple[Task, Asset | None] | None = None
        self._wanted_kind = plan.kind if plan else SourceKind.FOLDER if path else None
        self.kinds, self.device, self.rate = (
            chooser(name) for name in (Message("Source"), Message("Device"), Message("Sample rate"))
        )
        self.device.setSizeAdjustPolicy(self.device.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.path, self.inputs = QLineEdit(str((plan.path if plan else path) or "")), QLineEdit()
        tip = Message(
            "Such as 1-4, 7. Each input is a point of the asset. For I and Q as one point, write 1+2."
        )
        self.inputs.setToolTip(str(tip))
        self.files_rate = QLineEdit(placeholderText=str(Message("as the files state")))
        self.tachometer = QSpinBox(maximum=MOST_INPUTS)
        self.tachometer.setSpecialValueText(str(Message("none")))
        self.tachometer.setValue(plan.tachometer or 0 if plan else 0)
        self._hint = label(Message("Looking for devices…"), "muted", wrap=True)
        again = button(Message("Look again"), self.search_wanted.emit, Message("No watch is disturbed by it"))
        self._path_row = holding(row(self.path, button(Message("Choose…"), self._ask_path), grow=self.path))
        self._device_row = holding(row(self.device, again, grow=self.device))
        self._path_title, self._own_folders = label(), ""
        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(str(Message("Source")), self.kinds)
        form.addRow(self._path_title, self._path_row)
        form.addRow(str(Message("Sample rate (Hz)")), self.files_rate)
        form.addRow(str(Message("Device")), self._device_row)
        form.addRow("", self._hint)
        form.addRow(str(Message("Sample rate")), self.rate)
        form.addRow(str(Message("Inputs")), self.inputs)
        form.addRow(str(Message("Tachometer's input")), self.tachometer)
        self.kinds.activated.connect(self._choose_kind)
        self.device.activated.connect(self._show_device)

    @property
    def kind(self) -> SourceKind:
        return SourceKind(self.kinds.currentData())

    def show_for(self, task: Task, asset: Asset | None) -> None:
        """Offer the sources that suit the task. `asset` is None for a new one."""
        if self._shown_for == (task, asset):
            return
        self._shown_for, kinds = (
            (task, asset),
            FOR_SIGNALS if task.kind is TaskKind.RECORDINGS else FOR_TABLES,
        )
        has_folders = bool(asset and (asset.folders or asset.shared_folders or asset.manifests))
        wanted = self._wanted_kind or (SourceKind.FOLDER if has_folders and kinds is FOR_SIGNALS else None)
        self.kinds.clear()
        for kind in kinds:
            self.kinds.addItem(str(KIND_TITLES[kind]), kind.value)
        self.kinds.setCurrentIndex(kinds.index(wanted) if wanted in kinds else 0)
        self._own_folders = Message("The asset's own folders") if has_folders else ""
        self._show_device()

    def show_devices(self, devices: Mapping[str, InputDevice], problem: str) -> None:
        """That of the watch stays on offer while it is unplugged."""
        self._devices, chosen = (
            devices,
            self.device.currentText() or (self._plan.device if self._plan else ""),
        )
        self.device.clear()
        self.device.addItems(
            list(dict.fromkeys([*devices, *filter(None, [self._plan.device if self._plan else ""])]))
        )
        self.device.setCurrentText(chosen)
        self._hint.setText(problem or ("" if devices else Message("No input is plugged in.")))
        self._show_device()

    def value(self) -> SourceEntries:
        """Raises `InputError` for a rate that is no number."""
        inputs, rate_hz = self.inputs.text().strip(), self.rate.currentData()
        if self.kind is not SourceKind.DEVICE:
            typed = self.files_rate.text().strip() if not self.files_rate.isHidden() else ""
            rate_hz = ImportOptions.parse({"sample_rate_hz": typed or None}).sample_rate_hz
        return SourceEntries(
            self.kind,
            self.path.text().strip(),
            self.device.currentText(),
            rate_hz,
            inputs,
            self.tachometer.value(),
        )

    def _choose_kind(self) -> None:
        self._wanted_kind = self.kind
        self._show_rows()

    def _show_device(self) -> None:
        assert self._shown_for
        (_, asset), device, plan = (
            self._shown_for,
            self._devices.get(self.device.currentText()),
            self._plan,
        )
        stored_hz = plan.sample_rate_hz if plan and plan.device == self.device.currentText() else None
        self.rate.clear()
        for rate_hz in sorted({*(device.rates_hz if device else ()), *filter(None, [stored_hz])}):
            self.rate.addItem(str(Message("{rate:,g} Hz", rate=rate_hz)), rate_hz)
        self.rate.setCurrentIndex(max(0, self.rate.findData(stored_hz or (device and usual_rate_hz(device)))))
        self.inputs.setPlaceholderText(usual_inputs(asset, device))
        self._show_rows()

    def _show_rows(self) -> None:
        assert self._shown_for
        form, kind, has_shaft = self._form, self.kind, self._shown_for[0].has_shaft
        for field in (self._device_row, self.rate, self.inputs):
            form.setRowVisible(field, kind is SourceKind.DEVICE)
        form.setRowVisible(self._hint, kind is SourceKind.DEVICE and bool(self._hint.text()))
        form.setRowVisible(self.tachometer, kind is SourceKind.DEVICE and has_shaft)
        form.setRowVisible(self._path_row, kind in FOR_TABLES)
        task, asset = self._shown_for
        form.setRowVisible(
            self.files_rate, kind is SourceKind.FOLDER and task.kind is TaskKind.RECORDINGS and not asset
        )
        self._path_title.setText(Message("Folder") if kind is SourceKind.FOLDER else Message("File"))
        self.path.setPlaceholderText(str(self._own_folders) if kind is SourceKind.FOLDER else "")
        self.changed.emit()

    def _ask_path(self) -> None:
        if self.kind is SourceKind.FOLDER:
            chosen = file_dialogs.ask_folder(self, Message("The folder to watch"))
        else:
            chosen = file_dialogs.ask_files(self, Message("The log to watch"), several=False)
        if chosen:
            self.path.setText(str(chosen[0]))
