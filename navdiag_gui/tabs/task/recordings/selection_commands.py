"""Labelling what is selected on the Signal page, and listening to it."""

from collections.abc import Callable

from engine.controllers.job import Job, JobKind
from engine.controllers.recordings import RecordingController
from engine.controllers.selection import Selection
from engine.data.examples import Example
from engine.live.playback import listen
from engine.messages import Message
from navdiag_gui.plots.waveform import Waveform
from navdiag_gui.tabs.task.label_bar import LabelBar
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets.basics import button


class SelectionCommands:
    def __init__(
        self,
        controller: RecordingController,
        signals: TaskSignals,
        waveform: Waveform,
        selection: Callable[[], Selection],
    ) -> None:
        self._controller, self._signals, self._waveform, self._selection = (
            controller,
            signals,
            waveform,
            selection,
        )
        tip = Message("Play the selected region, or what is in view")
        self.bar = LabelBar(controller, signals, button(Message("Listen"), self._listen, tip))
        self.bar.labelled.connect(lambda label: controller.label(selection(), label))
        self.bar.corrected.connect(self._correct)
        controller.changed.connect(self._offer_labels)
        controller.taught.connect(self._tell_of_teaching)

    def _offer_labels(self) -> None:
        controller = self._controller
        classes = controller.model.classes if controller.model else ()
        self.bar.offer([*controller.labels, *classes, *controller.task.usual_labels])

    def _correct(self, label: str) -> None:
        if (selection := self._selection()).current:
            self._controller.teach(selection, label)
            self._signals.train_wanted.emit()

    def _tell_of_teaching(self, example: Example) -> None:
        self._waveform.select(None)
        self._signals.status.emit(
            Message(
                "{name} is labelled {label}, and is in the list to train on.",
                name=example.name,
                label=example.label,
            )
        )

    def _listen(self) -> None:
        if source := self._waveform.source:
            span = source.span(*(self._waveform.region_s or self._waveform.visible_s))
            # Run like saving, so that it neither cancels training nor waits for it.
            job = Job(lambda _: listen(source.channel, source.sample_rate_hz, *span), kind=JobKind.SAVING)
            self._signals.job_wanted.emit(job)
