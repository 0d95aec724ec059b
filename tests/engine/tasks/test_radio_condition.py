"""A transmitter held against limits, a mask, its baseline and a model's training data."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import soundfile

from engine import api
from engine.condition.history import BaselineChoice, HistoryJudge
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.tasks.registry import get_task
from engine.tasks.transmitter.simulator import CAPTURE_SAMPLES, TransmitterSimulator
from engine.workspace.assets.limit_changes import under_limits

RATE_HZ = 48_000
TIME_S = np.arange(4096) / RATE_HZ
START = datetime(2026, 1, 1)
# Each change, and the measurement that must name it.
CHANGES = [
    ({"gain_db": -6}, "power_db"),
    ({"moved": 0.1}, "frequency_hz"),
    ({"moved": -0.1}, "frequency_hz"),
    ({"clipped": 0.8}, "thd_db"),
]


def capture(folder, seed, *, is_iq=True, gain_db=0.0, moved=0.0, clipped=None):
    """From one transmitter, which wanders by 0.3 dB and 0.3%. `clipped` flattens Q, or the real signal."""
    rng = np.random.default_rng(seed)
    frequency_hz = 5000 * (1 + moved + rng.normal(0, 0.003))
    wanted = np.exp(1j * (2 * np.pi * frequency_hz * TIME_S + rng.uniform(0, 7)))
    wanted = wanted.real + 1j * np.clip(wanted.imag, -(clipped or 1), clipped or 1)
    samples = 10 ** ((gain_db + rng.normal(0, 0.3)) / 20) * (
        wanted + 0.02 * rng.standard_normal(8192).view(complex)
    )
    np.save(path := folder / f"{seed}-{is_iq}.npy", samples if is_iq else samples.imag)
    return Example(path, path.name, ImportOptions(sample_rate_hz=RATE_HZ), label="normal")


@pytest.mark.parametrize("is_iq", [True, False])
def test_a_model_and_a_baseline_both_name_what_has_moved(is_iq, tmp_path):
    good = [capture(tmp_path, seed, is_iq=is_iq) for seed in range(12)]
    model = api.train("transmitter", good, settings={"trees": 5}, validate=False)
    past = api.assess("transmitter", good).rows
    for seed, (change, key) in enumerate([({}, None), *CHANGES], 100):
        example = capture(tmp_path, seed, is_iq=is_iq, **change)
        judge = HistoryJudge(get_task("transmitter").watched, BaselineChoice())
        for day, row in enumerate([*past, api.assess("transmitter", [example]).worst]):
            judged = judge.judge(dated(row, day))
        for row in (judged, api.assess("transmitter", [example], model).worst):
            assert key in row.condition.keys if key else row.state == "good"


def dated(row, day):
    return replace(row, recorded_at=START + timedelta(days=day))


def test_99_of_100_fresh_good_captures_are_good(tmp_path):
    examples = [capture(tmp_path, seed) for seed in range(112)]
    model = api.train("transmitter", examples[:12], settings={"trees": 5}, validate=False)
    assert api.assess("transmitter", examples[12:], model).tally["good"] >= 99
    judge = HistoryJudge(get_task("transmitter").watched, BaselineChoice())
    rows = api.assess("transmitter", examples).rows
    assert sum(judge.judge(dated(row, day)).state == "good" for day, row in enumerate(rows)) >= 99


@pytest.fixture(scope="module")
def example_model(tmp_path_factory):
    api.simulate("transmitter", folder := tmp_path_factory.mktemp("example"))
    return api.train("transmitter", folder / "train.csv", settings={"trees": 20}, validate=False)


@pytest.mark.parametrize(
    ("gain", "carrier_hz", "offset", "key"),
    [
        (0.1, 2000, 0, "power_db"),
        (0.001, 2000, 0, "power_db"),
        (1, 1500, 0, "frequency_hz"),
        (1, 20_000, 0, "frequency_hz"),
        (1, 2000, 0.6, "offset"),
    ],
)
def test_what_the_classifier_ignores_is_watched_in_files_and_live(
    example_model, gain, carrier_hz, offset, key, tmp_path, navdiag
):
    simulator = TransmitterSimulator("normal", 11)
    simulator.carrier_hz = carrier_hz
    soundfile.write(
        path := tmp_path / "a.wav", gain * simulator.read(CAPTURE_SAMPLES) + offset, RATE_HZ, "FLOAT"
    )
    (row,) = api.predict(example_model, path).table("recording").to_dicts()
    assert (row["state"] != "good", key in row["measured_findings"]) == (True, True)
    api.save_model(example_model, tmp_path / "m.h5")
    _, out, err = navdiag("monitor", tmp_path / "m.h5", "--source", path, "--fast")
    assert ("ALARM" in err, {json.loads(line)["state"] for line in out.splitlines()}) == (
        True,
        {row["state"]},
    )


def test_a_users_ceiling_does_not_hide_the_learnt_floor(example_model, tmp_path):
    soundfile.write(
        tmp_path / "a.wav", TransmitterSimulator("normal", 1).read(10_240) / 100, RATE_HZ, "FLOAT"
    )
    row = api.assess(
        "transmitter", tmp_path / "a.wav", example_model, limits={"power_db": (0, 3, None)}
    ).worst
    assert row.condition.keys == ("power_db",)
    later = api.user_limits("transmitter", {"power_db": (5, 8, None)})
    assert under_limits(row, get_task("transmitter"), later).condition.keys == ("power_db",)


def test_a_released_model_says_what_it_does_not_check():
    folder = Path(__file__).parents[2] / "released/transmitter"
    row = api.assess("transmitter", folder / "input.wav", api.load_model(folder / "auto.h5")).worst
    assert "does not check power, frequency or offset" in " ".join(row.condition.unchecked)


def test_a_model_that_does_not_suit_leaves_spectrum_and_measurements(example_model, tmp_path):
    soundfile.write(path := tmp_path / "slow.wav", np.sin(0.3 * np.arange(4000)), 8000, "FLOAT")
    alone, beside = (api.assess("transmitter", path, model).worst for model in (None, example_model))
    assert (beside.values, beside.state, beside.figures[0].title) == (alone.values, "unrated", "Spectrum")


def test_inspect_and_assess_give_one_value(shared):
    paths = list((shared / "formats/scope").glob("[sr]i*[EB].csv"))
    assert paths
    for path in paths:
        row, (inspection,) = api.assess("transmitter", path).rows[0], api.inspect("transmitter", path)
        shown = {detail.text: detail.value for detail in inspection.evidence.details}
        assert {each.quantity.title: each.value for each in row.measurements}.items() <= shown.items()


def test_limits_and_a_mask_give_pass_or_fail_with_margins(tmp_path, navdiag, read_rows):
    path, out, report = capture(tmp_path, 0).path, tmp_path / "out.csv", tmp_path / "report.html"
    status, printed, _ = navdiag(
        "assess", "transmitter", path, "--sample-rate", RATE_HZ, "--out", out, "--report", report,
        "--limit", "power_db=2:4,1:5,", "--limit", "frequency_hz=5000±100,,", "--mask", "2k:-30",
    )  # fmt: skip
    (row,) = read_rows(out)
    assert (status, row["state"], row["findings"]) == (0, "alert", "power_db")
    assert [row[f"{key}_result"] for key in ("power_db", "frequency_hz", "mask_margin_db")] == [
        "fail",
        "pass",
        "pass",
    ]
    assert float(row["power_db_margin"]) == pytest.approx(float(row["power_db"]) - 2)
    assert ("Pass or fail" in printed, "Pass or fail" in report.read_text("utf-8")) == (True, True)


@pytest.mark.parametrize("levels", [[(4, 2), None, None], [(1, 5), (2, 4), None], [(1, 5), 6, None]])
def test_ranges_that_do_not_nest_are_refused(levels):
    with pytest.raises(api.InputError):
        api.user_limits("transmitter", {"power_db": levels})


def test_an_asset_keeps_its_ranges_and_its_mask_and_is_judged_by_its_baseline(tmp_path):
    (folder := tmp_path / "tx").mkdir()
    for day in range(1, 14):
        capture(folder, day, gain_db=-6 * (day == 13)).path.rename(folder / f"2026-01-{day:02}.npy")
    workspace = {"workspace": tmp_path / "workspace"}
    (proposal,) = api.propose_assets(
        "transmitter", folder, sample_rate_hz=RATE_HZ, mask="2k:-30", **workspace
    )
    asset = api.change_asset(proposal.asset, limits={"frequency_hz": [(4000, 6000), None, None]}, **workspace)
    api.record(api.save_asset(asset, **workspace), **workspace)
    (stored,) = api.assets(**workspace)
    (point,) = stored.points
    assert (point.limits["frequency_hz"][0], point.context.mask) == ((4000, 6000), "2k:-30")
    assert list(api.history(stored, **workspace).states[-2:]) == ["good", "alert"]
    api.report_asset(stored, tmp_path / "asset.html", **workspace)
    assert "Pass or fail" in (tmp_path / "asset.html").read_text("utf-8")


@pytest.mark.parametrize("signal", ["real", "iq_tone"])
def test_auto_names_whole_captures_at_0_db(signal, tmp_path):
    api.simulate("transmitter", tmp_path, 3, settings={"snr_db": 0, "signal": signal})
    model = api.train("transmitter", tmp_path / "train.csv", validate=False)
    assert api.evaluate(model, tmp_path / "test.csv").levels[0].accuracy >= 0.95
