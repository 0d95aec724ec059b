from pathlib import Path

import numpy as np

from engine.data.options import ImportOptions
from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.tasks.network.figures.counters import counter_figures

ROWS = 60


def figures_of(first=()):
    """Rows ten seconds apart. The octets rise by about 1,000 a row, and the load jumps in the last five."""
    rng = np.random.default_rng(0)
    octets = np.cumsum(rng.integers(990, 1011, ROWS))
    load = rng.normal(20, 1, ROWS) + 3 * (np.arange(ROWS) >= ROWS - 5)
    text = "octets,load\n" + "".join(f"{total},{gauge}\n" for total, gauge in zip(octets, load, strict=True))
    timeline = Timeline(np.arange(ROWS), np.zeros(ROWS, int), 10.0 * np.arange(ROWS))
    return counter_figures(Log(Path("log.csv"), ImportOptions(), text.encode()), timeline, range(ROWS), first)


def test_a_running_total_is_shown_as_a_rate_after_what_has_really_moved():
    _, grid = figures_of()
    (moved, *_), (total, now, usual) = grid.rows
    assert (moved, total) == ("load", "octets a second")
    assert 99 <= float(now) <= 101
    assert 99 <= float(usual) <= 101


def test_a_running_total_with_a_limit_is_shown_as_it_is_judged():
    _, grid = figures_of(first=["octets"])
    assert grid.rows[0][0] == "octets"
