"""What the user has chosen, as the controllers' commands take it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from engine import api
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.pipeline import Source
from engine.progress import Progress


@dataclass(frozen=True)
class Training:
    """How to train a model."""

    method: str | None = None  # None is the task's default
    settings: Mapping[str, object] | None = None
    seed: int = 0

    def fit(
        self, task: Task, sources: Sequence[Source], roles: Mapping[str, str], progress: Progress
    ) -> Model:
        return api.train(
            task.name, sources, self.method, self.settings, seed=self.seed, roles=roles, progress=progress
        )


@dataclass(frozen=True)
class Comparison:
    """Which methods to validate on the same folds."""

    settings: Mapping[str, Mapping[str, object]]  # by the method's name
    seeds: Sequence[int]


class Scored(Enum):
    """Which of a model's two evaluations is meant."""

    DIAGNOSED = auto()  # on the labelled data that it has diagnosed
    VALIDATION = auto()


@dataclass(frozen=True)
class Results:
    """The results of diagnosing, as the subject of a report."""

    position: int | None = None  # of the only source to report on, in the list to diagnose


ReportSubject = Scored | Results
