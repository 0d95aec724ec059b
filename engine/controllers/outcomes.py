"""What the work of the shared commands hands to the step that lands it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic

from engine.errors import InputError
from engine.model.model import Model
from engine.pipelines.pipeline import DiagnosisT, Predictions, Source, SourceT


@dataclass(frozen=True)
class Opened:
    """Files that were dropped or chosen together."""

    model: Model | None
    data_paths: list[Path]


@dataclass(frozen=True)
class StoredModel:
    """One of the workspace's models."""

    model: Model
    trained_on: Sequence[Source]  # empty if it was imported


@dataclass
class Restored:
    """What the workspace held. What could not be read is a problem, and the rest is brought back."""

    landings: list[Callable[[], None]] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome(Generic[SourceT, DiagnosisT]):
    """What diagnosing gave."""

    results: Predictions[SourceT, DiagnosisT]
    land_data: Callable[[], None] = lambda: None  # brings the data on show up to date with the files
    replaced: Sequence[Path] = ()  # the files whose earlier verdicts these replace
