"""However a log writes its times and its units, its rows come in one order and its numbers in one unit."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from engine import api
from engine.data.options import ImportOptions
from engine.data.table import Log
from engine.errors import InputError
from engine.live.log_judge import LogJudge
from engine.live.sources import LogLines, LogSource
from engine.live.watch import Watch
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.ordering import timeline_of

COUNT = 120
START = datetime(2026, 5, 1, 23, 0)
TIMES = pl.Series([START + timedelta(minutes=minute) for minute in range(COUNT)])
SECONDS = TIMES.dt.epoch("s")
DATE, CLOCK = TIMES.dt.to_string("%Y-%m-%d"), TIMES.dt.to_string("%H:%M:%S")


def log_of(tmp_path, columns):
    pl.DataFrame(columns).write_csv(tmp_path / "log.csv")
    return Log(tmp_path / "log.csv", ImportOptions())


@pytest.mark.parametrize(
    "columns",
    [
        {"Date": DATE, "Time": CLOCK},
        {"Time": CLOCK, "Date": DATE},
        {"Date": SECONDS // 86_400 + 25_569, "Time": CLOCK},
        {"Date": SECONDS // 86_400 + 25_569, "Time": SECONDS % 86_400 / 86_400},
        {"ts": SECONDS},
        {"ts": SECONDS * 1000},
        {"time": SECONDS / 86_400 + 25_569},
    ],
)
def test_every_spelling_of_a_clock_gives_the_same_seconds(tmp_path, columns):
    timeline = timeline_of(log_of(tmp_path, {**columns, "load": range(COUNT)}), next(iter(columns)), None)
    np.testing.assert_allclose(timeline.time_s, SECONDS, rtol=0, atol=1e-3)


def test_seconds_of_the_size_of_day_numbers_stay_seconds_and_a_duration_is_no_time_of_day(tmp_path):
    log = log_of(tmp_path, {"time": 40_000 + np.arange(COUNT) / 2, "Date": DATE, "flight time": CLOCK})
    assert timeline_of(log, "time", None).time_s[1] == 40_000.5
    assert not (timeline_of(log, "Date", None).time_s % 86_400).any()


def test_times_of_day_run_past_midnight_for_each_device(tmp_path):
    log = log_of(tmp_path, {"time": pl.concat([CLOCK, CLOCK]), "host": ["a"] * COUNT + ["b"] * COUNT})
    timeline = timeline_of(log, "time", "host")
    assert timeline.order.tolist() == list(range(2 * COUNT))
    assert timeline.time_s[:COUNT].tolist() == timeline.time_s[COUNT:].tolist()


def test_the_hour_that_daylight_saving_repeats_keeps_its_order(tmp_path):
    utc = pl.datetime_range(
        datetime(2026, 10, 24, 22), datetime(2026, 10, 25, 4), "5m", time_zone="UTC", eager=True
    )
    local = utc.dt.convert_time_zone("Europe/Berlin").dt.to_string("%Y-%m-%d %H:%M:%S")
    timeline = timeline_of(log_of(tmp_path, {"time": local, "load": 1}), "time", None)
    assert timeline.order.tolist() == list(range(len(utc)))
    assert set(np.diff(timeline.time_s)) == {300}
    assert "row 38" in timeline.notes[0]


def around_the_clock_change(zone, night, step="5m"):
    utc = pl.datetime_range(
        night - timedelta(days=1), night + timedelta(days=1), step, time_zone="UTC", eager=True
    )
    return utc.dt.convert_time_zone(zone).dt.replace_time_zone(None)


@pytest.mark.parametrize("step", ["1m", "1h"])
@pytest.mark.parametrize(
    ("zone", "night"),
    [
        ("Europe/Madrid", datetime(2026, 3, 29)),
        ("America/Denver", datetime(2026, 3, 8)),
        ("Australia/Adelaide", datetime(2026, 10, 4)),
    ],
)
def test_the_hour_that_daylight_saving_skips_is_no_gap(tmp_path, zone, night, step):
    local = around_the_clock_change(zone, night, step)
    hosts = {"time": pl.concat([local, local.reverse()]), "host": ["a"] * len(local) + ["b"] * len(local)}
    timeline = timeline_of(log_of(tmp_path, hosts), "time", "host")
    assert set(np.diff(timeline.time_s.reshape(2, -1)).flat) == {60 if step == "1m" else 3600}
    assert f"put forward an hour at row {local.diff().arg_max() + 2}," in timeline.notes[0]


def test_an_hour_that_is_missing_on_another_night_or_in_utc_stays_a_gap(tmp_path):
    local = around_the_clock_change("Europe/Berlin", datetime(2026, 3, 29))
    for times in (local - timedelta(days=7), local.dt.to_string("%FT%TZ"), local.dt.epoch("s")):
        timeline = timeline_of(log_of(tmp_path, {"time": times, "load": 1}), "time", None)
        assert (np.diff(timeline.time_s).max(), timeline.notes) == (3900, ())


@pytest.mark.parametrize(("zone", "longest_step_s"), [(None, 300), ("UTC", 3900), ("Asia/Tokyo", 3900)])
def test_an_outage_in_a_parquet_column_with_a_zone_stays_a_gap(tmp_path, zone, longest_step_s):
    times = around_the_clock_change("Europe/Berlin", datetime(2026, 3, 29))
    if zone:
        times = times.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    pl.DataFrame({"time": times, "load": 1}).write_parquet(tmp_path / "log.parquet")
    timeline = timeline_of(Log(tmp_path / "log.parquet", ImportOptions()), "time", None)
    assert np.diff(timeline.time_s).max() == longest_step_s


def test_two_swapped_rows_in_utc_are_no_clock_that_is_put_back(tmp_path):
    times = around_the_clock_change("UTC", datetime(2026, 10, 25), "30m")
    swapped = times.gather([*range(50), 51, 50, *range(52, len(times))])  # 01:30 before 01:00
    for written in (swapped.dt.to_string("%FT%TZ"), swapped.dt.epoch("s")):
        timeline = timeline_of(log_of(tmp_path, {"time": written, "load": 1}), "time", None)
        assert (set(np.diff(timeline.time_s)), timeline.notes) == ({1800}, ())


@pytest.mark.parametrize("cell", ["1777676400", "1777676400000", "46143.958333333336"])
def test_a_manifest_may_give_its_times_as_numbers(tmp_path, cell):
    (tmp_path / "m.csv").write_text(f"file,label,recorded_at\na.wav,normal,{cell}\n")
    assert api.examples("bearing", tmp_path / "m.csv")[0].recorded_at == START


LATENCY_MS = np.where(np.arange(COUNT) % 40 > 27, 1500, 100) + np.arange(COUNT) * 7 % 50
IN_MS = [f"{value} ms" for value in LATENCY_MS]
IN_S = [f"{value / 1000} s" for value in LATENCY_MS]
MIXED = np.where(LATENCY_MS > 1000, IN_S, IN_MS)


def write_log(path, latency):
    fault = np.where(LATENCY_MS > 1000, "slow", "normal")
    load = np.arange(COUNT) * 11 % 17 + 0.5
    pl.DataFrame({"Date": DATE, "Time": CLOCK, "load": load, "latency": latency, "fault": fault}).write_csv(
        path
    )
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = write_log(tmp_path_factory.mktemp("units") / "train.csv", MIXED)
    return api.train("network", path, validate=False)


def test_a_later_log_is_read_in_the_unit_of_training(model, tmp_path):
    assert encoder_of(model).numbers == ("load", "latency")
    for latency in (IN_MS, IN_S, MIXED, LATENCY_MS):
        log = Log(write_log(tmp_path / "log.csv", latency), ImportOptions())
        np.testing.assert_allclose(encoder_of(model).read(log).numbers[:, 1], LATENCY_MS)
    with pytest.raises(InputError, match="is in V, but the model was trained on it in ms"):
        encoder_of(model).read(Log(write_log(tmp_path / "log.csv", ["3 V"] * COUNT), ImportOptions()))


def test_a_model_that_stored_no_units_reads_one_unit_as_before_and_refuses_several(model, tmp_path):
    encoder = replace(encoder_of(model), units=())
    log = Log(write_log(tmp_path / "log.csv", IN_S), ImportOptions())
    np.testing.assert_allclose(encoder.read(log).numbers[:, 1], LATENCY_MS / 1000, rtol=1e-6)
    with pytest.raises(InputError, match="mixes units"):
        encoder.read(Log(write_log(tmp_path / "log.csv", MIXED), ImportOptions()))


class Lines(LogSource):
    name = "log.csv"

    def read(self):
        return None


def test_a_live_log_agrees_with_predict_and_stops_at_a_changed_header(model, tmp_path):
    path = write_log(tmp_path / "log.csv", MIXED)
    lines = path.read_bytes().splitlines(keepends=True)
    lines.insert(50, b"2026-05-01,23:48:30,restarted\n")
    path.write_bytes(b"".join(lines))
    judge = LogJudge(Lines(), Watch(model))
    batches = [b"".join(lines[start : start + 3]) for start in range(0, len(lines), 3)]
    live = [reading.columns for batch in batches for reading in judge.push(LogLines(batch, False)).readings]
    expected = api.predict(model, path).table()
    assert expected["Date"][1] == "2026-05-01 23:01:00"
    for name in ("row", "prediction", "Date", "confidence"):
        assert [columns[name] for columns in live] == pytest.approx(expected[name].to_list(), abs=1e-4)
    with pytest.raises(InputError, match="different header"):
        judge.push(LogLines(b"Date,Time,latency,load,fault\n", False))
