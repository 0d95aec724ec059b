"""The controller of a task whose input is recordings. It tells their condition, with or without a model."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine import api
from engine.condition.instrument import Proposal
from engine.controllers.conditions import Conditions, Result
from engine.controllers.controller import replaced_text
from engine.controllers.event import Event
from engine.controllers.inspection import HeldOut, Inspection, Inspector
from engine.controllers.job import Job, JobKind, OpaqueJob
from engine.controllers.outcomes import Outcome
from engine.controllers.recording_lists import RecordingLists
from engine.controllers.requests import ReportSubject, Results
from engine.controllers.selection import Selection
from engine.controllers.wording import states_summary
from engine.core.files import refuse_overwriting
from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.signals import ChannelView
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.assessments import Assessments
from engine.pipelines.pipeline import Assessed, Failure, Per
from engine.pipelines.recordings.dataset import learnable
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.scoring import held_out_diagnosis
from engine.progress import Progress
from engine.tasks.registry import get_recording_pipeline
from engine.workspace.store import Store

Batch = Assessments[Example, Diagnosis]
OnResult = Callable[[object], None]


class RecordingController(RecordingLists):
    def __init__(self, task: Task, store: Store | None = None) -> None:
        super().__init__(task, store)
        self.conditions = Conditions()
        self.assessed: Event[[Sequence[Example]]] = Event()  # the batch; with those that the user asked about
        self.edited.connect(
            lambda: self.conditions.keep_only([*self.sources("train"), *self.sources("diagnose")])
        )

    @property
    def can_go_live(self) -> bool:
        return True

    @property
    def has_results(self) -> bool:
        return self.has(self.batch)

    @property
    def batch_results(self) -> list[Result]:
        """Those that have come so far, in the order of the list."""
        return self.conditions.known_of(self.sources(self.batch))

    @property
    def summary(self) -> str:
        states = map(self.conditions.state_of, self.sources(self.batch))
        return super().summary if self.results else states_summary(Counter(filter(None, states)))

    # What recordings are judged by

    def _can_have_limit(self, key: str) -> bool:
        return any(quantity.key == key for quantity in self.task.instrument.quantities)

    def _forget_conditions(self) -> None:
        self.conditions.keep_only([])

    def judge_anew(self) -> None:
        """As under new limits, since something else that bears on the conditions has changed."""
        self._use_limits(dict(self.limits))

    def use_new_catalogue(self) -> None:
        """A bearing's number may now stand for other multiples."""
        if "designation" in self.task.context.model_fields:
            self.judge_anew()

    def accept(self, selection: Selection, proposal: Proposal) -> None:
        """Give the recording on show the proposed values, in a way that can be undone."""
        entries = list(self.entries[selection.purpose])
        if (entry := selection.current) and entry in entries:
            row, example = entries.index(entry), entry.example
            entries[row] = replace(
                entry, example=replace(example, context=example.context.changed(**proposal.values))
            )
            self.set_entries(selection.purpose, entries, [row])
            self.relabelled.emit(
                Message("Took {values} for {name}.", values=proposal.title, name=example.name)
            )

    def _use(self, model: Model | None, trained_on: Sequence[Example] = ()) -> None:
        self._just_added = ()
        super()._use(model, learnable(trained_on))

    # The batch

    def diagnose(self, on_result: OnResult | None = None) -> OpaqueJob:
        """The condition of the batch. With a model there are `results` too."""
        subjects, self._just_added = self._just_added or self.sources(self.batch), ()
        if self.model:
            job: OpaqueJob = super().diagnose(on_result)
            self.results = None  # they go at once, to make room for those that arrive
            self.changed.emit()
        else:
            job = self._measure(on_result)
        return job.then(lambda _: self.assessed.emit(subjects))

    def complete(self, on_result: OnResult | None = None) -> OpaqueJob | None:
        """After an edit, with no model: measure what has no condition yet."""
        is_complete = len(self.batch_results) == len(self.entries[self.batch])
        return None if self.model or is_complete else self._measure(on_result)

    def update_results(self) -> OpaqueJob:
        if self.results:
            return super().update_results()
        shown, assess, by = self.batch_results, self._assessor(), (self.model, self.limits)

        def work(progress: Progress) -> tuple[list[Path], Sequence[Result]]:
            replaced = [
                each.source.path
                for each in shown
                if isinstance(each, Assessed) and not each.revision.is_current()
            ]
            return replaced, assess(progress).results if replaced else ()

        def land(outcome: tuple[list[Path], Sequence[Result]]) -> None:
            replaced, results = outcome
            if replaced and self.model is by[0] and self.limits is by[1]:
                self.conditions.note(results)
                self.noticed.emit(replaced_text(replaced))
                self.rediagnosed.emit(replaced)

        return Job(work, land)

    def _measure(self, on_result: OnResult | None) -> Job[Batch]:
        assess = self._assessor(on_result)
        return Job(
            assess, lambda batch: self.conditions.note(batch.results), Message("Measuring"), JobKind.MEASURING
        )

    def _assessor(
        self, on_result: OnResult | None = None, position: int | None = None
    ) -> Callable[[Progress], Batch]:
        """What assesses the batch as it is listed now, or one of it. What the workspace holds is not done again."""
        name, examples, model, limits = self.task.name, self.sources(self.batch), self.model, self.limits
        journal = self.store.folder if position is None else None  # it keeps the last batch, and nothing else
        store = self.store
        examples = examples if position is None else [examples[position]]
        return lambda progress: api.assess(
            name,
            examples,
            model,
            limits=limits,
            journal=journal,
            on_result=on_result,
            strict=False,
            workspace=store,
            progress=progress,
        )

    def _diagnoser(
        self, model: Model, on_result: OnResult | None = None
    ) -> Callable[[Progress], Outcome[Example, Diagnosis]]:
        assess, pipeline = self._assessor(on_result), get_recording_pipeline(self.task.name)

        def diagnose(progress: Progress) -> Outcome[Example, Diagnosis]:
            batch = assess(progress)
            results = pipeline.collect(model, map(_diagnosis_in, batch.results))
            _ = results.evaluation  # cached from now on
            return Outcome(results, partial(self.conditions.note, batch.results))

        return diagnose

    # One recording

    def inspect(
        self, example: Example, show_signal: Callable[[ChannelView], None], channel: str | None = None
    ) -> Job[Inspection]:
        """Its condition and evidence, on this channel or the worst. `show_signal` is called on the job's thread."""
        known = self.conditions.of(example)
        earlier = known if isinstance(known, Assessed) else None
        is_in_batch = any(listed is example for listed in self.sources(self.batch))
        held_out = None if is_in_batch else self._held_out(example)
        inspector = Inspector(self.task, self.model, self.limits, earlier, held_out)

        def land(inspection: Inspection) -> None:
            is_current = self.model is inspector.model and self.limits is inspector.limits
            if is_current and earlier is None and not inspection.is_held_out:
                self.conditions.note([inspection.assessed])

        return Job(partial(inspector.inspect, example, channel, show_signal), land)

    def _held_out(self, example: Example) -> HeldOut | None:
        if self.model is None or example not in self.trained_on:
            return None
        position, digests = self.trained_on.index(example), self.model.digests
        # The two are in the same order, unless a file is listed twice or enrolment has added digests.
        if len(digests) == len(self.trained_on):
            digests = (digests[position],)
        diagnosis = held_out_diagnosis(self.task, self.model, position, example)
        return HeldOut(diagnosis, digests) if diagnosis else None

    def result_position(self, example: Example | None) -> int | None:
        """Where this entry is in the batch, if it belongs to it."""
        return next(
            (place for place, listed in enumerate(self.sources(self.batch)) if listed is example), None
        )

    # Files

    def export(self, path: Path, per: Per | None = "recording") -> OpaqueJob:
        """The model's verdicts. With no `per`, or no verdicts, it is the table that `navdiag assess` writes."""
        if per and self.results:
            return super().export(path, per)

        def write(batch: Batch) -> None:
            from engine.data.writing import write_table

            write_table(batch.table(), path)

        return self._write_batch(path, self._assessor(), write)

    def report(self, path: Path, subject: ReportSubject) -> OpaqueJob:
        """On the condition of the batch or of one recording in it, or else on the model's scores."""
        if self.model and not (isinstance(subject, Results) and self.has_results):
            return super().report(path, subject)
        assess = self._assessor(position=subject.position if isinstance(subject, Results) else None)
        return self._write_batch(path, assess, lambda batch: api.report_assessments(batch, path))

    def _write_batch(
        self, path: Path, assess: Callable[[Progress], Batch], write: Callable[[Batch], None]
    ) -> OpaqueJob:
        """What is written is of the files as they are now, and what is on show is brought up to date with it."""
        inputs, update = self.input_paths, self.update_results()

        def work(progress: Progress) -> Callable[[], None]:
            refuse_overwriting(path, inputs)
            landing = update.prepare(progress)
            write(assess(progress))
            return landing

        return Job(work, lambda landing: landing(), kind=JobKind.SAVING)


def _diagnosis_in(result: Result) -> Diagnosis | Failure[Example]:
    """A recording that the model does not suit has its condition, but no verdict."""
    if isinstance(result, Failure):
        return result
    if result.diagnosis:
        return result.diagnosis
    return Failure(result.source, InputError(result.model_problem, result.source.path))
