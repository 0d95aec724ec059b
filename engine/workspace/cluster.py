"""Diagnosing recordings on a Dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import Event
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

FILES_A_JOB = 8  # so that the work outweighs the cost of sending it
JOBS_AHEAD = 256  # submitted at once, which bounds the results that wait on the cluster
CLUSTER_WAIT_S = 10  # for the scheduler to answer, and for a worker to join one that has none
POLL_S = 0.25  # between looks at whether the user has cancelled


def diagnose_on_cluster(
    model: Model, examples: Sequence[Example], progress: Progress, scheduler: str
) -> Iterator[Diagnosis | Failure[Example]]:
    """Results in input order, from the cluster whose `scheduler` has this address.

    The workers need NavDiag installed, and the recordings at the same absolute paths.
    """
    with _without_dasks_tracebacks(), _connect(scheduler) as client, _reporting_failures(scheduler):
        _wait_for_a_worker(client, scheduler, progress)
        shared = client.scatter([model], broadcast=True, hash=False, timeout=CLUSTER_WAIT_S)[0]
        wave = FILES_A_JOB * JOBS_AHEAD
        for first in range(0, len(examples), wave):
            starts = range(first, min(first + wave, len(examples)), FILES_A_JOB)
            chunks = [examples[start : start + FILES_A_JOB] for start in starts]
            futures = [
                client.submit(_work, shared, _with_absolute_paths(chunk), pure=False) for chunk in chunks
            ]
            for start, chunk, future in zip(starts, chunks, futures, strict=True):
                progress.update(start / len(examples))
                results = _results(future, client, scheduler, progress)
                for result, example in zip(results, chunk, strict=True):
                    if isinstance(result, Failure):
                        yield Failure(example, result.error)
                    else:
                        yield replace(result, example=example)


def _with_absolute_paths(examples: Sequence[Example]) -> list[Example]:
    return [replace(example, path=example.path.absolute()) for example in examples]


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
        raise InputError(Message("A cluster needs Dask. Install NavDiag with its `cluster` extra.")) from None
    try:
        return Client(scheduler, timeout=CLUSTER_WAIT_S)
    except (OSError, ValueError) as error:
        raise InputError(
            Message("No Dask scheduler answers there ({cause}).", cause=error), scheduler
        ) from None


@contextmanager
def _reporting_failures(scheduler: str) -> Iterator[None]:
    """Turn whatever goes wrong on the cluster into an error that names it."""
    from distributed import CancelledError, KilledWorker

    try:
        yield
    except InputError:
        raise
    except (CancelledError, KilledWorker) as error:
        reason = Message(
            "The cluster's workers or its scheduler stopped before the work was done. "
            "Look in their logs for the cause, such as a lack of memory, and then run this again."
        )
        raise InputError(reason, scheduler) from error
    except Exception as error:  # Dask raises here whatever was raised on another machine
        reason = Message(
            "The cluster could not do the work ({cause}). Check that the scheduler and its "
            "workers are running, and have this release of NavDiag installed.",
            cause=(str(error).strip() or type(error).__name__).splitlines()[0].rstrip("."),
        )
        raise InputError(reason, scheduler) from error


def _wait_for_a_worker(client: "Client", scheduler: str, progress: Progress) -> None:
    """Dask itself would wait for ever."""
    deadline = monotonic() + CLUSTER_WAIT_S
    while not client.nthreads(callback_timeout=CLUSTER_WAIT_S):
        progress.check()
        if monotonic() > deadline:
            reason = Message(
                "The scheduler has no workers. Start one with `dask worker {scheduler}`, "
                "or leave the scheduler out to work on this machine.",
                scheduler=scheduler,
            )
            raise InputError(reason, scheduler)
        sleep(POLL_S)


def _results(
    future: "Future", client: "Client", scheduler: str, progress: Progress
) -> list[Diagnosis | Failure[Example]]:
    """Waits for as long as the job is wanted, and there is a worker left to do it."""
    # Not `result(timeout=...)`: if that runs out while the result is on its way, Dask fails in its own code.
    is_done = Event()
    future.add_done_callback(lambda _: is_done.set())
    while not is_done.wait(POLL_S):
        progress.check()
        _wait_for_a_worker(client, scheduler, progress)
    return future.result()


def _work(model: Model, examples: list[Example]) -> list[Diagnosis | Failure[Example]]:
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
