"""Setting up a watch, or changing one: its asset, its source, and how it alarms."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from engine.controllers.watch_form import Offers, WatchEntries, offers_for, save
from engine.errors import InputError
from engine.messages import Message
from engine.tasks.registry import TITLES, get_task
from engine.watches.plans import AssetWatch, SourceKind, WatchSettings
from engine.workspace.assets.asset import Asset
from navdiag_gui.jobs import Lane
from navdiag_gui.tabs.live.source_fields import SourceFields
from navdiag_gui.tabs.overview.machine_fields import MachineFields
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    chooser,
    column,
    holding,
    label,
    row,
    scrolling,
)
from navdiag_gui.widgets.dialog import Dialog
from navdiag_gui.widgets.settings_form import SettingsForm

WIDTH = 600  # pixels


class WatchDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        watch: AssetWatch | None,
        done: Callable[[AssetWatch], None],
        path: Path | None = None,
    ) -> None:
        """With no `watch` it adds one, perhaps on a `path`. `done` is given the watch once it is stored."""
        title = Message("The watch on {asset}", asset=watch.asset.name) if watch else Message("Add a watch")
        super().__init__(parent, title, Message("Save") if watch else Message("Start watching"))
        self._watch, self._done, self._offers = watch, done, Offers()
        self._model_path: Path | None = None
        self._lane, self._saving = Lane(self), Lane(self)
        for lane in (self._lane, self._saving):
            lane.failed.connect(lambda error: self.messages.error(error.message))
        self._saving.busy_changed.connect(self.ok_button.setDisabled)
        self.source = SourceFields(watch, path)
        self.source.search_wanted.connect(self._look)
        self.settings = SettingsForm(watch.plan.settings if watch else WatchSettings())
        self._area = scrolling(
            column(
                self._asset_form(),
                self.source,
                self._model_form(),
                self.machine,
                label(Message("Alarms and history"), "heading"),
                self.settings,
                STRETCH,
            )
        )
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.set_body(column(self._area))
        self.source.changed.connect(self._show_what_applies)
        self._asset_changed()
        self.align_forms()
        self.setMinimumWidth(WIDTH)
        self.asset.setFocus()
        self._look()

    def submit(self) -> None:
        """Saving looks at the disk and the devices, so the dialog stays until that has been done."""
        try:
            entries = self._entries()
        except InputError as error:
            self.messages.error(error.message)
        else:
            self._saving.run(lambda _: save(entries), self._saved)

    @property
    def _known_asset(self) -> Asset | None:
        return self._watch.asset if self._watch else self._offers.asset_named(self.asset.currentText())

    def _asset_form(self) -> QFormLayout:
        self.asset, self.task = QComboBox(editable=True), chooser(Message("Task"))
        self.asset.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.asset.setLineEdit(QLineEdit(placeholderText=str(Message("Choose one, or type a new name"))))
        self.asset.setCompleter(None)  # type: ignore[arg-type]  # or "Pump 1" could never be typed beside "Pump 12"
        if self._watch:
            self.asset.setEditText(self._watch.asset.name)
            self.asset.setEnabled(False)
        for name, title in TITLES.items():
            self.task.addItem(str(title), name)
        self.asset.editTextChanged.connect(self._asset_changed)
        self.task.activated.connect(self._asset_changed)
        form = QFormLayout()
        form.addRow(str(Message("Asset")), self.asset)
        form.addRow(str(Message("Task")), self.task)
        return form

    def _model_form(self) -> QFormLayout:
        self.machine = MachineFields(get_task("bearing").context())
        self.machine.failed.connect(self.messages.error)
        self.machine.shown.connect(self.align_forms)
        self._model_text = ElidedLabel(style="muted")
        self._model_row = holding(
            row(self._model_text, button(Message("Model…"), self._ask_model), grow=self._model_text)
        )
        self._form = QFormLayout()
        self._form.addRow(str(Message("Model")), self._model_row)
        return self._form

    def _look(self) -> None:
        self._lane.run(lambda _: offers_for(), self._show_offers)

    def _show_offers(self, offers: Offers) -> None:
        self._offers, typed = offers, self.asset.currentText()
        self.asset.blockSignals(True)
        self.asset.clear()
        self.asset.addItems([asset.name for asset in offers.unwatched])
        self.asset.setCurrentIndex(-1)
        self.asset.setEditText(typed)
        self.asset.blockSignals(False)
        self.source.show_devices(offers.devices, offers.device_problem)
        self._asset_changed()

    def _asset_changed(self) -> None:
        asset = self._known_asset
        if asset:
            self.task.setCurrentIndex(self.task.findData(asset.task))
        self.task.setEnabled(asset is None)
        self.source.show_for(get_task(self.task.currentData()), asset)
        self._show_what_applies()

    def _show_what_applies(self) -> None:
        """An asset that is there already has its machine and its model, point by point."""
        task, is_new, kind = get_task(self.task.currentData()), self._known_asset is None, self.source.kind
        if task.context.model_fields and not self.machine.shows(task.context):
            self.machine.show_machine(task.context())
        self.machine.setVisible(
            is_new and bool(task.context.model_fields) and kind is not SourceKind.SIMULATOR
        )
        self._form.setRowVisible(self._model_row, is_new)
        if self._model_path:
            self._model_text.setText(self._model_path.name)
        elif task.name in self._offers.tasks_with_a_model:
            self._model_text.setText(Message("The one in the task's tab"))
        else:
            self._model_text.setText(Message("None: it goes by its measurements and limits"))
        is_signal = kind in (SourceKind.DEVICE, SourceKind.SIMULATOR)
        self.settings.set_shown("record", is_signal)
        self.settings.set_shown("reading_every_min", kind is not SourceKind.FOLDER)
        self.settings.set_shown("alarm_when_stopped", task.has_shaft)
        self.fit_around(self._area)

    def _ask_model(self) -> None:
        chosen = file_dialogs.ask_files(self, Message("Open a model"), file_dialogs.MODELS, several=False)
        self._model_path = next(iter(chosen), self._model_path)
        self._show_what_applies()

    def _entries(self) -> WatchEntries:
        return WatchEntries(
            self.asset.currentText(),
            self.task.currentData(),
            self._known_asset is None,
            self.machine.value().given() if not self.machine.isHidden() else {},
            self._model_path,
            self.source.value(),
            self.settings.value(),
        )

    def _saved(self, watch: AssetWatch) -> None:
        self._done(watch)
        self.accept()
