"""An alarm as JSON, and back. Its clip is kept beside the record, as a path that moves with the workspace."""

import json
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from engine.condition.alarm import Alarm, Mark, Trouble
from engine.condition.measurement import Measurement, Quantity
from engine.condition.state import State
from engine.messages import Record, as_record, from_record, printable
from engine.workspace.store import Json


def alarm_record(alarm: Alarm) -> str:
    return json.dumps(
        {
            "text": as_record(alarm.text),
            "source": as_record(alarm.source),
            "model": as_record(alarm.model),
            "time": alarm.time.isoformat(),
            "state": alarm.state,
            "asset": alarm.asset,
            "asset_key": alarm.asset_key,
            "points": as_record(alarm.points),
            "value": alarm.value and _measurement_record(alarm.value),
            "source_time": alarm.source_time and alarm.source_time.isoformat(),
            "worsened_at": alarm.worsened_at and alarm.worsened_at.isoformat(),
            "mark": alarm.mark and asdict(alarm.mark),
            "troubles": [asdict(trouble) for trouble in alarm.troubles],
            "abandoned": alarm.is_abandoned,
            "cleared": alarm.cleared and alarm.cleared.isoformat(),
        },
        default=lambda number: number.item(),  # a place in a clip may be one of NumPy's numbers
    )


def alarm_from(key: str, record: str, clip: Path | None) -> Alarm:
    """An alarm from format 1 or 2 has only its time, text, source and model."""
    fields = json.loads(record)
    value, mark = fields.get("value"), fields.get("mark")
    return Alarm(
        key=key,
        clip=clip,
        text=_text_from(fields["text"]),
        source=_text_from(fields["source"]),
        model=_text_from(fields["model"]),
        time=datetime.fromisoformat(fields["time"]),
        state=State(fields.get("state", State.ALERT)),
        asset=fields.get("asset"),
        asset_key=fields.get("asset_key"),
        points=tuple(map(_text_from, fields.get("points", ()))),
        value=_measurement_from(value) if value else None,
        source_time=_time_from(fields.get("source_time")),
        worsened_at=_time_from(fields.get("worsened_at")),
        mark=Mark(**mark) if mark else None,
        troubles=tuple(
            Trouble(**trouble | {"yields_to": tuple(trouble.get("yields_to", ()))})
            for trouble in fields.get("troubles", ())
        ),
        cleared=_time_from(fields.get("cleared")),
        is_abandoned=fields.get("abandoned", False),
    )


def searchable(*texts: str | None) -> str:
    """What the log's text filter looks through: each text in English and in the user's language, without case."""
    versions = [version for text in texts if text for version in (str.__str__(text), str(text))]
    return printable("\n".join(dict.fromkeys(versions))).casefold()


def _measurement_record(measurement: Measurement) -> Json:
    quantity = measurement.quantity
    return {
        "key": quantity.key,
        "title": as_record(quantity.title),
        "unit": as_record(quantity.unit),
        "worse_when": quantity.worse_when,
        "value": measurement.value,
    }


def _measurement_from(record: Json) -> Measurement:
    title, unit = _text_from(record["title"]), _text_from(record["unit"])
    return Quantity(record["key"], title, unit, record["worse_when"]).of(record["value"])


def _text_from(record: Record) -> str:
    text = from_record(record)
    return text if isinstance(text, str) else str(text)


def _time_from(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
