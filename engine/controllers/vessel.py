"""The vessel task's controller. Its model is also revised by enrolment, and nothing enrolled may be lost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine import api
from engine.controllers.event import Event
from engine.controllers.job import Job, JobKind
from engine.controllers.outcomes import StoredModel
from engine.controllers.recordings import RecordingController
from engine.controllers.requests import Training
from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.types import Chart
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.progress import Progress
from engine.workspace.store import Store


@dataclass(frozen=True)
class Retrained:
    """A new model, and where its classes are not simply those of the list."""

    model: Model
    trained_on: Sequence[Example]
    kept: Sequence[str]  # vessels that came from the earlier model
    left_out: Sequence[str]  # listed vessels that had been removed from it


class VesselController(RecordingController):
    """Each change is made to the workspace's latest model, which another console may have revised."""

    def __init__(self, task: Task, store: Store | None = None) -> None:
        super().__init__(task, store)
        self.retrained: Event[[Retrained]] = Event()  # after `trained`
        self.revised: Event[[Model]] = Event()

    def train(
        self, training: Training, *, afresh: bool = False, with_removed: bool = False
    ) -> Job[Retrained]:
        """`afresh` keeps no enrolled vessel. `with_removed` also learns listed vessels that were removed."""
        task, listed, roles = self.task, self._ready_sources("train"), self.chosen_roles
        shown, service = self.model, self._service

        def work(progress: Progress) -> Retrained:
            earlier = None if afresh else service.latest(shown)
            examples: Sequence[Example] = listed
            if earlier:
                method = task.method(training.method).name
                examples = api.examples_to_retrain(earlier, listed, method, with_removed=with_removed)
            labels = {example.label for example in examples}
            needed_roles = {label: role for label, role in roles.items() if label in labels}
            fitted = training.fit(task, examples, needed_roles, progress)

            def with_enrolled(latest: Model | None) -> Model:
                if afresh or latest is None:
                    return fitted
                return api.keep_enrolled(fitted, latest, examples, progress=progress)

            model = service.change(shown, with_enrolled, examples, progress)
            left_out = sorted({str(example.label) for example in set(listed) - set(examples)})
            return Retrained(model, examples, api.enrolled_names(model), left_out)

        def land(retrained: Retrained) -> None:
            self._use(retrained.model, retrained.trained_on)
            self.trained.emit(retrained.model)
            self.retrained.emit(retrained)

        return Job(work, land, Message("Training"), JobKind.LEARNING)

    def learn_normal(self, sources: Sequence[Example], training: Training) -> Job[Model]:
        """Background is added to the model, and replaces nothing."""
        return self.enrol(sources, self.task.healthy_label, training)

    def enrol(self, examples: Sequence[Example], name: str, training: Training) -> Job[Model]:
        """Add these to the model as the vessel `name`. With no model, the first is trained on them."""
        task, named = self.task, [replace(example, label=name) for example in examples]

        def enrolled(model: Model | None, progress: Progress) -> Model:
            if model:
                return api.enrol(model, named, progress=progress)
            return api.as_enrolled(training.fit(task, named, {}, progress), named)

        return self.revise_model(enrolled)

    def remove_vessel(self, name: str) -> Job[Model]:
        """The strangers that were given its name have their numbers again."""
        shown, store = self._required_model(), self.store

        def removed(latest: Model | None, _: Progress) -> Model:
            revised = api.enrol(latest or shown, remove=[name])
            api.forget_name(name, workspace=store)
            return revised

        return self.revise_model(removed)

    def set_threshold(self, threshold: float) -> Job[Model]:
        """`threshold` is the novelty past which a vessel is unknown."""
        shown = self._required_model()
        return self.revise_model(lambda latest, _: api.with_threshold(latest or shown, threshold))

    def require_labelled_test(self) -> None:
        """Raises unless `mix_in` has what it needs."""
        if not (self.model and any(example.label for example in self.sources("diagnose"))):
            raise InputError(Message("This needs a model, and labelled recordings in the list to diagnose."))

    def mix_in(self, path: Path) -> Job[Chart]:
        """Accuracy against SNR on the recordings to diagnose, with the recording at `path` as the interference."""
        self.require_labelled_test()
        model, examples = self._required_model(), self.sources("diagnose")

        def work(progress: Progress) -> Chart:
            return api.interference_chart(model, examples, path, progress=progress)

        return Job(work, title=Message("Mixing"))

    def _adopt(self, model: Model, trained_on: Sequence[Example] = ()) -> None:
        super()._adopt(model if trained_on else api.as_opened(model), trained_on)

    def _use_stored(self, stored: StoredModel) -> None:
        recordings = [source for source in stored.trained_on if isinstance(source, Example)]
        self._use(api.as_opened(stored.model, recordings), recordings)

    def revise_model(self, change: Callable[[Model | None, Progress], Model]) -> Job[Model]:
        """`change` is given the latest model, or None if there is none."""
        shown, service = self.model, self._service

        def work(progress: Progress) -> Model:
            return service.change(shown, lambda latest: change(latest, progress), (), progress)

        def land(model: Model) -> None:
            self._use(model)
            self.revised.emit(model)

        return Job(work, land, Message("Revising the model"))
