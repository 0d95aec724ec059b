"""The model in service, and the choice of method and settings for the next."""

from collections.abc import Mapping
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QSpinBox

from engine.controllers.controller import AnyController
from engine.controllers.requests import Comparison, Training
from engine.messages import Message
from engine.model.model import Model
from engine.model.roles import describe_roles
from engine.model.task import Method
from navdiag_gui.widgets.basics import (
    STRETCH,
    Card,
    button,
    chooser,
    column,
    holding,
    label,
    row,
    scrolling,
    tooltip,
)
from navdiag_gui.widgets.settings_form import SettingsForm

ROLES_TIP = Message("Say which labels are healthy, and which are faults")
HIGHEST_SEED = 999_999
MOST_RUNS = 100


class ModelPanel(Card):
    roles_wanted = Signal()

    def __init__(self, controller: AnyController) -> None:
        super().__init__()
        task = self._task = controller.task
        self.methods = chooser(Message("Method"))
        self.methods.addItems([method.name for method in task.methods])
        self._summary, self.state = (
            label(style="muted", wrap=True),
            label(Message("No model yet."), wrap=True),
        )
        self.roles = label(wrap=True)
        self._roles_button = button(Message("Roles…"), self.roles_wanted.emit, ROLES_TIP)
        self._roles_row = holding(row(self.roles, self._roles_button, grow=self.roles))
        self._roles_row.setObjectName("form")
        self._roles_row.hide()
        self.seed, self.runs = QSpinBox(maximum=HIGHEST_SEED), QSpinBox(minimum=1, maximum=MOST_RUNS)
        self.runs.setToolTip(
            tooltip(str(Message("Compare repeats over this many seeds, and shows the spread.")))
        )
        self.forms = {method.name: SettingsForm(method.settings()) for method in task.methods}
        seeds = row(label(Message("Seed")), self.seed, label(Message("Runs to compare")), self.runs, STRETCH)
        settings = scrolling(column(*self.forms.values(), seeds, STRETCH))
        self._heading, self._buttons = row(label(Message("In service"), "heading"), STRETCH), row()
        self._state_row = row(self.state, grow=self.state)
        self.setLayout(
            column(
                self._heading,
                self._state_row,
                self._roles_row,
                row(label(Message("Method"), "heading"), self.methods, grow=self.methods),
                self._summary,
                settings,
                self._buttons,
                margin=8,
                grow=settings,
            )
        )
        self.methods.currentIndexChanged.connect(self._show_method)
        controller.model_changed.connect(self._show_model)
        self._show_method()

    @property
    def method(self) -> Method:
        return self._task.methods[self.methods.currentIndex()]

    def training(self) -> Training:
        """As chosen here. Raises `InputError` if a setting is not allowed."""
        return Training(self.method.name, self._settings_of(self.method), self.seed.value())

    def comparison(self) -> Comparison:
        """Of every method, each with its settings. Raises `InputError` if one is not allowed."""
        settings = {method.name: self._settings_of(method) for method in self._task.methods}
        return Comparison(settings, range(self.seed.value(), self.seed.value() + self.runs.value()))

    def add_heading_buttons(self, *buttons: QPushButton) -> None:
        for widget in buttons:
            self._heading.addWidget(widget)
        # The Tab key follows the screen: each is put after the first control below, which then goes after them.
        for earlier, later in pairwise([self._roles_button, *buttons, self._roles_button]):
            self.setTabOrder(earlier, later)

    def add_state_button(self, widget: QPushButton) -> None:
        """Beside the description of the model in service."""
        self._state_row.addWidget(widget)

    def add_buttons(self, *buttons: QPushButton) -> None:
        for widget in buttons:
            self._buttons.addWidget(widget)

    def _settings_of(self, method: Method) -> Mapping[str, object]:
        return self.forms[method.name].value().given()

    def _show_model(self, model: Model | None) -> None:
        self.state.setText(str(model.description if model else Message("No model is in service.")))
        self._roles_row.setVisible(bool(model and model.classes))
        if model and model.classes:
            sentence = describe_roles(self._task, model.classes, model.roles)
            self.roles.setText(str(sentence) if model.healthy.any() else f"⚠ {sentence}")

    def _show_method(self) -> None:
        self._summary.setText(str(self.method.summary))
        for name, form in self.forms.items():
            form.setVisible(name == self.method.name)
