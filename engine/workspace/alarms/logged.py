"""An alarm as the log holds it: with what people did about it, and where that leaves it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from engine.condition.alarm import Alarm
from engine.condition.state import State


class Standing(StrEnum):
    """The values are the same in every export and language."""

    ACTIVE_UNACKNOWLEDGED = "active_unacknowledged"
    CLEARED_UNACKNOWLEDGED = "cleared_unacknowledged"
    ACTIVE_ACKNOWLEDGED = "active_acknowledged"
    SHELVED = "shelved"
    CLEARED_ACKNOWLEDGED = "cleared_acknowledged"


STANDING_GROUPS = {
    "active": (Standing.ACTIVE_UNACKNOWLEDGED, Standing.ACTIVE_ACKNOWLEDGED),
    "unacknowledged": (Standing.ACTIVE_UNACKNOWLEDGED, Standing.CLEARED_UNACKNOWLEDGED),
}


class ActionKind(StrEnum):
    ACKNOWLEDGED = "acknowledged"
    NOTED = "noted"
    SHELVED = "shelved"
    UNSHELVED = "unshelved"


@dataclass(frozen=True)
class Action:
    """One thing that someone did about an alarm. It is never changed or deleted."""

    key: str  # the alarm's
    kind: ActionKind
    time: datetime
    state: State  # the alarm's priority as that person saw it
    who: str
    note: str = ""
    until: datetime | None = None  # when a shelving ends
    shelved: Alarm | None = None  # what a shelving is of, as that person saw it


@dataclass(frozen=True)
class LoggedAlarm:
    alarm: Alarm
    number: int | None  # by which people refer to it; None until it has been saved
    is_active: bool
    actions: tuple[Action, ...] = ()  # the oldest first
    shelvings: tuple[Action, ...] = ()  # those in force that cover it. They may be of an earlier alarm.

    @property
    def acknowledgement(self) -> Action | None:
        """The first that still holds. One from before the alarm got worse does not."""
        for action in self.actions:
            if action.kind is ActionKind.ACKNOWLEDGED and is_no_worse(self.alarm.state, action.state):
                return action
        return None

    @property
    def standing(self) -> Standing:
        if self.shelvings:
            return Standing.SHELVED
        if self.acknowledgement:
            return Standing.ACTIVE_ACKNOWLEDGED if self.is_active else Standing.CLEARED_ACKNOWLEDGED
        return Standing.ACTIVE_UNACKNOWLEDGED if self.is_active else Standing.CLEARED_UNACKNOWLEDGED

    @property
    def calls_for_attention(self) -> bool:
        """Whether it sounds: it is neither acknowledged nor shelved."""
        return not (self.shelvings or self.acknowledgement)

    @property
    def is_up(self) -> bool:
        """Whether it is for the bar: it is active or unacknowledged, and not shelved."""
        return not self.shelvings and (self.is_active or not self.acknowledgement)

    @property
    def shelved_until(self) -> datetime | None:
        return max((shelving.until for shelving in self.shelvings if shelving.until), default=None)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(action.note for action in self.actions if action.note)

    def under(self, shelvings: Iterable[Action]) -> "LoggedAlarm":
        """With those of the shelvings in force that cover it.

        An alarm that is over and acknowledged shows only its own, so that no shelving is ever out of sight.
        """
        is_done_with = not self.is_active and self.acknowledgement is not None
        covering = tuple(
            shelving
            for shelving in shelvings
            if shelving.shelved
            and (shelving.key == self.alarm.key or not is_done_with)
            and _is_more_of_the_same(self.alarm, shelving.shelved)
        )
        return self if covering == self.shelvings else replace(self, shelvings=covering)


def is_no_worse(state: State, seen: State) -> bool:
    """What someone did about an alarm holds only until it gets worse than they saw it."""
    return state.severity() <= seen.severity()


def in_force(actions: Iterable[Action], now: datetime) -> list[Action]:
    """The shelvings among these actions, oldest first, that have not run out, been ended or been replaced."""
    last = {each.key: each for each in actions if each.kind in (ActionKind.SHELVED, ActionKind.UNSHELVED)}
    return [action for action in last.values() if action.until and now < action.until]


def most_urgent_first(alarms: Iterable[LoggedAlarm]) -> list[LoggedAlarm]:
    """Unacknowledged, then active, then shelved alarms, each with the worst first. Then the rest, newest first."""

    def urgency(logged: LoggedAlarm) -> tuple[int, int, bool, float]:
        standing, time_s = logged.standing, logged.alarm.time.timestamp()
        if standing is Standing.CLEARED_ACKNOWLEDGED:
            return 0, 0, False, time_s
        group = {Standing.SHELVED: 1, Standing.ACTIVE_ACKNOWLEDGED: 2}.get(standing, 3)
        return group, logged.alarm.state.severity(), logged.is_active, time_s

    return sorted(alarms, key=urgency, reverse=True)


def _is_more_of_the_same(alarm: Alarm, shelved: Alarm) -> bool:
    """Whether it is the shelved alarm or a later one of its asset, and brings nothing worse and nothing new."""
    if not (is_no_worse(alarm.state, shelved.state) and set(alarm.troubles) <= set(shelved.troubles)):
        return False
    if alarm.key == shelved.key:
        return True
    return (
        alarm.time.timestamp() >= shelved.time.timestamp()
        and (alarm.asset_key or alarm.source) == (shelved.asset_key or shelved.source)
        and (bool(alarm.troubles) or alarm.text == shelved.text)
    )
