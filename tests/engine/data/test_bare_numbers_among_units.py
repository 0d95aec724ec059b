"""A bare number never takes the unit or the scale of its neighbours."""

import pytest

from engine.data.options import ImportOptions
from engine.data.table import Log
from engine.errors import InputError
from engine.pipelines.tables.units import in_trained_units


@pytest.fixture
def read(tmp_path):
    def read(title, cells):
        rows = "".join(f"a,{cell}\n" for cell in cells)
        return Log(tmp_path / "log.csv", ImportOptions(header_row=1), f"host,{title}\n{rows}".encode())

    return read


@pytest.mark.parametrize(
    ("title", "cells", "expected"),
    [
        ("rx", ["900", "900", "1.2 k"], [900, 900, 1200]),
        ("rx", ["950", "1.5 M", "2 G"], [950, 1.5e6, 2e9]),
        ("rx", ["900 k", "1.5 M", "0", "2 k"], [900, 1500, 0, 2]),
        ("rx (k)", ["900", "1.5 M"], [900, 1500]),
        ("latency (s)", ["500 ms", "2", "250 ms"], [0.5, 2, 0.25]),
        ("latency (s)", ["500 ms", "250 ms"], [500, 250]),
        ("size", ["0", "1.5 kB"], [0, 1.5]),
    ],
)
def test_what_is_certain_is_converted(read, title, cells, expected):
    assert read(title, cells).numbers(title).to_list() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("title", "cell"),
    [("v", "1.5 MB"), ("v", "300 K"), ("v (V)", "5 ms"), ("v (kB)", "2 M"), ("v (g)", "2 G")],
)
def test_anything_else_stops_at_the_cells(read, title, cell):
    with pytest.raises(InputError, match=f"row 3.*'{cell}'.*row 2.*'512'"):
        read(title, ["512", cell, cell]).numbers(title)


@pytest.mark.parametrize(
    ("title", "cells", "trained", "expected"),
    [
        ("rx", ["900", "1.2 k"], "", [900, 1200]),
        ("rx", ["900", "1.2 k"], "1", [900, 1200]),
        ("rx", ["900", "1.2 k"], "k", [0.9, 1.2]),
        ("t (s)", ["2", "500 ms"], "", [2, 0.5]),
        ("t (s)", ["2", "500 ms"], "ms", [2000, 500]),
    ],
)
def test_rows_that_arrive_one_by_one_read_as_the_whole_log_does(read, title, cells, trained, expected):
    def numbers(cells):
        return in_trained_units(read(title, cells), [title], [trained]).numbers(title).to_list()

    assert numbers(cells) == pytest.approx(expected)
    assert [numbers([cell])[0] for cell in cells] == pytest.approx(expected)
