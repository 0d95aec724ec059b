"""Opening an HDF5 file, also one that its writer still has open or never closed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import h5py

from engine.errors import InputError
from engine.messages import Message

# The library raises the same type for every failure, so they are told apart by its words.
OPEN_FOR_WRITING = (
    "already open for write",
    "flag values don't match",
)  # in another process, and in this one
TRUNCATED = "truncated file"


class Hdf5File:
    """Opens the file anew for each page.

    HDF5 would hand a handle that stayed open, with its stale cache, to whoever next opened the file in this process.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: tuple[str, ...] = ()
        self._kept: h5py.File | None = None

    @contextmanager
    def kept_open(self) -> Iterator[h5py.File]:
        """One handle for all the reads in the block. For use before other threads know of this object."""
        with self.opened() as file:
            self._kept = file
            try:
                yield file
            finally:
                self._kept = None

    @contextmanager
    def opened(self) -> Iterator[h5py.File]:
        with ExitStack() as stack:
            yield self._kept if self._kept is not None else stack.enter_context(self._open(stack))

    def _open(self, stack: ExitStack) -> h5py.File:
        try:
            return h5py.File(self.path, "r", locking=False)
        except OSError as error:
            if TRUNCATED in str(error):
                reason = Message(
                    "The file is cut off, and HDF5 cannot be read in part. Copy or export it again."
                )
                raise InputError(reason, self.path) from error
            if not any(words in str(error) for words in OPEN_FOR_WRITING):
                raise
        self.notes = (
            Message("The file is still being written, or was never closed; its last samples may be missing."),
        )
        with suppress(OSError):  # works if the writer allows for readers ("single writer, multiple readers")
            return h5py.File(self.path, "r", locking=False, swmr=True)
        # Through a Python file, the library does not heed the mark that a writer leaves.
        return h5py.File(stack.enter_context(self.path.open("rb")), "r")
