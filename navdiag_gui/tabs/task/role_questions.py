"""Saying what the labels mean: in a dialog, or in answer to the question that a lone label raises."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.controllers.controller import AnyController
from engine.errors import InputError, LoneLabel
from engine.messages import Message
from engine.model.interfaces import HEALTHY
from navdiag_gui.tabs.task.dialogs import RolesDialog
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.messages import Remedy


class RoleQuestions:
    def __init__(self, controller: AnyController, signals: TaskSignals) -> None:
        self._controller, self._signals = controller, signals
        signals.failure_shown.connect(self._ask_about_lone_label)

    def edit(self, parent: QWidget) -> None:
        controller = self._controller
        if roles := {label: controller.role_of(label) for label in controller.labels}:
            RolesDialog(parent, controller.task, roles, self._choose).open()
        else:
            text = Message("A model gets its roles when it is trained. Open labelled data to train on first.")
            self._signals.notice.emit(text, None)

    def _choose(self, roles: dict[str, str]) -> None:
        self._controller.choose_roles(roles)
        if roles and self._controller.model:
            self._signals.notice.emit(
                Message("The model in service keeps its roles until you train again."),
                (Message("Train again"), self._signals.train_wanted.emit),
            )

    def _ask_about_lone_label(self, error: InputError) -> None:
        if not isinstance(error, LoneLabel):
            return
        answers: list[Remedy] = [
            (Message("It is healthy"), partial(self._train_with_role, error.label, HEALTHY)),
            (Message("It is a fault"), partial(self._train_with_role, error.label, error.fault_role)),
        ]
        if error.unlabelled:
            answers.insert(0, (Message("The rest is normal"), self._train_with_healthy_blanks))
        self._signals.question.emit(error.message, answers)

    def _train_with_role(self, label: str, role: str) -> None:
        self._controller.choose_roles({label: role})
        self._signals.train_wanted.emit()

    def _train_with_healthy_blanks(self) -> None:
        self._controller.label_blanks_healthy()
        self._signals.train_wanted.emit()
