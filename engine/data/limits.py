"""The largest inputs that are read. Anything beyond is refused before memory is spent on it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.messages import Message


@dataclass(frozen=True)
class Limit:
    most: int
    refusal: Callable[[int, int], Message]  # from the amount that was met, and `most`

    def enforce(self, amount: int, path: Path) -> None:
        """Raises if the file at `path` has more than the limit."""
        if amount > self.most:
            raise InputError(self.refusal(amount, self.most), path)


CHANNELS = Limit(
    1024,
    lambda amount, most: Message(
        "{amount:,} channels is past the limit of {most:,}. "
        "Export fewer channels, with one row for each sample.",
        amount=amount,
        most=most,
    ),
)
COLUMNS = Limit(
    10_000,
    lambda amount, most: Message(
        "{amount:,} columns is past the limit of {most:,}. Export fewer columns.", amount=amount, most=most
    ),
)
FRAMES = Limit(
    10**11,
    lambda amount, most: Message(
        "{amount:,} samples in a channel is past the limit of {most:,}. Split the recording.",
        amount=amount,
        most=most,
    ),
)
CELLS = Limit(
    500_000_000,
    lambda amount, most: Message(
        "{amount:,} cells is past the limit of {most:,}. Split the table.", amount=amount, most=most
    ),
)
LINE_BYTES = Limit(
    1 << 20,
    lambda amount, most: Message(
        "{amount:,} bytes in one line is past the limit of {most:,}. "
        "Check that this is a table, with one row on each line.",
        amount=amount,
        most=most,
    ),
)
LOADED_BYTES = Limit(
    2 << 30,
    lambda amount, most: Message(
        "{amount:,} bytes, in a format that is read whole, is past the limit of {most:,}. "
        "Split the file, or save a recording as WAV, HDF5 or .npy, which are read in pages.",
        amount=amount,
        most=most,
    ),
)
