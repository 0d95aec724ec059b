"""Running a model on new data."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from engine.api.sources import Data, examples
from engine.data.examples import Example
from engine.evaluation.metrics import Evaluation
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.pipeline import Diagnosed, Failure, Predictions
from engine.progress import Progress
from engine.tasks.registry import get_pipeline, get_recording_pipeline, get_table_pipeline
from engine.workspace.store import Store


def predict(
    model: Model,
    data: Data,
    *,
    journal: str | Path | None = None,
    scheduler: str | None = None,
    on_result: Callable[[object], None] | None = None,
    strict: bool = True,
    progress: Progress | None = None,
    **choices: Any,
) -> Predictions:
    """Diagnose everything in `data`. A file that cannot be read does not stop the rest.

    The result's `table()` is a polars frame, as `navdiag predict` writes it, and its `problems` name the files
    that could not be read.

    Args:
        model: What `train` or `load_model` returned.
        data: Recordings or tables; see `engine.api`.
        journal: For recordings, a folder in which results are kept as they come, so that an interrupted call resumes.
        scheduler: For recordings, the address of a Dask cluster to run on.
        on_result: Is called with each source's diagnosis or `Failure`, as it comes.
        strict: Whether to raise `InputError` if no source at all could be diagnosed.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    pipeline, progress = get_pipeline(model.task), progress or Progress()
    sources = examples(model.task, data, **choices)
    if pipeline.task.kind is TaskKind.RECORDINGS:
        arriving = _diagnose_recordings(model, sources, journal, scheduler, progress)
    else:
        arriving = get_table_pipeline(model.task).diagnose_each(model, sources, progress)
    results = []
    for result in arriving:
        results.append(result)
        if on_result:
            on_result(result)
    predictions = pipeline.collect(model, results)
    if strict:
        predictions.require_any()
    return predictions


def _diagnose_recordings(
    model: Model,
    recordings: Sequence[Example],
    journal: str | Path | None,
    scheduler: str | None,
    progress: Progress,
) -> Iterator[Diagnosed | Failure]:
    if not (journal or scheduler):
        return get_recording_pipeline(model.task).diagnose_each(model, recordings, progress)
    from engine.workspace.batch import run_batch

    store = Store(Path(journal)) if journal else None
    return run_batch(model, recordings, progress, store=store, scheduler=scheduler)


def evaluate(model: Model, data: Data, *, progress: Progress | None = None, **choices: Any) -> Evaluation:
    """Score the model on labelled data. Every file must be readable, so that no score is quietly partial.

    Args:
        model: What `train` or `load_model` returned.
        data: Labelled recordings, or one table with its target column; see `engine.api`.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    sources = examples(model.task, data, **choices)
    return get_pipeline(model.task).evaluate(model, sources, progress or Progress())
