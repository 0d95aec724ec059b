"""The alarm log, and what people do about its alarms. `workspace` is its folder or its `Store`."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from engine.api.assets import Workspace, store_of
from engine.api.summaries import Summary
from engine.errors import InputError
from engine.figures.types import Grid
from engine.messages import Message
from engine.workspace.alarms import actions, export, search, wording
from engine.workspace.alarms.logged import STANDING_GROUPS, LoggedAlarm, Standing
from engine.workspace.store import Store

Alarms = LoggedAlarm | int | Iterable[LoggedAlarm | int]
Choice = TypeVar("Choice", bound=StrEnum)


def alarms(
    *,
    asset: str | None = None,
    priority: str | Iterable[str] = (),
    standing: str | Iterable[str] = (),
    since: datetime | None = None,
    until: datetime | None = None,
    text: str = "",
    limit: int | None = None,
    workspace: Workspace = None,
) -> list[LoggedAlarm]:
    """The alarms that meet all the filters: unacknowledged, active and shelved ones, and then the rest, newest first.

    Args:
        asset: Its name.
        priority: One or more of "danger", "alert", "watch" and "no_signal".
        standing: One or more values of `Standing`, or "active" or "unacknowledged" for both of that kind.
        since: Raised then or later. A time with no zone is on this computer's clock.
        until: Raised then or earlier.
        text: Words to find in the text, the asset, the points, the source, the notes or who wrote them.
        limit: The most to list of those that are cleared and acknowledged. The others are always listed.
        workspace: The default is the user's own.
    """
    wanted = _filter(asset=asset, priority=priority, standing=standing, since=since, until=until, text=text)
    return list(search.find(store_of(workspace), wanted, limit).alarms)


def acknowledge(
    alarms: Alarms, *, note: str = "", by: str | None = None, workspace: Workspace = None
) -> None:
    """Record that someone has seen these alarms. One that is acknowledged already only gets the note.

    Args:
        alarms: What `alarms` returned, or their numbers. One that has got worse since `alarms` returned it
            stays unacknowledged; a number stands for the alarm as it is now.
        note: Is kept with each.
        by: Who. The default is the login name.
        workspace: The default is the user's own.
    """
    store = store_of(workspace)
    if done := actions.acknowledging(_as_seen(store, alarms), by or actions.login_name(), note):
        actions.save_actions(store, done)


def shelve(
    alarms: Alarms, hours: float, *, note: str = "", by: str | None = None, workspace: Workspace = None
) -> None:
    """Keep these alarms quiet for a time, and later ones of the same asset and troubles that are no worse.

    Args:
        alarms: What `alarms` returned, or their numbers.
        hours: For how long: at most 24.
        note: The reason.
        by: Who. The default is the login name.
        workspace: The default is the user's own.
    """
    store = store_of(workspace)
    who = by or actions.login_name()
    actions.save_actions(store, actions.shelving(_as_seen(store, alarms), hours, who, note))


def unshelve(alarms: Alarms, *, by: str | None = None, workspace: Workspace = None) -> None:
    """End the shelvings that cover these alarms.

    Args:
        alarms: What `alarms` returned, or their numbers.
        by: Who. The default is the login name.
        workspace: The default is the user's own.
    """
    store = store_of(workspace)
    numbers = [logged.number for logged in _as_seen(store, alarms) if logged.number]
    if done := actions.unshelving(_as_seen(store, numbers), by or actions.login_name()):
        actions.save_actions(store, done)


def export_alarms(path: str | Path, *, workspace: Workspace = None, **filters: Any) -> int:
    """Write the alarms, the oldest first, and return how many. It replaces only an earlier export of alarms.

    Args:
        path: The .csv or .xlsx file to write.
        workspace: The default is the user's own.
        filters: `asset`, `priority`, `standing`, `since`, `until` and `text`, as `alarms` takes them.
    """
    return export.export(store_of(workspace), _filter(**filters), Path(path))


def alarms_json(alarms: Sequence[LoggedAlarm]) -> list[dict[str, object]]:
    """A record for each alarm, with the columns of `export_alarms`.

    Args:
        alarms: What `alarms` returned.
    """
    return [export.as_row(logged) for logged in alarms]


def alarms_summary(alarms: Sequence[LoggedAlarm]) -> Summary:
    """A table of the alarms, for a person to read.

    Args:
        alarms: What `alarms` returned.
    """
    if not alarms:
        return [Message("No alarms were found.")]
    rows = tuple(tuple(cell(logged) for cell in wording.NUMBERED_COLUMNS.values()) for logged in alarms)
    return [Grid(wording.counts_text(alarms), tuple(wording.NUMBERED_COLUMNS), rows)]


def _filter(
    *, priority: str | Iterable[str] = (), standing: str | Iterable[str] = (), **rest: Any
) -> search.AlarmFilter:
    priorities = _chosen(priority, {state.value: (state,) for state in search.PRIORITIES})
    standings = _chosen(standing, STANDING_GROUPS | {each.value: (each,) for each in Standing})
    return search.AlarmFilter(priorities=priorities, standings=standings, **rest)


def _chosen(names: str | Iterable[str], choices: Mapping[str, Sequence[Choice]]) -> list[Choice]:
    """All that the names stand for."""
    chosen: list[Choice] = []
    for name in [names] if isinstance(names, str) else names:
        if name not in choices:
            raise InputError(Message("'{name}' is not one of: {names}.", name=name, names=list(choices)))
        chosen += choices[name]
    return chosen


def _as_seen(store: Store, alarms: Alarms) -> list[LoggedAlarm]:
    """With each number replaced by its alarm as it is now."""
    given = [alarms] if isinstance(alarms, LoggedAlarm | int) else list(alarms)
    numbers = {each for each in given if isinstance(each, int)}
    found = search.find(store, search.AlarmFilter(numbers=numbers)).alarms if numbers else ()
    if missing := numbers - {logged.number for logged in found}:
        raise InputError(Message("There is no alarm number {number}.", number=min(missing)))
    return [*(each for each in given if isinstance(each, LoggedAlarm)), *found]
