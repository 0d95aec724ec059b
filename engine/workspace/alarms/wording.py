"""Logged alarms in words, for the window and the terminal alike."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from pathlib import Path, PureWindowsPath

from engine.condition.alarm import Alarm
from engine.condition.limit import amount
from engine.condition.wording import SYMBOLS, state_text
from engine.core.formatting import Cell
from engine.messages import Message, clauses, facts
from engine.workspace.alarms.logged import Action, ActionKind, LoggedAlarm, Standing

STANDING_TITLES = {
    Standing.ACTIVE_UNACKNOWLEDGED: Message("Active, unacknowledged"),
    Standing.CLEARED_UNACKNOWLEDGED: Message("Cleared, unacknowledged"),
    Standing.ACTIVE_ACKNOWLEDGED: Message("Active, acknowledged"),
    Standing.SHELVED: Message("Shelved"),
    Standing.CLEARED_ACKNOWLEDGED: Message("Cleared, acknowledged"),
}
LONGEST_NAME = 48  # characters, so that a long name does not push its alarm out of sight
NAMED_POINTS = 2  # the rest are counted


def clock_text(time: datetime) -> str:
    """The time of day, with the date unless it is today's."""
    local = time.astimezone()
    return local.strftime("%H:%M" if local.date() == date.today() else "%Y-%m-%d %H:%M")


def time_text(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M:%S}"


def one_line(text: str, longest: int | None = None) -> str:
    """In the user's language, and cut to `longest` characters."""
    line = " ".join(str(text).split())
    return line if longest is None or len(line) <= longest else f"{line[: longest - 1]}…"


def place_text(alarm: Alarm) -> str:
    """The asset and its points; or, with no asset, the source."""
    name = one_line(alarm.asset or _short_name(alarm.source), LONGEST_NAME)
    points = [
        Message("channel {name}", name=point) if point.isdecimal() else one_line(point, LONGEST_NAME)
        for point in alarm.points
        if point
    ]
    if len(points) > NAMED_POINTS:
        return Message("{asset}, {point} and {more} more", asset=name, point=points[0], more=len(points) - 1)
    return Message("{asset}, {points}", asset=name, points=points) if points else name


def since_text(logged: LoggedAlarm) -> Message:
    raised, cleared = clock_text(logged.alarm.time), logged.alarm.cleared
    if logged.is_active:
        return Message("since {time}", time=raised)
    if cleared:
        return Message("at {time}, cleared {cleared}", time=raised, cleared=clock_text(cleared))
    return Message("at {time}, no longer watched", time=raised)


def standing_text(logged: LoggedAlarm) -> Message:
    if until := logged.shelved_until:
        return Message("Shelved until {time}", time=clock_text(until))
    if logged.is_active or logged.alarm.cleared:
        return STANDING_TITLES[logged.standing]
    # Nothing saw it clear, so it must not be said to have.
    return Message("Ended, acknowledged") if logged.acknowledgement else Message("Ended, unacknowledged")


def counts_text(alarms: Sequence[LoggedAlarm]) -> Message:
    """Such as "Alarms: 2 active, 1 unacknowledged". A shelved alarm is counted only as shelved."""
    active = sum(logged.is_active and not logged.shelvings for logged in alarms)
    unacknowledged = sum(logged.calls_for_attention for logged in alarms)
    shelved = sum(bool(logged.shelvings) for logged in alarms)
    counts = (
        (active, Message("{number:,} active", number=active)),
        (unacknowledged, Message("{number:,} unacknowledged", number=unacknowledged)),
        (shelved, Message("{number:,} shelved", number=shelved)),
    )
    texts = [text for number, text in counts if number]
    return Message("Alarms: {counts}", counts=texts) if texts else Message("Alarms: none active")


def listed_text(listed: int, total: int) -> Message:
    if listed < total:
        return Message("{listed:,} of {total:,} alarms are listed.", listed=listed, total=total)
    return Message.counted("{count:,} alarm", "{count:,} alarms", total)


def exported_text(count: int, path: Path) -> Message:
    return Message.counted(
        "Wrote {count:,} alarm to {file}", "Wrote {count:,} alarms to {file}", count, file=path
    )


def badged(title: str, up: Sequence[LoggedAlarm]) -> str:
    """Such as "Live ▲2": the worst priority among the alarms that are up, and how many there are in all."""
    worst = max((logged.alarm.state for logged in up), key=lambda state: state.severity())
    return Message("{title} {symbol}{number}", title=title, symbol=SYMBOLS[worst], number=len(up))


def value_text(alarm: Alarm) -> str:
    return amount(alarm.value.value, alarm.value.quantity.unit) if alarm.value else ""


def _named_value(alarm: Alarm) -> str:
    return (
        Message("{name}: {value}", name=alarm.value.quantity.title, value=value_text(alarm))
        if alarm.value
        else ""
    )


def story(logged: LoggedAlarm) -> list[str]:
    """All that is known of an alarm, a line for each step."""
    alarm = logged.alarm
    details: list[str] = [
        Message("Source: {source}", source=alarm.source),
        Message("Model: {model}", model=alarm.model),
    ]
    if alarm.source_time:
        details.append(Message("The source's clock: {time}", time=f"{alarm.source_time:%Y-%m-%d %H:%M:%S}"))
    if alarm.worsened_at:
        details.append(Message("Worse since {time}", time=f"{alarm.worsened_at:%Y-%m-%d %H:%M:%S}"))
    if alarm.value:
        details.append(_named_value(alarm))
    steps: list[tuple[datetime, str]] = [(alarm.time, Message("Raised"))]
    steps += [(action.time, _action_text(action)) for action in logged.actions]
    if alarm.cleared:
        steps.append((alarm.cleared, Message("Cleared")))
    steps.sort(key=lambda step: step[0].timestamp())
    return [
        facts(state_text(alarm.state), alarm.asset or "", *alarm.points, alarm.text),
        facts(*details),
        *(facts(time_text(time), text) for time, text in steps),
    ]


Columns = dict[str, Callable[[LoggedAlarm], Cell]]  # each heading, and what gives its cells
BRIEF_COLUMNS: Columns = {
    Message("Priority"): lambda logged: logged.alarm.state,
    Message("Time"): lambda logged: time_text(logged.alarm.time),
    Message("Asset"): lambda logged: place_text(logged.alarm),
    Message("Alarm"): lambda logged: logged.alarm.text,
    Message("Value"): lambda logged: _named_value(logged.alarm),
    Message("Standing"): standing_text,
}
COLUMNS: Columns = {
    **BRIEF_COLUMNS,
    Message("By"): lambda logged: logged.acknowledgement.who if logged.acknowledgement else "",
    Message("Note"): lambda logged: clauses(*logged.notes),
}
NUMBERED_COLUMNS: Columns = {Message("No."): lambda logged: logged.number, **COLUMNS}


def _action_text(action: Action) -> str:
    what = {
        ActionKind.ACKNOWLEDGED: Message("Acknowledged as {priority}", priority=state_text(action.state)),
        ActionKind.NOTED: Message("Note"),
        ActionKind.SHELVED: Message("Shelved until {time}", time=clock_text(action.until or action.time)),
        ActionKind.UNSHELVED: Message("Taken off the shelf"),
    }[action.kind]
    return facts(what, action.who, action.note)


def _short_name(source: str) -> str:
    """A file's name without its folders. A device's name stays whole."""
    if source == "-":
        return Message("standard input")
    path = PureWindowsPath(source)  # takes either kind of slash
    return path.name if path.suffix[1:].isalnum() or path.root else source
