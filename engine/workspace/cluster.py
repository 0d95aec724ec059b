"""Diagnosing recordings on a Dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from time import monotonic, sleep
from typing import TYPE_CHECKING

from engine.data.examples import Example
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.pipeline import Failure
from engine.pipelines.recordings.diagnosing import diagnose_all
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress
from engine.tasks.registry import get_task

if TYPE_CHECKING:
    from distributed import Client, Future

FILES_A_TASK, TASKS_AHEAD = 8, 256
PATIENCE_S = 10  # for the scheduler to answer, and for a worker to join one that has none
POLL_S = 0.25


def diagnose_on_cluster(
    model: Model, examples: Sequence[Example], progress: Progress, scheduler: str
) -> Iterator[Diagnosis | Failure]:
    """The workers need NavDiag installed, and the recordings at the same absolute paths."""
    with _without_dasks_tracebacks(), _connect(scheduler) as client, _blaming(scheduler):
        _wait_for_a_worker(client, scheduler, progress)
        shared = client.scatter([model], broadcast=True, hash=False, timeout=PATIENCE_S)[0]
        wave = FILES_A_TASK * TASKS_AHEAD
        for first in range(0, len(examples), wave):
            starts = range(first, min(first + wave, len(examples)), FILES_A_TASK)
            chunks = [examples[start : start + FILES_A_TASK] for start in starts]
            futures = [
                client.submit(_work, shared, [replace(e, path=e.path.absolute()) for e in chunk], pure=False)
                for chunk in chunks
            ]
            for start, chunk, future in zip(starts, chunks, futures, strict=True):
                progress.update(start / len(examples))
                results = _results(future, client, scheduler, progress)
                for result, example in zip(results, chunk, strict=True):
                    yield (
                        Failure(example, result.error)
                        if isinstance(result, Failure)
                        else replace(result, example=example)
                    )


@contextmanager
def _without_dasks_tracebacks() -> Iterator[None]:
    """Dask's client logs one when it loses its scheduler. The error that is raised here says all there is to say."""

    def is_plain(record: logging.LogRecord) -> bool:
        return record.exc_info is None

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_plain)
    try:
        yield
    finally:
        logger.removeFilter(is_plain)


def _connect(scheduler: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask. Install NavDiag with its `cluster` extra.") from None
    try:
        return Client(scheduler, timeout=PATIENCE_S)
    except (OSError, ValueError) as error:
        raise InputError(f"{scheduler}: no Dask scheduler answers there ({error}).") from None


@contextmanager
def _blaming(scheduler: str) -> Iterator[None]:
    """Turn whatever goes wrong on the cluster into an error that names it."""
    from distributed import CancelledError, KilledWorker

    try:
        yield
    except InputError:
        raise
    except (CancelledError, KilledWorker) as error:
        raise InputError(
            f"{scheduler}: the cluster's workers or its scheduler stopped before the work was done. "
            "Look in their logs for the cause, such as a lack of memory, and then run this again."
        ) from error
    except Exception as error:  # Dask raises here whatever was raised on another machine
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise InputError(
            f"{scheduler}: the cluster could not do the work ({cause}). Check that the scheduler and its "
            "workers are running, and have this release of NavDiag installed."
        ) from error


def _wait_for_a_worker(client: "Client", scheduler: str, progress: Progress) -> None:
    """Dask itself would wait for ever."""
    deadline = monotonic() + PATIENCE_S
    while not client.nthreads(callback_timeout=PATIENCE_S):
        progress.check()
        if monotonic() > deadline:
            raise InputError(
                f"{scheduler}: the scheduler has no workers. Start one with `dask worker {scheduler}`, "
                "or leave the scheduler out to work on this machine."
            )
        sleep(POLL_S)


def _results(
    future: "Future", client: "Client", scheduler: str, progress: Progress
) -> list[Diagnosis | Failure]:
    """Waits for as long as the job is wanted, and there is a worker left to do it."""
    while True:
        try:
            return future.result(timeout=POLL_S)
        except TimeoutError:
            if future.done():  # the error is the task's own
                return future.result()
        progress.check()
        _wait_for_a_worker(client, scheduler, progress)


def _work(model: Model, examples: list[Example]) -> list[Diagnosis | Failure]:
    results = diagnose_all(get_task(model.task), model, examples, Progress())
    return [
        result if example.path.exists() else _out_of_reach(example)
        for result, example in zip(results, examples, strict=True)
    ]


def _out_of_reach(example: Example) -> Failure:
    reason = Message(
        "The cluster's worker has no such file. "
        "Every worker needs the recordings at the same absolute paths as this machine."
    )
    return Failure(example, InputError(reason, example.path))
