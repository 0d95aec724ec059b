"""The largest inputs that are read. Anything beyond is refused before memory is spent on it."""

from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    remedy: str

    def enforce(self, amount: int, path: Path) -> None:
        if amount > self.most:
            raise InputError(
                f"{path}: {amount:,} {self.what} is past the limit of {self.most:,}. {self.remedy}"
            )


CHANNELS = Limit(1024, "channels", "Export fewer channels, with one row for each sample.")
COLUMNS = Limit(10_000, "columns", "Export fewer columns.")
FRAMES = Limit(10**11, "samples in a channel", "Split the recording.")
CELLS = Limit(500_000_000, "cells", "Split the table.")
LINE_BYTES = Limit(1 << 20, "bytes in one line", "Check that this is a table, with one row on each line.")
LOADED_BYTES = Limit(
    2 << 30,
    "bytes, in a format that is read whole,",
    "Split the file, or save a recording as WAV, HDF5 or .npy, which are read in pages.",
)
