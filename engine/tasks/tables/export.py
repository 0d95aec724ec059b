"""A table's answers as the columns of an export. A live watch prints the same."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from engine.condition.state import State
from engine.data.columns import distinct_names
from engine.data.table import Columns
from engine.data.writing import as_frame
from engine.evaluation.estimates import Estimates
from engine.evaluation.verdicts import Verdicts
from engine.tasks.model import Model
from engine.tasks.registry import get_task
from engine.tasks.tables.source import TableChoices

# Those of the export's own columns that come after the table's, which must not take their names.
_LATER_COLUMNS = ("simulated", "file")
LARGEST_WHOLE_NUMBER = 2.0**63


def answer_columns(model: Model, numbers: np.ndarray, answers: Verdicts | Estimates) -> pl.DataFrame:
    """Each row's number, its answer and, last, its state."""
    if isinstance(answers, Verdicts):
        return as_frame({"row": numbers, **answers.columns(get_task(model.task).states(model.roles))})
    # A rate has no limit to be compared with.
    states = pl.Series([str(State.UNRATED), str(State.NO_SIGNAL)])
    return as_frame(
        {
            "row": numbers,
            **answers.columns(),
            "state": states.gather(np.isnan(answers.prediction).astype(int)),
        }
    )


def identifying_columns(model: Model, table: Columns, given: TableChoices) -> list[pl.Series]:
    """The table's time, asset and group columns, as they stand in its file."""
    wanted = (
        given_name or model.preprocessing.choices[role]
        for role, given_name in (("time", given.time), ("asset", given.asset), ("group", given.group))
    )
    names = dict.fromkeys(filter(None, map(table.find, wanted)))
    return [_as_written(table.named.body.frame.get_column(name)) for name in names]


def with_identity(frame: pl.DataFrame, identity: Sequence[pl.Series]) -> pl.DataFrame:
    """`frame` followed by those columns. One whose name is taken gets a number after it."""
    taken = list(dict.fromkeys([*frame.columns, *_LATER_COLUMNS]))
    names = distinct_names([*taken, *(column.name for column in identity)])[len(taken) :]
    return frame.hstack([column.alias(name) for column, name in zip(identity, names, strict=True)])


def _as_written(column: pl.Series) -> pl.Series:
    """Whole numbers without a decimal point, and dates as text."""
    if column.dtype == pl.Float64:
        is_whole = (column == column.round()) & (column.abs() < LARGEST_WHOLE_NUMBER)
        return column.cast(pl.Int64) if is_whole.all() else column
    return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f") if column.dtype.is_temporal() else column
