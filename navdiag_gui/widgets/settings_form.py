"""A form made from a `Settings` class."""

from collections.abc import Collection
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from engine.core.settings import Declaration, Settings
from navdiag_gui.widgets.basics import label, tooltip

S = TypeVar("S", bound=Settings)
_WORDS = {True: "yes", False: "no"}


class SettingsForm(QWidget, Generic[S]):
    """An empty field means the default, which shows through as a hint."""

    edited = Signal()

    def __init__(self, settings: S, without: Collection[str] = ()) -> None:
        super().__init__()
        self._settings = settings
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        self._layout = QFormLayout(self)
        self._layout.setContentsMargins(0, 0, 4, 0)
        self._layout.setVerticalSpacing(4)
        for entry in settings.declarations():
            if entry.name not in without:
                field = self.fields[entry.name] = self._field(entry)
                name = label(f"{entry.title} ({entry.unit})" if entry.unit else entry.title)
                field.setAccessibleName(entry.title)
                for widget in (name, field):
                    widget.setToolTip(tooltip(entry.help))
                self._layout.addRow(name, field)
        self.show_values(settings)

    def _field(self, entry: Declaration) -> QLineEdit | QComboBox:
        if not entry.choices:
            line = QLineEdit(placeholderText=_text(entry.default))
            line.editingFinished.connect(self.edited)
            return line
        box = QComboBox()
        if entry.default is None:
            box.addItem("automatic", None)
        for choice in entry.choices:
            box.addItem(_text(choice), choice)
        box.activated.connect(self.edited)
        return box

    def show_values(self, settings: Settings) -> None:
        given = settings.given()
        for name, field in self.fields.items():
            if isinstance(field, QComboBox):
                field.setCurrentText(_text(getattr(settings, name)) or "automatic")
            else:
                field.setText(_text(given.get(name)))

    def show_hints(self, found: Settings) -> None:
        """Let empty fields show what was found in place of their defaults."""
        for name, field in self.fields.items():
            text = _text(getattr(found, name))
            if isinstance(field, QLineEdit):
                field.setPlaceholderText(text)
            elif field.itemData(0) is None:
                field.setItemText(0, f"automatic ({text})" if text else "automatic")

    def set_shown(self, name: str, shown: bool) -> None:
        self._layout.setRowVisible(self.fields[name], shown)

    def value(self) -> S:
        """Raises `InputError`, which names the field, if an entry is not allowed."""
        values = {
            name: field.currentData() if isinstance(field, QComboBox) else field.text().strip() or None
            for name, field in self.fields.items()
        }
        return self._settings.changed(**values)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return _WORDS[value]
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
