"""Kills, bad disks and unsteady input. The previous file stays whole, and the message names the cause."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import h5py
import numpy as np
import pytest
import soundfile

from engine import api
from engine.errors import InputError
from engine.progress import Progress
from engine.workspace.batch import run_batch
from engine.workspace.store import Store

SAVER = """
import itertools, pathlib, sys
from engine import api
from engine.data.writing import as_frame, write_table
from engine.workspace.store import Store
folder = pathlib.Path(sys.argv[1])
model, store = api.load_model(folder / "model.h5"), Store(folder / "workspace")
for count in itertools.count():
    store.put("pair", {"a": count, "b": count})
    api.save_model(model, folder / "model.h5")
    write_table(as_frame({"row": range(20_000)}), folder / "result.csv")
    print(flush=True)
"""


@pytest.fixture
def model_file(trained, tmp_path):
    api.save_model(trained("bearing"), tmp_path / "model.h5")
    return tmp_path / "model.h5"


def test_a_kill_while_saving_leaves_the_model_the_result_and_the_workspace_whole(model_file, tmp_path):
    """A stopped process leaves on disk just what a killed one would, so one process serves for many moments."""
    before, rng = model_file.read_bytes(), random.Random(0)
    with subprocess.Popen([sys.executable, "-c", SAVER, tmp_path], stdout=subprocess.PIPE) as saver:
        try:
            assert saver.stdout.readline()
            for moment in range(40):
                time.sleep(rng.uniform(0, 0.02))
                saver.send_signal(signal.SIGSTOP if moment < 39 else signal.SIGKILL)
                os.waitid(os.P_PID, saver.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                assert model_file.read_bytes() == before
                assert (tmp_path / "result.csv").read_text().endswith("\n19999\n")
                pair = Store(shutil.copytree(tmp_path / "workspace", tmp_path / f"{moment}")).section("pair")
                assert pair["a"] == pair["b"]
                saver.send_signal(signal.SIGCONT)
        finally:
            saver.kill()


@pytest.mark.parametrize(("fault", "cause"), [("fill", "No space left"), ("lock", "Read-only")])
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.html", "out.h5"])
def test_a_disk_that_takes_nothing_keeps_the_earlier_file(
    model_file, simulated, navdiag, disk, fault, cause, name
):
    (out := disk.folder / name).write_text("earlier")
    getattr(disk, fault)()
    recording = next(simulated("bearing").rglob("*.wav"))
    command = {
        "out.h5": ("train", "bearing", recording, "--label", "normal", "--set", "trees=2", "--out", out),
        "out.html": (
            "predict",
            model_file,
            recording,
            "--out",
            model_file.with_name("a.csv"),
            "--report",
            out,
        ),
    }.get(name, ("predict", model_file, recording, "--out", out))
    status, _, message = navdiag(*command)
    assert (status, out.read_text()) == (2, "earlier")
    assert cause in message
    assert not list(disk.folder.glob(".*"))


@pytest.mark.parametrize(("fault", "cause"), [("fill", "full"), ("lock", "readonly")])
def test_a_workspace_on_such_a_disk_keeps_what_it_had(disk, fault, cause):
    store = Store(disk.folder)
    store.put("shelf", {"key": 1})
    getattr(disk, fault)()
    with pytest.raises(InputError, match=cause):
        store.put("shelf", {"key": 2, "other": "x" * 9999})
    assert store.section("shelf") == {"key": 1}


def test_a_full_disk_does_not_end_a_watch(model_file, simulated, navdiag, disk, monkeypatch):
    monkeypatch.setenv("NAVDIAG_WORKSPACE", str(disk.folder))
    disk.fill()
    faulty = simulated("bearing") / "recordings/train-outer-1.wav"
    status, verdicts, messages = navdiag(
        "monitor", model_file, "--source", faulty, "--fast", "--record", disk.folder
    )
    assert (status, len(verdicts.splitlines())) == (0, 11)
    assert all(words in messages for words in ("outer", "not logged", "Recording has stopped"))


def test_a_private_file_stays_private_when_it_is_replaced(model_file, trained):
    model_file.chmod(0o600)
    api.save_model(trained("bearing"), model_file)
    assert model_file.stat().st_mode & 0o777 == 0o600


def test_a_file_that_vanishes_in_mid_batch_is_named_and_the_rest_carry_on(trained, simulated, tmp_path):
    folder = shutil.copytree(simulated("bearing"), tmp_path / "data")
    examples = api.examples("bearing", folder / "test.csv")
    examples[1].path.unlink()
    first, gone, *rest = run_batch(trained("bearing"), examples, Progress())
    assert examples[1].path.name in str(gone.error)
    assert all(result.prediction for result in (first, *rest))


def spectrum_with(change, path):
    """`change` strikes once, when a third of the file has been read."""
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, 3 << 20), 48_000)
    pending = [change]
    return api.spectrum(path, progress=Progress(lambda _, share: share and pending and pending.pop()(path)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda path: path.unlink(), "no such file"),
        (lambda path: os.truncate(path, 5000), "changed"),
        (lambda path: soundfile.write(path, np.zeros(3 << 20), 48_000), "changed"),
        (lambda path: soundfile.write(path, np.zeros(4 << 20), 48_000), "changed"),
    ],
)
def test_a_file_that_changes_in_mid_job_gives_no_result(tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        spectrum_with(change, tmp_path / "a.wav")


def test_a_file_that_is_still_being_recorded_is_read_as_it_was(tmp_path):
    def record_more(path):
        with soundfile.SoundFile(path, "r+") as file:
            file.seek(0, soundfile.SEEK_END)
            file.write(np.zeros(1000))

    steady = spectrum_with(lambda path: None, tmp_path / "a.wav")
    assert np.array_equal(spectrum_with(record_more, tmp_path / "b.wav").psd, steady.psd)


def test_a_workspace_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="workspace"):
        Store(tmp_path / "file" / "workspace").put("shelf", {"key": 1})


def test_an_hdf5_file_that_another_program_rewrites_is_read_anew(tmp_path):
    """HDF5 shares one handle, and its stale cache, among all who open the same file in a process."""
    for name, length in (("a.h5", 1000), ("b.h5", 3000)):
        with h5py.File(tmp_path / name, "w") as file:
            file[f"x{length}"] = np.arange(length, dtype=float)
    assert api.info(tmp_path / "a.h5")["frames"] == 1000
    (tmp_path / "a.h5").write_bytes((tmp_path / "b.h5").read_bytes())
    assert api.info(tmp_path / "a.h5")["frames"] == 3000
