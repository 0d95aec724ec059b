"""A log with a row for each interface of each device. Every interface then has a past of its own."""

import re
from functools import lru_cache

import polars as pl

from engine.data.names import match_key
from engine.data.table import Log
from engine.messages import Message
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.exports.origins import AssembledLog, Origins
from engine.pipelines.tables.suggestions import DEVICE_AND_INTERFACE, time_and_asset

_INTERFACE_NAME = re.compile(
    r"(interface|intf|iface|port|link)([ _]?(name|id|index))?|if[ _]?(name|index|descr)?|[接端]口(名称?)?"
)
REPEATED_SHARE = 0.4  # of the rows, that must share their time and device with an earlier one


@lru_cache(maxsize=2)  # the table to train on and the one to diagnose
def with_interfaces_as_devices(table: Log, given: TableChoices) -> Log:
    """With a first column that names both, and is then suggested as the device. Any other table stays as it is."""
    interface = next((name for name in table.names if _INTERFACE_NAME.fullmatch(match_key(name))), None)
    if interface is None or table.find(DEVICE_AND_INTERFACE):
        return table
    time, asset = time_and_asset(table, given)
    if not time or asset == interface:
        return table
    names = [
        table.text(name).alias(str(index)) for index, name in enumerate(filter(None, (asset, interface)))
    ]
    keys = pl.DataFrame([table.text(time).alias("time"), *names[:-1]])
    is_repeated = keys.n_unique() <= (1 - REPEATED_SHARE) * table.height
    if not (is_repeated or given.asset == DEVICE_AND_INTERFACE):
        return table
    both = pl.select(pl.concat_str(names, separator=" ", ignore_nulls=True)).to_series()
    columns = {DEVICE_AND_INTERFACE: both, **dict(zip(table.names, table.raw, strict=True))}
    note = Message(
        "The table has a row for each '{column}', so each is followed by itself.", column=interface
    )
    return AssembledLog.like(table, columns, Origins.of(table), (*table.notes, note))
