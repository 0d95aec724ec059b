"""The functions through which the API reaches recordings. `tables.pipeline` has the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from engine.data.discovery import find_examples
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.progress import Progress
from engine.tasks.model import Model
from engine.tasks.recordings.dataset import Dataset
from engine.tasks.recordings.diagnosing import diagnose_all
from engine.tasks.recordings.diagnosis import Diagnosis, Failure
from engine.tasks.recordings.results import Per, prediction_table
from engine.tasks.recordings.scoring import evaluate_diagnoses, require_labels
from engine.tasks.recordings.training import compare, train
from engine.tasks.task import Task

if TYPE_CHECKING:
    import polars as pl

__all__ = ["Dataset", "compare", "evaluate", "find", "predict", "train"]


@dataclass(frozen=True)
class Predictions:
    diagnoses: tuple[Diagnosis, ...]
    failures: tuple[Failure, ...]

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(failure.message for failure in self.failures)

    def table(self, per: Per = "window") -> "pl.DataFrame":
        return prediction_table(self.diagnoses, per)


def find(
    task: Task, data: Sequence[Any], options: ImportOptions, label: str | None, choices: dict[str, Any]
) -> list[Example]:
    context = task.context.parse(choices)
    found = [
        e
        for entry in data
        for e in ([entry] if isinstance(entry, Example) else find_examples([entry], options, context))
    ]
    return [example if example.label or not label else replace(example, label=label) for example in found]


def predict(
    model: Model, examples: Sequence[Example], progress: Progress, run: Callable = diagnose_all
) -> Predictions:
    results = list(run(model, examples, progress))
    failures = tuple(result for result in results if isinstance(result, Failure))
    problems = [failure.message for failure in failures]
    if len(problems) == len(results):
        more = f" ({len(problems) - 1} more failed too.)" if len(problems) > 1 else ""
        raise InputError(problems[0] + more if problems else "There is nothing to diagnose.")
    return Predictions(tuple(result for result in results if isinstance(result, Diagnosis)), failures)


def evaluate(model: Model, examples: Sequence[Example], progress: Progress) -> Evaluation:
    """Every file must be readable, so that no score is quietly partial."""
    require_labels(examples)
    predictions = predict(model, examples, progress)
    if predictions.problems:
        raise InputError(predictions.problems[0])
    return evaluate_diagnoses(model, predictions.diagnoses)
