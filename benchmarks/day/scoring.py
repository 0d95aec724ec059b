"""Holding the day's alarms against what was planted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from benchmarks.day.story import LOGGER, NETWORK, PUMP, ROUTER, Breakage, Fault, Outage, Shape, Story
from engine.condition.alarm import Alarm
from engine.live.equipment import DISK

SOON_S = {
    PUMP: 30,
    NETWORK: 300,
    ROUTER: 60,
}  # a logger's fault shows in its next file, a gradual one by its end
LINGERS_S = 180  # a later alarm is not the fault's
SOURCES = {Breakage.CABLE: "Interface", Breakage.FOLDER: "logger"}  # how the name of each one's source ends


@dataclass(frozen=True)
class Heard:
    """An alarm, on the story's clock."""

    alarm: Alarm
    raised_s: float
    cleared_s: float | None

    def __str__(self) -> str:
        alarm = self.alarm
        return f"{alarm.asset} {', '.join(alarm.points)} at {self.raised_s:.0f} s: {alarm.text[:90]}"


@dataclass(frozen=True)
class Score:
    faults: dict[Fault, list[Heard]]
    outages: dict[Outage, list[Heard]]
    others: list[Heard]
    flaws: list[str]  # but for the `others`


def score(
    story: Story,
    outages: Sequence[Outage],
    alarms: Sequence[Alarm],
    began: datetime,
    story_time_s: Callable[[datetime], float],
) -> Score:
    """`outages` are those that were brought about. `story_time_s` is given a time on this computer's clock."""
    heard = [
        Heard(
            alarm,
            (alarm.source_time - began).total_seconds() if alarm.source_time else story_time_s(alarm.time),
            story_time_s(alarm.cleared) if alarm.cleared else None,
        )
        for alarm in sorted(alarms, key=lambda alarm: alarm.time)
    ]
    by_fault = {fault: [each for each in heard if _is_of_fault(each, fault)] for fault in story.faults}
    by_outage = {outage: [each for each in heard if _is_of_outage(each, outage)] for outage in outages}
    explained = [each for found in (*by_fault.values(), *by_outage.values()) for each in found]
    flaws = [
        f"{fault.asset}, {fault.kind} at {fault.start_s} s {flaw}: {[str(each) for each in found]}"
        for fault, found in by_fault.items()
        if (flaw := _flaw_of_fault(story, fault, found))
    ] + [
        f"'{outage.breakage}' at {outage.start_s} s {flaw}: {[str(each) for each in found]}"
        for outage, found in by_outage.items()
        if (flaw := _flaw_of_outage(outage, found))
    ]
    return Score(by_fault, by_outage, [each for each in heard if each not in explained], flaws)


def _is_of_fault(heard: Heard, fault: Fault) -> bool:
    is_there = heard.alarm.asset == fault.asset and fault.point in heard.alarm.points
    return is_there and fault.start_s <= heard.raised_s <= fault.end_s + LINGERS_S


def _is_of_outage(heard: Heard, outage: Outage) -> bool:
    is_its_source = heard.alarm.source.endswith(SOURCES.get(outage.breakage, DISK))
    return (
        not heard.alarm.asset_key
        and is_its_source
        and outage.start_s <= heard.raised_s <= outage.end_s + LINGERS_S
    )


def _flaw_of_fault(story: Story, fault: Fault, found: Sequence[Heard]) -> str | None:
    if len(found) != 1:
        return f"has {len(found)} alarms"
    soon_s = story.step_s if fault.asset == LOGGER else SOON_S[fault.asset]
    if found[0].raised_s > (fault.end_s if fault.shape is Shape.GRADUAL else fault.start_s + soon_s):
        return "alarmed late"
    if found[0].alarm.points != (fault.point,):
        return "alarmed on other points too"
    return _flaw_of_clearing(found[0], fault.end_s)


def _flaw_of_outage(outage: Outage, found: Sequence[Heard]) -> str | None:
    if not found and outage.breakage is Breakage.DISK_WITH_RECORDINGS:
        return None  # room was made before any write had failed
    if len(found) != 1:
        return f"has {len(found)} alarms"
    mends_itself = outage.breakage is Breakage.DISK_WITH_RECORDINGS
    return _flaw_of_clearing(found[0], outage.start_s if mends_itself else outage.end_s)


def _flaw_of_clearing(heard: Heard, end_s: int) -> str | None:
    if heard.cleared_s is None:
        return "never cleared"
    return "cleared before its end" if heard.cleared_s < end_s else None
