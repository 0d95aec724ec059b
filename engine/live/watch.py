"""What a monitor is asked to do, and how it is getting on."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from engine.condition.alarm import Alarm
from engine.condition.limit import Limit
from engine.core.settings import Settings
from engine.data.options import ImportOptions
from engine.live.readings import Reading
from engine.model.model import Model

USUAL_TASK = "bearing"


@dataclass
class Watch:
    """What to do with a source. The callbacks are called on the monitor's threads."""

    model: Model | None = None
    task: str = USUAL_TASK  # whose instrument judges a signal, where there is no model to say
    limits: tuple[Limit, ...] = ()  # the user's, on a signal; another thread may replace them at any time
    channel: int | None = None  # its position; None for all that hold the task's kind of signal
    context: Settings = field(default_factory=Settings)  # what is known of the machine
    options: ImportOptions = field(default_factory=ImportOptions)  # how to read a log
    lowest_rate: float | None = None  # a forecast below this is an alarm
    clips: Path | None = None  # the folder for the seconds around each alarm
    on_reading: Callable[[Reading], None] = lambda reading: None  # for each of a model's answers
    on_condition: Callable[[Reading], None] = lambda reading: None  # for each span of a signal
    on_alarm: Callable[[Alarm], None] = lambda alarm: None

    @property
    def task_name(self) -> str:
        return self.model.task if self.model else self.task


class MonitorState(Enum):
    WAITING = auto()  # for the source's first delivery
    RUNNING = auto()
    STALLED = auto()  # the source is there, and sends nothing
    LOST = auto()  # the source has gone, and is being looked for
    ENDED = auto()


class Status:
    """What capture and inference tell each other. `raise_alarm` is given the text of each interruption."""

    def __init__(self, raise_alarm: Callable[[str], None]) -> None:
        self.state = MonitorState.WAITING
        # The model's newest reading and the instrument's. Each is None whenever it would not be current.
        self.latest: Reading | None = None
        self.condition: Reading | None = None
        self.delay_s = 0.0  # from the arrival of a window's last sample to its verdict
        self.heard_at = time.monotonic()  # when the source last gave a sign of life
        self.source_has_ended = False
        self.stopping = threading.Event()
        self._raise_alarm = raise_alarm

    @property
    def is_interrupted(self) -> bool:
        return self.state in (MonitorState.STALLED, MonitorState.LOST)

    def interrupt(self, state: MonitorState, text: str) -> None:
        """The source has stalled or is lost. One that stalls and is then lost raises one alarm."""
        is_news = not self.is_interrupted
        self.state, self.latest, self.condition = state, None, None
        if is_news:
            self._raise_alarm(text)
