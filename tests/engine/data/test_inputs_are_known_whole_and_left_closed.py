import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import polars as pl
import pytest
import soundfile
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat
from sigmf import sigmffile

from engine import api
from engine.core.files import files_of, quick_digest, refuse_overwriting
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.data.writing import write_table
from engine.errors import InputError

SAMPLES = np.sin(np.arange(40_000) / 9, dtype=np.float32) / 2


def write_sigmf(path, samples, rate_hz=8000, dataset=None):
    about = {"core:datatype": "rf32_le", "core:sample_rate": rate_hz, "core:version": "1.0.0"}
    about |= {"core:dataset": dataset} if dataset else {}
    path.write_text(json.dumps({"global": about, "captures": [{"core:sample_start": 0}], "annotations": []}))
    samples.astype("<f4").tofile(path.with_name(dataset) if dataset else path.with_suffix(".sigmf-data"))


def write_archive(path):
    write_sigmf(path.with_name("b.sigmf-meta"), SAMPLES)
    sigmffile.fromfile(str(path.with_name("b.sigmf-meta"))).archive(str(path))


def write_tdms(path):
    with TdmsWriter(str(path), index_file=True) as writer:
        for part in np.split(SAMPLES, 4):
            writer.write_segment([ChannelObject("group", "x", part)])


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file["x"] = SAMPLES


def write_cut_off(path):
    soundfile.write(path, np.tile(SAMPLES, 2), 8000)
    os.truncate(path, path.stat().st_size - 2 * len(SAMPLES))


WRITERS = {
    **dict.fromkeys(("a.wav", "a.flac", "a.mp3", "a.ogg"), lambda path: soundfile.write(path, SAMPLES, 8000)),
    **dict.fromkeys(("a.csv", "a.xlsx"), lambda path: write_table(pl.DataFrame({"x": SAMPLES[:3000]}), path)),
    "cut.wav": write_cut_off,
    "a.parquet": lambda path: pl.DataFrame({"x": SAMPLES}).write_parquet(path),
    "a.npy": lambda path: np.save(path, SAMPLES),
    "a.npz": lambda path: np.savez(path, x=SAMPLES),
    "a.mat": lambda path: savemat(path, {"x": SAMPLES}),
    "a.h5": write_hdf5,
    "a.tdms": write_tdms,
    "a.sigmf-meta": lambda path: write_sigmf(path, SAMPLES),
    "a.sigmf": write_archive,
}


def held_open(path):
    names = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    names += Path("/proc/self/maps").read_text().splitlines()
    return [name for name in names if any(str(file) in name for file in files_of(path))]


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="open files are listed in /proc")
@pytest.mark.parametrize("name", WRITERS)
def test_no_file_is_open_or_mapped_between_reads(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    channel = open_recording(path, ImportOptions()).channel()
    assert held_open(path) == []
    whole = channel.read(0, 3000)
    assert np.std(whole) == pytest.approx(np.std(SAMPLES), rel=0.1)
    for start, stop in ((1000, 2000), (2000, 3000), (0, 500)):
        assert channel.read(start, stop) == pytest.approx(whole[start:stop], abs=1e-4)
        assert held_open(path) == []


def replace_keeping_dates(path, content):
    status = path.stat()
    assert len(content) == status.st_size
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("name", ["a.sigmf-meta", "named.sigmf-meta", "a.wav"])
def test_replaced_samples_are_diagnosed_anew(trained, simulated, tmp_path, name):
    def write(path, label):
        samples, rate_hz = soundfile.read(simulated("bearing") / f"recordings/train-{label}-1.wav")
        path.parent.mkdir()
        if path.suffix == ".wav":
            soundfile.write(path, samples, rate_hz)
        else:
            write_sigmf(path, samples, rate_hz, "samples.bin" if path.stem == "named" else None)
        return path

    def verdict(path):
        return api.predict(trained("bearing"), path, journal=tmp_path / "journal").diagnoses[0].prediction

    path, faulty = write(tmp_path / "here" / name, "normal"), write(tmp_path / "there" / name, "outer")
    assert verdict(path) == "normal"
    assert quick_digest(path) != quick_digest(faulty)
    replace_keeping_dates(files_of(path)[-1], files_of(faulty)[-1].read_bytes())
    assert verdict(path) == verdict(faulty) != "normal"
    assert quick_digest(path) == quick_digest(faulty)


def test_a_change_that_keeps_the_size_the_date_and_the_end_is_seen(tmp_path):
    (path := tmp_path / "a.csv").write_text("x\n" + "1\n" * 9000)
    assert open_recording(path, ImportOptions()).channel().read(0, 1) == 1
    opened_ns = path.stat().st_ctime_ns
    while path.stat().st_ctime_ns == opened_ns:  # the file system's clock ticks only every few milliseconds
        replace_keeping_dates(path, b"x\n2\n" + b"1\n" * 8999)
    assert open_recording(path, ImportOptions()).channel().read(0, 1) == 2


@pytest.mark.parametrize(
    ("name", "companion"), [("a.tdms", "a.tdms_index"), ("a.sigmf-meta", "a.sigmf-data")]
)
def test_a_companion_is_part_of_the_input(tmp_path, name, companion):
    WRITERS[name](tmp_path / name)
    assert files_of(tmp_path / name) == (tmp_path / name, tmp_path / companion)
    with pytest.raises(InputError, match="one of the input files"):
        refuse_overwriting(tmp_path / companion, [tmp_path / name])
    channel = open_recording(tmp_path / name, ImportOptions()).channel()
    os.truncate(tmp_path / companion, 8)
    with pytest.raises(InputError, match="changed"):
        channel.read(0, 10)


def test_a_single_files_digest_is_the_one_that_released_models_store(tmp_path):
    released = Path(__file__).parents[2] / "released" / "vessel" / "input.wav"
    assert quick_digest(Path(shutil.copy(released, tmp_path))) == "df7b9d6060e5dcca"
