"""One day's indicators, which can be changed only into a day that could be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from engine.data.names import match_key
from engine.data.timeline import Timeline
from engine.evaluation.estimates import Estimates
from engine.model.model import Model
from engine.pipelines.tables.answers import answer
from engine.pipelines.tables.encoder import Encoder, encoder_of
from engine.pipelines.tables.rows import Rows
from engine.progress import Progress
from engine.tasks.sortie.auto.regressor import BlendRegressor
from engine.tasks.sortie.features.day_rules import DayRules

Value = float | str | None  # None is unknown


@dataclass(frozen=True)
class Change:
    column: str
    before: Value
    after: Value


@dataclass(frozen=True, eq=False)
class Day:
    model: Model
    numbers: np.ndarray  # one for each of the encoder's `numbers`, with NaN where it is unknown
    texts: tuple[str | None, ...]  # one for each of its `names`

    @classmethod
    def of(cls, model: Model, values: Mapping[str, Value]) -> "Day":
        """`values` are by the model's column names. A column that is not among them is unknown."""
        encoder = encoder_of(model)
        numbers = [
            value if isinstance(value := values.get(name), int | float) else np.nan
            for name in encoder.numbers
        ]
        texts = (value if isinstance(value := values.get(name), str) else None for name in encoder.names)
        return cls(model, np.array(numbers, float), tuple(texts))

    @classmethod
    def typical(cls, model: Model) -> "Day":
        """Each column at its median or its commonest value, and each total the sum of its parts."""
        encoder = encoder_of(model)
        day = cls(
            model,
            encoder.reference_range.median.astype(float),
            tuple(each.commonest for each in encoder.categories),
        )
        for total, *_ in day.rules.sums:
            day = day.changed(encoder.numbers[total], float(day.numbers[total]))
        return day

    @property
    def encoder(self) -> Encoder:
        return encoder_of(self.model)

    @property
    def rules(self) -> DayRules:
        """A model of the first release has stored none, so they are taken from its ranges."""
        return self._regressor.day_rules or DayRules.learn(self.encoder.numbers, self.encoder.usual)

    @property
    def values(self) -> dict[str, Value]:
        numbers = (None if np.isnan(number) else number for number in self.numbers.tolist())
        return dict(zip(self.encoder.columns, (*numbers, *self.texts), strict=True))

    @cached_property
    def estimate(self) -> Estimates:
        """It has one row."""
        return self.estimates_with(self.numbers[None])

    @property
    def training_range(self) -> np.ndarray:
        """(2, numbers): the least and the most of past days; at this day's base, if there were enough of those."""
        usual, asset = self.encoder.reference_range, self.encoder.choices["asset"]
        everywhere = np.array([usual.low, usual.high])
        ranges = {match_key(base): each for base, each in (self._regressor.base_ranges or {}).items()}
        at_base = ranges.get(match_key(str(self.values.get(asset))), everywhere)
        return np.where(np.isfinite(at_base), at_base, everywhere)

    @property
    def outside(self) -> list[str]:
        """The names of the numbers that lie outside their `training_range`."""
        low, high = self.training_range
        return [
            self.encoder.numbers[column]
            for column in np.flatnonzero((self.numbers < low) | (self.numbers > high))
        ]

    @property
    def _regressor(self) -> BlendRegressor:
        assert isinstance(self.model.predictor, BlendRegressor)
        return self.model.predictor

    def estimates_with(self, numbers: np.ndarray) -> Estimates:
        """For days like this one, but with these `numbers` (days, columns)."""
        places = np.arange(len(numbers))
        texts = tuple(pl.repeat(text, len(numbers), dtype=pl.String, eager=True) for text in self.texts)
        rows, model = Rows(numbers, texts, Timeline(places, places, None)), self.model
        estimates = answer(self.encoder, model.predictor, model.classes, rows, places, Progress())
        assert isinstance(estimates, Estimates)
        return estimates

    def changed(self, column: str, value: Value) -> "Day":
        """With this value, rounded to the column's kind, and with whatever has to move along with it."""
        encoder = self.encoder
        if column in encoder.names:
            text = None if value is None else str(value)
            texts = (
                text if name == column else old for name, old in zip(encoder.names, self.texts, strict=True)
            )
            return replace(self, texts=tuple(texts))
        numbers = self.rules.changed(
            self.numbers[None], encoder.numbers.index(column), np.array([value], float)
        )
        return replace(self, numbers=numbers[0])

    def changes_from(self, start: "Day", first: Sequence[str] = ()) -> list[Change]:
        """In the order of the columns, but for those that come `first`."""
        before, after = start.values, self.values
        return [
            Change(name, before[name], after[name])
            for name in dict.fromkeys([*first, *after])
            if before[name] != after[name]
        ]
