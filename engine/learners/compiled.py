"""Functions that numba compiles. Importing this module imports numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache

P = ParamSpec("P")
R = TypeVar("R")


class _OptionalCache(FunctionCache):
    """numba's cache of machine code, except that a failure to write it is no error."""

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):  # the disk is full
            super().save_overload(sig, data)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, and keep the machine code for later runs if there is anywhere to write it.

    numba's own `cache=True` fails where there is not. Its cache is never put in a shared temporary folder,
    because loading it runs code.
    """
    compiled = njit(nogil=True)(function)
    with suppress(RuntimeError):  # neither the installation nor the home folder can be written to
        compiled._cache = _OptionalCache(function)  # type: ignore[attr-defined]
    return cast(Callable[P, R], compiled)
