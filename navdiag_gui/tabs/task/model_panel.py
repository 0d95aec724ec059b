"""The choice of method and settings, and the buttons that train, diagnose, open and save."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QScrollArea, QSpinBox

from engine.model.model import Model
from engine.model.roles import describe_roles
from engine.model.task import Method, Task
from navdiag_gui.widgets.basics import (
    STRETCH,
    Card,
    ElidedLabel,
    button,
    chooser,
    column,
    holding,
    label,
    row,
    tooltip,
)
from navdiag_gui.widgets.settings_form import SettingsForm

ROLES_TIP = "Say which labels are healthy, and which are faults"


class ModelPanel(Card):
    roles_wanted = Signal()

    def __init__(self, task: Task, *buttons: list[QPushButton]) -> None:
        """`buttons` are rows of them; the first stands beside the heading."""
        super().__init__()
        self._task = task
        self.methods = chooser("Method")
        self.methods.addItems([method.name for method in task.methods])
        self._summary, self.state = label(style="muted", wrap=True), ElidedLabel("No model yet.")
        self.roles = label(wrap=True)
        change = button("Roles…", self.roles_wanted.emit, ROLES_TIP)
        self._roles_row = holding(row(self.roles, change, grow=self.roles))
        self._roles_row.setObjectName("form")
        self._roles_row.hide()
        self.settings_button = button("▸ Settings", lambda: self._unfold(self.settings_button.isChecked()))
        self.settings_button.setCheckable(True)
        self.seed, self.runs = QSpinBox(maximum=999_999), QSpinBox(minimum=1, maximum=100)
        self.runs.setToolTip(tooltip("Compare repeats over this many seeds, and shows the spread."))
        self.forms = {method.name: SettingsForm(method.settings()) for method in task.methods}
        content = holding(
            column(
                *self.forms.values(),
                row(label("Seed"), self.seed, label("Runs to compare"), self.runs),
                STRETCH,
            )
        )
        content.setObjectName("form")
        self._settings = QScrollArea(widgetResizable=True)
        self._settings.setWidget(content)
        self._settings.setFixedHeight(8 * self.fontMetrics().lineSpacing() + 30)
        self._settings.hide()
        self._column = column(
            row(label("Model", "heading"), STRETCH, *buttons[0]),
            self.state,
            self._roles_row,
            row(label("Method"), self.methods, self.settings_button, grow=self.methods),
            self._summary,
            self._settings,
            *(row(*line) for line in buttons[1:]),
            margin=8,
        )
        self.setLayout(self._column)
        self.methods.currentIndexChanged.connect(self._show_method)
        self._show_method()

    @property
    def method(self) -> Method:
        return self._task.methods[self.methods.currentIndex()]

    def values(self, method: Method) -> dict[str, Any]:
        return self.forms[method.name].value().given()

    def add_buttons(self, *buttons: QPushButton) -> None:
        self._column.addLayout(row(*buttons))

    def show_model(self, model: Model) -> None:
        self.state.setText(model.description)
        self._roles_row.setVisible(bool(model.classes))
        if model.classes:
            sentence = describe_roles(self._task, model.classes, model.roles)
            self.roles.setText(sentence if model.healthy.any() else f"⚠ {sentence}")

    def _show_method(self) -> None:
        self._summary.setText(self.method.summary)
        for name, form in self.forms.items():
            form.setVisible(name == self.method.name)

    def _unfold(self, shown: bool) -> None:
        self._settings.setVisible(shown)
        self.settings_button.setText("▾ Settings" if shown else "▸ Settings")
