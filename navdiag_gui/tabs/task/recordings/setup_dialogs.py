"""The two dialogs that say what recordings are judged by: Machine… and Limits…."""

from dataclasses import replace

from engine.controllers.machines import context_in_force, stated_by_file
from engine.controllers.recordings import RecordingController
from engine.core.settings import Settings
from engine.messages import Message
from navdiag_gui.jobs import Lane
from navdiag_gui.tabs.task.limits_dialog import LimitsDialog
from navdiag_gui.tabs.task.recordings.panel import RecordingPanel
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.machine_dialog import MachineDialog


def connect_setup_dialogs(
    controller: RecordingController, signals: TaskSignals, panel: RecordingPanel
) -> None:
    """Each first reads what the selected file states, on a lane of its own, so that it cancels no other work."""
    lane, task = Lane(panel), controller.task
    lane.failed.connect(signals.failed.emit)

    def ask_machine() -> None:
        if not (entries := panel.chosen_entries()):
            signals.notice.emit(Message("Open some recordings first."), None)
            return
        example, revise = entries[0].example, panel.reviser(entries)

        def apply(after: Settings) -> None:
            """Only what was changed is copied, so that each file keeps its own speed."""
            earlier = dict(example.context)
            changes = {name: value for name, value in after if value != earlier[name]}
            revise(lambda each: replace(each, context=each.context.filled_from(after).changed(**changes)))

        def show(stated: Settings) -> None:
            title = Message.counted(
                "The machine in {count:,} recording", "The machine in {count:,} recordings", len(entries)
            )
            if not task.has_shaft:
                title = Message.counted(
                    "The transmitter in {count:,} capture",
                    "The transmitter in {count:,} captures",
                    len(entries),
                )
            MachineDialog(panel, title, example.context, apply, stated).open()

        lane.run(lambda _: stated_by_file(example), show)

    def ask_limits() -> None:
        example = panel.current.example if panel.current else None

        def show(context: Settings) -> None:
            usual = {limit.key: limit for limit in task.instrument.limits(context)}
            LimitsDialog(
                panel, task.instrument.quantities, usual, controller.limits, controller.set_limits
            ).open()

        lane.run(lambda _: context_in_force(example) if example else task.context(), show)

    signals.machine_wanted.connect(lambda: signals.set_up(ask_machine))
    signals.limits_wanted.connect(lambda: signals.set_up(ask_limits))
