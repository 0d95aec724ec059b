"""Missing is evidence: rows of a log with values that are blank, zeroed or unseen, where training had none."""

import numpy as np
import polars as pl

from engine.learners.departures.lapses import FEWEST_LAPSE_ROWS, Lapse
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.rows import Rows

LEAST_LOW_SHARE = (
    0.1  # of a counter's healthy median. If its low end lies above that, it is never zero by chance.
)
FEWEST_STATUS_ROWS = 200  # of training, to know every value of a status


def unexpected_blanks(encoder: Encoder, rows: Rows, places: np.ndarray) -> np.ndarray:
    """A mask with the shape of `places`, and then (numbers,): the blanks in columns that training always had filled."""
    is_blank = np.isnan(rows.numbers.take(places, axis=0))
    is_blank[..., encoder.flagged_blanks] = False
    return is_blank


def blank_names(encoder: Encoder, rows: Rows, places: np.ndarray) -> pl.Series:
    """For each place, the columns with `unexpected_blanks`, joined by ";". It is null where there are none."""
    is_blank = unexpected_blanks(encoder, rows, places)
    blank_rows, names = np.flatnonzero(is_blank.any(1)), np.array(encoder.numbers)
    patterns, pattern_of_rows = np.unique(
        np.packbits(is_blank[blank_rows], axis=1), axis=0, return_inverse=True
    )
    texts = [";".join(names[np.unpackbits(each, count=len(names)).view(bool)]) for each in patterns]
    blanks = pl.repeat(None, len(places), dtype=pl.String, eager=True).alias("blank")
    return blanks.scatter(blank_rows, pl.Series(texts, dtype=pl.String).gather(pattern_of_rows.ravel()))


def has_missing(encoder: Encoder, rows: Rows, places: np.ndarray) -> np.ndarray:
    """For each place, whether a counter has stayed zero or blank, or a status has a value never seen."""
    usual = encoder.reference_range
    is_never_zero = (usual.low > 0) & (usual.low > LEAST_LOW_SHARE * usual.median)

    def is_lapsed(at: np.ndarray) -> np.ndarray:
        is_zeroed = (rows.numbers.take(at, axis=0) == 0) & is_never_zero
        return is_zeroed if rows.timeline.time_s is None else is_zeroed | unexpected_blanks(encoder, rows, at)

    found = np.asarray(is_lapsed(places).any(1))
    if rows.timeline.time_s is not None:
        recent = rows.past(places[found], FEWEST_LAPSE_ROWS[Lapse.BLANK] - 1)
        found[found] = np.logical_and.reduce(is_lapsed(recent), axis=1).any(1)
    for category, texts in zip(encoder.categories, rows.categories, strict=True):
        # A value that came only once shows that there are more to come, as among the names of sites.
        is_status = len(category.values) <= category.one_hot_limit and category.counts.min(initial=2) > 1
        if is_status and category.counts.sum() >= FEWEST_STATUS_ROWS:
            found |= category.is_unseen(texts.gather(places))
    return found
