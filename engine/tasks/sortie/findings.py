"""A predicted rate in words, and the rate that a model predicts for an imagined day."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from engine.data.timeline import Timeline
from engine.evaluation.estimates import Estimates
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.tables.answers import answer
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.rows import Rows
from engine.progress import Progress

MOST_DECIMALS = 8
NARROWEST_INTERVAL = 1e-12  # stands in for one of no width, which has no logarithm


def rate_text(value: float | None, low: float, high: float) -> str:
    """A prediction with its interval from `low` to `high`, to the second digit of the interval's half-width."""
    if value is None or np.isnan(value):
        return Message("∅ No values")
    half_width = max(high - low, NARROWEST_INTERVAL) / 2
    decimals = int(np.clip(1 - np.floor(np.log10(half_width)), 0, MOST_DECIMALS))
    rate, lower, upper = (f"{number:,.{decimals}f}" for number in (value, low, high))
    return Message("{rate}  ({lower} to {upper})", rate=rate, lower=lower, upper=upper)


def what_if(model: Model, values: Mapping[str, float | str]) -> Estimates:
    """The estimate for one imagined row. `values` has an entry for each of the model's columns, by its name."""
    encoder = encoder_of(model)
    numbers = np.array([[values[name] for name in encoder.numbers]], float)
    texts = tuple(pl.Series([values[name]], dtype=pl.String) for name in encoder.names)
    only_place = np.zeros(1, int)
    rows = Rows(numbers, texts, Timeline(only_place, only_place, None))
    estimates = answer(encoder, model.predictor, model.classes, rows, only_place, Progress())
    assert isinstance(estimates, Estimates)
    return estimates
