"""A batch by asset and by time: what is worst, and how each asset has changed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np

from engine.condition.state import State
from engine.data.examples import Example
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.figures.types import Axis, Chart, Series
from engine.pipelines.pipeline import Failure
from engine.pipelines.recordings.diagnosis import Diagnosis

# Each unit, its length in seconds, and the span that calls for it.
TIME_UNITS = (
    ("days", 86_400, 2 * 86_400),
    ("hours", 3600, 600),
    ("seconds", 1, 0),
)
_STAMP = re.compile(r"((?:19|20)\d\d)[-._]?(\d\d)[-._]?(\d\d)(?:[-._T ]?(\d\d)[-._:]?(\d\d)[-._:]?(\d\d)?)?")


def asset_of(example: Example) -> str:
    return example.asset or example.path.absolute().parent.name


def stated_time(example: Example) -> datetime | None:
    """From the manifest, else from a stamp in the file's name."""
    if example.recorded_at:
        return example.recorded_at
    if stamp := _STAMP.search(example.path.name):
        with suppress(ValueError):
            year, month, day, hour, minute, second = (int(part or 0) for part in stamp.groups())
            return datetime(year, month, day, hour, minute, second)
    return None


def time_of(example: Example) -> datetime | None:
    """The stated time, or else when the file was last changed."""
    with suppress(OSError):
        return stated_time(example) or datetime.fromtimestamp(example.path.stat().st_mtime)
    return None


def gravity(result: Diagnosis | Failure) -> int:
    """From 4 down to 0: a named fault, unknown, no signal, a file that was not read, health."""
    if isinstance(result, Failure):
        return 1
    if result.state == State.GOOD:
        return 0
    return {UNKNOWN: 3, NO_SIGNAL: 2}.get(result.prediction, 4)


def worst_first(results: Sequence[Diagnosis | Failure]) -> list[int]:
    """The results' positions by gravity, and the louder first among equals."""

    def rank(index: int) -> tuple[int, float]:
        result = results[index]
        return -gravity(result), -result.rms if isinstance(result, Diagnosis) else 0

    return sorted(range(len(results)), key=rank)


def by_asset(diagnoses: Sequence[Diagnosis]) -> dict[str, list[Diagnosis]]:
    assets = defaultdict(list)
    for diagnosis in diagnoses:
        assets[asset_of(diagnosis.example)].append(diagnosis)
    return assets


def trend_chart(asset: str, diagnoses: Sequence[Diagnosis]) -> Chart:
    """The asset's RMS over recording time, each point in its verdict's colour."""
    timed = sorted(
        ((when, own) for own in diagnoses if (when := time_of(own.example))), key=lambda pair: pair[0]
    )
    elapsed_s = np.array([(when - timed[0][0]).total_seconds() for when, _ in timed])
    if not timed or elapsed_s[-1] < 1:  # files copied together all bear the time of the copy
        return Chart(
            f"No trend for {asset}: its recordings have no distinct times", Axis("Time"), Axis("RMS"), ()
        )
    unit, size = next((unit, size) for unit, size, least_s in TIME_UNITS if elapsed_s[-1] > least_s)
    x = elapsed_s / size
    rms = np.array([own.rms for _, own in timed])
    verdicts = np.array([own.prediction for _, own in timed], object)
    points = (
        Series(name, x[verdicts == name], rms[verdicts == name], "points", name)
        for name in dict.fromkeys(verdicts)
    )
    axis = Axis(f"From {timed[0][0]:%Y-%m-%d %H:%M}", unit)
    return Chart(
        f"Trend of {asset}", axis, Axis("RMS"), (Series("", x, rms, "faint"), *points), legend="top left"
    )
