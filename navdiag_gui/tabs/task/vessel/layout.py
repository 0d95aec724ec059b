"""All that the Vessel tab adds: contacts, enrolment, the threshold, and accuracy under interference."""

from dataclasses import replace
from functools import partial

from engine.controllers.contacts import ContactsController
from engine.controllers.job import OpaqueJob
from engine.controllers.vessel import Retrained, VesselController
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.tasks.vessel.retraining import VesselsWouldBeLost
from navdiag_gui.tabs.task.dialogs import NameDialog
from navdiag_gui.tabs.task.layout import Command, Layout, Page
from navdiag_gui.tabs.task.recordings.layout import RecordingParts
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.vessel.events_page import EventsPage
from navdiag_gui.tabs.task.vessel.evidence import LOOK, SelectionMatches
from navdiag_gui.tabs.task.vessel.threshold_page import ThresholdPage
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import button


def vessel_layout(task: Task, signals: TaskSignals) -> Layout:
    controller = VesselController(task)
    parts = RecordingParts(controller, signals, LOOK)
    SelectionMatches(controller, parts.signal)
    events = EventsPage(ContactsController(controller), signals, parts)
    commands = VesselCommands(controller, signals, parts, events)
    mix_tip = Message("Accuracy against SNR, on the labelled recordings to diagnose")
    find_tip = Message("Search the log of contacts for this recording, or for the selected region")
    find = button(Message("Find this sound"), events.find_selection, find_tip)
    find.setStyleSheet("padding: 2px 8px")
    header = parts.signal.waveform.header
    header.insertWidget(header.count() - 1, find)
    parts.common.research.add_tool(button(Message("Mix in another recording…"), commands.mix_in, mix_tip))
    enrol_tip = Message("Add the selected recordings, or the selected region, as a vessel")
    return replace(
        parts.layout(
            [Page("threshold", Message("Threshold"), ThresholdPage(controller, signals))],
            Page(
                "events",
                Message("Events"),
                events,
                write_report=events.report,
                starter=Message("The log of contacts"),
            ),
        ),
        learn_normal_tip=Message("Add the selection to the model as background, which raises no alarm"),
        more_commands={
            "enrol": Command(
                Message("Enrol…"),
                commands.enrol,
                enrol_tip,
                lambda: controller.has_data,
                takes_selection=True,
            ),
            "remove": Command(
                Message("Remove a vessel…"), commands.remove, "", lambda: bool(controller.model)
            ),
        },
    )


class VesselCommands:
    def __init__(
        self, controller: VesselController, signals: TaskSignals, parts: RecordingParts, events: EventsPage
    ) -> None:
        self._controller, self._signals, self._events = controller, signals, events
        self._panel, self._research, self._signal_page = (
            parts.common.model_panel,
            parts.common.research,
            parts.signal,
        )
        self._train_afresh = (Message("Train on the list alone"), partial(self._train, afresh=True))
        controller.revised.connect(self._tell_of_revision)
        controller.retrained.connect(self._tell_of_vessels)
        signals.failure_shown.connect(self._offer_training_afresh)

    def enrol(self) -> None:
        controller = self._controller
        try:
            examples = controller.selected_examples(self._signal_page.selection)
        except InputError as error:
            self._signals.failed.emit(error)
            return

        def enrol_as(name: str) -> None:
            self._signals.run(lambda: controller.enrol(examples, name, self._panel.training()))

        hint = Message.counted(
            "Name the vessel in {name}, or choose background. To use a part, Shift and drag on the waveform first.",
            "Name the vessel in {count:,} recordings, or choose background. "
            "To use a part, Shift and drag on the waveform first.",
            len(examples),
            name=examples[0].name,
        )
        known = controller.model.classes if controller.model else ()
        names = list(dict.fromkeys([*controller.task.usual_labels, *known]))
        NameDialog(
            self._panel, Message("Enrol a vessel"), Message("Enrol"), hint, names, enrol_as, editable=True
        ).open()

    def remove(self) -> None:
        def remove_vessel(name: str) -> None:
            self._signals.run(lambda: self._controller.remove_vessel(name))

        if model := self._controller.model:
            title, hint = Message("Remove a vessel"), Message("The model will call this vessel unknown.")
            NameDialog(self._panel, title, Message("Remove"), hint, list(model.classes), remove_vessel).open()

    def mix_in(self) -> None:
        def ask_and_mix() -> OpaqueJob | None:
            self._controller.require_labelled_test()
            paths = file_dialogs.ask_files(
                self._panel, Message("Choose the interfering recording"), several=False
            )
            return self._controller.mix_in(paths[0]).then(self._research.add_figure) if paths else None

        self._signals.run(ask_and_mix)

    def _train(self, *, afresh: bool = False, with_removed: bool = False) -> None:
        self._signals.run(
            lambda: self._controller.train(self._panel.training(), afresh=afresh, with_removed=with_removed)
        )

    def _tell_of_revision(self, model: Model) -> None:
        self._signals.message_withdrawn.emit()
        self._signals.status.emit(Message("The model in service is {model}.", model=model.description))
        if self._events.isVisible():  # a contact was named, and the user goes on to the next
            self._signals.update_wanted.emit()
        else:
            self._signals.diagnose_wanted.emit()

    def _tell_of_vessels(self, retrained: Retrained) -> None:
        """Say where the model's classes are not simply those of the list."""
        if retrained.left_out:
            self._signals.notice.emit(
                Message(
                    "Left out of training, because removed from the model: {names}.", names=retrained.left_out
                ),
                (Message("Train with them again"), partial(self._train, with_removed=True)),
            )
        elif retrained.kept:
            self._signals.notice.emit(
                Message("Kept from the earlier model: {names}.", names=retrained.kept), self._train_afresh
            )

    def _offer_training_afresh(self, error: InputError) -> None:
        if isinstance(error, VesselsWouldBeLost):
            self._signals.error.emit(error.message, self._train_afresh)
