import json
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import h5py
import numpy as np
import pytest
import soundfile
from nptdms import ChannelObject, TdmsWriter

from engine.data.formats import shared_pages, sound_pages
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.data.signal import Clock, Scale
from engine.progress import Progress

COUNTS = np.random.default_rng(0).integers(-9000, 9000, (6000, 3)).astype(np.int16)
FRAMES = COUNTS / 32768
START = datetime(2024, 3, 1, 10)


def opened(path, **options):
    return open_recording(path, ImportOptions(**options))


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file["x"] = FRAMES.T


def write_tdms(path, channels):
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("group", *channel) for channel in channels])


WRITERS = {
    "a.wav": lambda path: soundfile.write(path, COUNTS, 8000),
    "a.flac": lambda path: soundfile.write(path, COUNTS, 8000, "PCM_24"),
    "a.npy": lambda path: np.save(path, FRAMES),
    "a.npz": lambda path: np.savez(path, a=FRAMES[:, 0], b=FRAMES[:, 1:]),
    "a.h5": write_hdf5,
    "a.csv": lambda path: np.savetxt(path, FRAMES, delimiter=","),
    "a.tdms": lambda path: write_tdms(path, zip("abc", FRAMES.T.copy(), strict=True)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_channels_on_one_clock_are_one_signal_of_frames_by_channels(tmp_path, name):
    WRITERS[name](tmp_path / name)
    recording = opened(tmp_path / name, sample_rate_hz=500)
    (signal,) = recording.signals
    assert (signal.frames, signal.clock, signal.is_complex) == (6000, Clock(500), False)
    assert np.array_equal(signal.read(5900, 10**6), FRAMES[5900:])
    assert signal.read(6000, 7000).shape == (0, 3)
    assert np.array_equal([channel.read(-5, 70) for channel in recording.channels], FRAMES[:70].T)


def test_each_clock_has_its_signal_and_channels_keep_the_files_order(tmp_path):
    steps_s = {"a": 0.001, "b": 0.5, "c": 0.001}
    write_tdms(tmp_path / "a.tdms", [(name, np.ones(9), {"wf_increment": steps_s[name]}) for name in "abc"])
    recording = opened(tmp_path / "a.tdms")
    assert [
        (signal.clock.sample_rate_hz, [channel.name for channel in signal.channels])
        for signal in recording.signals
    ] == [(1000, ["a", "c"]), (2, ["b"])]
    assert [channel.name for channel in recording.channels] == ["a", "b", "c"]


def test_a_tdms_channels_scale_unit_and_start_are_fields(tmp_path):
    properties = {
        "NI_Number_Of_Scales": 1,
        "NI_Scale[0]_Scale_Type": "Linear",
        "NI_Scale[0]_Linear_Slope": 0.5,
        "NI_Scale[0]_Linear_Y_Intercept": 3.0,
        "unit_string": "g",
        "wf_start_time": np.datetime64(START),
        "wf_start_offset": 2.0,
    }
    write_tdms(tmp_path / "a.tdms", [("x", COUNTS[:, 0].copy(), properties)])
    (signal,) = opened(tmp_path / "a.tdms").signals
    assert (signal.channels[0].scale, signal.channels[0].unit) == (Scale(0.5, 3.0), "g")
    assert signal.clock.started_at == START.replace(second=2)
    assert np.array_equal(signal.read(0, 9), COUNTS[:9, :1] * 0.5 + 3)


def test_a_complex_signal_is_one_channel_that_shows_as_i_and_q(tmp_path):
    about = {"core:datatype": "cu8", "core:sample_rate": 8000, "core:version": "1.0.0"}
    captures = [{"core:sample_start": 0, "core:datetime": "2024-03-01T10:00:00Z"}]
    (path := tmp_path / "a.sigmf-meta").write_text(
        json.dumps({"global": about, "captures": captures, "annotations": []})
    )
    path.with_suffix(".sigmf-data").write_bytes(bytes([0, 128, 192, 64]))
    recording = opened(path)
    (signal,) = recording.signals
    assert (signal.is_complex, signal.clock) == (True, Clock(8000, START))
    assert signal.channels[0].scale == Scale(1 / 128, -1)
    assert signal.read(0, 2).tolist() == [[-1 + 0j], [0.5 - 0.5j]]
    views = {channel.name: channel.read(0, 2).tolist() for channel in recording.channels}
    assert views == {"I": [-1, 0.5], "Q": [0, -0.5]}


@pytest.mark.parametrize(("field", "start"), [(b"2024-03-0110:00:00", START), (b"0000-00-0000:00:00", None)])
def test_a_broadcast_wave_states_its_start(tmp_path, field, start):
    soundfile.write(path := tmp_path / "a.wav", COUNTS, 8000)
    chunks = (
        b"bext" + struct.pack("<I", 602) + (bytes(320) + field).ljust(602, b"\0") + path.read_bytes()[12:]
    )
    path.write_bytes(b"RIFF" + struct.pack("<I", len(chunks) + 4) + b"WAVE" + chunks)
    assert opened(path).signals[0].clock == Clock(8000, start)


@pytest.mark.parametrize(("date", "start"), [("2024-03-01 ", START), ("", None)])
def test_time_stamps_give_a_start_only_with_a_date(tmp_path, date, start):
    rows = "".join(f"{date}10:00:00.{tick:03},{tick % 7}\n" for tick in range(99))
    (tmp_path / "a.csv").write_text(f"time,x\n{rows}")
    assert opened(tmp_path / "a.csv").signals[0].clock == Clock(1000, start)


@pytest.fixture
def decoded(monkeypatch):
    """The length of each stretch that is decoded."""
    lengths, read = [], soundfile.SoundFile.read

    def counting(self, frames, *arguments, **keywords):
        lengths.append(frames)
        return read(self, frames, *arguments, **keywords)

    monkeypatch.setattr(sound_pages.Sound, "read", counting, raising=False)
    return lengths


def whole(channel):
    return np.concatenate(list(channel.blocks(0, 6000, Progress(), 1000)))


@pytest.mark.parametrize(("name", "count"), [("a.flac", 3), ("a.mp3", 2), ("a.ogg", 3)])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_compressed_file_is_decoded_once_for_all_its_channels(tmp_path, decoded, name, count, threads):
    soundfile.write(tmp_path / name, FRAMES[:, :count], 44_100)
    expected = soundfile.read(tmp_path / name)[0]
    channels = opened(tmp_path / name).channels
    for channel in channels:  # as a diagnosis does, to see which channels to judge
        channel.read(0, 10)
    decoded.clear()
    with ThreadPoolExecutor(threads) as pool:
        assert np.column_stack(list(pool.map(whole, channels))) == pytest.approx(expected, abs=1e-5)
    assert sum(decoded) == 6000


def test_what_is_kept_of_a_compressed_file_is_bounded(tmp_path, decoded, monkeypatch):
    monkeypatch.setattr(shared_pages, "MOST_KEPT_BYTES", 2 * COUNTS[:1000].nbytes)
    soundfile.write(tmp_path / "a.flac", COUNTS, 8000)
    assert np.array_equal([whole(channel) for channel in opened(tmp_path / "a.flac").channels], FRAMES.T)
    assert sum(decoded) == 3 * 6000


def test_a_readers_library_loads_only_for_its_own_files(tmp_path):
    WRITERS["a.wav"](tmp_path / "a.wav")
    script = """
import pathlib, sys
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
libraries = {"soundfile", "h5py", "scipy", "nptdms", "pyuff", "sigmf", "polars"}
print(sorted(libraries & set(sys.modules)))
open_recording(pathlib.Path(sys.argv[1]), ImportOptions())
print(sorted(libraries & set(sys.modules)))
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.wav"], text=True)
    assert printed.splitlines() == ["[]", "['soundfile']"]
