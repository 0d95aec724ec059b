"""Logged alarms as rows for other programs. Column names, priorities and standings are the same in every language."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from engine.messages import printable
from engine.workspace.alarms.logged import LoggedAlarm
from engine.workspace.alarms.search import AlarmFilter, find
from engine.workspace.store import Store

UNKNOWN_END = "unknown"  # in `cleared`, for an alarm that nothing watched to its end


def _text(text: object) -> str | None:
    return printable(str(text)) if text else None


def _time(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None


def _joined(texts: Sequence[str]) -> str | None:
    return _text("; ".join(map(str, texts)))


_COLUMNS: dict[str, Callable[[LoggedAlarm], object]] = {
    "number": lambda each: each.number,
    "time": lambda each: _time(each.alarm.time),
    "source_time": lambda each: _time(each.alarm.source_time),
    "asset": lambda each: _text(each.alarm.asset),
    "point": lambda each: _joined(each.alarm.points),
    "priority": lambda each: each.alarm.state.value,
    "text": lambda each: _text(each.alarm.text),
    "measurement": lambda each: each.alarm.value and each.alarm.value.key,
    "value": lambda each: each.alarm.value and each.alarm.value.value,
    "unit": lambda each: each.alarm.value and _text(each.alarm.value.quantity.unit),
    "standing": lambda each: each.standing.value,
    "cleared": lambda each: None if each.is_active else _time(each.alarm.cleared) or UNKNOWN_END,
    "acknowledged": lambda each: each.acknowledgement and _time(each.acknowledgement.time),
    "acknowledged_by": lambda each: each.acknowledgement and _text(each.acknowledgement.who),
    "note": lambda each: _joined(each.notes),
    "shelved_until": lambda each: _time(each.shelved_until),
    "source": lambda each: _text(each.alarm.source),
    "model": lambda each: _text(each.alarm.model),
    "clip": lambda each: _text(each.alarm.clip),
}


def as_row(logged: LoggedAlarm) -> dict[str, object]:
    return {name: cell(logged) for name, cell in _COLUMNS.items()}


def export(store: Store, wanted: AlarmFilter, path: Path) -> int:
    """Write every alarm that meets the filter, the oldest first, and return how many there are."""
    from engine.data.outputs import check_table_output
    from engine.data.writing import as_frame, write_table

    check_table_output(path, list(_COLUMNS), None)
    alarms = sorted(find(store, wanted).alarms, key=lambda each: (each.alarm.time.timestamp(), each.number))
    write_table(as_frame({name: list(map(cell, alarms)) for name, cell in _COLUMNS.items()}), path)
    return len(alarms)
