"""Every export says how things stand, and which row is which."""

import hashlib
import json
import shutil
from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest
import soundfile

from engine import api
from engine.errors import InputError
from engine.pipelines.recordings.results import results_grid


@pytest.mark.parametrize("per", ["window", "recording"])
def test_a_recordings_rows_carry_state_channel_asset_and_time(trained, simulated, per):
    example = api.examples("bearing", simulated("bearing") / "train.csv")[0]
    stated = replace(example, asset="=pump", recorded_at=datetime(2026, 3, 14, 9, 30), group="g1")
    table = api.predict(trained("bearing"), [stated, example]).table(per)
    names = ("state", "channel", "asset", "recorded_at", "group")
    assert table.select(names).row(0) == ("alert", "1", "=pump", "2026-03-14 09:30:00", "g1")
    assert table.select(names).row(-1) == ("alert", "1", None, None, None)


def test_a_logs_rows_carry_state_time_device_and_group(trained, simulated, tmp_path):
    log = pl.read_csv(simulated("network") / "test.csv").with_columns(state=pl.int_range(pl.len()) // 40)
    log = log.sample(fraction=1, shuffle=True, seed=0)
    log.write_csv(tmp_path / "log.csv")
    table = api.predict(trained("network"), tmp_path / "log.csv", group="state").table()
    expected = log.select("time", "device", pl.col("state").cast(pl.String))
    assert table.select("time", "device", "state 2").rows() == expected.rows()
    states = dict(table.select("prediction", "state").unique().rows())
    assert (states["normal"], states["unknown"], states["router"]) == ("good", "watch", "alert")


def test_a_sortie_rate_is_unrated_and_dated(trained, simulated):
    table = api.predict(trained("sortie"), path := simulated("sortie") / "test.csv").table()
    assert (set(table["state"]), table["date"].to_list()) == (
        {"unrated"},
        pl.read_csv(path)["date"].to_list(),
    )


def test_unknown_has_no_figure_that_reads_as_assurance(simulated, tmp_path):
    healthy = [e for e in api.examples("bearing", simulated("bearing") / "train.csv") if e.label == "normal"]
    model = api.train("bearing", healthy, validate=False)
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.2, 36_000), 12_000)
    predictions = api.predict(model, tmp_path / "noise.wav")
    for per in ("window", "recording"):
        assert predictions.table(per).select("prediction", "confidence").unique().rows() == [
            ("unknown", None)
        ]
    (row,) = results_grid(predictions.diagnoses).rows
    assert not {"normal", 100.0} & set(row)


def test_a_report_covers_every_table_and_names_those_not_read(trained, simulated, tmp_path):
    log = pl.read_csv(simulated("network") / "test.csv")
    paths = [tmp_path / name for name in ("monday.csv", "tuesday.csv", "broken.csv")]
    for part, path in zip((log.head(40), log.slice(40, 600), log.select("time")), paths, strict=True):
        part.write_csv(path)
    predictions = api.predict(trained("network"), paths)
    api.report(trained("network"), predictions, tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text()
    total = sum(len(outcome.incidents) for outcome in predictions.diagnoses)
    assert f"{total} incidents in 2 tables; 1 not read" in text
    assert all(
        words in text for words in ("monday.csv: Timeline", "tuesday.csv: The incidents", "broken.csv")
    )


def test_a_report_hashes_a_sigmf_recordings_samples_too(trained, simulated, tmp_path):
    samples = soundfile.read(api.examples("transmitter", simulated("transmitter") / "test.csv")[0].path)[0]
    samples.astype("<f4").tofile(tmp_path / "capture.sigmf-data")
    facts = {"core:datatype": "rf32_le", "core:sample_rate": 48_000, "core:version": "1.0.0"}
    metadata = {"global": facts, "captures": [{"core:sample_start": 0}], "annotations": []}
    (tmp_path / "capture.sigmf-meta").write_text(json.dumps(metadata))
    model = trained("transmitter")
    api.report(model, api.predict(model, tmp_path / "capture.sigmf-meta"), tmp_path / "report.html")
    digest = hashlib.sha256((tmp_path / "capture.sigmf-data").read_bytes()).hexdigest()
    assert digest in (tmp_path / "report.html").read_text()


def test_no_report_joins_an_old_verdict_to_a_new_file(trained, simulated, tmp_path):
    examples = {
        example.label: example for example in api.examples("bearing", simulated("bearing") / "train.csv")
    }
    shutil.copy(examples["normal"].path, tmp_path / "pump.wav")
    predictions = api.predict(trained("bearing"), tmp_path / "pump.wav")
    shutil.copy(examples["outer"].path, tmp_path / "pump.wav")
    with pytest.raises(InputError, match="changed since it was diagnosed"):
        api.report(trained("bearing"), predictions, tmp_path / "report.html")
