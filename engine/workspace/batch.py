"""Diagnosing many recordings: on all cores or on a Dask cluster, with each result kept as it comes."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Generic, cast

from engine import __version__
from engine.condition.limit import Limit
from engine.core.files import Revision, quick_digest
from engine.data.context import looked_up
from engine.data.examples import Example
from engine.errors import InputError
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.pipeline import Assessed, Failure, ResultT
from engine.pipelines.recordings.diagnosing import diagnose_all
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress
from engine.tasks.registry import get_recording_pipeline, get_task
from engine.workspace.assessment_records import record_of, value_of
from engine.workspace.cluster import diagnose_on_cluster
from engine.workspace.records import key_of, packed, source_record, unpacked
from engine.workspace.store import Json, Store

SAVE_EVERY_S = 0.5  # the most work that a crash can lose
# Part of every result's key. Raise it when the same model and file may give another diagnosis than before.
JUDGING_VERSION = 15
_STORED_FIELDS = [field.name for field in fields(Diagnosis) if field.name not in ("example", "revision")]


def run_batch(
    model: Model,
    examples: Sequence[Example],
    progress: Progress,
    *,
    store: Store | None = None,
    scheduler: str | None = None,
) -> Iterator[Diagnosis | Failure[Example]]:
    """In input order. What `store` holds for this model and an unchanged file is not diagnosed again.

    The store keeps one batch for each task: the results of any other are removed. `scheduler` is the address of a
    Dask cluster to run on.
    """

    def diagnose(new: Sequence[Example]) -> Iterator[Diagnosis | Failure[Example]]:
        return _diagnose(model, new, progress, scheduler)

    if store is None:
        return diagnose(examples)
    journal = _Journal(
        store, model.task, key_of(JUDGING_VERSION, packed(model)), _diagnosis_record, _diagnosis_from
    )
    return journal.results(examples, diagnose, progress)


def assess_batch(
    task: Task,
    model: Model | None,
    examples: Sequence[Example],
    limits: Sequence[Limit],
    store: Store,
    progress: Progress,
) -> Iterator[Assessed[Example, Diagnosis] | Failure[Example]]:
    """As `run_batch`, for conditions. Those that come from the store have no figures."""

    def record(assessed: Assessed[Example, Diagnosis]) -> Json:
        diagnosis = assessed.diagnosis and _diagnosis_record(assessed.diagnosis)
        return [
            record_of((assessed.without_figures().rows, assessed.not_judged, assessed.model_problem)),
            diagnosis,
        ]

    def restore(example: Example, stored: Json) -> Assessed[Example, Diagnosis]:
        (rows, not_judged, problem), diagnosis = (
            value_of(stored[0], task),
            stored[1] and _diagnosis_from(example, stored[1]),
        )
        return Assessed(
            example,
            rows,
            not_judged,
            diagnosis,
            Revision.of(example.path),
            has_figures=False,
            model_problem=problem,
        )

    pipeline = get_recording_pipeline(task.name)
    judge_key = key_of(JUDGING_VERSION, __version__, model and packed(model), record_of(limits))
    return _Journal(store, task.name, judge_key, record, restore).results(
        examples, lambda new: pipeline.assess_each(model, new, limits, progress), progress
    )


@dataclass(frozen=True)
class _Journal(Generic[ResultT]):
    """The results of one task's last batch."""

    store: Store
    task_name: str
    judge_key: str  # stands for all that a result depends on, other than its recording
    record: Callable[[ResultT], Json]
    restore: Callable[[Example, Json], ResultT]

    def results(
        self,
        examples: Sequence[Example],
        judge: Callable[[Sequence[Example]], Iterator[ResultT | Failure[Example]]],
        progress: Progress,
    ) -> Iterator[ResultT | Failure[Example]]:
        """`judge` is given the examples that have no stored result."""
        store, section = self.store, f"results/{self.task_name}"
        keys = [self._key(example) for example, _ in progress.silent().each(examples)]
        stored = store.section(section)
        new_results = judge(
            [example for example, key in zip(examples, keys, strict=True) if key not in stored]
        )
        unsaved: dict[str, Json] = dict.fromkeys(stored.keys() - set(keys))  # None removes a result
        saved_at = time.monotonic()
        try:
            for example, key in zip(examples, keys, strict=True):
                result = self._restored(example, stored[key]) if key in stored else next(new_results)
                if key not in stored and not isinstance(result, Failure):
                    unsaved[key] = self.record(result)
                if time.monotonic() - saved_at > SAVE_EVERY_S:
                    store.put(section, unsaved)
                    unsaved, saved_at = {}, time.monotonic()
                yield result
        finally:
            store.put(section, unsaved)

    def _key(self, example: Example) -> str:
        source = source_record(replace(example, label=None), self.store) | looked_up(example.context)
        return key_of(self.judge_key, _revision(example), source)

    def _restored(self, example: Example, record: Json) -> ResultT | Failure[Example]:
        try:
            return self.restore(example, record)
        except InputError as error:  # the file has vanished this moment
            return Failure(example, error)


def _diagnosis_record(diagnosis: Diagnosis) -> Json:
    return packed({name: vars(diagnosis)[name] for name in _STORED_FIELDS})


def _diagnosis_from(example: Example, record: Json) -> Diagnosis:
    return Diagnosis(example, **cast(dict[str, Json], unpacked(record)), revision=Revision.of(example.path))


def _revision(example: Example) -> tuple[str, list[tuple[int, int]]] | None:
    """What changes when any of the example's files does; None if one cannot be read.

    The times catch a change that the digest's samples miss. The digest catches a copy that keeps the
    times, as one can on Windows.
    """
    with suppress(InputError):
        files = Revision.of(example.path).files
        return quick_digest(example.path), [(file.modified_ns, file.status_changed_ns) for file in files]
    return None


def _diagnose(
    model: Model, examples: Sequence[Example], progress: Progress, scheduler: str | None
) -> Iterator[Diagnosis | Failure[Example]]:
    if scheduler:
        return diagnose_on_cluster(model, examples, progress, scheduler)
    return diagnose_all(get_task(model.task), model, examples, progress)
