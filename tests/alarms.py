"""Alarms for the tests of their log, their handling and the window."""

import os
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from engine.condition.alarm import Alarm, Mark, Trouble
from engine.condition.measurement import Quantity
from engine.messages import Message

VELOCITY = Quantity("velocity_rms_mm_s", Message("Velocity"), "mm/s")
NEW_YEAR = datetime(2027, 1, 1, tzinfo=UTC)


def pump_alarm(**changes):
    """With every field but the clip filled in, and a key of its own."""
    alarm = Alarm(
        Message("{verdict} on channel {channel}", verdict="outer race", channel=2),
        "pump.wav",
        Message("none"),
        asset="Fire pump 2",
        asset_key="pump-2",
        points=("drive end",),
        value=VELOCITY.of(7.25),
        source_time=datetime(2026, 12, 31, 23, 59, 58),
        mark=Mark("2", 1.5),
        troubles=(Trouble("2", "outer", "instrument", names_cause=True),),
    )
    return replace(alarm, **changes)


def cleared(alarm):
    return replace(alarm, cleared=alarm.time + timedelta(seconds=1))


def kept_file(folder, days_ago, ending=".wav", size=1000):
    """Named and dated as if NavDiag had recorded it then."""
    time = datetime.now() - timedelta(days=days_ago)
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / f"{time:%Y-%m-%d_%H-%M-%S_%f}{ending}").write_bytes(bytes(size))
    os.utime(path, (time.timestamp(), time.timestamp()))
    return path
