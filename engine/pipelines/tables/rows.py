"""A table's feature columns as arrays, in the order of asset and time, with counters turned into rates.

Throughout this folder a *row* is a position in the table, and a *place* is a position in the timeline's order.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.pipelines.tables.counters import CounterRule

LARGEST_VALUE = 1e30  # so that sums and differences of values stay finite in single precision
PAST_ROWS = 21  # that a new model with history looks back over. Odd, so that one of them is their median.


@dataclass(frozen=True, eq=False)
class Rows:
    numbers: np.ndarray  # (places, columns), NaN for blanks
    categories: tuple[pl.Series, ...]
    timeline: Timeline

    def __len__(self) -> int:
        return len(self.numbers)

    def past(self, places: np.ndarray, depth: int) -> np.ndarray:
        """(places, 1 + depth): each place, and then the `depth` before it, the latest first.

        An asset's first row stands in for earlier ones.
        """
        return np.maximum(places[:, None] - np.arange(depth + 1), self.timeline.first[places, None])

    def distinct_past(self, places: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
        """The places of `past`, each once; and (1 + depth, places), where each of `past` is among them.

        Neighbours share most of their past, so what is worked out for these need not be worked out for each.
        """
        past = self.past(places, depth).T
        lowest = past.min(initial=len(self))
        is_needed = np.bincount(past.ravel() - lowest) > 0
        return lowest + np.flatnonzero(is_needed), (np.cumsum(is_needed) - 1).take(past - lowest)

    def excerpt(self, places: np.ndarray, depth: int) -> tuple["Rows", np.ndarray]:
        """A small copy that holds these places, each after the `depth` rows of its past; and where they are in it."""
        taken = self.past(places, depth)[:, ::-1].ravel()
        order, run_length = np.arange(len(taken)), depth + 1
        timeline = Timeline(order, order // run_length * run_length, None)  # each run counts as an asset
        copy = Rows(self.numbers[taken], tuple(column[taken] for column in self.categories), timeline)
        return copy, order[depth::run_length]

    def with_values(self, values: Mapping[int, float | str | None]) -> "Rows":
        """A copy in which some columns hold one value throughout.

        The keys of `values` count through the columns of numbers, and on through the categories.
        """
        numbers, categories = self.numbers.copy(), list(self.categories)
        number_count = numbers.shape[1]
        for column, value in values.items():
            if column < number_count:
                numbers[:, column] = value
            else:
                categories[column - number_count] = pl.repeat(value, len(self), dtype=pl.String, eager=True)
        return replace(self, numbers=numbers, categories=tuple(categories))


def read_rows(
    table: Log,
    timeline: Timeline,
    *,
    numbers: Sequence[str],
    categories: Sequence[str],
    counters: Sequence[str],
    counter_rule: CounterRule,
    single_precision: bool,
) -> Rows:
    """The named columns in the timeline's order. `counters` are those of the `numbers` that become rates.

    `single_precision` halves the memory that a long log takes.
    """
    is_in_order = (np.diff(timeline.order) == 1).all()
    if numbers:
        frame = pl.DataFrame([table.numbers(name).alias(str(index)) for index, name in enumerate(numbers)])
        matrix = frame.cast(pl.Float32 if single_precision else pl.Float64).to_numpy(order="c", writable=True)
    else:
        matrix = np.empty((table.height, 0), np.float32)
    texts = tuple(table.text(name) for name in categories)
    if not is_in_order:
        matrix = matrix.take(timeline.order, axis=0)
        texts = tuple(text.gather(timeline.order) for text in texts)
    for name in counters:
        counts = table.numbers(name).to_numpy()[timeline.order]
        with np.errstate(over="ignore", invalid="ignore"):
            matrix[:, numbers.index(name)] = counter_rule.rates(counts, timeline)
    return Rows(matrix, texts, timeline)
