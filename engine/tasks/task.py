"""What a task and a method must provide. A new task is one module that fills these in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np

from engine.condition.events import EventRule
from engine.condition.state import State
from engine.data.examples import Example
from engine.data.options import fold
from engine.errors import InputError
from engine.evaluation.verdicts import Verdicts
from engine.evidence import Evidence, Figure
from engine.progress import Progress
from engine.settings import Settings

if TYPE_CHECKING:
    from engine.tasks.model import Model
    from engine.tasks.recordings.diagnosis import Diagnosis

HEALTHY = "normal"  # the role of a class that raises no alarm: a healthy machine, or background sound
Extractor = Callable[[np.ndarray], np.ndarray]


def healthy_mask(roles: Sequence[str | None]) -> np.ndarray:
    return np.array([role == HEALTHY for role in roles], bool)


class FrontEnd(Protocol):
    """A registered part, comparable by value, that turns windows of a signal into rows of features."""

    @property
    def window_s(self) -> float: ...

    @property
    def hop_s(self) -> float: ...

    @property
    def past_s(self) -> float:
        """How far before its start a window's features may look."""

    @property
    def band_hz(self) -> float:
        """The highest frequency that the features need."""

    def extractor(self, sample_rate_hz: float, context: Any) -> Extractor:
        """A fresh function from consecutive batches of windows (n, samples) to features (n, d).

        The windows come less their mean, unless the front end has a true `keeps_offset`.
        """


class Classifier(Protocol):
    """A registered part that judges rows of features, each by itself."""

    @property
    def threshold(self) -> float:
        """The novelty above which the answer is `unknown`."""

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The classes' probabilities (n, classes) and the novelty (n,)."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Rows of features, in time order within each source. Every class occurs.

    For tables a label may be −1, for an unlabelled row, or the number to predict.
    """

    features: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    sources: np.ndarray  # the recording that each row came from
    roles: tuple[str | None, ...]  # of each class
    encoder: Any = None  # for tables: what made the features

    def __getitem__(self, rows: np.ndarray) -> "TrainingSet":
        return replace(
            self,
            features=self.features[rows],
            labels=self.labels[rows],
            groups=self.groups[rows],
            sources=self.sources[rows],
        )


def _is_named(features: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    return ~verdicts.is_unknown


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    settings: type[Settings]
    # For recordings, a `FrontEnd` from the settings and the signals' rates and lengths.
    # For tables, an `Encoder` from the settings, the data set and the rows that it may learn from.
    front_end: Callable[..., Any]
    fit: Callable[[TrainingSet, Any, np.random.Generator, Progress], Any]
    # Further figures of merit for each held-out row, such as a reconstruction error, by name.
    measure: Callable[[Any, np.ndarray], Mapping[str, np.ndarray]] = lambda classifier, features: {}
    # The novelty that rows of one class would have if that class were not known, where a method can tell.
    as_stranger: Callable[[Any, np.ndarray, int], np.ndarray] | None = None
    # A mask of the rows whose abnormal verdict is to be believed on a sensor that the model was not trained on.
    holds_on_any_sensor: Callable[[np.ndarray, Verdicts], np.ndarray] = _is_named


@dataclass(frozen=True)
class Role:
    """What a label can mean to a task, and the spellings that suggest it."""

    name: str
    title: str
    pattern: str


@dataclass(frozen=True)
class Task:
    name: str
    invitation: str  # what to drop on the empty tab
    methods: tuple[Method, ...]  # the first is the default
    roles: tuple[Role, ...]
    simulate: Callable[[Path, int, int | None, Any, Progress], None]  # folder, seed, size, settings
    smallest_example: int  # a size for `simulate` that is quick, and enough to learn from
    # From the training data, if at hand.
    research: Callable[["Model", Sequence[Any], Progress], tuple[Figure, ...]]
    input: Literal["recordings", "tables"] = "recordings"
    answer: Literal["class", "number"] = "class"
    explain: Callable[[Example, "Model | None", "Diagnosis | None", Progress], Evidence] = lambda *_: (
        Evidence("")
    )
    simulator: Any = None  # an endless source for live input, made from a state and a seed
    simulation: type[Settings] = Settings
    context: type[Settings] = Settings
    event_rule: EventRule = field(default_factory=EventRule)
    named_state: State = State.ALERT  # what a class that is not healthy stands for
    # Whether a channel's first window shows a timing reference, such as a tachometer, which is not judged.
    is_reference_signal: Callable[[np.ndarray], bool] = lambda samples: False
    # Whether a model of one class is meant as a baseline, so that its label must say healthy.
    lone_class_is_healthy: bool = True
    healthy_label: str = HEALTHY

    @property
    def usual_labels(self) -> list[str]:
        """Those to offer before the user has given any."""
        return [self.healthy_label if role.name == HEALTHY else role.name for role in self.roles]

    def states(self, roles: Sequence[str | None]) -> tuple[State, ...]:
        """The state of each of `Verdicts.answers`, for classes with these roles."""
        of_classes = (State.GOOD if role == HEALTHY else self.named_state for role in roles)
        return (*of_classes, State.WATCH, State.NO_SIGNAL)

    def method(self, name: str | None) -> Method:
        for method in self.methods:
            if name is None or method.name == fold(name):
                return method
        known = ", ".join(method.name for method in self.methods)
        raise InputError(f"The {self.name} task has no method '{name}'. Its methods are: {known}.")
