"""What a format's reader is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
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
    # The single numbers that the file states beside its signals, such as a shaft's speed, by their full names.
    stated_numbers: Mapping[str, float] = field(default_factory=dict)
    left_out: tuple[Signal, ...] = ()  # taken for axes, and so no channels unless they are asked for by name
    # Those of `notes` that say so, by the name of the axis.
    left_out_notes: Mapping[str, str] = field(default_factory=dict)
    stated_pairs: str = ""  # which channels are I and Q, as `pairs_as_text` writes it


Reader: TypeAlias = Callable[[Path, ImportOptions], Contents]
