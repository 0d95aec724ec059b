"""Suggesting the target, group, time and asset columns from their names, where the user has not chosen them."""

import re
from collections.abc import Sequence

import polars as pl

from engine.data.names import match_key
from engine.data.table import Log
from engine.errors import InputError
from engine.messages import Message
from engine.model.task import TaskKind
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.log_clock import dated_seconds
from engine.pipelines.tables.required_columns import Need, require_columns

_CLASS_NAME = r"(fault|failure|label|class|target)([ _](type|name|label|class))?|故障(类型|类别)?|标签|类别"
_RATE_NAME = r"sorties([ _](flown|per[ _]day))?|sortie[ _]rate|target|(出动)?架次率?"
_GROUP_NAME = r"group|(event|incident|episode|group)[ _]?id|事件编号"
DEVICE_AND_INTERFACE = (
    "device_and_interface"  # a column of our making. Models match it, so it is never translated.
)
_ASSET_NAME = (
    r"(asset|device|host|node|router|switch|server|instance)([ _]?(id|name))?|(设备|主机|网元)(名称?|编号)?"
    f"|{DEVICE_AND_INTERFACE}"
)
_BASE_NAME = (
    r"(base|air[ _]?(base|port|field)|station|carrier|ship|site)([ _]?(id|name|code))?"
    r"|(基地|机场|场站|舰)(名称?|编号)?"
)
_TIME_NAME = r"time|time[ _]?stamp|ts|epoch|clock|date[ _]?(time)?|时间戳?|日期"
_TIME_WORD = rf"(?<![a-z])({_TIME_NAME}|unix(time)?)(?![a-z])"


def complete_choices(kind: TaskKind, given: TableChoices, table: Log) -> TableChoices:
    """The `given` choices in the table's own spelling, with a suggestion, or "" for none, in place of each None."""
    ignore = require_columns(table, given.ignore, Need.NAMED)
    keep = require_columns(table, given.keep, Need.NAMED)
    target = _spelt(table, given.target, Need.TARGET)
    group = _spelt(table, given.group, Need.GROUP)
    time = _spelt(table, given.time, Need.TIME)
    asset = _spelt(table, given.asset, Need.ASSET)

    def free_columns(*taken: str | None) -> list[str]:
        unavailable = {*ignore, *keep, *taken}
        return [name for name in table.names if name not in unavailable]

    if target is None:
        target = _suggested_target(kind, free_columns(group, time, asset))
    if group is None:
        group = _first_named(_GROUP_NAME, free_columns(target, time, asset))
    if time is None:  # the group may be the time too, as when days are kept together
        time = _suggested_time(table, free_columns(target, asset))
    if asset is None:
        names = free_columns(target, group, time)
        asset = _first_named(_ASSET_NAME, names) if kind is TaskKind.LOG else suggested_base(names)
        if kind is TaskKind.FORECAST and asset and table.type_of(asset) != "text":
            asset = ""  # it may be a count
    if time and table.typed(time).dtype == pl.String:
        reason = Message("The time column '{name}' holds neither dates nor numbers.", name=time)
        raise InputError(reason, table.path)
    return TableChoices(target=target, group=group, time=time, asset=asset, ignore=ignore, keep=keep)


def choices_for(encoder: Encoder, kind: TaskKind, given: TableChoices, table: Log) -> TableChoices:
    """Complete, for a table that a model reads: what is `given`, and else what the model was trained with."""
    trained = encoder.choices
    return TableChoices(
        target=table.find(given.target or trained["target"]) or _suggested_target(kind, table.names),
        group=table.find(given.group or trained["group"]) or "",
        time=table.find(given.time or trained["time"]) or "",
        asset=table.find(given.asset or trained["asset"]) or "",
        ignore=tuple(filter(None, map(table.find, (*given.ignore, *trained["ignore"])))),
        keep=tuple(filter(None, map(table.find, encoder.columns))),
    )


def _suggested_target(kind: TaskKind, names: Sequence[str]) -> str:
    """The one of these columns that is named as a target is, or "" for none."""
    return _first_named(_CLASS_NAME if kind is TaskKind.LOG else _RATE_NAME, names)


def suggested_base(names: Sequence[str]) -> str:
    """The one of a forecast's columns that says where the day is flown, or "" for none."""
    return _first_named(_BASE_NAME, names)


def time_and_asset(table: Log, given: TableChoices) -> tuple[str, str]:
    """Of a log that is still being put together, and so may yet lack a column that is `given`."""
    named = {name: value for name, value in given.given().items() if name in ("time", "asset")}
    present = {name: value for name, value in named.items() if not value or table.find(str(value))}
    choices = complete_choices(
        TaskKind.LOG, TableChoices.parse({**present, "target": "", "group": ""}), table
    )
    return choices.time or "", choices.asset or ""


def naming_columns(table: Log, given: TableChoices) -> set[str]:
    """Those that say when, where or what a row is, by `given` choice or by their own names. They measure nothing."""
    chosen = map(table.find, filter(None, (given.target, given.group, given.time, given.asset)))
    pattern = "|".join((_CLASS_NAME, _GROUP_NAME, _ASSET_NAME, _TIME_NAME))
    return {*filter(None, chosen), *(name for name in table.names if re.fullmatch(pattern, match_key(name)))}


def is_named_as_time(name: str) -> bool:
    return bool(re.fullmatch(_TIME_NAME, match_key(name)))


def _spelt(table: Log, name: str | None, need: Need) -> str | None:
    return require_columns(table, [name], need)[0] if name else name


def _first_named(pattern: str, names: Sequence[str]) -> str:
    return next((name for name in names if re.fullmatch(pattern, match_key(name))), "")


def _suggested_time(table: Log, names: Sequence[str]) -> str:
    """A column with a time's name that holds dates or rising numbers; failing that, any column of dates.

    Last come numbers that stand for dates, under a name such as "unix time" or "time_ms".
    """
    for name in names:
        if is_named_as_time(name):
            column = table.typed(name)
            if column.dtype.is_temporal() or (column.dtype == pl.Float64 and _rises_or_is_dated(table, name)):
                return name
    for name in names:
        was_read_as_numbers = table.raw[name].dtype == pl.Float64
        if not was_read_as_numbers and table.typed(name).dtype.is_temporal():
            return name
    for name in names:
        if re.search(_TIME_WORD, match_key(name)) and table.type_of(name) == "number":
            is_rising = table.numbers(name).drop_nulls().is_sorted()
            if is_rising and dated_seconds(table, name, dated=None) is not None:
                return name
    return ""


def _rises_or_is_dated(table: Log, name: str) -> bool:
    """The times of a log that is sorted by device rise only in stretches."""
    return table.numbers(name).drop_nulls().is_sorted() or dated_seconds(table, name, dated=None) is not None
