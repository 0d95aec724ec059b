import csv

import numpy as np

from engine.data.writing import as_frame, write_table


def test_names_that_polars_takes_for_patterns_are_written_as_they_are(tmp_path):
    frame = as_frame(
        {"*": np.array([1, np.nan]), "^a$": ["=1", "é"], "^($": np.array([np.nan, 2]), "a": [3, 4]}
    )
    write_table(frame, tmp_path / "out.csv")
    assert list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())) == [
        ["*", "^a$", "^($", "a"],
        ["1.0", "'=1", "", "3"],
        ["", "é", "2.0", "4"],
    ]
