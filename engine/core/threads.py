"""Work spread over the cores. NumPy, libsndfile and scikit-learn release the interpreter while they compute."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_CORES = 16  # each thread holds a block of data, so more would cost memory for little gain
_AVAILABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CORES = min(MOST_CORES, _AVAILABLE)


class _OneThreadForEachProduct:
    """While the cores are shared out by us, a matrix product that spread over them too would take twice as long.

    The limit holds for the whole process, so it is lifted when the last user leaves.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_numpy_threads().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


@cache
def _numpy_threads() -> Any:
    import numpy  # noqa: F401 - so that its library is there to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


_ONE_THREAD_FOR_EACH_PRODUCT = _OneThreadForEachProduct()


def in_parallel(work: Callable[[T], R], items: Iterable[T], most_threads: int = CORES) -> Iterator[R]:
    """Like `map`, on up to `most_threads` threads, with the results in order.

    Items are drawn only just ahead of the results, so memory stays flat however many there are.
    """
    threads = min(CORES, most_threads)
    with _ONE_THREAD_FOR_EACH_PRODUCT, ThreadPoolExecutor(threads) as pool:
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
