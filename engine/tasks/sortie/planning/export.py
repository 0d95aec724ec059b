"""Plans as the columns of an export."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from engine.data.writing import as_frame
from engine.evaluation.estimates import Estimates
from engine.pipelines.tables.export import identifying_columns, with_identity
from engine.tasks.sortie.planning.forecast import Forecast
from engine.tasks.sortie.planning.search import Plan

CHANCE_DECIMALS = 3


def plans_frame(forecast: Forecast, plans: Sequence[Plan]) -> pl.DataFrame:
    """A row for each plan. It ends in the planned value of each lever, and of whatever follows from them."""
    diagnosis, rate = forecast.diagnosis, plans[0].goal.rate
    planned, before = Estimates.joined([plan.day.estimate for plan in plans]), forecast.estimates
    frame = as_frame(
        {
            "row": np.arange(1, len(plans) + 1),
            "reach": np.full(len(plans), float(rate)),
            "reachable": [plan.reaches for plan in plans],
            **planned.columns(),
            "chance": planned.chance_of_reaching(rate).round(CHANCE_DECIMALS),
            "prediction_before": before.prediction,
            "chance_before": before.chance_of_reaching(rate).round(CHANCE_DECIMALS),
        }
    ).with_columns(
        changed=pl.Series(
            [";".join(each.column for each in plan.changes) or None for plan in plans], dtype=pl.String
        ),
        outside_training_range=pl.Series(
            ["; ".join(plan.day.outside) or None for plan in plans], dtype=pl.String
        ),
    )
    if diagnosis.source.simulated or diagnosis.model.simulated:
        frame = frame.with_columns(simulated=True)
    moved = dict.fromkeys(
        [
            *(lever.column for lever in plans[0].levers),
            *(each.column for plan in plans for each in plan.changes),
        ]
    )
    days = [plan.day.values for plan in plans]
    values = [pl.Series(name, [day[name] for day in days], pl.Float64) for name in moved]
    return with_identity(
        frame, [*identifying_columns(diagnosis.model, diagnosis.table, diagnosis.source.choices), *values]
    )
