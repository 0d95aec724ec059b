"""The disk budget: what recordings and clips take, what they may take, and deleting old clips."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QProgressBar, QSpinBox, QWidget

from engine.messages import Message
from engine.workspace import disk_budget
from engine.workspace.disk_budget import GB, KeptFile, Usage
from engine.workspace.store import default_store
from navdiag_gui.jobs import SavingLane
from navdiag_gui.widgets.basics import STRETCH, Label, button, column, label, row
from navdiag_gui.widgets.dialog import Dialog

WIDTH = 520  # pixels
BUDGETS_GB = (0.01, 1e6)  # the least and the most that can be typed
USUAL_AGE_DAYS = 90


class DiskDialog(Dialog):
    """Show it with `open`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Message("Disk budget"), Message("Save"))
        self._store, self._lane = default_store(), SavingLane(self)
        self._lane.failed.connect(lambda error: self.messages.error(error.message))
        self._stored_gb: float | None = None  # as the field first showed it
        self.summary, self._meter = label(Message("Measuring…"), "heading", wrap=True), QProgressBar()
        self._meter.setTextVisible(False)
        self._sizes: dict[str, Label] = {}
        self.budget = QDoubleSpinBox(minimum=BUDGETS_GB[0], maximum=BUDGETS_GB[1])
        self.budget.setEnabled(False)  # until the stored budget is known
        self.budget.setAccessibleName(str(Message("Budget")))
        self.age = QSpinBox(maximum=disk_budget.LONGEST_AGE_DAYS, value=USUAL_AGE_DAYS)
        self.age.setAccessibleName(str(Message("Clips older than")))
        form = QFormLayout()
        for title in disk_budget.usage_sizes(Usage(None, 0, 0, 0, 0)):
            self._sizes[title] = label()
            form.addRow(str(title), self._sizes[title])
        form.addRow(str(Message("Budget")), row(self.budget, label(Message("GB")), STRETCH))
        delete = button(Message("Delete…"), self._find_old_clips)
        form.addRow(str(Message("Clips older than")), row(self.age, label(Message("days")), delete, STRETCH))
        rule = Message(
            "Beyond the budget, or when the disk is nearly full, the oldest routine recordings are deleted. "
            "An alarm's clip is deleted only when you ask."
        )
        self.set_body(column(self.summary, self._meter, form, label(rule, "muted", wrap=True), STRETCH))
        self.setMinimumWidth(WIDTH)
        self._measure_after(lambda: None)

    def submit(self) -> None:
        """It closes once the budget is stored and kept to."""
        budget_gb = self.budget.value()
        if self._stored_gb in (None, budget_gb):
            self.accept()
            return

        def save(_: object) -> None:
            disk_budget.set_budget(self._store, budget_gb * GB)
            disk_budget.enforce(self._store)

        self._lane.run_to_end(save, lambda _: self.accept())

    def _measure_after(self, work: Callable[[], None]) -> None:
        def measure(_: object) -> Usage:
            work()
            return disk_budget.usage(self._store)

        self._lane.run_to_end(measure, self._show_usage)

    def _show_usage(self, usage: Usage) -> None:
        assert usage.budget_bytes
        self.summary.setText(disk_budget.usage_text(usage))
        self._meter.setValue(round(self._meter.maximum() * min(1, usage.used_bytes / usage.budget_bytes)))
        for title, size in disk_budget.usage_sizes(usage).items():
            self._sizes[title].setText(size)
        if self._stored_gb is None:
            self.budget.setValue(usage.budget_bytes / GB)
            self.budget.setEnabled(True)
            self._stored_gb = self.budget.value()

    def _find_old_clips(self) -> None:
        days = self.age.value()
        self._lane.run_to_end(lambda _: disk_budget.old_clips(self._store, days), self._confirm)

    def _confirm(self, clips: Sequence[KeptFile]) -> None:
        if clips:
            question = Message("Delete {clips} for good?", clips=disk_budget.clips_text(clips))
            delete = partial(self._measure_after, partial(disk_budget.delete_clips, self._store, clips))
            self.messages.ask(question, [(Message("Delete clips"), delete)])
        else:
            self.messages.notice(
                Message("No clip is that old, apart from any of alarms that are still open.")
            )
        self.adjustSize()
