"""Replayed logs: how many of their incidents raise a live alarm of their own, and how many alarms are false."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.reporting import print_table, real_data
from engine import api
from engine.condition.alarm import Alarm
from engine.model.model import Model
from engine.tasks.network.simulator import MINUTES_A_DAY, LogSimulator

HEALTHY = "normal"
REAL_LOGS = ("kddi_ipcore", "kddi_5gc")
GRACE_ROWS = 1  # after an incident, in which an alarm is still its own
LONG_ROWS = 6  # incidents of at least so many rows are counted together
FOLDS = 3
HEALTHY_SEEDS = range(100, 105)  # a simulated day from each
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Incident:
    """A run of one device's rows with one fault's label."""

    fault: str
    rows: int
    alarms: int  # the new ones, within it or its `GRACE_ROWS`


@dataclass(frozen=True)
class Replay:
    incidents: list[Incident]
    false_alarms: int
    healthy_rows: int
    days: float  # for which rows were being written, without the log's gaps


def replay(model: Model, path: Path) -> Replay:
    """Watch a log with the columns `time`, `fault` and perhaps `device`, and match its alarms to its labels."""
    told: list[Alarm] = []
    api.monitor(model, path, fast=True, on_alarm=told.append)
    alarms = {alarm.key: alarm for alarm in told}  # one that gets worse is told again, and is not new
    log = pl.read_csv(path, try_parse_dates=True, infer_schema_length=None)
    if "device" not in log.columns:
        log = log.with_columns(device=pl.lit(""))
    log = log.sort("device", "time")
    row_of = {place: row for row, place in enumerate(log.select("device", "time").iter_rows())}
    raised = [row_of[next(iter(alarm.points), ""), alarm.source_time] for alarm in alarms.values()]
    unclaimed = np.bincount(np.array(raised, int), minlength=log.height)  # alarms, by row

    incidents, start = [], 0
    for rows, run in log.select(pl.struct("device", "fault").rle()).to_series().struct.unnest().iter_rows():
        if run["fault"] != HEALTHY:
            own = slice(start, start + rows + GRACE_ROWS)
            incidents.append(Incident(run["fault"], rows, int(unclaimed[own].sum())))
            unclaimed[own] = 0
        start += rows
    step_s = float(np.median(log["time"].unique().sort().diff().drop_nulls().dt.total_seconds().to_numpy()))
    days = log["time"].n_unique() * step_s / SECONDS_A_DAY
    return Replay(incidents, int(unclaimed.sum()), int((log["fault"] == HEALTHY).sum()), days)


def trained_on(path: Path) -> Model:
    return api.train("network", path, target="fault", group="event_id", validate=False)


def held_out_folds(path: Path, scratch: Path) -> Iterator[Replay]:
    """Each third of a training log, watched by a model of the rest."""
    log = pl.read_csv(path, infer_schema=False)
    is_in = np.arange(log.height) * FOLDS // log.height
    for fold in range(FOLDS):
        log.filter(is_in != fold).write_csv(scratch / "rest.csv")
        log.filter(is_in == fold).write_csv(scratch / "fold.csv")
        yield replay(trained_on(scratch / "rest.csv"), scratch / "fold.csv")


def replays(scratch: Path) -> Iterator[tuple[str, list[Replay]]]:
    for name in REAL_LOGS:
        folder = real_data("network") / name
        yield f"{name}, test log", [replay(trained_on(folder / "train.csv"), folder / "test.csv")]
        yield f"{name}, thirds of the training log", list(held_out_folds(folder / "train.csv", scratch))
    api.simulate("network", scratch / "simulated")
    model = api.train("network", scratch / "simulated/train.csv", asset="device", validate=False)
    yield "simulated, test log", [replay(model, scratch / "simulated/test.csv")]
    healthy = []
    for seed in HEALTHY_SEEDS:
        LogSimulator(HEALTHY, seed).read(MINUTES_A_DAY).write_csv(scratch / "healthy.csv")
        healthy.append(replay(model, scratch / "healthy.csv"))
    yield "simulated, five healthy days", healthy


def caught(incidents: Sequence[Incident]) -> str:
    count = sum(incident.alarms > 0 for incident in incidents)
    return f"{count} of {len(incidents)} ({count / len(incidents):.0%})" if incidents else ""


def summary(name: str, runs: Sequence[Replay]) -> list[object]:
    incidents = [incident for run in runs for incident in run.incidents]
    false_alarms = sum(run.false_alarms for run in runs)
    return [
        name,
        caught(incidents),
        sum(max(0, incident.alarms - 1) for incident in incidents),
        false_alarms,
        f"{1000 * false_alarms / sum(run.healthy_rows for run in runs):.1f}",
        f"{false_alarms / sum(run.days for run in runs):.1f}",
    ]


def by_kind(name: str, incidents: Sequence[Incident]) -> Iterator[list[object]]:
    for fault in sorted({incident.fault for incident in incidents}):
        yield [name, fault, caught([each for each in incidents if each.fault == fault])]
    for rows in sorted({min(incident.rows, LONG_ROWS) for incident in incidents}):
        kind = f"rows: {rows} or more" if rows == LONG_ROWS else f"rows: {rows}"
        yield [name, kind, caught([each for each in incidents if min(each.rows, LONG_ROWS) == rows])]


def main() -> None:
    with TemporaryDirectory() as scratch:
        os.environ["NAVDIAG_HOME"] = scratch  # so that these alarms stay out of the user's log
        results = dict(replays(Path(scratch)))
    columns = ("Log", "Incidents caught", "Repeated alarms", "False alarms", "In 1,000 healthy rows", "A day")
    print_table("Alarms on replayed logs", columns, (summary(*result) for result in results.items()))
    tests = {name: results[f"{name}, test log"][0].incidents for name in REAL_LOGS}
    rows = (row for name, incidents in tests.items() for row in by_kind(name, incidents))
    print_table("The test logs, by fault and by length", ("Log", "Incidents", "Caught"), rows)


if __name__ == "__main__":
    main()
