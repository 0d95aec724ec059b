"""What is known of the machine in some recordings: its speed, its bearing, its sensor and so on."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QGridLayout, QLineEdit, QWidget

from engine import api
from engine.controllers import machines
from engine.controllers.machines import Profiles
from engine.core.settings import Declaration, Settings
from engine.errors import InputError
from engine.messages import Message, sentences
from navdiag_gui.jobs import LatestLane, SavingLane
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import (
    STRETCH,
    button,
    chooser,
    column,
    holding,
    label,
    row,
    scrolling,
    tooltip,
)
from navdiag_gui.widgets.dialog import Dialog
from navdiag_gui.widgets.settings_form import SettingsForm

SPEED, NUMBER = "rpm", "designation"
RADIO = ("channel_bandwidth_hz", "channel_centre_hz", "mask", "drive")
# In reading order, two to a row. The Tab key takes the same order.
GROUPS = {
    Message("Speed"): (SPEED, "pulses_per_turn"),
    Message("Bearing"): (NUMBER,),
    Message("Or the bearing's multiples"): ("bpfo", "bpfi", "bsf", "ftf"),
    Message("Or its geometry"): ("balls", "ball_diameter_mm", "pitch_diameter_mm", "contact_angle_deg"),
    Message("Sensor scale"): ("unit", "mv_per_g", "units_per_g"),
    Message("Size and support, for ISO 20816"): ("machine_group", "support"),
    Message("Gear"): ("teeth", "mesh_order"),
    Message("Transmitter"): RADIO,
}
OTHER = Message("Other")
GROUPS_IN_A_ROW = 2
GROUP_WIDTH = 380  # pixels
DESCRIPTION_LINES = 4


def is_machine(context: type[Settings]) -> bool:
    """Otherwise it is a transmitter's."""
    return SPEED in context.model_fields


def dialog_button_text(context: type[Settings]) -> str:
    return Message("Machine…") if is_machine(context) else Message("Radio…")


def dialog_button_tip(context: type[Settings]) -> str:
    if is_machine(context):
        return Message("Shaft speed, bearing and sensor")
    return Message("Channel bandwidth, spectrum mask and drive")


class _Catalogue(QObject):
    changed = Signal()  # by an import, in whichever tab's dialog


CATALOGUE = _Catalogue()


class MachineForm(SettingsForm[Settings]):
    """The settings in groups. Under the bearing's number is what the catalogue knows of it."""

    unchosen = Message("not given")

    def _hint_text(self, detected: str) -> str:
        return Message("as the file states ({value})", value=detected)

    def _arrange(self, declarations: Sequence[Declaration]) -> None:
        self.setObjectName("form")
        self.description = label(style="muted", wrap=True)
        self.description.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.description.setFixedHeight(DESCRIPTION_LINES * self.fontMetrics().lineSpacing() + 2)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(20)
        remaining = {declaration.name: declaration for declaration in declarations}
        groups = {
            title: [remaining.pop(name) for name in names if name in remaining]
            for title, names in GROUPS.items()
        }
        groups[OTHER] = list(remaining.values())
        for place, title in enumerate(title for title in groups if groups[title]):
            rows = self._rows_for(groups[title])
            if groups[title][0].name == NUMBER:
                rows.addRow(self.description)
            line, side = divmod(place, GROUPS_IN_A_ROW)
            grid.addLayout(column(label(title, "heading"), rows, STRETCH), line, side)
            grid.setColumnMinimumWidth(side, GROUP_WIDTH)
            grid.setColumnStretch(side, 1)


class MachineDialog(Dialog):
    """A task's context, which can be saved and recalled as a named profile."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        machine: Settings,
        done: Callable[[Settings], None],
        stated: Settings | None = None,
    ) -> None:
        """`stated` is what the file itself says of the machine."""
        super().__init__(parent, title)
        self._machine, self._done = machine, done
        self.form = MachineForm(machine)
        stated = stated or type(machine)()
        self.form.show_hints(stated)
        self._workspace = SavingLane(self)
        self._workspace.failed.connect(lambda error: self.messages.error(error.message))
        self.profile = chooser(Message("Profile"))
        self.profile.setEditable(True)
        self.profile.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.profile.textActivated.connect(self._recall)
        self._profiles: Profiles = {}
        self._workspace.run_to_end(lambda _: api.profiles(), self._offer_profiles)
        save = button(
            Message("Save profile"), self._save, Message("Keep these values under the name typed here")
        )
        tools = row(label(Message("Profile")), self.profile, save, grow=self.profile)
        if isinstance(number := self.form.fields.get(NUMBER), QLineEdit):
            self._complete_numbers(number)
            import_tip = Message("Add the bearings in a CSV file of your own to the catalogue")
            tools.addWidget(button(Message("Import bearings…"), self._import_bearings, import_tip))
        hint: str = Message(
            "Give what you know. A value in grey is what the file states, and holds unless you type another."
        )
        area = scrolling(column(self.form, STRETCH))
        profiles = holding(tools)
        if not is_machine(type(machine)):
            hint = sentences(*(each.help for each in machine.declarations() if each.name == "mask"))
            profiles.hide()
        self.set_body(column(label(hint, "muted", wrap=True), area, profiles, grow=area))
        self.fit_around(area)
        knows_speed = SPEED in machine.given() | stated.given()
        self.form.fields.get(
            NUMBER if knows_speed else SPEED, next(iter(self.form.fields.values()))
        ).setFocus()

    def apply(self) -> None:
        self._done(self.form.value())

    # The catalogue

    def _complete_numbers(self, number: QLineEdit) -> None:
        self._number, self._numbers = number, QStringListModel(self)
        completer = QCompleter(self._numbers, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        number.setCompleter(completer)
        self._look_ups = LatestLane(self)
        number.textChanged.connect(self._describe_bearing)
        self._read_catalogue()

    def _read_catalogue(self) -> None:
        self._workspace.run_to_end(lambda _: machines.bearing_names(), self._numbers.setStringList)
        self._describe_bearing()

    def _describe_bearing(self) -> None:
        def show(text: str) -> None:
            self.form.description.setText(text)
            self.form.description.setToolTip(tooltip(text))

        number = self._number.text()
        self._look_ups.request(lambda _: machines.bearing_description(number), show)

    def _import_bearings(self) -> None:
        def confirm(count: int) -> None:
            CATALOGUE.changed.emit()
            self._read_catalogue()
            self.messages.notice(
                Message.counted("Imported {count:,} bearing.", "Imported {count:,} bearings.", count)
            )

        if paths := file_dialogs.ask_files(self, Message("Import bearings"), several=False):
            self._workspace.run_to_end(lambda _: api.import_bearings(paths[0]), confirm)

    # Profiles

    def _offer_profiles(self, profiles: Profiles) -> None:
        typed, self._profiles = self.profile.currentText(), profiles
        self.profile.clear()
        self.profile.addItems(list(profiles))
        self.profile.setCurrentIndex(-1)
        self.profile.setEditText(typed)

    def _recall(self, name: str) -> None:
        if name in self._profiles:
            try:
                self.form.show_values(self._machine.parse(self._profiles[name]))
            except InputError as error:
                self.messages.error(error.message)

    def _save(self) -> None:
        name = self.profile.currentText().strip()
        try:
            if not name:
                raise InputError(Message("Type a name for the profile first."))
            machine = self.form.value()
        except InputError as error:
            self.messages.error(error.message)
            return

        def confirm(profiles: Profiles) -> None:
            self._offer_profiles(profiles)
            self.messages.notice(Message("Saved the profile '{name}'.", name=name))

        self._workspace.run_to_end(lambda _: machines.save_profile(name, machine), confirm)
