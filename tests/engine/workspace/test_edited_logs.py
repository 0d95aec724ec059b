"""What was said of a log's rows survives small edits to the log, and what does not survive is counted."""

import numpy as np
import polars as pl
import pytest

from engine.pipelines.tables.row_keys import log_key, row_keys
from engine.pipelines.tables.source import TableSource
from engine.tasks.registry import get_task
from engine.workspace.store import Store
from engine.workspace.table_memory import TableMemory

VALUES = ("load", "loss", "delay", "heat")
LABELLED = {6: "down", 11: "slow"}


def make_log(clock, seed=0, rows=40):
    """Two devices. Logs of different seeds share their times, their devices and their idle counters."""
    rng = np.random.default_rng(seed)
    seconds = 1_800_000_000 + 60 * (pl.int_range(40, eager=True) // 2)
    times = {"dates": pl.from_epoch(seconds).cast(pl.String), "unix": seconds, "unix ms": 1000 * seconds}
    columns = {"time": times[clock]} if clock else {}
    columns |= {"device": ["a", "b"] * 20, "speed": [1_000_000_000] * 40}
    columns |= {name: rng.normal(50, 9, 40).round(2) for name in VALUES}
    return pl.DataFrame(columns | {f"errors {number}": [0] * 40 for number in range(20)}).head(rows)


def corrected(log, row, column="load", value=1.25):
    return log.with_columns(log[column].clone().scatter(row, value))


@pytest.fixture
def memory(tmp_path):
    return TableMemory(Store(tmp_path / "workspace"), get_task("network"))


@pytest.fixture
def write(tmp_path):
    def write(log):
        log.write_csv(tmp_path / "log.csv")
        return TableSource(tmp_path / "log.csv")

    return write


def give(memory, source, labels=LABELLED, blanks=None):
    after = TableSource(source.path, labels=tuple(labels.items()), label=blanks)
    memory.note_labels(row_keys(source.open()), source, after)
    memory.save()


def recall(memory, source):
    return dict(memory.with_labels(source).labels), memory.unmatched_labels(source)


@pytest.mark.parametrize("clock", ["dates", "unix", None])
@pytest.mark.parametrize(
    "edit",
    [
        lambda log: log.with_columns(note=None),
        lambda log: log.select(pl.lit(None).alias("note"), pl.all()),
        lambda log: log.rename({"load": "cpu"}),
        lambda log: log.rename({name: f"c{place}" for place, name in enumerate(log.columns)}),
        lambda log: log.select(reversed(log.columns)),
    ],
    ids=["empty last column", "empty first column", "one renamed", "all renamed", "reordered"],
)
def test_labels_survive_edits_to_the_columns(memory, write, clock, edit):
    give(memory, write(make_log(clock)))
    assert recall(memory, write(edit(make_log(clock)))) == (LABELLED, 0)


@pytest.mark.parametrize("clock", ["dates", "unix", "unix ms"])
def test_timed_rows_keep_their_labels_through_edits_to_the_rows(memory, write, clock):
    log = make_log(clock)
    give(memory, write(log))
    assert recall(memory, write(log[1:])) == ({5: "down", 10: "slow"}, 0)
    for edited in (
        corrected(log, 2),
        corrected(log, 6),
        log.with_columns(site=pl.lit("north")),
        log.drop("heat"),
    ):
        assert recall(memory, write(edited)) == (LABELLED, 0)


def test_a_corrected_row_can_be_labelled_anew(memory, write):
    give(memory, write(make_log("unix")))
    source = write(corrected(make_log("unix"), 6))
    give(memory, source, {6: "up"})
    assert recall(memory, source) == ({6: "up", 11: "slow"}, 0)


def test_a_label_does_not_pass_to_another_device_with_the_same_values(memory, write):
    give(memory, write(make_log("unix")))
    assert recall(memory, write(corrected(make_log("unix"), 6, "device", "c"))) == ({11: "slow"}, 1)


@pytest.mark.parametrize("clock", ["dates", "unix", None])
def test_a_different_log_under_the_same_name_inherits_nothing_and_says_so(memory, write, clock, tmp_path):
    give(memory, write(make_log(clock)), blanks="normal")
    other = write(make_log(clock, seed=1))
    assert (recall(memory, other), memory.with_labels(other).label) == (({}, 2), None)
    assert "2 labels given earlier in log.csv match none" in memory.unmatched_notice(other)
    assert memory.unmatched_notice(TableSource(other.path.rename(tmp_path / "other.csv"))) == ""
    assert recall(memory, write(make_log(clock))) == (LABELLED, 0)


def test_labels_below_an_edit_to_a_log_without_times_are_counted_as_unmatched(memory, write):
    give(memory, write(make_log(None)))
    assert recall(memory, write(corrected(make_log(None), 8))) == ({6: "down"}, 1)


@pytest.mark.parametrize("clock", ["dates", "unix", None])
def test_a_short_log_stays_the_same_log_as_it_grows(memory, write, clock):
    give(memory, write(make_log(clock, rows=3)), {}, blanks="normal")
    names = set()
    for rows in (3, 4, 19, 40):
        source = write(make_log(clock, rows=rows))
        keys = row_keys(source.open())
        names |= {log_key(keys), memory.log_key_of(keys)}
        assert memory.with_labels(source).label == "normal"
    assert len(names) == 1


def test_blanks_stay_normal_when_the_first_row_is_dropped(memory, write):
    give(memory, write(make_log("unix")), blanks="normal")
    assert memory.with_labels(write(make_log("unix")[1:])).label == "normal"


def test_two_logs_with_the_same_first_row_are_told_apart(memory, write):
    first = make_log(None)
    second = pl.concat([first[:1], make_log(None, seed=1)])
    give(memory, write(first), blanks="normal")
    assert memory.with_labels(write(second)).label is None
    give(memory, write(second), blanks="idle")
    assert [memory.with_labels(write(log)).label for log in (first, second)] == ["normal", "idle"]
