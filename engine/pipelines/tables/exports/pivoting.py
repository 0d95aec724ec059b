"""An export with a row for each value, as (time, host, metric, value), becomes a log with a column for each metric."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.data import limits
from engine.data.literal_names import column_of
from engine.data.names import distinct_names, match_key
from engine.data.table import Log
from engine.messages import Message
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.exports.origins import AssembledLog, Origins
from engine.pipelines.tables.log_clock import clock_columns, dated_seconds
from engine.pipelines.tables.required_columns import quoted
from engine.pipelines.tables.suggestions import time_and_asset

_VALUE_NAME = re.compile(r"_?((metric|counter|kpi|item)[ _]?)?(value|val|reading)|(指标|监控|数)?值")
_METRIC_NAME = re.compile(
    r"_?(metric|counter|kpi|item|key|measure(ment)?|variable|parameter|field|series|sensor|oid)([ _]?(name|id))?_?"
    r"|(__)?name(__)?|(指标|监控项|参数)(名称?)?"
)
MOST_COLUMNS = 12  # a table with more is not of this kind, whatever they are called
TOGETHER_SHARE = 0.5  # of a device's metrics that share a time, for the times to be taken as they are
TAG_SEPARATOR = ":"
FEWEST_TAGGED_VALUES = 30  # for each code, on average


@dataclass(frozen=True)
class LongLayout:
    """The names of the columns."""

    time: str
    asset: str  # empty if there is none
    metric: str
    value: str

    @classmethod
    def of(cls, table: Log, given: TableChoices) -> "LongLayout | None":
        """None unless the table has a time, one column of values, and one that says what each value is."""
        values = [name for name in table.names if _VALUE_NAME.fullmatch(match_key(name))]
        metrics = [name for name in table.names if _METRIC_NAME.fullmatch(match_key(name))]
        if len(table.names) > MOST_COLUMNS or len(values) != 1 or not metrics:
            return None
        time, asset = time_and_asset(table, given)
        metrics = [name for name in metrics if name != asset]
        if not (time and metrics):
            return None
        # A name says more than a number that stands for it.
        metric = max(metrics, key=lambda name: (table.type_of(name) == "text", table.text(name).n_unique()))
        return cls(time, asset, metric, values[0])


def pivoted(table: Log, layout: LongLayout) -> Log:
    """A row for each time and device. Of values that are given twice, the later counts."""
    devices = table.text(layout.asset) if layout.asset else pl.repeat("", table.height, eager=True)
    cells = pl.DataFrame({"device": devices, "metric": table.text(layout.metric).fill_null("")})
    cells = cells.with_columns(time=_seconds(table, layout.time))
    clock = clock_columns(table, layout.time)
    others = [name for name in table.names if name not in (*clock, layout.asset, layout.metric, layout.value)]
    for tag in _tags(table, cells, others):
        others.remove(tag)
        is_code = table.type_of(tag) == "number"  # which says nothing without its column's name
        parts = [pl.col("metric"), tag + table.text(tag) if is_code else table.text(tag)]
        cells = cells.with_columns(metric=pl.concat_str(parts, separator=TAG_SEPARATOR, ignore_nulls=True))
    cells = cells.with_columns(time=_rounds(cells)).with_row_index("position")
    cells = cells.with_columns(
        row=pl.col("position").first().over("device", "time").rank("dense") - 1,
        value=column_of(table.raw, layout.value),
    )
    rows = (
        cells.group_by("row").agg(first=pl.col("position").min(), last=pl.col("position").max()).sort("row")
    )
    firsts, lasts = rows["first"].to_numpy(), rows["last"].to_numpy()
    limits.COLUMNS.enforce(metric_count := cells["metric"].n_unique(), table.path)
    limits.CELLS.enforce(metric_count * rows.height, table.path)

    # What holds for a whole row, such as a label, stays. What goes with a metric, such as its unit, does not.
    kept = [name for name in others if _is_same_within(cells["row"], table.text(name))]
    leading = [*clock, *filter(None, [layout.asset])]
    columns = [(name, column_of(table.raw, name).gather(firsts)) for name in (*leading, *kept)]
    for (metric,), of_metric in cells.partition_by("metric", as_dict=True).items():
        values = pl.repeat(None, rows.height, dtype=cells["value"].dtype, eager=True)
        latest = of_metric.unique("row", keep="last")
        columns.append((str(metric) or layout.value, values.scatter(latest["row"], latest["value"])))
    names = distinct_names([name for name, _ in columns])
    notes = (*table.notes, *_notes(layout, metric_count, [name for name in others if name not in kept]))
    if overruled := cells.n_unique(["row", "metric", "value"]) - cells.n_unique(["row", "metric"]):
        notes += (_note_on_overruled(overruled),)
    by_name = {name: column for name, (_, column) in zip(names, columns, strict=True)}
    return AssembledLog.like(table, by_name, Origins.of(table).gathered(firsts, lasts), notes)


def _seconds(table: Log, time: str) -> pl.Series:
    seconds = dated_seconds(table, time, dated=None)
    return pl.Series(table.numbers(time) if seconds is None else seconds, nan_to_null=True).forward_fill()


def _tags(table: Log, cells: pl.DataFrame, candidates: list[str]) -> list[str]:
    """The columns of names or codes, such as an interface, that tell apart values of one metric, device and time."""
    tags: list[str] = []
    distinct = cells.n_unique()
    for name in sorted(candidates, key=lambda name: table.type_of(name) != "text"):
        if distinct < cells.height and _may_be_a_tag(table, name):
            tagged = cells.with_columns(table.text(name).alias(f"tag {len(tags)}"))
            if tagged.n_unique() > distinct:
                tags, cells, distinct = [*tags, name], tagged, tagged.n_unique()
    return tags


def _may_be_a_tag(table: Log, name: str) -> bool:
    """Text, or numbers that each come many times, as the index of an interface does."""
    if table.type_of(name) == "number":
        return table.text(name).n_unique() * FEWEST_TAGGED_VALUES <= table.height
    return table.type_of(name) == "text"


def _rounds(cells: pl.DataFrame) -> pl.Series:
    """The round of polling that each value belongs to. Many systems stamp each metric with its own second."""
    metrics_together = cells.height / cells.n_unique(["device", "time"])
    metrics_a_device = cells.n_unique(["device", "metric"]) / cells["device"].n_unique()
    if metrics_together > TOGETHER_SHARE * metrics_a_device:
        return cells["time"]
    steps_s = cells.sort("time").select(step=pl.col("time").diff().over("device", "metric"))["step"]
    step_s = steps_s.filter(steps_s > 0).median()
    if not isinstance(step_s, float):
        return cells["time"]

    def numbered(time_s: pl.Series) -> pl.Series:
        """A round begins in the middle of the longest pause between polls."""
        phases_s = np.unique(time_s.drop_nulls().to_numpy() % step_s)
        pauses_s = np.diff(phases_s, append=phases_s[:1] + step_s)
        start_s = phases_s[pauses_s.argmax()] + pauses_s.max() / 2 if len(phases_s) else 0
        return ((time_s - start_s) / step_s).floor()

    return cells.select(pl.col("time").map_batches(numbered, pl.Float64).over("device"))["time"]


def _is_same_within(groups: pl.Series, texts: pl.Series) -> bool:
    return pl.DataFrame({"group": groups, "text": texts}).n_unique() == groups.n_unique()


def _notes(layout: LongLayout, metric_count: int, left_out: list[str]) -> list[str]:
    notes: list[str] = [
        Message.counted(
            "The table has a row for each value. Its {count:,} metric, from '{column}', is now a column.",
            "The table has a row for each value. Its {count:,} metrics, from '{column}', are now columns.",
            metric_count,
            column=layout.metric,
        )
    ]
    if left_out:
        notes.append(Message("Left out, as it differs among the metrics: {names}.", names=quoted(left_out)))
    return notes


def _note_on_overruled(count: int) -> Message:
    return Message.counted(
        "{count:,} value was left out, as its metric has a later one for the same device and time.",
        "{count:,} values were left out, as their metrics have later ones for the same device and time.",
        count,
    )
