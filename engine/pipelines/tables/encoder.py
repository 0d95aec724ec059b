"""From a table's columns to rows of features. `encoder_fitting` makes the encoder, and the model stores it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from engine.core.parts import part
from engine.core.threads import in_parallel
from engine.data.table import Log
from engine.learners.quick_math import arcsinh, median_of
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.tables.category import Category
from engine.pipelines.tables.choices import ColumnChoices
from engine.pipelines.tables.counters import CounterRule
from engine.pipelines.tables.guard import Guard
from engine.pipelines.tables.imputation import Imputer, impute
from engine.pipelines.tables.ordering import timeline_of
from engine.pipelines.tables.required_columns import Need, refuse_misspelt, require_columns
from engine.pipelines.tables.rows import LARGEST_VALUE, Rows, read_rows
from engine.pipelines.tables.units import in_trained_units

ResultT = TypeVar("ResultT")

BATCH_CELLS = 1 << 19  # encoded at once, so that memory stays flat however long the table is
FEWEST_BATCH_ROWS = 64  # however wide it is
HISTORY_COST = 4  # about how many times the work a row takes when its history is encoded too
LARGEST_DEVIATION = 1e15  # so that squares do
MOST_REPEATS = 1000  # of a stored look back or loop; a forged file could otherwise use up memory or time
VALUE_SERIES = 0  # the index of the values themselves among `Encoder.series`
INSTANT_SERIES = 3  # how many of those come before the trailing means, with history


@dataclass(frozen=True, eq=False)
class ReferenceRange:
    """What each column of numbers held in training, in its own units: in the healthy rows, if there were any."""

    low: np.ndarray
    median: np.ndarray
    high: np.ndarray


@part(
    "table.encoder",
    7,
    renamed={
        "blank": "flagged_blanks",
        "squashed": "compresses_tails",
        "summarised": "adds_summaries",
        "history": "uses_history",
        "means": "mean_lengths",
        "guesses": "imputer",
    },
)
class Encoder:
    """Each column of numbers gives one or more `series`, and each series is standardised into *deviations*.

    The features are, in order: the deviations of each series; the row's summaries; trailing means of the
    values' deviations; flags for blanks; and the categories.
    """

    choices: ColumnChoices
    numbers: tuple[str, ...]  # the names of the columns of numbers
    counters: tuple[str, ...]  # those of them that are read as rates
    names: tuple[str, ...]  # of the columns of text
    categories: tuple[Category, ...]  # one for each of those
    usual: np.ndarray  # (3, numbers): the arrays of `reference_range`
    flagged_blanks: np.ndarray  # the indices of the numbers that get a feature to say that they are blank
    centres: np.ndarray  # (series, numbers)
    spreads: np.ndarray  # (series, numbers)
    compresses_tails: bool  # whether deviations go through the inverse hyperbolic sine, as a log's do
    # Whether each row's extreme and mean deviations are added, which describe a fault wherever it strikes.
    adds_summaries: bool
    uses_history: bool
    mean_lengths: tuple[int, ...]  # of the trailing means, in rows
    imputer: Imputer | None = None  # without one, blanks become the median. Before version 3 it is a matrix.
    dated: bool = False  # whether its times were dates; version 1 does not say
    # Versions before 4 did not store the rest, so their defaults must never change.
    past_rows: int = 21  # whose median is a value's baseline
    # Of a row's sorted deviations.
    extreme_ranks: tuple[int, ...] = (
        0,
        1,
        2,
        3,
        5,
        7,
        -8,
        -6,
        -4,
        -3,
        -2,
        -1,
    )
    imputation_rounds: int = 3
    most_missing_share: float = 0.5  # of the numbers with no flag, that a row may lack and still be answered
    counter_rule: CounterRule = field(default_factory=CounterRule)
    # Nor did versions before 5 store these.
    units: tuple[str, ...] = ()  # of each of `numbers`, where its cells named one
    target_unit: str = ""  # likewise, of a forecast's target
    rates_per_tick: bool = (
        True  # whether times in milliseconds since 1970 gave its counters' rates per millisecond
    )
    # Whether the training log's faults were mostly over too soon for its task's event rule. Since version 6.
    faults_are_brief: bool = False
    guard: Guard | None = None  # of a regular log with enough healthy rows. Since version 7.

    def __post_init__(self) -> None:
        if max(self.past_rows, self.imputation_rounds, self.counter_rule.recent_steps) > MOST_REPEATS:
            raise ValueError("its encoder asks for more work than any model needs")

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of all that it reads features from: the numbers, and then the categories."""
        return self.numbers + self.names

    @property
    def reference_range(self) -> ReferenceRange:
        return ReferenceRange(*self.usual)

    @property
    def history_depth(self) -> int:
        """How many earlier rows of its asset a row's features depend on, once counters are rates."""
        return self.past_rows if self.uses_history else 0

    @property
    def row_cost(self) -> int:
        """The work of encoding one row, where that of a row without history is 1."""
        return HISTORY_COST if self.uses_history else 1

    @property
    def batch_rows(self) -> int:
        return max(FEWEST_BATCH_ROWS, BATCH_CELLS // (max(1, len(self.columns)) * self.row_cost))

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Of an encoder with neither history nor summaries."""
        names = list(self.numbers)
        names += [Message("{column} is blank", column=self.numbers[index]) for index in self.flagged_blanks]
        for column, category in zip(self.names, self.categories, strict=True):
            names += category.feature_names(column)
        return tuple(names)

    @property
    def takes_unknowns(self) -> bool:
        """Whether a row is answered however few of its values are known. Whole columns may then be missing."""
        return self.most_missing_share >= 1

    def lacking_in(self, table: Log) -> list[str]:
        return [name for name in self.columns if not table.find(name)]

    def read(self, table: Log, time: str | None = None, asset: str | None = None) -> Rows:
        """The columns that it needs, matched by name. `time` and `asset` name columns in place of training's.

        Those two may be missing unless history or counters are used.
        """
        if self.takes_unknowns and any(map(table.find, self.numbers or self.names)):
            refuse_misspelt(table, self.lacking_in(table), self.columns)
            table = table.with_blank_columns(self.lacking_in(table))
        numbers = require_columns(table, self.numbers, Need.MODEL)
        categories = require_columns(table, self.names, Need.MODEL)
        counters = require_columns(table, self.counters, Need.MODEL)
        time, asset = time or self.choices["time"], asset or self.choices["asset"]
        if self.uses_history or counters:
            require_columns(table, [name for name in (time, asset) if name], Need.MODEL)
        timeline = timeline_of(
            table,
            time and table.find(time),
            asset and table.find(asset),
            dated=self.dated,
            keep_ticks=self.rates_per_tick and bool(counters),
        )
        return read_rows(
            in_trained_units(table, numbers, self.units),
            timeline,
            numbers=numbers,
            categories=categories,
            counters=counters,
            counter_rule=self.counter_rule,
            single_precision=self.compresses_tails,
        )

    def has_values(self, rows: Rows) -> np.ndarray:
        """False for a row that lacks most of the numbers that were always there in training, or all of its cells."""
        is_blank = np.isnan(rows.numbers)
        blanks = is_blank.sum(1, dtype=np.int16)
        has_text = np.any([column.is_not_null().to_numpy() for column in rows.categories], axis=0)
        has_any_cell = (blanks < len(self.numbers)) | has_text
        unexpected_blanks = blanks - is_blank[:, self.flagged_blanks].sum(1)
        expected_numbers = len(self.numbers) - len(self.flagged_blanks)
        return has_any_cell & (unexpected_blanks <= self.most_missing_share * expected_numbers)

    def unknown_features(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        """A mask (places, features), of an encoder with neither history nor summaries: those that are only guessed.

        A blank that has a flag is not among them, since training has shown what it means.
        """
        is_blank = np.isnan(rows.numbers[places])
        is_blank[:, self.flagged_blanks] = False
        masks = [is_blank, np.zeros((len(places), len(self.flagged_blanks)), bool)]
        for category, column in zip(self.categories, rows.categories, strict=True):
            is_strange = category.codes(column.gather(places)) == len(category.values)
            masks.append(np.tile(is_strange[:, None], len(category.feature_names(""))))
        return np.hstack(masks)

    def __call__(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        """The features (places, features)."""
        return np.concatenate(list(self.batches(rows, places, lambda features, _: features)))

    def batches(
        self, rows: Rows, places: np.ndarray, use: Callable[[np.ndarray, np.ndarray], ResultT]
    ) -> Iterator[ResultT]:
        """What `use` makes of the features and their places: a batch at a time, in order, on all cores."""
        lookups = [
            (category.features_by_code(), category.codes(column))
            for category, column in zip(self.categories, rows.categories, strict=True)
        ]
        size = self.batch_rows

        def encode_and_use(start: int) -> ResultT:
            batch = places[start : start + size]
            of_categories = [features[codes[batch]] for features, codes in lookups]
            with np.errstate(all="ignore"):
                return use(np.hstack([*self._number_features(rows, batch), *of_categories]), batch)

        if len(places) <= size:
            return iter([encode_and_use(0)])
        return in_parallel(encode_and_use, range(0, len(places), size))

    def series(self, rows: Rows, places: np.ndarray) -> list[np.ndarray]:
        """Arrays (places, numbers) in the columns' own units. Without history there is one: the values.

        With it they are followed by the change from the row before, the change from the baseline, and each
        trailing mean.
        """
        if not self.uses_history:
            return [self.filled(rows, places)]
        needed, past = rows.distinct_past(places, self.past_rows)
        by_lag = self.filled(rows, needed).take(past, axis=0)
        values, baseline = by_lag[0], median_of(by_lag[1:])
        return [values, values - by_lag[1], values - baseline, *self._trailing_means(by_lag)]

    def _trailing_means(self, by_lag: np.ndarray) -> list[np.ndarray]:
        return [by_lag[:length].mean(0) for length in self.mean_lengths]

    def filled(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        """The numbers at `places`, an array of any shape: finite, and with the training median for a blank."""
        values = rows.numbers.take(places, axis=0)
        np.copyto(values, self.centres[VALUE_SERIES], where=np.isnan(values))
        return np.clip(values, -LARGEST_VALUE, LARGEST_VALUE, out=values)

    def deviations(self, values: np.ndarray, series: int) -> np.ndarray:
        """The `values` of the series with this index, in spreads from its centre."""
        scaled = (values - self.centres[series]) / self.spreads[series]
        scaled = np.clip(scaled, -LARGEST_DEVIATION, LARGEST_DEVIATION)
        return arcsinh(scaled) if self.compresses_tails else scaled

    def _number_features(self, rows: Rows, places: np.ndarray) -> list[np.ndarray]:
        deviations = [
            self.deviations(values, index) for index, values in enumerate(self.series(rows, places))
        ]
        if self.imputer is not None and (is_blank := np.isnan(rows.numbers[places])).any():
            deviations[VALUE_SERIES] = impute(
                deviations[VALUE_SERIES], is_blank, self.imputer, self.imputation_rounds
            )
        features = list(deviations)
        if self.adds_summaries:
            for of_series in deviations[:INSTANT_SERIES]:
                features += self._summaries(of_series)
        if self.mean_lengths:
            # Unlike a mean of the values, a mean of their deviations is not dominated by one huge value.
            needed, past = rows.distinct_past(places, min(self.past_rows, max(self.mean_lengths) - 1))
            features += self._trailing_means(
                self.deviations(self.filled(rows, needed), VALUE_SERIES).take(past, axis=0)
            )
        flags = np.isnan(rows.numbers[places[:, None], self.flagged_blanks])
        return [*features, flags.astype(rows.numbers.dtype)]

    def _summaries(self, deviations: np.ndarray) -> list[np.ndarray]:
        return [
            np.sort(deviations, axis=1)[:, self.extreme_ranks],
            np.abs(deviations).mean(1, keepdims=True),
            deviations.mean(1, keepdims=True),
        ]


def encoder_of(model: Model) -> Encoder:
    """The first stage of a model of tables."""
    assert isinstance(model.preprocessing, Encoder)
    return model.preprocessing
