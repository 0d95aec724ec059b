"""What a monitor is asked to do, and how it is getting on."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from engine.condition.alarm import Alarm
from engine.condition.limit import Limit
from engine.core.settings import Settings
from engine.data.options import ImportOptions
from engine.live.readings import Reading
from engine.live.sources import Bookmark
from engine.live.updates import Update
from engine.model.model import Model

USUAL_TASK = "bearing"
KEPT_DELAYS = 200
RECENT_S = 3.0


@dataclass
class Setup:
    """How a channel or a device is judged."""

    model: Model | None = None
    task: str = USUAL_TASK  # whose instrument judges a signal, where there is no model to say
    limits: tuple[Limit, ...] = ()  # the user's; another thread may replace them at any time
    channel: int | None = None  # its position; None for all that hold the task's kind of signal
    context: Settings = field(default_factory=Settings)  # what is known of the machine, or of a log's columns

    @property
    def task_name(self) -> str:
        return self.model.task if self.model else self.task


@dataclass(frozen=True)
class Turns:
    """How many points of other assets share a source, and so take their turns at the cores before and after."""

    before: int = 0
    after: int = 0


@dataclass
class Watch(Setup):
    """What to do with a source. The callbacks are called on the monitor's threads."""

    asset: str | None = None  # the name of the one that the source belongs to
    asset_key: str | None = None
    # An asset's points have setups of their own: by name on a signal, and by device in a log, where only limits differ.
    points: Mapping[str, Setup] = field(default_factory=dict)
    left_out: Collection[str] = ()  # a log's devices that are none of the asset's points
    turns: Turns = Turns()
    options: ImportOptions = field(default_factory=ImportOptions)  # how to read a log
    clips: Path | None = None  # the folder for the seconds or the rows around each alarm
    on_reading: Callable[[Reading], None] = lambda reading: None  # for each of a model's answers
    on_condition: Callable[[Reading], None] = lambda reading: (
        None
    )  # for each span, and each device's newest row
    on_update: Callable[[Update], None] = lambda update: None  # for all that the annunciator hears
    on_alarm: Callable[[Alarm], None] = lambda alarm: None  # when one is raised, or gets worse
    on_alarm_change: Callable[[Alarm], None] = lambda alarm: None  # then, and when it spreads or clears
    on_bookmark: Callable[[Bookmark], None] = lambda bookmark: (
        None
    )  # after the alarms of a log's lines up to it

    @property
    def all_limits(self) -> list[Limit]:
        """One for each key that has a limit anywhere."""
        setups = (self, *self.points.values())
        return list({limit.key: limit for setup in setups for limit in setup.limits}.values())

    def limits_of(self, place: str) -> tuple[Limit, ...]:
        return self.points.get(place, self).limits

    def tell(self, alarm: Alarm, is_news: bool) -> None:
        self.on_alarm_change(alarm)
        if is_news:
            self.on_alarm(alarm)


class MonitorState(Enum):
    WAITING = auto()  # for the source's first delivery
    RUNNING = auto()
    STALLED = auto()  # the source is there, and sends nothing
    LOST = auto()  # the source has gone, and is being looked for
    ENDED = auto()


class Status:
    """What capture and inference tell each other. `report` is given each interruption, and None at its end."""

    def __init__(self, report: Callable[[str | None], None]) -> None:
        self.state = MonitorState.WAITING
        # The model's newest reading and the instrument's. Each is None whenever it would not be current.
        self.latest: Reading | None = None
        self.condition: Reading | None = None
        self.fault: str | None = None  # why it is interrupted
        self._delays: deque[tuple[float, float]] = deque(maxlen=KEPT_DELAYS)
        self.heard_at = time.monotonic()  # when the source last gave a sign of life
        self.source_has_ended = False
        self.is_cut_off = (
            False  # what a slow thread finds after the stop is dropped, since the next watch finds it too
        )
        self.stopping = threading.Event()
        self._report = report

    @property
    def is_interrupted(self) -> bool:
        return self.state in (MonitorState.STALLED, MonitorState.LOST)

    @property
    def longest_delay_s(self) -> float:
        """Of the verdicts in the last seconds: from the last sample of a window or a span, until it was judged."""
        since = time.monotonic() - RECENT_S
        return max((delay_s for given_at, delay_s in list(self._delays) if given_at > since), default=0.0)

    def note_delay(self, delay_s: float) -> None:
        self._delays.append((time.monotonic(), delay_s))

    def hear(self) -> None:
        """The source has sent something."""
        was_working = self.state is MonitorState.RUNNING
        self.state, self.heard_at = MonitorState.RUNNING, time.monotonic()
        if not was_working:
            self.fault = None
            self._report(None)

    def interrupt(self, state: MonitorState, text: str) -> None:
        """The source has stalled or is lost."""
        self.state, self.latest, self.condition, self.fault = state, None, None, text
        self._report(text)
