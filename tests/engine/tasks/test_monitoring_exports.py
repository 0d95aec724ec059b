"""However a monitoring system lays out its exports, they are the same log."""

import gzip

import polars as pl
import pytest

from engine import api
from tests.simulated_logs import log_with_two_kinds, write_daily_exports


@pytest.fixture(scope="module")
def rows():
    return log_with_two_kinds().drop("duplex")


def found(data):
    return api.incidents(data).table().select("asset", "start", "end", "name", "columns").sort("start")


def one_value_a_row(rows):
    return rows.unpivot(index=["time", "device"], variable_name="metric").sort("time", maintain_order=True)


def long_file(rows, folder):
    one_value_a_row(rows).rename({"device": "Host"}).write_csv(folder / "values.csv", separator=";")


def daily_long_files(rows, folder):
    write_daily_exports(rows.with_columns(duplex=None), folder / "days")


def a_file_for_each_device(rows, folder):
    for (device,), own in rows.group_by("device"):
        (folder / f"{device}.csv.gz").write_bytes(gzip.compress(own.drop("device").write_csv().encode()))


def overlapping_files_with_columns_in_another_order(rows, folder):
    rows.head(7000).write_csv(folder / "first.csv")
    rows.slice(6000).select(reversed(rows.columns)).write_csv(folder / "second.csv")


def a_counter_that_comes_later(rows, folder):
    rows.head(6000).write_csv(folder / "first.csv")
    rows.slice(6000).with_columns(psu_mv=3000 + pl.int_range(pl.len()) % 7).write_csv(folder / "second.csv")


def epoch_milliseconds(rows, folder):
    rows.with_columns(pl.col("time").dt.epoch("ms")).rename({"time": "Timestamp"}).write_csv(
        folder / "log.csv"
    )


@pytest.mark.parametrize(
    "write",
    [
        long_file,
        daily_long_files,
        a_file_for_each_device,
        overlapping_files_with_columns_in_another_order,
        a_counter_that_comes_later,
        epoch_milliseconds,
    ],
)
def test_each_layout_gives_the_incidents_of_the_plain_log(rows, tmp_path, write):
    rows.write_csv(tmp_path / "plain.csv")
    (folder := tmp_path / "exports").mkdir()
    write(rows, folder)
    expected, actual = found(tmp_path / "plain.csv"), found(folder)
    assert expected.height == 6
    assert actual.drop("columns").equals(expected.drop("columns"))
    assert [each.split(";")[0] for each in actual["columns"]] == [
        each.split(";")[0] for each in expected["columns"]
    ]


def test_metrics_that_are_stamped_seconds_apart_are_one_round(rows, tmp_path):
    late = pl.duration(seconds=pl.col("metric").rank("dense"))
    one_value_a_row(rows).with_columns(pl.col("time") + late).write_csv(tmp_path / "values.csv")
    log = api.incidents(tmp_path / "values.csv")
    assert (log.data.height, len(log.incidents)) == (rows.height, 6)


def test_an_incidents_rows_are_those_of_the_file_that_holds_it(rows, tmp_path):
    events = api.incidents(write_daily_exports(rows.with_columns(duplex=None), tmp_path / "days")).table()
    assert events["file"].n_unique() == 2
    for event in events.iter_rows(named=True):
        written = pl.read_csv(event["file"], try_parse_dates=True)
        ends = written[[event["start_row"] - 1, event["end_row"] - 1]]
        assert ends["host"].to_list() == [event["asset"]] * 2
        assert list(map(str, ends["time"])) == [event["start"], event["end"]]


def test_a_numbered_interface_keeps_its_own_values(rows, tmp_path):
    values = one_value_a_row(rows).rename({"device": "ifIndex"}).with_columns(pl.col("ifIndex").str.slice(-1))
    values.with_columns(host=pl.lit("router")).write_csv(tmp_path / "values.csv")
    log = api.incidents(tmp_path / "values.csv")
    assert [incident.part for incident in log.incidents] == [f"ifIndex{number}" for number in "124342"]


def test_an_export_that_was_repeated_is_no_second_device(rows, tmp_path):
    own = rows.filter(device="switch-1").drop("device")
    own.head(2000).write_csv(tmp_path / "export.csv")
    own.slice(500).write_csv(tmp_path / "export (1).csv")
    log = api.incidents(tmp_path)
    assert (log.data.height, len(log.incidents)) == (own.height, 1)


def test_a_row_for_each_interface_follows_each_by_itself_in_a_file_and_live(rows, tmp_path):
    rows.rename({"device": "ifName"}).with_columns(host=pl.lit("core")).write_csv(
        path := tmp_path / "log.csv"
    )
    expected, alarms = [f"core switch-{number}" for number in "124342"], []
    assert [incident.device for incident in api.incidents(path).incidents] == expected
    api.monitor("network", path, fast=True, on_alarm=alarms.append)
    assert {alarm.points[0] for alarm in alarms} == set(expected)


def test_zabbixs_own_column_names_are_understood(rows, tmp_path):
    values = one_value_a_row(rows).select(
        itemid=pl.struct("device", "metric").hash() % 100_000,
        host="device",
        key_="metric",
        clock=pl.col("time").dt.epoch("s"),
        value="value",
    )
    values.write_csv(tmp_path / "history.csv")
    rows.write_csv(tmp_path / "plain.csv")
    assert found(tmp_path / "history.csv").equals(found(tmp_path / "plain.csv"))
