"""A file for readers that keep their place in it, but must not hold it open.

Windows cannot rename, move or delete a file that is open.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ReopeningFile(io.BufferedReader):
    """Open only inside `opened()`, each time at the position where it was left."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        self._path, self._position = path, 0
        self.close()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """For one thread at a time."""
        super().__init__(io.FileIO(self._path))  # the library that reads holds this object, so it is reused
        try:
            self.seek(self._position)
            yield
        finally:
            self._position = self.tell()
            self.close()
