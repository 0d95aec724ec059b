"""Fitting an `Encoder`. It happens inside each fold, so that held-out rows shape no feature."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.settings import Settings
from engine.core.threads import in_parallel
from engine.model.task import TaskKind
from engine.pipelines.tables.category import Category
from engine.pipelines.tables.choices import ColumnChoices, TableChoices
from engine.pipelines.tables.dataset import TableDataset
from engine.pipelines.tables.encoder import VALUE_SERIES, Encoder
from engine.pipelines.tables.imputation import fit_imputer
from engine.pipelines.tables.rows import LARGEST_VALUE, PAST_ROWS, Rows
from engine.pipelines.tables.thinning import thinned

SURVEYED_ROWS = 30_000  # that centres and spreads are estimated from
HISTORY_SURVEY_DIVISOR = 5  # with history, so many times fewer: each row brings its past along
SURVEYED_TEXT_ROWS = 200_000  # more, so that a category's rare values are seen
EARLIEST_DATE_S = 1e8  # 1973; smaller times count from the start of the log
FEWEST_FLAGGED_BLANKS = 20  # fewer in a column cannot show what a blank means for a number to predict
FEWEST_SUMMARISED_COLUMNS = 8  # `Encoder.extreme_ranks` reaches so far in from each end
LOG_RANGE_QUANTILES = (0.01, 0.5, 0.99)  # a log has freak rows even when all is well
FULL_RANGE_QUANTILES = (0, 0.5, 1)
ROBUST_SPREAD_QUANTILE = 0.8  # of the distances from the median; a lower one is often zero for a count
CONSTANT_SPREAD_SHARE = 1e-3  # of its value, for a column that never moved, so that any move stands out


def plain_encoder(settings: Settings, dataset: TableDataset, places: np.ndarray) -> Encoder:
    """The `TableMethod.encoder` of a method that wants neither history nor summaries."""
    return fit_encoder(dataset, places)


def fit_encoder(
    dataset: TableDataset,
    places: np.ndarray,
    *,
    summaries: bool = False,
    history: bool = False,
    mean_lengths: tuple[int, ...] = (),
) -> Encoder:
    """An encoder that has seen only these places of the data set.

    `summaries` asks for each row's extreme and mean deviations, `history` for its changes from earlier rows,
    and `mean_lengths`, with history, for trailing means over so many rows.
    """
    rows, schema, is_log = dataset.rows, dataset.schema, dataset.task.kind is TaskKind.LOG
    survey_step = 1 + len(places) * (HISTORY_SURVEY_DIVISOR if history else 1) // SURVEYED_ROWS
    surveyed = places[::survey_step]
    blanks = np.isnan(rows.numbers[surveyed]).sum(0)
    time_s = rows.timeline.time_s
    unscaled = Encoder(
        choices=_stored_choices(schema.choices),
        numbers=schema.numbers,
        counters=dataset.counters,
        names=schema.categories,
        categories=tuple(
            Category.fit(column.gather(thinned(places, SURVEYED_TEXT_ROWS))) for column in rows.categories
        ),
        usual=_reference_range(dataset, places, surveyed),
        flagged_blanks=np.flatnonzero(blanks >= (1 if is_log else FEWEST_FLAGGED_BLANKS)),
        centres=_quantiles(rows.numbers[surveyed], [0.5]),  # the medians, which fill blanks meanwhile
        spreads=np.empty(0),
        compresses_tails=is_log,
        adds_summaries=summaries and len(schema.numbers) >= FEWEST_SUMMARISED_COLUMNS,
        uses_history=history,
        mean_lengths=mean_lengths,
        dated=time_s is not None and bool(time_s.min() > EARLIEST_DATE_S),
        past_rows=PAST_ROWS,
        counter_rule=dataset.counter_rule,
        units=dataset.units,
        target_unit=dataset.target_unit,
        rates_per_tick=False,
        most_missing_share=Encoder.most_missing_share if is_log else 1.0,
    )
    encoder = _with_scales(unscaled, rows, surveyed, robust=is_log)
    if is_log or not schema.numbers:
        return encoder
    deviations = encoder.deviations(encoder.filled(rows, surveyed), VALUE_SERIES)
    return replace(encoder, imputer=fit_imputer(deviations))


def _stored_choices(choices: TableChoices) -> ColumnChoices:
    return ColumnChoices(
        target=choices.target or "",
        group=choices.group or "",
        time=choices.time or "",
        asset=choices.asset or "",
        ignore=choices.ignore,
        keep=choices.keep,
    )


def _reference_range(dataset: TableDataset, places: np.ndarray, surveyed: np.ndarray) -> np.ndarray:
    """(3, numbers): the low, median and high of a log's healthy rows, or of all the rows of a forecast."""
    if dataset.task.kind is not TaskKind.LOG:
        return _quantiles(dataset.rows.numbers[places], FULL_RANGE_QUANTILES)
    healthy = places[dataset.is_healthy[places]]
    reference = thinned(healthy, SURVEYED_ROWS) if len(healthy) else surveyed
    return _quantiles(dataset.rows.numbers[reference], LOG_RANGE_QUANTILES)


def _with_scales(encoder: Encoder, rows: Rows, places: np.ndarray, *, robust: bool) -> Encoder:
    """With the centres and spreads that each of its series has at these places."""
    # A batch at a time, because a row's past is many times the size of its series.
    batches = np.array_split(places, 1 + len(places) // encoder.batch_rows)
    batches_by_series = zip(*in_parallel(lambda batch: encoder.series(rows, batch), batches), strict=True)
    scales = in_parallel(
        lambda pieces: _centre_and_spread(np.concatenate(pieces), robust=robust), batches_by_series
    )
    centres, spreads = zip(*scales, strict=True)
    return replace(encoder, centres=np.array(centres), spreads=np.array(spreads))


def _centre_and_spread(values: np.ndarray, *, robust: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median, and the size of its distances from that: a quantile if `robust`, else their RMS."""
    centre = _quantiles(values, [0.5])[0]
    distances = np.where(np.abs(values) < LARGEST_VALUE, np.abs(values - centre), 0)
    spread = (
        _quantiles(distances, [ROBUST_SPREAD_QUANTILE])[0]
        if robust
        else np.sqrt(np.square(distances).mean(0))
    )
    spread = np.where(spread > 0, spread, distances.mean(0))  # a column that seldom moves
    spread = np.where(spread > 0, spread, CONSTANT_SPREAD_SHARE * np.maximum(np.abs(centre), 1))
    return centre, spread.astype(values.dtype)


def _quantiles(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """(shares, columns), of each column's finite values; 0 where there are none."""
    ordered = np.sort(np.where(np.abs(values) < LARGEST_VALUE, values, np.nan), axis=0)
    last_finite = np.maximum((~np.isnan(ordered)).sum(0) - 1, 0)
    ranks = np.rint(np.outer(shares, last_finite)).astype(int)
    return np.nan_to_num(np.take_along_axis(ordered, ranks, axis=0))
