"""What each column of a table is for, with sensible suggestions where the user has not said."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.data.options import match_key
from engine.data.table import Log
from engine.errors import InputError
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.source import TableChoices, TableSource, require

_NAMES = {
    "class": r"(fault|failure|label|class|target)([ _](type|name|label|class))?|故障(类型|类别)?|标签|类别",
    "number": r"sorties([ _](flown|per[ _]day))?|sortie[ _]rate|target|(出动)?架次率?",
    "group": r"group|(event|incident|episode|group)[ _]?id|事件编号",
    "asset": r"(asset|device|host|node|router|switch)([ _]?(id|name))?|设备(名称|编号)?",
    "time": r"time|time[ _]?stamp|ts|epoch|date[ _]?(time)?|时间戳?|日期",
}
_IDENTIFIER = r"(.*[ _])?(id|idx|index|no\.?|seq\w*|row|record|ticket)|column 1|unnamed.*|序号|编号"
SURVEYED_ROWS = 50_000
IDENTIFIES, GIVES_AWAY = "only identifies the row or the event", "gives away the target"


@dataclass(frozen=True)
class Schema:
    choices: TableChoices  # complete, in the table's own spelling
    numbers: tuple[str, ...]
    categories: tuple[str, ...]
    left_out: dict[str, str]  # columns that were not ignored by the user, and why they are no features

    @property
    def notes(self) -> tuple[str, ...]:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(f"'{name}'")
        return tuple(
            f"Left out, as it {reason}: {', '.join(names[:6])}{', …' * (len(names) > 6)}."
            for reason, names in by_reason.items()
        )


def plan_schema(task: Task, source: TableSource, table: Log) -> Schema:
    choices = _completed(task, source.choices, table)
    target = None
    if choices.target:
        target = (table.text if task.kind is TaskKind.LOG else table.numbers)(choices.target)
    taken = {choices.target, choices.group, choices.time, choices.asset, *choices.ignore}
    numbers, categories, left_out = [], [], {}
    for name in (name for name in table.names if name not in taken):
        column = table.typed(name)
        reason = "is blank" if column.count() == 0 else "holds dates" if column.dtype.is_temporal() else ""
        if reason := reason or ("" if name in choices.keep else _objection(column, target)):
            left_out[name] = reason
        elif column.dtype == pl.String:
            categories.append(name)
        else:
            numbers.append(name)
    return Schema(choices, tuple(numbers), tuple(categories), left_out)


def _completed(task: Task, given: TableChoices, table: Log) -> TableChoices:
    chosen: dict[str, str] = {}
    ignore, keep = (
        tuple(require(table, [*names], "which was named")) for names in (given.ignore, given.keep)
    )
    for role in ("target", "group", "time", "asset"):
        if (name := getattr(given, role)) is not None:
            chosen[role] = name and require(table, [name], f"which was chosen as the {role}")[0]
    for role, pattern in (
        ("target", _NAMES["class" if task.kind is TaskKind.LOG else "number"]),
        *((role, _NAMES[role]) for role in ("group", "time", "asset")),
    ):
        free = [
            name
            for name in table.names
            if name not in (*ignore, *keep) and (role == "time" or name not in chosen.values())
        ]
        fitting = [name for name in free if re.fullmatch(pattern, match_key(name))]
        if role == "time" and role not in chosen:
            fitting = [
                name
                for name in (*fitting, *free)
                if name not in (chosen["target"], chosen.get("asset"))
                and _is_time(table, name, name in fitting)
            ][:1]
        chosen.setdefault(
            role, fitting[0] if fitting and (role != "asset" or task.kind is TaskKind.LOG) else ""
        )
    if (
        chosen["time"]
        and not _is_time(table, chosen["time"], True)
        and table.typed(chosen["time"]).dtype == pl.String
    ):
        raise InputError(f"{table.path}: the time column '{chosen['time']}' holds neither dates nor numbers.")
    return TableChoices(ignore=ignore, keep=keep, **chosen)


def _is_time(table: Log, name: str, named_so: bool) -> bool:
    if not named_so and table.named.body.frame[name].dtype == pl.Float64:
        return False
    column = table.typed(name)
    return column.dtype.is_temporal() or (
        named_so and column.dtype == pl.Float64 and column.drop_nulls().is_sorted()
    )


def _objection(column: pl.Series, target: pl.Series | None) -> str:
    """Why a model should not learn from this column, if it should not."""
    column = column.head(SURVEYED_ROWS)
    values = column.drop_nulls()
    is_text = column.dtype == pl.String
    is_code = is_text or bool((values == values.round()).all())
    distinct = values.n_unique() if is_code else len(values)
    named_so = re.fullmatch(_IDENTIFIER, match_key(column.name)) is not None
    if is_code and distinct > 10:
        in_runs = values.rle_id().max() == distinct - 1  # no value ever comes back
        counts_up = not is_text and distinct == len(values) and values.diff().drop_nulls().n_unique() == 1
        if counts_up or ((is_text or named_so) and (in_runs or distinct > len(values) / 2)):
            return IDENTIFIES
    if target is None:
        return ""
    pairs = pl.DataFrame({"value": column, "target": target.head(SURVEYED_ROWS)}).drop_nulls("target")
    if pairs.height < 30 or pairs["target"].n_unique() < 2:
        return ""
    if target.dtype == pl.Float64:
        likeness = None if is_text else pairs.select(pl.corr("value", "target")).item()
        return GIVES_AWAY if np.abs(likeness or 0) > 0.9999 else ""
    if not is_code or pairs["value"].n_unique() > pairs.height / 5:
        return ""
    explained = (
        pairs.group_by("value", "target").len().group_by("value").agg(pl.col("len").max())["len"].sum()
    )
    by_chance = pairs.group_by("target").len()["len"].to_numpy().max()
    return GIVES_AWAY if pairs.height - explained <= 0.002 * (pairs.height - by_chance) else ""
