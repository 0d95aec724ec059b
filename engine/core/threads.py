"""Work spread over the cores. NumPy, libsndfile and scikit-learn release the interpreter while they compute."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_CORES = 16  # each thread holds a block of data, so more would cost memory for little gain
_AVAILABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CORES = min(MOST_CORES, _AVAILABLE)


def in_parallel(work: Callable[[T], R], items: Iterable[T], most_threads: int = CORES) -> Iterator[R]:
    """Like `map`, on up to `most_threads` threads, with the results in order.

    Items are drawn only just ahead of the results, so memory stays flat however many there are.
    """
    threads = min(CORES, most_threads)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[R]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > threads + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()
