"""Acknowledging, noting and shelving. An action is made at once, of the alarm as it was seen, and saved later."""

import getpass
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from engine.condition.state import State
from engine.errors import InputError
from engine.messages import Message, printable
from engine.workspace.alarms.log import renew_acknowledged
from engine.workspace.alarms.logged import Action, ActionKind, LoggedAlarm
from engine.workspace.alarms.records import alarm_from, alarm_record, searchable
from engine.workspace.store import Store

LONGEST_SHELVING_H = 24  # so that nothing is shelved and forgotten
SHELVING_CHOICES_H = (0.25, 1, 4, 8, LONGEST_SHELVING_H)
_SAVE = """
INSERT OR IGNORE INTO alarm_actions (alarm, kind, time, state, who, note, words, until_s, cause)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
"""


def now() -> datetime:
    return datetime.now().astimezone()


def login_name() -> str:
    """Empty where the system knows none."""
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""


def acknowledging(alarms: Iterable[LoggedAlarm], who: str, note: str = "") -> list[Action]:
    """An alarm that is acknowledged already only gets the note, if there is one."""
    actions = []
    for logged in alarms:
        if not logged.acknowledgement:
            actions.append(_action(logged, ActionKind.ACKNOWLEDGED, who, note))
        elif note.strip():
            actions.append(_action(logged, ActionKind.NOTED, who, note))
    return actions


def noting(alarms: Iterable[LoggedAlarm], who: str, note: str) -> list[Action]:
    if not note.strip():
        raise InputError(Message("The note is empty."))
    return [_action(logged, ActionKind.NOTED, who, note) for logged in alarms]


def shelving(alarms: Iterable[LoggedAlarm], hours: float, who: str, note: str = "") -> list[Action]:
    if not 0 < hours <= LONGEST_SHELVING_H:
        reason = Message(
            "An alarm is shelved for more than 0 and at most {hours} hours.", hours=LONGEST_SHELVING_H
        )
        raise InputError(reason)
    until = now() + timedelta(hours=hours)
    return [
        replace(
            _action(logged, ActionKind.SHELVED, who, note),
            until=until,
            shelved=replace(logged.alarm, clip=None),
        )
        for logged in alarms
    ]


def unshelving(alarms: Iterable[LoggedAlarm], who: str) -> list[Action]:
    """Ends every shelving that covers these alarms, and so brings back the others that it covers too."""
    ended = {each.key: each for logged in alarms for each in logged.shelvings}
    return [
        Action(key, ActionKind.UNSHELVED, now(), each.state, printable(who)) for key, each in ended.items()
    ]


def save_actions(store: Store, actions: Sequence[Action]) -> None:
    """In one transaction. Saving twice changes nothing, and an action may be saved before its alarm is."""
    with store.transaction() as database:
        database.execute("BEGIN IMMEDIATE")
        for action in actions:
            database.execute(_SAVE, _row(action))
            renew_acknowledged(database, action.key)


def read_actions(database: sqlite3.Connection, condition: str, values: Sequence[object]) -> list[Action]:
    """Those that meet an SQL condition, the oldest first."""
    query = f"""SELECT alarm, kind, time, state, who, note, until_s, cause FROM alarm_actions
        WHERE {condition} ORDER BY +number"""
    return [
        Action(
            key,
            ActionKind(kind),
            datetime.fromisoformat(time),
            State(state),
            who,
            note,
            datetime.fromtimestamp(until_s).astimezone() if until_s else None,
            alarm_from(key, cause, None) if cause else None,
        )
        for key, kind, time, state, who, note, until_s, cause in database.execute(query, values)
    ]


def _action(logged: LoggedAlarm, kind: ActionKind, who: str, note: str) -> Action:
    alarm = logged.alarm
    return Action(alarm.key, kind, now(), alarm.state, printable(who.strip()), printable(note.strip()))


def _row(action: Action) -> tuple[object, ...]:
    return (
        action.key,
        action.kind,
        action.time.isoformat(),
        action.state,
        action.who,
        action.note,
        searchable(action.who, action.note),
        action.until and action.until.timestamp(),
        action.shelved and alarm_record(action.shelved),
    )
