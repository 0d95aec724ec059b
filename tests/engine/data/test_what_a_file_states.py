"""A file's own speed, fault frequencies and start, and names that are not UTF-8."""

import json
import os
import shutil

import numpy as np
import pytest
import scipy.io
import soundfile
from nptdms import ChannelObject, TdmsWriter

from engine import api
from engine.controllers.tables import TableController
from engine.tasks.bearing.machine import Machine
from engine.tasks.registry import get_task
from engine.workspace.store import Store

IN_HZ = {"BPFO": 81.125, "BPFI": 118.875, "FTF": 10.15}
MULTIPLES = {"bpfo": 3.245, "bpfi": 4.755, "ftf": 0.406}


@pytest.mark.parametrize(
    ("numbers", "given", "taken"),
    [
        ({"X097RPM": 1796}, {}, {"rpm": 1796}),
        ({"Speed (rpm)": 900, "MaxRPM": 3000, "rated_rpm": 1500}, {}, {"rpm": 900}),
        ({"X098RPM": 1772, "X097RPM": 1750}, {}, {"rpm": 1750}),
        ({"motor_rpm": 1500, "fan_rpm": 600}, {}, {}),
        ({"shaft_hz": 25}, {}, {"rpm": 1500}),
        ({"rate": 25}, {}, {}),
        ({"rate": 1000} | MULTIPLES, {}, MULTIPLES),
        ({"rpm": 0}, {}, {}),
        ({"speed": 1500, "rpm_std": 12, "rpm_channel": 3, "RPM scale": 60}, {}, {}),
        ({"motor_rpm": 1480, "output_rpm": 300}, {}, {}),
        ({"run1.RPM": 900}, {}, {}),
        ({"bpfo_hz": 17.9}, {}, {}),
        ({"rpm": 300, "bpfo_hz": 16}, {}, {"rpm": 300, "bpfo": 3.2}),
        ({"DE_bpfo": 3.58, "FE_bpfi": 4.9, "bsf_amplitude": 4.2}, {}, {}),
        ({"rpm": 1e7}, {}, {}),
        ({"bearing.rate": 25} | IN_HZ, {}, {"rpm": 1500} | MULTIPLES),
        ({"rpm": 1500} | MULTIPLES, {}, {"rpm": 1500} | MULTIPLES),
        ({"rpm": 300, "bpfo": 16}, {}, {"rpm": 300}),
        ({"bearing.rate": 25} | IN_HZ, {"rpm": 1400}, MULTIPLES),
        (
            {"bearing.rate": 25} | IN_HZ,
            {"balls": 9, "ball_diameter_mm": 8, "pitch_diameter_mm": 39},
            {"rpm": 1500},
        ),
    ],
)
def test_only_what_is_plain_and_not_given_is_taken(numbers, given, taken):
    assert Machine.parse(given).missing_from(numbers, "X097_DE_time") == pytest.approx(taken)


def test_a_files_machine_gives_the_verdicts_of_a_manifests_and_the_users_overrules_it(
    trained, simulated, navdiag, tmp_path
):
    example = next(
        each for each in api.examples("bearing", simulated("bearing") / "test.csv") if each.label == "outer"
    )
    samples, rate_hz = soundfile.read(example.path)
    machine, path, model = example.context, tmp_path / "pump.mat", trained("bearing")
    in_hz = {name.upper(): multiple * machine.shaft_hz for name, multiple in machine.multiples.items()}
    scipy.io.savemat(path, {"bearing": {"gs": samples, "sr": rate_hz, "rate": machine.shaft_hz}, **in_hz})
    (stated,), (listed,) = (api.predict(model, data).diagnoses for data in (path, [example]))
    assert stated.windows.probabilities == pytest.approx(listed.windows.probabilities, abs=1e-3)
    assert stated.prediction == "outer"
    assert f"Taken from the file: rpm={machine.rpm:.5g}, bpfo=" in stated.notes[0]

    api.save_model(model, tmp_path / "model.h5")
    lines = navdiag("monitor", tmp_path / "model.h5", "--source", path, "--fast")[1].splitlines()
    assert [json.loads(line)["confidence"] for line in lines] == pytest.approx(
        stated.windows.confidence, abs=1e-3
    )
    assert api.examples("bearing", path, rpm=1000)[0].open().context.rpm == 1000


def test_a_headers_start_is_exported_unless_the_name_or_a_manifest_gives_one(trained, tmp_path):
    properties = {"wf_increment": 1 / 12_000, "wf_start_time": np.datetime64("2026-03-01T10:30:00")}
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment(
            [ChannelObject("g", "a", np.random.default_rng(0).normal(size=24_000), properties)]
        )
    shutil.copy(tmp_path / "a.tdms", tmp_path / "2026-04-02_0800.tdms")
    (tmp_path / "list.csv").write_text(
        "file,recorded_at\na.tdms,\n2026-04-02_0800.tdms,\na.tdms,2026-05-03 07:00\n"
    )
    for _ in range(2):  # the second time from the journal
        table = api.predict(trained("bearing"), tmp_path / "list.csv", journal=tmp_path / "journal").table(
            "recording"
        )
        assert table["recorded_at"].to_list() == [
            "2026-03-01 10:30:00",
            "2026-04-02 08:00:00",
            "2026-05-03 07:00:00",
        ]


@pytest.mark.parametrize("task", ["bearing", "network"])
def test_names_that_are_not_utf8_give_the_same_results(
    task, trained, simulated, navdiag, read_rows, tmp_path
):
    source = api.examples(task, simulated(task) / "test.csv")[0].path
    (folder := tmp_path / os.fsdecode(b"\xd6\xe1\xb3\xd0")).mkdir()
    odd = shutil.copy(source, folder / (os.fsdecode(b"caf\xe9") + source.suffix))
    plain, model = shutil.copy(source, tmp_path / f"plain{source.suffix}"), folder / "model.h5"
    api.save_model(trained(task), model)
    for out, report in (("out.xlsx", "report.pdf"), ("out.csv", "report.html")):
        assert (
            navdiag("predict", model, odd, plain, "--out", folder / out, "--report", folder / report)[0] == 0
        )
    rows = read_rows(folder / "out.csv")
    verdicts = [row["prediction"] for row in rows]
    assert verdicts[: len(rows) // 2] == verdicts[len(rows) // 2 :]
    assert rows[0]["file"].endswith(f"caf\\udce9{source.suffix}")
    assert navdiag("monitor", model, "--source", odd, "--fast")[0] == 0


def test_the_workspace_keeps_such_a_name_whole(tmp_path):
    store, name = Store(tmp_path), os.fsdecode(b"caf\xe9.wav")
    store.put("files", {name: name, "café.wav": 1})
    assert (store.get("files", name), list(store.section("files"))) == (name, [name, "café.wav"])
    store.put("files", {name: None})
    assert store.section("files") == {"café.wav": 1}


def test_a_given_rate_that_is_one_of_a_files_several_leaves_each_channel_its_own(tmp_path):
    noise = np.random.default_rng(0).normal(size=400)
    parts = {"force": {"x": noise, "fs": 1000}, "shake": {"x": noise, "fs": 8000}}
    scipy.io.savemat(path := tmp_path / "two.mat", parts)
    for given_hz, rates_hz in ((8000, [1000, 8000]), (500, [500, 500])):
        channels = api.info(path, sample_rate_hz=given_hz)["channels"]
        assert [channel["sample_rate_hz"] for channel in channels] == rates_hz


def test_a_row_that_was_left_out_is_named_in_the_window_the_report_and_the_terminal(
    trained, simulated, navdiag, tmp_path
):
    header, *rows = (simulated("network") / "test.csv").read_text().splitlines()[:60]
    total = ",".join(["Total", *[""] * (header.count(",") - 2), "7", ""])
    (log := tmp_path / "log.csv").write_text("\n".join([header, *rows, total]))
    api.save_model(trained("network"), model := tmp_path / "model.h5")
    told = navdiag(
        "predict", model, log, "--out", tmp_path / "out.csv", "--report", tmp_path / "report.html"
    )[2]
    controller, notices = TableController(get_task("network")), []
    controller.noticed.connect(notices.append)
    controller.add_data([log], "diagnose").run()
    for text in (told, (tmp_path / "report.html").read_text(), notices[0]):
        assert "closes the table and is left out" in text
