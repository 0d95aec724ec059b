"""A forecast is scored in the unit that its target had in training."""

import numpy as np
import polars as pl

from engine import api
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.progress import Progress
from engine.tasks.registry import get_task

LOAD = np.arange(60) * 7 % 23 + 0.5
DELAY_MS = 100 * LOAD + np.arange(60) * 37 % 400


def test_a_later_target_is_converted_to_the_unit_of_training(tmp_path):
    for unit, delay in (("ms", DELAY_MS), ("s", DELAY_MS / 1000)):
        table = pl.DataFrame({"load": LOAD, "delay": [f"{value} {unit}" for value in delay]})
        table.write_csv(tmp_path / f"{unit}.csv")
    model = api.train(
        "sortie", tmp_path / "ms.csv", "dense-dnn", {"steps": 5}, validate=False, target="delay"
    )
    (source,) = api.examples("sortie", tmp_path / "s.csv")
    diagnosis = TableDiagnosis.of(get_task("sortie"), model, source, Progress())
    np.testing.assert_allclose(diagnosis.truth, DELAY_MS)
