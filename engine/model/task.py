"""What a task is. Each folder of `engine.tasks` fills one in, and gives it a pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from engine.condition.events import EventRule
from engine.condition.instrument import Instrument, Watched
from engine.condition.levels import LevelMeter
from engine.condition.state import State
from engine.core.settings import Settings
from engine.data.names import match_key
from engine.errors import InputError
from engine.figures.types import HeatMap
from engine.messages import Message
from engine.model.interfaces import HEALTHY
from engine.simulation.simulation import Simulation


class TaskKind(Enum):
    """What goes in and what comes out. `task.kind` is the one way to ask."""

    RECORDINGS = auto()  # a class for each window of a signal
    LOG = auto()  # a class for each row of a table
    FORECAST = auto()  # a number for each row of a table


@dataclass(frozen=True)
class Method:
    """A way to train a model. `RecordingMethod` and `TableMethod`, in engine/pipelines, add the steps."""

    name: str
    summary: str  # a sentence, for menus and help
    settings: type[Settings]


@dataclass(frozen=True)
class Role:
    """What a label can mean to a task, and the spellings that suggest it."""

    name: str
    title: str
    pattern: str  # a regular expression for the whole of `spellings.words_of` a label


@dataclass(frozen=True)
class Task:
    """What the shared engine and the window need to know of one kind of equipment."""

    name: str
    kind: TaskKind
    invitation: str  # what to drop on the empty tab
    methods: tuple[Method, ...]  # the first is the default
    roles: tuple[Role, ...]
    simulation: Simulation
    context: type[Settings] = Settings  # what a user can say of the equipment, such as its speed
    instrument: Instrument = field(default_factory=LevelMeter)  # what tells a recording's condition
    takes_complex: bool = False  # whether I/Q is one signal to it. Otherwise I and Q are two real channels.
    event_rule: EventRule = field(default_factory=EventRule)
    named_state: State = State.ALERT  # what a class that is not healthy stands for
    # Whether a window shows a timing reference, such as a tachometer, which is not judged.
    is_reference_signal: Callable[[np.ndarray], bool] = lambda samples: False
    # Whether a channel of this name is a reference, such as an amplifier's drive.
    is_reference_name: Callable[[str], bool] = lambda name: False
    # The channel or the file that a context names as a reference, if it does.
    named_reference: Callable[[Settings], str | None] = lambda context: None
    has_pass_or_fail: bool = False  # whether it is tested to limits, and so gets a table of margins
    # The names of the context's settings that, like limits, also hold for the files that are opened later.
    lasting_settings: tuple[str, ...] = ()
    # The display of a live signal's last minutes: given a few seconds and their rate, a heat map of one row.
    running_lines: Callable[[np.ndarray, float], HeatMap] | None = None
    # Whether a model of one class is meant as a baseline, so that its label must say healthy.
    lone_class_is_healthy: bool = True
    healthy_label: str = HEALTHY  # the label to offer for healthy data
    # Whether classes can be enrolled into a trained model, and must then survive a new training.
    keeps_enrolments: bool = False
    has_contacts: bool = False  # whether what passes is entered in the workspace's log of contacts

    @property
    def watched(self) -> Watched | None:
        """What is held against a point's own past, if anything is."""
        return self.instrument.watched if self.kind is TaskKind.RECORDINGS else None

    @property
    def has_baseline(self) -> bool:
        return self.watched is not None

    @property
    def has_shaft(self) -> bool:
        """Whether the equipment is a machine, which has a speed and may be stopped."""
        return "rpm" in self.context.model_fields

    @property
    def usual_labels(self) -> list[str]:
        """Those to offer before the user has given any."""
        return [self.healthy_label if role.name == HEALTHY else role.name for role in self.roles]

    @property
    def healthy_meaning(self) -> str:
        """The word for a class that raises no alarm, within a sentence: the task's own label, or else "healthy"."""
        return Message("healthy") if self.healthy_label == HEALTHY else self.healthy_label

    def states(self, roles: Sequence[str | None]) -> tuple[State, ...]:
        """The state of each of `Verdicts.answers`, for classes with these roles."""
        of_classes = (State.GOOD if role == HEALTHY else self.named_state for role in roles)
        return (*of_classes, State.WATCH, State.NO_SIGNAL)

    def severities(self, roles: Sequence[str | None]) -> np.ndarray:
        """The `State.severity` of each of `Verdicts.answers`, for classes with these roles."""
        states = enumerate(self.states(roles))
        return np.array([state.severity(is_named=code < len(roles)) for code, state in states])

    def method(self, name: str | None) -> Method:
        """The method of this name, or with None the default."""
        for method in self.methods:
            if name is None or method.name == match_key(name):
                return method
        raise InputError(
            Message(
                "The {task} task has no method '{name}'. Its methods are: {methods}.",
                task=self.name,
                name=name,
                methods=[method.name for method in self.methods],
            )
        )
