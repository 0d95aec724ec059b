"""A model does not call a row normal if something is missing from it."""

import polars as pl
import pytest

from engine import api
from tests.simulated_logs import changed, during, healthy_log

STRETCH = during("switch-2", 300, 40)


@pytest.fixture
def verdicts_in_stretch(trained, tmp_path):
    def judge(method, **cells):
        rows = changed(healthy_log(600, seed=3), STRETCH, **cells)
        rows.write_csv(tmp_path / "log.csv")
        verdicts = api.predict(trained("network", method), tmp_path / "log.csv").table()
        return verdicts.filter(rows.select(STRETCH).to_series())

    return judge


@pytest.mark.parametrize("method", ["auto", "ssrae"])
@pytest.mark.parametrize(
    "cells",
    [{"sessions": 0}, {"tx_pps": 0}, {"sessions": None}, {"latency_ms": "timeout"}, {"duplex": "DOWN"}],
    ids=str,
)
def test_a_zeroed_blank_or_unseen_value_is_not_normal(verdicts_in_stretch, method, cells):
    assert "normal" not in verdicts_in_stretch(method, **cells)["prediction"][2:]


def test_frozen_gauges_are_not_normal(verdicts_in_stretch):
    gauges = [name for name, dtype in healthy_log(1).schema.items() if dtype.is_numeric()]
    frozen = {name: pl.col(name).filter(STRETCH).first() for name in gauges}
    assert "normal" not in verdicts_in_stretch("auto", **frozen)["prediction"][2:]


def test_a_verdict_on_a_partly_blank_row_says_which_columns(verdicts_in_stretch):
    blank = verdicts_in_stretch("auto", sessions=None, cpu_percent=None)["blank"]
    assert {frozenset(names.split(";")) for names in blank} == {frozenset(("sessions", "cpu_percent"))}
