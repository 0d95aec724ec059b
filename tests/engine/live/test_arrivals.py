"""A file in a watched folder is handed out once, when it is whole."""

import io
import json
import math
import os
import shutil

import h5py
import numpy as np
import pytest
import scipy.io
import soundfile

from engine.live import arrivals as arrivals_module
from engine.live import folder_tree
from engine.live.arrivals import SETTLE_S, UNFINISHED_SETTLE_S, Arrivals
from engine.live.sources import SourceLost

NOISE = np.random.default_rng(0).normal(0, 0.1, 24_000)
TABLE = "time,load,state\n" + "".join(f"{row},{row % 7}.25,up\n" for row in range(50))


def wav(samples=NOISE, kind="WAV"):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, 12_000, format=kind)
    return buffer.getvalue()


def written_by(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def hdf5(buffer):
    with h5py.File(buffer, "w") as file:
        file["signal"] = NOISE


class Watched:
    """A folder, and a clock that moves only when the test waits."""

    def __init__(self, folder, **options):
        self.folder, self.now_s = folder, 0.0
        self.arrivals = Arrivals([folder], clock=lambda: self.now_s, **options)

    def wait(self, seconds=SETTLE_S + 2, step_s=1):
        names = []
        for _ in range(math.ceil(seconds / step_s)):
            names += [path.relative_to(self.folder).as_posix() for path in self.arrivals.whole_files()]
            self.now_s += step_s
        return names

    def put(self, name, content, modified_s=None):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if modified_s is not None:
            os.utime(path, (modified_s, modified_s))
        return path


@pytest.fixture
def watched(tmp_path):
    (tmp_path / "drop").mkdir()
    return Watched(tmp_path / "drop")


def test_old_and_new_files_come_once_and_oldest_first(watched):
    watched.put("a.wav", wav(), modified_s=2000)
    watched.put("2024/03/b.wav", wav(), modified_s=1000)
    assert watched.wait() == ["2024/03/b.wav", "a.wav"]
    watched.put("2024/04/c.wav", wav())
    assert watched.wait(100) == ["2024/04/c.wav"]


@pytest.mark.parametrize("modified_s", [1000, 4e9])
def test_settling_is_timed_on_our_clock_whatever_the_file_says(watched, modified_s):
    watched.put("a.wav", wav(), modified_s)
    assert watched.wait(SETTLE_S) == []
    assert watched.wait(1) == ["a.wav"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.wav", wav()),
        ("a.flac", wav(kind="FLAC")),
        ("a.aiff", wav(kind="AIFF")),
        ("a.npy", written_by(lambda buffer: np.save(buffer, NOISE))),
        ("a.npz", written_by(lambda buffer: np.savez(buffer, signal=NOISE))),
        ("a.mat", written_by(lambda buffer: scipy.io.savemat(buffer, {"signal": NOISE}))),
        ("a.h5", written_by(hdf5)),
        ("a.csv", TABLE.encode()),
        ("b.csv", TABLE.encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_writer_may_pause_for_long_in_a_file_that_shows_it(watched, name, content):
    for size in (0, 2, 20, len(content) // 2, len(content) - 4):
        watched.put(name, content[:size])
        assert watched.wait(30) == [], size
    watched.put(name, content)
    assert watched.wait() == [name]


def test_a_file_that_keeps_growing_waits(watched):
    for rows in range(5, 15):
        watched.put("a.csv", "".join(TABLE.splitlines(keepends=True)[:rows]))
        assert watched.wait(SETTLE_S - 1) == []
    assert watched.wait() == ["a.csv"]


def test_a_last_line_need_not_be_ended(watched):
    watched.put("a.csv", TABLE.rstrip())
    assert watched.wait() == ["a.csv"]


@pytest.mark.parametrize("content", [b"", wav()[:9000]], ids=["empty", "cut off"])
def test_what_a_dead_writer_left_comes_in_the_end(watched, content):
    watched.put("a.wav", content)
    assert watched.wait(UNFINISHED_SETTLE_S) == []
    assert watched.arrivals.unfinished == [watched.folder / "a.wav"]
    assert watched.wait() == ["a.wav"]


def test_a_preallocated_file_waits_until_it_is_filled(watched):
    content = wav()
    for filled in (0, 20_000):
        watched.put("a.wav", content[:filled].ljust(len(content), b"\0"))
        assert watched.wait(30) == []
    watched.put("a.wav", content)
    assert watched.wait() == ["a.wav"]


@pytest.mark.parametrize("content", [wav(0 * NOISE), b"This is no sound.\n" * 9], ids=["flat", "foreign"])
def test_a_dead_input_or_a_wrong_file_is_not_held_back(watched, content):
    watched.put("a.wav", content)
    assert watched.wait() == ["a.wav"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_sigmf_pair_comes_once_when_both_halves_are_there(watched, order):
    metadata = {"global": {"core:datatype": "rf32_le", "core:sample_rate": 1e3, "core:version": "1.0.0"}}
    halves = [("a.sigmf-meta", json.dumps(metadata)), ("a.sigmf-data", NOISE.astype("<f4").tobytes())]
    first, second = halves[::order]
    watched.put(*first)
    assert watched.wait(30) == []
    watched.put(*second)
    assert watched.wait(100) == ["a.sigmf-meta"]


@pytest.mark.parametrize(
    "name", ["a.wav.part", "a.tmp", "a.tmp.wav", "~a.wav", "a~", ".a.wav.Xq3zT1", ".~tmp~/a.wav"]
)
def test_a_temporary_name_waits_for_its_real_one(watched, name):
    path = watched.put(name, wav())
    assert watched.wait(100) == []
    path.rename(watched.folder / "a.wav")
    assert watched.wait() == ["a.wav"]


def test_what_is_no_input_is_passed_over(watched):
    watched.put("README.txt", "Pump 3\n")
    watched.put("logger.log", "started\n")
    watched.put("manifest.csv", "file,label\na.wav,normal\n")
    watched.put("out.csv", "file,channel,asset,recorded_at,state,findings\na.wav,1,,,good,\n")
    watched.put("model.h5", b"\x89HDF\r\n\x1a\n navdiag-model")
    assert watched.wait(100) == []


def test_logs_have_suffixes_of_their_own(tmp_path):
    watched = Watched(tmp_path, are_tables=True)
    watched.put("counters.log", TABLE)
    assert watched.wait() == ["counters.log"]


def test_a_replaced_file_comes_again_but_not_one_with_new_permissions(watched):
    path = watched.put("a.wav", wav(), modified_s=1000)
    assert watched.wait() == ["a.wav"]
    path.chmod(0o600)
    assert watched.wait() == []
    watched.put("a.wav", wav(-NOISE), modified_s=1000)
    assert watched.wait() == ["a.wav"]


def test_the_sweep_finds_a_change_far_from_the_recent_ones(watched, monkeypatch):
    monkeypatch.setattr(folder_tree, "RECENT_FILES", 1)
    monkeypatch.setattr(folder_tree, "RECENT_FOLDERS", 1)
    for day in range(5):
        watched.put(f"{day}/a.wav", wav(), modified_s=1000 + day)
    watched.wait()
    watched.put("0/a.wav", wav(-NOISE))
    watched.put("1/b.wav", wav())
    assert sorted(watched.wait(10)) == ["0/a.wav", "1/b.wav"]


def test_known_files_are_not_opened_until_they_change(tmp_path, monkeypatch):
    watched = Watched(tmp_path, is_known=lambda path: True)
    watched.put("a.wav", wav())
    with monkeypatch.context() as patch:
        patch.setattr(arrivals_module, "is_unfinished", None)
        assert watched.wait() == []
    watched.put("a.wav", wav(-NOISE))
    assert watched.wait() == ["a.wav"]


def test_a_folder_that_comes_back_gives_only_what_is_new(watched, tmp_path):
    watched.put("a.wav", wav())
    watched.wait()
    away = watched.folder.rename(tmp_path / "away")
    with pytest.raises(SourceLost, match="drop"):
        watched.wait()
    (away / "b.wav").write_bytes(wav())
    away.rename(watched.folder)
    assert watched.wait() == ["b.wav"]


def test_nothing_is_kept_of_deleted_files(watched):
    for number in range(20):
        watched.put(f"day/{number}.wav", wav() if number % 2 else b"")
    watched.wait()
    shutil.rmtree(watched.folder / "day")
    watched.wait(2)
    (tree,) = watched.arrivals._trees
    assert watched.arrivals._waiting == watched.arrivals._handed_out == tree._recent_files == {}
    assert len(tree._folders) == 1


def test_a_folder_stalls_after_three_of_its_usual_intervals(watched):
    watched.wait(1e6, step_s=1e5)
    for number in range(3):
        assert not watched.arrivals.is_stalled
        watched.put(f"{number}-a.wav", wav())
        watched.put(f"{number}-b.wav", wav())
        watched.wait(600, step_s=10)
    assert watched.arrivals.stall_s == 1800
    watched.wait(1190, step_s=10)
    assert not watched.arrivals.is_stalled
    watched.wait(20, step_s=10)
    assert watched.arrivals.is_stalled
    watched.put("late.wav", wav())
    watched.wait()
    assert not watched.arrivals.is_stalled


@pytest.mark.parametrize(("apart_s", "stall_s"), [(3600, 10_800), (0.01, math.inf)])
def test_the_pace_is_learnt_from_old_files_unless_they_were_copied_in_together(watched, apart_s, stall_s):
    for number in range(4):
        watched.put(f"{number}.wav", wav(), modified_s=1000 + number * apart_s)
    watched.wait()
    assert watched.arrivals.stall_s == stall_s
    assert not watched.arrivals.is_stalled
