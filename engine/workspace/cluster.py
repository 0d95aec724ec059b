"""Diagnosing recordings on a Dask cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.data.examples import Example
from engine.errors import InputError
from engine.progress import Progress
from engine.tasks.model import Model
from engine.tasks.recordings.diagnosing import diagnose_all
from engine.tasks.recordings.diagnosis import Diagnosis, Failure

FILES_A_TASK, TASKS_AHEAD = 8, 256


def diagnose_on_cluster(
    model: Model, examples: Sequence[Example], progress: Progress, scheduler: str
) -> Iterator[Diagnosis | Failure]:
    """The workers need NavDiag installed, and the recordings at the same absolute paths."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask. Install NavDiag with its `cluster` extra.") from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"{scheduler}: no Dask scheduler answers there ({error}).") from None
    with client:
        shared, wave = client.scatter([model], broadcast=True, hash=False)[0], FILES_A_TASK * TASKS_AHEAD
        for first in range(0, len(examples), wave):
            starts = range(first, min(first + wave, len(examples)), FILES_A_TASK)
            chunks = [examples[start : start + FILES_A_TASK] for start in starts]
            futures = [
                client.submit(_work, shared, [replace(e, path=e.path.absolute()) for e in chunk], pure=False)
                for chunk in chunks
            ]
            for start, chunk, future in zip(starts, chunks, futures, strict=True):
                progress.update(start / len(examples))
                yield from (
                    replace(result, example=example)
                    for result, example in zip(future.result(), chunk, strict=True)
                )


def _work(model: Model, examples: list[Example]) -> list[Diagnosis | Failure]:
    return list(diagnose_all(model, examples, Progress()))
