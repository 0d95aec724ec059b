"""A batch by asset and by time: what is worst, and how each asset has changed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from engine.condition.levels import RMS
from engine.condition.state import State
from engine.condition.trend.chart import calendar_chart
from engine.condition.trend.trend import Trend
from engine.data.examples import Example
from engine.data.names import match_key
from engine.figures.calendar import position_of
from engine.figures.types import Axis, Chart
from engine.messages import Message, printable
from engine.pipelines.pipeline import Failure
from engine.pipelines.recordings.diagnosis import Diagnosis

SHORTEST_TREND_S = 1  # files that were copied together all bear the time of the copy
# A date in a file's name, with or without separators, and perhaps a time of day: 2024-03-01_1230.
STAMP = re.compile(r"((?:19|20)\d\d)[-._]?(\d\d)[-._]?(\d\d)(?:[-._T ]?(\d\d)[-._:]?(\d\d)[-._:]?(\d\d)?)?")
# The same with a zone: Z, +0800 or -05:00. A minus counts only after ISO 8601's T, since 1200-1300 is a span of time.
ZONED_STAMP = re.compile(
    r"(\d{4})[-._]?(\d\d)[-._]?(\d\d)(?:(?P<iso>T)|[-._ ]?)(\d\d)[-._:]?(\d\d)(?:[-._:]?(\d\d)(?:[.,]\d+)?)?"
    r"(?P<zone>Z(?![A-Za-z])|(?(iso)[+-]|\+)(?:0\d|1[0-4]):?(?:00|30|45)(?!\d))"
)


def asset_name_of(example: Example) -> str:
    """The stated asset, or else the name of the nearest folder that is not the one which gave the label."""
    folder = example.path.absolute().parent
    if example.label and match_key(printable(folder.name)) == match_key(example.label):
        folder = folder.parent
    return example.asset or printable(folder.name)


def short_name(example: Example, name: str) -> str:
    """The `name` of one of the example's files, after its stated asset or its folder, which tell like names apart."""
    return printable(f"{example.asset or example.path.absolute().parent.name}/{name}")


def stated_time(example: Example, header_time: datetime | None) -> datetime | None:
    """From the manifest, else from a stamp in the file's name, else from its header, whose clock may be unset."""
    if example.recorded_at:
        return example.recorded_at
    if stamp := STAMP.search(example.path.name):
        with suppress(ValueError):
            if zoned := ZONED_STAMP.match(example.path.name, stamp.start()):
                year, month, day, _, hour, minute, second, zone = zoned.groups("00")
                return datetime.fromisoformat(f"{year}{month}{day}T{hour}{minute}{second}{zone}")
            return datetime.fromisoformat("{}{}{}T{}{}{}".format(*stamp.groups("00")))
    return header_time


def time_of(diagnosis: Diagnosis) -> datetime | None:
    """The stated time, or else when the file was last changed."""
    example = diagnosis.example
    with suppress(OSError):
        return stated_time(example, diagnosis.started_at) or datetime.fromtimestamp(
            example.path.stat().st_mtime
        )
    return None


def severity_of(result: Diagnosis | Failure) -> int:
    """The result's `State.severity`. A file that was not read is unrated."""
    return State.UNRATED.severity() if isinstance(result, Failure) else result.severity


def worst_first(results: Sequence[Diagnosis | Failure]) -> list[int]:
    """The results' positions by severity, and among equals by RMS, the highest first."""

    def rank(index: int) -> tuple[int, float]:
        result = results[index]
        return -severity_of(result), -result.rms if isinstance(result, Diagnosis) else 0

    return sorted(range(len(results)), key=rank)


def by_asset(diagnoses: Sequence[Diagnosis]) -> dict[str, list[Diagnosis]]:
    """Each asset's diagnoses, in input order."""
    assets = defaultdict(list)
    for diagnosis in diagnoses:
        assets[asset_name_of(diagnosis.example)].append(diagnosis)
    return assets


def trend_chart(asset: str, diagnoses: Sequence[Diagnosis]) -> Chart:
    """The asset's RMS against the calendar. It has no series unless the recordings have distinct times."""
    timed = [(position_of(when), diagnosis) for diagnosis in diagnoses if (when := time_of(diagnosis))]
    timed.sort(key=lambda pair: pair[0])
    times_s = np.array([time_s for time_s, _ in timed])
    if not timed or np.ptp(times_s) < SHORTEST_TREND_S:
        title = Message("No trend for {asset}: its recordings have no distinct times", asset=asset)
        return Chart(title, Axis(Message("Time")), Axis(RMS.title), ())
    states = tuple(diagnosis.state for _, diagnosis in timed)
    values = np.array([diagnosis.rms for _, diagnosis in timed])
    return calendar_chart([Trend(asset, times_s, states, {RMS.key: RMS}, {RMS.key: values})], RMS)


def name_before_date(path: Path) -> str:
    """Such as "pump2" for pump2_2024-03-01.wav; the whole stem if it has no date."""
    date = STAMP.search(path.name)
    return (path.name[: date.start()] if date else path.stem).strip(" -_.")
