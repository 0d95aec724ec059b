"""From a table's columns to rows of features. It is fitted inside each fold, and stored in the model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from engine.core.parts import part
from engine.core.settings import Settings
from engine.core.threads import in_parallel
from engine.data.options import match_key
from engine.data.table import Log
from engine.learners.thin_covariance import MOST_EXACT_COLUMNS, ThinCovariance
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.tables.rows import PAST_ROWS, Rows, read_rows, timeline_of
from engine.pipelines.tables.source import require

if TYPE_CHECKING:
    from engine.pipelines.tables.dataset import TableDataset

SURVEYED_ROWS = 30_000
ONE_HOT, KNOWN_VALUES = 16, 5000
BATCH_CELLS, FEWEST_BATCH_ROWS = 1 << 19, 64
# Which of the sorted deviations of a row are kept: they describe a fault wherever in the network it strikes.
EXTREMES = (0, 1, 2, 3, 5, 7, -8, -6, -4, -3, -2, -1)
LARGEST = 1e30
EARLIEST_DATE_S = 1e8  # 1973; smaller times count from the start of the log
TELLING_BLANKS = 20  # fewer in a column cannot show what a blank means for a number


@part("table.category")
class Category:
    """The commonest values get a column each. With more than that, each value's count and rank are added."""

    values: tuple[str, ...]  # the commonest first
    counts: np.ndarray

    @classmethod
    def fit(cls, column: pl.Series) -> "Category":
        counted = (
            column.drop_nulls()
            .alias("value")
            .value_counts()
            .sort(["count", "value"], descending=[True, False])
        )
        return cls(tuple(counted["value"][:KNOWN_VALUES]), counted["count"][:KNOWN_VALUES].to_numpy())

    def codes(self, column: pl.Series) -> np.ndarray:
        """Each row's place among the values. A blank or unseen one comes after them all."""
        known = {match_key(value): code for code, value in enumerate(self.values)}
        present = column.drop_nulls().unique()
        found = [known.get(match_key(value), len(self.values)) for value in present]
        if not found:
            return np.full(len(column), len(self.values))
        return (
            column.replace_strict(present, found, default=len(self.values), return_dtype=pl.Int64)
            .fill_null(len(self.values))
            .to_numpy()
        )

    def table(self) -> np.ndarray:
        """The features of each code."""
        features = [np.eye(len(self.values) + 1, min(ONE_HOT, len(self.values)))]
        if len(self.values) > ONE_HOT:
            # Names such as "rack 9" and "rack 10" are often neighbours in fact too.
            natural = sorted(
                range(len(self.values)), key=lambda code: (len(self.values[code]), self.values[code])
            )
            features += [
                np.log(np.append(self.counts, 1))[:, None],
                np.append(np.argsort(natural) / len(natural), 0.5)[:, None],
            ]
        return np.hstack(features, dtype=np.float32)


@part("table.encoder", 3)
class Encoder:
    """Features are each number's deviation; then, with history, its change and its trailing means; then the
    categories.
    """

    choices: dict[str, Any]
    numbers: tuple[str, ...]
    counters: tuple[str, ...]
    names: tuple[str, ...]  # of the categories
    categories: tuple[Category, ...]
    usual: np.ndarray  # (low, middle, high; numbers), of the healthy rows if there are any
    blank: np.ndarray  # the numbers whose blanks get a flag
    centres: np.ndarray  # (views, numbers)
    spreads: np.ndarray
    squashed: bool  # whether far deviations are drawn in, by the inverse hyperbolic sine
    summarised: bool  # whether each row's extreme deviations are added
    history: bool
    means: tuple[int, ...]  # the lengths of the trailing means
    # Each deviation as a ridge regression on the others, to fill blanks. Before version 3 it is always a matrix.
    guesses: np.ndarray | ThinCovariance | None = None
    dated: bool = False  # whether its times were dates; version 1 does not say

    @classmethod
    def fit(
        cls,
        dataset: "TableDataset",
        places: np.ndarray,
        *,
        summarised: bool = False,
        history: bool = False,
        means: tuple[int, ...] = (),
    ) -> "Encoder":
        rows, schema, squashed = dataset.rows, dataset.schema, dataset.task.kind is TaskKind.LOG
        thinned = places[:: 1 + len(places) * (1 + 4 * history) // SURVEYED_ROWS]
        sound = places[dataset.is_healthy[places]]
        typical = rows.numbers[
            sound[:: 1 + len(sound) // SURVEYED_ROWS] if len(sound) else thinned if squashed else places
        ]
        draft = cls(
            schema.choices.model_dump(),
            schema.numbers,
            dataset.counters,
            schema.categories,
            tuple(
                Category.fit(column.gather(places[:: 1 + len(places) // 200_000]))
                for column in rows.categories
            ),
            _quantiles(typical, [0.01, 0.5, 0.99] if squashed else [0, 0.5, 1]),
            np.flatnonzero(np.isnan(rows.numbers[thinned]).sum(0) >= (1 if squashed else TELLING_BLANKS)),
            _quantiles(rows.numbers[thinned], [0.5]),
            np.empty(0),
            squashed,
            summarised and len(schema.numbers) >= 8,
            history,
            means,
            dated=rows.timeline.time_s is not None and bool(rows.timeline.time_s.min() > EARLIEST_DATE_S),
        )
        # A batch at a time, because a row's past is many times the size of its views.
        batches = np.array_split(thinned, 1 + len(thinned) // draft._batch_rows)
        views = zip(*in_parallel(lambda batch: draft._views(rows, batch), batches), strict=True)
        scales = in_parallel(lambda pieces: _scale(np.concatenate(pieces), squashed), views)
        centres, spreads = zip(*scales, strict=True)
        fitted = replace(draft, centres=np.array(centres), spreads=np.array(spreads))
        if squashed or not schema.numbers:
            return fitted
        return replace(fitted, guesses=_guesses(fitted._deviation(fitted._filled(rows, thinned), 0)))

    @property
    def columns(self) -> tuple[str, ...]:
        return self.numbers + self.names

    @property
    def _batch_rows(self) -> int:
        return max(FEWEST_BATCH_ROWS, BATCH_CELLS // (max(1, len(self.columns)) * (1 + 3 * self.history)))

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Of an encoder with neither history nor summaries."""
        names = [*self.numbers, *(f"{self.numbers[index]} is blank" for index in self.blank)]
        for name, category in zip(self.names, self.categories, strict=True):
            names += [f"{name}: {value}" for value in category.values[:ONE_HOT]]
            names += [f"{name}: count", f"{name}: rank"] * (len(category.values) > ONE_HOT)
        return tuple(names)

    def read(self, table: Log) -> Rows:
        """Columns match by name. The time and the device are needed only if history or counters are used."""
        purpose = "which the model needs"
        numbers, names, counters = (
            require(table, [*own], purpose) for own in (self.numbers, self.names, self.counters)
        )
        time, asset = (self.choices[role] for role in ("time", "asset"))
        if self.history or counters:
            require(table, [name for name in (time, asset) if name], purpose)
        timeline = timeline_of(
            table, time and table.find(time), asset and table.find(asset), dated=self.dated
        )
        if not time:
            timeline = replace(timeline, time_s=None)
        return read_rows(
            table, numbers, names, counters, timeline, np.float32 if self.squashed else np.float64
        )

    def has_values(self, rows: Rows) -> np.ndarray:
        """False for a row that lacks most of the numbers that were always there in training, or all of its cells."""
        absent = np.isnan(rows.numbers)
        counts = absent.sum(1, dtype=np.int16)
        filled = (counts < len(self.numbers)) | np.any(
            [column.is_not_null().to_numpy() for column in rows.categories], axis=0
        )
        return filled & (2 * (counts - absent[:, self.blank].sum(1)) <= len(self.numbers) - len(self.blank))

    def __call__(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        return np.concatenate(list(self.batches(rows, places, lambda features: features)))

    def batches(self, rows: Rows, places: np.ndarray, use: Any) -> Iterator[Any]:
        """What `use` makes of the features of the places, a batch at a time, on all cores."""
        lookups = [
            (own.table(), own.codes(column))
            for own, column in zip(self.categories, rows.categories, strict=True)
        ]
        step = self._batch_rows

        def work(start: int) -> Any:
            batch = places[start : start + step]
            with np.errstate(all="ignore"):
                return use(
                    np.hstack(
                        [*self._numeric(rows, batch), *(table[codes[batch]] for table, codes in lookups)]
                    )
                )

        return in_parallel(work, range(0, len(places), step)) if len(places) > step else iter([work(0)])

    def _numeric(self, rows: Rows, places: np.ndarray) -> list[np.ndarray]:
        deviations = [self._deviation(view, index) for index, view in enumerate(self._views(rows, places))]
        if self.guesses is not None and (blank := np.isnan(rows.numbers[places])).any():
            for _ in range(3):
                deviations[0] = np.where(blank, _guessed(deviations[0], self.guesses), deviations[0])
        features = list(deviations)
        for deviation in deviations[:3] if self.summarised else ():
            features += [
                np.sort(deviation, axis=1)[:, EXTREMES],
                np.abs(deviation).mean(1, keepdims=True),
                deviation.mean(1, keepdims=True),
            ]
        if self.means:  # of the deviations, which one huge value cannot dominate, beside those of the values
            recent = self._deviation(self._filled(rows, rows.past(places)[:, : max(self.means)]), 0)
            features += [recent[:, :length].mean(1) for length in self.means]
        return [*features, np.isnan(rows.numbers[places[:, None], self.blank]).astype(rows.numbers.dtype)]

    def _views(self, rows: Rows, places: np.ndarray) -> list[np.ndarray]:
        if not self.history:
            return [self._filled(rows, places)]
        past = self._filled(rows, rows.past(places))
        now, baseline = past[:, 0].copy(), np.sort(past[:, 1:], axis=1)[:, PAST_ROWS // 2]
        return [now, now - past[:, 1], now - baseline, *(past[:, :length].mean(1) for length in self.means)]

    def _filled(self, rows: Rows, places: np.ndarray) -> np.ndarray:
        values = rows.numbers.take(places, axis=0)
        np.copyto(values, self.centres[0], where=np.isnan(values))
        return np.clip(values, -LARGEST, LARGEST, out=values)

    def _deviation(self, values: np.ndarray, view: int) -> np.ndarray:
        scaled = np.clip((values - self.centres[view]) / self.spreads[view], -1e15, 1e15)
        return np.arcsinh(scaled, out=scaled) if self.squashed else scaled


def plain_encoder(settings: Settings, dataset: "TableDataset", places: np.ndarray) -> Encoder:
    """The front end of a method that wants neither history nor summaries."""
    return Encoder.fit(dataset, places)


def _guesses(deviations: np.ndarray) -> np.ndarray | ThinCovariance:
    rows, columns = deviations.shape
    ridge = 0.05 + columns / rows
    if columns > MOST_EXACT_COLUMNS:
        return ThinCovariance.fit(deviations, ridge)
    precision = np.linalg.inv(deviations.T @ deviations / rows + ridge * np.eye(columns))
    return np.eye(columns) - precision / precision.diagonal()


def _guessed(deviations: np.ndarray, guesses: np.ndarray | ThinCovariance) -> np.ndarray:
    return guesses.guess(deviations) if isinstance(guesses, ThinCovariance) else deviations @ guesses


def _quantiles(values: np.ndarray, shares: list[float]) -> np.ndarray:
    """Of each column's finite values; 0 where there are none."""
    ordered = np.sort(np.where(np.abs(values) < LARGEST, values, np.nan), axis=0)
    places = np.rint(np.outer(shares, np.maximum((~np.isnan(ordered)).sum(0) - 1, 0))).astype(int)
    return np.nan_to_num(np.take_along_axis(ordered, places, axis=0))


def _scale(values: np.ndarray, robust: bool) -> tuple[np.ndarray, np.ndarray]:
    """A column's centre and spread. One that never moved gets a tiny spread, so that any move stands out."""
    centre = _quantiles(values, [0.5])[0]
    distances = np.where(np.abs(values) < LARGEST, np.abs(values - centre), 0)
    spread = _quantiles(distances, [0.8])[0] if robust else np.sqrt(np.square(distances).mean(0))
    spread = np.where(spread > 0, spread, distances.mean(0))
    return centre, np.where(spread > 0, spread, 1e-3 * np.maximum(np.abs(centre), 1)).astype(values.dtype)


def encoder_of(model: Model) -> Encoder:
    """The first stage of a model of tables."""
    assert isinstance(model.preprocessing, Encoder)
    return model.preprocessing
