"""Logs of simulated switches, with faults put where a test wants them."""

import polars as pl

from engine.tasks.network.simulator import LogSimulator


def healthy_log(minutes=1500, seed=0):
    """Four switches, a row a minute for each, and no labels."""
    return LogSimulator("normal", seed).read(minutes).drop("fault")


def during(device, first_minute, minutes):
    minute = (pl.col("time") - pl.col("time").min()).dt.total_minutes()
    return (pl.col("device") == device) & minute.is_between(first_minute, first_minute + minutes - 1)


def changed(log, when, **columns):
    """Each column takes its value, or its expression's, in the rows `when`."""
    return log.with_columns(
        pl.when(when).then(value if isinstance(value, pl.Expr) else pl.lit(value)).otherwise(name).alias(name)
        for name, value in columns.items()
    )


def overloaded(log, device, first_minute, minutes=12):
    return changed(
        log,
        during(device, first_minute, minutes),
        cpu_percent=pl.col("cpu_percent") * 3,
        latency_ms=pl.col("latency_ms") * 4,
    )


def noisy_line(log, device, first_minute, minutes=12):
    return changed(
        log,
        during(device, first_minute, minutes),
        crc_errors=pl.col("crc_errors") + 25,
        snr_db=pl.col("snr_db") * 0.7,
    )


def log_with_two_kinds():
    log = healthy_log(2800)
    for device, minute in (("switch-1", 400), ("switch-3", 1700), ("switch-2", 2300), ("switch-4", 900)):
        log = overloaded(log, device, minute)
    for device, minute in (("switch-2", 700), ("switch-4", 2000)):
        log = noisy_line(log, device, minute)
    return log


def write_daily_exports(log, folder):
    """As a monitoring system writes them: a file a day, with a row for each value."""
    folder.mkdir()
    values = log.drop("duplex").unpivot(index=["time", "device"], variable_name="metric").drop_nulls()
    for (day,), rows in values.sort("time").rename({"device": "host"}).group_by(pl.col("time").dt.date()):
        rows.write_csv(folder / f"export_{day}.csv")
    return folder
