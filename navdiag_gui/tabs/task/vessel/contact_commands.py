"""The buttons that act on one contact."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.controllers.contacts import ContactsController
from engine.controllers.job import Job, JobKind, OpaqueJob
from engine.errors import InputError
from engine.live.playback import listen
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.progress import Progress
from engine.workspace.contacts.logged import LoggedContact
from navdiag_gui.tabs.task.dialogs import NameDialog
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.basics import STRETCH, button, row, tooltip


class ContactCommands(QWidget):
    changed = Signal()  # the log, or what is sought in it

    def __init__(self, controller: ContactsController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller, self._signals = controller, signals
        self._logged: LoggedContact | None = None
        self.wanted = QCheckBox(str(Message("Alarm on it")))
        self.wanted.setToolTip(tooltip(Message("Every contact with this vessel is then an alert")))
        self.wanted.clicked.connect(self._alarm_on)
        buttons = (
            button(Message("Name…"), self._name, Message("Enrol this vessel, and rename all its contacts")),
            button(
                Message("Set apart"),
                self._set_apart,
                Message("It is not that vessel: make it a new stranger"),
            ),
            button(
                Message("Find this sound"), self._find, Message("List the contacts that sound most like it")
            ),
            button(Message("Listen"), self._listen, Message("Play its loudest half minute")),
        )
        self.setLayout(row(*buttons, self.wanted, STRETCH))

    def offer(self, logged: LoggedContact | None) -> None:
        self._logged = logged
        self.setEnabled(logged is not None)
        self.wanted.setChecked(bool(logged and logged.is_listed))

    def _run(self, job: OpaqueJob) -> None:
        self._signals.job_wanted.emit(job.then(lambda _: self.changed.emit()))

    def _name(self) -> None:
        if (logged := self._logged) is None:
            return

        def tell_if_not_enrolled(model: Model | None) -> None:
            if model is None:
                self._signals.notice.emit(
                    Message("It is named, but not enrolled: its recordings have gone."), None
                )

        def name_as(name: str) -> None:
            self._run(self._controller.enrol(logged, name).then(tell_if_not_enrolled))

        if logged.stranger:
            what = Message(
                "Every contact with {name} gets this name, and the vessel is enrolled.", name=logged.name
            )
        else:
            what = Message("This contact gets this name, and is enrolled under it.")
        hint = sentences(what, Message("Choose background if it is no vessel."))
        model, task = self._controller.vessels.model, self._controller.vessels.task
        names = [
            *filter(None, [logged.naming.possibly]),
            *(model.classes if model else ()),
            *task.usual_labels,
        ]
        title, verb = Message("Name a vessel"), Message("Name it")
        NameDialog(self, title, verb, hint, list(dict.fromkeys(names)), name_as, editable=True).open()

    def _set_apart(self) -> None:
        if self._logged:
            self._run(self._controller.set_apart(self._logged))

    def _alarm_on(self, is_wanted: bool) -> None:
        if self._logged:
            self._run(self._controller.alarm_on(self._logged, is_wanted))

    def _find(self) -> None:
        if self._logged:
            self._controller.search_for(self._logged)
            self.changed.emit()

    def _listen(self) -> None:
        logged = self._logged

        def play(_: Progress) -> None:
            if logged is None or (sound := logged.sound_at_hand()) is None:
                raise InputError(
                    Message("Its recording has gone, or has changed, so there is nothing to play.")
                )
            signal = sound.open()
            listen(signal.channel, signal.sample_rate_hz, signal.start, signal.stop)

        self._signals.job_wanted.emit(Job(play, kind=JobKind.SAVING))
