"""The dark and light themes, and the one colour that each class has in every plot."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files
from string import Template

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    selection: str
    error: str
    error_fill: str
    healthy: str
    classes: tuple[str, ...]


# The class colours start from Okabe and Ito's colour-blind-safe set, darkened for the light theme.
THEMES = {
    "dark": Colours(
        window="#12171e", panel="#1a212b", raised="#252e3b", line="#323d4d", text="#e4e9f0", muted="#9aa7b8",
        disabled="#5c6878", accent="#56b4e9", on_accent="#0b1620", selection="#28475f", error="#f0805a",
        error_fill="#3a2420", healthy="#19b88a",
        classes=("#d98bb8", "#56b4e9", "#e69f00", "#f0e442", "#e8643a", "#6f8fff", "#a6dcc8", "#b388ff",
                 "#c9a27a", "#ff9da7", "#a3c940", "#4fd6e0", "#ffffff", "#9c8f3a"),
    ),
    "light": Colours(
        window="#eef1f5", panel="#ffffff", raised="#e3e8ef", line="#c9d1dc", text="#18212c", muted="#556273",
        disabled="#9aa5b3", accent="#0072b2", on_accent="#ffffff", selection="#c9e3f5", error="#b8400f",
        error_fill="#fde8df", healthy="#00805c",
        classes=("#b0508a", "#0072b2", "#b57600", "#6b6b00", "#c43a00", "#3d4fd0", "#4d8f7c", "#7a45d6",
                 "#8a5a2b", "#d4506a", "#5c8000", "#00909c", "#222222", "#7a2f3f"),
    ),
}  # fmt: skip
_PALETTE_ROLES = {
    "window": ("Window", "AlternateBase"),
    "panel": ("Base", "ToolTipBase"),
    "raised": ("Button",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "muted": ("PlaceholderText",),
    "selection": ("Highlight",),
    "accent": ("Link", "Accent"),
}
_HEALTHY = -1


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = "dark"
        self._slots: dict[str, int] = {"normal": _HEALTHY}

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
        """Give one task's classes distinct colours. The first healthy class is green."""
        others = sorted(set(labels) - set(healthy[:1]))
        self._slots |= {label: slot for slot, label in enumerate(others)} | dict.fromkeys(
            healthy[:1], _HEALTHY
        )

    def of_class(self, label: str) -> QColor:
        if label in ("unknown", "no_signal", "unlabelled"):
            return QColor(self.colours.muted if label == "unknown" else self.colours.disabled)
        slot = self._slots.setdefault(label, len(self._slots) - 1)
        return QColor(self.colours.healthy) if slot == _HEALTHY else self.of_series(slot)

    def of_series(self, index: int) -> QColor:
        return QColor(self.colours.classes[index % len(self.colours.classes)])


def translucent(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


THEME = Theme()
