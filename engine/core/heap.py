"""Giving freed memory back to the system."""

import ctypes
import sys


def release_freed_memory() -> None:
    """GNU's C library keeps what each thread has freed, so a process with many threads would seem to grow."""
    if sys.platform == "linux" and hasattr(c_library := ctypes.CDLL(None), "malloc_trim"):
        c_library.malloc_trim(0)
