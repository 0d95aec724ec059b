"""Which of a device's rows belong together as incidents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.learners.departures.lapses import Lapse, LapsedRun, find_lapses
from engine.learners.departures.levels import DAY_S
from engine.learners.departures.norm import PAST_ROWS
from engine.pipelines.tables.incidents.device import NO_PART, Device
from engine.pipelines.tables.incidents.steps import LONGEST_STANDING_S, Step

JOINED_ROWS = 30  # departures that lie no further apart are one incident: trouble comes in fits
TOGETHER_ROWS = 3  # what begins within so many rows begins together
LONGEST_INCIDENT_S = DAY_S  # a longer one is a lasting change, of which only the onset is listed


@dataclass(frozen=True, slots=True)
class Stretch:
    first: int
    last: int
    lapses: tuple[LapsedRun, ...] = ()
    verdict: int | None = None  # if it is a model that found it
    stands_until: int | None = (
        None  # the last row in which a counter is still away, if that is later than `last`
    )


def find_stretches(device: Device) -> list[Stretch]:
    """In the order of their start. A long lapse may have other stretches within it."""
    is_unexplained, most_blamed = device.is_departing, device.most_blamed
    parts = np.where(
        device.silent_parts != NO_PART, device.silent_parts, device.part_of_counters[most_blamed]
    )
    stretches = []
    for runs in _together(lapses_of(device), device):
        first, last = min(_onset(device, run) for run in runs), max(run.last for run in runs)
        counters = [run.counter for run in runs]
        # What moves as the counters go belongs to their lapse. So does their return, until their level has followed.
        going = slice(first, min(first + device.norm.window_rows, last + 1))
        returning = slice(last + 1, last + 1 + device.norm.window_rows)
        is_unexplained[max(0, first - TOGETHER_ROWS) : first + TOGETHER_ROWS + 1] = False
        own_parts = np.setdiff1d(device.part_of_counters[counters], NO_PART)
        is_unexplained[going] &= ~(np.isin(parts[going], own_parts) | np.isin(most_blamed[going], counters))
        is_unexplained[returning] &= ~np.isin(most_blamed[returning], counters)
        stretch = Stretch(first, min(last, first + _rows_in(LONGEST_INCIDENT_S, device)), tuple(runs))
        stretches.append(_standing(stretch, last, device))
    if len(rows := np.flatnonzero(is_unexplained)):
        firsts, lasts = _bursts(rows, parts[rows])
        stretches += _with_steps(map(Stretch, *_true_ends(device, most_blamed, firsts, lasts)), device)
    return sorted(stretches, key=lambda stretch: stretch.first)


def _with_steps(bursts: Iterable[Stretch], device: Device) -> Iterator[Stretch]:
    """A burst that leaves a counter out stands until that is back, and its return is no further incident."""
    near_returns: set[int] = set()  # rows
    for burst in bursts:
        if burst.first in near_returns:
            continue
        if not (step := Step.of(device, burst.first, burst.last)):
            yield burst
            continue
        back = step.return_after(device, burst.first + (burst.last - burst.first) // 2)
        last_away = len(device.values) - 1 if back is None else back - 1
        if back is not None:
            near_returns.update(range(back - PAST_ROWS, back + PAST_ROWS + 1))
            if step.is_far and last_away - burst.first <= _rows_in(LONGEST_INCIDENT_S, device):
                burst = replace(burst, last=max(burst.last, last_away))
        yield _standing(burst, last_away, device)


def _standing(stretch: Stretch, last_away: int, device: Device) -> Stretch:
    if last_away <= stretch.last:
        return stretch
    return replace(stretch, stands_until=min(last_away, stretch.first + _rows_in(LONGEST_STANDING_S, device)))


def _rows_in(seconds: float, device: Device) -> int:
    return round(seconds / device.norm.step_s) if device.norm.step_s else len(device.values)


def lapses_of(device: Device) -> list[LapsedRun]:
    """In the order of their start."""
    runs = (
        run
        for run in find_lapses(device.values, device.norm.lapse_rows)
        if not device.counters[run.counter].is_text
    )
    return sorted(runs, key=lambda run: run.first)


def _onset(device: Device, run: LapsedRun) -> int:
    """A rate that is smoothed takes minutes to reach zero. Its lapse begins where it fell to half."""
    before = slice(max(0, run.first - 2 * JOINED_ROWS), run.first)
    has_fallen = device.values[before, run.counter] < device.departures.expected[before, run.counter] / 2
    return (
        run.first - int(np.append(has_fallen[::-1], False).argmin())
        if run.lapse is Lapse.ZEROED
        else run.first
    )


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


def _bursts(rows: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last of each group of departing `rows`. Those that blame different `parts` must touch."""
    gaps = np.diff(rows)
    is_another_part = (parts[1:] != parts[:-1]) & (np.minimum(parts[1:], parts[:-1]) != NO_PART)
    breaks = np.flatnonzero((gaps > JOINED_ROWS) | (is_another_part & (gaps > TOGETHER_ROWS)))
    return rows[np.append(0, breaks + 1)], rows[np.append(breaks, -1)]


def _true_ends(
    device: Device, most_blamed: np.ndarray, firsts: np.ndarray, lasts: np.ndarray
) -> tuple[list[int], list[int]]:
    """Strength is a mean of some rows, so it lags. A burst lasts while its counter is half as far out as at worst."""
    lags = np.arange(PAST_ROWS + 1)

    def is_far_before(ends: np.ndarray) -> np.ndarray:
        rows, counters = np.maximum(ends[:, None] - lags, 0), most_blamed[ends, None]
        distances = np.fmax(
            np.abs(device.values[rows, counters] - device.departures.expected[rows, counters]), 0
        )
        return (2 * distances >= distances.max(1, keepdims=True)) & (distances > 0)

    early = np.where(device.silent_parts[firsts] == NO_PART, (is_far_before(firsts) * lags).max(1), 0)
    late = np.where(device.silent_parts[lasts] == NO_PART, is_far_before(lasts).argmax(1), 0)
    return np.maximum(firsts - early, 0).tolist(), np.maximum(lasts - late, firsts).tolist()
