"""Saying what the labels mean: in a dialog, or in answer to the question that a lone label raises."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from engine.errors import InputError, LoneLabel
from engine.model.interfaces import HEALTHY
from navdiag_gui.tabs.task.dialogs import RolesDialog
from navdiag_gui.widgets.messages import Remedy

if TYPE_CHECKING:
    from navdiag_gui.tabs.task.tab import TaskTab


class RoleActions:
    def __init__(self, tab: "TaskTab", label_blanks_healthy: Callable[[], None]) -> None:
        """`label_blanks_healthy` gives the healthy label to all training data that has none."""
        self._tab, self._label_blanks_healthy = tab, label_blanks_healthy
        tab.model_panel.roles_wanted.connect(self.edit)
        tab.lane.failed.connect(
            self._ask
        )  # after the tab's own handler, so the question replaces its message

    def edit(self) -> None:
        tab = self._tab
        if roles := {name: tab.bench.role_of(name) for name in tab.bench.labels}:
            RolesDialog(tab, tab.task, roles, self._edited).open()
        else:
            tab.messages.notice(
                "A model gets its roles when it is trained. Open labelled data to train on first."
            )

    def _edited(self, roles: dict[str, str]) -> None:
        tab = self._tab
        self._choose(roles)
        if roles and tab.bench.model:
            tab.messages.notice(
                "The model in service keeps its roles until you train again.", ("Train again", self._train)
            )

    def _choose(self, roles: dict[str, str]) -> None:
        self._tab.bench.roles |= roles
        self._tab.keep("train")

    def _ask(self, error: InputError) -> None:
        if not isinstance(error, LoneLabel):
            return
        answers: list[Remedy] = [
            ("It is healthy", partial(self._train_with_role, error.label, HEALTHY)),
            ("It is a fault", partial(self._train_with_role, error.label, error.fault_role)),
        ]
        if error.unlabelled:
            answers.insert(0, ("The rest is normal", self._train_with_healthy_blanks))
        self._tab.messages.ask(error.message, answers)

    def _train_with_role(self, label: str, role: str) -> None:
        self._choose({label: role})
        self._train()

    def _train_with_healthy_blanks(self) -> None:
        self._label_blanks_healthy()
        self._train()

    def _train(self) -> None:
        self._tab.buttons["train"].click()  # which does nothing while there is no data, or a job is running
