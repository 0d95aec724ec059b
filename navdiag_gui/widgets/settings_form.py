"""A form made from a `Settings` class."""

from collections.abc import Collection, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from engine.core.formatting import with_unit
from engine.core.settings import Declaration, Settings
from engine.messages import Message
from navdiag_gui.widgets.basics import label, tooltip

S = TypeVar("S", bound=Settings)
# What each choice of a setting is called. Its key is what `--set` takes and a model stores, in every language.
CHOICE_NAMES: dict[object, Message] = {
    True: Message("yes"),
    False: Message("no"),
    "yes": Message("yes"),
    "no": Message("no"),
    "recording": Message("recording"),
    "table": Message("table"),
    "comma": Message("comma"),
    "semicolon": Message("semicolon"),
    "tab": Message("tab"),
    "bar": Message("bar"),
    "space": Message("space"),
    "point": Message("point"),
    "day-first": Message("day-first"),
    "month-first": Message("month-first"),
    "dynamic": Message("dynamic"),
    "swarm": Message("swarm"),
    "cosine": Message("cosine"),
    "dice": Message("dice"),
    "euclidean": Message("euclidean"),
    "manhattan": Message("manhattan"),
    "decibels": Message("decibels"),
    "linear": Message("linear"),
    "real": Message("a real tone"),
    "iq_tone": Message("I/Q, a tone"),
    "iq_qpsk": Message("I/Q, QPSK"),
    "logarithmic": Message("logarithmic"),
    "recorded": Message("as recorded"),
    "µPa": Message("µPa (dB re 1 µPa)"),
    "density": Message("density (PSD)"),
    "rms": Message("RMS"),
    "peak": Message("peak"),
    "orders": Message("orders"),
    "hann": Message("Hann"),
    "hamming": Message("Hamming"),
    "blackman-harris": Message("Blackman-Harris"),
    "flat-top": Message("flat top"),
    "rectangular": Message("rectangular"),
    "mean": Message("mean"),
    "peak-hold": Message("mean and peak hold"),
    "none": Message("none"),
    "large": Message("large (group 1)"),
    "medium": Message("medium (group 2)"),
    "rigid": Message("rigid"),
    "flexible": Message("flexible"),
}


class SettingsForm(QWidget, Generic[S]):
    """An empty field means the default, which shows through as a hint."""

    edited = Signal()
    unchosen: str = Message("automatic")  # the choice that leaves a setting open

    def __init__(self, settings: S, without: Collection[str] = ()) -> None:
        """Starts from the values of `settings`. Those named in `without` get no field, and keep their values."""
        super().__init__()
        self._settings = settings
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        self._layouts: dict[str, QFormLayout] = {}  # the one that holds each field
        self._arrange([each for each in settings.declarations() if each.name not in without])
        self.show_values(settings)

    def show_values(self, settings: Settings) -> None:
        values, given = dict(settings), settings.given()
        for name, field in self.fields.items():
            if isinstance(field, QComboBox):
                choices = [field.itemData(index) for index in range(field.count())]
                field.setCurrentIndex(choices.index(values[name]) if values[name] in choices else 0)
            else:
                field.setText(_value_text(given.get(name)))

    def show_hints(self, detected: Settings) -> None:
        """Let empty fields show what was `detected`, such as in a file, in place of their defaults."""
        values = dict(detected)
        for name, field in self.fields.items():
            if isinstance(field, QLineEdit):
                field.setPlaceholderText(_value_text(values[name]))
            elif field.itemData(0) is None:
                text = choice_name(values[name])
                field.setItemText(0, str(self._hint_text(text) if text else self.unchosen))

    def set_shown(self, name: str, shown: bool) -> None:
        """Show or hide the row of the setting `name`. A hidden field keeps its value."""
        self._layouts[name].setRowVisible(self.fields[name], shown)

    def focus_first_field(self) -> None:
        next(iter(self.fields.values())).setFocus()

    def value(self) -> S:
        """Raises `InputError`, which names the field, if an entry is not allowed."""
        values = {
            name: field.currentData() if isinstance(field, QComboBox) else field.text().strip() or None
            for name, field in self.fields.items()
        }
        return self._settings.changed(**values)

    def _hint_text(self, detected: str) -> str:
        return Message("automatic ({value})", value=detected)

    def _arrange(self, declarations: Sequence[Declaration]) -> None:
        self.setLayout(self._rows_for(declarations))

    def _rows_for(self, declarations: Sequence[Declaration]) -> QFormLayout:
        layout = QFormLayout()
        layout.setContentsMargins(0, 0, 4, 0)
        layout.setVerticalSpacing(4)
        for declaration in declarations:
            self._add_row(layout, declaration)
        return layout

    def _add_row(self, layout: QFormLayout, declaration: Declaration) -> None:
        field = self._choice_field(declaration) if declaration.choices else self._text_field(declaration)
        field.setAccessibleName(str(declaration.title))
        title = label(with_unit(declaration.title, declaration.unit))
        for widget in (title, field):
            widget.setToolTip(tooltip(declaration.help))
        layout.addRow(title, field)
        self.fields[declaration.name], self._layouts[declaration.name] = field, layout

    def _text_field(self, declaration: Declaration) -> QLineEdit:
        line = QLineEdit(placeholderText=_value_text(declaration.default))
        line.editingFinished.connect(self.edited)
        return line

    def _choice_field(self, declaration: Declaration) -> QComboBox:
        box = QComboBox()
        if declaration.default is None:
            box.addItem(str(self.unchosen), None)
        for choice in declaration.choices:
            box.addItem(str(choice_name(choice)), choice)
        box.activated.connect(self.edited)
        return box


def choice_name(choice: object) -> str:
    if isinstance(choice, bool | str) and choice in CHOICE_NAMES:
        return CHOICE_NAMES[choice]
    return _value_text(choice)


def _value_text(value: object) -> str:
    """A value as it is typed, which is the same in every language."""
    if value is None:
        return ""
    return f"{value:.10g}" if isinstance(value, float) else str(value)
