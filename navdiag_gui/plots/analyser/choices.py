"""The spectrum's settings and the scales that were typed: remembering them, and the popup that holds them all."""

import hashlib
import json
from typing import TypeVar

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from engine.core.settings import Settings
from engine.errors import InputError
from engine.figures.analyser.settings import Calibration, SpectrumSettings
from engine.figures.analyser.units import MOTIONS
from engine.messages import Message
from navdiag_gui.preferences import recall, remember
from navdiag_gui.widgets.basics import STRETCH, column, label, row
from navdiag_gui.widgets.settings_form import SettingsForm

S = TypeVar("S", bound=Settings)
FIELD_WIDTH = 110  # pixels
SCALE_FOR_UNIT = dict.fromkeys(MOTIONS, "units_per_g") | {"dBm": "units_per_volt", "µPa": "hydrophone_db"}


class Choices(QObject):
    """Settings are remembered for each `place` that has a spectrum, and a scale for the signal it was typed for."""

    changed = Signal()

    def __init__(self, parent: QObject, place: str) -> None:
        super().__init__(parent)
        self._settings_key = f"spectrum/{place}"
        self._scale_key: str | None = None
        self.settings = _recalled(SpectrumSettings, self._settings_key)
        self.typed = Calibration()

    def turn_to(self, signal_key: str) -> None:
        """With an empty key, what is typed holds only until the next signal."""
        digest = hashlib.sha256(signal_key.encode(errors="replace")).hexdigest()[:16]
        self._scale_key = f"spectrum-scales/{digest}" if signal_key else None
        self.typed = _recalled(Calibration, self._scale_key) if self._scale_key else Calibration()

    def change(self, **values: object) -> None:
        self.use(self.settings.changed(**values), self.typed)

    def use(self, settings: SpectrumSettings, typed: Calibration) -> None:
        if (settings, typed) == (self.settings, self.typed):
            return
        remember(self._settings_key, json.dumps(settings.given()))
        if self._scale_key and typed != self.typed:
            remember(self._scale_key, json.dumps(typed.given()))
        self.settings, self.typed = settings, typed
        self.changed.emit()


class ChoicesPopup(QFrame):
    """Each change takes effect at once. An empty scale shows what the file or the machine states."""

    def __init__(self, parent: QWidget, choices: Choices, *, is_live: bool) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("card")
        self._choices = choices
        self.settings = SettingsForm(choices.settings, without=() if is_live else ("averaging_s",))
        self.scales = SettingsForm(choices.typed)
        self.problem = label(wrap=True)
        left = column(label(Message("Spectrum"), "heading"), self.settings, STRETCH)
        right = column(label(Message("Scale of this signal"), "heading"), self.scales, self.problem, STRETCH)
        self.setLayout(row(left, right, margin=10))
        for form in (self.settings, self.scales):
            form.edited.connect(self._apply)
            for field in form.fields.values():
                field.setMinimumWidth(FIELD_WIDTH)
                if isinstance(field, QLineEdit):
                    field.setMaximumWidth(FIELD_WIDTH + FIELD_WIDTH // 4)

    def open_by(self, anchor: QWidget, stated: Calibration, bin_hz: float | None, need: str) -> None:
        """`need` says what the chosen unit lacks, if anything."""
        self.settings.show_values(self._choices.settings)
        self.settings.show_hints(SpectrumSettings(resolution_hz=bin_hz and float(f"{bin_hz:.4g}")))
        self.scales.show_values(self._choices.typed)
        self.scales.show_hints(stated)
        self.problem.setText(need)
        self.adjustSize()
        # Above the button if there is room, so that the spectrum stays in sight.
        room, corner = anchor.screen().availableGeometry(), anchor.mapToGlobal(QPoint(anchor.width(), 0))
        above = corner.y() - self.height()
        top = (
            above if above >= room.top() else min(corner.y() + anchor.height(), room.bottom() - self.height())
        )
        self.move(max(room.left(), corner.x() - self.width()), top)
        self.show()
        if need:
            self.scales.fields[SCALE_FOR_UNIT.get(self._choices.settings.unit, "rpm")].setFocus()
        else:
            self.settings.fields["resolution_hz"].setFocus()

    def _apply(self) -> None:
        try:
            settings, typed = self.settings.value(), self.scales.value()
            if settings.resolution_hz is not None and settings.resolution_hz <= 0:
                raise InputError(Message("The resolution must be a positive number of hertz."))
        except InputError as error:
            self.problem.setText(error.message)
            return
        self.problem.setText("")
        self._choices.use(settings, typed)


def _recalled(kind: type[S], key: str) -> S:
    try:
        return kind.parse(dict(json.loads(recall(key, "{}"))))
    except (InputError, ValueError, TypeError):  # as another version wrote them
        return kind()
