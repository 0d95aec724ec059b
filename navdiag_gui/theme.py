"""The dark and light themes, and the one colour that each class has in every plot."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from string import Template

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from engine.figures.palette import HEALTHY_SLOT, THEMES, Colours, slots_of

_PALETTE_ROLES = {
    "window": ("Window", "AlternateBase"),
    "panel": ("Base", "ToolTipBase"),
    "raised": ("Button",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "muted": ("PlaceholderText",),
    "selection": ("Highlight",),
    "accent": ("Link", "Accent"),
}


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = "dark"
        self._slots: dict[str, int] = {"normal": HEALTHY_SLOT}

    @property
    def colours(self) -> Colours:
        return THEMES[self.name]

    def apply(self, name: str) -> None:
        self.name = name if name in THEMES else "dark"
        values = asdict(self.colours)
        palette = QPalette(QColor(self.colours.raised), QColor(self.colours.window))
        for colour, roles in _PALETTE_ROLES.items():
            for role in roles:
                palette.setColor(getattr(QPalette.ColorRole, role), QColor(values[colour]))
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(palette)
        application.setStyleSheet(Template((files("resources") / "style.qss").read_text()).substitute(values))
        self.changed.emit()

    def assign(self, labels: Sequence[str], healthy: Sequence[str]) -> None:
        self._slots |= slots_of(labels, healthy)

    def of_class(self, label: str) -> QColor:
        return QColor(self.colours.of_class(label, self._slots))

    def of_series(self, index: int) -> QColor:
        return QColor(self.colours.classes[index % len(self.colours.classes)])


def translucent(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


THEME = Theme()
