"""Which of a device's rows belong together as incidents."""

from dataclasses import dataclass

import numpy as np

from engine.learners.departures.lapses import LapsedRun, find_lapses
from engine.learners.departures.levels import DAY_S
from engine.pipelines.tables.incidents.device import NO_PART, Device

JOINED_ROWS = 30  # departures that lie no further apart are one incident: trouble comes in fits
TOGETHER_ROWS = 3  # what begins within so many rows begins together
LONGEST_LAPSE_S = DAY_S  # a counter that stays away for longer has been taken out of use


@dataclass(frozen=True, slots=True)
class Stretch:
    first: int
    last: int
    lapses: tuple[LapsedRun, ...] = ()
    verdict: int | None = None  # if it is a model that found it


def find_stretches(device: Device) -> list[Stretch]:
    """In the order of their start. A long lapse may have other stretches within it."""
    departures = device.departures
    is_unexplained = (departures.strength >= 1) | (device.silent_parts != NO_PART)
    most_blamed = np.zeros(len(is_unexplained), int)  # each row's counter
    most_blamed[departures.blamed_rows] = departures.blame.argmax(1)
    stretches = []
    for runs in _together(lapses_of(device), device):
        first, last = runs[0].first, max(run.last for run in runs)
        # What moves as the counters go belongs to their lapse. So does their return, until their level has followed.
        going = slice(max(0, first - JOINED_ROWS), min(first + device.norm.window_rows, last + 1))
        returning = slice(last + 1, last + 1 + device.norm.window_rows)
        start = going.start + int(np.append(is_unexplained[going.start : first], True).argmax())
        is_unexplained[going] = False
        is_unexplained[returning] &= ~np.isin(most_blamed[returning], [run.counter for run in runs])
        stretches.append(Stretch(start, last, tuple(runs)))
    rows = np.flatnonzero(is_unexplained)
    silent = device.silent_parts[rows]
    parts = np.where(silent != NO_PART, silent, device.part_of_counters[most_blamed[rows]])
    return sorted([*stretches, *_bursts(rows, parts)], key=lambda stretch: stretch.first)


def lapses_of(device: Device) -> list[LapsedRun]:
    """In the order of their start."""
    most_rows = round(LONGEST_LAPSE_S / device.norm.step_s) if device.norm.step_s else len(device.values)
    runs = (
        LapsedRun(run.lapse, run.counter, run.first, min(run.last, run.first + most_rows))
        for run in find_lapses(device.values, device.norm.lapse_rows)
        if not device.counters[run.counter].is_text
    )
    return sorted(runs, key=lambda run: run.first)


def _together(runs: list[LapsedRun], device: Device) -> list[list[LapsedRun]]:
    """Lapses belong together if they begin so or, in one part, soon after one another."""
    groups: list[list[LapsedRun]] = []
    for run in runs:
        if groups:
            earlier, parts = groups[-1][-1], device.part_of_counters
            reach = JOINED_ROWS if parts[run.counter] == parts[earlier.counter] else TOGETHER_ROWS
            if run.first - earlier.first <= reach:
                groups[-1].append(run)
                continue
        groups.append([run])
    return groups


def _bursts(rows: np.ndarray, parts: np.ndarray) -> list[Stretch]:
    """Of departing rows, each with the part that it blames. Two parts share one only if their rows touch."""
    if not len(rows):
        return []
    gaps = np.diff(rows)
    is_another_part = (parts[1:] != parts[:-1]) & (np.minimum(parts[1:], parts[:-1]) != NO_PART)
    breaks = np.flatnonzero((gaps > JOINED_ROWS) | (is_another_part & (gaps > TOGETHER_ROWS)))
    firsts, lasts = rows[np.append(0, breaks + 1)], rows[np.append(breaks, -1)]
    return list(map(Stretch, firsts.tolist(), lasts.tolist()))
