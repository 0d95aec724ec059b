"""A closing row of sums is left out even where it has no label, and no other row is."""

import pytest

from engine.data.options import ImportOptions
from engine.data.table import Log


def log_of(tmp_path, values, closing):
    rows = "".join(f"2026-05-01 10:0{at}:00,a,{value},0.1\n" for at, value in enumerate(values))
    (tmp_path / "log.csv").write_text(f"time,host,load,loss\n{rows}{closing}\n")
    return Log(tmp_path / "log.csv", ImportOptions())


@pytest.mark.parametrize("closing", [",,21,0.6", ",,21,", ",,21.1,", ",,21,0.6\nMean,,3.5,0.1"])
def test_a_row_of_sums_is_left_out_and_named(tmp_path, closing):
    log = log_of(tmp_path, range(1, 7), closing)
    assert log.height == 6
    assert log.notes[0].startswith("Row 8 ('21")


@pytest.mark.parametrize(
    ("values", "closing"),
    [
        (range(1, 7), ",,22,"),
        (range(1, 7), ",,21,0.1"),
        (range(1, 7), ",a,21,"),
        (range(1, 7), "2026-05-01 10:09:00,,21,"),
        ([0, 0, 1, 0, 2, 0], ",,3,"),
        ([3, -2, 4, -5, 1, 1], ",,2,"),
    ],
)
def test_any_other_last_row_is_data(tmp_path, values, closing):
    log = log_of(tmp_path, values, closing)
    assert (log.height, log.notes) == (7, ())
