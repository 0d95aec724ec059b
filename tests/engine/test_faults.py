"""Kills, a full disk and vanishing input. The previous file stays whole, and the message names the cause."""

import random
import resource
import shutil
import subprocess
import sys
import time

import pytest

from engine import api
from engine.errors import InputError
from engine.progress import Progress
from engine.workspace.batch import run_batch
from engine.workspace.store import Store

SAVER = """
import itertools, pathlib, sys
from engine import api
from engine.workspace.store import Store
model, store = api.load_model(sys.argv[1]), Store(pathlib.Path(sys.argv[2]))
for count in itertools.count():
    store.put("pair", {"a": count, "b": count})
    api.save_model(model, sys.argv[1])
    print(flush=True)
"""


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_while_saving_leaves_the_model_and_the_workspace_whole(trained, tmp_path, seed):
    api.save_model(trained("bearing"), path := tmp_path / "model.h5")
    before = path.read_bytes()
    with subprocess.Popen(
        [sys.executable, "-c", SAVER, path, tmp_path / "w"], stdout=subprocess.PIPE
    ) as saver:
        assert saver.stdout.readline()
        time.sleep(random.Random(seed).uniform(0, 0.05))
        saver.kill()
    assert path.read_bytes() == before
    pair = Store(tmp_path / "w").shelf("pair")
    assert pair["a"] == pair["b"]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_write_that_runs_out_of_room_keeps_the_earlier_file(trained, simulated, tmp_path, name):
    api.save_model(trained("bearing"), tmp_path / "model.h5")
    (out := tmp_path / name).write_text("earlier")
    command = ["predict", tmp_path / "model.h5", simulated("bearing") / "test.csv", "--out", out]
    result = subprocess.run(
        [sys.executable, "-B", "-c", "from engine.cli import main; main()", *command],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2, result.stderr
    assert "File too large" in result.stderr
    assert out.read_text() == "earlier"
    assert not list(tmp_path.glob(".*part*"))


def test_a_file_that_vanishes_in_mid_batch_is_named_and_the_rest_carry_on(trained, simulated, tmp_path):
    folder = shutil.copytree(simulated("bearing"), tmp_path / "data")
    examples = api.examples("bearing", folder / "test.csv")
    examples[1].path.unlink()
    first, gone, *rest = run_batch(trained("bearing"), examples, Progress())
    assert examples[1].path.name in gone.message
    assert all(result.prediction for result in (first, *rest))


def test_a_workspace_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="workspace"):
        Store(tmp_path / "file" / "workspace").put("shelf", {"key": 1})
