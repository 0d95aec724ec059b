"""The two things most often known of a machine, to type at once, and a button for all the rest."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.core.formatting import cell_text
from engine.core.settings import Settings
from engine.errors import InputError
from engine.messages import Message, clauses
from navdiag_gui.widgets.basics import button, column, label, row
from navdiag_gui.widgets.machine_dialog import NUMBER, RADIO, SPEED, MachineDialog
from navdiag_gui.widgets.settings_form import SettingsForm

AT_HAND = (SPEED, NUMBER, *RADIO)


class MachineFields(QWidget):
    failed = Signal(object)  # the text of an error
    shown = Signal()  # another form

    def __init__(self, machine: Settings) -> None:
        super().__init__()
        self._rest = label(style="muted", wrap=True)
        self._more = button(
            Message("Machine…"), self._ask, Message("The bearing's geometry, the sensor's scale and more")
        )
        self._column = column(row(self._rest, self._more, grow=self._rest))
        self.setLayout(self._column)
        self.form: SettingsForm[Settings] | None = None
        self.show_machine(machine)

    def show_machine(self, machine: Settings) -> None:
        if self.form:
            self.form.hide()
            self.form.deleteLater()
        others = [each for each in machine.declarations() if each.name not in AT_HAND]
        self._more.setVisible(bool(others))
        self._kind = type(machine)
        self.form = SettingsForm(machine, [each.name for each in others])
        self._column.insertWidget(0, self.form)
        self.shown.emit()
        given = machine.given()
        values = [
            Message("{name}: {value}", name=each.title, value=cell_text(given[each.name]))
            for each in others
            if each.name in given
        ]
        self._rest.setText(
            Message("Also known: {values}.", values=clauses(*values))
            if values
            else Message("Give what you know. It can be added later.")
        )

    def shows(self, kind: type[Settings]) -> bool:
        return self._kind is kind

    def value(self) -> Settings:
        """Raises `InputError` if an entry is not allowed."""
        assert self.form
        return self.form.value()

    def _ask(self) -> None:
        try:
            MachineDialog(self, Message("The machine"), self.value(), self.show_machine).open()
        except InputError as error:
            self.failed.emit(error.message)
