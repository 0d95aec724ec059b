"""Training and revising in the Vessel tab, where nothing that was enrolled may be lost."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from engine import api
from engine.data.examples import Example
from engine.model.model import Model
from engine.progress import Progress
from engine.tasks.vessel import enrolment, retraining
from navdiag_gui.tabs.task.learning import Learning


class VesselLearning(Learning):
    """Each change is made to the workspace's latest model, which another console may have revised."""

    def train(self, *, afresh: bool = False, with_removed: bool = False) -> None:
        """`afresh` keeps no enrolled vessel. `with_removed` also learns listed vessels that were removed."""
        tab, method = self._tab, self._tab.model_panel.method.name
        listed: list[Example] | None = tab.ready_data("train")
        if listed is None or (fit := self._trainer()) is None:
            return
        shown, service, roles = tab.bench.model, tab.service, tab.bench.chosen_roles

        def work(progress: Progress) -> tuple[Model, list[Example]]:
            earlier = None if afresh else service.latest(shown)
            examples = retraining.without_removed(earlier, listed) if earlier and not with_removed else listed
            if earlier:
                retraining.check_keepable(earlier, examples, method)
            labels = {example.label for example in examples}
            model = fit(examples, {label: role for label, role in roles.items() if label in labels}, progress)

            def completed(latest: Model | None) -> Model:
                return (
                    retraining.keep_enrolled(model, latest, examples, progress)
                    if latest and not afresh
                    else model
                )

            return service.change(shown, completed, examples, progress), examples

        def done(outcome: tuple[Model, list[Example]]) -> None:
            model, examples = outcome
            tab.use(model, examples)
            self._show_trained(model)
            self._tell_of_vessels(model, set(listed) - set(examples))

        self._start(work, done, "Training")

    def learn_normal(self) -> None:
        if (examples := self._tab.normal_data()) is not None:
            self.enrol(examples, self._tab.task.healthy_label)

    def enrol(self, examples: Sequence[Example], name: str) -> None:
        """Add these to the model, or train the first model on them."""
        named = [replace(example, label=name) for example in examples]
        if (fit := self._trainer()) is None:
            return

        def enrolled(model: Model | None, progress: Progress) -> Model:
            if model:
                return api.enrol(model, named, progress=progress)
            return enrolment.as_enrolled(fit(named, {}, progress), named)

        self._change(enrolled)

    def revise(self, change: Callable[[Model, Progress], Model]) -> None:
        if shown := self._tab.bench.model:
            self._change(lambda model, progress: change(model or shown, progress))

    def _change(self, change: Callable[[Model | None, Progress], Model]) -> None:
        tab, shown = self._tab, self._tab.bench.model

        def work(progress: Progress) -> Model:
            return tab.service.change(shown, lambda latest: change(latest, progress), (), progress)

        def done(model: Model) -> None:
            tab.use(model)
            tab.strip.say(f"The model in service is {model.description}.")
            tab.diagnose_again()

        tab.messages.hide()
        tab.lane.run(work, done, "Revising the model")

    def _tell_of_vessels(self, model: Model, left_out: set[Example]) -> None:
        """Say where the model's classes are not simply those of the list."""
        kept = ", ".join(retraining.kept_names(model))
        removed = ", ".join(sorted({str(example.label) for example in left_out}))
        if removed:
            self._tab.messages.notice(
                f"Left out of training, because removed from the model: {removed}.",
                ("Train with them again", lambda: self.train(with_removed=True)),
            )
        elif kept:
            self._tab.messages.notice(
                f"Kept from the earlier model: {kept}.",
                ("Train on the list alone", lambda: self.train(afresh=True)),
            )
