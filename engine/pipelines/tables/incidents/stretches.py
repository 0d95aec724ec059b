"""Which of a device's rows belong together as incidents."""

from dataclasses import dataclass

import numpy as np

from engine.learners.departures.lapses import LapsedRun, find_lapses
from engine.learners.departures.levels import DAY_S
from engine.pipelines.tables.incidents.device import NO_PART, Device

JOINED_ROWS = 20  # departures that lie no further apart are one incident: trouble comes in fits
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
    bursts = _bursts(device)
    firsts, lasts = (np.array([getattr(burst, end) for burst in bursts], int) for end in ("first", "last"))
    lapsed: list[Stretch] = []
    taken: set[int] = set()
    for run in lapses_of(device):
        # Both going and coming back are departures of their own.
        at_its_ends = {
            index
            for row in (run.first, run.last + 1)
            for index in range(
                np.searchsorted(lasts, row - TOGETHER_ROWS),
                np.searchsorted(firsts, row + TOGETHER_ROWS, "right"),
            )
        }
        stretch = _joined(Stretch(run.first, run.last, (run,)), *(bursts[index] for index in at_its_ends))
        if lapsed and (run.first - lapsed[-1].lapses[-1].first <= TOGETHER_ROWS or at_its_ends & taken):
            stretch = _joined(lapsed.pop(), stretch)
        lapsed.append(stretch)
        taken |= at_its_ends
    others = (burst for index, burst in enumerate(bursts) if index not in taken)
    return sorted([*lapsed, *others], key=lambda stretch: stretch.first)


def lapses_of(device: Device) -> list[LapsedRun]:
    """In the order of their start."""
    most_rows = round(LONGEST_LAPSE_S / device.norm.step_s) if device.norm.step_s else len(device.values)
    runs = (
        LapsedRun(run.lapse, run.counter, run.first, min(run.last, run.first + most_rows))
        for run in find_lapses(device.values, device.norm.habits)
        if not device.counters[run.counter].is_text
    )
    return sorted(runs, key=lambda run: run.first)


def _bursts(device: Device) -> list[Stretch]:
    """Rows that depart, or in which a part is silent. Those of different parts are one only if they touch."""
    departures = device.departures
    rows, silent = departures.blamed_rows, device.silent_parts[departures.blamed_rows]
    parts = np.where(silent != NO_PART, silent, device.part_of_counters[departures.blame.argmax(1)])
    counts = (departures.strength[rows] >= 1) | (silent != NO_PART)
    rows, parts = rows[counts], parts[counts]
    if not len(rows):
        return []
    gaps = np.diff(rows)
    is_another_part = (parts[1:] != parts[:-1]) & (np.minimum(parts[1:], parts[:-1]) != NO_PART)
    breaks = np.flatnonzero((gaps > JOINED_ROWS) | (is_another_part & (gaps > TOGETHER_ROWS)))
    firsts, lasts = rows[np.append(0, breaks + 1)], rows[np.append(breaks, -1)]
    return list(map(Stretch, firsts.tolist(), lasts.tolist()))


def _joined(*stretches: Stretch) -> Stretch:
    return Stretch(
        min(stretch.first for stretch in stretches),
        max(stretch.last for stretch in stretches),
        tuple(run for stretch in stretches for run in stretch.lapses),
    )
