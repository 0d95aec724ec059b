import shutil

import h5py
import numpy as np
import pytest

from engine import api
from engine.data.outputs import OutputKind, kind_of
from engine.data.provenance import NOTE
from engine.errors import InputError
from engine.progress import Progress
from engine.tasks.registry import get_task
from engine.workspace import label_files
from engine.workspace.simulated_example import example_folder


@pytest.fixture
def folder(simulated, trained, tmp_path, monkeypatch):
    """The current folder: an example, a model, and files of other people's."""
    folder = shutil.copytree(simulated("bearing"), tmp_path / "data")
    monkeypatch.chdir(folder)
    api.save_model(trained("bearing"), "m.h5")
    shutil.copy("m.h5", "other.h5")
    shutil.copy("recordings/test-inner-1.wav", "a.wav")
    shutil.copy(simulated("sortie") / "test.csv", "log.csv")
    with h5py.File("signal.h5", "w") as file:
        file["x"] = np.arange(100.0)
    (folder / "manual.pdf").write_bytes(b"%PDF-1.4\n/Title (Pump diagnosis)\n%%EOF")
    (folder / "page.html").write_text("<!DOCTYPE html>\n<p>NavDiag notes</p>")
    (folder / "checked.csv").write_text(
        "file,label,prediction,best_match,confidence,novelty\na.wav,x,x,x,1,0"
    )
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "predict m.h5 . --out train.csv",
        "predict m.h5 a.wav --out other.h5",
        "predict m.h5 a.wav --out m.h5",
        "predict m.h5 a.wav --out signal.h5",
        "predict m.h5 a.wav --out log.csv",
        "predict m.h5 a.wav --out checked.csv",
        "predict m.h5 a.wav --out recordings/test-outer-1.wav",
        "predict m.h5 a.wav --out p.csv --report manual.pdf",
        "predict m.h5 a.wav --out p.html --report p.html",
        "evaluate m.h5 test.csv --report page.html",
        "train bearing train.csv --out signal.h5",
        "train bearing train.csv --out train.csv",
        "train bearing train.csv --out recordings",
        "train bearing train.csv --out a.wav/m.h5",
        "enrol m.h5 a.wav --label Oak --out log.csv",
        "spectrum a.wav --out log.csv",
        "associate log.csv --out test.csv",
    ],
)
def test_a_bad_output_is_refused_before_any_work(navdiag, folder, command, monkeypatch):
    before = contents(folder)
    monkeypatch.setattr(Progress, "update", lambda *_: pytest.fail("the work has begun"))
    status, _, message = navdiag(*command.split())
    assert (status, contents(folder)) == (2, before)
    assert f"{command.split()[-1]}:" in message


@pytest.mark.parametrize(
    "command",
    [
        "predict m.h5 recordings --out recordings/p.csv --report recordings/p.html",
        "predict m.h5 a.wav --per recording --out p.xlsx --report p.pdf",
        "spectrum a.wav --out psd.csv",
        "train bearing train.csv --set trees=2 --out other.h5",
    ],
)
def test_a_command_replaces_its_own_earlier_results(navdiag, folder, command):
    first, second = navdiag(*command.split()), navdiag(*command.split())
    assert (first[0], second[0], second[1]) == (0, 0, first[1])


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("file,start_s,end_s,prediction,best_match,confidence,novelty\n", OutputKind.PREDICTIONS),
        ("\ufeffrow,prediction,best_match,confidence,novelty\n", OutputKind.PREDICTIONS),
        ("row,prediction,lower,upper,outside_training_range\n", OutputKind.PREDICTIONS),
        ("name,wind,crew\nwind,1.0,0.2\ncrew,0.2,1.0\n", OutputKind.ASSOCIATIONS),
        ("0\t1.5\tOak\n", OutputKind.LABEL_TRACK),
        ("name,wind,crew\nAlder,1.0,0.2\n", None),
        ("time,load,prediction\n1,2,3\n", None),
        ("0\t1.5\t0.2\n0.1\t1.6\tnan\n", None),
    ],
)
def test_the_first_releases_tables_are_told_from_a_users(tmp_path, text, kind):
    (tmp_path / "table.csv").write_text(text, "utf-8")
    assert kind_of(tmp_path / "table.csv") is kind


def test_the_api_replaces_no_file_of_another_kind(folder):
    model, before = api.load_model("m.h5"), contents(folder)
    with pytest.raises(InputError, match="not a NavDiag model"):
        api.save_model(model, "signal.h5")
    with pytest.raises(InputError, match="not a NavDiag report"):
        api.report(model, model.validation, "manual.pdf")
    assert contents(folder) == before


def test_labels_replace_their_last_export_but_not_the_manifest_that_they_came_from(folder):
    examples, before = api.examples("bearing", "train.csv"), contents(folder)
    for name in ("train.csv", "log.csv"):
        with pytest.raises(InputError, match="Choose another name"):
            label_files.write_manifest(examples, folder / name)
        with pytest.raises(InputError, match="Choose another name"):
            label_files.write_track(examples[:1], folder / name, raven=False)
    assert contents(folder) == before
    for count in (3, 2):
        label_files.write_manifest(examples[:count], folder / "labels.csv")
        label_files.write_track(examples[:1], folder / "labels.txt", raven=count == 2)
    assert len(api.examples("bearing", "labels.csv")) == 2


def test_models_and_exports_among_recordings_are_not_taken_for_recordings(navdiag, folder):
    recordings = api.examples("bearing", "recordings")
    shutil.copy("m.h5", "recordings/m.h5")
    shutil.copy("m.h5", "recordings/model")
    navdiag("spectrum", "a.wav", "--out", "recordings/psd.csv")
    (folder / "recordings/rows.csv").write_text("row,prediction,lower,upper\n1,2,1,3\n")
    label_files.write_track(api.examples("bearing", "train.csv")[:1], folder / "recordings/a.txt", raven=True)
    assert api.examples("bearing", "recordings") == recordings
    assert "This is a NavDiag model" in navdiag("predict", "m.h5", "other.h5", "--out", "p.csv")[2]


def test_training_says_which_labels_raise_no_alarm(navdiag, folder):
    shown = navdiag("train", "bearing", "train.csv", "--set", "trees=2", "--out", "m.h5")[1].splitlines()
    assert [line.split()[0] for line in shown if "raises no alarm" in line] == ["normal"]
    assert sum("raises an alarm" in line for line in shown) == 3


@pytest.mark.parametrize(
    ("task", "name"),
    [("sortie", "test.csv"), ("network", "train.csv"), ("bearing", "recordings/test-ball-1.wav")],
)
def test_simulating_replaces_its_own_files_until_one_is_edited(navdiag, tmp_path, task, name):
    folder = tmp_path / "example"
    for seed in (0, 1):
        assert navdiag("simulate", task, folder, "--size", 1, "--seed", seed)[0] == 0
    (folder / name).write_bytes((folder / name).read_bytes()[:-2] + b"7\n")
    before = contents(folder)
    status, _, message = navdiag("simulate", task, folder, "--size", 1)
    assert (status, "has been edited" in message, contents(folder)) == (2, True, before)


def test_the_first_releases_example_is_replaced_only_by_the_same(tmp_path):
    api.simulate("sortie", tmp_path, size=5)
    names_alone = "".join(line.split("\t")[0] + "\n" for line in (tmp_path / NOTE).read_text().splitlines())
    (tmp_path / NOTE).write_text(names_alone)
    with pytest.raises(InputError, match="may have been edited"):
        api.simulate("sortie", tmp_path, seed=1, size=5)
    api.simulate("sortie", tmp_path, size=5)
    assert api.examples("sortie", tmp_path / "train.csv")[0].simulated


def test_an_edited_example_is_kept_and_a_fresh_one_put_beside_it():
    table = example_folder(get_task("sortie"), Progress()) / "train.csv"
    original = table.read_text()
    table.write_text("edited")
    fresh = example_folder(get_task("sortie"), Progress())
    assert (table.read_text(), (fresh / "train.csv").read_text()) == ("edited", original)
    assert example_folder(get_task("sortie"), Progress()) == fresh
