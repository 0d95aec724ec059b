"""Cumulative counters, such as a port's octets: finding them, and turning them into rates."""

from collections.abc import Sequence

import numpy as np

from engine.core.parts import part
from engine.data.table import Log
from engine.data.timeline import Timeline

SURVEYED_ROWS = 20_000  # the first so many of the timeline are enough to tell a counter
# A counter must rise more often than both of these.
FEW_RISES = 20
FEW_RISES_SHARE = 0.05
MOST_FALLS_A_RISE = 0.25  # a busy 32-bit counter wraps every few rows
RESTART_SHARE = 0.6  # a wrap or a reset falls to at most this share of the value before it
MOST_SHALLOW_FALLS_SHARE = 0.1  # of all falls; a gauge that climbs and sinks has more


@part("table.counter_rule", by_value=True)
class CounterRule:
    """How a counter's fall is told to be a wrap or a reset.

    Models that were stored without a rule get these defaults, so they must never change.
    """

    wraps: tuple[float, ...] = (2.0**16, 2.0**32, 2.0**64)  # the values at which counters start again
    # A fall is a wrap if undoing it gives at most `largest_step_ratio` times the largest of the `recent_steps`.
    recent_steps: int = 4
    largest_step_ratio: float = 3.0

    def rates(self, counts: np.ndarray, timeline: Timeline) -> np.ndarray:
        """The increase in a second, or in a row where there are no times, of `counts` in the timeline's order.

        A wrap is undone. The rate is NaN after a reset, and in each asset's first row.
        """
        steps = np.diff(counts, prepend=np.nan)
        steps[timeline.first == np.arange(len(counts))] = np.nan
        falls = np.flatnonzero(steps < 0)
        next_wrap = np.append(self.wraps, np.inf)[np.searchsorted(self.wraps, counts[falls - 1], "right")]
        unwrapped = steps[falls] + next_wrap
        recent = np.maximum(falls[:, None] - np.arange(1, self.recent_steps + 1), timeline.first[falls, None])
        largest_step = np.fmax.reduce(steps[recent], axis=1, initial=0)
        steps[falls] = np.where(unwrapped <= self.largest_step_ratio * largest_step, unwrapped, np.nan)
        if timeline.time_s is None:
            return steps
        elapsed_s = np.diff(timeline.time_s, prepend=np.nan)
        return steps / np.where(elapsed_s > 0, elapsed_s, np.nan)


def find_counters(table: Log, names: Sequence[str], timeline: Timeline) -> tuple[str, ...]:
    """Those of the named columns that hold whole numbers which keep rising, apart from a rare wrap or reset."""
    order = timeline.order[:SURVEYED_ROWS]
    is_same_asset = np.diff(timeline.first[:SURVEYED_ROWS]) == 0
    return tuple(
        name for name in names if is_counter(table.numbers(name).gather(order).to_numpy(), is_same_asset)
    )


def is_counter(values: np.ndarray, is_same_asset: np.ndarray | bool = True) -> bool:
    """`is_same_asset` says, of each step from one value to the next, whether it stays within an asset."""
    with np.errstate(invalid="ignore"):
        all_steps = np.diff(values)
    steps = all_steps[is_same_asset & np.isfinite(all_steps)]
    rises, falls = np.sum(steps > 0), np.sum(steps < 0)
    if rises <= max(FEW_RISES, FEW_RISES_SHARE * len(steps)) or falls > MOST_FALLS_A_RISE * rises:
        return False
    if np.nanmin(values) < 0 or (steps % 1 != 0).any():
        return False
    before_falls = np.flatnonzero((all_steps < 0) & is_same_asset)
    shallow_falls = np.sum(values[before_falls + 1] > RESTART_SHARE * values[before_falls])
    return bool(shallow_falls <= MOST_SHALLOW_FALLS_SHARE * falls)


def rates_of_one_device(totals: np.ndarray, time_s: np.ndarray | None) -> np.ndarray:
    """Each from the last total that was logged, so that a counter which is polled less often has rates too."""
    rates, filled = np.full(len(totals), np.nan), np.flatnonzero(np.isfinite(totals))
    one_device = Timeline(filled, np.zeros(len(filled), int), None if time_s is None else time_s[filled])
    rates[filled] = CounterRule().rates(totals[filled], one_device)
    return rates
