"""A table's answers as the columns of an export. A live watch prints the same."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from engine.condition.state import State
from engine.data.names import distinct_names
from engine.data.table import Log
from engine.data.writing import as_frame
from engine.evaluation.estimates import Estimates
from engine.evaluation.verdicts import Verdicts
from engine.model.interfaces import Regressor
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.log_clock import clock_columns, dated_seconds

# The table's columns must not take these names: the export's own columns that come after them, and the
# column by which an export is known to hold the user's labels.
_RESERVED_NAMES = ("simulated", "file", "label", "blank")


def answer_columns(
    task: Task, model: Model, row_numbers: np.ndarray, answers: Verdicts | Estimates
) -> pl.DataFrame:
    """Each row's number as the user counts it, its answer and, last, its state."""
    if isinstance(answers, Verdicts):
        return as_frame({"row": row_numbers, **answers.columns(task.states(model.roles))})
    # A rate has no limit to be compared with.
    states = pl.Series([str(State.UNRATED), str(State.NO_SIGNAL)])
    return as_frame(
        {
            "row": row_numbers,
            **answers.columns(),
            "state": states.gather(np.isnan(answers.prediction).astype(int)),
        }
    )


def with_blanks(frame: pl.DataFrame, blanks: pl.Series) -> pl.DataFrame:
    """An export with its rows' `blank_names` at the end. A verdict on a partly blank row is never `good`."""
    state = pl.when(blanks.is_not_null() & (frame["state"] == State.GOOD.value)).then(
        pl.lit(State.WATCH.value)
    )
    return frame.with_columns(blanks, state=state.otherwise("state"))


def identifying_columns(model: Model, table: Log, given: TableChoices) -> list[pl.Series]:
    """Those of the time, asset and group columns that the table has, as text. What is `given` overrides the model."""
    trained = encoder_of(model).choices
    time = table.find(given.time or trained["time"])
    others = (table.find(given.asset or trained["asset"]), table.find(given.group or trained["group"]))
    columns = {name: table.text(name) for name in others if name and name != time}
    return ([_times(model, table, time)] if time else []) + list(columns.values())


def with_identity(frame: pl.DataFrame, identity: Sequence[pl.Series]) -> pl.DataFrame:
    """`frame` followed by the `identifying_columns`. One whose name is taken gets a number after it."""
    taken = list(dict.fromkeys([*frame.columns, *_RESERVED_NAMES]))
    names = distinct_names([*taken, *(column.name for column in identity)])[len(taken) :]
    return frame.hstack([column.alias(name) for column, name in zip(identity, names, strict=True)])


def _times(model: Model, table: Log, name: str) -> pl.Series:
    """Dates in ISO form, however the file spells them. Other numbers stay as they are."""
    times = table.typed(name)
    is_joined = len(clock_columns(table, name)) > 1
    if is_joined or not times.dtype.is_temporal():
        seconds = dated_seconds(table, name, dated=encoder_of(model).dated)
        # Counts since 1970 are kept, so that an export can be joined to its log by them.
        if seconds is None or not (
            is_joined or np.nanmax(seconds) > np.nanmax(table.numbers(name).to_numpy())
        ):
            return table.text(name)
        microseconds = pl.Series(name, np.round(1e6 * seconds), nan_to_null=True)
        times = microseconds.cast(pl.Int64).cast(pl.Datetime("us"))
    # A log's row at midnight keeps its time of day, so that a live watch prints every row alike.
    is_daily = isinstance(model.predictor, Regressor) and (times == times.dt.truncate("1d")).all()
    return times.dt.to_string("%Y-%m-%d" if is_daily else "%Y-%m-%d %H:%M:%S%.f")
