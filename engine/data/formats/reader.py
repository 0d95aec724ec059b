"""What a format's reader is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from engine.data.options import ImportOptions
from engine.data.signal import Signal


@dataclass(frozen=True)
class Contents:
    """What a reader finds in a file."""

    signals: tuple[Signal, ...]  # one for each set of channels that share a clock
    notes: tuple[str, ...] = ()  # what the user should know, such as that the file was cut off
    understood: ImportOptions | None = None  # the choices made, where the format leaves any


Reader: TypeAlias = Callable[[Path, ImportOptions], Contents]
