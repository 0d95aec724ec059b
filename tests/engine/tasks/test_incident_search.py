"""Incidents in a log that nobody has labelled."""

import numpy as np
import polars as pl
import pytest

from benchmarks.incidents import Tally, server_tally
from engine import api
from engine.errors import InputError
from engine.live.device_search import DeviceSearch
from engine.pipelines.tables.incidents.conditions import condition_of
from tests.simulated_logs import changed, during, healthy_log, log_with_two_kinds, overloaded

WEEK_MINUTES = 7 * 24 * 60


@pytest.fixture
def search(tmp_path):
    def incidents_in(log, model=None):
        log.write_csv(tmp_path / "log.csv")
        return api.incidents(tmp_path / "log.csv", model)

    return incidents_in


def minute_of(log, incident):
    return (log.times_of(incident)[0] - log.data.typed("time").min()).total_seconds() / 60


@pytest.mark.parametrize("seed", [11, 12])
def test_a_healthy_week_has_at_most_one_incident(search, seed):
    assert len(search(healthy_log(WEEK_MINUTES, seed)).incidents) <= 1


def test_an_incident_has_its_device_its_time_and_the_counters_that_moved(search):
    log = search(overloaded(healthy_log(), "switch-3", 800))
    (incident,) = log.incidents
    assert incident.device == "switch-3"
    assert minute_of(log, incident) == pytest.approx(800, abs=1)
    assert set(incident.columns[:2]) == {"cpu_percent", "latency_ms"}


def test_similar_incidents_are_one_kind_on_whichever_device(search):
    kinds = {}
    for incident in search(log_with_two_kinds()).incidents:
        kinds.setdefault(incident.kind, []).append(incident.device)
    assert sorted(map(sorted, kinds.values())) == [
        ["switch-1", "switch-2", "switch-3", "switch-4"],
        ["switch-2", "switch-4"],
    ]


def test_a_lasting_change_of_level_is_one_incident_and_hides_no_later_one(search):
    rows = changed(healthy_log(3000), during("switch-1", 1000, 2000), latency_ms=pl.col("latency_ms") * 5)
    log = search(overloaded(rows, "switch-1", 2500))
    assert [round(minute_of(log, incident), -1) for incident in log.incidents] == [1000, 2500]
    assert log.incidents[0].last - log.incidents[0].first < 120
    assert log.table()["lasting"].to_list() == [True, False]


def test_a_nightly_job_is_no_incident_but_the_same_load_at_noon_is(search):
    rows = healthy_log(WEEK_MINUTES).filter(device="switch-1")
    for day in range(7):
        rows = overloaded(rows, "switch-1", 1440 * day + 180, minutes=20)
    log = search(overloaded(rows, "switch-1", 1440 * 5 + 720, minutes=20))
    assert minute_of(log, log.ranked[0]) == pytest.approx(1440 * 5 + 720, abs=1)
    assert len(log.incidents) <= 2


@pytest.mark.parametrize(
    ("cells", "change"),
    [
        ({"sessions": None}, "blank"),
        ({"sessions": "timeout"}, "blank"),
        ({"sessions": 0}, "zeroed"),
        ({"snr_db": 31.5}, "frozen"),
        ({"duplex": "DOWN"}, "unseen"),
    ],
)
def test_what_is_missing_is_evidence(search, cells, change):
    (incident,) = search(changed(healthy_log(), during("switch-2", 900, 30), **cells)).incidents
    assert incident.device == "switch-2"
    assert (incident.movements[0].column, incident.movements[0].change) == (*cells, change)


def test_a_device_that_falls_silent_is_blamed_before_its_neighbour(search):
    rows = overloaded(healthy_log(), "switch-2", 900, minutes=40).filter(~during("switch-1", 900, 40))
    log = search(rows)
    cause, effect = log.ranked
    assert (cause.device, cause.is_silence, log.state_of(cause)) == ("switch-1", True, "alert")
    assert (effect.device, effect.follows) == ("switch-2", "switch-1")


def test_a_pause_of_the_whole_log_blames_no_device(search):
    minute = (pl.col("time") - pl.col("time").min()).dt.total_minutes()
    log = search(healthy_log().filter(~minute.is_between(900, 930)))
    assert not log.incidents
    assert len(log.search.pauses_s) == 1


def test_a_device_that_is_named_inside_the_columns_is_blamed(search):
    rows = overloaded(healthy_log(), "switch-3", 800)
    wide = rows.pivot("device", index="time", values=["cpu_percent", "latency_ms", "sessions"], separator=":")
    (incident,) = search(wide).incidents
    assert incident.asset == "switch-3"


def test_labels_in_the_file_and_the_order_of_its_rows_change_nothing(search):
    rows = log_with_two_kinds()
    expected = search(rows).table().select("asset", "start", "end", "score", "columns").sort("start")
    for other in (rows.with_columns(fault=pl.lit("normal")), rows.sample(fraction=1, shuffle=True, seed=1)):
        assert search(other).table().select(expected.columns).sort("start").equals(expected)


def test_a_log_that_is_too_short_to_learn_from_is_not_called_good(tmp_path):
    healthy_log(60).write_csv(tmp_path / "log.csv")
    assert set(api.assess("network", tmp_path / "log.csv").table()["state"]) == {"unrated"}


def test_a_baseline_does_not_learn_the_incidents_of_its_log(search, tmp_path):
    log_with_two_kinds().write_csv(tmp_path / "baseline.csv")
    model = api.train("network", tmp_path / "baseline.csv", label="normal", validate=False)
    rows = overloaded(healthy_log(seed=5), "switch-2", 600)
    rows.write_csv(tmp_path / "later.csv")
    is_flagged = api.predict(model, tmp_path / "later.csv").table()["prediction"].to_numpy() != "normal"
    is_faulty = rows.select(during("switch-2", 600, 12)).to_series().to_numpy()
    assert is_flagged[is_faulty].mean() > 0.9
    assert is_flagged[~is_faulty].mean() < 0.02


def test_the_command_names_a_kind_and_writes_a_log_to_train_on(navdiag, tmp_path):
    log_with_two_kinds().write_csv(log := tmp_path / "log.csv")
    out, labelled = tmp_path / "events.csv", tmp_path / "labelled.csv"
    navdiag("events", "network", log, "--out", out, "--name", "K1=overload", "--labelled", labelled)
    events = pl.read_csv(out)
    assert events.columns[:9] == [
        "file",
        "asset",
        "start_row",
        "end_row",
        "start",
        "end",
        "name",
        "score",
        "columns",
    ]
    assert sorted(events["name"]) == ["K2"] * 2 + ["overload"] * 4
    first = events.row(0, named=True)
    ends = pl.read_csv(labelled)[[first["start_row"] - 1, first["end_row"] - 1]]
    assert ends.select("device", "fault").rows() == [(first["asset"], "overload")] * 2
    assert set(api.train("network", labelled, validate=False).classes) == {"normal", "overload"}
    with pytest.raises(InputError, match="no incidents of the kind 'K9'"):
        api.incidents(log, names={"K9": "overload"})


def test_a_live_log_alarms_once_for_each_incident_with_no_model(tmp_path):
    log_with_two_kinds().write_csv(tmp_path / "log.csv")
    alarms = []
    api.monitor("network", tmp_path / "log.csv", fast=True, on_alarm=alarms.append)
    raised = sorted({alarm.key: alarm for alarm in alarms}.values(), key=lambda alarm: alarm.source_time)
    log = api.incidents(tmp_path / "log.csv")
    assert [alarm.points[0] for alarm in raised] == [incident.device for incident in log.incidents]
    delays_s = [
        (alarm.source_time - log.times_of(incident)[0]).total_seconds()
        for alarm, incident in zip(raised, log.incidents, strict=True)
    ]
    assert 0 <= min(delays_s) <= max(delays_s) <= 4 * 60


def test_a_routers_shutdowns_are_found_and_its_interface_is_named(shared):
    log = api.incidents(shared / "network/cisco/190519_leaf7/leaf7.csv.gz")
    starts = [
        np.datetime64(log.times_of(incident)[0])
        for incident in log.incidents
        if incident.part == "HundredGigE0/0/0/10"
    ]
    for shutdown in ("2019-05-19T07:23:02", "2019-05-19T08:43:02"):
        assert np.abs(np.array(starts) - np.datetime64(shutdown)).min() <= np.timedelta64(1, "m")


def test_most_incidents_of_real_servers_are_caught_with_few_false_ones(shared):
    folder = shared / "network/servers"
    known, servers = pl.read_csv(folder / "incidents.csv"), pl.read_csv(folder / "servers.csv")
    tallies = (server_tally(each, known.filter(file=each["file"])) for each in servers.iter_rows(named=True))
    total = sum(tallies, Tally())
    assert total.caught >= 0.8 * total.incidents
    assert total.false_events <= total.days
    assert total.covered_rows <= 0.04 * total.healthy_rows
    assert total.right_counters >= 0.8 * total.named_counters


def test_a_link_that_flaps_from_row_to_row_is_an_incident(search):
    every_other = during("switch-2", 700, 60) & (pl.col("time").dt.minute() % 2 == 0)
    (incident,) = search(changed(healthy_log(), every_other, duplex="DOWN")).incidents
    assert (incident.device, incident.columns[0]) == ("switch-2", "duplex")


def test_a_counter_whose_polls_mostly_fail_is_still_watched(search):
    log = search(
        changed(healthy_log().filter(device="switch-1"), during("switch-1", 600, 850), tx_pps="timeout")
    )
    assert [(each.movements[0].column, each.movements[0].change) for each in log.incidents] == [
        ("tx_pps", "blank")
    ]


def test_three_long_outages_are_no_habit(search):
    rows = healthy_log()
    for minute in (300, 700, 1100):
        rows = changed(rows, during("switch-1", minute, 120), sessions=None)
    assert [incident.columns[0] for incident in search(rows).incidents] == ["sessions"] * 3


def test_a_device_that_never_returns_is_silent_although_the_whole_log_pauses_too(search):
    later = (
        healthy_log(seed=1)
        .with_columns(pl.col("time") + pl.duration(days=4))
        .filter(~during("switch-1", 0, 1500))
    )
    log = search(pl.concat([healthy_log().filter(~during("switch-1", 600, 900)), later]))
    assert [incident.device for incident in log.incidents if incident.is_silence] == ["switch-1"]


def test_a_gap_after_a_first_row_is_not_blamed_for_what_happens_hours_later(search, tmp_path):
    log = search(overloaded(healthy_log(), "switch-1", 900).filter(~during("switch-2", 1, 20)))
    assert [(each.device, each.follows) for each in log.incidents] == [("switch-2", ""), ("switch-1", "")]
    with pytest.raises(InputError, match="no rows to carry a name"):
        api.incidents(tmp_path / "log.csv", names={"K1": "power_loss"})


def test_calling_a_long_lapse_harmless_clears_no_incident_within_it(search, tmp_path):
    search(overloaded(changed(healthy_log(), during("switch-1", 500, 500), fan_rpm=None), "switch-1", 560))
    log = api.incidents(tmp_path / "log.csv", names={"K1": "normal"})
    assert [(each.columns[0] == "fan_rpm", log.state_of(each)) for each in log.incidents] == [
        (True, "good"),
        (False, "watch"),
    ]


def test_a_live_lapse_hides_no_later_fault(tmp_path):
    rows = overloaded(changed(healthy_log(), during("switch-1", 500, 500), fan_rpm=None), "switch-1", 800)
    rows.write_csv(tmp_path / "log.csv")
    alarms = []
    api.monitor("network", tmp_path / "log.csv", fast=True, on_alarm=alarms.append)
    assert "fan_rpm went blank" in alarms[0].text
    assert any("rose to" in alarm.text for alarm in alarms[1:])


@pytest.mark.parametrize(
    "cells", [{"crc_errors": pl.col("crc_errors") + 500}, {"sessions": 0}], ids=["leap", "zero"]
)
def test_a_fault_that_goes_on_is_not_good_on_its_second_day_nor_cleared_live(search, cells):
    log = search(changed(healthy_log(3000).filter(device="switch-1"), during("switch-1", 900, 2100), **cells))
    assert condition_of(log, 2940, 3000).state == "watch"
    live = DeviceSearch()
    readings = live.push(log.data.frame.drop("time", "device"), log.timeline.time_s)
    assert all(standing and standing.is_seen for standing in readings[905:])


def test_a_fault_of_some_hours_is_one_incident_and_its_end_is_none(search):
    log = search(changed(healthy_log(), during("switch-1", 600, 240), crc_errors=pl.col("crc_errors") + 500))
    (incident,) = log.incidents
    assert (incident.last - incident.first + 1, incident.movements[0].change) == (240, "rose")


def test_outages_that_begin_after_a_clean_day_are_no_habit(search):
    rows = healthy_log(4000).filter(device="switch-1")
    for minute in range(1500, 3900, 200):
        rows = changed(rows, during("switch-1", minute, 5), sessions=0)
    assert len(search(rows).incidents) == 12


def test_three_silences_are_three_incidents(search):
    rows = healthy_log().filter(~pl.any_horizontal(during("switch-1", at, 36) for at in (300, 700, 1100)))
    assert [incident.has_no_rows for incident in search(rows).incidents] == [True] * 3


def test_a_counter_that_is_stuck_at_the_top_of_its_scale_has_risen(search):
    (incident,) = search(changed(healthy_log(), during("switch-2", 900, 30), cpu_percent=100)).incidents
    assert (incident.movements[0].column, incident.movements[0].change) == ("cpu_percent", "rose")
