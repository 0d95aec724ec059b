"""Incidents found with no labels and no model, against those that are known to be in real and simulated logs."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.reporting import print_table, real_data
from engine import api
from engine.model.model import Model
from engine.tasks.network.simulator import LogSimulator

NEAR_ROWS = 5  # an event is false if no labelled row is so near
NEAR_IN_TIME = timedelta(minutes=1)  # to an injected fault
WEEK_MINUTES = 7 * 24 * 60
SEEDS = range(100, 110)


@dataclass
class Tally:
    incidents: int = 0
    caught: int = 0
    false_events: int = 0
    days: float = 0
    covered_rows: int = 0
    healthy_rows: int = 0
    right_counters: int = 0
    named_counters: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def cells(self) -> list[str]:
        return [
            f"{self.caught} of {self.incidents} ({self.caught / self.incidents:.0%})",
            f"{self.false_events / self.days:.2f}",
            f"{self.covered_rows / self.healthy_rows:.1%}",
            f"{self.right_counters / max(1, self.named_counters):.0%}",
        ]


def server_tally(server: dict, known: pl.DataFrame, model: Model | None = None) -> Tally:
    """Of the labelled rows. A caught incident's counters are the first three of its strongest event."""
    events = api.incidents(
        real_data("network") / "servers" / server["file"], model, ignore="incident"
    ).table()
    events = events.filter(pl.col("end_row") >= server["first_labelled_row"]).sort("rank")
    is_faulty, is_covered = np.zeros((2, server["rows"] + 1), bool)
    tally = Tally(incidents=known.height)
    for start, end, counters in known.select("start_row", "end_row", "counters").iter_rows():
        is_faulty[start : end + 1] = True
        overlapping = events.filter(pl.col("start_row") <= end, pl.col("end_row") >= start)
        if overlapping.height:
            named = overlapping["columns"][0].split(";")[:3]
            right = len({*named} & {*(counters or "").split()})
            tally += Tally(caught=1, right_counters=right, named_counters=len(named) if counters else 0)
    for start, end in events.select("start_row", "end_row").iter_rows():
        is_covered[start : end + 1] = True
        tally.false_events += not is_faulty[max(0, start - NEAR_ROWS) : end + NEAR_ROWS + 1].any()
    is_healthy = ~is_faulty & (np.arange(len(is_faulty)) >= server["first_labelled_row"])
    tally.days = (server["rows"] - server["first_labelled_row"] + 1) * server["step_s"] / 86_400
    tally.covered_rows, tally.healthy_rows = int((is_covered & is_healthy).sum()), int(is_healthy.sum())
    return tally


def servers() -> Iterator[list[str]]:
    folder = real_data("network") / "servers"
    known = pl.read_csv(folder / "incidents.csv")
    tallies = {
        server["file"].removesuffix(".csv.gz"): server_tally(server, known.filter(file=server["file"]))
        for server in pl.read_csv(folder / "servers.csv").iter_rows(named=True)
    }
    yield from ([name, *tally.cells()] for name, tally in tallies.items())
    yield ["all", *sum(tallies.values(), Tally()).cells()]


def taught_as_normal(scratch: Path) -> Iterator[list[str]]:
    """A model learns the rows before the labelled ones as normal, and then judges the labelled ones."""
    folder, total = real_data("network") / "servers", Tally()
    known = pl.read_csv(folder / "incidents.csv")
    for server in pl.read_csv(folder / "servers.csv").iter_rows(named=True):
        rows = pl.read_csv(folder / server["file"], infer_schema=False).drop("incident")
        rows.head(server["first_labelled_row"] - 1).write_csv(scratch / "first.csv")
        model = api.train("network", scratch / "first.csv", label="normal", validate=False)
        total += server_tally(server, known.filter(file=server["file"]), model)
    yield ["all", *total.cells()]


def routers() -> Iterator[list[object]]:
    """The injected faults that fall within a router's own log."""
    folder = real_data("network") / "cisco"
    injected = pl.read_csv(folder / "events.csv", try_parse_dates=True)
    counts: Counter[tuple[str, str]] = Counter()
    for (run, device), events in injected.drop_nulls("device").group_by("run", "device"):
        if not (path := folder / str(run) / f"{device}.csv.gz").exists():
            continue
        log = api.incidents(path)
        spans = [(log.times_of(incident), incident.part) for incident in log.ranked]
        times = log.data.typed("time")
        for time, event, interface in events.select("time", "event", "interface").iter_rows():
            if times[0] <= time <= times[-1] - NEAR_IN_TIME:
                parts = [part for (start, end), part in spans if _is_near(time, start, end)]
                counts[event, "injected"] += 1
                counts[event, "found"] += bool(parts)
                counts[event, "named"] += interface in parts
    for event in sorted({event for event, _ in counts}):
        yield [event, *(counts[event, what] for what in ("injected", "found", "named"))]


def _is_near(time: datetime, start: datetime | None, end: datetime | None) -> bool:
    return start is not None and end is not None and start - NEAR_IN_TIME <= time <= end + NEAR_IN_TIME


def simulated(folder: Path) -> Iterator[list[object]]:
    """Four switches. An incident's kind is right if most incidents of that kind have its fault."""
    in_healthy_weeks, counts = [], Counter[str]()
    for seed in SEEDS:
        LogSimulator("normal", seed).read(WEEK_MINUTES).write_csv(folder / "healthy.csv")
        in_healthy_weeks.append(len(api.incidents(folder / "healthy.csv").incidents))
        LogSimulator(None, seed).read(2000).write_csv(folder / "faulty.csv")
        log = api.incidents(folder / "faulty.csv")
        faults = log.data.text("fault").to_numpy()[log.timeline.order]
        number = np.cumsum(np.append(True, faults[1:] != faults[:-1]))
        by_kind: dict[int, Counter[str]] = {}
        for incident in log.incidents:
            places = slice(incident.first, incident.last + 1)
            counts["caught"] += len({*number[places][faults[places] != "normal"]})
            by_kind.setdefault(incident.kind, Counter())[Counter(faults[places]).most_common(1)[0][0]] += 1
        counts.update(
            faults=len({*number[faults != "normal"]}), events=len(log.incidents), kinds=len(by_kind)
        )
        counts["right"] += sum(max(of_kind.values()) for of_kind in by_kind.values())
    yield ["Incidents in each healthy week", ", ".join(map(str, in_healthy_weeks))]
    yield ["Faults caught, with a sixth of all rows faulty", f"{counts['caught'] / counts['faults']:.0%}"]
    yield ["Kinds in a log, for six faults that each show in two ways", f"{counts['kinds'] / len(SEEDS):.0f}"]
    yield ["Incidents in the right kind", f"{counts['right'] / counts['events']:.0%}"]


if __name__ == "__main__":
    titles = ["Server", "Incidents caught", "False events a day", "Healthy rows covered", "Counters right"]
    print_table("Servers", titles, servers())
    print_table("Routers", ["Injected", "Times", "Found", "With its interface"], routers())
    with tempfile.TemporaryDirectory() as scratch:
        print_table("Servers, with a model of their first rows", titles, taught_as_normal(Path(scratch)))
        print_table("Simulated switches", ["", ""], simulated(Path(scratch)))
