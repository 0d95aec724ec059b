"""What every task's pipeline does, whether its input is recordings or tables, and the predictions that it gives."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Literal, Protocol, TypeVar

from engine.condition.assessment import Assessment
from engine.condition.limit import Level, Limit
from engine.core.files import Revision
from engine.core.threads import in_parallel
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.figures.types import Figure
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.validation import Study
from engine.progress import Progress

if TYPE_CHECKING:
    import polars as pl

Per = Literal["window", "recording"]  # what a row of a recording's export stands for
MOST_SOURCES_WITH_FIGURES = 8  # a larger batch of assessments keeps none, so that its memory stays flat


class Source(Protocol):
    """One input as the user gave it: an `Example` of a recording, or a `TableSource`."""

    @property
    def path(self) -> Path: ...

    @property
    def files(self) -> list[Path]:
        """All that it is read from: a log may be put together from many."""

    @property
    def simulated(self) -> bool: ...


class Diagnosed(Protocol):
    """A model's answers for one source: a `Diagnosis` of a recording, or a `TableDiagnosis`."""

    @property
    def revision(self) -> Revision | None:
        """The input as it was when it was diagnosed."""


SourceT = TypeVar("SourceT", bound=Source)
DiagnosisT = TypeVar("DiagnosisT", bound=Diagnosed)
ResultT = TypeVar("ResultT")


@dataclass(frozen=True)
class Failure(Generic[SourceT]):
    """A source that got no answer, and why."""

    source: SourceT
    error: InputError


def not_judged_text(channel: str, reason: str) -> str:
    """The note on a channel that was passed over."""
    return Message("Channel {name} is not judged. {reason}", name=channel, reason=reason)


@dataclass(frozen=True, eq=False)
class Assessed(Generic[SourceT, DiagnosisT]):
    """The condition of one source."""

    source: SourceT
    rows: tuple[Assessment, ...]  # one for each judged channel or device, and at least one
    not_judged: Mapping[str, str]  # the other channels: why, by name
    diagnosis: DiagnosisT | None  # the model's, if there is one and it suits the source
    revision: Revision  # of the input, when it was assessed
    has_figures: bool = True  # false in a large batch
    model_problem: str = ""  # why the model does not suit the source, if it does not

    @property
    def worst(self) -> Assessment:
        return max(self.rows, key=lambda row: row.condition.rank)

    @property
    def notes(self) -> tuple[str, ...]:
        """On how the source was read, and on each channel that was not judged."""
        passed_over = (not_judged_text(name, reason) for name, reason in self.not_judged.items())
        return tuple(dict.fromkeys([*(note for row in self.rows for note in row.notes), *passed_over]))

    def without_figures(self) -> "Assessed[SourceT, DiagnosisT]":
        """A copy that takes little memory."""
        return replace(self, rows=tuple(row.without_figures() for row in self.rows), has_figures=False)


def attempt_each(
    work: Callable[[SourceT, Progress], ResultT], sources: Sequence[SourceT], progress: Progress
) -> Iterator[ResultT | Failure[SourceT]]:
    """In input order, on all cores. A source that is bad input does not stop the rest."""

    def attempt(source: SourceT) -> ResultT | Failure[SourceT]:
        try:
            return work(source, progress if len(sources) == 1 else progress.silent())
        except InputError as error:
            return Failure(source, error)

    for done, result in enumerate(in_parallel(attempt, sources), 1):
        progress.update(done / len(sources))
        yield result


def error_of_all(failures: Sequence[Failure[SourceT]]) -> InputError:
    """One error for a batch in which every source failed."""
    first, others = failures[0].error, len(failures) - 1
    if not others:
        return first
    more = Message.counted("{count:,} more failed too.", "{count:,} more failed too.", others)
    return InputError(sentences(first.reason, more), first.path, option=first.option)


class Pipeline(Protocol[SourceT, DiagnosisT]):
    """The steps from a task's input to its answers. `DiagnosisT` is a model's answers for one source.

    There are two: `RecordingPipeline` in recordings/pipeline.py, and `TablePipeline` in tables/pipeline.py.
    Each task makes one of them, as `PIPELINE` in engine/tasks/NAME/task.py.
    """

    task: Task

    @abstractmethod
    def find(
        self,
        data: Sequence[str | Path | SourceT],
        options: ImportOptions,
        label: str | None,
        choices: Mapping[str, object],
    ) -> list[SourceT]:
        """The sources in `data`, read with `options`. `label` is for what has none; `choices` are the task's own."""

    @abstractmethod
    def user_limit(self, key: str, levels: Sequence[Level]) -> Limit:
        """The user's watch, alert and danger levels on one measurement, checked."""

    @abstractmethod
    def assess(
        self, model: Model | None, source: SourceT, limits: Sequence[Limit], progress: Progress
    ) -> Assessed[SourceT, DiagnosisT]:
        """The source's condition, with all its figures. `limits` are the user's."""

    @abstractmethod
    def study(self, sources: Sequence[SourceT], roles: Mapping[str, str], progress: Progress) -> Study:
        """Open labelled sources for `validation.train` or `validation.compare`. `roles` maps labels to roles."""

    @abstractmethod
    def diagnose_each(
        self, model: Model, sources: Sequence[SourceT], progress: Progress
    ) -> Iterator[DiagnosisT | Failure[SourceT]]:
        """In input order. A source that cannot be diagnosed does not stop the rest."""

    @abstractmethod
    def tabulate(self, predictions: "Predictions[SourceT, DiagnosisT]", per: Per) -> "pl.DataFrame":
        """The predictions as the table that is exported. `per` matters only for recordings."""

    @abstractmethod
    def tally(self, diagnosis: DiagnosisT) -> Counter[str]:
        """How many recordings or rows got each verdict. Empty where the answer is a number."""

    @abstractmethod
    def score(self, model: Model, diagnoses: Sequence[DiagnosisT]) -> Evaluation | None:
        """The answers beside their labels, or None if there are no labels."""

    @abstractmethod
    def evaluate(self, model: Model, sources: Sequence[SourceT], progress: Progress) -> Evaluation:
        """Score the model. Every source must be readable, so that no score is quietly partial."""

    @abstractmethod
    def research(self, model: Model, sources: Sequence[SourceT], progress: Progress) -> tuple[Figure, ...]:
        """Figures of the inside of the model, from its training data where that is at hand."""

    def assess_each(
        self, model: Model | None, sources: Sequence[SourceT], limits: Sequence[Limit], progress: Progress
    ) -> Iterator[Assessed[SourceT, DiagnosisT] | Failure[SourceT]]:
        """In input order. A source that cannot be assessed does not stop the rest."""

        def assess(source: SourceT, step: Progress) -> Assessed[SourceT, DiagnosisT]:
            assessed = self.assess(model, source, limits, step)
            return assessed if len(sources) <= MOST_SOURCES_WITH_FIGURES else assessed.without_figures()

        return attempt_each(assess, sources, progress)

    def predict(
        self, model: Model, sources: Sequence[SourceT], progress: Progress
    ) -> "Predictions[SourceT, DiagnosisT]":
        """Diagnose all the sources."""
        return self.collect(model, self.diagnose_each(model, sources, progress))

    def collect(
        self, model: Model, results: Iterable[DiagnosisT | Failure[SourceT]]
    ) -> "Predictions[SourceT, DiagnosisT]":
        """Predictions from results that were made elsewhere, such as on a cluster."""
        return Predictions(self, model, tuple(results))


@dataclass(frozen=True, eq=False)
class Predictions(Generic[SourceT, DiagnosisT]):
    """A model's answers for some recordings or tables."""

    pipeline: Pipeline[SourceT, DiagnosisT]
    model: Model
    results: tuple[DiagnosisT | Failure[SourceT], ...]  # one for each source, in input order

    @cached_property
    def diagnoses(self) -> tuple[DiagnosisT, ...]:
        return tuple(result for result in self.results if not isinstance(result, Failure))

    @cached_property
    def failures(self) -> tuple[Failure[SourceT], ...]:
        return tuple(result for result in self.results if isinstance(result, Failure))

    @property
    def problems(self) -> tuple[str, ...]:
        """For each source that could not be read, its name and the reason."""
        return tuple(str(failure.error) for failure in self.failures)

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """The scores, if any of the sources has labels. The first use may read files."""
        return self.pipeline.score(self.model, self.diagnoses)

    @property
    def tally(self) -> Counter[str]:
        """How many recordings or rows got each verdict."""
        return sum(map(self.pipeline.tally, self.diagnoses), Counter())

    def table(self, per: Per = "window") -> "pl.DataFrame":
        """As `navdiag predict` writes it: a row for each window or recording, or for each row of a table."""
        self.require_any()
        return self.pipeline.tabulate(self, per)

    def replaced_inputs(self) -> list[Path]:
        """The inputs that no longer hold what was diagnosed. It looks at the files."""
        revisions = (diagnosis.revision for diagnosis in self.diagnoses)
        return [revision.path for revision in revisions if revision and not revision.is_current()]

    def require_any(self) -> None:
        """Raises `InputError` unless at least one source was diagnosed."""
        if not self.results:
            raise InputError(Message("There is nothing to diagnose."))
        if not self.diagnoses:
            raise error_of_all(self.failures)
