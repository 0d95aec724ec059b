"""An alarm, from when it is raised until it clears. What people do about it is kept in the workspace's log."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from engine.condition.measurement import Measurement
from engine.condition.state import State

KEY_BYTES = 12  # too many for two keys to agree by chance
EQUIPMENT = ""  # the `asset_key` of an alarm on a source or on the disk, which may disturb several assets


@dataclass(frozen=True)
class Trouble:
    """One finding at one place. An alarm stands for all the troubles that have one cause."""

    place: str  # a point, a channel or a device, and empty for the only one. For equipment, an asset's key.
    key: str  # the finding's
    origin: str  # what found it: the instrument, a model, the history, or the watch on the source itself
    names_cause: bool = False  # this and the next are the finding's
    yields_to: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mark:
    """Where in its clip an alarm was raised."""

    channel: str | None = None  # of a recording, as the clip names it
    time_s: float | None = None  # from the start of a recording
    row: int | None = None  # of a log, counted from 1


@dataclass(frozen=True)
class Alarm:
    """It keeps its `key` when it gets worse, spreads to other points, or clears."""

    text: str
    source: str  # its name
    model: str  # its description
    clip: Path | None = None  # a signal's is written once the seconds after the alarm have passed
    time: datetime = field(default_factory=lambda: datetime.now().astimezone())  # when it was raised
    state: State = State.ALERT  # the worst that it has reached, which is its priority
    asset: str | None = None  # its name at the time
    asset_key: str | None = None  # `EQUIPMENT` for what the watches share; None where no watch raised it
    points: tuple[str, ...] = ()  # the names of those that it was found at, the first first
    value: Measurement | None = None  # the measurement that says most about it
    source_time: datetime | None = None  # when it was raised, on the source's own clock, which has no zone
    worsened_at: datetime | None = (
        None  # likewise, when it last got worse. Its text, value and clip are of then.
    )
    mark: Mark | None = None
    troubles: tuple[Trouble, ...] = ()
    cleared: datetime | None = None  # on this computer's clock, like `time`; None until it is seen to clear
    is_abandoned: bool = False  # it was still active when its watch ended, so nobody knows when it cleared
    key: str = field(default_factory=lambda: secrets.token_hex(KEY_BYTES))

    @property
    def is_active(self) -> bool:
        return self.cleared is None and not self.is_abandoned

    @property
    def asset_keys(self) -> set[str]:
        """Of all the assets that it is about."""
        keys = [self.asset_key] if self.asset_key else []
        return set(filter(None, keys or (each.place for each in self.troubles if each.origin == "equipment")))
