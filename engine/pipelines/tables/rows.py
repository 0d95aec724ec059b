"""A table's feature columns as arrays, in the order of asset and time, with counters turned into rates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from engine.data.table import Log
from engine.data.timeline import Timeline

PAST_ROWS = 21
SPREADSHEET_DAYS, SPREADSHEET_1970 = (30_000, 80_000), 25_569  # 1982 to 2119, and 1970, in days from 1900
WRAPS = (2.0**16, 2.0**32, 2.0**64)
COUNTER_SURVEY = 20_000


@dataclass(frozen=True, eq=False)
class Rows:
    numbers: np.ndarray  # (rows, columns), NaN for blanks
    categories: tuple[pl.Series, ...]
    timeline: Timeline

    def __len__(self) -> int:
        return len(self.numbers)

    def past(self, places: np.ndarray) -> np.ndarray:
        """(places, 1 + PAST_ROWS): each place and those before it. An asset's first row stands in for earlier ones."""
        return np.maximum(places[:, None] - np.arange(PAST_ROWS + 1), self.timeline.first[places, None])

    def excerpt(self, places: np.ndarray, with_past: bool) -> tuple["Rows", np.ndarray]:
        """A small copy that holds these rows and their past, and where they are in it."""
        taken = (self.past(places)[:, ::-1] if with_past else places[:, None]).ravel()
        depth = len(taken) // len(places)
        timeline = Timeline(np.arange(len(taken)), np.arange(len(taken)) // depth * depth, None)
        return Rows(
            self.numbers[taken], tuple(column[taken] for column in self.categories), timeline
        ), timeline.order[depth - 1 :: depth]

    def with_values(self, values: Mapping[int, float | str | None]) -> "Rows":
        """Every row given one value in each of these columns. The categories count on from the numbers."""
        numbers, categories = self.numbers.copy(), list(self.categories)
        for column, value in values.items():
            if column < numbers.shape[1]:
                numbers[:, column] = value
            else:
                categories[column - numbers.shape[1]] = pl.repeat(
                    value, len(self), dtype=pl.String, eager=True
                )
        return replace(self, numbers=numbers, categories=tuple(categories))


def timeline_of(table: Log, time: str | None, asset: str | None, *, dated: bool = False) -> Timeline:
    """Plain numbers are seconds or, where `dated` says to expect dates, perhaps a spreadsheet's days."""
    keys, time_s = [], None
    if asset:
        keys.append(_numbered(table.text(asset).fill_null("")).alias("asset"))
    if time:
        times = table.typed(time)
        seconds = times.dt.epoch("us") / 1e6 if times.dtype.is_temporal() else table.numbers(time)
        if dated and holds_day_numbers(seconds):
            seconds = day_numbers_as_seconds(seconds)
        keys.append(seconds.forward_fill().backward_fill().fill_null(0).alias("time"))
    order, first = np.arange(table.height), np.zeros(table.height, int)
    if keys:
        order = (
            pl.DataFrame(keys)
            .select(pl.arg_sort_by([key.name for key in keys], maintain_order=True))
            .to_series()
            .to_numpy()
            .astype(int)
        )
    if asset:
        first = np.maximum.accumulate(
            np.where(np.diff(keys[0].to_numpy()[order], prepend=0) != 0, np.arange(len(order)), 0)
        )
    if time:
        time_s = keys[-1].to_numpy()[order]
    return Timeline(order, first, time_s)


def holds_day_numbers(numbers: pl.Series) -> bool:
    """Whether they could all be a spreadsheet's dates."""
    return numbers.is_between(*SPREADSHEET_DAYS).all()


def day_numbers_as_seconds(days: pl.Series) -> pl.Series:
    """Since 1970, to the millisecond."""
    return ((days - SPREADSHEET_1970) * 86_400).round(3)


def _numbered(names: pl.Series) -> pl.Series:
    """From 1, in the order of the names. Ranking would sort every row."""
    return names.cast(pl.Enum(names.unique().sort())).to_physical().cast(pl.Int32) + 1


def find_counters(table: Log, names: Sequence[str], timeline: Timeline) -> tuple[str, ...]:
    """Columns of whole numbers that keep rising, apart from a rare wrap or reset."""
    order = timeline.order[:COUNTER_SURVEY]
    within = timeline.first[1 : len(order)] == timeline.first[: len(order) - 1]
    counters = []
    for name in names:
        values = table.numbers(name).gather(order).to_numpy()
        with np.errstate(invalid="ignore"):
            steps = np.diff(values)[within]
        steps = steps[np.isfinite(steps)]
        rises, falls = np.sum(steps > 0), np.sum(steps < 0)
        if (
            rises > max(20, 0.05 * len(steps))
            and falls <= 0.25 * rises
            and np.nanmin(values) >= 0
            and (steps % 1 == 0).all()
        ):
            # A fall must be to a fresh start: a gauge that climbs and sinks is no counter.
            fallen = np.flatnonzero((np.diff(values) < 0) & within)
            if np.sum(values[fallen + 1] > 0.6 * values[fallen]) <= 0.1 * falls:
                counters.append(name)
    return tuple(counters)


def read_rows(
    table: Log,
    numbers: Sequence[str],
    categories: Sequence[str],
    counters: Sequence[str],
    timeline: Timeline,
    dtype: type,
) -> Rows:
    order = None if (np.diff(timeline.order) == 1).all() else timeline.order
    plain = pl.DataFrame([table.numbers(name).alias(str(index)) for index, name in enumerate(numbers)])
    plain = plain.cast(pl.Float32 if dtype is np.float32 else pl.Float64)
    matrix = plain.to_numpy(order="c", writable=True) if numbers else np.empty((table.height, 0), np.float32)
    matrix = matrix if order is None else matrix.take(order, axis=0)
    for name in counters:
        with np.errstate(over="ignore", invalid="ignore"):
            matrix[:, list(numbers).index(name)] = _rates(
                table.numbers(name).to_numpy()[timeline.order], timeline
            )
    texts = tuple(
        table.text(name) if order is None else table.text(name).gather(order) for name in categories
    )
    return Rows(matrix, texts, timeline)


def _rates(counts: np.ndarray, timeline: Timeline) -> np.ndarray:
    """A second's increase, or a row's where there are no times. A wrap is undone; after a reset it is not known."""
    steps, before = np.diff(counts, prepend=np.nan), np.roll(counts, 1)
    steps[timeline.first == np.arange(len(counts))] = np.nan
    falls = np.flatnonzero(steps < 0)
    undone = steps[falls] + np.append(WRAPS, np.inf)[np.searchsorted(WRAPS, before[falls], "right")]
    recent = steps[np.maximum(falls[:, None] - np.arange(1, PAST_ROWS // 4), timeline.first[falls, None])]
    steps[falls] = np.where(undone <= 3 * np.fmax.reduce(recent, axis=1, initial=0), undone, np.nan)
    if timeline.time_s is None:
        return steps
    elapsed_s = np.diff(timeline.time_s, prepend=np.nan)
    return steps / np.where(elapsed_s > 0, elapsed_s, np.nan)
