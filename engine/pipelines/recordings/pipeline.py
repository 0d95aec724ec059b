"""The pipeline of every task whose input is recordings."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.condition.assessment import Assessment
from engine.condition.limit import Level, Limit, no_such_measurement
from engine.data.discovery import find_examples
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.figures.types import Evidence, Figure
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.pipeline import Assessed, Failure, Per, Pipeline, Predictions, attempt_each
from engine.pipelines.recordings.conditions import assess_recording
from engine.pipelines.recordings.dataset import Dataset
from engine.pipelines.recordings.diagnosing import diagnose, diagnose_all
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.results import prediction_table
from engine.pipelines.recordings.scoring import evaluate_diagnoses, require_labels
from engine.pipelines.recordings.study import RecordingStudy
from engine.progress import Progress

if TYPE_CHECKING:
    import polars as pl

RecordingPredictions = Predictions[Example, Diagnosis]
SPANS_SHARE = 0.6  # of the progress bar, where the whole channel is looked at too


@dataclass(eq=False)
class RecordingPipeline(Pipeline[Example, Diagnosis]):
    """A task on recordings, joined to its own evidence and figures. `Pipeline` documents each function."""

    task: Task
    # The evidence in one example, from the task's findings.py. The model and its diagnosis may be None.
    explain: Callable[[Example, Model | None, Diagnosis | None, Progress], Evidence]
    # The inside of a model, for the Research page, from the task's figures. The examples are its training data.
    research_figures: Callable[[Model, Sequence[Example], Progress], tuple[Figure, ...]] = lambda *_: ()
    # Adds to a channel's assessment what no span shows alone, such as a vessel that passes. The example names it.
    with_whole_channel: Callable[[Assessment, Example, Model | None, Progress], Assessment] | None = None

    def find(
        self,
        data: Sequence[str | Path | Example],
        options: ImportOptions,
        label: str | None,
        choices: Mapping[str, object],
    ) -> list[Example]:
        context = self.task.context.parse(choices)
        examples = []
        for entry in data:
            examples += [entry] if isinstance(entry, Example) else find_examples([entry], options, context)
        return [
            example if example.label or not label else replace(example, label=label) for example in examples
        ]

    def user_limit(self, key: str, levels: Sequence[Level]) -> Limit:
        quantities = {quantity.key: quantity for quantity in self.task.instrument.quantities}
        if key not in quantities:
            raise no_such_measurement(key, list(quantities))
        limit, watched = Limit.from_user(quantities[key], levels), self.task.watched
        is_held_steady = watched and any(each.quantity.key == key for each in watched.tolerances)
        is_two_sided = is_held_steady and quantities[key].worse_when is None
        if is_two_sided and limit.floors is None and sum(level is not None for level in levels) == 1:
            raise InputError(
                Message("{key} can be too low or too high. Give its level as a range, LOW:HIGH.", key=key)
            )
        return limit

    def assess(
        self, model: Model | None, source: Example, limits: Sequence[Limit], progress: Progress
    ) -> Assessed[Example, Diagnosis]:
        if self.with_whole_channel is None:
            return assess_recording(self.task, model, source, limits, progress)
        assessed = assess_recording(self.task, model, source, limits, progress.portion(0, SPANS_SHARE))
        rows = tuple(
            self.with_whole_channel(row, source.edited(channel=row.channel), model, step)
            for row, step in progress.portion(SPANS_SHARE, 1).each(assessed.rows)
        )
        return replace(assessed, rows=rows)

    def study(
        self, sources: Sequence[Example], roles: Mapping[str, str], progress: Progress
    ) -> RecordingStudy:
        return RecordingStudy(Dataset(self.task, sources, roles, progress))

    def diagnose_each(
        self, model: Model, sources: Sequence[Example], progress: Progress
    ) -> Iterator[Diagnosis | Failure[Example]]:
        return diagnose_all(self.task, model, sources, progress)

    def tabulate(self, predictions: RecordingPredictions, per: Per) -> "pl.DataFrame":
        return prediction_table(predictions.diagnoses, per)

    def tally(self, diagnosis: Diagnosis) -> Counter[str]:
        return Counter([diagnosis.prediction])

    def score(self, model: Model, diagnoses: Sequence[Diagnosis]) -> Evaluation | None:
        has_labels = any(diagnosis.example.label for diagnosis in diagnoses)
        return evaluate_diagnoses(model, diagnoses) if has_labels else None

    def evaluate(self, model: Model, sources: Sequence[Example], progress: Progress) -> Evaluation:
        require_labels(sources)
        by_model_alone = partial(diagnose, self.task, model, measure=False)
        predictions = self.collect(model, attempt_each(by_model_alone, sources, progress))
        if predictions.failures:
            raise predictions.failures[0].error
        return evaluate_diagnoses(model, predictions.diagnoses)

    def research(self, model: Model, sources: Sequence[Example], progress: Progress) -> tuple[Figure, ...]:
        as_trained = [example.for_one_channel(joins_iq=model.is_complex) for example in sources]
        return self.research_figures(model, as_trained, progress)
